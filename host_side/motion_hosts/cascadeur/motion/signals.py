"""Filters along the first axis, which is time."""

from collections.abc import Iterator

import numpy as np

from .rotations import Array


def runs(mask: Array) -> Iterator[tuple[int, int]]:
    """Each stretch of True, as its start and the index after its end."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return zip(edges[::2], edges[1::2], strict=True)


def either(marks: Array) -> Array:
    """By frame, whether any is marked."""
    return np.asarray(marks.any(axis=1))


def each(marks: Array) -> Array:
    """By frame, whether all are marked."""
    return np.asarray(marks.all(axis=1))


def ease(share: Array) -> Array:
    """From 0 to 1, level at both ends and beyond them."""
    share = np.clip(share, 0, 1)
    eased: Array = share * share * (3 - 2 * share)
    return eased


def weighed(padded: Array, weights: Array) -> Array:
    """The weighted sum over each window that fits."""
    count = len(padded) - len(weights) + 1
    return np.asarray(sum(weight * padded[n : n + count] for n, weight in enumerate(weights)))


def extended(values: Array, by: int, goes_on: bool = False) -> Array:
    """Longer at both ends: holding still there, or going on as it went."""
    widths = [(by, by)] + [(0, 0)] * (values.ndim - 1)
    if goes_on:
        return np.pad(values, widths, "reflect", reflect_type="odd")
    return np.pad(values, widths, "edge")


def blurred(values: Array, radius: int) -> Array:
    """A bell-shaped mean over `radius` frames each way."""
    bell = np.hanning(2 * radius + 3)[1:-1]
    return weighed(extended(values, radius), bell / bell.sum())


def envelope(values: Array, radius: int) -> Array:
    """A smooth curve that is nowhere below `values`."""
    windows = np.lib.stride_tricks.sliding_window_view(extended(values, radius), 2 * radius + 1)
    return blurred(windows.max(axis=-1), radius)


def neighbours(known: Array) -> tuple[Array, Array]:
    """For each frame, the nearest known one at or before it, and at or after it, or infinity."""
    frames = np.arange(len(known), dtype=float)
    before = np.maximum.accumulate(np.where(known, frames, -np.inf))
    return before, np.minimum.accumulate(np.where(known, frames, np.inf)[::-1])[::-1]


def at(values: Array, frames: Array) -> Array:
    """At frames that `neighbours` gave."""
    found: Array = values[frames.clip(0, len(values) - 1).astype(int)]
    return found


def faded(vectors: Array, known: Array, fade: float) -> Array:
    """Those of the known frames, dying away over `fade` frames or else leading to the next."""
    frames, (before, after) = np.arange(len(known)), neighbours(known)
    span = np.clip(after - before, 1, fade)
    found = sum(
        at(vectors, near) * ease(1 - np.abs(frames - near) / span)[:, None]
        for near in (before, after)
    )
    return np.where(known[:, None], vectors, found)


def speeds(places: Array) -> Array:
    """Per frame: the shorter of the steps to and from it, so the ends of a rest count as still."""
    steps = np.linalg.norm(np.diff(places, axis=0), axis=-1)
    if not len(steps):
        return np.zeros(places.shape[:-1])
    padded = extended(steps, 1)
    slower: Array = np.minimum(padded[:-1], padded[1:])
    return slower
