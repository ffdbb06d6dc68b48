"""`cascadeur_get_scene`."""

import pytest

from tests.cascadeur.joint_names import MAPS


def test_one_short_reply_gives_the_bearings(shot):
    shot.artist("stand", [120, 0, -40], 90)
    shot.artist("select", "Cube", "hand_MainPoint_r", tool_object=True)
    shot.artist("select_frames", ["Arm_R"], 5, 12)
    history = shot.artist("history")
    reply = shot.call("cascadeur_get_scene")
    scene, [character] = reply.data, reply.data["characters"]
    assert len(reply.text) < 1600 and shot.artist("history") == history
    assert (scene["fps"], scene["frame_count"], scene["current_frame"]) == (30, 31, 0)
    assert character["character_id"] == shot.character_id and character["facing"] == 90
    assert character["keys"] == [0, 10, 20, 30] and len(character["roles"]) == 11
    assert character["roles"]["pelvis"][::2] == pytest.approx([120, -40], abs=0.1)
    cone = {"name": "Cone", "at": [-90, 70, -50], "parent": "Sphere", "keys": [0, 30]}
    assert cone in scene["props"]
    assert sorted(scene["selection"].pop("objects")) == ["Cube", "hand_MainPoint_r"]
    assert scene["selection"] == {"roles": ["right_hand"], "tracks": ["Arm_R"], "frames": [5, 12]}


@pytest.mark.parametrize(
    "content", [{"rig": "snake"}, {"twin": "arm_r"}, {"characters": 0, "props": False}]
)
def test_a_scene_with_no_humanoid_can_be_read_and_filmed(cascadeur, tmp_path, content):
    shot = cascadeur.shot(frames=3, **content)
    assert not any(each["roles"] for each in shot.ok("cascadeur_get_scene")["characters"])
    shot.ok("cascadeur_playblast", path=str(tmp_path / "a.gif"), size=[64, 64])


def test_a_humanoid_that_lacks_parts_is_read_and_drawn(cascadeur, tmp_path):
    shot = cascadeur.shot(frames=3, joint_names=MAPS["bare"])
    assert shot.ok("cascadeur_get_scene")["characters"][0]["facing"] == 0
    shot.ok("cascadeur_playblast", path=str(tmp_path / "a.gif"), size=[64, 64])


@pytest.mark.parametrize("tool", ["cascadeur_get_scene", "cascadeur_get_motion"])
def test_what_it_showed_is_guarded(shot, tool):
    shot.ok(tool)
    shot.artist("edit", "hand_MainPoint_r", 10, [0, 4, 0])
    at = {"op": "pose", "frame": 10, "roles": {"right_hand": {"at": [-30, 110, 20]}}}
    shot.refused("STALE_READ", "cascadeur_edit", ops=[at])


def test_it_starts_the_watch_for_changes(shot):
    shot.ok("cascadeur_get_scene")
    shot.artist("edit", "Cube", 30)
    shot.ok("cascadeur_get_scene")
    told = shot.ok("get_changes")
    assert [change["by"] for change in told["changes"]] == ["artist"] and "note" not in told


@pytest.mark.slow
def test_a_long_clip_loses_no_change_silently(cascadeur):
    shot = cascadeur.shot(frames=6000)
    assert shot.ok("cascadeur_get_scene")["characters"][0]["key_count"] == 601
    shot.artist("edit", "prop_tip", 5999)
    told = shot.ok("get_changes", timeout_s=600)
    assert told["changes"] or "may be missing" in told["note"]
    shot.artist("edit", "hand_MainPoint_r", 5990)
    told = shot.ok("get_changes", timeout_s=600)
    assert told["changes"] and "note" not in told
