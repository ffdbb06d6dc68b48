"""The last known state of one track, on the frames that calls have met."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..recording.attributes import Attribute
from ..recording.capture import Capture, Values, held_frames
from ..recording.spans import Spans, covers, joined
from ..recording.subjects import Subject
from ..tracks import MODES, Section, Track
from .changes import BAKED, HOLDS, KEY

_LAYOUTS_KEPT = 16
_IK_FK = ("IK", "FK", "GR")

Columns = NDArray[np.intp]


class Difference(NamedTuple):
    frame: int
    channel: Any
    old: Any
    new: Any
    attribute: Attribute | None = None
    tolerance: float = 0.0


class KnownTrack:
    """A deleted key leaves its section and row behind, to compare a later key there with."""

    def __init__(self, track: Track) -> None:
        self.id, self.key = track.id, track.key
        self.holds: dict[int, str] = {}
        self.poses: dict[str, list[Attribute]] = {}
        """By object, the attributes that reads show."""
        self.objects: list[str] = []
        """Those that were on it when it was last read."""
        self.fresh: Spans = []
        """The frames that have been read since the app last logged a step of the artist's."""
        self._covered: Spans = []
        self._sections: dict[int, Section] = {}
        self._rows: dict[int, Values] = {}
        """NaN marks what has not been read."""
        self._starts: dict[str, int] = {}
        """By attribute, its first column."""
        self._attribute_at: list[Attribute] = []
        self._tolerances = np.empty(0)
        self._layouts: dict[str, tuple[Columns, Columns]] = {}

    def take(self, track: Track, subject: Subject, found: Capture, count: int) -> list[Difference]:
        """Adopt what `found` has of this track, in a clip of `count` frames."""
        stored = [(first, min(last, count - 1)) for first, last in found.spans if first < count]
        held, sections = sorted(held_frames(track, stored)), found.sections[self.key]
        differences = list(self._take_holds(found.spans, held, sections))
        for frame, section in sections.items():
            if (old := self._sections.setdefault(frame, section)) != section:
                self._sections[frame] = section
                differences += (Difference(frame, *each) for each in changed_traits(old, section))
        theirs, ours = self._columns_for(subject)
        rows = found.values[found.frames.searchsorted(held)[:, None], theirs]
        for frame, values in zip(held, rows, strict=True):
            row = self._row(frame)
            if row[ours].tobytes() != values.tobytes():
                differences += self._take_row(frame, row, ours, values)
        return differences

    def values(self, frame: int, attributes: list[Attribute]) -> list[list[float]]:
        starts, row = self._starts, self._row(frame).tolist()
        return [row[starts[a.key] : starts[a.key] + a.kind.width] for a in attributes]

    def _take_holds(
        self, spans: Spans, held: list[int], sections: dict[int, Section]
    ) -> Iterator[Difference]:
        now = {f: KEY if f in sections and sections[f].key else BAKED for f in held}
        gone = [f for span in spans for f in self._held_within(*span) if f not in now]
        for frame in gone:
            yield Difference(frame, HOLDS, self.holds.pop(frame), None)
        for frame, kind in now.items():
            if (old := self.holds.get(frame)) != kind:
                self.holds[frame] = kind
                if covers(self._covered, frame):
                    yield Difference(frame, HOLDS, old, kind)
        self._covered = joined([*self._covered, *spans])

    def _held_within(self, first: int, last: int) -> list[int]:
        if last - first < len(self.holds):
            return [frame for frame in range(first, last + 1) if frame in self.holds]
        return [frame for frame in self.holds if first <= frame <= last]

    def _take_row(self, frame: int, row: Values, ours: Columns, values: Values) -> list[Difference]:
        old = row.copy()
        row[ours] = np.where(np.isnan(values), row[ours], values)
        moved = np.flatnonzero(np.abs(row - old) > self._tolerances + 1e-6 * np.abs(old))
        attributes = (self._attribute_at[column] for column in moved.tolist())
        differences = []
        for key, attribute in {each.key: each for each in attributes}.items():
            own = slice(start := self._starts[key], start + attribute.kind.width)
            values_were = old[own].tolist(), row[own].tolist()
            tolerance = float(self._tolerances[start])
            differences.append(Difference(frame, key, *values_were, attribute, tolerance))
        return differences

    def _row(self, frame: int) -> Values:
        row, width = self._rows.get(frame), len(self._attribute_at)
        if row is None or len(row) < width:
            wider = self._rows[frame] = np.full(width, np.nan, np.float32)
            if row is not None:
                wider[: len(row)] = row
        return self._rows[frame]

    def _columns_for(self, subject: Subject) -> tuple[Columns, Columns]:
        """Where the subject's rows have this track's authored values, and where ours do."""
        if subject.layout not in self._layouts:
            if len(self._layouts) >= _LAYOUTS_KEPT:
                self._layouts.clear()
            theirs: list[int] = []
            ours: list[int] = []
            for attribute, own in subject.attribute_columns():
                if attribute.is_source and subject.track_of[attribute.node] == self.key:
                    start = self._start_of(attribute, subject.tolerances[own])
                    theirs += range(own.start, own.stop)
                    ours += range(start, start + attribute.kind.width)
            self._layouts[subject.layout] = np.array(theirs, np.intp), np.array(ours, np.intp)
        return self._layouts[subject.layout]

    def _start_of(self, attribute: Attribute, tolerances: Any) -> int:
        if attribute.key not in self._starts:
            self._starts[attribute.key] = len(self._attribute_at)
            self._attribute_at += [attribute] * attribute.kind.width
            self._tolerances = np.append(self._tolerances, tolerances)
            if attribute.name.endswith(("_position", "_rotation")) and attribute.kind.width > 1:
                self.poses.setdefault(attribute.node.key, []).append(attribute)
        return self._starts[attribute.key]


def traits(section: Section) -> dict[str, Any]:
    """What can be set on a key, each without the others."""
    key = section.key
    weights = key and [round(key.left_weight_velocity, 4), round(key.right_weight_velocity, 4)]
    return {
        "interpolation": MODES[section.interpolation],
        "easing": weights,
        "custom_tangents": section.has_custom_tangents,
        "ik_fk": [_IK_FK[own.ik_fk] for own in (key, section) if own],
        "fixation": [own.fixation for own in (key, section) if own],
        "label": key and key.label,
        "ai_description": section.description,
    }


TRAITS = tuple(traits(Section(0, 0, 0, None)))


def changed_traits(one: Section, other: Section) -> list[tuple[str, Any, Any]]:
    old, new = traits(one), traits(other)
    return [(name, old[name], new[name]) for name in old if old[name] != new[name]]
