"""Replies keep the fields that callers of cascadeur-mcp read."""

import pytest

UNCAPPED = 2**31 - 1
LIMITS = """transport object_page_size_max legacy_object_frame_index_max
pose_sequence_ordinary_frames_max pose_sequence_sampled_frames_max pose_sequence_frames_max
semantic_read_sequence_frames_max semantic_offset_sequence_frames_max
curve_preserving_sequence_frames_max hand_sequence_frames_max retime_keys_min retime_keys_max
character_frame_index_max character_stored_frames_max character_scene_objects_max
character_joints_max character_point_controls_max character_snapshots_per_session_max
character_outstanding_transactions_max character_restore_native_actions_max joint_subtree_nodes_max
joint_hierarchy_scene_scan_objects_max joint_stored_frames_max joint_snapshots
durable_snapshot_bytes_max"""
TRANSPORT = """message_bytes_max request_deadline_seconds_max client_timeout_seconds_max
requests_per_tick_max requests_per_session_max"""
RESTRICTIONS = """clamped_recovery runtime scene_and_identity frames joint_writes character_writes
sampled_motion relative_edits hand_writes retiming snapshots playback file_output export timeouts
not_provided"""

IDS = "scene_id character_id"
TRANSFORM = "object object_id frame space position rotation_wxyz"
KEYED = f"{TRANSFORM} layer_id is_key"
RECEIPT = f"""{IDS} snapshot_id joints_read controls_written frames_written transaction_count
mcp_calls_for_sequence_write rig_metrics max_target_adjustment host_elapsed_ms"""
POSED = f"{RECEIPT} solver_adjustments profile fingerprint poses"
OFFSET = f"{POSED} offsets coordinate_space"
POSE = f"{IDS} scene_name frame joints pose joint_count point_control_count pose_space"
JOINTS_POSED = """scene_name root frame space joints_changed snapshot_id before after
host_elapsed_ms mcp_calls_for_write transaction_count interpolation"""
RUN = """scene_id scene_name start_frame end_frame status samples frame_set_calls native_play_calls
stop_verified"""


def has(reply, fields):
    assert set(fields.split()) - reply.keys() == set()
    return reply


@pytest.fixture
def told(cascadeur):
    return cascadeur.broker.ok("get_bridge_capabilities").data


def test_capabilities_have_every_limit_as_a_number(told):
    limits = has(told["limits"], LIMITS)
    groups = has(limits["transport"], TRANSPORT), limits["joint_snapshots"]
    numbers = [limits[name] for name in LIMITS.split() if limits[name] not in groups]
    numbers += [number for group in groups for number in group.values()]
    assert len(LIMITS.split()) == 25 and all(type(number) is int for number in numbers)
    has(told["restrictions"], RESTRICTIONS)
    assert {own["runtime_preconditions"] for own in told["operations"].values()} == {
        "NOT_EVALUATED"
    }


def test_the_stated_limits_and_roles_are_those_that_the_tools_keep(told, shot):
    limits, ids = told["limits"], {"character_id": shot.character_id}
    pose = shot.ok("get_semantic_pose", frame=0, **ids)["pose"]
    assert told["read_features"]["get_semantic_pose"]["roles"] == list(pose)
    for tool, name, most in (
        ("get_objects", "limit", limits["object_page_size_max"]),
        ("get_scene_info", "timeout_s", limits["transport"]["request_deadline_seconds_max"]),
    ):
        shot.ok(tool, **{name: most})
        shot.refused("INVALID_PARAMS", tool, **{name: most + 1})
    most, tool = limits["semantic_read_sequence_frames_max"], "get_semantic_pose_sequence"
    shot.refused("FRAME_OUT_OF_RANGE", tool, frames=[*range(most)], **ids)
    shot.refused("INVALID_PARAMS", tool, frames=[*range(most + 1)], **ids)
    assert limits["character_frame_index_max"] == UNCAPPED
    shot.refused("FRAME_OUT_OF_RANGE", "get_semantic_pose", frame=UNCAPPED, **ids)


