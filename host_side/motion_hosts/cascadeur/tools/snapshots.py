"""Snapshots of a joint tree or a character, pose files, and the recovery gate."""

from ..context import TabContext
from ..editing import gate, lost_work
from ..editing.pose_files import restore_pose_file, save_pose_file
from ..editing.snapshots import restore_behind_gate, restore_snapshot, save_snapshot
from ..editing.transaction import edit_handler
from ..editing.undo import undo
from ..joint_trees import Subtree
from ..recording.subjects import character_subject, subjects_of_objects
from ..registry import handler
from ..replies import Result


@edit_handler
def save_pose_snapshot(
    context: TabContext,
    root: str | None = None,
    character_id: str = "",
    path: str | None = None,
    frame: int | None = None,
) -> Result:
    if root is not None:
        tree = Subtree(context.tab.scene, root)
        subjects = subjects_of_objects(context.tab.rigs, tree.joints.values())
        tree.require_writable(subjects)
        saved = save_snapshot(context, subjects, {"root": root, "joint_count": len(tree.joints)})
    elif path is not None:
        saved = save_pose_file(context, context.tab.character(character_id), path, frame)
    else:
        subject = character_subject(context.tab.character(character_id))
        saved = save_snapshot(context, [subject], {"character_id": character_id})
    return {"scene_name": context.tab.name, **saved}


@edit_handler
def restore_pose_snapshot(
    context: TabContext,
    snapshot_id: str = "",
    character_id: str = "",
    path: str | None = None,
    file: Result | None = None,
) -> Result:
    closed = gate.gate_of(context)
    if closed and closed.snapshot_id == snapshot_id:
        return restore_behind_gate(context, closed)
    gate.pass_gate(context)
    if file is not None:
        restored = restore_pose_file(context, context.tab.character(character_id), file["payload"])
        return restored | {"path": path, "sha256": file["sha256"]}
    return lost_work.recover(context, snapshot_id) or restore_snapshot(context, snapshot_id)


@edit_handler
def undo_edit(context: TabContext, attempt: str, edit: str) -> Result:
    return undo(context, attempt, edit)


@handler
def get_recovery_status(context: TabContext) -> Result:
    status, closed = gate.status(context), gate.gate_of(context)
    is_blocked = status not in gate.TAKES_EDITS
    lost = lost_work.offer(context)
    call = lost["lost_work"] and lost["lost_work"]["call"]
    snapshot_id, next_step = closed and closed.snapshot_id, "The scene takes edits."
    if closed and is_blocked:
        next_step = closed.way_out()
    elif call:
        snapshot_id = call["arguments"]["snapshot_id"]
        next_step = (
            f"A crash took unsaved edits of this scene. Call {call['tool']} with snapshot_id "
            f"{snapshot_id} to bring them back; newer work stays."
        )
    elif "lost_elsewhere" in lost:
        next_step += " For the edits under lost_elsewhere, open that scene and ask there."
    return {
        "scene_name": context.tab.name,
        "status": status,
        "writes_blocked": is_blocked,
        "recovery_snapshot_id": snapshot_id,
        "next_step": next_step,
        **lost,
        "scope": "This scene alone.",
        "persistent": bool(closed.files if closed else context.tab.view.get_path_name()),
        "automatic_retry_allowed": False,
        "whole_clip_checkpoint_required": False,
        "read_only": True,
        "unexpected_mid_write_crash_covered": False,
    }


@handler
def accept_scene_state(context: TabContext) -> Result:
    was_gated = gate.gate_of(context) is not None
    gate.lift_gate(context)
    return {"scene_name": context.tab.name, "gate_lifted": was_gated, "writes_blocked": False}
