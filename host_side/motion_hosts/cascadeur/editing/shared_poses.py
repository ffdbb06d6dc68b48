"""Undoing an edit of a pose that later work has changed too, though in another part of the body."""

from contextlib import suppress

import numpy as np

from ..failures import Refusal
from ..motion.body import Body
from ..motion.rotations import Array, length
from ..motion.unposing import Unposed, without_change
from ..native import peek
from ..recording.capture import Values, capture
from ..recording.subjects import Subject
from ..rig.humanoid import body_of
from ..tab import Tab

_SAME_CM = 0.02
_FRAMES_KEPT = 1000
_UNDOS_KEPT = 16
"""On each frame."""


class SharedPoses:
    """For one undo."""

    def __init__(self, tab: Tab) -> None:
        self._scene, self._past = tab.scene, tab.unposed
        self._made: dict[tuple[str, int], Unposed] = {}

    def merged(self, subject: Subject, frames: list[int], states: Values) -> Values | None:
        """From the rows before the edit, after it and now: the last, without that edit's Points."""
        body, columns = _body_if_any(subject), subject.point_columns
        if not body or len(columns) != len(body.rest) or np.isnan(states[:2, :, columns]).any():
            return None
        rows: Values = states[2].copy()
        held = ~np.isnan(rows[:, columns[:, 0]])
        if not held.all():
            rows = peek(self._scene, lambda: capture(self._scene, subject, [], frames)).values
        for index, (frame, row) in enumerate(zip(frames, rows, strict=True)):
            place, now = (subject.layout, frame), row[columns].astype(float)
            before, after = states[:2, index][:, columns].astype(float)
            for undone in self._past.get(place, ()):
                before, after = _rebased(body, undone, before, after, now)
            is_untouched = _apart(after[held[index]], now[held[index]]) <= _SAME_CM
            left = before if is_untouched else without_change(body, before, after, now)
            if left is None:
                return None
            self._made[place], row[columns] = Unposed(before, after, now, left), left
        return rows

    def remember(self) -> None:
        """Once the undo has held."""
        for place, undone in self._made.items():
            self._past[place] = [*self._past.pop(place, ()), undone][-_UNDOS_KEPT:]
        for oldest in list(self._past)[:-_FRAMES_KEPT]:
            del self._past[oldest]


def _body_if_any(subject: Subject) -> Body | None:
    """A prop, or a rig with no roles, has no parts to tell apart."""
    with suppress(Refusal):
        return body_of(subject.character) if subject.character else None
    return None


def _rebased(
    body: Body, undone: Unposed, before: Array, after: Array, now: Array
) -> tuple[Array, Array]:
    """An edit that built on one that has been undone since, as if that had never been made."""
    is_first = _apart(before, undone.after) <= _SAME_CM
    is_last = _apart(after, undone.found) <= _SAME_CM
    if not (is_first or is_last):
        return before, after
    start = undone.before if is_first else without_change(body, *undone[:2], before)
    end = undone.left if is_last else without_change(body, *undone[:2], after)
    # The undo may itself have been undone.
    if start is None or end is None or _apart(now, undone.found) <= _SAME_CM:
        return before, after
    return start, end


def _apart(one: Array, other: Array) -> float:
    return float(length(one - other).max())
