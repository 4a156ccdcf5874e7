"""A file's text and its JSON records, decoded once for all the readers that look at it."""

import json
import re
from functools import cached_property
from typing import Any

from traces.errors import ReadError, UnknownFormat
from traces.fields import Field
from traces.files import File
from traces.text import decode

_SPACE = re.compile(r"[\s\ufeff\x1a]*")
_PYTHON_REPR = re.compile(r"\s*(?:[\[{\s]+'|\[?[A-Z]\w+\(\w+=)")


class Document:
    def __init__(self, file: File) -> None:
        self.file = file
        self.data = file.read()
        self.text, self.warnings = decode(self.data)
        if not self.text.strip():
            raise UnknownFormat("the file is empty")

    @property
    def records(self) -> list[Field]:
        """One object, the entries of an array, or the lines of JSON Lines."""
        if isinstance(self._parsed, ReadError):
            raise self._parsed
        return self._parsed

    @property
    def first(self) -> dict[str, Any]:
        """The first record if there is one, for recognising a format."""
        if isinstance(self._parsed, ReadError) or not self._parsed:
            return {}
        value = self._parsed[0].value
        return value if isinstance(value, dict) else {}

    @property
    def is_one_object(self) -> bool:
        return len(self.records) == 1 and not self.records[0].path

    @cached_property
    def _parsed(self) -> list[Field] | ReadError:
        try:
            values = self._values()
        except json.JSONDecodeError as error:
            if _PYTHON_REPR.match(self.text):
                return ReadError("a Python repr, not JSON; save it with json.dump")
            if not self.text.lstrip().startswith(("{", "[")):
                return UnknownFormat("neither JSON nor a console log")
            cause = error.msg.removesuffix(" at").removesuffix(" starting")
            return ReadError(f"broken JSON at line {error.lineno}, column {error.colno}: {cause}")
        except RecursionError:
            return ReadError("the JSON is nested too deeply")
        except ValueError:
            return ReadError("the JSON holds a number with thousands of digits")
        if len(values) > 1:
            return [Field(value, f"line {line}: ") for line, value in values]
        whole = Field(values[0][1] if values else [])
        return whole.entries() if isinstance(whole.value, list) else [whole]

    def _values(self) -> list[tuple[int, Any]]:
        decoder = json.JSONDecoder(strict=False)
        values = []
        line, counted = 1, 0
        offset = self._skip_space(0)
        while offset < len(self.text):
            line += self.text.count("\n", counted, offset)
            counted = offset
            value, offset = decoder.raw_decode(self.text, offset)
            values.append((line, value))
            offset = self._skip_space(offset)
        return values

    def _skip_space(self, offset: int) -> int:
        space = _SPACE.match(self.text, offset)
        return space.end() if space else offset
