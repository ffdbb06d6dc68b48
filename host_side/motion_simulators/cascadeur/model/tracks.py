"""Timeline tracks: their keys, and the in-betweens that the keys imply."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from ..geometry import Array, dot, from_euler, to_euler
from ..switches import switches

BEZIER, LOW_AMPLITUDE_BEZIER, LINEAR, STEP, FIXED, NONE, CLAMPED_BEZIER, AI = range(8)
IK, FK, GR = range(3)
FULCRUM = 2
NEUTRAL_WEIGHT = float(np.float32(1 / 3))

# By mode: how much of the neighbouring keys' slope a curve takes on.
_TANGENT_SCALE = np.array([1.0, 0.5, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0])
_CURVED = _TANGENT_SCALE > 0
_MOVING = np.array([mode not in (STEP, FIXED, NONE) for mode in range(8)])


class Section(NamedTuple):
    """A key, and the interval from it to the next key."""

    interpolation: int = STEP
    interval_ik_fk: int = IK
    key_ik_fk: int = IK
    interval_fixation: int = 0
    key_fixation: int = 0
    tangents: int = 0
    left_weight: float = NEUTRAL_WEIGHT
    right_weight: float = NEUTRAL_WEIGHT
    label: Any = None
    description: str = ""


class Blend(NamedTuple):
    """In-betweens as Hermite curves between the middle two of four keys."""

    keys: Array  # the frames of all the keys that are needed
    fours: Array  # for each in-between, its four of those
    share: Array  # of the way from its second key to its third
    rates: Array  # take the rise between a key's neighbours to its tangent: leaving, arriving
    pulls: Array  # how much of each tangent is added
    clamped: Array

    def vectors(self, values: Array, columns: Array) -> Array:
        return self._mix(values[self.keys[:, None], columns][self.fours])

    def angles(self, values: Array, columns: Array) -> Array:
        at_keys = values[self.keys[:, None, None], columns]
        keys = at_keys[self.fours]
        if (at_keys == at_keys[0]).all():
            return keys[:, 1]
        wound = self._mix(keys)
        if switches["winding_path"] == "follows":
            return wound
        turns = from_euler(at_keys)[self.fours]
        aligned = np.where(dot(turns, turns[:, 1:2]) < 0, -turns, turns)
        # A rotation that holds still keeps its very angles, whatever else is blended with it.
        still = (keys == keys[:, 1:2]).all(axis=(1, 3))[..., None]
        return np.where(still, keys[:, 1], to_euler(self._mix(aligned), wound))

    def _mix(self, keys: Array) -> Array:
        before, start, end, after = keys.reshape(len(keys), 4, -1).swapaxes(0, 1).astype(float)
        rise = end - start
        mixed: Array = start + self.share * rise
        for rate, pull, other in zip(
            self.rates, self.pulls, (start - before, after - end), strict=True
        ):
            tangent = rate * (rise + other)
            if self.clamped.any():
                # Flat at a peak or a hold, and nowhere so steep that the curve would overshoot.
                limit = np.where(rise * other > 0, 3 * abs(rise), 0)
                tangent = np.where(self.clamped, tangent.clip(-limit, limit), tangent)
            mixed += pull * tangent
        return mixed.reshape(keys[:, 0].shape)

    def steps(self, values: Array, columns: Array) -> Array:
        return values[self.keys[self.fours[:, 1:2]], columns]


class Curve:
    """A track's sections as arrays."""

    def __init__(self, table: Array) -> None:
        self._table = table  # frames over modes over left and right weights over kinematics
        self.signature = table.tobytes()
        self.keys: Array = table[0].astype(int)
        self.modes: Array = table[1].astype(int)
        self.left, self.right, self._kinematics = table[2:]

    def changed(self, sections: dict[int, Section | None]) -> "Curve":
        """A copy with these frames set or, for None, unset."""
        kept = self._table[:, ~np.isin(self.keys, list(sections))]
        new = [
            (f, s.interpolation, s.left_weight, s.right_weight, s.interval_ik_fk)
            for f, s in sections.items()
            if s
        ]
        table = np.hstack([kept, np.reshape(new, (-1, 5)).T])
        return Curve(table[:, table[0].argsort(kind="stable")])

    def section_index(self, frames: Array) -> Array:
        return np.maximum(self.keys.searchsorted(frames, side="right") - 1, 0)

    def held(self, frames: Array) -> Array:
        """Which frames own their values, being keys or baked."""
        index = self.section_index(frames)
        held: Array = (self.keys[index] == frames) | (self.modes[index] == FIXED)
        return held

    def in_fk(self, frames: Array) -> Array:
        """Which frames lie in an FK or GR interval."""
        marked: Array = self._kinematics[self.section_index(frames)] != IK
        return marked

    def reach(self, frames: Array, count: int) -> Array:
        """A mask of the frames that a change at `frames` can affect: two keys each way."""
        index = self.section_index(frames)
        bounds = np.concatenate([[0, 0], self.keys, [count, count]]).clip(max=count)
        edges = np.bincount(bounds[index], minlength=count + 2)
        edges -= np.bincount(bounds[index + 4] + 1, minlength=count + 2)
        return edges.cumsum()[:count] > 0

    def blend(self, frames: Array, count: int) -> Blend:
        last = max(int(self.keys.searchsorted(count)) - 1, 0)
        index = (self.section_index(frames)[:, None] + np.arange(-1, 3)).clip(0, last)
        before, start, end, after = self.keys[index].T
        mode = self.modes[index[:, 1]]
        span = np.maximum(end - start, 1)
        t = ((frames - start) / span).clip(0, 1) * (_MOVING[mode] & (end > start))
        leaving, arriving = self.right[index[:, 1]], self.left[index[:, 2]]
        t = 3 * (1 - t) * t * ((1 - t) * leaving + t * (1 - arriving)) + t**3
        share = np.where(_CURVED[mode], t * t * (3 - 2 * t), t)
        rates = _TANGENT_SCALE[mode] * span / np.maximum([end - before, after - start], 1)
        pulls = t * (1 - t) * np.array([1 - t, -t])
        needed, places = np.unique(index, return_inverse=True)
        columns = (each[..., None] for each in (share, rates, pulls, mode == CLAMPED_BEZIER))
        return Blend(self.keys[needed], places.reshape(index.shape), *columns)


