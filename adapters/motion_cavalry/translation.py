"""Turns what an operation says in other languages (SVG, CSS, a CSV file) into plain data."""

import re
from functools import lru_cache
from itertools import combinations
from typing import Any

from motion_broker.base.errors import Refusal
from motion_cavalry.arguments import LAST_FRAME, PATHS
from motion_cavalry.colours import css_hex
from motion_cavalry.css import parse_filters, parse_gradient
from motion_cavalry.path_data import parse_path_data
from motion_cavalry.tables import SUFFIXES, Table, read_table

MOST_KEYS_IN_A_FILE = 200_000
# Plain `color` is left out: it is a layer's label in the Scene Window.
_COLOUR_PATH = re.compile(r"fill|stroke|.+[cC]olor")


class Translator:
    """For one call, in which many operations may name the same file or text."""

    def __init__(self) -> None:
        self._table = lru_cache(maxsize=16)(read_table)
        self._text = lru_cache(maxsize=256)(_translated)

    def operation(self, index: int, op: dict[str, Any]) -> dict[str, Any]:
        try:
            if "file" in op:
                return op | {"keys": self._keys(op["file"], op["columns"])}
            if op.get("what") == "color":
                return op | {end: _hex(end, op[end]) for end in ("from", "to")}
            if "values" in op:
                return op | {"values": {p: self._value(p, v) for p, v in op["values"].items()}}
        except Refusal as refusal:
            message = f"ops[{index}] ({op['op']}): {refusal.message}"
            raise Refusal(refusal.code, message, **refusal.details, op_index=index) from None
        return op

    def _value(self, path: str, value: Any) -> Any:
        if isinstance(value, str):
            try:
                return self._text(path, value)
            except ValueError as error:
                raise Refusal("INVALID_VALUE", f"`{path}` cannot be read: {error}.") from None
        if path == "filter" and value is False:
            return {"filters": []}
        if path in ("d", "filter"):
            example = "M0 0 L90 40" if path == "d" else "blur(8px)"
            raise Refusal("INVALID_VALUE", f'`{path}` takes a text, such as "{example}".')
        return value

    def _keys(self, file: str, columns: dict[str, str]) -> list[dict[str, Any]]:
        for outer, inner in combinations(sorted(columns), 2):
            if re.fullmatch(rf"{re.escape(outer)}\.[xyzrgb]", inner):
                message = f"The keys of `{outer}` and `{inner}` would collide. Give one of the two."
                raise Refusal("INVALID_VALUE", message)
        path = PATHS.file("file", file, if_folder="FILE_NOT_FOUND")
        PATHS.require_suffix("file", path, SUFFIXES)
        table = self._table(path, ("frame", *columns.values()))
        if len(table.rows) * len(columns) > MOST_KEYS_IN_A_FILE:
            message = f"{path.name} would give over {MOST_KEYS_IN_A_FILE:,} keys. Split it."
            raise Refusal("INVALID_DATA", message)
        keys = {frame: dict[str, Any]() for frame in _frames(table)}
        for attr, column in columns.items():
            for values, cell in zip(keys.values(), self.cells(table, attr, column), strict=True):
                if cell is not None:
                    values[attr] = cell
        return [{"frame": frame, "values": keys[frame]} for frame in sorted(keys) if keys[frame]]

    def cells(self, table: Table, attr: str, column: str) -> list[Any]:
        texts = [text.strip() for text in table.texts(column)]
        if not any(texts):
            raise Refusal("INVALID_DATA", f"{table.path.name} has nothing in column `{column}`.")
        if not _COLOUR_PATH.fullmatch(attr) and table.has_numbers(column):
            return table.numbers(column)
        cells = []
        for row, text in zip(table.rows, texts, strict=True):
            try:
                cells.append(self._value(attr, text) if text else None)
            except Refusal as refusal:
                raise table.fault(row, column, refusal.message) from None
        return cells


def _translated(path: str, text: str) -> Any:
    """What is none of these stays as it is, for Cavalry's side to take or refuse."""
    if path in ("d", "inputPath"):
        return {"contours": parse_path_data(text)}
    if path == "filter":
        return {"filters": parse_filters(text)}
    if path in ("fill", "stroke") and "gradient" in text.lower():
        return {"gradient": parse_gradient(text)}
    if path in ("fill", "stroke") and text.strip().lower() == "none":
        return False
    return (not text.startswith("#") and _COLOUR_PATH.fullmatch(path) and css_hex(text)) or text


def _hex(field: str, text: str) -> str:
    if channels := re.fullmatch(r"\[(\d+), *(\d+), *(\d+)]", text):
        text = f"rgb({', '.join(channels.groups())})"
    if colour := css_hex(text) or css_hex(f"#{text}"):
        return colour
    message = f'`{field}` is {text[:40]!r}, and takes a CSS colour such as "#ff8800".'
    raise Refusal("INVALID_VALUE", message)


def _frames(table: Table) -> list[int]:
    rows: dict[int, int] = {}
    for row, frame in zip(table.rows, table.numbers("frame"), strict=True):
        if frame is None or frame != int(frame) or abs(frame) > LAST_FRAME:
            raise table.fault(row, "frame", "a key needs a whole frame, within a million.")
        if (first := rows.setdefault(int(frame), row.number)) != row.number:
            problem = f"row {first} has frame {int(frame)} too, so their keys would collide."
            raise table.fault(row, "frame", problem)
    return list(rows)
