"""When a foot is on the ground, and how far it slides there. The ground is at height zero."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .body import AIM, Body, Limb
from .rotations import LEVEL, Array, length
from .signals import blurred, each, either, runs, speeds

HEEL_HEIGHT, BALL_HEIGHT = 3.0, 5.0
"""A captured floor is uneven by some centimetres."""
SPEED, SHARE_OF_PELVIS_SPEED = 25.0, 0.2
"""In cm a second. The faster a body goes, the faster its planted feet creep."""
SHORTEST_S = 0.1

_ON_THE_GROUND = 1.0
_LEVEL_SPEED, _RISE_SPEED = 2.0, 30.0
_LIFTED = 2.0
_HIGHEST_SOLE = 12.0


class Foot(NamedTuple):
    """A leg and its Points. With no toe joint, the tip of the foot stands in for the ball."""

    role: str
    leg: Limb
    heel: int
    ball: int
    toe: int | None
    """A part."""
    sole: list[int]
    tips: list[int]
    """Those of the sole that the toe turns."""


class Plant(NamedTuple):
    """A run of frames in all of which the heel or the ball is down."""

    role: str
    start: int
    path: Array
    """By frame, how far the foot has slid since the first."""

    @property
    def slide(self) -> float:
        return float(length(self.path).max())


def feet_of(body: Body) -> list[Foot]:
    feet = []
    for role, leg in body.limbs.items():
        if role.endswith("foot"):
            slots = body.roles[role]
            heel = slots.get("heel", slots["center"])
            ball = slots.get("toe", slots.get("toe_direction", heel))
            toe = int(body.owners[ball]) if "toe" in slots else None
            sole = {heel, *(point for slot, point in slots.items() if slot != "center")}
            tips = [point for point in sorted(sole - {ball}) if body.owners[point] == toe]
            feet.append(Foot(role, leg, heel, ball, toe, sorted(sole), tips))
    return feet


def floors(body: Body) -> Array:
    """By Point, its height when it touches the ground: for a sole's, that of the rest pose.

    A Point that stands beside the body, to turn a bone, never does.
    """
    found = np.full(len(body.rest), -np.inf)
    found[[*body.mains, *(part.points[AIM] for part in body.parts if AIM in part.points)]] = 0
    for foot in feet_of(body):
        own = body.rest[foot.sole, 1]
        found[foot.sole] = own if -0.5 < own.min() < _HIGHEST_SOLE else own - own.min()
    return found


def heights(body: Body, points: Array) -> Array:
    """By frame and Point, above its floor."""
    above: Array = points[..., 1] - floors(body)
    return above


def skimming(body: Body, points: Array, foot: Foot, fps: float) -> Array:
    """By frame, whether the heel and whether the ball is low and slow."""
    pins = [foot.heel, foot.ball]
    pace = fps * speeds(points[:, pins] * LEVEL)
    pelvis = blurred(speeds(points[:, body.mains[0]] * LEVEL), round(fps / 10))
    is_slow = pace < SPEED + SHARE_OF_PELVIS_SPEED * fps * pelvis[:, None]
    found: Array = is_slow & (heights(body, points)[:, pins] < (HEEL_HEIGHT, BALL_HEIGHT))
    return found


def touching(body: Body, points: Array, foot: Foot, fps: float) -> Array:
    """By frame, whether the heel and whether the ball is down: low and slow for a while."""
    height = heights(body, points)[:, [foot.heel, foot.ball]]
    rising = fps * speeds(height[..., None])
    is_down = skimming(body, points, foot, fps)
    is_down &= (height < _ON_THE_GROUND) | (rising < _RISE_SPEED)
    # No swing is as flat and as level as a foot that is dragged, which can go at any pace.
    is_dragged = each((np.abs(height) < _ON_THE_GROUND) & (rising < _LEVEL_SPEED))
    is_down |= _lasting(is_dragged[:, None], 1.5 * SHORTEST_S * fps)
    is_down[1:-1] |= is_down[:-2] & is_down[2:]  # One frame of noise ends no contact.
    for column, own in zip(is_down.T, height.T, strict=True):
        for start, stop in runs(column):  # A slow step begins and ends above where the foot rests.
            resting = np.flatnonzero(own[start:stop] < np.median(own[start:stop]) + _LIFTED)
            column[start : start + resting[0]] = column[start + resting[-1] + 1 : stop] = False
    return _lasting(is_down, min(SHORTEST_S * fps, len(points)))


def drift(points: Array, foot: Foot, down: Array) -> Array:
    """How far the foot has slid by each frame. Turning on its heel or ball is not sliding."""
    pins = points[:, [foot.heel, foot.ball]] * LEVEL
    steps = np.diff(pins, axis=0, prepend=pins[:1])
    held = down & np.concatenate([down[:1], down[:-1]])
    # Of two that are down, the one that moves less around then is the pivot.
    paces = length(blurred(steps, 2))[..., 0]
    on_heel = held[:, 0] & (~held[:, 1] | (paces[:, 0] < paces[:, 1]))
    slid: Array = np.where(on_heel[:, None], steps[:, 0], steps[:, 1]).cumsum(axis=0)
    return slid


def plants(body: Body, points: Array, fps: float) -> Iterator[Plant]:
    for foot in feet_of(body):
        down = touching(body, points, foot, fps)
        slid = drift(points, foot, down)
        for start, stop in runs(either(down)):
            yield Plant(foot.role, start, slid[start:stop] - slid[start])


def _lasting(masks: Array, frames: float) -> Array:
    kept = masks.copy()
    for column in kept.T:
        for start, stop in runs(column):
            column[start:stop] = stop - start >= round(frames)
    return kept
