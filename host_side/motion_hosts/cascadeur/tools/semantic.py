"""A character's pose by role and slot."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ..context import TabContext
from ..editing.impact import edit_impact
from ..editing.poses import PoseEdit, offset_edit
from ..editing.transaction import edit_handler
from ..frames import stored_frame
from ..registry import handler
from ..replies import Result, note_omitted, rounded, size, take_fitting
from ..rig.character import Character
from ..rig.hinges import hinges_of
from ..rig.roles import roles_of
from ..staleness.marks import MARK_ROOM, mark, stale_in_character
from ..watching.showing import show

_SPACE = "world positions in native scene units"
_READBACK_TOOL = "get_semantic_pose_sequence"


@handler
def get_rig_semantics(context: TabContext, character_id: str) -> Result:
    character = context.tab.character(character_id)
    roles = roles_of(character)
    result = {
        **_identity(context, character),
        "roles": roles.describe(),
        "roles_from": roles.source,
        "hinges": {role: hinge.describe() for role, hinge in hinges_of(character).items()},
        "unmapped_slots": roles.unmapped_slots,
        "unmapped_point_count": len(roles.unmapped_points),
        "coordinate_space": _SPACE,
        "hand_shape_note": "A hand's Points place the palm. set_hand_pose_sequence bends fingers.",
        "identity_scope": "Ids last across saves. Read them again after an import or a new rig.",
        "unbound_helper_policy": "A heel is the further Point of its foot's binding.",
    }
    unmapped = ({"id": point.key, "name": point.name} for point in roles.unmapped_points)
    return result | {"unmapped_points": take_fitting(unmapped, context.room_in(result))}


@handler
def get_semantic_pose(
    context: TabContext,
    character_id: str,
    frame: int,
    include_joint_state: bool,
    roles: list[str] | None = None,
) -> Result:
    character = context.tab.character(character_id)
    frames = [stored_frame(context.tab.scene, frame)]
    pose = next(_poses(context, character, frames, roles, include_joint_state))
    _show(context, character, [pose])
    return pose | mark(_stale_among(context, character, [pose]))


@handler
def get_semantic_pose_sequence(
    context: TabContext,
    character_id: str,
    frames: list[int],
    offset: int,
    roles: list[str] | None = None,
    include_joint_state: bool | None = None,
) -> Result:
    character = context.tab.character(character_id)
    stored_frame(context.tab.scene, max(frames))
    result = _identity(context, character)
    lessened = replace(context, result_limit=context.result_limit - MARK_ROOM)
    end = offset + _add_poses(
        result, lessened, character, frames[offset:], roles, include_joint_state
    )
    _show(context, character, result["poses"])
    result |= mark(_stale_among(context, character, result["poses"]))
    if end < len(frames):
        note_omitted(result, "poses", f"Call again with offset {end}.")
    return result | {"next_offset": end if end < len(frames) else None}


@edit_handler
def set_semantic_pose(context: TabContext, frame: int, pose: Result, **others: Any) -> Result:
    return set_pose_sequence(
        context, poses=[{"frame": frame, "pose": pose}], sampled_motion=False, **others
    )


@edit_handler
def set_pose_sequence(
    context: TabContext,
    character_id: str,
    poses: list[Result],
    sampled_motion: bool,
    interpolation: str | None = None,
) -> Result:
    character = context.tab.character(character_id)
    roles = roles_of(character)
    targets = {entry["frame"]: roles.by_point(entry["pose"]) for entry in poses}
    edit = PoseEdit(context, character, "Set poses", targets, interpolation=interpolation)
    result = edit.write() | _identity(context, character)
    if sampled_motion:
        return _with_hashes(result, edit)
    return _with_joint_states(_with_written_poses(result, edit, None), edit)


@edit_handler
def offset_semantic_pose_sequence(
    context: TabContext,
    character_id: str,
    frames: list[int],
    offsets: Result,
    interpolation: str | None = None,
) -> Result:
    edit = offset_edit(context, context.tab.character(character_id), frames, offsets, interpolation)
    return _offset_report(edit.write(), edit, offsets, {})


@edit_handler
def offset_semantic_pose_sequence_preserving_curves(
    context: TabContext, character_id: str, frames: list[int], offsets: Result
) -> Result:
    character = context.tab.character(character_id)
    edit = offset_edit(context, character, frames, offsets, keeps_curves=True)
    result = edit.write()
    result["curve_preservation"] = protection = rounded(edit.curve_report())
    return _offset_report(result, edit, offsets, {"protection": protection})


def _with_hashes(result: Result, edit: PoseEdit) -> Result:
    del result["solver_adjustments"]
    result.get("omitted", {}).pop("solver_adjustments", None)
    result.update(
        sampled_motion=True,
        sample_count=len(edit.posed),
        poses_omitted=True,
        readback_tool=_READBACK_TOOL,
    )
    hashes = (
        {"frame": frame, "native_point_sha256": _hash(rounded(edit.character.pose(frame)))}
        for frame in edit.posed
    )
    result["actual_point_hashes"] = listed = take_fitting(hashes, edit.context.room_in(result))
    if len(listed) < len(edit.posed):
        note_omitted(result, "actual_point_hashes", f"Only the first {len(listed)} are listed.")
    return result


def _offset_report(result: Result, edit: PoseEdit, offsets: Result, more: Result) -> Result:
    roles = roles_of(edit.character)
    selected = roles.select(offsets)
    result |= _identity(edit.context, edit.character) | {
        "offsets": offsets,
        "coordinate_space": _SPACE,
    }
    # The poses come first, but leave the report a share of the room.
    one_pose = size(next(_poses(edit.context, edit.character, edit.posed, selected, False)))
    room = edit.context.room_in(result) - size(more) - 500
    room -= min(len(edit.posed) * (one_pose + 20), room * 2 // 3)
    result["edit_impact"] = edit_impact(edit, roles, selected, room) | more
    return _with_written_poses(result, edit, selected)


def _with_written_poses(result: Result, edit: PoseEdit, roles: list[str] | None) -> Result:
    listed = _add_poses(result, edit.context, edit.character, edit.posed, roles, False)
    if listed < len(edit.posed):
        note_omitted(result, "poses", f"Only the first {listed}; {_READBACK_TOOL} gives the rest.")
    edit.list_adjustments(result, edit.context.room_in(result))
    return result


def _with_joint_states(result: Result, edit: PoseEdit) -> Result:
    """For as many of the result's poses as there is room."""
    joints, poses = roles_of(edit.character).joints.items(), result["poses"]
    states = (
        {"joint_state": rounded({role: joint.state(pose["frame"]) for role, joint in joints})}
        for pose in poses
    )
    listed = take_fitting(states, edit.context.room_in(result))
    for pose, state in zip(poses, listed, strict=False):
        pose.update(state)
    if len(listed) < len(edit.posed):
        how = f"Only the first {len(listed)} poses have it; call {_READBACK_TOOL} for the rest"
        note_omitted(result, "joint_state", f"{how}, with include_joint_state true.")
    return result


