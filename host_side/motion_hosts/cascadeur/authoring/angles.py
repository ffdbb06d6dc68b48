"""Between matrices and the app's Euler angles, whose order of axes only the app knows."""

import csc
import numpy as np

from ..motion.rotations import Array, to_quaternions
from ..winding import wound_like


def as_turns(angles: Array) -> Array:
    """Of rows of three angles."""
    distinct, order = np.unique(angles, axis=0, return_inverse=True)
    made = [csc.math.Rotation.from_euler(*own).to_rotation_matrix() for own in distinct.tolist()]
    return np.array(made, float).reshape(-1, 3, 3)[order.ravel()]


def as_angles(turns: Array, near: Array) -> Array:
    """The first is wound like the angles `near`, and each other like the one before it."""
    previous, found = csc.math.Rotation.from_euler(*near.tolist()), []
    for parts in to_quaternions(turns).tolist():
        previous = wound_like(previous, csc.math.Rotation.from_quaternion(*parts))
        found.append(previous.to_euler_angles())
    return np.array(found, float).reshape(-1, 3)
