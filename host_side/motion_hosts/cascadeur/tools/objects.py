"""Reading, keying and moving one plain object."""

from functools import partial
from typing import Any

from ..context import TabContext
from ..editing.key_plans import apply_plan, declare_plan
from ..editing.transaction import Edit, edit_handler
from ..failures import Refusal
from ..frames import stored_frame
from ..native import interpolate, peek
from ..posing import write_poses
from ..recording.subjects import Subject, object_subject, subjects_of_objects
from ..registry import handler
from ..replies import Result
from ..rig.character import is_mesh
from ..scene_objects import SceneObject, object_named
from ..staleness.marks import mark, stale_in_objects
from ..tracks import plan_keys
from ..watching.showing import show


@handler
def get_transform(context: TabContext, object: str, frame: int | None = None) -> Result:
    scene = context.tab.scene
    target, frame = object_named(scene, object), stored_frame(scene, frame)
    show(context, [target], [frame])
    stale = stale_in_objects(context.tab, [target], [frame])
    return {"scene_name": context.tab.name, **target.transform(frame), **mark(stale)}


@edit_handler
def set_keyframe(
    context: TabContext, object: str, frame: int, interpolation: str | None = None
) -> Result:
    target = object_named(context.tab.scene, object)
    stored_frame(target.scene, frame)
    track, before, after, snapshot_id = target.keyable_track(), {}, {"is_key": True}, None
    if sections := plan_keys(track, [frame], interpolation):
        edit = Edit(context, "Key object", [_subject(context, target)], [frame])
        declare_plan(edit, {track.key: sections})

        def key(model: Any, updater: Any) -> None:
            before.update(target.transform(frame))
            apply_plan(edit, model)
            interpolate(updater)

        edit.commit(key, lambda: after.update(target.verified_pose(frame, before)))
        snapshot_id = edit.snapshot_id
    else:  # Even on a key, a child's world pose is stale where its parent's is.
        read = partial(target.transform, frame)
        before = peek(target.scene, read) if target.parent_key else read()
    return {
        "scene_name": context.tab.name,
        "before": before,
        "after": before | after,
        "key_operation_return": not before["is_key"],
        "scope": "The object's own track.",
        "snapshot_id": snapshot_id,
    }


@edit_handler
def set_transform(context: TabContext, object: str, frame: int, **wanted: list[float]) -> Result:
    target = object_named(context.tab.scene, object)
    stored_frame(target.scene, frame)
    if not target.keyable_track().layer.is_key(frame):
        raise Refusal(
            "KEY_REQUIRED", f"{object} has no key at frame {frame}. Call set_keyframe first."
        )
    target.native_values(wanted)  # Refuses a part that is not animated.
    before, after = {}, {}
    edit = Edit(context, "Set transform", [_subject(context, target)], [frame])
    edit.intent.add_values([frame], target.ids_set_by(wanted))

    def move(model: Any, updater: Any) -> None:
        before.update(target.transform(frame))
        write_poses(model, updater, frame, {target: wanted})
        interpolate(updater)

    edit.commit(move, lambda: after.update(target.verified_pose(frame, wanted)))
    return {
        "scene_name": context.tab.name,
        "before": before,
        "after": before | after,
        "modified": True,
        "snapshot_id": edit.snapshot_id,
    }


def _subject(context: TabContext, target: SceneObject) -> Subject:
    if is_mesh(target.scene, target.id):
        return object_subject(target, target.track)
    return subjects_of_objects(context.tab.rigs, [target])[0]
