"""Keeping a result within what MCP clients accept."""

import json
from collections.abc import Iterable
from typing import Any, TypeVar

T = TypeVar("T")

ROOM = 22_000
"""Characters for a result's items; the rest of the reply's 24,000 is for its other fields."""


def size_of(value: Any) -> int:
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


def page_of(items: Iterable[T], room: int = ROOM) -> list[T]:
    """As many leading items as fit, and at least one. Later ones are not worked out."""
    page: list[T] = []
    for item in items:
        room -= size_of(item) + 1
        if room < 0 and page:
            break
        page.append(item)
    return page


def page_marks(offset: int, shown: int, total: int) -> dict[str, int | None]:
    end = offset + shown
    return {"offset": offset, "total": total, "next_offset": end if end < total else None}
