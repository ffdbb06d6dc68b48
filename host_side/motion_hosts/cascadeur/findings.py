"""Flaws in a motion, from positions alone. Arrays are frames by points by xyz, in cm, Y up."""

from collections.abc import Iterator
from typing import Any

import numpy as np

Finding = dict[str, Any]

THRESHOLDS = {
    "penetration_depth": 0.5,
    "contact_height": 1.0,
    "slide_per_frame": 0.02,
    "slide_distance": 1.0,
    "jump_distance": 5.0,
    "jump_ratio": 3.0,
}
_HIGHEST_SOLE = 5.0


def ground_penetration(places: Any, names: list[str], ground: float, first: int) -> list[Finding]:
    depths = ground - places[..., 1]
    found = []
    for start, stop in _runs(depths.max(axis=1) > THRESHOLDS["penetration_depth"]):
        frame, point = np.unravel_index(depths[start:stop].argmax(), depths[start:stop].shape)
        found.append(
            {
                "start_frame": first + start,
                "end_frame": first + stop - 1,
                "deepest_frame": first + start + int(frame),
                "depth": round(float(depths[start + frame, point]), 2),
                "point": names[point],
            }
        )
    return found


def foot_sliding(places: Any, role: str, ground: float, first: int) -> list[Finding]:
    """`places` are one foot's Points. A foot that pivots on one of them is not sliding."""
    heights = places[..., 1] - ground
    # Rigs put a sole's Points at different heights, so each is judged by its own lowest.
    soles = heights.min(axis=0).clip(min=0)
    touching = (heights <= soles + THRESHOLDS["contact_height"]) & (soles <= _HIGHEST_SOLE)
    steps = np.linalg.norm(np.diff(places[..., ::2], axis=0), axis=-1)
    slips = np.where(touching[:-1] & touching[1:], steps, np.inf).min(axis=1)
    return [
        {
            "role": role,
            "start_frame": first + start,
            "end_frame": first + stop,
            "distance": round(distance, 2),
        }
        for start, stop in _runs(np.isfinite(slips) & (slips > THRESHOLDS["slide_per_frame"]))
        if (distance := float(slips[start:stop].sum())) > THRESHOLDS["slide_distance"]
    ]


def sudden_jumps(places: Any, names: list[str], first: int) -> list[Finding]:
    """Steps far longer than those around them. Motion that is fast throughout has none."""
    steps = np.linalg.norm(np.diff(places, axis=0), axis=-1)
    if len(steps) < 3:
        return []
    padded = np.pad(steps, ((2, 2), (0, 0)), mode="reflect")
    usual = np.median([padded[shift : shift + len(steps)] for shift in (0, 1, 3, 4)], axis=0)
    is_jump = (steps > THRESHOLDS["jump_distance"]) & (steps > THRESHOLDS["jump_ratio"] * usual)
    jumps = np.where(is_jump, steps, 0)
    return [
        {
            "start_frame": first + step,
            "end_frame": first + step + 1,
            "distance": round(float(jumps[step].max()), 2),
            "point": names[jumps[step].argmax()],
            "point_count": int(is_jump[step].sum()),
        }
        for step in np.flatnonzero(is_jump.any(axis=1)).tolist()
    ]


def _runs(mask: Any) -> Iterator[tuple[int, int]]:
    """Each stretch of True, as its start and the index after its end."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return zip(edges[::2], edges[1::2], strict=True)
