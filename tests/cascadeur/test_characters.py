"""Reading characters, on Cascy and on other rigs."""

import pytest

from motion_cascadeur.character_arguments import SLOTS
from tests.cascadeur.actor import CURLED, OFFSET, UP, Actor


@pytest.mark.parametrize(
    ("rig", "profile", "waist", "chest", "elbow", "toe"),
    [
        ("cascy", "cascy", "stomach", "chest", "forearm_MainPoint_l", "toe_MainPoint_r"),
        ("ue", "humanoid", "spine_02", "spine_04", "lowerarm_MainPoint_l", "ball_MainPoint_r"),
        (
            "mixamo",
            "humanoid",
            "Spine",
            "Spine2",
            "LeftForeArm_MainPoint",
            "RightToeBase_MainPoint",
        ),
    ],
)
def test_each_kind_of_rig_maps_and_takes_edits(cascadeur, rig, profile, waist, chest, elbow, toe):
    actor = Actor(cascadeur.shot(rig=rig))
    semantics = actor.ok("get_rig_semantics")
    roles = {role: own["controls"] for role, own in semantics["roles"].items()}
    assert [(role, tuple(slots)) for role, slots in roles.items()] == list(SLOTS.items())
    slots = [
        ("chest", "waist"),
        ("chest", "center"),
        ("left_elbow", "center"),
        ("right_foot", "toe"),
    ]
    names = [roles[role][slot]["name"].removeprefix("mixamorig:") for role, slot in slots]
    assert names == [f"{waist}_MainPoint", f"{chest}_MainPoint", elbow, toe]
    assert (semantics["profile"], semantics["unmapped_slots"]) == (f"{profile}-points-v1", {})

    height = actor.pose(10)["right_hand"]["center"][1]
    actor.ok(OFFSET, frames=[10], offsets=UP)
    assert actor.pose(10)["right_hand"]["center"][1] == pytest.approx(height + 3, abs=1e-3)
    actor.ok("set_hand_pose_sequence", poses=[{"frame": 10, "hands": {"left": {"ring2": CURLED}}}])
    hands = actor.ok("get_hand_pose", frame=10)["hands"]
    assert hands["left"]["ring2"] == pytest.approx(CURLED, abs=1e-5)
    assert [len(hands[side]) for side in ("left", "right")] == [15, 15]


def test_a_slot_with_no_point_is_reported_and_refused(actor, shot):
    actor.ok("get_rig_semantics")
    shot.artist("rename", "foot_Self0Point_l", "helper")
    semantics = actor.ok("get_rig_semantics")
    assert semantics["unmapped_slots"] == {"left_foot": ["heel"]}
    assert [point["name"] for point in semantics["unmapped_points"]] == ["helper"]
    pose = {"left_foot": {"heel": [0, 0, 0]}}
    message = actor.refused("INCOMPLETE_SEMANTIC_PROFILE", "set_semantic_pose", frame=0, pose=pose)
    assert "left_foot.heel" in message and "toe_direction" in message
    actor.ok(OFFSET, frames=[10], offsets=UP)


def test_two_joints_for_one_part_are_refused_but_points_still_work(actor, shot):
    shot.artist("rename", "forearm_l", "wrist_l")
    assert "hand_l and wrist_l" in actor.refused(
        "AMBIGUOUS_RIG_BINDING", OFFSET, frames=[0], offsets=UP
    )
    actor.ok("set_character_pose", frame=0, pose=actor.ok("get_character_pose", frame=10)["pose"])


def test_names_that_contradict_the_hierarchy_are_refused(shot):
    for name, new_name in (("hand_l", "x"), ("hand_r", "hand_l"), ("x", "hand_r")):
        shot.artist("rename", name, new_name)
    assert Actor(shot).call("get_rig_semantics").error["code"] == "SEMANTIC_HIERARCHY_MISMATCH"


def test_a_whole_cascy_pose_fits_one_reply_and_matches_the_scene(shot):
    pose = Actor(shot).ok("get_character_pose", frame=15)
    assert (len(pose["joints"]), len(pose["pose"]), "omitted" in pose) == (66, 43, False)
    [hand] = (joint for joint in pose["joints"].values() if joint["name"] == "hand_l")
    assert hand["global"]["position"] == pytest.approx(shot.artist("value", "hand_l", 15), abs=1e-4)


def test_the_skeleton_s_pages_add_up(cascadeur):
    actor = Actor(cascadeur.shot(frames=401))
    gathered = {"joints": [], "rig_objects": [], "bindings": [], "constraints": []}
    for page in actor.pages("get_character_skeleton", include_track_sections=False):
        for part, items in gathered.items():
            items += page[part]
    assert len({joint["id"] for joint in gathered["joints"]}) == len(gathered["joints"]) == 66
    assert sum(own["type"] == "Point" for own in gathered["rig_objects"]) == 43
    assert (len(gathered["bindings"]), len(gathered["constraints"])) == (51, 33)
    assert [list(own) for own in actor.sections().values()] == [list(range(0, 401, 10))] * 13


def test_pose_sequences_keep_their_order_and_page(shot):
    actor, frames = Actor(shot), [30, 2, 11, 7, 0, 19, 23, 5]
    brief = actor.ok("get_semantic_pose_sequence", frames=frames)
    assert [pose["frame"] for pose in brief["poses"]] == frames
    assert list(brief["omitted"]) == ["joint_state"]
    pages = actor.pages("get_semantic_pose_sequence", frames=frames, include_joint_state=True)
    poses = [pose for page in pages for pose in page["poses"]]
    assert [(pose["frame"], len(pose["joint_state"])) for pose in poses] == [
        (f, 11) for f in frames
    ]
    some = actor.ok("get_semantic_pose_sequence", frames=frames, roles=["left_hand", "head"])
    assert list(some["poses"][7]["joint_state"]) == ["head", "left_hand"]


def test_a_stale_character_id_lists_the_right_ones(shot):
    stale = "00000000-0000-4000-8000-000000000000"
    message = shot.refused(
        "CHARACTER_NOT_FOUND", OFFSET, character_id=stale, frames=[0], offsets=UP
    )
    assert Actor(shot).id in message
