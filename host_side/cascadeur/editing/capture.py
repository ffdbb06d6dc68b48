"""A copy of one subject's values and sections over some frames, and how two copies differ."""

import base64
import zlib
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..faults import Refusal
from ..tracks import FIXED, Key, Section, Track, same_section
from .subjects import ROTATION, Channel, Subject

Spans = list[tuple[int, int]]
"""First and last frames, ascending and apart."""
Values = NDArray[np.float32]


@dataclass
class Capture:
    key: str
    layout: str
    spans: Spans
    frames: NDArray[np.intp]
    values: Values
    """A row for each of `frames`. NaN marks what was not read, being an in-between."""
    sections: dict[str, dict[int, Section]]

    def at(self, frames: Iterable[int]) -> Values:
        return self.values[self.frames.searchsorted(list(frames))]

    def within(self, spans: Spans) -> "Capture":
        shared = joined((f, f) for f in frames_in(spans) & frames_in(self.spans))
        rows = np.array([covers(shared, frame) for frame in self.frames.tolist()], bool)
        sections = {
            key: {frame: section for frame, section in own.items() if covers(shared, frame)}
            for key, own in self.sections.items()
        }
        return Capture(
            self.key, self.layout, shared, self.frames[rows], self.values[rows], sections
        )

    def dump(self) -> dict[str, Any]:
        packed = zlib.compress(self.values.astype("<f4").tobytes(), 1)
        return {
            "key": self.key,
            "layout": self.layout,
            "spans": self.spans,
            "frames": self.frames.tolist(),
            "shape": self.values.shape,
            "values": base64.b64encode(packed).decode(),
            "sections": {key: list(own.items()) for key, own in self.sections.items()},
        }

    @classmethod
    def load(cls, dumped: dict[str, Any]) -> "Capture":
        values = np.frombuffer(zlib.decompress(base64.b64decode(dumped["values"])), "<f4")
        sections = {
            track: {frame: Section(a, b, c, key and Key(*key)) for frame, (a, b, c, key) in own}
            for track, own in dumped["sections"].items()
        }
        spans = [(first, last) for first, last in dumped["spans"]]
        frames = np.array(dumped["frames"], np.intp)
        shaped = values.reshape(dumped["shape"])
        return cls(dumped["key"], dumped["layout"], spans, frames, shaped, sections)


def joined(spans: Iterable[tuple[int, int]]) -> Spans:
    result: Spans = []
    for first, last in sorted(spans):
        if result and first <= result[-1][1] + 1:
            result[-1] = result[-1][0], max(last, result[-1][1])
        else:
            result.append((first, last))
    return result


def frames_in(spans: Iterable[tuple[int, int]]) -> set[int]:
    return set().union(*(range(first, last + 1) for first, last in joined(spans)))


def covers(spans: Spans, frame: int) -> bool:
    index = bisect_right(spans, frame, key=lambda span: span[0])
    return index > 0 and frame <= spans[index - 1][1]


def tracks_of(scene: Any, subject: Subject) -> dict[str, Track]:
    return {key: Track(scene, track_id) for key, track_id in subject.track_ids.items()}


def capture(
    scene: Any,
    subject: Subject,
    spans: Spans,
    also: Collection[int] = (),
    tracks: dict[str, Track] | None = None,
    in_betweens: bool = True,
) -> Capture:
    """Read the keys and baked frames in `spans`, the frames in `also`, and watched in-betweens."""
    tracks = tracks_of(scene, subject) if tracks is None else tracks
    viewer = scene.data_viewer()
    count = viewer.get_animation_size()
    stored = [(first, min(last, count - 1)) for first, last in spans]
    extra = {frame for frame in also if frame < count}
    held = {key: _held(track, stored) | extra for key, track in tracks.items()}
    anywhere = extra.union(*held.values())
    every = frames_in(span for span in stored if span[0] <= span[1])
    groups: dict[tuple[bool, str | None], list[int]] = defaultdict(list)
    for index, channel in enumerate(subject.channels):
        dense = channel.every_frame and in_betweens
        groups[dense, None if dense else subject.track_of[channel.node]].append(index)
    wanted = {group: every if group[0] else held.get(group[1] or "", anywhere) for group in groups}
    frames = np.array(sorted(anywhere.union(*wanted.values())), np.intp)
    values = np.full((len(frames), len(subject.tolerances)), np.nan, np.float32)
    for group, indices in groups.items():
        if own := sorted(wanted[group]):
            rows = frames.searchsorted(own)
            for index in indices:
                values[rows, subject.columns[index]] = _read(viewer, subject.channels[index], own)
    sections = {
        key: {start: track.section(start) for start in starts_within(track, spans)}
        for key, track in tracks.items()
    }
    return Capture(subject.key, subject.layout, spans, frames, values, sections)


def beyond_tolerance(
    subject: Subject, one: Values, other: Values, share: float = 1
) -> NDArray[np.bool_]:
    """Cell by cell. What either side did not read counts as equal."""
    allowed = share * subject.tolerances + 1e-6 * np.abs(one)
    beyond: NDArray[np.bool_] = np.abs(one - other) > allowed
    return beyond


def name_cell(subject: Subject, frames: Any, cells: NDArray[np.bool_]) -> str | None:
    """The first marked cell, as "object at frame N"."""
    if not cells.any():
        return None
    row, column = np.argwhere(cells)[0]
    index = bisect_right(subject.columns, column, key=lambda columns: columns.start) - 1
    return f"{subject.channels[index].node.name} at frame {frames[row]}"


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
    frames = np.intersect1d(one.frames, other.frames, assume_unique=True)
    return name_cell(subject, frames, beyond_tolerance(subject, one.at(frames), other.at(frames)))


def track_label(subject: Subject, key: str) -> str:
    names = [node.name for node, track in subject.track_of.items() if track == key]
    return f"the track of {min(names)}" if names else f"track {key}"


def starts_within(track: Track, spans: Spans) -> list[int]:
    starts = track.starts
    return [s for a, b in spans for s in starts[bisect_left(starts, a) : bisect_right(starts, b)]]


def _held(track: Track, spans: Spans) -> set[int]:
    held: set[int] = set()
    for first, last in spans:
        edges = sorted({first, *starts_within(track, [(first, last)]), last + 1})
        for start, end in zip(edges, edges[1:] if first <= last else (), strict=False):
            if track.section_over(start).interpolation == FIXED:
                held.update(range(start, end))
            elif track.is_key(start):
                held.add(start)
    return held


def _read(viewer: Any, channel: Channel, frames: list[int]) -> Values:
    read, data_id = viewer.get_data_value, channel.data_id
    if channel.kind == ROTATION:
        listed = [read(data_id, frame).to_rotation_matrix() for frame in frames]
    else:
        listed = [read(data_id, frame) for frame in frames]
    values = np.array(listed, np.float32).reshape(len(frames), channel.kind)
    if not (finite := np.isfinite(values).all(axis=1)).all():
        raise Refusal(
            "NONFINITE_HOST_DATA",
            f"{channel.node.name} has no finite pose at frame {frames[int(finite.argmin())]}. "
            "Repair that frame in Cascadeur.",
        )
    return values
