"""A rotation's Euler winding, such as a turn and a quarter, which a quaternion cannot hold."""

from typing import Any

import csc
import numpy as np


def wound_like(present: Any, rotation: Any) -> Any:
    """`rotation`, with the angles nearest to those of `present`, so that no curve gains a spin."""
    near, own = (np.array(each.to_euler_angles(), float) for each in (present, rotation))
    if np.abs(own - near).max() < np.pi / 2:
        return rotation
    # Two triples give each rotation. The app's order of axes is not documented, so check.
    triples = (own, own * (1, -1, 1) + np.pi)
    wound = (each + 2 * np.pi * np.round((near - each) / (2 * np.pi)) for each in triples)
    for angles in sorted(wound, key=lambda each: float(np.linalg.norm(each - near))):
        candidate = csc.math.Rotation.from_euler(*angles.tolist())
        if np.allclose(candidate.to_rotation_matrix(), rotation.to_rotation_matrix(), atol=1e-4):
            return candidate
    return rotation
