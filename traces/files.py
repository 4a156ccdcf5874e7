"""The files below a path, whether it is a file, a folder or a zip, in natural order."""

import gzip
import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from natsort import natsorted, ns

from traces.errors import ReadError
from traces.text import storable

MAX_FILE_BYTES = 256 * 2**20
_CLUTTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini"}
_UNREADABLE = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class File:
    name: str  # as the user would look for it, for messages
    path: PurePosixPath  # below the path that was given
    root: PurePosixPath  # the last folders above `path`
    open: Callable[[], IO[bytes]]
    sibling: Callable[[str], "File | None"] = lambda name: None
    named: bool = False  # given by name, not found in a folder

    @property
    def parts(self) -> tuple[str, ...]:
        return self.root.parts + self.path.parts

    def read(self) -> bytes:
        try:
            with self.open() as stream:
                data = _bounded(stream)
            if data.startswith(b"\x1f\x8b"):
                with gzip.open(io.BytesIO(data)) as unpacked:
                    data = _bounded(unpacked)
        except _UNREADABLE as error:
            raise ReadError(getattr(error, "strerror", None) or str(error)) from None
        return data


def walk(path: Path) -> Iterator[File]:
    """Never raises: what cannot be listed becomes a file whose `read` gives the cause."""
    root = path.resolve() if path.is_dir() else path.absolute().parent.resolve()
    context = PurePosixPath(*map(storable, root.parts[1:][-3:]))
    if path.is_dir():
        yield from _folder(path, PurePosixPath(), context)
    else:
        yield from _entry(path, PurePosixPath(), context, named=True)


def _bounded(stream: IO[bytes] | gzip.GzipFile) -> bytes:
    chunks: list[bytes] = []
    size = 0
    while chunk := stream.read(2**20):
        size += len(chunk)
        if size > MAX_FILE_BYTES:
            raise ReadError(f"larger than the limit of {MAX_FILE_BYTES // 2**20} MB")
        chunks.append(chunk)
    return b"".join(chunks)


def _is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _CLUTTER


def _broken(path: Path, below: PurePosixPath, root: PurePosixPath, cause: str) -> File:
    def fail() -> IO[bytes]:
        raise ReadError(cause)

    return File(storable(str(path)), below, root, fail, named=True)


def _folder(folder: Path, below: PurePosixPath, root: PurePosixPath) -> Iterator[File]:
    try:
        names = natsorted(sorted(entry.name for entry in os.scandir(folder)), alg=ns.PATH | ns.IGNORECASE)
    except OSError as error:
        yield _broken(folder, below, root, error.strerror or str(error))
        return
    for name in names:
        path = folder / name
        if _is_clutter(name):
            continue
        if not path.is_dir():
            if path.is_file() or not path.exists():  # a pipe or a socket would block
                yield from _entry(path, below, root, named=False)
        elif not (path.is_symlink() and folder.resolve().is_relative_to(path.resolve())):
            yield from _folder(path, below / storable(name), root)


def _entry(path: Path, folder: PurePosixPath, root: PurePosixPath, *, named: bool) -> Iterator[File]:
    if path.suffix.lower() == ".zip" or (named and path.is_file() and zipfile.is_zipfile(path)):
        try:
            archive = zipfile.ZipFile(path)
        except _UNREADABLE as error:
            cause = getattr(error, "strerror", None) or f"a broken zip: {error}"
            yield _broken(path, folder / storable(path.name), root, cause)
        else:
            stem = storable(path.stem)
            inside = (folder, root / stem) if named else (folder / stem, root)
            yield from _zip(archive, storable(str(path)), *inside)
    else:
        yield _on_disk(path, folder, root, named=named)


def _on_disk(path: Path, folder: PurePosixPath, root: PurePosixPath, *, named: bool) -> File:
    def sibling(name: str) -> File | None:
        other = path.with_name(name)
        return _on_disk(other, folder, root, named=False) if other.is_file() else None

    below = folder / storable(path.name)
    return File(storable(str(path)), below, root, lambda: path.open("rb"), sibling, named)


def _zip(archive: zipfile.ZipFile, name: str, below: PurePosixPath, root: PurePosixPath) -> Iterator[File]:
    # Entries are only ever read into memory, so their names cannot reach the disk.
    entries = {
        PurePosixPath(storable(info.filename).replace("\\", "/").lstrip("/")): info
        for info in archive.infolist()
        if not info.filename.endswith(("/", "\\"))
    }

    def member(path: PurePosixPath) -> File:
        def sibling(other: str) -> File | None:
            return member(path.with_name(other)) if path.with_name(other) in entries else None

        return File(f"{name}/{path}", below / path, root, partial(archive.open, entries[path]), sibling)

    for path in natsorted(entries, alg=ns.PATH | ns.IGNORECASE):
        if path.parts and not any(map(_is_clutter, path.parts)):
            yield member(path)
