"""What an imported spreadsheet holds."""

import zipfile
from pathlib import Path
from typing import Any

from motion_broker.base.errors import Refusal
from motion_cavalry.tables import read_table, read_text

_ROWS_SHOWN = 5
_COLUMNS_SHOWN = 30
_CELL_CHARACTERS = 80


def describe_sheet(path: Path) -> dict[str, Any]:
    """Fields for the result. Raises Refusal if the file is no spreadsheet at all."""
    if path.suffix.lower() == ".xlsx":
        if not zipfile.is_zipfile(path):
            raise Refusal("UNREADABLE_FILE", f"{path} is no Excel workbook. Export it again.")
        return {"note": "A workbook's columns are not listed. Save it as CSV to see and bind them."}
    try:
        read_text(path)
    except Refusal as refusal:
        raise Refusal("UNREADABLE_FILE", refusal.message) from None
    try:
        table = read_table(path)
    except Refusal as refusal:  # Cavalry may still make something of it.
        return {"note": f"Its columns are not listed: {refusal.message}"}
    return {
        "columns": _shown(table.columns),
        "column_count": len(table.columns),
        "rows": [_shown(row.cells) for row in table.rows[:_ROWS_SHOWN]],
        "row_count": len(table.rows),
    }


def _shown(cells: list[str]) -> list[str]:
    return [
        cell if len(cell) <= _CELL_CHARACTERS else f"{cell[:_CELL_CHARACTERS]}…"
        for cell in cells[:_COLUMNS_SHOWN]
    ]
