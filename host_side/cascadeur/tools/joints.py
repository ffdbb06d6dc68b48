"""Poses of named objects, and of trees of plain FK joints."""

import time
from bisect import bisect_left
from collections.abc import Iterable
from typing import Any

from ..editing.native import interpolate
from ..editing.subjects import subjects_of
from ..editing.transaction import Edit, edit_handler
from ..frames import stored_frame
from ..joints import Joint, Subtree
from ..keying import apply_plan, mode_number, verify_plan
from ..paging import ROOM, page_marks
from ..registry import Call, Result, handler
from ..replies import leading
from ..scene_objects import Pose, SceneObject, parent_of
from ..tracks import Track, plan_keys

_SECTIONS_EACH_WAY = 5


@handler
def get_pose(
    call: Call, frame: int, offset: int, objects: list[str] | None = None, root: str = ""
) -> Result:
    scene = call.tab.scene
    stored_frame(scene, frame)
    if objects is None:
        tree = Subtree(scene, root)
        listed = _describe_tree(call, tree, frame, list(tree.joints)[offset:], ROOM)
        return listed | page_marks(offset, len(listed["joints"]), len(tree.joints))
    page = leading((SceneObject(scene, n).transform(frame) for n in objects[offset:]), ROOM)
    return {
        "scene_name": call.tab.name,
        "frame": frame,
        "current_frame": scene.get_current_frame(),
        "scope": "World transforms of the named objects.",
        "objects": page,
        **page_marks(offset, len(page), len(objects)),
    }


@handler
def get_local_transform(call: Call, object: str, frame: int | None = None) -> Result:
    return _transform_in(call, "local", object, frame)


@handler
def get_global_transform(call: Call, object: str, frame: int | None = None) -> Result:
    return _transform_in(call, "global", object, frame)


@edit_handler
def set_pose(
    call: Call,
    root: str,
    frame: int,
    pose_data: dict[str, Pose],
    space: str,
    interpolation: str | None = None,
) -> Result:
    return _write_pose(call, root, frame, pose_data, space, interpolation)


@edit_handler
def set_local_transform(call: Call, root: str, object: str, frame: int, **parts: Any) -> Result:
    return _write_pose(call, root, frame, {object: parts}, "local")


@edit_handler
def set_global_transform(call: Call, root: str, object: str, frame: int, **parts: Any) -> Result:
    return _write_pose(call, root, frame, {object: parts}, "global")


def _transform_in(call: Call, space: str, name: str, frame: int | None) -> Result:
    scene = call.tab.scene
    target, frame = SceneObject(scene, name), stored_frame(scene, frame)
    parent = parent_of(scene.behaviour_viewer(), target.id)
    return {
        "scene_name": call.tab.name,
        "object": name,
        "object_id": target.id.to_string(),
        "parent": None if parent is None else scene.model_viewer().get_object_name(parent),
        "space": space,
        "frame": frame,
        **target.pose(frame, space),
    }


def _write_pose(
    call: Call,
    root: str,
    frame: int,
    poses: dict[str, Pose],
    space: str,
    interpolation: str | None = None,
) -> Result:
    started = time.perf_counter()
    tree = Subtree(call.tab.scene, root)
    stored_frame(tree.scene, frame)
    for name, pose in poses.items():
        tree.joint(name).native_values(pose, space)
    tree.require_writable([frame])
    keyed = {track_id.to_string() for track_id in tree.track_ids(poses)}
    subjects = subjects_of(call.tab, (joint.id for joint in tree.joints.values()))
    edit = Edit(call, "Pose joints", subjects, [frame], keyed=keyed, about={"root": root})
    plan = {key: plan_keys(edit.tracks[key], [frame], mode_number(interpolation)) for key in keyed}
    # In a large tree, the joints that were written come first.
    before = _describe_tree(call, tree, frame, poses | tree.joints, ROOM // 2 - 1000)

    def apply(model: Any, updater: Any) -> None:
        apply_plan(edit, model, plan)
        tree.write(model, updater, frame, poses, space)
        interpolate(updater)

    def verify() -> None:
        verify_plan(edit, plan)
        for name, pose in poses.items():
            tree.joints[name].require_pose(frame, pose, space)

    edit.commit(apply, verify)
    result: Result = {
        "scene_name": call.tab.name,
        "root": root,
        "frame": frame,
        "space": space,
        "joints_changed": leading(poses, 2000),
        "joints_changed_count": len(poses),
        "snapshot_id": edit.snapshot_id,
        "before": before,
        "after": _describe_tree(call, tree, frame, before["joints"], ROOM // 2 - 1000),
        "mcp_calls_for_write": 1,
        "transaction_count": 1,
        "interpolation": interpolation or "kept",
        "host_elapsed_ms": (time.perf_counter() - started) * 1000,
    }
    if len(result["after"]["joints"]) < len(tree.joints):
        result["note"] = "Not all joints fit in `before` and `after`. get_pose pages through them."
    return result


def _describe_tree(
    call: Call, tree: Subtree, frame: int, names: Iterable[str], room: int
) -> Result:
    tracks: dict[Any, Track] = {}

    def describe(joint: Joint) -> Result:
        if joint.track_id.is_null():
            return joint.describe(frame) | {"track_sections": {}}
        if joint.track_id not in tracks:
            tracks[joint.track_id] = Track(tree.scene, joint.track_id)
        return joint.describe(frame) | _sections_near(tracks[joint.track_id], frame)

    return {
        "scene_name": call.tab.name,
        "root": tree.root,
        "frame": frame,
        "joint_count": len(tree.joints),
        "joints": dict(leading(((name, describe(tree.joints[name])) for name in names), room)),
    }


def _sections_near(track: Track, frame: int) -> Result:
    middle = bisect_left(track.starts, frame)
    starts = track.starts[max(middle - _SECTIONS_EACH_WAY, 0) : middle + _SECTIONS_EACH_WAY]
    listed: Result = {"track_sections": {}}
    for start in starts:
        section = track.section(start)
        listed["track_sections"][str(start)] = {
            "interpolation": section.interpolation,
            "interval_ik_fk": section.ik_fk,
            "key_ik_fk": section.key and section.key.ik_fk,
        }
    if len(starts) < len(track.starts):
        listed["more_sections"] = "get_keys"
    return listed
