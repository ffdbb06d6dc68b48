"""Flaws in a motion, from positions alone: frames by Points by xyz, in cm from the ground."""

from typing import Any

import numpy as np

from .motion.body import EXTRA, Body
from .motion.contacts import BALL_HEIGHT, HEEL_HEIGHT, SPEED, floors, plants
from .motion.cycles import NO_TRAVEL, travel_between
from .motion.rotations import dot, length, rotate, unit
from .motion.signals import blurred, runs
from .motion.smoothing import jitter as tremor_of

Finding = dict[str, Any]

THRESHOLDS = {
    "penetration_depth": 0.5,
    "contact_height": BALL_HEIGHT,
    "heel_contact_height": HEEL_HEIGHT,
    "contact_speed": SPEED,
    "slide_per_frame": 0.02,
    "slide_distance": 1.0,
    "jump_distance": 5.0,
    "jump_ratio": 3.0,
    "jitter_distance": 0.15,
    "backward_degrees": 5.0,
    "seam_distance": 0.5,
}
_JITTER_RADIUS = 5
_SHARE_OF_REVERSALS = 0.7


def ground_penetration(
    body: Body | None, places: Any, names: list[str], first: int
) -> list[Finding]:
    depths = -places[..., 1] * (np.isfinite(floors(body)) if body else 1)
    found = []
    for start, stop in runs(depths.max(axis=1) > THRESHOLDS["penetration_depth"]):
        frame, point = np.unravel_index(depths[start:stop].argmax(), depths[start:stop].shape)
        found.append(
            {
                **_frames(first, start, stop),
                "deepest_frame": first + start + int(frame),
                "depth": round(float(depths[start + frame, point]), 2),
                "point": names[point],
            }
        )
    return found


def foot_sliding(body: Body, places: Any, fps: float, first: int) -> list[Finding]:
    """The frames are those of the plant in which the foot moves."""
    found = []
    for plant in plants(body, places, fps):
        if plant.slide > THRESHOLDS["slide_distance"]:
            steps = length(np.diff(plant.path, axis=0))[:, 0]
            moving = np.flatnonzero(steps >= min(THRESHOLDS["slide_per_frame"], steps.max() / 2))
            frames = _frames(first + plant.start, moving[0], moving[-1] + 2)
            found.append({"role": plant.role, **frames, "distance": round(plant.slide, 2)})
    return found


def jitter(places: Any, names: list[str], first: int) -> list[Finding]:
    """A lasting tremor. Fast motion and impacts are rough too, but do not keep turning about."""
    if len(places) <= _JITTER_RADIUS + 3:
        return []
    jerks = np.diff(places, 3, axis=0)
    reverses = np.pad(dot(jerks[:-1], jerks[1:])[..., 0] < 0, [(2, 2), (0, 0)])
    windows = np.lib.stride_tricks.sliding_window_view(
        np.pad(tremor_of(places), [(_JITTER_RADIUS,) * 2, (0, 0)], "reflect"),
        2 * _JITTER_RADIUS + 1,
        axis=0,
    )
    sizes = np.median(windows, axis=-1) * (
        blurred(reverses, 2 * _JITTER_RADIUS) > _SHARE_OF_REVERSALS
    )
    shakes = sizes > THRESHOLDS["jitter_distance"]
    return [
        {
            **_frames(first, start, stop),
            "distance": round(float(sizes[start:stop].max()), 2),
            "point": names[sizes[start:stop].max(axis=0).argmax()],
            "point_count": int(shakes[start:stop].any(axis=0).sum()),
        }
        for start, stop in runs(shakes.any(axis=1))
        if stop - start > _JITTER_RADIUS + 2
    ]


def bent_backwards(body: Body, places: Any, first: int) -> list[Finding]:
    """Elbows and knees that close the other way about the hinge that their bend Point shows."""
    found = []
    for role, limb in body.limbs.items():
        bend, middle = body.parts[limb.lower].points.get(EXTRA), body.mains[limb.lower]
        if (
            bend is None
            or abs(side := unit(body.rest[bend] - body.rest[middle]) @ limb.hinge) < 0.5
        ):
            continue
        upper, lower = unit(np.diff(places[:, body.mains[list(limb[:3])]], axis=1)).swapaxes(0, 1)
        hinge = np.sign(side) * unit(places[:, bend] - places[:, middle])
        sine = dot(np.cross(lower, upper), hinge)
        degrees = np.degrees(np.arctan2(sine, dot(upper, lower)))[:, 0]
        found += [
            {
                "role": role.replace("hand", "elbow").replace("foot", "knee"),
                **_frames(first, start, stop),
                "degrees": round(float(degrees[start:stop].max()), 1),
            }
            for start, stop in runs(degrees > THRESHOLDS["backward_degrees"])
        ]
    return found


def loop_seam(body: Body | None, places: Any, names: list[str], first: int) -> list[Finding]:
    """The last frame should be the first again, carried by the travel, and as fast."""
    travel = travel_between(body, places[0], places[-1]) if body else NO_TRAVEL
    gaps, kink = length(travel.of(places[0]) - places[-1])[:, 0], 0.0
    if len(places) > 3:
        kinks = places[-1] - places[-2] - rotate(travel.turn, places[1] - places[0])
        # A change of speed that the Point has elsewhere in the cycle too is no seam.
        usual = 2 * length(np.diff(places, 2, axis=0)).max(axis=0)
        kink = float((length(kinks) * (length(kinks) > usual)).max())
    if max(gaps.max(), kink) <= THRESHOLDS["seam_distance"]:
        return []
    sizes = {"distance": round(float(gaps.max()), 2), "speed_change": round(kink, 2)}
    return [{**_frames(first, 0, len(places)), **sizes, "point": names[gaps.argmax()]}]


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


def size(finding: Finding) -> float:
    """For telling the worst of one kind."""
    return float(
        next(finding[name] for name in ("distance", "depth", "degrees") if name in finding)
    )


def _frames(first: int, start: int, stop: int) -> Finding:
    return {"start_frame": first + int(start), "end_frame": first + int(stop) - 1}
