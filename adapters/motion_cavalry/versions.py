"""One version of a render for each row of a sheet: its file's name, and its values."""

import json
import re
import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct

from motion_broker.base.errors import Refusal
from motion_cavalry.arguments import PATHS
from motion_cavalry.tables import SUFFIXES, Row, Table, read_table
from motion_cavalry.translation import Translator

MOST_ROWS = 1000
_PLACEHOLDER = re.compile(r"\{([^{}/]+)\}")

Text = Annotated[str, Meta(min_length=1)]


class Binding(Struct, forbid_unknown_fields=True):
    layer: Text
    attr: Text
    column: Text


def read_versions(data: str, bind: list[Binding], pattern: Path, home: Path) -> dict[str, Any]:
    """The host's arguments. `folder` is the deepest one that all the files are under."""
    sheet = PATHS.file("data", data, if_folder="FILE_NOT_FOUND")
    PATHS.require_suffix("data", sheet, SUFFIXES)
    named = _PLACEHOLDER.findall(pattern.as_posix())
    table = read_table(sheet, [*(binding.column for binding in bind), *named])
    if len(table.rows) > MOST_ROWS:
        message = (
            f"{sheet.name} has {len(table.rows):,} rows; the limit is {MOST_ROWS:,}. Split it."
        )
        raise Refusal("INVALID_DATA", message)
    cells = {column: table.texts(column) for column in named}
    first_rows: dict[str, int] = {}
    versions = []
    for index, row in enumerate(table.rows):
        names = {column: _as_name(table, row, column, cells[column][index]) for column in cells}
        path = PATHS.output_file("path", _filled(pattern, names), home).as_posix()
        # As macOS and Windows compare names.
        first = first_rows.setdefault(unicodedata.normalize("NFC", path).casefold(), row.number)
        if first != row.number:
            raise Refusal(
                "INVALID_DATA",
                f"{sheet.name} rows {first} and {row.number} would both be written to {path}. Put "
                "a {column} in `path` that tells them apart.",
            )
        versions.append({"row": row.number, "path": path})
    folder = next(up for up in pattern.parents if not _PLACEHOLDER.search(up.as_posix()))
    return {
        "data": sheet.as_posix(),
        "bind": [_with_cells(binding, table) for binding in bind],
        "versions": versions,
        "folder": folder.as_posix().removesuffix("/"),
    }


def _filled(pattern: Path, names: dict[str, str]) -> str:
    return _PLACEHOLDER.sub(lambda found: names[found[1]], pattern.as_posix())


def _as_name(table: Table, row: Row, column: str, cell: str) -> str:
    """With nothing in it that any system takes for a folder, a drive, a device or a hidden file."""
    from pathvalidate import sanitize_filename

    if not cell.strip():
        raise table.fault(row, column, "it is empty, and `path` needs it. Fill it in.")
    undotted = re.sub(r"^\.+|\.+$", "_", cell.strip())
    return sanitize_filename(undotted, "_", fs_encoding="utf-8") or "_"


def _with_cells(binding: Binding, table: Table) -> dict[str, Any]:
    attr, column = binding.attr, binding.column
    if attr in ("startFrame", "endFrame"):
        message = f"`bind` cannot set {attr}: all versions have the same frames. Render them apart."
        raise Refusal("INVALID_PARAMS", message)
    texts = [text.replace("\r\n", "\n") for text in table.texts(column)]
    bound = {"layer": binding.layer, "attr": attr, "column": column, "texts": texts}
    try:
        return bound | {"values": [*map(_unlisted, Translator().cells(table, attr, column))]}
    except Refusal as refusal:  # It counts only if the attribute takes no text.
        return bound | {"problem": refusal.message}


def _unlisted(value: Any) -> Any:
    """A vector is written as [x, y]."""
    if isinstance(value, str) and re.fullmatch(r"\[[-+\d.,\s]+\]", value):
        with suppress(ValueError):
            return json.loads(value)
    return value
