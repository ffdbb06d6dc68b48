"""Roles on any humanoid, and what other rigs are told."""

import hashlib
import json

import numpy as np
import pytest

from motion_cascadeur.character_arguments import SLOTS
from tests.cascadeur.actor import OFFSET, UP, Actor
from tests.cascadeur.joint_names import LIMBS, MAPS
from tests.sampling import sampled

MAIN, EXTRA, AIM = "_MainPoint", "_AdditionalPoint", "_DirectionPoint"


def wanted_points():
    """Role, then slot, then the part and the kind of its Point."""
    roles = {
        "pelvis": {"center": ("pelvis", MAIN), "orientation": ("pelvis", EXTRA)},
        "chest": {"waist": ("stomach", MAIN), "waist_orientation": ("stomach", EXTRA)}
        | {"center": ("chest", MAIN), "orientation": ("chest", EXTRA)},
        "head": {"neck": ("neck", MAIN), "neck_orientation": ("neck", EXTRA)}
        | {"center": ("head", MAIN), "direction": ("head", AIM), "orientation": ("head", EXTRA)},
    }
    for side in ("left", "right"):
        collar, arm, forearm, hand, thigh, calf, foot, toe, _ = (f"{p}_{side[0]}" for p in LIMBS)
        roles["pelvis"][f"{side}_hip"] = thigh, MAIN
        roles["chest"] |= {f"{side}_clavicle": (collar, MAIN), f"{side}_shoulder": (arm, MAIN)}
        roles["chest"][f"{side}_clavicle_orientation"] = collar, EXTRA
        roles[f"{side}_hand"] = {"center": (hand, MAIN), "direction": (hand, AIM)}
        roles[f"{side}_hand"]["orientation"] = hand, EXTRA
        roles[f"{side}_elbow"] = {"center": (forearm, MAIN), "bend": (forearm, EXTRA)}
        roles[f"{side}_knee"] = {"center": (calf, MAIN), "bend": (calf, EXTRA)}
        roles[f"{side}_foot"] = {"center": (foot, MAIN), "heel": (foot, "_Self0Point")}
        roles[f"{side}_foot"] |= {"toe": (toe, MAIN), "toe_direction": (toe, AIM)}
        roles[f"{side}_foot"]["toe_orientation"] = toe, EXTRA
    return roles


def assert_maps(actor, names, prefix=""):
    """Each role has the joint, and each slot the Point, that the map of names gives it."""
    semantics = actor.ok("get_rig_semantics")
    assert list(semantics["roles"]) == list(SLOTS) and not semantics["unmapped_points"]
    for role, slots in wanted_points().items():
        found = semantics["roles"][role]
        assert found["joint_state"]["name"] == prefix + names[slots["center"][0]]
        if "toe_l" not in names:
            slots = {s: (p.replace("toe", "foot"), k) for s, (p, k) in slots.items() if s != "toe"}
        points = {slot: own["name"] for slot, own in found["controls"].items()}
        assert points.keys() == {slot for slot, (part, _) in slots.items() if part in names}
        for slot, point in points.items():
            part, kind = slots[slot]
            assert kind in point and point.replace(kind, "") == prefix + names[part]
    return semantics


@pytest.mark.parametrize("template", ["yes", "no"])
def test_every_real_skeleton_maps(cascadeur, oracle, template):
    cascadeur.switch("template", template)
    for names in oracle("cascadeur-rigs.json")["joint_names"].values():
        actor = Actor(cascadeur.shot(joint_names=names, frames=2, props=False))
        source = assert_maps(actor, names)["roles_from"]
        assert source == ("template" if template == "yes" else "structure")
        hands = actor.ok("get_hand_pose", frame=0)
        assert [len(hands["curl_axes"][side]) for side in ("left", "right")] == [15, 15]


@pytest.mark.parametrize(
    ("names", "template", "rig"),
    sampled(
        [(n, t, r) for n in MAPS for t in ("yes", "no") for r in ("cascy", "quinn", "manny")],
        [*((names, "no", "cascy") for names in MAPS), ("numbered", "yes", "quinn")],
    ),
)
def test_names_never_seen_map_and_take_edits(cascadeur, names, template, rig):
    cascadeur.switch("template", template)
    actor = Actor(cascadeur.shot(joint_names=MAPS[names], rig=rig))
    assert_maps(actor, MAPS[names])
    height = actor.pose(10)["right_hand"]["center"][1]
    actor.ok(OFFSET, frames=[10], offsets=UP)
    assert actor.pose(10)["right_hand"]["center"][1] == pytest.approx(height + 3, abs=0.01)


