"""Vectors and rotations over any leading axes. A rotation is a matrix for column vectors."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

UP = np.array([0.0, 1.0, 0.0])
LEVEL = np.array([1.0, 0.0, 1.0])
"""Times this, a vector loses its height."""

_TINY = 1e-9


def dot(one: Array, other: Array) -> Array:
    """With a last axis of one, so that it multiplies vectors."""
    product: Array = (one * other).sum(axis=-1, keepdims=True)
    return product


def length(vectors: Array) -> Array:
    """With a last axis of one."""
    found: Array = np.sqrt(dot(vectors, vectors))
    return found


def unit(vectors: Array) -> Array:
    """Zero stays zero."""
    scaled: Array = vectors / np.maximum(length(vectors), _TINY)
    return scaled


def across(vectors: Array, axis: Array) -> Array:
    """The part of `vectors` at right angles to `axis`."""
    direction = unit(axis)
    part: Array = vectors - dot(vectors, direction) * direction
    return part


def square_to(axis: Array, hint: Array) -> Array:
    """The unit vector at right angles to `axis` that is nearest to `hint`; any, if they align."""
    wanted = across(hint, axis)
    spare = across(np.eye(3)[np.abs(axis).argmin(axis=-1)], axis)
    return unit(np.where(length(wanted) > 1e-6, wanted, spare))


def rotate(turns: Array, vectors: Array) -> Array:
    turned: Array = (turns @ vectors[..., None])[..., 0]
    return turned


def inverse(turns: Array) -> Array:
    return turns.swapaxes(-1, -2)


def basis(aim: Array, hint: Array) -> Array:
    """The rotation that takes X along `aim`, and Y as near to `hint` as can be."""
    first, second = np.broadcast_arrays(unit(aim), square_to(aim, hint))
    return np.stack([first, second, np.cross(first, second)], axis=-1)


def about(axis: ArrayLike, radians: ArrayLike) -> Array:
    """Right-handed."""
    return from_vectors(unit(np.asarray(axis, float)) * np.asarray(radians, float)[..., None])


def from_vectors(vectors: Array) -> Array:
    """Each is along its rotation's axis, and as long as its angle in radians."""
    angle = length(vectors)[..., None]
    skew = np.cross(np.eye(3), unit(vectors)[..., None, :])
    turns: Array = np.eye(3) + np.sin(angle) * skew + (1 - np.cos(angle)) * (skew @ skew)
    return turns


def to_vectors(turns: Array) -> Array:
    """The inverse of `from_vectors`, by the shorter way round."""
    parts = to_quaternions(turns)
    axis = parts[..., 1:]
    vectors: Array = unit(axis) * 2 * np.arctan2(length(axis), parts[..., :1])
    return vectors


def to_quaternions(turns: Array) -> Array:
    """With w first, and not negative."""
    trace = np.trace(turns, axis1=-2, axis2=-1)
    # Four times the quaternion's outer product, whose largest row is the best conditioned.
    outer = np.empty((*turns.shape[:-2], 4, 4))
    outer[..., 0, 0] = 1 + trace
    outer[..., 0, 1:] = outer[..., 1:, 0] = (turns - inverse(turns))[..., [2, 0, 1], [1, 2, 0]]
    outer[..., 1:, 1:] = turns + inverse(turns) + (1 - trace)[..., None, None] * np.eye(3)
    best = outer.diagonal(axis1=-2, axis2=-1).argmax(axis=-1)
    parts = unit(np.take_along_axis(outer, best[..., None, None], axis=-2)[..., 0, :])
    return np.where(parts[..., :1] < 0, -parts, parts)


def between(start: Array, end: Array) -> Array:
    """The smallest rotation that takes one direction to the other."""
    start, end = np.broadcast_arrays(unit(start), unit(end))
    axis = np.cross(start, end)
    return from_vectors(square_to(start, axis) * np.arctan2(length(axis), dot(start, end)))


def blend(start: Array, end: Array, share: ArrayLike) -> Array:
    """That share of the way from one rotation to the other."""
    step = to_vectors(end @ inverse(start)) * np.asarray(share, float)[..., None]
    turns: Array = from_vectors(step) @ start
    return turns


def best_fit(start: Array, end: Array) -> Array:
    """The rotation that best takes one set of vectors, along the last axis but one, to another."""
    left, _, right = np.linalg.svd(inverse(end) @ start)
    left[..., 2] *= np.sign(np.linalg.det(left @ right))[..., None]
    turns: Array = left @ right
    return turns


def heading(turns: Array) -> Array:
    """How far each turns about Y, in radians from +Z towards +X, once its tilt is taken out."""
    sine, cosine = turns[..., 0, 2] - turns[..., 2, 0], turns[..., 0, 0] + turns[..., 2, 2]
    angles: Array = np.arctan2(sine, cosine)
    return angles
