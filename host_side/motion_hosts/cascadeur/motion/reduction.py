"""Choosing few keys whose curves stay within a tolerance of a motion.

A curved interval is taken to be a cubic whose tangent at each key runs from the key before to the
key after. The app's own may differ, so whoever writes these keys has to read the result back.
"""

from collections.abc import Generator
from itertools import product
from typing import NamedTuple

import numpy as np

from .body import EXTRA, Body
from .contacts import heights
from .rotations import Array, length, unit

_LONGEST_FIRST_INTERVAL = 64
"""Splitting at the worst frame can peel a long clip one cycle at a time, in quadratic time."""
_APART = 4
"""Keys this many apart share no interval's curve, so they can be tried at once."""
_ROUNDS = 3
_MARGIN = 0.95
"""Of the tolerance. The rest is for the solver, which adjusts in-betweens."""
_SUNK_CM, _SKIMMING_CM = 0.2, 2.0
_STRAIGHT, _SHARE_OF_EACH_END, _LEEWAY_IN_PLANE = 0.99, 0.7, 6


class Paths(NamedTuple):
    """What curves have to follow. Each field is by frame and path."""

    points: Array
    allowed: Array
    """How far off each may be, in cm."""
    headroom: Array
    """How far it may sink."""
    levers: Array
    """A miss times this vector may not exceed one either."""

    @classmethod
    def around(cls, body: Body, points: Array, allowed: Array) -> "Paths":
        """A Point that is on the ground, or just clears it, may hardly sink."""
        headroom = (heights(body, points) - _SKIMMING_CM).clip(min=0) + _SUNK_CM
        return cls(points, allowed, headroom, np.zeros_like(points))

    def taken(self, frames: slice, paths: Array | slice) -> "Paths":
        return Paths(*(field[frames, paths] for field in self))

    def excess(self, misses: Array) -> Array:
        """By frame, the worst of these misses, as a share of what is allowed."""
        distances = np.sqrt(np.einsum("fpx,fpx->fp", misses, misses)) / self.allowed
        levered = np.abs(np.einsum("fpx,fpx->fp", misses, self.levers))
        shares = np.maximum(np.maximum(distances, levered), -misses[..., 1] / self.headroom)
        worst: Array = shares.max(axis=1, initial=0)
        return worst


def groups_of(body: Body) -> list[Array]:
    """Marks the Points that get their keys together: the trunk's, and each end's and hinge's."""
    limbs = [body.points_below(limb.end) for limb in body.limbs.values()]
    limbs += [body.owners == limb.lower for limb in body.limbs.values()]
    return [~np.any([body.owners < 0, *limbs], axis=0), *limbs]


def for_solver(body: Body, paths: Paths) -> Paths:
    """From what a body's Points must keep to, what their curves must.

    Between keys the solver puts an elbow or knee where its bones meet, so its curve need only show
    the plane of the bend. And the straighter a limb is, the more a miss of its ends moves it.
    """
    points, allowed, headroom, levers = (field.copy() for field in paths)
    for limb in body.limbs.values():
        root, middle, end = body.mains[list(limb[:3])]
        line, most = points[:, end] - points[:, root], allowed[:, middle, None].copy()
        stretch = (length(line) / body.bones(limb).sum()).clip(max=_STRAIGHT)
        gain = _SHARE_OF_EACH_END * stretch / (2 * np.sqrt(1 - stretch**2))
        levers[:, root] = levers[:, end] = unit(line) * gain / most
        levers[:, middle] = unit(np.cross(points[:, middle] - points[:, root], line)) / most
        allowed[:, middle] *= _LEEWAY_IN_PLANE
        if (bend := body.parts[limb.lower].points.get(EXTRA)) is not None:
            points[:, bend] -= points[:, middle]
    return Paths(points, _MARGIN * allowed, _MARGIN * headroom, levers / _MARGIN)


class Fit:
    def __init__(self, paths: Paths) -> None:
        paths = paths._replace(points=paths.points - paths.points[0])
        self._paths = Paths(*(field.astype(np.float32) for field in paths))
        self._points = self._paths.points

    def keys(self) -> Generator[int, None, Array]:
        """With the first frame and the last. It yields how many frames each step was worth."""
        last = len(self._points) - 1
        keys = np.union1d(np.arange(0, last, _LONGEST_FIRST_INTERVAL), [last])
        while len(keys) > 1:
            errors, worst, _ = self._judge(keys)
            if not (off := (errors > 1) & (errors == worst[self._intervals(keys)])).any():
                break
            keys = np.union1d(keys, np.flatnonzero(off))
            yield last // 20
        for _, first in product(range(_ROUNDS), range(1, _APART + 1)):
            keys = self._pruned(self._nudged(self._nudged(keys, first, 1), first, -1), first)
            yield last // 4
        return keys

    def curved(self, keys: Array) -> Array:
        """For each interval, whether a curve fits it better than a straight line does."""
        return self._judge(keys)[2] if len(keys) > 1 else np.zeros(0, bool)

    def _intervals(self, keys: Array) -> Array:
        return (keys.searchsorted(np.arange(len(self._points)), "right") - 1).clip(
            max=len(keys) - 2
        )

    def _judge(self, keys: Array) -> tuple[Array, Array, Array]:
        """In shares of what is allowed: each frame's error and each interval's. Then `curved`."""
        index, values = self._intervals(keys), self._points[keys]
        around = np.arange(len(keys))[:, None] + (-1, 1)
        before, after = around.clip(0, len(keys) - 1).T
        slopes = (values[after] - values[before]) / _column(keys[after] - keys[before])
        span = _column(np.diff(keys)[index])
        share = _column(np.arange(len(index)) - keys[index]) / span
        rise = values[index + 1] - values[index]
        straight = values[index] + share * rise - self._points
        leaving, arriving = span * slopes[index] - rise, span * slopes[index + 1] - rise
        curve = straight + share * (1 - share) * ((1 - share) * leaving - share * arriving)
        errors = np.stack([self._paths.excess(own) for own in (straight, curve)])
        worst = np.maximum.reduceat(errors, keys[:-1], axis=1)
        is_curved = worst[1] < worst[0]
        return np.where(is_curved[index], errors[1], errors[0]), worst.min(axis=0), is_curved

    def _worst_near(self, keys: Array, starts: Array, count: int) -> Array:
        """Over `count` intervals from each of `starts`."""
        worst = self._judge(keys)[1]
        found: Array = worst[(starts[:, None] + np.arange(count)).clip(0, len(worst) - 1)].max(1)
        return found

    def _pruned(self, keys: Array, first: int) -> Array:
        tried = np.arange(first, len(keys) - 1, _APART)
        if not len(tried):
            return keys
        merged = tried - 1 - np.arange(len(tried))
        return np.delete(keys, tried[self._worst_near(np.delete(keys, tried), merged - 1, 3) <= 1])

    def _nudged(self, keys: Array, first: int, step: int) -> Array:
        """A key that fits better a frame away may let its neighbour go."""
        tried = np.arange(first, len(keys) - 1, _APART)
        tried = tried[keys[tried] + step != keys[tried + step]]
        if not len(tried):
            return keys
        nudged = keys.copy()
        nudged[tried] += step
        old, new = (self._worst_near(each, tried - 2, 4) for each in (keys, nudged))
        nudged[tried[new >= old]] -= step
        return nudged


def _column(values: Array) -> Array:
    return values.astype(np.float32)[:, None, None]
