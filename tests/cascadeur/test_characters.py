"""Reading characters' poses and skeletons."""

import pytest

from tests.cascadeur.actor import OFFSET, UP, Actor

pytestmark = pytest.mark.rigs


@pytest.mark.rigs("cascy", only=True)
def test_a_whole_cascy_pose_fits_one_reply_and_matches_the_scene(shot):
    pose = Actor(shot).ok("get_character_pose", frame=15)
    assert (len(pose["joints"]), len(pose["pose"]), "omitted" in pose) == (66, 43, False)
    [hand] = (joint for joint in pose["joints"].values() if joint["name"] == "hand_l")
    assert hand["global"]["position"] == pytest.approx(shot.artist("value", "hand_l", 15), abs=1e-4)


def test_a_pose_s_pages_hold_every_joint(actor):
    joints, offset = {}, 0
    while offset is not None:
        page = actor.ok("get_character_pose", frame=15, offset=offset)
        joints |= page["joints"]
        offset = page.get("next_offset")
    assert len(joints) == actor.joint_count


def test_the_skeleton_s_pages_add_up(cascadeur):
    actor = Actor(cascadeur.shot(frames=401))
    gathered = {"joints": [], "rig_objects": [], "bindings": [], "constraints": []}
    for page in actor.pages("get_character_skeleton", include_track_sections=False):
        for part, items in gathered.items():
            items += page[part]
    assert len({joint["id"] for joint in gathered["joints"]}) == len(gathered["joints"])
    assert len(gathered["joints"]) == actor.joint_count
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
