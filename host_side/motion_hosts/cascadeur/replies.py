"""Keeping a result within the room that its request gives."""

import json
from collections.abc import Iterable
from typing import Any, TypeVar

Result = dict[str, Any]
T = TypeVar("T")


_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def size(value: object) -> int:
    return len(_encode(value))


def take_fitting(items: Iterable[T], room: int) -> list[T]:
    """The first items, as many as fit in `room` characters. Later ones are never computed."""
    taken = []
    for item in items:
        room -= size(item) + 1
        if room < 0:
            break
        taken.append(item)
    return taken


def page_marks(offset: int, shown: int, total: int) -> dict[str, int | None]:
    end = offset + shown
    return {"offset": offset, "total": total, "next_offset": end if end < total else None}


def note_omitted(result: dict[str, Any], field: str, how_to_get_it: str) -> None:
    result.setdefault("omitted", {})[field] = how_to_get_it


def rounded(value: Any) -> Any:
    """Without the digits that float32 noise adds, which would double a pose's length."""
    if isinstance(value, dict):
        return {key: rounded(item) for key, item in value.items()}
    if isinstance(value, list):
        digits = 6 if len(value) == 4 else 5
        return [round(v, digits) + 0.0 if isinstance(v, float) else rounded(v) for v in value]
    return round(value, 6) + 0.0 if isinstance(value, float) else value
