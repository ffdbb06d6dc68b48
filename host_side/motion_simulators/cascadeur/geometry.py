"""Vector and quaternion arithmetic over the last axis. Quaternions are w, x, y, z."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

IDENTITY = np.array([1.0, 0.0, 0.0, 0.0])
_CONJUGATE = np.array([1.0, -1.0, -1.0, -1.0])


def dot(a: Array, b: Array) -> Array:
    product: Array = np.einsum("...i,...i->...", a, b)
    return product[..., None]


def unit(vectors: Array) -> Array:
    scaled: Array = vectors / np.sqrt(np.maximum(dot(vectors, vectors), 1e-24))
    return scaled


def cross(a: Array, b: Array) -> Array:
    # Several times quicker than np.cross on the small batches of a single edit.
    ax, ay, az, bx, by, bz = a[..., 0], a[..., 1], a[..., 2], b[..., 0], b[..., 1], b[..., 2]
    return np.stack([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx], axis=-1)


def perpendicular(vectors: Array, axis: Array) -> Array:
    """The direction of `vectors` across the unit vectors `axis`, arbitrary where they align."""
    nudged = vectors + np.array([1e-9, 2e-9, 3e-9])
    return unit(nudged - axis * dot(nudged, axis))


def basis(aim: Array, hint: Array) -> Array:
    """Rotation matrices whose first column follows `aim` and whose second leans to `hint`."""
    first = unit(aim + np.array([1e-9, 0.0, 0.0]))
    second = perpendicular(hint, first)
    return np.stack([first, second, cross(first, second)], axis=-1)


def transform(matrices: Array, vectors: Array) -> Array:
    moved: Array = np.einsum("...ij,...j->...i", matrices, vectors)
    return moved


def multiply(a: Array, b: Array) -> Array:
    aw, ax, ay, az = a[..., 0], a[..., 1], a[..., 2], a[..., 3]
    bw, bx, by, bz = b[..., 0], b[..., 1], b[..., 2], b[..., 3]
    parts = [
        aw * bw - ax * bx - ay * by - az * bz,
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
    ]
    return np.stack(parts, axis=-1)


def inverse(rotations: Array) -> Array:
    conjugates: Array = rotations * _CONJUGATE
    return conjugates


def rotate(rotations: Array, vectors: Array) -> Array:
    twice = 2 * cross(rotations[..., 1:], vectors)
    rotated: Array = vectors + rotations[..., :1] * twice + cross(rotations[..., 1:], twice)
    return rotated


def about(axis: ArrayLike, radians: ArrayLike) -> Array:
    half = np.asarray(radians, float)[..., None] / 2
    return np.concatenate([np.cos(half), np.sin(half) * unit(np.asarray(axis, float))], axis=-1)


def to_matrix(rotation: Array) -> Array:
    w, x, y, z = rotation.tolist()
    half = [
        [0.5 - y * y - z * z, x * y - w * z, x * z + w * y],
        [x * y + w * z, 0.5 - x * x - z * z, y * z - w * x],
        [x * z - w * y, y * z + w * x, 0.5 - x * x - y * y],
    ]
    matrix: Array = 2 * np.array(half)
    return matrix


def from_matrices(matrices: Array) -> Array:
    (a, b, c), (d, e, f), (g, h, i) = np.moveaxis(matrices, (-2, -1), (0, 1))
    # Each row is a multiple of the quaternion; the one with the largest diagonal is the most exact.
    diagonal = np.array([1 + a + e + i, 1 + a - e - i, 1 - a + e - i, 1 - a - e + i])
    rows = [
        [diagonal[0], h - f, c - g, d - b],
        [h - f, diagonal[1], b + d, c + g],
        [c - g, b + d, diagonal[2], f + h],
        [d - b, c + g, f + h, diagonal[3]],
    ]
    best = np.take_along_axis(np.array(rows), diagonal.argmax(axis=0)[None, None], axis=0)[0]
    return unit(np.moveaxis(best, 0, -1))


def from_euler(angles: Array) -> Array:
    """Turns about the fixed X, Y and Z, in that order."""
    half = np.asarray(angles, float).T / 2
    (cx, cy, cz), (sx, sy, sz) = np.cos(half), np.sin(half)
    cc, ss, sc, cs = cx * cy, sx * sy, sx * cy, cx * sy
    return np.array([cc * cz + ss * sz, sc * cz - cs * sz, cs * cz + sc * sz, cc * sz - ss * cz]).T


def to_euler(rotations: Array, near: Array | None = None) -> Array:
    """The angles for `from_euler`: the smallest, or those wound most like `near`."""
    w, x, y, z = np.asarray(rotations, float).T
    # By the sum and difference of the outer angles, which stay exact at gimbal lock.
    plus, minus = np.arctan2(z + x, w - y), np.arctan2(z - x, w + y)
    pitch = 2 * np.arctan2(np.hypot(w + y, z - x), np.hypot(w - y, z + x)) - np.pi / 2
    angles = np.array([plus - minus, pitch, plus + minus]).T
    if near is None:
        return _wrapped(angles)
    one, other = _wrapped(angles - near), _wrapped(angles * (1, -1, 1) + np.pi - near)
    nearest: Array = near + np.where(dot(one, one) <= dot(other, other), one, other)
    return nearest


def _wrapped(angles: Array) -> Array:
    within: Array = angles - 2 * np.pi * np.round(angles / (2 * np.pi))
    return within


def length(vectors: Array) -> Array:
    norms: Array = np.sqrt(dot(vectors, vectors))
    return norms
