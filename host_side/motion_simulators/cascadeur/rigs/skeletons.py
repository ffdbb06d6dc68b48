"""The joints laid over a body: those that its Points drive, and free ones such as fingers."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..geometry import (
    IDENTITY,
    Array,
    basis,
    from_matrices,
    inverse,
    multiply,
    rotate,
    to_matrix,
    unit,
)
from .anatomy import ADDITIONAL, DIRECTION, MAIN, SIDES, on_side, opposite, split_side, stem
from .body import Body, Pose
from .rest_poses import RELAXED_FINGERS
from .styles import FINGERS, Style

_HAND_AXES = ("along", "palm", "curl")
# Finger: its first joint along the hand's axes, and the lengths of its segments.
_FINGER_SHAPES = {
    "thumb": ((2.2, 1.2, -2.3), (4.0, 3.0, 2.4)),
    "index": ((8.6, 0.0, -2.6), (4.0, 2.5, 2.0)),
    "middle": ((8.8, -0.3, -0.5), (4.4, 2.8, 2.1)),
    "ring": ((8.3, 0.0, 1.4), (4.1, 2.6, 2.0)),
    "pinky": ((7.5, 0.5, 3.1), (3.3, 1.9, 1.8)),
}
_METACARPAL_SHARE = 0.35


class Joint(NamedTuple):
    parent: str
    position: Array  # at rest, in the world
    frame: Array  # likewise; its columns are the joint's axes
    track: str
    loose: bool = False  # its position is authored
    curl: Array | None = None  # of a finger segment: the local axis that it closes about


def joints_of(body: Body, style: Style) -> dict[str, Joint]:
    """Every joint by part, parents first."""
    joints: dict[str, Joint] = {}
    for (part, bone), frame in zip(body.bones.items(), body.frames, strict=True):
        if split_side(part)[1] == "r":
            joints[part] = _mirrored(joints[opposite(part)], style)
        else:
            axes = _hand_frame(body) @ _axes(style.axes.fingers) if part == "hand_l" else frame
            joints[part] = Joint(bone.parent, bone.points[MAIN], axes, bone.track)
    if style.pose:
        for part, joint in _left_fingers(body, style):
            joints[part], joints[opposite(part)] = joint, _mirrored(joint, style)
    _add_extras(joints, style)
    ordered: dict[str, Joint] = {}

    def add_children(parent: str) -> None:
        for part, joint in joints.items():
            if joint.parent == parent:
                ordered[part] = joint
                add_children(part)

    add_children("")
    return ordered


def _mirrored(joint: Joint, style: Style) -> Joint:
    flip, signs = SIDES["r"], np.array(style.axes.mirrored)
    return joint._replace(
        parent=opposite(joint.parent),
        position=joint.position * flip,
        frame=flip[:, None] * joint.frame * signs,
        track=on_side(joint.track, "r"),
        curl=None if joint.curl is None else -signs * joint.curl,
    )


def _hand_frame(body: Body) -> Array:
    """Its columns are the left hand's `_HAND_AXES`. The curl axis runs away from the thumb."""
    points = body.bones["hand_l"].points
    aimed = basis(points[DIRECTION] - points[MAIN], points[MAIN] - points[ADDITIONAL])
    along, curl, back = aimed.T
    return np.array([along, -back, curl]).T


def _left_fingers(body: Body, style: Style) -> Iterator[tuple[str, Joint]]:
    wrist, hand = body.bones["hand_l"].points[MAIN], _hand_frame(body)
    for finger in FINGERS:
        knuckle, lengths = _FINGER_SHAPES[finger]
        axes = _axes(style.axes.thumb if finger == "thumb" else style.axes.fingers)
        parent, position, frame = "hand_l", wrist + hand @ knuckle, hand
        if style.metacarpals and finger != "thumb":
            base = wrist + _METACARPAL_SHARE * (position - wrist)
            yield (part := f"{finger}_metacarpal_l"), Joint(parent, base, hand @ axes, "Fingers_L")
            parent = part
        for segment, length in enumerate(lengths, 1):
            frame = frame @ to_matrix(unit(np.array(RELAXED_FINGERS[f"{finger}{segment}"])))
            part = f"{finger}{segment}_l"
            yield part, Joint(parent, position, frame @ axes, "Fingers_L", curl=axes[2])
            parent, position = part, position + length * frame[:, 0]
        if style.finger_tips:
            yield f"{finger}4_l", Joint(parent, position, frame @ axes, "Fingers_L")


