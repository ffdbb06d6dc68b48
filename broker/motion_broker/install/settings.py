"""Another program's settings file, of which we change our own entries and nothing else."""

import glob
import hashlib
import json
import os
import re
import tomllib
from collections import Counter
from collections.abc import Callable, MutableMapping
from itertools import count
from pathlib import Path
from typing import Any, Literal

import tomlkit
from tomlkit.exceptions import TOMLKitError

from motion_broker.base.errors import Refusal
from motion_broker.base.home import Home
from motion_broker.install import commented_json
from motion_broker.install.plan import Change, read

Syntax = Literal["json", "json with comments", "toml"]
Table = MutableMapping[str, Any]
Edit = Callable[[Table], None]
"""Changes the settings. It raises ValueError if they are not of the shape that it expects."""


class SettingsFile:
    """It is written as UTF-8 with no BOM, which every reader takes."""

    def __init__(self, path: Path, home: Home, by_hand: str, syntax: Syntax = "json") -> None:
        """`by_hand` tells the user how to make the edit, should we be unable to."""
        self.path = path
        self.content = read(path)
        self._home = home
        self._by_hand = by_hand
        self._syntax = syntax

    def values(self, edit: Edit = lambda _: None) -> dict[str, Any]:
        try:
            text = self._text()
            if self._syntax == "json with comments":
                text = commented_json.plain(text)
            values = tomllib.loads(text) if self._syntax == "toml" else _parse_json(text)
            edit(values)
        except (ValueError, RecursionError) as error:
            raise self._not_editable(error) from error
        return values

    def changes(self, edit: Edit, *, in_place: bool = False) -> list[Change]:
        """A backup and the edit, or nothing if the file already says that."""
        wanted = self.values(edit)
        if wanted == self.values():
            return []
        try:
            is_toml = self._syntax == "toml"
            text = self._edit_toml(edit, wanted) if is_toml else self._format_json(wanted)
        except (ValueError, TOMLKitError) as error:
            raise self._not_editable(error) from error
        if b"\r" in (self.content or b""):
            text = text.replace("\n", "\r\n")
        # JSON may hold half a surrogate pair, which this writes as the escape that it was.
        after = text.encode(errors="backslashreplace")
        return [*self._backup(), Change(self.path, self.content, after, in_place=in_place)]

    def backups(self) -> list["SettingsFile"]:
        """Newest first. Those that version 0.1 made lie beside the file."""
        pattern = f"{glob.escape(self.path.name)}.motion-broker-*.bak"
        return [
            SettingsFile(path, self._home, self._by_hand, self._syntax)
            for folder in (self._backup_folder(), self.path.parent)
            for path in sorted(folder.glob(pattern), key=_by_number, reverse=True)
        ]

    def _backup_folder(self) -> Path:
        """Not beside the file: it may hold tokens, and git would not ignore a copy of it."""
        return self._home.backups / hashlib.sha256(os.fsencode(self.path)).hexdigest()[:12]

    def _backup(self) -> list[Change]:
        if self.content is None or any(old.content == self.content for old in self.backups()):
            return []
        names = (f"{self.path.name}.motion-broker-{number}.bak" for number in count(1))
        free = next(path for name in names if not (path := self._backup_folder() / name).exists())
        return [Change(free, None, self.content, backup_of=self.path, in_home=self._home)]

    def _text(self) -> str:
        content = self.content or b""
        return content.decode(json.detect_encoding(content)).replace("\r\n", "\n")

    def _format_json(self, values: dict[str, Any]) -> str:
        if commented_json.plain(self._text()) != self._text():
            return commented_json.edited(self._text(), values)
        indent = re.search(r'\n([ \t]+)"', self._text())
        text = json.dumps(
            values, indent=indent[1] if indent else 2, ensure_ascii=False, allow_nan=False
        )
        return f"{text}\n"

    def _edit_toml(self, edit: Edit, wanted: dict[str, Any]) -> str:
        document = tomlkit.parse(self._text())
        edit(document)
        text = tomlkit.dumps(document)
        if tomllib.loads(text) != wanted:
            raise ValueError("its layout would not survive the edit")
        return text

    def _not_editable(self, error: Exception) -> Refusal:
        cause = str(error)
        if isinstance(error, UnicodeDecodeError):
            cause = f"it is not saved as UTF-8 (byte {error.start})"
        elif isinstance(error, json.JSONDecodeError):
            cause = _explain(error)
        message = f"{self.path} was left untouched: {cause}. {self._by_hand}"
        return Refusal("CONFIG_NOT_EDITABLE", message, path=str(self.path))


def table_in(parent: Table, key: str) -> Table:
    """The object under a key, made if it is missing."""
    if parent.get(key) is None:
        parent[key] = {}
    table = parent[key]
    if not isinstance(table, MutableMapping):
        raise ValueError(f"`{key}` is not an object")
    return table


def _by_number(backup: Path) -> tuple[int, str]:
    return len(backup.name), backup.name


def _parse_json(text: str) -> dict[str, Any]:
    values = json.loads(text, object_pairs_hook=_without_repeats) if text.strip() else {}
    if not isinstance(values, dict):
        raise ValueError("it does not hold a JSON object")
    return values


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values = dict(pairs)
    if len(values) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"it has `{key}` twice, and rewriting it would lose one")
    return values


def _explain(error: json.JSONDecodeError) -> str:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if rest.startswith(("//", "/*", "#")):
        return f"it has a comment on line {error.lineno}, which its program does not allow"
    # Python points at the bracket before 3.13, and at the comma since.
    if re.match(r",\s*[]}]", rest) or (rest[:1] in ("]", "}") and before.endswith(",")):
        return f"it has a comma before the closing bracket near line {error.lineno}"
    return f"it is not valid JSON ({error.msg} at line {error.lineno}, column {error.colno})"
