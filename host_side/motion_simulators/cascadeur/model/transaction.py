"""One modification of a document, from its first write to its commit or abort."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from ..switches import switches
from .document import Attribute, Document, Unit
from .geometry import Array
from .hierarchy import Hierarchy
from .history import Cells, Change, Step
from .interpolation import affected, batches, regenerate, wholly_held
from .rig import Rig
from .tracks import FIXED, FK, STEP, Curve, Section, Track


def _ascending(frames: Collection[int]) -> Array:
    return np.array(sorted(frames), np.int32)


class Transaction:
    def __init__(self, document: Document, label: str) -> None:
        self.document, self.label = document, label
        self.writes: list[tuple[Attribute, int | None, Array]] = []
        self.changed_a_section = False
        self.update_is_current = True
        self._count = document.count
        # What was there before, of all that has been touched.
        self._rows: defaultdict[Unit, dict[int, Array]] = defaultdict(dict)
        self._sections: dict[tuple[Track, int], Section | None] = {}
        self._curves: dict[Track, Curve] = {}
        self._assignments: list[tuple[object, str, tuple[Any, Any]]] = []
        # Where the edit falls, and what is left to do there.
        self._tracks: set[Track | None] = set()
        self._frames: set[int] = set()
        self._stale: set[int] = set()
        self._unfinished: defaultdict[Track, set[int]] = defaultdict(set)
        # Solves wait until something reads them, so that many frames share one numpy pass.
        self._unsolved: dict[Rig, dict[int, bool]] = {}

    def assign(self, owner: object, name: str, value: Any) -> None:
        self._assignments.append((owner, name, (getattr(owner, name), value)))
        setattr(owner, name, value)

    def write(self, attribute: Attribute, frame: int | None, value: Array) -> None:
        self.writes.append((attribute, frame, value))
        if frame is None:
            self.assign(attribute, "value", value)
            return
        node = attribute.owner
        if isinstance(node.unit, Rig):
            if frame in self._unsolved.get(node.unit, ()):
                self.solve()
            if not attribute.source:
                # The rig overwrites what it drives, whether or not an update is asked for.
                self._unsolved.setdefault(node.unit, {})[frame] = False
            if switches["fk_points"] == "ignored" and node.type == "Point" and node.track:
                section = node.track.sections[node.track.key_before(frame)]
                if section.key_ik_fk == FK:
                    return
        if frame not in self._rows[node.unit]:
            self._keep(node.unit, [frame])
        node.unit.values[frame, attribute.columns] = value
        self._mark([node.track], [frame])

    def run_update(self, attributes: Collection[Attribute], frames: list[int]) -> None:
        for unit in {attribute.owner.unit for attribute in attributes}:
            self._keep(unit, frames)
            if isinstance(unit, Hierarchy):
                rows = unit.values[frames]
                unit.update(rows, attributes)
                unit.values[frames] = rows
                self._mark(unit.sources, frames)
            elif isinstance(unit, Rig):
                points = not unit.point_attributes.isdisjoint(attributes)
                waiting = self._unsolved.setdefault(unit, {})
                for frame in frames:
                    if frame + 1 < self.document.count or switches["solve_last_frame"] == "yes":
                        waiting[frame] = points or waiting.get(frame, False)
                if points:
                    self._mark({node.track for node in unit.points}, frames)

    def solve(self) -> None:
        while self._unsolved:
            rig, waiting = self._unsolved.popitem()
            for batch in batches(_ascending(waiting)):
                frames = batch.tolist()
                rows = rig.values[batch]
                earlier = np.array([self._rows[rig][frame][rig.point_columns] for frame in frames])
                rig.update(rows, earlier, np.array([waiting[frame] for frame in frames]))
                rig.values[batch] = rows

    def interpolate(self) -> None:
        self.solve()
        if not self._stale:
            return
        for unit, reached in affected(self.document, self._tracks, _ascending(self._stale)):
            # A key that was written without an update keeps its stale derived values.
            frames = reached[~wholly_held(unit, reached)]
            self._keep(unit, frames.tolist())
            regenerate(unit, frames)
        self._stale.clear()

    def put_section(self, track: Track, frame: int, section: Section | None) -> None:
        if track.sections.get(frame) != section:
            if track not in self._curves:
                self._curves[track] = track.curve
            self._sections.setdefault((track, frame), track.sections.get(frame))
            self._unfinished[track].add(frame)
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
        for track, frames in self._unfinished.items():
            for frame in track.unfinished({*frames, *(f - 1 for f in frames), track.keys[-1]}):
                self.put_section(track, frame, track.sections[frame]._replace(interpolation=STEP))
        self._unfinished.clear()

    def resize(self, count: int) -> None:
        self.solve()
        old = self.document.count
        if count != old:
            for unit in self.document.units:
                self._keep(unit, range(count, old))
            self.document.resize(count)
            for unit in self.document.units:
                self._keep(unit, range(old, count))
            self._mark([None, *self.document.tracks.values()], [min(old, count) - 1, count - 1])
            self.update_is_current = False

    def commit(self) -> Step:
        last_key = max((track.keys[-1] for track in self._curves), default=0)
        self.resize(max(self.document.count, last_key + 1))
        self.finish_sections()
        self.interpolate()
        return Step(self.label, self._assignments, self._change() if self._frames else None)

    def abort(self) -> None:
        if switches["abort"] == "keeps_values":
            self.solve()
            self._rows.clear()
        self.document.resize(self._count)
        for unit, rows in self._rows.items():
            for frame, row in rows.items():
                if frame < self._count:
                    unit.values[frame] = row
        for (track, frame), before in self._sections.items():
            track.put(frame, before)
        for owner, name, (before, _) in reversed(self._assignments):
            setattr(owner, name, before)

    def _keep(self, unit: Unit, frames: Collection[int]) -> None:
        kept = self._rows[unit]
        fresh = [frame for frame in frames if frame not in kept]
        kept.update(zip(fresh, unit.values[fresh], strict=True))

    def _mark(self, tracks: Collection[Track | None], frames: list[int]) -> None:
        self._tracks.update(tracks)
        self._frames.update(frames)
        self._stale.update(frames)

    def _change(self) -> Change:
        sections = [
            (track, frame, (before, track.sections.get(frame)))
            for (track, frame), before in self._sections.items()
            if before != track.sections.get(frame)
        ]
        cells = [cells for unit in self._rows for cells in self._changed_cells(unit)]
        counts = self._count, self.document.count
        return Change(counts, cells, sections, tuple(self._tracks), _ascending(self._frames))

    def _changed_cells(self, unit: Unit) -> Iterator[Cells]:
        """Only sources on keys and baked frames, before or after: the rest follow from them."""
        count, kept = self.document.count, self._rows[unit]
        frames = _ascending(kept)
        for track in unit.sources.keys() & self._tracks:
            held = track.curve.held(frames) if track else np.ones(len(frames), bool)
            if track in self._curves:
                held |= self._curves[track].held(frames)
            rows, columns = frames[held], unit.sources[track].every
            if not len(rows):
                continue
            before = np.array([kept[frame][columns] for frame in rows.tolist()])
            after = unit.values[np.ix_(rows.clip(max=count - 1), columns)]
            row, column = np.nonzero((before != after) | (rows >= min(self._count, count))[:, None])
            places = np.array([rows[row], columns[column]], np.int32)
            yield Cells(unit, places, np.array([before[row, column], after[row, column]]))