def test_a_read_that_the_app_cannot_answer_is_read_failed(shot):
    def state(tool, **arguments):
        return shot.call(tool, **arguments).error["execution_state"]

    assert state("get_transform", object="Nobody") == "read_failed"
    assert state("get_transform", object="Cube", frame=999) == "read_failed"
    assert state("get_transform", object="Cube", frame=-1) == "not_started"
    assert state("set_keyframe", object="Nobody", frame=0) == "not_started"


def test_scene_object_and_joint_tools_keep_their_fields(shot):
    ok, cube = shot.ok, {"object": "Cube", "frame": 0}
    has(ok("ping_cascadeur"), "host pid python thread_id live_application request_id session")
    has(ok("get_scene_info"), "scene_name current_frame object_count pid")
    has(has(ok("get_objects"), "scene_name offset total identity_note")["objects"][0], "name type")
    has(ok("get_current_frame"), "scene_name current_frame frame_count")
    has(ok("set_current_frame", frame=1), "scene_name current_frame frame_count previous_frame")
    has(ok("get_transform", **cube), f"scene_name {KEYED}")
    has(has(ok("set_keyframe", **cube), "before key_operation_return scope")["after"], KEYED)
    has(has(ok("set_transform", **cube, position=[1, 2, 3]), "before modified")["after"], KEYED)
    listed = has(ok("get_pose", frame=0, objects=["Cube"]), "scene_name frame current_frame scope")
    has(listed["objects"][0], KEYED)
    root = {"root": "prop_root", "frame": 0}
    tree = has(ok("get_pose", **root), "scene_name root frame joint_count")
    joint = "object_id parent parent_id local global is_key layer_id track_sections"
    sections = has(tree["joints"]["prop_mid"], joint)["track_sections"]
    has(sections["0"], "interpolation interval_ik_fk key_ik_fk")
    has(ok("set_pose", **root, pose_data={"prop_mid": {"position": [0, 9, 0]}}), JOINTS_POSED)
    for space in ("local", "global"):
        has(ok(f"get_{space}_transform", **cube), f"scene_name parent {TRANSFORM}")
        moved = ok(f"set_{space}_transform", **root, object="prop_tip", position=[0, 8, 0])
        has(moved, JOINTS_POSED)
    saved = ok("save_pose_snapshot", root="prop_root")
    has(saved, "scene_name root joint_count frame_count storage")
    ok("set_local_transform", **root, object="prop_tip", position=[0, 7, 0])
    has(
        ok("restore_pose_snapshot", snapshot_id=saved["snapshot_id"]),
        "scene_name restored snapshot_id recovery_snapshot_id joint_count frames_verified "
        "spaces_verified",
    )
    has(ok("play_animation", start_frame=0, end_frame=5), RUN)
    has(ok("stop_animation"), RUN)


