"""The Undo history. A step keeps only changed keys and baked values, and regenerates the rest."""

from collections import deque
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ..geometry import Array
from ..switches import switches
from .document import Document, Unit
from .interpolation import affected, regenerate
from .rig import Rig
from .tracks import CLAMPED_BEZIER, Section, Track

MAX_STEPS = 10_000
MAX_BYTES = 128 << 20
BEFORE, AFTER = 0, 1
_SECTION_BYTES = 300


class Cells(NamedTuple):
    """Values that changed in one unit's table."""

    unit: Unit
    places: Array  # a row of frames over a row of columns
    values: Array  # a row before over a row after


@dataclass(slots=True)
class Change:
    """What a transaction did to the timeline. Each pair is (before, after)."""

    counts: tuple[int, int]
    cells: list[Cells]
    sections: list[tuple[Track, int, tuple[Section | None, Section | None]]]
    tracks: tuple[Track | None, ...]
    frames: Array
    touched: dict[Track, set[int]]

    @property
    def size(self) -> int:
        arrays = self.frames.nbytes + sum(c.places.nbytes + c.values.nbytes for c in self.cells)
        return arrays + _SECTION_BYTES * len(self.sections)

    def apply(self, document: Document, side: int, visible: range) -> None:
        document.resize(self.counts[side])
        for unit, places, values in self.cells:
            stored = places[0] < document.count
            if side == BEFORE and switches["clamped_undo"] == "fails":
                stored &= ~np.isin(places[1], _clamped_columns(unit))
            unit.values[tuple(places[:, stored])] = values[side, stored]
        for track, frame, pair in self.sections:
            track.put(frame, pair[side])
        for unit, frames in affected(document, self.tracks, self.frames):
            if not isinstance(unit, Rig):
                regenerate(unit, frames)
                continue
            # The app's Undo leaves a character stale outside the visible range.
            shown = (frames >= visible.start) & (frames < visible.stop)
            regenerate(unit, frames[shown])
            unit.round_off(frames[shown])
            document.mark_stale(unit, frames[~shown])


def _clamped_columns(unit: Unit) -> list[int]:
    tracks = filter(None, unit.sources if isinstance(unit, Rig) else ())
    clamped = (track for track in tracks if CLAMPED_BEZIER in track.curve.modes)
    return [column for track in clamped for column in unit.sources[track].every]


@dataclass(slots=True)
class Step:
    label: str
    assignments: list[tuple[object, str, tuple[Any, Any]]]
    changes: list[Change] = field(default_factory=list)

    @property
    def size(self) -> int:
        return sum(change.size for change in self.changes)

    def apply(self, document: Document, side: int, visible: range) -> None:
        for owner, name, pair in self.assignments if side else reversed(self.assignments):
            setattr(owner, name, pair[side])
        for change in self.changes if side else reversed(self.changes):
            change.apply(document, side, visible)


class History:
    def __init__(self) -> None:
        self.done: deque[Step] = deque()
        self.undone: list[Step] = []
        self._size = 0

    def push(self, step: Step) -> None:
        self.drop_redo()
        self._size += step.size
        self.done.append(step)
        while len(self.done) > MAX_STEPS or (self._size > MAX_BYTES and len(self.done) > 1):
            self._size -= self.done.popleft().size

    def drop_redo(self) -> None:
        self._size -= sum(dropped.size for dropped in self.undone)
        self.undone.clear()

    def amend(self, further: Step) -> None:
        """Make `further` a part of the last step."""
        if self.done:
            self.done[-1].changes += further.changes
            self._size += further.size

    def travel(self, document: Document, side: int, visible: range) -> Step | None:
        """Undo (`BEFORE`) or redo (`AFTER`) one step, if there is one."""
        source, target = (self.undone, self.done) if side else (self.done, self.undone)
        if not source:
            return None
        step = source.pop()
        step.apply(document, side, visible)
        target.append(step)
        return step
