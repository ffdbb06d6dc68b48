"""The tools of cascadeur-mcp are all there, and both sides agree before a write."""

import json
import re
import shutil
from pathlib import Path

import pytest

IDS = "scene_id character_id"
OFFSET = f"{IDS} frames offsets"
ONE_JOINT = "scene root object frame position? rotation_wxyz?"
BROKERS = {"list_hosts", "get_outcome", "lease_scene", "release_scene", "get_changes", "undo_edit"}
READS = {
    "ping_cascadeur": "",
    "get_bridge_capabilities": "",
    "get_scene_info": "",
    "get_objects": "offset? limit?",
    "get_current_frame": "",
    "get_transform": "object frame?",
    "get_pose": "frame objects? root?",
    "get_local_transform": "object frame?",
    "get_global_transform": "object frame?",
    "list_characters": "",
    "get_character_skeleton": "character_id include_track_sections?",
    "get_character_pose": "character_id frame",
    "get_rig_semantics": "character_id",
    "get_semantic_pose": "character_id frame roles? include_joint_state?",
    "get_semantic_pose_sequence": "character_id frames roles? include_joint_state?",
    "get_hand_pose": "character_id frame",
    "inspect_character_motion": "character_id",
    "get_fbx_export_status": "",
    "get_character_edit_readiness": f"{IDS} frames operation roles",
    "get_recovery_status": "",
}
WRITES = {
    "set_current_frame": "scene frame",
    "set_keyframe": "scene object frame",
    "set_transform": "scene object frame position? rotation_wxyz?",
    "set_pose": "scene root frame pose_data space?",
    "set_local_transform": ONE_JOINT,
    "set_global_transform": ONE_JOINT,
    "set_character_pose": f"{IDS} frame pose",
    "set_semantic_pose": f"{IDS} frame pose",
    "set_pose_sequence": f"{IDS} poses sampled_motion?",
    "offset_semantic_pose_sequence": OFFSET,
    "offset_semantic_pose_sequence_preserving_curves": OFFSET,
    "set_hand_pose_sequence": f"{IDS} poses",
    "retime_character_motion": f"{IDS} keys stabilize_contacts?",
    "play_animation": "scene_id start_frame end_frame",
    "stop_animation": "scene_id",
    "save_scene_copy": "scene_id destination",
    "export_fbx": f"{IDS} output_path source_copy_path options expected_sha256?",
    "save_pose_snapshot": "scene? root? scene_id? character_id? path? frame?",
    "restore_pose_snapshot": "scene? snapshot_id? scene_id? character_id? path?",
}


@pytest.fixture(scope="module")
def listed(shared_cascadeur):
    return {tool["name"]: tool for tool in shared_cascadeur.broker.tools()}


def test_all_39_tools_take_their_arguments_and_demand_no_more(listed):
    assert (len(READS), len(WRITES)) == (20, 19)
    for name, arguments in (READS | WRITES).items():
        schema = listed[name]["inputSchema"]
        assert set(arguments.replace("?", "").split()) <= schema["properties"].keys(), name
        assert set(schema.get("required", ())) <= set(arguments.split()), name
        assert listed[name]["annotations"]["readOnlyHint"] == (name in READS), name


def test_every_description_names_the_app_and_breaks_no_word(listed):
    """Some clients show an agent no titles, and these tools' names do not tell the app."""
    for name in listed.keys() - BROKERS:
        assert "Cascadeur" in listed[name]["description"], name
        assert not re.search(r"\w- ", listed[name]["description"]), name


def test_tools_that_can_change_a_curve_are_marked_destructive(listed):
    for name in ("set_keyframe", "extend_timeline", "edit_keys", "mirror_pose"):
        assert listed[name]["annotations"]["destructiveHint"], name


def test_capabilities_cover_the_listed_tools_and_their_real_limits(cascadeur, shot, listed):
    reply = cascadeur.broker.ok("get_bridge_capabilities")
    told = reply.data
    assert len(reply.text) <= 24_000 and told["write_contract"]["writes_accepted"]
    assert told["operations"].keys() == listed.keys() - BROKERS
    assert WRITES.keys() <= told["write_features"].keys()
    assert READS.keys() <= told["read_features"].keys()
    assert told["operations"]["export_glb"]["needs"] == ["export_licence"]
    assert told["limits"]["pose_sequence_ordinary_frames_max"] >= 1000
    most = told["read_features"]["draw_pose_sheet"]["maxima"]["frames"]
    shot.ok("draw_pose_sheet", frames=[*range(most)])
    shot.refused("INVALID_PARAMS", "draw_pose_sheet", frames=[*range(most + 1)])


@pytest.mark.parametrize("is_modified", [True, False])
def test_a_host_with_other_code_is_read_but_not_written(own_cascadeur, tmp_path, is_modified):
    copy = tmp_path / "installed"
    shutil.copytree(Path(__file__).parents[2] / "host_side" / "motion_hosts" / "cascadeur", copy)
    source = copy / "tools" / "objects.py"
    text = source.read_text(encoding="utf-8") + "OLDER = True\n" * is_modified
    source.write_text(text, encoding="utf-8", newline="\r\n")
    cascadeur = own_cascadeur("--hook", copy / "hook.py")
    shot = cascadeur.shot()
    told = cascadeur.broker.ok("get_bridge_capabilities").data
    assert told["write_contract"]["writes_accepted"] != is_modified
    assert (told["host"]["bridge_package_version"] is None) == is_modified
    assert ("install-host" in json.dumps(cascadeur.broker.ok("list_hosts").data)) == is_modified
    move = {"object": "Cube", "frame": 0, "position": [1, 2, 3]}
    if is_modified:
        assert "install-host" in shot.refused("INCOMPATIBLE_CLIENT", "set_transform", **move)
    else:
        shot.ok("set_transform", **move)
