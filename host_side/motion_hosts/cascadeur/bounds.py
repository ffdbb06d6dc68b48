"""The timeline's playback and visible ranges, which Undo does not cover."""

from typing import Any, NamedTuple


class Bounds(NamedTuple):
    """The fields have the app's names."""

    first_frame: int
    last_frame: int
    first_visible_frame: int
    last_visible_frame: int

    def widened_to(self, first: int, last: int) -> "Bounds":
        return Bounds(
            min(self.first_frame, first),
            max(self.last_frame, last),
            min(self.first_visible_frame, first),
            max(self.last_visible_frame, last),
        )


def read_bounds(view: Any) -> Bounds:
    boundary = view.animation_boundary()
    return Bounds(*(int(getattr(boundary, name)) for name in Bounds._fields))


def write_bounds(view: Any, bounds: Bounds) -> None:
    """Call it outside any transaction."""
    boundary = view.animation_boundary()
    for name, frame in bounds._asdict().items():
        setattr(boundary, name, frame)


def fit_bounds(view: Any, old_count: int, count: int) -> None:
    """Those that were at the clip's end go with it, and none is left past a shortened clip."""
    bounds = read_bounds(view)
    for first, last in (Bounds._fields[:2], Bounds._fields[2:]):
        if min(old_count, count) - 1 <= getattr(bounds, last) < max(old_count, count):
            ends = {first: min(getattr(bounds, first), count - 1), last: count - 1}
            bounds = bounds._replace(**ends)
    write_bounds(view, bounds)
