"""In-betweens of a plain object that are seen to fit its keys: still, stepped or linear ones."""

from bisect import bisect_right
from functools import cache
from typing import Any

import numpy as np

from ..nodes import Node
from ..tracks import LINEAR, STEP, Track
from .intervals import is_readable, shaping_keys

_NEUTRAL_WEIGHT = 1 / 3
_TOLERANCE = 4e-4
"""In cm and radians."""


def unproven_object_frames(node: Node, track: Track, frames: list[int]) -> list[int]:
    """Of these in-betweens. No note is kept, as taking one would triple the cost of an edit."""
    space = "local" if node.data_id("local_position") else "global"
    names = (f"{space}_position", f"{space}_rotation", "local_scale")
    channels = {name: found for name in names if (found := node.data_id(name)) is not None}
    read = node.scene.data_viewer().get_data_value

    @cache
    def numbers(frame: int) -> Any:
        values = ((name, read(data_id, frame)) for name, data_id in channels.items())
        return np.array([v.to_euler_angles() if "rotation" in n else v for n, v in values], float)

    def fits(frame: int) -> bool:
        keys, start = shaping_keys(track, frame), track.start_of(frame)
        if not is_readable(track, keys):
            return False
        if (share := _share_of_next_key(track, frame)) is None:
            return all(_are_near(numbers(key), numbers(frame)) for key in keys)
        end = keys[min(keys.index(start) + 1, len(keys) - 1)]
        return _are_near(numbers(start) * (1 - share) + numbers(end) * share, numbers(frame))

    return [frame for frame in frames if not fits(frame)]


def _share_of_next_key(track: Track, frame: int) -> float | None:
    """None on a curve, whose shape only the app knows."""
    start, after = track.start_of(frame), bisect_right(track.starts, frame)
    section = track.section(start)
    if section.interpolation == STEP or after == len(track.starts):
        return 0
    end = track.starts[after]
    leaving, arriving = section.key, track.section(end).key
    if section.interpolation != LINEAR or leaving is None or arriving is None:
        return None
    weights = leaving.right_weight_velocity, arriving.left_weight_velocity
    is_even = all(abs(weight - _NEUTRAL_WEIGHT) < 1e-6 for weight in weights)
    return (frame - start) / (end - start) if is_even else None


def _are_near(one: Any, other: Any) -> bool:
    return bool((np.abs(one - other) <= _TOLERANCE + 1e-6 * np.abs(one)).all())
