"""The arithmetic helpers of the `cavalry` module."""

import math

from ..model.drivers import chance
from ..registry import call_of

cavalry = call_of("cavalry")


@cavalry
def random(low: float, high: float, seed: float, sequence: float = 0) -> float:
    return lerp(low, high, chance(seed, float(sequence)))


@cavalry
def clamp(value: float, low: float, high: float) -> float:
    return max(low, min(value, high))


@cavalry
def lerp(start: float, end: float, share: float) -> float:
    return start + (end - start) * share


@cavalry
def norm(value: float, low: float, high: float) -> float:
    return (value - low) / (high - low) if high != low else 0


@cavalry
def map_(value: float, from_low: float, from_high: float, low: float, high: float) -> float:
    return lerp(low, high, norm(value, from_low, from_high))


@cavalry
def dist(x1: float, y1: float, x2: float, y2: float) -> float:
    return math.hypot(x2 - x1, y2 - y1)


@cavalry
def degrees_to_radians(degrees: float) -> float:
    return math.radians(degrees)


@cavalry
def radians_to_degrees(radians: float) -> float:
    return math.degrees(radians)
