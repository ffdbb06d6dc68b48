"""Joins JavaScript modules into one script, because Cavalry has no modules.

The files import from each other so that the checks can follow them. Joined, they share one scope,
and the `import` and `export` words are simply dropped. That keeps their meaning only if an import
takes names as they are, and no two files declare the same one; anything else is an error.
"""

import os
import re
from collections.abc import Iterable
from graphlib import TopologicalSorter
from pathlib import Path

_IMPORT = re.compile(r'^import \{\s*\w+(?:,\s*\w+)*,?\s*\} from "(\.[\w./]+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=function|class|const)", re.MULTILINE)
_MODULE_SYNTAX = re.compile(r"^(?:import|export)\b.*", re.MULTILINE)
_DECLARED = re.compile(r"^(?:function\*?|class|const|let) (\w+)", re.MULTILINE)


def join(entries: Iterable[Path]) -> str:
    """These files and all that they import, each once and after its imports."""
    bodies: dict[Path, str] = {}
    imports: dict[Path, list[Path]] = {}
    waiting = list(entries)
    while waiting:
        if (path := waiting.pop()) not in bodies:
            bodies[path], imports[path] = _read(path)
            waiting += imports[path]
    _check_names(bodies)
    order = TopologicalSorter(imports).static_order()
    return '"use strict";\n' + "\n".join(bodies[path] for path in order)


def _read(path: Path) -> tuple[str, list[Path]]:
    source = path.read_text(encoding="utf-8")
    body = _EXPORT.sub("", _IMPORT.sub("", source))
    if left := _MODULE_SYNTAX.search(body):
        raise ValueError(f"{path.name} cannot be joined at: {left[0]}")
    return body, [Path(os.path.normpath(path.parent / name)) for name in _IMPORT.findall(source)]


def _check_names(bodies: dict[Path, str]) -> None:
    owners: dict[str, Path] = {}
    for path, body in bodies.items():
        for name in _DECLARED.findall(body):
            if (owner := owners.setdefault(name, path)) != path:
                raise ValueError(f"{owner.name} and {path.name} both declare {name}")
