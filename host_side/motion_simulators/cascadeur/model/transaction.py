"""One modification of a document, from its first write to its commit or abort."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

import numpy as np

from ..geometry import Array
from ..process import crash
from ..switches import switches
from .document import Attribute, Document, Unit
from .hierarchy import Hierarchy
from .history import Cells, Change, Step
from .interpolation import affected, batches, catch_up, regenerate, wholly_held
from .rig import Rig
from .tracks import FIXED, FK, STEP, Curve, Section, Track, held_on


def _ascending(frames: Collection[int]) -> Array:
    return np.array(sorted(frames), np.int32)


class Transaction:
    def __init__(self, document: Document, label: str, playhead: int) -> None:
        self.document, self.label, self.playhead = document, label, playhead
        self.touched: defaultdict[Track, set[int]] = defaultdict(set)
        """The frames whose values or sections it set itself."""
        self.needs_spare_frame = True
        """The app's own tools do not."""
        self.writes: list[tuple[Attribute, int | None, Array]] = []
        self.changed_a_section = False
        self.update_is_current = True
        self._reloaded = self._refreshed = False
        # What was there before, of all that has been touched.
        self._count, self._was_stale = document.count, dict(document.stale)
        self._rows: defaultdict[Unit, dict[int, Array]] = defaultdict(dict)
        self._sections: dict[tuple[Track, int], Section | None] = {}
        self._curves: dict[Track, Curve] = {}
        self._assignments: list[tuple[object, str, tuple[Any, Any]]] = []
        # Where the edit falls, and what is left to do there.
        self._tracks: set[Track | None] = set()
        self._frames: set[int] = set()
        self._unspread: set[int] = set()
        self._unfinished: defaultdict[Track, set[int]] = defaultdict(set)
        # Solves wait until something reads them, so that many frames share one numpy pass.
        self._unsolved: dict[Rig, dict[int, set[Attribute]]] = {}
        # The rig overwrites what it drives, whether or not an update is asked for.
        self._overwritten: set[tuple[Rig, int]] = set()
        # A character's rows as they were last solved, where there have been writes since.
        self._solved: dict[tuple[Rig, int], Array] = {}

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
            if (node.unit, frame) not in self._solved:
                self._solved[node.unit, frame] = node.unit.values[frame].copy()
            if not attribute.source:
                self._overwritten.add((node.unit, frame))
            if switches["fk_points"] == "ignored" and node.type == "Point" and node.track:
                section = node.track.sections[node.track.key_before(frame)]
                if section.key_ik_fk == FK:
                    return
        if frame not in self._rows[node.unit]:
            self._keep(node.unit, [frame])
        node.unit.values[frame, attribute.columns] = value
        self._mark([node.track], [frame])
        if node.track:
            self.touched[node.track].add(frame)

    def disturb(self, attribute: Attribute, frame: int, value: Array) -> None:
        """Change one source on a key, and no other: the solver does not run."""
        self.solve()
        unit = attribute.owner.unit
        self._keep(unit, [frame])
        unit.values[frame, attribute.columns] = value
        self._mark([attribute.owner.track], [frame])
        regenerate(unit, np.array([frame]))

    def run_update(self, attributes: Collection[Attribute], frames: list[int]) -> None:
        for unit in {attribute.owner.unit for attribute in attributes}:
            self._keep(unit, frames)
            if isinstance(unit, Hierarchy):
                rows = unit.values[frames]
                unit.update(rows, attributes)
                unit.values[frames] = rows
                self._mark(unit.sources, frames)
            elif isinstance(unit, Rig):
                waiting = self._unsolved.setdefault(unit, {})
                for frame in filter(self._is_solved, frames):
                    waiting.setdefault(frame, set()).update(attributes)
                if any(a.name == "global_position" and a.owner.unit is unit for a in attributes):
                    self._mark({node.track for node in unit.points}, frames)

    def solve(self) -> None:
        while self._unsolved:
            rig, waiting = self._unsolved.popitem()
            self._overwritten.difference_update((rig, frame) for frame in waiting)
            for batch in batches(_ascending(waiting)):
                frames, rows = batch.tolist(), rig.values[batch]
                earlier = [self._solved.pop((rig, f), rig.values[f]) for f in frames]
                rig.update(rows, np.array(earlier), [waiting[frame] for frame in frames])
                rig.values[batch] = rows

    def reload(self) -> None:
        self.solve()
        self._reloaded = True

    def interpolate(self) -> None:
        """Up to the playhead or, after `reload`, the whole clip."""
        self._spread()
        whole = self._reloaded or switches["stale_frames"] == "never"
        last = self.document.count if whole else self.playhead
        for unit, frames in self.document.take_stale(last):
            self._keep(unit, frames.tolist())
            regenerate(unit, frames)
        self._reloaded, self._refreshed = False, self._refreshed or whole

    def put_section(self, track: Track, frame: int, section: Section | None) -> None:
        if track.sections.get(frame) != section:
            if track not in self._curves:
                self._curves[track] = track.curve
            self._sections.setdefault((track, frame), track.sections.get(frame))
            self._unfinished[track].add(frame)
            track.put(frame, section)
            self._mark([track], [frame])
            self.touched[track].add(frame)

    def add_key(self, track: Track, frame: int) -> bool:
        if frame in track.sections:
            return False
        split, section = track.sections[track.key_before(frame)], Section()
        if switches["new_key"] == "inherit":
            section = Section(split.interpolation, split.interval_ik_fk, split.interval_ik_fk)
        self.put_section(track, frame, section)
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
        self._reloaded = False
        self.interpolate()
        return Step(self.label, self._assignments, [self._change()] if self._frames else [])

    def abort(self) -> None:
        if keeps_values := switches["abort"] == "keeps_values":
            self._spread()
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
        self.document.stale = self._was_stale
        if keeps_values:
            self._unspread = set(self._frames)
            self._spread()
        if self._refreshed and switches["aborted_refresh"] == "kept":
            catch_up(self.document, self._count)

    def _is_solved(self, frame: int) -> bool:
        """The solver needs a further stored frame, which only a longer clip may get by without."""
        if frame + 1 < self.document.count or not self.needs_spare_frame:
            return True
        if switches["solve_last_frame"] == "crash":
            crash("a character was updated on the last stored frame")
        return frame > 0 and switches["solve_last_frame"] == "yes"

    def _spread(self) -> None:
        """Mark as stale all that the changes so far can reach."""
        while self._overwritten:
            rig, frame = self._overwritten.pop()
            if frame < self.document.count:
                self._unsolved.setdefault(rig, {}).setdefault(frame, set())
        self.solve()
        if self._unspread:
            for unit, reached in affected(self.document, self._tracks, _ascending(self._unspread)):
                # A key that was written without an update keeps its old derived values.
                self.document.mark_stale(unit, reached[~wholly_held(unit, reached)])
            self._unspread.clear()

    def _keep(self, unit: Unit, frames: Collection[int]) -> None:
        kept = self._rows[unit]
        fresh = [frame for frame in frames if frame not in kept]
        kept.update(zip(fresh, unit.values[fresh], strict=True))

    def _mark(self, tracks: Collection[Track | None], frames: list[int]) -> None:
        self._tracks.update(tracks)
        self._frames.update(frames)
        self._unspread.update(frames)

    def _change(self) -> Change:
        sections = [
            (track, frame, (before, track.sections.get(frame)))
            for (track, frame), before in self._sections.items()
            if before != track.sections.get(frame)
        ]
        cells = [self._cells(unit) for unit in self.document.units_on(self._tracks)]
        counts, frames = (self._count, self.document.count), _ascending(self._frames)
        return Change(counts, cells, sections, tuple(self._tracks), frames, self.touched)

    def _cells(self, unit: Unit) -> Cells:
        """Only sources on keys and baked frames, before or after: the rest follow from them."""
        count, kept = self.document.count, self._rows[unit]
        tracks = list(unit.sources.keys() & self._tracks)
        # A frame that gains or loses its key has a value to keep even if none has changed yet.
        rekeyed = {track: self._rekeyed(track) for track in self._curves.keys() & tracks}
        for frames in rekeyed.values():
            self._keep(unit, frames.tolist())
        frames = _ascending(kept)
        held = np.array([held_on(track, frames) for track in tracks])
        whole = held & (frames >= min(self._count, count))
        for track, own in rekeyed.items():
            whole[tracks.index(track)] |= np.isin(frames, own)
        by_track = [unit.sources[track].every for track in tracks]
        columns = np.concatenate(by_track)
        owners = np.repeat(np.arange(len(tracks)), [len(own) for own in by_track])
        before = np.array([kept[frame][columns] for frame in frames.tolist()], np.float32)
        before = before.reshape(len(frames), len(columns))
        after = unit.values[np.ix_(frames.clip(max=count - 1), columns)]
        row, column = np.nonzero((before != after) & held[owners].T | whole[owners].T)
        places = np.array([frames[row], columns[column]], np.int32)
        return Cells(unit, places, np.array([before[row, column], after[row, column]]))

    def _rekeyed(self, track: Track) -> Array:
        edited = _ascending(self.touched[track])
        near = np.flatnonzero(track.curve.reach(edited, max(self._count, self.document.count)))
        rekeyed: Array = near[track.curve.held(near) != self._curves[track].held(near)]
        return rekeyed
