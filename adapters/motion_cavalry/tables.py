"""CSV files as spreadsheets save them. What could be read in two ways is refused."""

import codecs
import csv
import io
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from motion_broker.base.errors import Refusal, did_you_mean

SUFFIXES = (".csv", ".tsv", ".txt")
_LARGEST_BYTES = 32 << 20
_DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs"}
_TITLE_ROWS = 10
_BOMS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# By decimal mark. The other mark, a space or an apostrophe may group the thousands.
_NUMBERS = {
    mark: re.compile(
        rf"[-+]?(?=[{mark}]?[0-9])(?:[1-9][0-9]{{0,2}}(?:[{other} '][0-9]{{3}})+|[0-9]*)"
        rf"(?:[{mark}][0-9]*)?(?:[eE][-+]?[0-9]+)?"
    )
    for mark, other in (".,", ",.")
}
_PLAIN_SIGNS = str.maketrans("\u2212\u00a0\u202f\u2019", "-  '")


class Row(NamedTuple):
    number: int
    """As a spreadsheet counts it."""
    cells: list[str]


def _refusal(path: Path, problem: str) -> Refusal:
    return Refusal("INVALID_DATA", f"{path.name} {problem}")


def _name(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())


def _number(cell: str, mark: str) -> float | None:
    text = cell.strip().translate(_PLAIN_SIGNS)
    if not _NUMBERS[mark].fullmatch(text):
        return None
    number = float(re.sub(f"[^-+0-9eE{mark}]", "", text).replace(mark, "."))
    return number if math.isfinite(number) else None


def _marks_of(cells: Collection[str]) -> set[str]:
    """The decimal marks with which all the numbers among these cells can be read."""
    marks = set(_NUMBERS)
    for cell in cells:
        marks &= {mark for mark in _NUMBERS if _number(cell, mark) is not None} or marks
    return marks


@dataclass(frozen=True)
class Table:
    path: Path
    delimiter: str
    columns: list[str]
    rows: list[Row]
    """Those under the column names that are not empty."""

    def texts(self, column: str) -> list[str]:
        """A cell for each row, as it was written."""
        index = self._index(column)
        return [cells[index] if index < len(cells) else "" for _, cells in self.rows]

    def has_numbers(self, column: str) -> bool:
        cells = self.texts(column)
        return any(_number(cell, mark) is not None for cell in cells for mark in _NUMBERS)

    def numbers(self, column: str) -> list[float | None]:
        """A number for each row; None for an empty cell."""
        cells = self.texts(column)
        mark = self._decimal_mark(column, cells)
        numbers = [_number(cell, mark) for cell in cells]
        for row, cell, number in zip(self.rows, cells, numbers, strict=True):
            if number is None and cell.strip():
                raise self.fault(
                    row, column, f"{cell[:40]!r} is not a number. Correct or empty it."
                )
        return numbers

    def fault(self, row: Row, column: str, problem: str) -> Refusal:
        return _refusal(self.path, f"row {row.number}, column `{column}`: {problem}")

    def _index(self, column: str) -> int:
        found = _places(self.columns, column)
        if len(found) > 1:
            raise _refusal(self.path, f"has {len(found)} columns `{column}`. Name them apart.")
        if not found:
            names = [name[:60] for name in self.columns if name][:40]
            raise Refusal(
                "COLUMN_NOT_FOUND",
                f"{self.path.name} has no column `{column[:100]}`.{did_you_mean(column, names)} "
                f"Its columns are: {', '.join(names)}.",
                candidates=names,
            )
        return found[0]

    @cached_property
    def _marks_of_all(self) -> set[str]:
        return _marks_of({cell for _, cells in self.rows for cell in cells})

    def _decimal_mark(self, column: str, cells: list[str]) -> str:
        marks = _marks_of(cells)
        if not marks:
            problem = f"has both decimal points and decimal commas in `{column}`. Use one kind."
            raise _refusal(self.path, problem)
        if len(marks) == 1:
            return marks.pop()
        # Such as 1,234. Other columns may tell; else the mark must be the one usual in such a file.
        doubtful = [cell for cell in cells if _number(cell, ".") != _number(cell, ",")]
        if doubtful and len(self._marks_of_all) == 1:
            return next(iter(self._marks_of_all))
        usual = "," if self.delimiter == ";" else "."
        for cell in doubtful:
            if usual not in cell:
                problem = f"{cell!r} could have decimals or grouped thousands. Save the file with "
                advice = "no thousands separator, and with another number of decimals than three."
                raise self.fault(self.rows[cells.index(cell)], column, problem + advice)
        return usual


