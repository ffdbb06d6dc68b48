"""The Undo history. A step keeps only changed keys and baked values, and regenerates the rest."""

from collections import deque
from dataclasses import dataclass
from typing import Any, NamedTuple

from .document import Document, Unit
from .geometry import Array
from .interpolation import affected, regenerate, wholly_held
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

    @property
    def size(self) -> int:
        arrays = self.frames.nbytes + sum(c.places.nbytes + c.values.nbytes for c in self.cells)
        return arrays + _SECTION_BYTES * len(self.sections)

    def apply(self, document: Document, side: int, visible: range) -> None:
        document.resize(self.counts[side])
        for unit, places, values in self.cells:
            stored = places[0] < document.count
            unit.values[tuple(places[:, stored])] = values[side, stored]
        for track, frame, pair in self.sections:
            track.put(frame, pair[side])
        for unit, frames in affected(document, self.tracks, self.frames):
            if not isinstance(unit, Rig):
                regenerate(unit, frames)
                continue
            # The app's Undo leaves frames outside the visible range stale, and was seen to
            # miss the earlier state of a character with CLAMPED_BEZIER intervals.
            frames = frames[(frames >= visible.start) & (frames < visible.stop)]
            if any(CLAMPED_BEZIER in track.curve.modes for track in unit.sources if track):
                frames = frames[wholly_held(unit, frames)]
            regenerate(unit, frames)
            unit.round_off(frames)


@dataclass(slots=True)
class Step:
    label: str
    assignments: list[tuple[object, str, tuple[Any, Any]]]
    change: Change | None = None

    @property
    def size(self) -> int:
        return self.change.size if self.change else 0

    def apply(self, document: Document, side: int, visible: range) -> None:
        for owner, name, pair in self.assignments if side else reversed(self.assignments):
            setattr(owner, name, pair[side])
        if self.change:
            self.change.apply(document, side, visible)


class History:
    def __init__(self) -> None:
        self.done: deque[Step] = deque()
        self._undone: list[Step] = []
        self._size = 0

    def push(self, step: Step) -> None:
        self._size += step.size - sum(dropped.size for dropped in self._undone)
        self._undone.clear()
        self.done.append(step)
        while len(self.done) > MAX_STEPS or (self._size > MAX_BYTES and len(self.done) > 1):
            self._size -= self.done.popleft().size

    def travel(self, document: Document, side: int, visible: range) -> Step | None:
        """Undo (`BEFORE`) or redo (`AFTER`) one step, if there is one."""
        source, target = (self._undone, self.done) if side else (self.done, self._undone)
        if not source:
            return None
        step = source.pop()
        step.apply(document, side, visible)
        target.append(step)
        return step
