"""Keying a character so that the app's own curves stay within a tolerance of a motion."""

from typing import NamedTuple

import numpy as np

from ..failures import Mismatch
from ..motion.cleaning import STILL
from ..motion.reduction import Fit, Paths, for_solver, groups_of
from ..motion.rotations import Array, length
from ..motion.signals import either, runs
from ..recording.attributes import ANGLES
from ..recording.capture import Values
from ..tracks import BEZIER, LINEAR
from .changes import Change, Plan, keyed, rekeyed
from .clip import Clip
from .clip_edit import ClipEdit
from .turns import Work

_CM_PER_RADIAN = 10.0
"""A joint with no Point may be off as far as the tip of a finger that it turns."""
_CM_PER_STEP = 1e4
"""A flag or a number may not be off at all."""
_CAREFUL_ROUNDS, _ROUNDS = 6, 12


class Target(NamedTuple):
    """The motion that is wanted on `frames`, which follow each other."""

    frames: Array
    rows: Values
    paths: Paths
    """Of its Points."""


class _Group:
    """Tracks that get their keys together."""

    def __init__(self, clip: Clip, keys: list[str], target: Target, curves: Paths) -> None:
        self.keys = keys
        points = np.flatnonzero(np.isin(clip.point_tracks, keys))
        columns, scales = [*clip.subject.point_columns[points]], [1.0] * len(points)
        for attribute, own in clip.subject.attribute_columns():
            is_own = clip.subject.track_of[attribute.node] in keys
            is_other = is_own and attribute.is_source and not attribute.is_point
            if is_other and np.ptp(target.rows[:, own], axis=0).max() > attribute.kind.tolerance:
                columns.append(np.resize(np.arange(own.start, own.stop), 3))
                scale = _CM_PER_RADIAN if attribute.kind is ANGLES else 1.0
                scales.append(_CM_PER_STEP if attribute.kind.width == 1 else scale)
        self._columns, self._scales = np.array(columns, int).reshape(-1, 3), np.array(scales)
        self._wanted = self._paths_in(target.rows)
        others = self._wanted[:, len(points) :]
        allowed = target.paths.allowed.max(axis=1, keepdims=True) * np.ones(others.shape[1])
        rest = Paths(others, allowed, allowed * np.inf, others * 0)
        self._limits, self.curves = (
            Paths(*map(np.hstack, zip(own.taken(slice(None), points), rest, strict=True)))
            for own in (target.paths, curves)
        )

    def excess(self, rows: Values) -> Array:
        return self._limits.excess(self._paths_in(rows) - self._wanted)

    def changes(self, rows: Values) -> Array:
        """Marks the frames on which these rows are not as wanted."""
        return either(length(self._paths_in(rows) - self._wanted)[..., 0] > STILL / 2)

    def _paths_in(self, rows: Values) -> Array:
        """Its Points, then its other channels that vary, each as a path in cm."""
        paths: Array = rows[:, self._columns] * self._scales[:, None]
        return paths


def write_fitted(
    edit: ClipEdit, target: Target, present: Values, reduced: slice | None
) -> Work[Values]:
    """Write a target in place of the `present` rows, and give the rows that the app then has.

    Over the `reduced` rows the keys are chosen anew. Otherwise each changed frame gets one.
    """
    clip, frames, plan = edit.clip, target.frames, Plan()
    curves = for_solver(clip.body, target.paths)
    groups = [_Group(clip, keys, target, curves) for keys in _tracks_keyed_together(clip)]
    rows, is_written = present.copy(), np.zeros(len(frames), bool)
    for group in groups:
        is_written |= (is_changed := group.changes(present))
        changed = frames[is_changed].tolist()
        own: Plan = {key: keyed(clip.tracks[key], changed) for key in group.keys if changed}
        if reduced:
            fewer = yield from _fewest_keys(clip, group, frames, reduced)
            if changed or _kept(fewer) < stored_count(clip, group.keys, frames[reduced]):
                own = fewer
        plan |= own
    for round_number in range(_ROUNDS):
        is_written |= np.isin(frames, [f for own in plan.values() for f in own if own[f]])
        yield from edit.write(clip, Change(plan, frames[is_written], target.rows[is_written]))
        reached = _reach(clip, plan, frames, is_written)
        rows[reached] = yield from clip.read(frames[reached])
        plan, is_written = {}, np.zeros(len(frames), bool)
        for group in groups:
            if off := _worst_frames(group.excess(rows), round_number < _CAREFUL_ROUNDS):
                is_written[off] = True
                plan |= {key: keyed(clip.tracks[key], frames[off].tolist()) for key in group.keys}
        if not plan:
            return rows
    raise Mismatch(
        "RIG_TARGET_MISMATCH",
        f"Even with a key there, frame {frames[is_written][0]} does not stay within the tolerance. "
        "Allow a larger `reduce_cm`.",
    )


def stored_count(clip: Clip, keys: list[str], frames: Array) -> int:
    """Of these tracks' keys on these frames. A baked frame counts as one."""
    return sum(sum(map(clip.tracks[key].stores_value_at, frames.tolist())) for key in keys)


def _kept(plan: Plan) -> int:
    return sum(section is not None for own in plan.values() for section in own.values())


def _fewest_keys(clip: Clip, group: _Group, frames: Array, within: slice) -> Work[Plan]:
    fit = Fit(group.curves.taken(within, slice(None)))
    chosen = yield from fit.keys()
    keys, plan = frames[within][chosen].tolist(), Plan()
    for key in group.keys:
        plan[key] = sections = rekeyed(clip.tracks[key], keys[0], keys[-1], keys, "LINEAR")
        for start, is_curved in zip(keys, fit.curved(chosen), strict=False):
            if section := sections[start]:
                even = section.key and section.key._replace(
                    left_weight_velocity=1 / 3, right_weight_velocity=1 / 3
                )
                mode = BEZIER if is_curved else LINEAR
                sections[start] = section._replace(interpolation=mode, key=even)
    return plan


def _worst_frames(errors: Array, is_careful: bool) -> list[int]:
    """The worst of each run that is off, or else all of them."""
    if is_careful:
        return [start + int(errors[start:stop].argmax()) for start, stop in runs(errors > 1)]
    off: list[int] = np.flatnonzero(errors > 1).tolist()
    return off


def _reach(clip: Clip, plan: Plan, frames: Array, is_written: Array) -> Array:
    """Marks the frames that the write can have changed."""
    marks = is_written.copy()
    for key, sections in plan.items():
        for frame in {*sections, *frames[is_written].tolist()}:
            low, high = clip.tracks[key].reach(frame, clip.count)
            marks[max(low - frames[0], 0) : high - frames[0] + 1] = True
    return marks


def _tracks_keyed_together(clip: Clip) -> list[list[str]]:
    """Those of each group of Points, and each other track alone."""
    tracks = np.array(clip.point_tracks)
    groups: list[set[str]] = []
    for points in groups_of(clip.body):
        own = set(tracks[points].tolist()) - {""}
        shared = [group for group in groups if group & own]
        groups = [group for group in groups if group not in shared] + [own.union(*shared)]
    groups += [{key} for key in clip.tracks if key not in clip.point_tracks]
    return [sorted(group) for group in groups]
