"""Making the scene as a merge has drafted it, in one verified edit."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ..bounds import fit_bounds
from ..context import TabContext
from ..failures import Mismatch
from ..frames import frame_count
from ..recording.capture import NOTICEABLE, Capture, beyond_tolerance, difference
from ..recording.spans import Spans
from ..recording.subjects import Subject
from ..replies import Result, take_fitting
from ..rig.connections import connection_gaps
from ..tracks import Track
from .key_plans import apply_captures
from .merging import Draft
from .transaction import Edit

_GAP_LIMIT = 0.1
_FRAMES_LISTED = 20


class Rewrite:
    """What separates the scene, which is as in `now`, from `wanted`."""

    def __init__(self, now: Draft, wanted: Draft) -> None:
        self._now, self._wanted = now, wanted
        self.tracks = {key: _rekeyed(now.tracks[key], own) for key, own in wanted.tracks.items()}
        """By track id, the frames that change."""
        self.frames: dict[Subject, set[int]] = {}
        for subject, goal in wanted.values.items():
            found = now.values[subject].rows(goal.frames)
            cells = beyond_tolerance(subject, found, goal.values, NOTICEABLE)
            cells |= np.isnan(found) & ~np.isnan(goal.values)
            frames = set(goal.frames[cells.any(axis=1)].tolist())
            for group in subject.groups:
                if group.track:
                    posed = goal.frames[cells[:, group.columns].any(axis=1)]
                    self.tracks[group.track].update(posed.tolist())
            if frames := frames.union(*map(self.tracks.__getitem__, subject.track_ids)):
                self.frames[subject] = frames
        if now.count != wanted.count and not self.frames:
            subject = next(each for each in wanted.values if each.track_ids)
            self.frames[subject] = {min(now.count, wanted.count) - 1}

    def commit(
        self,
        context: TabContext,
        label: str,
        code: str,
        mixed: dict[Subject, set[int]],
        on_torn: Callable[[int], object],
    ) -> Edit:
        """`on_torn` gets each of the `mixed` frames whose pose the rig cannot hold."""
        subjects, count = list(self.frames), self._wanted.count
        frames = set().union(*self.frames.values())
        edit = Edit(context, label, subjects, frames, code=code, resizes=True)
        edit.guard.refuses = False
        edit.require_unprotected(key for key, own in self.tracks.items() if own)
        goals = [(subject, self._goal(subject, edit.spans)) for subject in subjects]

        def apply(model: Any, updater: Any) -> None:
            earlier = _gaps(mixed)
            apply_captures(edit, model, updater, goals, count)
            for (subject, frame), gap in _gaps(mixed).items():
                if gap > earlier[subject, frame] + _GAP_LIMIT:
                    on_torn(frame)

        def verify() -> None:
            if frame_count(edit.scene) != count:
                raise Mismatch("READBACK_MISMATCH", f"The clip did not come to {count} frames.")
            for (subject, goal), after in zip(goals, edit.after, strict=True):
                if where := difference(subject, goal, after):
                    raise Mismatch("READBACK_MISMATCH", f"Cascadeur did not bring back {where}.")

        edit.commit(apply, verify)
        if count != edit.frame_count:
            view = context.tab.view
            edit.once_completed.append(lambda: fit_bounds(view, edit.frame_count, count))
        return edit

    def describe(self, context: TabContext) -> Result:
        names = (self._now.tracks[key].name for key, own in self.tracks.items() if own)
        frames = sorted(set().union(*self.frames.values()))
        return {
            "scene_name": context.tab.name,
            "tracks": take_fitting(names, context.result_limit // 10),
            "frames": frames[:_FRAMES_LISTED],
            "frames_changed": len(frames),
            "frame_count": self._wanted.count,
            "native_undo_actions": 0,
        }

    def _goal(self, subject: Subject, spans: Spans) -> Capture:
        """With all that the changed frames hold, so that what is to stay is verified too."""
        wanted = self._wanted
        frames = np.array(sorted(f for f in self.frames[subject] if f < wanted.count), np.intp)
        sections = {key: wanted.tracks[key].sections_within(spans) for key in subject.track_ids}
        found = wanted.values[subject]
        return replace(
            found, spans=spans, frames=frames, values=found.rows(frames), sections=sections
        )


def _rekeyed(now: Track, wanted: Track) -> set[int]:
    return {frame for frame, section in wanted.plan.items() if not now.holds(frame, section)}


def _gaps(frames: dict[Subject, set[int]]) -> dict[tuple[Subject, int], float]:
    return {
        (subject, gap["frame"]): gap["max_connection_anchor_error"]
        for subject, own in frames.items()
        if own and subject.character
        for gap in connection_gaps(subject.character, sorted(own))
    }
