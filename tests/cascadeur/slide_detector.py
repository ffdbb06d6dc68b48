"""Foot slide, found afresh in a finished clip.

It was written from the published plant rule alone, without sight of the cleaner, and shares no
code with it. Do not tune it: where it fails, mend the cleaner.
"""

from itertools import groupby

import numpy as np

NEAR_FLOOR_CM = {"ball": 5, "heel": 3}
SLOW_CM_S = 25
SHARE_OF_PELVIS_SPEED = 1 / 5
SHORTEST_FRAMES = 3


def worst_slide(part, path, rest_height, pelvis, fps=30):
    """The farthest that a ball or heel drifts over the ground from the first frame of a plant."""

    def speed(points):
        return np.linalg.norm(np.gradient(points[:, ::2], axis=0), axis=1) * fps

    low = path[:, 1] - rest_height <= NEAR_FLOOR_CM[part]
    slow = speed(path) < SLOW_CM_S + SHARE_OF_PELVIS_SPEED * speed(pelvis)
    worst = 0.0
    for planted, run in groupby(range(len(path)), key=(low & slow).__getitem__):
        ground = path[list(run), ::2]
        if planted and len(ground) >= SHORTEST_FRAMES:
            worst = max(worst, float(np.linalg.norm(ground - ground[0], axis=1).max()))
    return worst
