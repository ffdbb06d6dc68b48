"""Everything that is known about a character before it is in a scene."""

import functools
from typing import NamedTuple

import numpy as np

from ..geometry import Array, about, cross, dot, length, rotate, unit
from . import anatomy, naming
from .anatomy import TWIN, Bone, stem
from .body import Body, Pose
from .skeletons import Joint, Skeleton, joints_of
from .styles import STYLES
from .template import template

TWINS = ("head", "arm_l", "arm_r", "hand_l", "hand_r", "thigh_l", "thigh_r")
_TWIN_OFFSET = np.array([0, 0, -6])


class Blueprint(NamedTuple):
    title: str
    body: Body
    joints: dict[str, Joint]
    skeleton: Skeleton
    names: dict[str, str]  # of the joints, by part
    mirrored: Array  # the signs that take a joint's Euler angles to its partner's
    template: str
    t_points: Array
    t_joints: tuple[Array, Array]  # global positions and rotations


def blueprint_of(rig: str, joint_names: dict[str, str] | None, twin: str) -> Blueprint:
    if rig not in STYLES:
        raise ValueError(f"the rig is one of {', '.join(STYLES)}, not {rig!r}")
    if twin and twin not in TWINS:
        raise ValueError(f"the twin is one of {', '.join(TWINS)}, not {twin!r}")
    if not STYLES[rig].pose and (twin or joint_names):
        raise ValueError(f"the {rig} rig has no body parts to name or repeat; choose a humanoid")
    given = () if joint_names is None else tuple(naming.check_map(joint_names).items())
    return _blueprint(rig, given, twin)


@functools.lru_cache(maxsize=32)
def _blueprint(rig: str, named: tuple[tuple[str, str], ...], twin: str) -> Blueprint:
    style, given = STYLES[rig], dict(named)
    lacking = naming.lacking(given) if given else ()
    body = Body(anatomy.humanoid(style.pose, lacking) if style.pose else anatomy.snake())
    joints = joints_of(body, style)
    if twin:
        body, joints = _with_twin(body.bones, joints, twin)
    skeleton, names = Skeleton(body, joints), naming.joint_names(joints, style, given)
    t_pose = _t_pose(body)
    return Blueprint(
        "Character" if given else style.title,
        body,
        joints,
        skeleton,
        names,
        -np.array(style.axes.mirrored),
        # Quick Rigging made neither a rig that is no humanoid nor one with a part too many.
        template(joints, names, body.bones) if style.pose and not twin else "",
        t_pose.points[0],
        skeleton.with_straight_fingers(t_pose),
    )


def _with_twin(
    bones: dict[str, Bone], joints: dict[str, Joint], top: str
) -> tuple[Body, dict[str, Joint]]:
    """A part and all beneath it a second time, a little further back."""
    bones, joints = dict(bones), dict(joints)

    def twin_or_same(parent: str) -> str:
        return TWIN + parent if TWIN + parent in joints else parent

    for part, joint in list(joints.items()):
        if part == top or TWIN + joint.parent in joints:
            position = joint.position + _TWIN_OFFSET
            joints[TWIN + part] = joint._replace(
                parent=twin_or_same(joint.parent), position=position
            )
            if bone := bones.get(part):
                points = {kind: place + _TWIN_OFFSET for kind, place in bone.points.items()}
                bones[TWIN + part] = bone._replace(parent=twin_or_same(bone.parent), points=points)
    return Body(bones), joints


def _t_pose(body: Body) -> Pose:
    """The rest pose with the arms stretched out sideways."""
    points = body.rest.copy()
    for limb, (root, middle, end) in enumerate(
        zip(body.roots, body.middles, body.ends, strict=True)
    ):
        if stem(body.parts[root]) != "arm":
            continue
        shoulder = body.rest[root]
        outwards = np.array([np.sign(shoulder[0]), 0, 0])
        for bone, tip in ((root, end), (end, body.index[body.parts[end], anatomy.DIRECTION])):
            pivot, line = points[bone].copy(), unit(points[tip] - points[bone])
            turn = about(cross(line, outwards), np.arccos(dot(line, outwards)[0]))
            own = body.ancestry[body.owners, middle if bone == root else end] > 0
            points[own] = pivot + rotate(turn, points[own] - pivot)
        points[own] += outwards * (body.reach[limb] - length(points[end] - shoulder))
    return body.solve(points[None], np.zeros((1, len(body.parts)), bool))
