"""Lists that come a page at a time."""

ROOM = 22_000
"""Characters for a page's items; the rest of a reply is for its other fields."""


def page_marks(offset: int, shown: int, total: int) -> dict[str, int | None]:
    end = offset + shown
    return {"offset": offset, "total": total, "next_offset": end if end < total else None}
