"""The axes of fingers, elbows and knees, tried on the rigs themselves."""

import math

import numpy as np
import pytest

from tests.cascadeur.actor import OFFSET, RIGS, Actor, curled
from tests.cascadeur.joint_names import MAPS
from tests.cascadeur.skeletons import turned
from tests.sampling import sampled

SIDES = ("left", "right")


def matrix(quaternion):
    w, *axis = quaternion
    return turned(axis, 2 * math.atan2(np.linalg.norm(axis), w)) if any(axis) else np.eye(3)


def unit(vector):
    return vector / np.linalg.norm(vector)


@pytest.mark.parametrize(
    ("rig", "names"),
    sampled(
        [(rig, names) for rig in (*RIGS, "mixamo") for names in (None, "numbered")],
        [*((rig, None) for rig in RIGS), ("quinn", "numbered")],
    ),
)
def test_turning_about_the_curl_axes_closes_both_hands(cascadeur, rig, names):
    cascadeur.switch("template", "no" if names else "yes")
    actor = Actor(shot := cascadeur.shot(rig=rig, joint_names=MAPS.get(names)))
    shot.artist("stand", (0, 0, 0), 70)
    read, body = actor.ok("get_hand_pose", frame=10), actor.pose(10)

    def places(side):
        joints = read["bindings"][side].items()
        return {s: np.array(shot.artist("value", own["joint_id"], 10)) for s, own in joints}

    before = {side: places(side) for side in SIDES}
    fists = {
        side: {s: curled(own, read["curl_axes"][side][s], 0.6) for s, own in segments.items()}
        for side, segments in read["hands"].items()
    }
    actor.ok("set_hand_pose_sequence", poses=[{"frame": 10, "hands": fists}])
    for side, handedness in zip(SIDES, (1, -1), strict=True):
        old, new, wrist = before[side], places(side), body[f"{side}_hand"]["center"]
        assert len(old) == 15
        assert math.dist(old["thumb1"], old["index1"]) < math.dist(old["thumb1"], old["pinky1"])
        palm = handedness * unit(np.cross(old["middle1"] - wrist, old["index1"] - old["pinky1"]))
        for finger in ("index", "middle", "ring", "pinky"):
            end = f"{finger}3"
            assert unit(new[end] - old[end]) @ palm > 0.4
            assert math.dist(new[end], wrist) < math.dist(old[end], wrist) - 0.5
        assert math.dist(new["thumb3"], old["pinky1"]) < math.dist(old["thumb3"], old["pinky1"]) - 1


@pytest.mark.rigs(*RIGS)
def test_the_curl_axes_are_those_recorded_in_the_app(actor, default_rig):
    axes = actor.ok("get_hand_pose", frame=0)["curl_axes"]
    if default_rig == "cascy":
        assert [axes[side]["index1"] for side in SIDES] == [[-1, 0, 0], [1, 0, 0]]
        assert [axes[side]["thumb1"] for side in SIDES] == [[0, 0, 1]] * 2
    else:
        assert [list(axes[side].values()) for side in SIDES] == [[[0, 0, 1]] * 15] * 2


@pytest.mark.rigs(*RIGS)
def test_a_hinge_s_axis_and_bend_direction_hold_in_any_pose(actor, shot):
    shot.artist("stand", (0, 0, 0), 130)
    hinges = actor.ok("get_rig_semantics")["hinges"]
    actor.ok(OFFSET, frames=[10], offsets={"left_foot": [0, 20, 0], "right_hand": [0, 9, 0]})
    read = actor.ok("get_semantic_pose", frame=10)
    pose = {r: {s: np.array(at) for s, at in own.items()} for r, own in read["pose"].items()}
    assert len(hinges) == 4
    for side in SIDES:
        for role, root, end in (
            (f"{side}_elbow", pose["chest"][f"{side}_shoulder"], pose[f"{side}_hand"]["center"]),
            (f"{side}_knee", pose["pelvis"][f"{side}_hip"], pose[f"{side}_foot"]["center"]),
        ):
            hinge, middle = hinges[role], pose[role]["center"]
            turn = matrix(read["joint_state"][role]["global"]["rotation_wxyz"])
            axis = unit(np.cross(middle - root, end - middle))
            assert turn @ hinge["axis"] == pytest.approx(axis, abs=0.02)
            beside = hinge["bend_point_side"] * unit(pose[role]["bend"] - middle)
            assert beside == pytest.approx(axis, abs=0.02)
            assert turn @ hinge["bend_direction"] @ unit(middle - (root + end) / 2) > 0.5


@pytest.mark.rigs
def test_a_rig_with_no_rest_pose_gives_the_same_roles_and_axes(cascadeur):
    def read(actor):
        hinges = actor.ok("get_rig_semantics")["hinges"].values()
        curls = actor.ok("get_hand_pose", frame=0)["curl_axes"].values()
        return [own["axis"] for own in hinges] + [axis for own in curls for axis in own.values()]

    cascadeur.switch("template", "no")
    wanted, actor = read(Actor(cascadeur.shot())), Actor(cascadeur.shot())
    cascadeur.artist("""
from motion_simulators.cascadeur.studio import studio
[node.behaviours.pop("TPose", None) for node in studio().active.document.nodes.values()] and None
""")
    assert np.array(read(actor)) == pytest.approx(np.array(wanted), abs=0.01)


def test_a_rig_with_no_hands_says_so(cascadeur):
    Actor(cascadeur.shot(rig="snake")).refused(
        "UNSUPPORTED_HAND_RIG",
        "set_hand_pose_sequence",
        poses=[{"frame": 0, "hands": {"left": {"index1": [1, 0, 0, 0]}}}],
    )


@pytest.mark.rigs
@pytest.mark.parametrize("frame", [10, 15])
def test_a_finger_keeps_its_winding(actor, shot, frame):
    read = actor.ok("get_hand_pose", frame=10)
    joint = read["bindings"]["left"]["index2"]["joint_id"]
    axis = np.array(read["curl_axes"]["left"]["index2"])
    wound = shot.artist("value", joint, 10, "angles") + 2 * math.pi * axis
    for key in (10, 20):
        shot.artist("set_value", joint, key, "local_rotation", wound.tolist())
    read = actor.ok("get_hand_pose", frame=10)
    further = {"left": {"index2": curled(read["hands"]["left"]["index2"], axis, 0.3)}}
    actor.ok("set_hand_pose_sequence", poses=[{"frame": frame, "hands": further}])
    angles = shot.artist("value", joint, frame, "angles")
    assert angles == pytest.approx(wound + 0.3 * axis, abs=0.01)