def _places(columns: list[str], column: str) -> list[int]:
    """Case counts only where it tells columns apart."""
    name = _name(column)
    exact = [index for index, other in enumerate(columns) if other == name]
    return exact or [i for i, other in enumerate(columns) if other.casefold() == name.casefold()]


def _decode(path: Path, data: bytes) -> str:
    encoding = next((name for bom, name in _BOMS.items() if data.startswith(bom)), "utf-8")
    if encoding == "utf-8" and 0 in data[:2]:
        encoding = "utf-16-le" if data[0] else "utf-16-be"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        # Excel's plain CSV is in the system's code page. Western text has few accents in a row,
        # and none of the signs that are letters in the pages of the Mac and of Central Europe.
        foreign = rb"[\xc0-\xff]{3}|[A-Za-z][\x81-\x90\x98-\x9b\x9d-\x9f\xa3\xa5\xb3\xb9\xbf][a-z]"
        is_western = encoding == "utf-8" and not re.search(foreign, data)
        text = data.decode("cp1252", "replace") if is_western else "\ufffd"
        if "\ufffd" in text:
            problem = "is not text, or its encoding cannot be told. Save it as CSV UTF-8."
            raise _refusal(path, problem) from None
    if re.search("[\0-\x08\x0e-\x19\x1b-\x1f]", text):
        raise _refusal(path, "is not text. Save it as CSV UTF-8.")
    return text.removesuffix("\x1a")


def _reading(
    path: Path, text: str, delimiter: str, wanted: Collection[str]
) -> tuple[tuple[float, ...], Table]:
    """The table that this delimiter gives, and how well it fits."""
    lines = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
    rows = [Row(n, cells) for n, cells in enumerate(lines, 1) if any(map(str.strip, cells))]
    if not rows:
        raise _refusal(path, "is empty.")
    tops = [[_name(cell) for cell in row.cells] for row in rows[: _TITLE_ROWS + 1]]
    width = Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0][0]
    # Without the wanted names, the first row with more than one cell is no title.
    fits = [
        (sum(bool(_places(top, name)) for name in wanted), sum(map(bool, top)) >= min(width, 2))
        for top in tops
    ]
    start = fits.index(max(fits))
    columns = tops[start]
    even = sum(len(row.cells) == len(columns) for row in rows) / len(rows)
    is_split = len(columns) > 1
    ragged = any(any(map(str.strip, row.cells[len(columns) :])) for row in rows[start:])
    score = fits[start][0], is_split and even > 0.5, not ragged, is_split and start == 0, even
    return score, Table(path, delimiter, columns, rows[start + 1 :])


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(_LARGEST_BYTES + 1)
    except OSError as error:
        raise Refusal("FILE_NOT_FOUND", f"{path} cannot be read: {error.strerror}.") from None
    if len(data) > _LARGEST_BYTES:
        raise _refusal(path, f"is larger than {_LARGEST_BYTES >> 20} MB. Split it.")
    return _decode(path, data)


def read_table(path: Path, wanted: Collection[str] = ()) -> Table:
    """`wanted` are the columns that the caller will ask for. They help to find the row of names."""
    text = read_text(path)
    delimiters = [mark for mark in _DELIMITERS if mark in text] or [","]
    if stated := re.match(r'"?sep=([^\r\n"])"?(?=[\r\n])', text):
        delimiters, text = [stated[1]], text[stated.end() :]
    readings, errors = [], []
    for delimiter in delimiters:
        try:
            readings.append(_reading(path, text, delimiter, wanted))
        except csv.Error as error:
            errors.append(error)
    if not readings or (errors and len(max(readings, key=lambda r: r[0])[1].columns) == 1):
        raise _refusal(path, f"is not valid CSV ({errors[0]}). Check its quotation marks.")
    best = max(score for score, _ in readings)
    table, *rivals = (table for score, table in readings if score == best)
    for rival in rivals:
        if (rival.columns, rival.rows) != (table.columns, table.rows):
            kinds = " or by ".join(_DELIMITERS[one.delimiter] for one in (table, rival))
            raise _refusal(path, f"could be divided by {kinds}. Give it a first line like sep=;")
    return _checked(table, wanted)


def _checked(table: Table, wanted: Collection[str]) -> Table:
    for column in wanted:
        table.texts(column)
    for number, cells in table.rows:
        if any(map(str.strip, cells[len(table.columns) :])):
            raise _refusal(
                table.path,
                f"row {number} has more cells than the {len(table.columns)} columns. Put quotation "
                f"marks round a cell that holds {table.delimiter!r}, a decimal comma too.",
            )
    if not table.rows:
        raise _refusal(table.path, "has no rows under its column names.")
    return table
