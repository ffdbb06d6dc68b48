"""Snapshots of a joint tree or a character, pose files, and the recovery gate."""

from ..editing import gate
from ..editing.pose_files import restore_pose_file, save_pose_file
from ..editing.snapshots import restore_behind_gate, restore_snapshot, save_snapshot
from ..editing.subjects import character_subject, subjects_of_objects
from ..editing.transaction import edit_handler
from ..joint_trees import Subtree
from ..registry import Call, Result, handler
from ..rig.character import find_character


@edit_handler
def save_pose_snapshot(
    call: Call,
    root: str | None = None,
    character_id: str = "",
    path: str | None = None,
    frame: int | None = None,
) -> Result:
    if root is not None:
        tree = Subtree(call.tab.scene, root)
        tree.require_writable()
        subjects = subjects_of_objects(call.tab, tree.joints.values())
        saved = save_snapshot(call, subjects, {"root": root, "joint_count": len(tree.joints)})
    elif path is not None:
        saved = save_pose_file(call, find_character(call.tab, character_id), path, frame)
    else:
        subject = character_subject(find_character(call.tab, character_id))
        saved = save_snapshot(call, [subject], {"character_id": character_id})
    return {"scene_name": call.tab.name, **saved}


@edit_handler
def restore_pose_snapshot(
    call: Call,
    snapshot_id: str = "",
    character_id: str = "",
    path: str | None = None,
    file: Result | None = None,
) -> Result:
    closed = gate.gate_of(call)
    if closed and closed.snapshot_id == snapshot_id:
        return restore_behind_gate(call, closed)
    gate.pass_gate(call)
    if file is not None:
        restored = restore_pose_file(call, find_character(call.tab, character_id), file["payload"])
        return restored | {"path": path, "sha256": file["sha256"]}
    restored = restore_snapshot(call, snapshot_id)
    return restored | ({"spaces_verified": ["local", "global"]} if "root" in restored else {})


@handler
def get_recovery_status(call: Call) -> Result:
    status, closed = gate.status(call), gate.gate_of(call)
    is_blocked = status not in gate.OPEN
    return {
        "scene_name": call.tab.name,
        "status": status,
        "writes_blocked": is_blocked,
        "recovery_snapshot_id": closed and closed.snapshot_id,
        "next_step": closed.way_out() if closed and is_blocked else "The scene takes edits.",
        "scope": "This scene alone.",
        "persistent": bool(closed.files if closed else call.tab.view.get_path_name()),
        "automatic_retry_allowed": False,
        "whole_clip_checkpoint_required": False,
        "read_only": True,
        "unexpected_mid_write_crash_covered": False,
    }


@handler
def accept_scene_state(call: Call) -> Result:
    was_gated = gate.gate_of(call) is not None
    gate.lift_gate(call)
    return {"scene_name": call.tab.name, "gate_lifted": was_gated, "writes_blocked": False}
