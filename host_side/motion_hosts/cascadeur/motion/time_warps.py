"""Maps from the frames that motion is on to those that it moves to."""

from collections.abc import Iterable

import numpy as np

from .rotations import Array


class Warp:
    """Straight between its knots, and at the old speed outside them."""

    def __init__(self, knots: dict[int, int], keys: Iterable[int]) -> None:
        """Each of `keys` lands on a whole frame with its pose, unless a nearer one lands there."""
        self._knots = np.array(sorted(knots.items()), float).T
        sources = np.array(sorted({*knots, *keys}))
        exact = _through(sources, *self._knots)
        order = np.lexsort((np.abs(exact - self.targets(sources)), self.targets(sources)))
        landed, nearest = np.unique(self.targets(sources)[order], return_index=True)
        self._back = landed, sources[order][nearest]

    def targets(self, frames: Array) -> Array:
        found: Array = np.floor(_through(frames, *self._knots) + 0.5).astype(int)
        return found

    def sources(self, frames: Array) -> Array:
        """The times, which may lie between frames, that these frames are to show."""
        return _through(frames, *self._back).round(6)


def _through(frames: Array, old: Array, new: Array) -> Array:
    mapped: Array = np.interp(frames, old, new) + frames - frames.clip(old[0], old[-1])
    return mapped
