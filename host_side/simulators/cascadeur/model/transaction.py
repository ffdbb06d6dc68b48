"""One modification of a document, from its first write to its commit or abort."""

from collections.abc import Collection
from typing import Any

import numpy as np

from ..switches import switches
from .document import Channel, Document
from .geometry import Array
from .hierarchy import Hierarchy
from .history import Change, Step, frames_array
from .interpolation import affected, batches, regenerate, wholly_held
from .rig import Rig
from .tracks import FIXED, FK, STEP, Curve, Section, Track


class Transaction:
    def __init__(self, document: Document, label: str) -> None:
        self.document, self.label = document, label
        self.writes: list[tuple[Channel, int | None, Array]] = []
        self.changed_a_section = False
        self.update_is_current = True
        self._count = document.count
        self._rows: dict[int, Array] = {}
        self._sections: dict[Track, dict[int, Section]] = {}
        self._attributes: list[tuple[object, str, tuple[Any, Any]]] = []
        self._tracks: set[Track | None] = set()
        self._frames: set[int] = set()
        self._stale: set[int] = set()
        # Solves wait until something reads them, so that many frames share one numpy pass.
        self._unsolved: dict[Rig, dict[int, bool]] = {}

    def assign(self, owner: object, name: str, value: Any) -> None:
        self._attributes.append((owner, name, (getattr(owner, name), value)))
        setattr(owner, name, value)

    def write(self, channel: Channel, frame: int | None, value: Array) -> None:
        self.writes.append((channel, frame, value))
        if frame is None:
            self.assign(channel, "value", value)
            return
        node = channel.owner
        if isinstance(node.unit, Rig):
            if frame in self._unsolved.get(node.unit, ()):
                self.solve()
            if not channel.source:
                # The rig overwrites what it drives, whether or not an update is asked for.
                self._unsolved.setdefault(node.unit, {})[frame] = False
            if switches["fk_points"] == "ignored" and node.type == "Point" and node.track:
                section = node.track.sections[node.track.key_before(frame)]
                if section.key_ik_fk == FK:
                    return
        if frame not in self._rows:
            self._keep([frame])
        self.document.values[frame, channel.columns] = value
        self._mark([node.track], [frame])

    def run_update(self, channels: Collection[Channel], frames: list[int]) -> None:
        self._keep(frames)
        for unit in {channel.owner.unit for channel in channels}:
            if isinstance(unit, Hierarchy):
                rows = self.document.values[frames]
                unit.update(rows, channels)
                self.document.values[frames] = rows
                self._mark(unit.sources, frames)
            elif isinstance(unit, Rig):
                points = not unit.point_channels.isdisjoint(channels)
                waiting = self._unsolved.setdefault(unit, {})
                for frame in frames:
                    if frame + 1 < self.document.count or switches["solve_last_frame"] == "yes":
                        waiting[frame] = points or waiting.get(frame, False)
                if points:
                    self._mark({node.track for node in unit.points}, frames)

    def solve(self) -> None:
        while self._unsolved:
            rig, waiting = self._unsolved.popitem()
            for batch in batches(frames_array(waiting)):
                frames = batch.tolist()
                rows = self.document.values[batch]
                earlier = np.array([self._rows[frame][rig.point_columns] for frame in frames])
                rig.update(rows, earlier, np.array([waiting[frame] for frame in frames]))
                self.document.values[batch] = rows

    def interpolate(self) -> None:
        self.solve()
        if not self._stale:
            return
        for unit, reached in affected(self.document, self._tracks, frames_array(self._stale)):
            # A key that was written without an update keeps its stale derived values.
            frames = reached[~wholly_held(unit, reached)]
            self._keep(frames.tolist())
            regenerate(self.document, unit, frames)
        self._stale.clear()

    def put_section(self, track: Track, frame: int, section: Section | None) -> None:
        if track.sections.get(frame) != section:
            if track not in self._sections:
                self._sections[track] = dict(track.sections)
            track.put(frame, section)
            self._mark([track], [frame])

    def add_key(self, track: Track, frame: int) -> bool:
        if frame in track.sections:
            return False
        split = track.sections[track.key_before(frame)]
        mode = split.interpolation if switches["new_key"] == "inherit" else STEP
        self.put_section(track, frame, Section(mode, split.interval_ik_fk, split.interval_ik_fk))
        return True

    def bake(self, track: Track, frame: int) -> bool:
        start = track.key_before(frame)
        section = track.sections[start]
        if start == frame or section.interpolation == FIXED:
            return False
        self.put_section(track, start, section._replace(interpolation=FIXED))
        return True

    def finish_sections(self) -> None:
        for track in self._sections:
            for frame in track.unfinished():
                self.put_section(track, frame, track.sections[frame]._replace(interpolation=STEP))

    def resize(self, count: int) -> None:
        self.solve()
        old = self.document.count
        if count != old:
            self._keep(range(count, old))
            self.document.resize(count)
            self._keep(range(old, count))
            self._mark([None, *self.document.tracks.values()], [min(old, count) - 1, count - 1])
            self.update_is_current = False

    def commit(self) -> Step:
        last_key = max((max(track.sections) for track in self._sections), default=0)
        self.resize(max(self.document.count, last_key + 1))
        self.finish_sections()
        self.interpolate()
        return Step(self.label, self._attributes, self._change() if self._frames else None)

    def abort(self) -> None:
        if switches["abort"] == "keeps_values":
            self.solve()
            self._rows.clear()
        self.document.resize(self._count)
        for frame, row in self._rows.items():
            if frame < self._count:
                self.document.values[frame] = row
        for track, frame, (before, _) in self._section_changes():
            track.put(frame, before)
        for owner, name, (before, _) in reversed(self._attributes):
            setattr(owner, name, before)

    def _keep(self, frames: Collection[int]) -> None:
        fresh = [frame for frame in frames if frame not in self._rows]
        self._rows.update(zip(fresh, self.document.values[fresh], strict=True))

    def _mark(self, tracks: Collection[Track | None], frames: list[int]) -> None:
        self._tracks.update(tracks)
        self._frames.update(frames)
        self._stale.update(frames)

    def _section_changes(self) -> list[tuple[Track, int, tuple[Section | None, Section | None]]]:
        return [
            (track, frame, (before.get(frame), track.sections.get(frame)))
            for track, before in self._sections.items()
            for frame in before.keys() | track.sections.keys()
            if before.get(frame) != track.sections.get(frame)
        ]

    def _change(self) -> Change:
        document, frames = self.document, frames_array(self._rows)
        counts = self._count, document.count
        cells, values = [np.empty((2, 0), np.int32)], [np.empty((2, 0), np.float32)]
        for unit in document.units:
            for track in unit.sources.keys() & self._tracks:
                held = track.curve.held(frames) if track else np.ones(len(frames), bool)
                if track in self._sections:
                    held |= Curve(self._sections[track]).held(frames)
                rows, columns = frames[held], unit.sources[track].every
                if not len(rows):
                    continue
                before = np.array([self._rows[frame][columns] for frame in rows.tolist()])
                after = document.values[np.ix_(rows.clip(max=document.count - 1), columns)]
                row, column = np.nonzero((before != after) | (rows >= min(counts))[:, None])
                cells.append(np.array([rows[row], columns[column]], np.int32))
                values.append(np.array([before[row, column], after[row, column]]))
        return Change(
            counts,
            np.concatenate(cells, axis=1),
            np.concatenate(values, axis=1),
            self._section_changes(),
            tuple(self._tracks),
            frames_array(self._frames),
        )
