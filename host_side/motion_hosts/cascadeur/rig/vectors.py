"""Directions in space."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]

UP = np.array([0.0, 1.0, 0.0])


def length(vector: Vector) -> float:
    return float(np.linalg.norm(vector))


def unit(vector: Any) -> Vector:
    """Zero for a vector too short to have a direction."""
    size = length(vector)
    return np.asarray(vector, float) / size if size > 1e-6 else np.zeros(3)


def across(vector: Vector, axis: Vector) -> Vector:
    """The part of `vector` at right angles to `axis`."""
    direction = unit(axis)
    return vector - float(vector @ direction) * direction


def cosine(one: Vector, other: Vector) -> float:
    return float(unit(one) @ unit(other))


def listed(direction: Vector) -> list[float]:
    """For a reply."""
    return [round(part, 4) + 0.0 for part in direction.tolist()]
