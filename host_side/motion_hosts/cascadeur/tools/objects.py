"""Reading, keying and moving one plain object."""

from typing import Any

from ..context import TabContext
from ..editing.key_plans import apply_plan, verify_plan
from ..editing.transaction import Edit, edit_handler
from ..failures import Refusal
from ..frames import stored_frame
from ..native import set_values
from ..recording.subjects import Subject, object_subject, subjects_of_objects
from ..registry import handler
from ..replies import Result
from ..scene_objects import SceneObject, object_named
from ..staleness.marks import mark, stale_in_objects
from ..tracks import plan_keys


@handler
def get_transform(context: TabContext, object: str, frame: int | None = None) -> Result:
    scene = context.tab.scene
    target, frame = object_named(scene, object), stored_frame(scene, frame)
    stale = stale_in_objects(context.tab, [target], [frame])
    return {"scene_name": context.tab.name, **target.transform(frame), **mark(stale)}


@edit_handler
def set_keyframe(
    context: TabContext, object: str, frame: int, interpolation: str | None = None
) -> Result:
    target = object_named(context.tab.scene, object)
    stored_frame(target.scene, frame)
    track, before = target.keyable_track(), target.transform(frame)
    after, snapshot_id = before | {"is_key": True}, None
    plan = {track.key: plan_keys(track, [frame], interpolation)}
    if plan[track.key]:
        edit = Edit(context, "Key object", [_subject(context, target)], [frame])

        def verify() -> None:
            verify_plan(edit, plan)
            after.update(target.verified_pose(frame, before))

        edit.commit(lambda model, updater: apply_plan(edit, model, plan), verify)
        snapshot_id = edit.snapshot_id
    return {
        "scene_name": context.tab.name,
        "before": before,
        "after": after,
        "key_operation_return": not before["is_key"],
        "scope": "The object's own track.",
        "snapshot_id": snapshot_id,
    }


@edit_handler
def set_transform(context: TabContext, object: str, frame: int, **wanted: list[float]) -> Result:
    target = object_named(context.tab.scene, object)
    stored_frame(target.scene, frame)
    track, before = target.keyable_track(), target.transform(frame)
    if not before["is_key"]:
        raise Refusal(
            "KEY_REQUIRED", f"{object} has no key at frame {frame}. Call set_keyframe first."
        )
    values, after = target.native_values(wanted), dict(before)
    edit = Edit(context, "Set transform", [_subject(context, target)], [frame], keyed=())

    def move(model: Any, updater: Any) -> None:
        set_values(model, updater, frame, values)

    def verify() -> None:
        after.update(target.verified_pose(frame, wanted))
        after["is_key"] = edit.tracks_after[track.key].is_key(frame)

    edit.commit(move, verify)
    return {
        "scene_name": context.tab.name,
        "before": before,
        "after": after,
        "modified": True,
        "snapshot_id": edit.snapshot_id,
    }


def _subject(context: TabContext, target: SceneObject) -> Subject:
    # No rig is solved from a mesh, and searching the rigs is a quarter of such a call's time.
    if target.scene.model_viewer().get_object_type_name(target.id) == "Mesh Object":
        return object_subject(target, target.track)
    return subjects_of_objects(context.tab.rigs, [target])[0]
