"""The readers, one module a format, and the search for the one that fits a file."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from traces.document import Document
from traces.errors import ReadError, UnknownFormat
from traces.fields import Field
from traces.files import File, walk
from traces.readers import autogen_console, mpbench_annotated, native, whowhen
from traces.records import Reading

Results = Iterator[Reading | ReadError]


@dataclass(frozen=True)
class Reader:
    recognises: Callable[[Document], bool]
    read: Callable[[Document], Results]


@dataclass(frozen=True)
class Skipped:
    """A file in a folder that is plainly not meant as a trace."""

    cause: str


def _each_record(read: Callable[[Field], Reading]) -> Callable[[Document], Results]:
    """Make a reader of files from a reader of JSON records. One bad record spoils no other."""

    def read_all(document: Document) -> Results:
        whole = document.is_one_object
        for shared in document.records:
            record = Field(shared.value, shared.path)
            try:
                reading = read(record)
            except ReadError as error:
                yield error
                continue
            source = document.data if whole else json.dumps(record.value).encode()
            yield replace(
                reading,
                source=((document.file.path.name, source),),
                warnings=tuple(record.warnings),
                builder_reads=reading.builder_reads and whole,
            )

    return read_all


# The first reader that recognises a file reads it, so the more specific formats come first.
READERS = {
    "rashomon": Reader(native.recognises, _each_record(native.read)),
    "mpbench-annotated": Reader(mpbench_annotated.recognises, _each_record(mpbench_annotated.read)),
    "whowhen": Reader(whowhen.recognises, _each_record(whowhen.read)),
    "autogen-console": Reader(autogen_console.recognises, autogen_console.read),
}
_DATA_SUFFIXES = {".json", ".jsonl", ".ndjson", ".log", ".gz", ".zip"}


def read_file(file: File, format: str | None = None) -> Results:
    """Yield each trace in the file, or the reason why it cannot be read."""
    try:
        document = Document(file)
        name = format or _detect(document)
        for result in READERS[name].read(document):
            if isinstance(result, Reading):
                result = replace(
                    result,
                    format=name,
                    warnings=(*document.warnings, *result.warnings),
                    builder_reads=result.builder_reads and file.path.suffix != ".gz",
                )
            yield result
    except ReadError as error:
        yield error
    except RecursionError:
        yield ReadError("the JSON is nested too deeply")


def read_path(path: Path, format: str | None = None) -> Iterator[tuple[File, Reading | ReadError | Skipped]]:
    """Read everything below a path. Raises ReadError if there was nothing to read."""
    found = False
    for file in walk(path):
        if file.path.name in autogen_console.COMPANIONS and not file.named:
            continue
        for result in read_file(file, format):
            if isinstance(result, UnknownFormat) and not _meant_as_trace(file):
                yield file, Skipped(str(result))
            else:
                found = True
                yield file, result
    if not found:
        raise ReadError("no trace found here")


def _meant_as_trace(file: File) -> bool:
    return file.named or file.path.suffix.lower() in _DATA_SUFFIXES or file.path.stem == "console_log"


def _detect(document: Document) -> str:
    for name, reader in READERS.items():
        if reader.recognises(document):
            return name
    if not document.records:  # raises the JSON error, if that is the cause
        raise UnknownFormat("an empty list")
    if {"log_source", "annotation"} <= document.first.keys():
        raise ReadError("an MP-Bench annotation file, which holds no trace; use import_annotations")
    keys = ", ".join(ascii(key[:30]) for key in list(document.first)[:6])
    raise UnknownFormat(
        f"JSON in none of the known formats ({', '.join(READERS)})"
        + (f"; its keys are {keys}" if keys else "")
    )