def _axes(names: tuple[str, str, str]) -> Array:
    """A joint's axes as columns, in terms of `_HAND_AXES`."""
    units = dict(zip(_HAND_AXES, np.eye(3), strict=True))
    return np.array([-units[name[1:]] if name[0] == "-" else units[name] for name in names]).T


def _add_extras(joints: dict[str, Joint], style: Style) -> None:
    world = Joint("", np.zeros(3), np.eye(3), "Pelvis")
    for left, extra in style.extras.items():
        for side in SIDES if split_side(left)[1] else "l":
            parent, towards = on_side(extra.parent, side), on_side(extra.towards, side)
            if {parent, towards} - {"", *joints}:
                continue
            above = joints.get(parent, world)
            way = joints.get(towards, above).position - above.position
            position = above.position + extra.share * way + extra.offset * SIDES[side]
            part = on_side(left, side)
            joints[part] = Joint(parent, position, above.frame, above.track, extra.loose)
            for child in joints.keys() & extra.adopts:
                joints[child] = joints[child]._replace(parent=part)


class Skeleton:
    """Poses every joint from the solved body and the free joints' own values."""

    def __init__(self, body: Body, joints: dict[str, Joint]) -> None:
        parts = list(joints)
        self.driven = np.array([parts.index(part) for part in body.parts])
        self.free = np.setdiff1d(np.arange(len(parts)), self.driven)
        # Index -1 is the world, which `pose` keeps after the last joint.
        self._parents = np.array(
            [parts.index(j.parent) if j.parent else -1 for j in joints.values()]
        )
        places = np.array([*(joint.position for joint in joints.values()), np.zeros(3)])
        turns = from_matrices(np.array([*(joint.frame for joint in joints.values()), np.eye(3)]))
        back = inverse(turns[self._parents])
        self.rest_positions = rotate(back, places[:-1] - places[self._parents])
        self.rest_rotations = multiply(back, turns[:-1])
        self._rest_turns = turns[self.driven]
        self._straight = [
            index
            for index, part in enumerate(parts)
            if joints[part].curl is not None and stem(part)[-1] != "1"
        ]
        depths = dict.fromkeys(["", *body.parts], 0)
        for part, joint in joints.items():
            depths.setdefault(part, depths[joint.parent] + 1)
        depth = np.array([depths[part] for part in parts])
        self._levels = [np.flatnonzero(depth == level) for level in range(1, depth.max() + 1)]

    def pose(
        self, origins: Array, turns: Array, local_position: Array, local_rotation: Array
    ) -> tuple[Array, Array]:
        """Global positions and rotations. Fills in the driven joints' local values."""
        shape = len(origins), len(self._parents) + 1
        position, rotation = np.zeros((*shape, 3)), np.tile(IDENTITY, (*shape, 1))
        position[:, self.driven] = origins
        rotation[:, self.driven] = multiply(turns, self._rest_turns)
        for level in self._levels:
            above = self._parents[level]
            turn = rotation[:, above]
            position[:, level] = position[:, above] + rotate(turn, local_position[:, level])
            rotation[:, level] = multiply(turn, local_rotation[:, level])
        above = self._parents[self.driven]
        back = inverse(rotation[:, above])
        local_position[:, self.driven] = rotate(back, origins - position[:, above])
        local_rotation[:, self.driven] = multiply(back, rotation[:, self.driven])
        return position[:, :-1], rotation[:, :-1]

    def with_straight_fingers(self, pose: Pose) -> tuple[Array, Array]:
        """As `pose`, on one frame, with the other free joints at rest."""
        rotations = self.rest_rotations.copy()
        rotations[self._straight] = IDENTITY
        origins, turns = pose.points[:, : len(self.driven)], from_matrices(pose.turns)
        places, turns = self.pose(origins, turns, self.rest_positions[None].copy(), rotations[None])
        return places[0], turns[0]
