"""Join ES modules, and style sheets that import each other, into one file for each entry point.

A browser pays for every file even when it has it cached: thirty small ones cost the workspace a third of
its opening time. The sources stay plain files that a browser could load as they are. Only the forms of
import and export that they use are understood, and any other is an error.
"""

import re
from pathlib import Path

_CSS_IMPORT = re.compile(r'^@import "([^"]+)";$', re.MULTILINE)
_IMPORT = re.compile(r'^import (?:\* as (\w+)|(\{[\w\s,]+\})) from "(\.[^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async function|function|class|const) (\w+))", re.MULTILINE)
_LEFT_OVER = re.compile(r"^(?:import|export)\b.*", re.MULTILINE)


def joined_css(entry: Path) -> str:
    return _CSS_IMPORT.sub(lambda match: joined_css(entry.parent / match[1]), entry.read_text("utf-8"))


def joined_modules(entry: Path) -> str:
    """Each module becomes a function that runs once, after those that it imports."""
    names: dict[Path, str] = {}
    parts: list[str] = []

    def include(path: Path) -> str:
        if path not in names:
            source = _IMPORT.sub(
                lambda match: (
                    f"const {match[1] or match[2]} = {include((path.parent / match[3]).resolve())};"
                ),
                path.read_text("utf-8"),
            )
            exported = ", ".join(match[2] for match in _EXPORT.finditer(source))
            source = _EXPORT.sub(r"\1", source)
            if unknown := _LEFT_OVER.search(source):
                raise ValueError(f"{path.name}: cannot join {unknown[0]!r}")
            names[path] = f"${path.stem}{len(names)}"
            parts.append(f"const {names[path]} = (() => {{\n{source}return {{ {exported} }};\n}})();\n")
        return names[path]

    include(entry.resolve())
    return "".join(parts)