def _add_poses(
    result: Result,
    context: TabContext,
    character: Character,
    frames: list[int],
    roles: list[str] | None,
    joint_state: bool | None,
) -> int:
    """As many as fit. Unless they were asked for, joint states make way for further poses."""
    room = context.room_in(result)
    poses = take_fitting(_poses(context, character, frames, roles, joint_state is not False), room)
    if joint_state is None and len(poses) < len(frames):
        note_omitted(result, "joint_state", f"Call {_READBACK_TOOL} with include_joint_state true.")
        poses = take_fitting(
            _poses(context, character, frames, roles, False), context.room_in(result)
        )
    result["poses"] = poses
    return len(poses)


def _poses(
    context: TabContext,
    character: Character,
    frames: list[int],
    wanted: list[str] | None,
    joint_state: bool,
) -> Iterator[Result]:
    roles = roles_of(character)
    selected = roles.select(wanted)
    for frame in frames:
        pose = {"frame": frame, "pose": roles.pose(frame, selected), "joint_state_writable": False}
        if joint_state:
            pose["joint_state"] = {role: roles.joints[role].state(frame) for role in selected}
        yield _identity(context, character) | rounded(pose)


def _show(context: TabContext, character: Character, poses: list[Result]) -> None:
    points = roles_of(character).points
    listed = (
        point for pose in poses[:1] for role in pose["pose"] for point in points[role].values()
    )
    show(context, listed, [pose["frame"] for pose in poses])


def _stale_among(context: TabContext, character: Character, poses: list[Result]) -> set[int]:
    points = None
    if poses and "joint_state" not in poses[0]:
        points = [p for role in poses[0]["pose"] for p in roles_of(character).points[role].values()]
    frames, tracks = (pose["frame"] for pose in poses), (s.track for s in context.shown.values())
    return stale_in_character(context.tab, character, frames, points, tracks)


def _identity(context: TabContext, character: Character) -> Result:
    roles = roles_of(character)
    ids = {"scene_id": context.tab.scene_id, "character_id": character.key}
    return {**ids, "profile": roles.profile, "fingerprint": roles.fingerprint}


def _hash(pose: Any) -> str:
    """Of the `pose` that get_character_pose gives."""
    return hashlib.sha256(json.dumps(pose, sort_keys=True).encode()).hexdigest()
