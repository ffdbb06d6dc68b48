"""A copy of one subject's values and sections over some frames, and how two copies differ."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..failures import Refusal
from ..frames import frame_count
from ..tracks import FIXED, Key, Section, Track, same_section
from .spans import Spans, covers, frames_in, spans_of
from .subjects import Group, Subject

Values = NDArray[np.float32]
Cells = NDArray[np.bool_]
"""Marks some of a capture's values."""

NOTICEABLE = 0.05
"""The share of the tolerance past which a value is written back: just above Undo's roundoff."""


@dataclass
class Capture:
    key: str
    layout: str
    """With `key`, as its subject had them."""
    spans: Spans
    frames: NDArray[np.intp]
    values: Values
    """A row for each of `frames`. NaN marks what was not read, as it follows from the rest."""
    sections: dict[str, dict[int, Section]]
    idle: list[str] = field(default_factory=list)
    """Tracks out of an edit's reach, of whose authored values only the Points were read."""

    def at(self, frames: Iterable[int]) -> Values:
        return self.values[self.frames.searchsorted(list(frames))]

    def rows(self, frames: NDArray[np.intp]) -> Values:
        """As `at`, with NaN for a frame that it lacks."""
        found = np.full((len(frames), self.values.shape[1]), np.nan, np.float32)
        is_there = np.isin(frames, self.frames)
        found[is_there] = self.at(frames[is_there])
        return found

    def within(self, spans: Spans) -> "Capture":
        shared = frames_in(spans) & frames_in(self.spans)
        rows = np.array([frame in shared for frame in self.frames.tolist()], bool)
        sections = {
            key: {frame: section for frame, section in own.items() if frame in shared}
            for key, own in self.sections.items()
        }
        frames, values = self.frames[rows], self.values[rows]
        return replace(
            self, spans=spans_of(shared), frames=frames, values=values, sections=sections
        )

    def only(self, cells: Cells) -> "Capture":
        return replace(self, values=np.where(cells, self.values, np.nan))

    def outline(self) -> dict[str, Any]:
        """All but the values, for JSON."""
        return {
            "key": self.key,
            "layout": self.layout,
            "spans": self.spans,
            "frames": self.frames.tolist(),
            "shape": self.values.shape,
            "sections": {key: list(own.items()) for key, own in self.sections.items()},
            "idle": self.idle,
        }

    @classmethod
    def from_outline(cls, outline: dict[str, Any], values: Values) -> "Capture":
        sections = {
            track: {
                frame: Section(a, b, c, key and Key(*key), *rest)
                for frame, (a, b, c, key, *rest) in own
            }
            for track, own in outline["sections"].items()
        }
        spans = [(first, last) for first, last in outline["spans"]]
        frames = np.array(outline["frames"], np.intp)
        idle = outline.get("idle", [])
        return cls(outline["key"], outline["layout"], spans, frames, values, sections, idle)


def capture(
    scene: Any,
    subject: Subject,
    spans: Spans,
    also: Collection[int] = (),
    tracks: Mapping[str, Track] | None = None,
    between: Mapping[str, Collection[int]] | None = None,
    idle: Collection[str] = (),
    given: Capture | None = None,
) -> Capture:
    """The sections in `spans`, and the authored values on their keys and baked frames.

    On the frames in `also` everything is read, and on those that `between` gives for a track, its
    authored values. Only these can be stale. `tracks` are the subject's as they are now, if the
    caller has them; others may be among them. Values that are `given` are not read again.
    """
    known = tracks or subject.read_tracks(scene)
    tracks = {key: known[key] for key in subject.track_ids}
    count = frame_count(scene)
    spans_stored = [(first, min(last, count - 1)) for first, last in spans if first < count]
    whole = sorted(frame for frame in also if frame < count)
    to_read: dict[str | None, list[int]] = {}
    for key, track in tracks.items():
        sampled = (frame for frame in (between or {}).get(key, ()) if frame < count)
        to_read[key] = sorted(held_frames(track, spans_stored).union(whole, sampled))
    to_read[None] = sorted(set(whole).union(*to_read.values()))  # For an object on no track.
    frames = np.array(to_read[None], np.intp)
    values = np.full((len(frames), subject.width), np.nan, np.float32)
    data, at_hand = scene.data_viewer(), given.rows(frames) if given else None
    for group in subject.groups:
        own = to_read[group.track] if group.attributes[0].is_source else whole
        if not own or group.is_skipped(idle):
            continue
        rows = frames.searchsorted(own)[:, None]
        if at_hand is not None:
            values[rows, group.columns] = found = at_hand[rows, group.columns]
            rows = rows[np.isnan(found).any(axis=1)]
            own = frames[rows[:, 0]].tolist()
        if own:
            values[rows, group.columns] = _read(data, group, own)
    if where := first_marked(subject, frames, np.isinf(values)):
        raise Refusal("NONFINITE_HOST_DATA", f"The pose of {where} is not finite. Repair it first.")
    sections = _sections(tracks, spans)
    return Capture(subject.key, subject.layout, spans, frames, values, sections, sorted(idle))


