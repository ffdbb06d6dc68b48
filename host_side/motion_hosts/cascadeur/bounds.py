"""The timeline's playback and visible ranges, which Undo does not cover."""

from typing import Any

_NAMES = ("first_frame", "last_frame", "first_visible_frame", "last_visible_frame")


def read_bounds(view: Any) -> dict[str, int]:
    boundary = view.animation_boundary()
    return {name: int(getattr(boundary, name)) for name in _NAMES}


def write_bounds(view: Any, bounds: dict[str, int]) -> None:
    """Outside any transaction."""
    boundary = view.animation_boundary()
    for name in _NAMES:
        setattr(boundary, name, bounds[name])
