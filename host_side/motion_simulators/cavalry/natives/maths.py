"""The `cavalry` module's numbers. Random values and noise have its range, and not its digits."""

import math
from functools import lru_cache
from itertools import product
from random import Random

from ..registry import call_of

cavalry = call_of("cavalry")


@cavalry
def random(low: float, high: float, seed: float, sequence: float = 0) -> float:
    return Random(f"{int(seed)} {int(sequence)}").uniform(low, high)


@cavalry
def uniform(low: float, high: float, seed: float) -> float:
    return random(low, high, seed)


@lru_cache(maxsize=4096)
def _gradient(seed: int, corner: tuple[int, ...]) -> list[int]:
    """Towards the middle of one of a cube's twelve edges."""
    chance = Random(f"{seed} {corner}")
    return chance.sample([0, chance.choice((-1, 1)), chance.choice((-1, 1))], 3)


@cavalry
def noise3d(x: float, y: float, z: float, seed: float, frequency: float) -> float:
    """Improved Perlin noise, which is zero at each point of the lattice."""
    place = (x * frequency, y * frequency, z * frequency)
    total = 0.0
    for corner in product(*((math.floor(axis), math.floor(axis) + 1) for axis in place)):
        offsets = [axis - whole for axis, whole in zip(place, corner, strict=True)]
        weight = math.prod(1 - t**3 * (t * (6 * t - 15) + 10) for t in map(abs, offsets))
        slopes = zip(_gradient(int(seed), corner), offsets, strict=True)
        total += weight * sum(slope * offset for slope, offset in slopes)
    return total


@cavalry
def noise2d(x: float, y: float, seed: float, frequency: float) -> float:
    return noise3d(x, y, 0, seed, frequency)


@cavalry
def noise1d(x: float, seed: float, frequency: float) -> float:
    return noise3d(x, 0, 0, seed, frequency)


@cavalry
def dist(x1: float, y1: float, x2: float, y2: float) -> float:
    return math.dist((x1, y1), (x2, y2))


@cavalry
def lerp(low: float, high: float, share: float) -> float:
    return low + (high - low) * share


@cavalry
def norm(value: float, low: float, high: float) -> float:
    return (value - low) / (high - low) if high != low else 0


@cavalry
def map_(value: float, in_low: float, in_high: float, out_low: float, out_high: float) -> float:
    return lerp(out_low, out_high, norm(value, in_low, in_high))


@cavalry
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@cavalry
def angle_from_vector(x: float, y: float) -> float:
    return math.atan2(y, x)


@cavalry
def vector_from_angle(radians: float) -> dict[str, float]:
    return {"x": math.cos(radians), "y": math.sin(radians)}


@cavalry
def radians_to_degrees(radians: float) -> float:
    return math.degrees(radians)


@cavalry
def degrees_to_radians(degrees: float) -> float:
    return math.radians(degrees)
