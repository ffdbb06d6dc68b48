"""Making a character tool's result short, and saying what was left out of it."""

from typing import Any

from .paging import size_of

_RESULT_CHARACTERS = 22_700
"""The broker's limit, less room for a note on what was left out."""


def room_in(result: object) -> int:
    return _RESULT_CHARACTERS - size_of(result)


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
