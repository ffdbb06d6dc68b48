"""One character's or object's animation as arrays, as earlier operations have left it."""

from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from ..failures import Refusal
from ..frames import frame_count
from ..motion.body import Body
from ..motion.rotations import Array
from ..nodes import Node
from ..recording.capture import Capture, Cells, Values, beyond_tolerance, reread
from ..recording.subjects import Subject
from ..rig.character import Character
from ..rig.humanoid import body_of
from ..tracks import Track
from .turns import OPEN_TRANSACTION, Work, windows


class Clip:
    """A row has one frame's authored values, in its subject's columns; the others are NaN."""

    def __init__(
        self, scene: Any, subject: Subject, tracks: Mapping[str, Track], idle: Collection[str] = ()
    ) -> None:
        """The edit cannot reach the `idle` tracks, so reads leave them out."""
        self.scene, self.subject = scene, subject
        self._in_reach = subject.is_source & ~subject.skipped_columns(idle)
        self.tracks = {key: tracks[key] for key in subject.track_ids}
        """By id. A write replaces them."""
        self.known: dict[int, Values] = {}
        """By frame, the keyed and baked values as this edit last saw or left them."""

    @property
    def character(self) -> Character:
        assert self.subject.character is not None
        return self.subject.character

    @property
    def body(self) -> Body:
        """Refuses a rig with no roles."""
        return body_of(self.character)

    @property
    def count(self) -> int:
        """Of the scene's stored frames."""
        return frame_count(self.scene)

    @property
    def last_key(self) -> int:
        return max((track.starts[-1] for track in self.tracks.values()), default=0)

    @cached_property
    def point_tracks(self) -> list[str]:
        """By Point, its track's id."""
        return [self.subject.track_of[point] or "" for point in self.character.points.values()]

    @cached_property
    def column_tracks(self) -> Array:
        """By column, its track's id."""
        keys = [self.subject.track_of[a.node] or "" for a in self.subject.attributes]
        return self.subject.by_column(keys, str)

    def require_stored(self, field: str, frame: int) -> None:
        if frame >= self.count:
            message = f"`{field}` is {frame}, and the clip ends at frame {self.count - 1}."
            raise Refusal("FRAME_OUT_OF_RANGE", message)

    def range_of(self, start: int | None, end: int | None) -> tuple[int, int]:
        """An operation's `start` and `end`, by default frame 0 and the last key."""
        start = start or 0
        end = max(self.last_key, start) if end is None else end
        self.require_stored("start", start)
        self.require_stored("end", end)
        return start, end

    def columns(self, node: Node, name: str) -> list[int]:
        """Of an authored channel, such as `local_rotation`. Empty if it is not one."""
        return self.channels(node).get(name, [])

    def channels(self, node: Node) -> dict[str, list[int]]:
        """By name, the columns of each that is authored."""
        return self._channels.get(node.key, {})

    def points(self, rows: Values) -> Array:
        return rows[:, self.subject.point_columns].astype(float)

    def with_points(self, rows: Values, points: Array) -> Values:
        changed = rows.copy()
        changed[:, self.subject.point_columns] = points
        return changed

    def tracks_changed(self, one: Values, other: Values) -> set[str]:
        """The ids of those whose values differ between these rows."""
        columns = beyond_tolerance(self.subject, one, other).any(axis=0)
        return set(self.column_tracks[columns].tolist()) - {""}

    def held(self, frames: Array) -> Cells:
        """Marks the authored values that are stored on these frames: on a key, or baked."""
        marks = np.tile(self.subject.is_source, (len(frames), 1))
        for key, track in self.tracks.items():
            between = [not track.stores_value_at(frame) for frame in frames.tolist()]
            marks[np.ix_(between, self.column_tracks == key)] = False
        return marks

    def read(self, frames: Iterable[int], columns: Cells | None = None) -> Work[Values]:
        """A row for each frame, or those `columns` of it. Past the clip's end, its last holds."""
        columns = self._in_reach if columns is None else columns
        wanted = np.array(list(frames), np.intp).clip(max=self.count - 1)
        distinct, order = np.unique(wanted, return_inverse=True)
        rows = np.empty((len(distinct), self.subject.width), np.float32)
        for window in windows(len(distinct)):
            own = distinct[window]
            if not (held := self.held(own))[:, columns].all():
                yield OPEN_TRANSACTION
            rows[window] = self.now(own, np.broadcast_to(columns, held.shape))
            self.note(own, np.where(held, rows[window], np.nan))
            yield len(own)
        return rows[order]

    def now(self, frames: Array, cells: Cells) -> Values:
        """Those values as the scene has them, fresh or not."""
        blank = np.where(cells, np.float32(0), np.float32(np.nan))
        return reread(self.scene, self.subject, self.as_capture(frames, blank))

    def as_capture(self, frames: Array, rows: Values) -> Capture:
        return Capture(self.subject.key, self.subject.layout, [], frames, rows, {})

    def note(self, frames: Array, rows: Values) -> None:
        """Keep the first sighting of each value, so that a later change to it shows."""
        known = self.recall(frames)
        self.known.update(zip(frames.tolist(), np.where(np.isnan(known), rows, known), strict=True))

    def recall(self, frames: Array) -> Values:
        blank = np.full(self.subject.width, np.nan, np.float32)
        rows = [self.known.get(frame, blank) for frame in frames.tolist()]
        return np.array(rows, np.float32).reshape(len(frames), self.subject.width)

    @cached_property
    def _channels(self) -> dict[str, dict[str, list[int]]]:
        found: dict[str, dict[str, list[int]]] = {}
        for attribute, own in self.subject.attribute_columns():
            if attribute.is_source:
                columns = list(range(own.start, own.stop))
                found.setdefault(attribute.node.key, {})[attribute.name] = columns
        return found
