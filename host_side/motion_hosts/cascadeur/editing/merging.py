"""Carrying a recorded change over to the present scene: backwards to undo, forwards to recover.

Whoever has worked since is found by comparing the scene with the change's starting state, so the
artist counts like any agent. The unit is one channel on one frame, or one field of one key.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..frames import frame_count
from ..recording.capture import (
    NOTICEABLE,
    Capture,
    Cells,
    Values,
    beyond_tolerance,
    capture,
    held_cells,
)
from ..recording.spans import Spans, joined
from ..recording.subjects import Subject
from ..tracks import Section, Track
from .section_merge import SectionMerge

Place = tuple[str | None, int | None]
"""A track's id and a frame. With no frame it is the whole track; with neither, the clip's end."""

CLIP_END: Place = (None, None)

MergePoses = Callable[[Subject, list[int], Values], Values | None]
"""From some frames' rows in the goal, in the base and now: rows with the Points of both sides."""


class Change(NamedTuple):
    subject: Subject
    base: Capture
    goal: Capture
    in_betweens: Capture | None = None
    """The goal's values where it has no key, for a key that has to stay."""
    followers: Capture | None = None
    """The base's Points where it has no key, if they may differ from those."""


@dataclass
class Draft:
    """Part of a scene, as it is or is to be. Values are the authored ones that frames hold."""

    scene: Any
    count: int
    tracks: dict[str, Track]
    values: dict[Subject, Capture]

    @classmethod
    def read(cls, scene: Any, changes: Iterable[Change]) -> "Draft":
        spans: dict[Subject, Spans] = defaultdict(list)
        for change in changes:
            spans[change.subject] += change.base.spans + change.goal.spans
        tracks = {key: own for subject in spans for key, own in subject.read_tracks(scene).items()}
        values = {s: capture(scene, s, joined(own), tracks=tracks) for s, own in spans.items()}
        return cls(scene, frame_count(scene), tracks, values)


class Merge:
    """`result` is `draft` with the changes made. It is of use only if there are no `overlaps`."""

    def __init__(
        self,
        draft: Draft,
        changes: Sequence[Change],
        counts: tuple[int, int],
        skipped: Collection[Place] = (),
        merge_poses: MergePoses = lambda *_: None,
    ) -> None:
        """`counts` are the clip's length in the base and in the goal."""
        self.overlaps: dict[Place, str] = {}
        self.kept_keys: list[tuple[str, int]] = []
        """Keys that were to go, and stay for other channels that have been set on them since."""
        self.without_tangents: list[tuple[str, int]] = []
        self.mixed: dict[Subject, set[int]] = {}
        """The frames on which a character's Points now come from both sides."""
        self.result = replace(draft, tracks=dict(draft.tracks), values=dict(draft.values))
        self._draft, self._skipped, self._merge_poses = draft, skipped, merge_poses
        tables = [_Table(draft, change, skipped) for change in changes]
        self._merge_tracks(tables)
        self._merge_count(*counts)
        for table in tables:
            self._merge_values(table)

    def _merge_tracks(self, tables: list["_Table"]) -> None:
        by_track: dict[str, list[_Table]] = defaultdict(list)
        for table in tables:
            for key in table.subject.track_ids:
                by_track[key].append(table)
        sets_values = any(table.sets_values for table in tables)
        for key, own in by_track.items():
            base: dict[int, Section] = {}
            goal: dict[int, Section] = {}
            for table in own:
                base |= table.change.base.sections.get(key, {})
                goal |= table.change.goal.sections.get(key, {})
            if base == goal or (key, None) in self._skipped:
                continue
            merge = SectionMerge(track := self._draft.tracks[key], base, goal)
            self.result.tracks[key] = merge.merged(
                {frame for table in own for frame in table.reposed_on(key)},
                {frame for each, frame in self._skipped if each == key and frame is not None},
            )
            self.without_tangents += ((key, frame) for frame in merge.without_tangents)
            for frame in merge.in_use:
                # An edit that made only keys has nothing else to give back.
                if sets_values and all(table.keep_key(key, frame) for table in own):
                    self.kept_keys.append((key, frame))
                else:
                    merge.clashes[frame] = "has later work on its key"
            for frame, what in merge.clashes.items():
                self.overlaps[key, frame] = f"track {track.name} {what} at frame {frame}"

    def _merge_count(self, base: int, goal: int) -> None:
        draft, tracks = self._draft, self.result.tracks
        count = draft.count
        if base != goal != count and CLIP_END not in self._skipped:
            if count != base:
                self.overlaps[CLIP_END] = f"the clip's length has gone from {base} to {count}"
            count = goal
        every = list(tracks.values())
        if count < draft.count:
            others = (Track(draft.scene, own) for own in draft.scene.layers_viewer().layers_map())
            every += (track for track in others if track.key not in tracks)
        last = max(every, key=lambda track: track.starts[-1], default=None)
        if last and (frame := last.starts[-1]) >= count:
            if count < draft.count:
                where = f"track {last.name} has a key at frame {frame}, past the earlier end"
                self.overlaps.setdefault(CLIP_END, where)
            count = frame + 1
        self.result.count = count

    def _merge_values(self, table: "_Table") -> None:
        subject, now, goal = table.subject, table.now, table.goal
        held = table.held_in(self.result)
        wanted = held & ~np.isnan(goal) & ~table.is_skipped
        is_new = np.isnan(table.base)
        is_done = ~np.isnan(now) & ~table.differ(now, goal)
        clashing = ~np.isnan(goal) & ~table.is_skipped & (is_new | table.differ(table.base, goal))
        clashing &= table.is_later & ~is_done
        poses = self._merged_poses(table, clashing)
        is_posed = ~np.isnan(poses)
        clashing &= ~is_posed
        clashing |= table.is_later & ~np.isnan(now) & ~held & ~subject.columns_on(None)
        for row, column in np.argwhere(clashing).tolist():
            attribute = subject.attributes[subject.attribute_at[column]]
            place = subject.track_of[attribute.node], int(table.frames[row])
            if place not in self.overlaps:
                what = "has lost its key" if np.isnan(now[row, column]) else "has been changed"
                name = f"{attribute.name} of {attribute.node.name}"
                self.overlaps[place] = f"{name} {what} at frame {place[1]}"
        # Below the tolerance a change is the solver's roundoff, which gives way to later work.
        written = wanted & ~table.is_later & (is_new | table.differ(table.base, goal, NOTICEABLE))
        written, goal = written | (is_posed & held), np.where(is_posed, poses, goal)
        values = np.where(written, goal, np.where(held, now, np.nan)).astype(np.float32)
        self.result.values[subject] = replace(table.blank, values=values)
        both = [(cells & subject.is_point).any(axis=1) for cells in (written, table.is_later)]
        if subject.character:
            self.mixed[subject] = set(table.frames[both[0] & both[1]].tolist())

    def _merged_poses(self, table: "_Table", clashing: Cells) -> Values:
        """The Points of each frame on which both sides moved the same ones, for different parts."""
        is_point, poses = table.subject.is_point, np.full_like(table.now, np.nan)
        rows = (clashing & is_point).any(axis=1)
        if rows.any() and not np.isnan(table.now[clashing]).any():
            states = table.with_in_betweens()[:, rows]
            merged = self._merge_poses(table.subject, table.frames[rows].tolist(), states)
            if merged is not None:
                poses[rows] = np.where(is_point, merged, np.nan)
        return poses


