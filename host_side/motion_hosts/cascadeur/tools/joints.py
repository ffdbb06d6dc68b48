"""Poses of named objects, and of trees of plain joints."""

import time
from bisect import bisect_left
from collections.abc import Iterable
from functools import cache, partial
from typing import Any

from ..context import TabContext
from ..editing.key_plans import apply_plan, declare_plan
from ..editing.policy import ai_interval_in_reach
from ..editing.transaction import Edit, edit_handler
from ..failures import Refusal
from ..frames import stored_frame
from ..joint_trees import Joint, Subtree
from ..native import interpolate
from ..nodes import parent_of
from ..recording.subjects import subjects_of_objects
from ..registry import handler
from ..replies import Result, page_marks, size, take_fitting
from ..scene_objects import Pose, object_named
from ..staleness.marks import MARK_ROOM, mark, stale_in_objects
from ..tracks import Track, plan_keys
from ..values import plain
from ..watching.showing import show

_SECTIONS_EACH_WAY = 5
_ROOM_FOR_NOTES = 400


@handler
def get_pose(
    context: TabContext, frame: int, offset: int, objects: list[str] | None = None, root: str = ""
) -> Result:
    scene = context.tab.scene
    stored_frame(scene, frame)
    if objects is None:
        tree = Subtree(scene, root)
        names = list(tree.joints)[offset:]
        listed = _describe_tree(context, tree, frame, names, context.room_in({}) - MARK_ROOM, {})
        shown = [tree.joints[name] for name in listed["joints"]]
        show(context, shown, [frame])
        stale = stale_in_objects(context.tab, shown, [frame])
        return listed | mark(stale) | page_marks(offset, len(shown), len(tree.joints))
    result = {
        "scene_name": context.tab.name,
        "frame": frame,
        "current_frame": scene.get_current_frame(),
        "scope": "World transforms of the named objects.",
    }
    named = cache(partial(object_named, scene))
    transforms = (named(name).transform(frame) for name in objects[offset:])
    page = take_fitting(transforms, context.room_in(result) - MARK_ROOM)
    listed_objects = list(map(named, objects[offset:][: len(page)]))
    show(context, listed_objects, [frame])
    result |= mark(stale_in_objects(context.tab, listed_objects, [frame]))
    return {**result, "objects": page, **page_marks(offset, len(page), len(objects))}


@handler
def get_local_transform(context: TabContext, object: str, frame: int | None = None) -> Result:
    return _transform_in(context, "local", object, frame)


@handler
def get_global_transform(context: TabContext, object: str, frame: int | None = None) -> Result:
    return _transform_in(context, "global", object, frame)


@edit_handler
def set_pose(
    context: TabContext,
    root: str,
    frame: int,
    pose_data: dict[str, Pose],
    space: str,
    interpolation: str | None = None,
) -> Result:
    started = time.perf_counter()
    tree = Subtree(context.tab.scene, root)
    stored_frame(tree.scene, frame)
    for name, pose in pose_data.items():
        tree.joint(name).native_values(pose, space)
    subjects = subjects_of_objects(context.tab.rigs, tree.joints.values())
    tree.require_writable(subjects, [frame])
    keyed = {tree.joints[name].own_track().key for name in pose_data}
    edit = Edit(context, "Pose joints", subjects, [frame], keyed=keyed, about={"root": root})
    for key in keyed:
        _declare_key(edit, edit.tracks[key], frame, interpolation)
    ids = [own for name, pose in pose_data.items() for own in tree.joints[name].ids_set_by(pose)]
    edit.intent.add_values([frame], ids)
    result: Result = {
        "scene_name": context.tab.name,
        "root": root,
        "frame": frame,
        "space": space,
        "joints_changed": take_fitting(pose_data, context.result_limit // 10),
        "joints_changed_count": len(pose_data),
        "mcp_calls_for_write": 1,
        "transaction_count": 1,
        "interpolation": interpolation or "kept",
    }
    room_each, before = (context.room_in(result) - _ROOM_FOR_NOTES) // 2, {}

    def apply(model: Any, updater: Any) -> None:
        names = pose_data | tree.joints  # In a large tree, the joints that are written come first.
        before.update(_describe_tree(context, tree, frame, names, room_each, edit.tracks))
        apply_plan(edit, model)
        tree.write(model, updater, frame, pose_data, space)
        interpolate(updater)

    def verify() -> None:
        for name, pose in pose_data.items():
            tree.joints[name].verified_pose(frame, pose, space)

    edit.commit(apply, verify)
    after = _describe_tree(context, tree, frame, before["joints"], room_each, edit.tracks_after)
    result.update(
        snapshot_id=edit.snapshot_id,
        before=before,
        after=after,
        host_elapsed_ms=(time.perf_counter() - started) * 1000,
    )
    if len(after["joints"]) < len(tree.joints):
        result["note"] = "Not all joints fit in `before` and `after`. get_pose pages through them."
    return result


@edit_handler
def set_local_transform(
    context: TabContext, root: str, object: str, frame: int, **parts: Any
) -> Result:
    return set_pose(context, root=root, frame=frame, pose_data={object: parts}, space="local")


@edit_handler
def set_global_transform(
    context: TabContext, root: str, object: str, frame: int, **parts: Any
) -> Result:
    return set_pose(context, root=root, frame=frame, pose_data={object: parts}, space="global")


def _declare_key(edit: Edit, track: Track, frame: int, interpolation: str | None) -> None:
    edit.require_unprotected([track.key])
    if (start := ai_interval_in_reach(edit, track)) is not None:
        raise Refusal(
            "UNSUPPORTED_INTERPOLATION",
            f"Track {track.name} has AI interpolation at frame {start}. Choose another mode.",
        )
    declare_plan(edit, {track.key: plan_keys(track, [frame], interpolation)})


def _transform_in(context: TabContext, space: str, name: str, frame: int | None) -> Result:
    scene = context.tab.scene
    target, frame = object_named(scene, name), stored_frame(scene, frame)
    show(context, [target], [frame])
    parent = parent_of(scene.behaviour_viewer(), target.id)
    return {
        "scene_name": context.tab.name,
        "object": name,
        "object_id": target.key,
        "parent": None if parent is None else scene.model_viewer().get_object_name(parent),
        "space": space,
        "frame": frame,
        **target.pose(frame, space),
        **mark(stale_in_objects(context.tab, [target], [frame])),
    }


def _describe_tree(
    context: TabContext,
    tree: Subtree,
    frame: int,
    names: Iterable[str],
    room: int,
    tracks: dict[str, Track],
) -> Result:
    """`tracks` are those read already. It gains the others, since joints can share one."""

    def describe(joint: Joint) -> Result:
        track = joint.track and tracks.setdefault(joint.track.key, joint.track)
        return {
            "object_id": joint.key,
            "parent": joint.parent,
            "parent_id": plain(joint.parent_id),
            "local": joint.pose(frame, "local"),
            "global": joint.pose(frame),
            "is_key": track is not None and track.is_key(frame),
            "layer_id": track and track.key,
            **(_sections_near(track, frame) if track else {"track_sections": {}}),
        }

    result = {
        "scene_name": context.tab.name,
        "root": tree.root,
        "frame": frame,
        "joint_count": len(tree.joints),
    }
    joints = ((name, describe(tree.joints[name])) for name in names)
    return result | {"joints": dict(take_fitting(joints, room - size(result)))}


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