class Track:
    def __init__(self, id: str, name: str) -> None:
        self.id, self.name = id, name
        self.locked = self.has_cycle = False
        self.sections: dict[int, Section] = {}
        self.keys: list[int] = []  # the sections' frames, ascending
        self._curve = Curve(np.empty((5, 0)))
        self._not_in_curve: dict[int, Section | None] = {}
        self.put(0, Section())

    @property
    def curve(self) -> Curve:
        if self._not_in_curve:
            self._curve, self._not_in_curve = self._curve.changed(self._not_in_curve), {}
        return self._curve

    def put(self, frame: int, section: Section | None) -> None:
        if section is not None:
            if frame not in self.sections:
                insort(self.keys, frame)
            self.sections[frame] = section
        elif frame in self.sections:
            del self.sections[frame], self.keys[bisect_left(self.keys, frame)]
        self._not_in_curve[frame] = section

    def key_before(self, frame: int) -> int:
        """The key whose interval holds `frame`. There is always a key at frame 0."""
        return self.keys[max(bisect_right(self.keys, frame) - 1, 0)]

    def has_interval(self, key: int) -> bool:
        """Whether any frame lies between this key and a next one."""
        return key != self.keys[-1] and key + 1 not in self.sections

    def unfinished(self, frames: Iterable[int]) -> list[int]:
        """Those whose section the app turns to STEP: the last, and any with no frame inside."""
        return [
            frame
            for frame in frames
            if frame in self.sections
            and self.sections[frame].interpolation != STEP
            and not self.has_interval(frame)
        ]


def held_on(track: Track | None, frames: Array) -> Array:
    """As `Curve.held`. An object on no track owns its values on every frame."""
    return track.curve.held(frames) if track else np.ones(len(frames), bool)