@pytest.mark.parametrize("template", ["yes", "no"])
def test_a_second_character_maps_whatever_its_facing_and_first_pose(cascadeur, template):
    cascadeur.switch("template", template)
    shot = cascadeur.shot(joint_names=MAPS["numbered"], characters=2)
    shot.artist("stand", (40, 0, 300), 180, 1)
    actor = Actor(shot, 1)
    pose = actor.ok("get_character_pose", frame=0)["pose"]
    upside_down = {
        key: {"position": np.multiply(own["position"], (-1, -1, 1)).tolist()}
        for key, own in pose.items()
    }
    actor.ok("set_character_pose", frame=0, pose=upside_down)
    shot.artist("rename", "character1:joint0", "character1:moved")  # The rig is read anew.
    shot.artist("rename", "character1:moved", "character1:joint0")
    source = assert_maps(actor, MAPS["numbered"], "character1:")["roles_from"]
    assert source == ("template" if template == "yes" else "structure")


def test_renamed_joints_and_heels_keep_their_roles(actor, shot):
    before = actor.pose(10)
    for name, new_name in (("hand_l", "x"), ("hand_r", "hand_l"), ("x", "hand_r")):
        shot.artist("rename", name, new_name)
    shot.artist("rename", "forearm_l", "wrist_l")
    shot.artist("rename", "foot_Self0Point_l", "helper")
    assert actor.ok("get_rig_semantics")["roles_from"] == "structure"
    assert actor.pose(10) == before


def test_a_template_that_cannot_be_read_falls_back(cascadeur, actor):
    cascadeur.switch("behaviour_string", "refused")
    assert actor.ok("get_rig_semantics")["roles_from"] == "structure"


@pytest.mark.parametrize("rig", ["cascy", "ue", "mixamo"])
def test_the_fingerprint_is_the_one_that_released_pose_files_hold(cascadeur, rig):
    """As cascadeur-mcp defines it, whichever way the roles were found."""
    cascadeur.switch("template", "no")
    bare = Actor(cascadeur.shot(rig=rig)).ok("get_rig_semantics")
    cascadeur.switch("template", "yes")
    semantics = (actor := Actor(cascadeur.shot(rig=rig))).ok("get_rig_semantics")
    pages = list(actor.pages("get_character_skeleton", parts=["joints", "bindings"]))
    fields = "box_id joint main_point direction_point additional_point rigid_body limb_direction"
    identity = {
        "character_id": actor.id,
        "roles": semantics["roles"],
        "hierarchy": sorted((j["id"], j["parent_id"]) for page in pages for j in page["joints"]),
        "bindings": [{f: b[f] for f in fields.split()} for page in pages for b in page["bindings"]],
    }
    digest = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()
    assert semantics["fingerprint"] == bare["fingerprint"] == digest
    assert semantics["profile"] == f"{'cascy' if rig == 'cascy' else 'humanoid'}-points-v1"


def test_a_slot_with_no_point_is_reported_and_refused(cascadeur):
    actor = Actor(cascadeur.shot(joint_names=MAPS["bare"]))
    assert actor.ok("get_rig_semantics")["unmapped_slots"]["head"] == ["neck", "neck_orientation"]
    pose = {"left_foot": {"toe": [0, 0, 0]}}
    message = actor.refused("INCOMPLETE_SEMANTIC_PROFILE", "set_semantic_pose", frame=0, pose=pose)
    assert "left_foot.toe" in message and "toe_direction" in message


@pytest.mark.parametrize(
    ("content", "code", "says", "found"),
    [
        ({"rig": "snake"}, "UNSUPPORTED_SEMANTIC_RIG", "humanoids", None),
        ({"twin": "head"}, "AMBIGUOUS_RIG_BINDING", "head and head", "left_hand"),
        ({"twin": "arm_r"}, "AMBIGUOUS_RIG_BINDING", "forearm_r and forearm_r", "left_hand"),
        ({"twin": "hand_l"}, "AMBIGUOUS_RIG_BINDING", "hand_l and hand_l", "right_hand"),
        ({"twin": "thigh_l"}, "AMBIGUOUS_RIG_BINDING", "calf_l and calf_l", "right_foot"),
    ],
)
def test_no_humanoid_or_a_tie_is_refused_but_points_work(cascadeur, content, code, says, found):
    actor = Actor(cascadeur.shot(**content))
    message = actor.refused(code, OFFSET, frames=[0], offsets=UP)
    assert says in message and (found or "none") in message and "set_character_pose" in message
    actor.ok("set_character_pose", frame=0, pose=actor.ok("get_character_pose", frame=10)["pose"])
