"""Poses carried from one body to another, or to the other side of the same."""

from collections.abc import Collection

import numpy as np

from .body import AIM, EXTRA, MAIN, Body, Pose
from .cycles import NO_TRAVEL, Travel
from .rotations import LEVEL, UP, Array, about, basis, best_fit, heading, inverse, length, rotate

_FLIP = np.diag([-1.0, 1.0, 1.0])
_SAME_PLACE = 2.0
_TRUNK = {"pelvis": ["pelvis"], "chest": ["stomach", "chest"], "head": ["neck", "head"]}
_LIMB_PARTS = {
    "elbow": ("arm", "forearm"),
    "hand": ("arm", "forearm", "hand"),
    "knee": ("thigh", "calf"),
    "foot": ("thigh", "calf", "foot", "toe"),
}


def opposite(part: str) -> str:
    return part[:-2] + {"_l": "_r", "_r": "_l"}.get(part[-2:], part[-2:])


def mirrored(body: Body, points: Array, place: Array, facing: Array) -> Array:
    """Left for right, across the upright plane through `place` that is ahead of `facing`."""
    flip, pose = facing @ _FLIP @ facing.T, body.pose_of(points)
    partners = counterparts(body, body, is_mirrored=True)
    image = Pose(place + rotate(flip, pose.pelvis - place), flip @ pose.turns[:, partners] @ _FLIP)
    for limb in body.limbs.values():  # The two sides may differ a little in length.
        end = points[:, body.mains[partners[limb.end]]]
        body.reach_for(image, limb, place + rotate(flip, end - place))
    return body.points_of(image)


def retargeted(source: Body, points: Array, target: Body) -> Array:
    """Bones keep their directions, and steps grow with the legs, so that planted feet stay so."""
    pose, shared = source.pose_of(points), counterparts(source, target)
    turns = pose.turns[:, shared] @ _axes(source)[shared] @ inverse(_axes(target))
    for index, part in enumerate(target.parts):
        if part.name not in source.index:
            turns[:, index] = turns[:, part.parent]
    result = Pose(pose.pelvis.copy(), turns)
    if len(source.legs) == len(target.legs) > 0:
        _stand(source, points, target, result)
    return target.points_of(result)


def point_pairs(source: Body, target: Body, is_mirrored: bool = False) -> dict[int, int]:
    """For each of the target's Points that has one, the source's of the same part and kind."""
    return {
        point: other
        for part in target.parts
        if (name := opposite(part.name) if is_mirrored else part.name) in source.index
        for kind, point in part.points.items()
        if (other := source.parts[source.index[name]].points.get(kind)) is not None
    }


def order_if_alike(source: Body, target: Body) -> list[int] | None:
    """For bodies of one shape, the source's Points in the target's order."""
    order = [other for _, other in sorted(point_pairs(source, target).items())]
    if len(order) < len(target.rest):
        return None
    shift = (target.rest - source.rest[order]) - (target.rest - source.rest[order])[0] * LEVEL
    return order if np.abs(shift).max() < 0.01 else None


def placement(body: Body, moved: Array, present: Array) -> Travel:
    """What takes one frame's Points to where another's stand and face."""
    feet = np.logical_or.reduce([body.points_below(leg.end) for leg in body.legs])
    if body.legs and length(moved - present)[feet].max() < _SAME_PLACE:
        return NO_TRAVEL  # It stands there already, though its hips may sway.
    if body.legs:  # In the same stance the feet stay planted, wherever the hips are.
        own, goal = moved[feet], present[feet]
        turn = about(UP, heading(best_fit(own - own.mean(axis=0), goal - goal.mean(axis=0))))
        by_feet = Travel(turn, (goal.mean(axis=0) - turn @ own.mean(axis=0)) * LEVEL)
        if length(by_feet.of(moved) - present)[feet].max() < _SAME_PLACE:
            return by_feet
    (start, end), (facing, then) = body.stance(np.array([moved, present]))
    turn = then @ inverse(facing)
    return Travel(turn, end - turn @ start)


def parts_of(body: Body, roles: Collection[str]) -> list[int]:
    """Those that give these roles their pose. A hand or foot stands for its whole limb."""
    names = [f"clavicle_{side}" for side in "lr"] if "chest" in roles else []
    for role in roles:
        side, _, kind = role.partition("_")
        names += [f"{part}_{side[0]}" for part in _LIMB_PARTS[kind]] if kind else _TRUNK[role]
    return [body.index[name] for name in names if name in body.index]


def combined(body: Body, points: Array, others: Array, parts: list[int]) -> Array:
    """`points`, with those parts bent as in `others`. A foot whose leg is left out stays."""
    pose, other = body.pose_of(points), body.pose_of(others)
    result = Pose((other if 0 in parts else pose).pelvis, np.empty_like(pose.turns))
    result.turns[:, 0] = (other if 0 in parts else pose).turns[:, 0]
    for index, parent in enumerate(body.parents[1:], 1):
        own = (other if index in parts else pose).turns
        result.turns[:, index] = result.turns[:, parent] @ inverse(own[:, parent]) @ own[:, index]
    for leg in body.legs:
        if leg.upper not in parts:
            result.turns[:, body.below[leg.upper]] = pose.turns[:, body.below[leg.upper]]
            body.reach_for(result, leg, points[:, body.mains[leg.end]])
    found = body.points_of(result)
    return np.where(length(found - body.points_of(pose)) < 0.01, points, found)


def counterparts(source: Body, target: Body, is_mirrored: bool = False) -> list[int]:
    """For each of the target's parts, the source's of that name, or else its parent's."""
    found: list[int] = []
    for part in target.parts:
        name = opposite(part.name) if is_mirrored else part.name
        found.append(source.index[name] if name in source.index else found[part.parent])
    return found


def _axes(body: Body) -> Array:
    """By part, a rotation at rest that means the same on any body. Limbs rest in many ways."""
    axes = np.tile(np.eye(3), (len(body.parts), 1, 1))
    for role, limb in body.limbs.items():
        axes[[limb.upper, limb.lower]] = body.rest_axes(limb)
        own = body.parts[limb.end].points
        if role.endswith("hand") and own.keys() >= {AIM, EXTRA}:
            axes[limb.end] = basis(*(body.rest[[own[AIM], own[EXTRA]]] - body.rest[own[MAIN]]))
    return axes


def _stand(source: Body, points: Array, target: Body, pose: Pose) -> None:
    """Place the pelvis and the feet of `pose`, in place."""
    pairs = list(zip(source.legs, target.legs, strict=True))
    ratio = sum(target.bones(b).sum() for _, b in pairs) / sum(
        source.bones(a).sum() for a, _ in pairs
    )
    ankles = [(source.mains[a.end], target.mains[b.end]) for a, b in pairs]
    lift = UP * np.mean([target.rest[b, 1] - ratio * source.rest[a, 1] for a, b in ankles])
    hips = points[:, source.mains[[a.upper for a, _ in pairs]]].mean(axis=1) * ratio + lift
    pose.pelvis[:] += hips - target.origins(pose)[:, [b.upper for _, b in pairs]].mean(axis=1)
    goals = [points[:, a] * ratio + lift for a, _ in ankles]
    target.lower_to(pose, goals)
    for goal, leg in zip(goals, target.legs, strict=True):
        target.reach_for(pose, leg, goal)