class _Table:
    """One subject's three states, row for row. NaN marks a value that its frame does not hold."""

    def __init__(self, draft: Draft, change: Change, skipped: Collection[Place]) -> None:
        self.change, self.subject = change, change.subject
        subject, found = change.subject, draft.values[change.subject]
        self.frames = np.unique(np.r_[found.frames, change.base.frames, change.goal.frames])
        self.blank = replace(found, frames=self.frames)
        self.base, self.goal, self._in_betweens, self._followers = map(self._rows, change[1:])
        is_held = self.held_in(draft)
        self.now = np.where(is_held, self._rows(found), np.nan)
        has_base = ~np.isnan(self.base)
        self.is_later = np.where(is_held, ~has_base | self.differ(self.base, self.now), has_base)
        self.is_skipped = np.zeros(self.now.shape, bool)
        for key, frame in skipped:
            rows = slice(None) if frame is None else self.frames == frame
            if (key, frame) != CLIP_END:
                self.is_skipped[rows] |= subject.columns_on(key)

    @property
    def sets_values(self) -> bool:
        return any(self.differ(self.base, own).any() for own in (self.goal, self._in_betweens))

    def held_in(self, draft: Draft) -> Cells:
        held = held_cells(self.subject, self.blank, draft.tracks) & self.subject.is_source
        return held & (self.frames < draft.count)[:, None]

    def differ(self, one: Values, other: Values, share: float = 1) -> Cells:
        return self.subject.whole_channels(beyond_tolerance(self.subject, one, other, share))

    def reposed_on(self, track: str) -> list[int]:
        return list(
            self.frames[self.is_later[:, self.subject.columns_on(track)].any(axis=1)].tolist()
        )

    def with_in_betweens(self) -> Values:
        """The goal and the base as they were shown, and then `now`."""
        base = _or_else(self.base, _or_else(self._followers, self._in_betweens))
        return np.array([_or_else(self.goal, self._in_betweens), base, self.now])

    def keep_key(self, track: str, frame: int) -> bool:
        """Aim for what the frame showed before it had that key, if that is known."""
        cells = np.outer(self.frames == frame, self.subject.columns_on(track))
        self.goal[cells] = self._in_betweens[cells]
        return not np.isnan(self.goal[cells]).any()

    def _rows(self, found: Capture | None) -> Values:
        if found is None:
            return np.full((len(self.frames), self.subject.width), np.nan, np.float32)
        return found.only(self.subject.is_source).rows(self.frames)


def _or_else(known: Values, more: Values) -> Values:
    return np.where(np.isnan(known), more, known)