def reread(scene: Any, subject: Subject, earlier: Capture) -> Values:
    """The values that `earlier` has, as they are now."""
    values = np.full(earlier.values.shape, np.nan, np.float32)
    wanted = ~np.isnan(earlier.values) & (earlier.frames < frame_count(scene))[:, None]
    data = scene.data_viewer()
    for group in subject.groups:
        if len(rows := np.flatnonzero(wanted[:, group.columns].any(axis=1))):
            values[rows[:, None], group.columns] = _read(data, group, earlier.frames[rows].tolist())
    return values


def recapture(scene: Any, subject: Subject, earlier: Capture) -> Capture:
    """The sections and values that `earlier` covers, as they are now."""
    sections = _sections(subject.read_tracks(scene), earlier.spans)
    return replace(earlier, values=reread(scene, subject, earlier), sections=sections)


def held_cells(subject: Subject, found: Capture, tracks: Mapping[str, Track]) -> Cells:
    """The values that no other frame can alter: on keys, baked, or worked out from only those."""
    frames = found.frames.tolist()
    held = {key: list(map(tracks[key].stores_value_at, frames)) for key in subject.track_ids}
    order = {key: index for index, key in enumerate([*held, None])}
    table = np.array([*held.values(), [True] * len(frames), [True] * len(frames)], bool)
    table[-1] = table.all(axis=0)
    rows = [order[subject.track_of[a.node]] if a.is_source else -1 for a in subject.attributes]
    cells: Cells = table[subject.by_column(rows, int)].T
    return cells


def _sections(tracks: Mapping[str, Track], spans: Spans) -> dict[str, dict[int, Section]]:
    return {key: track.sections_within(spans) for key, track in tracks.items()}


def held_frames(track: Track, spans: Spans) -> set[int]:
    """Its keys and baked frames."""
    held: set[int] = set()
    for first, last in spans:
        for start, end in pairwise(sorted({first, *track.starts_within(first, last), last + 1})):
            if track.section_over(start).interpolation == FIXED:
                held.update(range(start, end))
            elif track.is_key(start):
                held.add(start)
    return held


def shared_frames(one: Capture, other: Capture) -> list[int]:
    return sorted(set(one.frames.tolist()).intersection(other.frames.tolist()))


def beyond_tolerance(subject: Subject, one: Values, other: Values, share: float = 1) -> Cells:
    """Which values differ by more than `share` of their tolerance. NaN never differs."""
    allowed = share * subject.tolerances + 1e-6 * np.abs(one)
    beyond: Cells = np.abs(one - other) > allowed
    return beyond


def first_marked(subject: Subject, frames: Any, cells: Cells) -> str | None:
    """The first value that `cells` marks, as "object at frame N"."""
    if not cells.any():
        return None
    row, column = np.argwhere(cells)[0]
    return f"{subject.attributes[subject.attribute_at[column]].node.name} at frame {frames[row]}"


def difference(subject: Subject, one: Capture, other: Capture, share: float = 1) -> str | None:
    """The first place where two captures disagree, within what both cover."""
    for key, own in one.sections.items():
        others = other.sections[key]
        for frame in sorted(own.keys() | others.keys()):
            if frame in own and frame in others:
                differs = not same_section(own[frame], others[frame])
            else:
                differs = covers(one.spans, frame) and covers(other.spans, frame)
            if differs:
                return f"the key at frame {frame} of {track_label(subject, key)}"
    frames = shared_frames(one, other)
    return first_marked(
        subject, frames, beyond_tolerance(subject, one.at(frames), other.at(frames), share)
    )


def track_label(subject: Subject, key: str) -> str:
    names = [node.name for node, track in subject.track_of.items() if track == key]
    return f"the track of {min(names)}" if names else f"track {key}"


def _read(data: Any, group: Group, frames: list[int]) -> Values:
    first, ids = group.attributes[0], [attribute.id for attribute in group.attributes]
    read = data.get_setting_value if first.is_setting else data.get_data_value
    found = [read(each, frame) for frame in frames for each in ids]
    if first.kind.to_numbers:
        found = list(map(first.kind.to_numbers, found))
    values = np.array(found, np.float32).reshape(len(frames), -1)
    values[np.isnan(values)] = np.inf  # NaN would pass for a value that was not read.
    return values
