"""A copy of one subject's values and sections over some frames, and how two copies differ."""

from bisect import bisect_right
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..failures import Refusal
from ..frames import frame_count
from ..rig.character import Rigs
from ..tracks import FIXED, Key, Section, Track, same_section
from .spans import Spans, covers, frames_in, spans_of
from .subjects import ROTATION, Attribute, Subject, structure_changed, subjects_by_key

Values = NDArray[np.float32]


@dataclass
class Capture:
    key: str
    layout: str
    """With `key`, as its subject had them."""
    spans: Spans
    frames: NDArray[np.intp]
    values: Values
    """A row for each of `frames`. NaN marks what was not read, being an in-between."""
    sections: dict[str, dict[int, Section]]

    def at(self, frames: Iterable[int]) -> Values:
        return self.values[self.frames.searchsorted(list(frames))]

    def within(self, spans: Spans) -> "Capture":
        shared = frames_in(spans) & frames_in(self.spans)
        rows = np.array([frame in shared for frame in self.frames.tolist()], bool)
        sections = {
            key: {frame: section for frame, section in own.items() if frame in shared}
            for key, own in self.sections.items()
        }
        frames, values = self.frames[rows], self.values[rows]
        return Capture(self.key, self.layout, spans_of(shared), frames, values, sections)

    def outline(self) -> dict[str, Any]:
        """All but the values, for JSON."""
        return {
            "key": self.key,
            "layout": self.layout,
            "spans": self.spans,
            "frames": self.frames.tolist(),
            "shape": self.values.shape,
            "sections": {key: list(own.items()) for key, own in self.sections.items()},
        }

    @classmethod
    def from_outline(cls, outline: dict[str, Any], values: Values) -> "Capture":
        sections = {
            track: {frame: Section(a, b, c, key and Key(*key)) for frame, (a, b, c, key) in own}
            for track, own in outline["sections"].items()
        }
        spans = [(first, last) for first, last in outline["spans"]]
        frames = np.array(outline["frames"], np.intp)
        return cls(outline["key"], outline["layout"], spans, frames, values, sections)


def capture(
    scene: Any,
    subject: Subject,
    spans: Spans,
    also: Collection[int] = (),
    tracks: dict[str, Track] | None = None,
    in_betweens: bool = True,
) -> Capture:
    """Read the keys and baked frames in `spans`, the frames in `also`, and watched in-betweens.

    `tracks` are the subject's as they are now, if the caller has them. Others may be among them.
    """
    known = tracks or subject.read_tracks(scene)
    tracks = {key: known[key] for key in subject.track_ids}
    count = frame_count(scene)
    stored = [(first, min(last, count - 1)) for first, last in spans if first < count]
    extra = {frame for frame in also if frame < count}
    to_read: dict[str | None, list[int]] = {
        key: sorted(_keyed_or_baked(track, stored) | extra) for key, track in tracks.items()
    }
    to_read[None] = sorted(extra.union(*to_read.values()))  # For an object on no track.
    watches = in_betweens and any(attribute.every_frame for attribute in subject.attributes)
    frames = sorted(frames_in(stored) | extra) if watches else to_read[None]
    frame_array = np.array(frames, np.intp)
    rows_of = {
        key: slice(None) if own == frames else frame_array.searchsorted(own)
        for key, own in to_read.items()
    }
    values = np.full((len(frames), subject.width), np.nan, np.float32)
    read = scene.data_viewer().get_data_value
    for attribute, columns in subject.attribute_columns():
        if watches and attribute.every_frame:
            values[:, columns] = _read(read, attribute, frames)
        else:
            key = subject.track_of[attribute.node]
            values[rows_of[key], columns] = _read(read, attribute, to_read[key])
    sections = {
        key: {start: track.section(start) for span in spans for start in track.starts_within(*span)}
        for key, track in tracks.items()
    }
    return Capture(subject.key, subject.layout, spans, frame_array, values, sections)


def find_subjects(rigs: Rigs, captures: Collection[Capture]) -> list[Subject]:
    """The subjects of earlier captures, if they are still built the same way."""
    found = subjects_by_key(rigs, {each.key for each in captures})
    if any(each.key not in found or found[each.key].layout != each.layout for each in captures):
        raise structure_changed()
    return [found[each.key] for each in captures]


def shared_frames(one: Capture, other: Capture) -> list[int]:
    return sorted(set(one.frames.tolist()).intersection(other.frames.tolist()))


def beyond_tolerance(
    subject: Subject, one: Values, other: Values, share: float = 1
) -> NDArray[np.bool_]:
    """Which values differ by more than `share` of their tolerance. NaN never differs."""
    allowed = share * subject.tolerances + 1e-6 * np.abs(one)
    beyond: NDArray[np.bool_] = np.abs(one - other) > allowed
    return beyond


def first_marked(subject: Subject, frames: Any, cells: NDArray[np.bool_]) -> str | None:
    """The first value that `cells` marks, as "object at frame N"."""
    if not cells.any():
        return None
    row, column = np.argwhere(cells)[0]
    index = bisect_right(subject.columns, column, key=lambda columns: columns.start) - 1
    return f"{subject.attributes[index].node.name} at frame {frames[row]}"


def difference(subject: Subject, one: Capture, other: Capture) -> str | None:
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
        subject, frames, beyond_tolerance(subject, one.at(frames), other.at(frames))
    )


def track_label(subject: Subject, key: str) -> str:
    names = [node.name for node, track in subject.track_of.items() if track == key]
    return f"the track of {min(names)}" if names else f"track {key}"


def _keyed_or_baked(track: Track, spans: Spans) -> set[int]:
    to_read: set[int] = set()
    for first, last in spans:
        for start, end in pairwise(sorted({first, *track.starts_within(first, last), last + 1})):
            if track.section_over(start).interpolation == FIXED:
                to_read.update(range(start, end))
            elif track.is_key(start):
                to_read.add(start)
    return to_read


def _read(read: Any, attribute: Attribute, frames: list[int]) -> Values:
    data_id = attribute.data_id
    if attribute.kind == ROTATION:
        listed = [read(data_id, frame).to_rotation_matrix() for frame in frames]
    else:
        listed = [read(data_id, frame) for frame in frames]
    values = np.array(listed, np.float32).reshape(len(frames), attribute.kind)
    if np.count_nonzero(finite := np.isfinite(values)) < values.size:
        raise Refusal(
            "NONFINITE_HOST_DATA",
            f"{attribute.node.name} has no finite pose at frame "
            f"{frames[int(finite.all(axis=1).argmin())]}. Repair that frame in Cascadeur.",
        )
    return values
