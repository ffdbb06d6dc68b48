"""Taking the jitter out of a motion."""

import numpy as np

from .rotations import Array, length
from .signals import extended, weighed

_WINDOW_S = 0.1
_MOST_CM = 3.0
"""Further from its smooth path than this, a Point is taken to be moving fast on purpose."""
_SPIKE_RATIO = 3.0


def jitter(points: Array) -> Array:
    """By frame and Point, the size in cm of a tremor that turns about on every frame."""
    if len(points) < 5:
        return np.zeros(points.shape[:2])
    tremor = length(np.diff(points, 4, axis=0))[..., 0] / 16
    return np.pad(tremor, [(2, 2), (0, 0)])


def smooth_paths(points: Array, fps: float) -> Array:
    """Each Point's own. A parabola is fitted around each frame, which keeps peaks and bounces."""
    radius = min(max(round(_WINDOW_S * fps), 2), len(points) - 1)
    if radius < 2:
        return points
    steps = np.arange(-radius, radius + 1)
    # Tapered, since a flat window lets a quarter of the fastest tremor through.
    taper = np.sqrt(np.hanning(2 * radius + 5)[2:-2])
    weights = np.linalg.pinv(np.vander(steps, 3) * taper[:, None])[-1] * taper
    points = _without_spikes(points)
    change = weighed(extended(points, radius, goes_on=True), weights) - points
    most = length(change).max(axis=1, keepdims=True).clip(min=_MOST_CM)
    smoothed: Array = points + change * _MOST_CM / most
    return smoothed


def _without_spikes(points: Array) -> Array:
    """A single frame far off a path that is calm without it is put back on that path."""
    padded = extended(points, 2, goes_on=True)
    far_before, before, after, far_after = padded[:-4], padded[1:-3], padded[3:-1], padded[4:]
    expected = (4 * (before + after) - far_before - far_after) / 6
    across = (after - before) / 2
    unrest = length(before - far_before - across) + length(far_after - after - across)
    miss = length(points - expected)
    return np.where((miss > _MOST_CM / 2) & (miss > _SPIKE_RATIO * unrest), expected, points)