def test_character_tools_keep_their_fields(shot, tmp_path):
    ids = {"character_id": shot.character_id}

    def ok(tool, fields, **arguments):
        return has(shot.ok(tool, **ids, **arguments), fields)

    [listed] = has(shot.ok("list_characters"), "scene_id scene_name")["characters"]
    has(listed, "character_id display_name joint_count")
    ok(
        "get_character_skeleton",
        f"{IDS} scene_name joints rig_objects bindings constraints tracks point_control_ids "
        "pose_write_space identity_scope",
    )
    ok(
        "get_rig_semantics",
        f"{IDS} profile fingerprint roles coordinate_space hand_shape_note identity_scope "
        "unbound_helper_policy",
    )
    semantic = f"{IDS} frame profile fingerprint pose joint_state joint_state_writable"
    by_role = ok("get_semantic_pose", semantic, frame=10)["pose"]
    sequence = ok("get_semantic_pose_sequence", f"{IDS} profile fingerprint", frames=[10])
    has(sequence["poses"][0], semantic)
    hands = ok("get_hand_pose", f"{IDS} frame space bindings", frame=10)["hands"]
    motion = ok("inspect_character_motion", f"{IDS} rigid_body_count total_mass tracks")
    first = "frame mass_weighted_com connection_count max_connection_anchor_error"
    has(has(motion["frames"][0], first)["native_com"][0], "id transform target")
    offset = {"frames": [10], "offsets": {"right_hand": [0, 1, 0]}}
    ok(
        "get_character_edit_readiness",
        f"{IDS} frames operation roles status checks advisory_only capacity target_feasibility "
        "external_playback native_write_success write_rechecks_required automatic_retry_allowed",
        frames=[10],
        roles=["head"],
        operation="set_pose_sequence",
    )
    has(
        shot.ok("get_recovery_status"),
        "status writes_blocked next_step scope persistent automatic_retry_allowed read_only "
        "whole_clip_checkpoint_required unexpected_mid_write_crash_covered",
    )

    saved = ok("save_pose_snapshot", f"{IDS} scene_name snapshot_id frame_count storage")
    by_id = ok("get_character_pose", POSE, frame=10)["pose"]
    fields = f"{POSE} {RECEIPT} solver_adjustments mcp_calls_for_pose_write"
    ok("set_character_pose", fields, frame=10, pose=by_id)
    ok("set_semantic_pose", POSED, frame=10, pose=by_role)
    samples = {"poses": [{"frame": 10, "pose": by_role}], "sampled_motion": True}
    sampled = "sampled_motion sample_count actual_point_hashes poses_omitted readback_tool"
    ok("set_pose_sequence", f"{RECEIPT} {sampled}", **samples)
    ok("offset_semantic_pose_sequence", OFFSET, **offset)
    kept = ok("offset_semantic_pose_sequence_preserving_curves", OFFSET, **offset)
    has(
        kept["curve_preservation"],
        "verified key_layout_and_track_metadata interpolation_easing_tangent_mode cycles scope "
        "fixed_tracks_protected protected_animated_channels frames_verified additive_stacks "
        "max_connection_anchor_error custom_tangents trajectory_shape_preserved",
    )
    has(
        kept["edit_impact"],
        "schema_version basis coordinate_space distance_metric reporting_threshold scope frames "
        "threshold_purpose selected_roles direct_point_writes protection",
    )
    fields = "snapshot_id scene_id transaction_count mcp_calls_for_sequence_write body_preserved"
    ok("set_hand_pose_sequence", f"{fields} poses", poses=[{"frame": 10, "hands": hands}])
    easing = {"interpolation": "LINEAR", "left_weight": 0.3, "right_weight": 0.3}
    keys = [{"source": frame, "target": frame, **easing} for frame in (0, 10, 20, 30)]
    retimed = "solver_adjustments source_frames target_frames key_pose_point_errors contacts"
    ok("retime_character_motion", f"{RECEIPT} {retimed}", keys=keys)
    has(
        shot.ok("restore_pose_snapshot", snapshot_id=saved["snapshot_id"]),
        f"{IDS} scene_name snapshot_id restored transactions_undone native_undo_actions "
        "frames_verified",
    )

    file = {"path": str(tmp_path / "pose.json")}
    fields = "saved path sha256 bytes frame character_id rig_fingerprint scope storage"
    ok("save_pose_snapshot", fields, frame=10, **file)
    fields = "restored path sha256 frame scope joints_verified adjacent_interpolation"
    ok("restore_pose_snapshot", f"{RECEIPT} solver_adjustments {fields}", **file)
    copy = shot.ok("save_scene_copy", destination=str(tmp_path / "copy.casc"))
    has(copy, "saved path bytes sha256 scene_id")
    has(
        shot.ok("get_fbx_export_status"),
        "scene_name scene_id export_available loader_type loader_methods export_verified status "
        "message",
    )
    ok(
        "export_fbx",
        f"{IDS} exported path bytes sha256 saved_scene stored_frame_count options settings scope "
        "scene_state_preserved",
        output_path=str(tmp_path / "clip.fbx"),
    )
