"""Reading, keying and moving one plain object."""

from collections.abc import Collection
from typing import Any

from ..editing.capture import Spans
from ..editing.subjects import Subject, object_subject, subjects_of
from ..editing.transaction import Edit, edit_handler
from ..faults import Refusal
from ..frames import stored_frame
from ..keying import apply_plan, mode_number, verify_plan
from ..registry import Call, Result, handler
from ..scene_objects import SceneObject, given_pose
from ..tracks import plan_keys


class _Move(Edit):
    def _reach(self, keyed: Collection[str] | None) -> Spans:
        """With no solver, a value written on one key cannot alter another."""
        if any(subject.character for subject in self.subjects):
            return super()._reach(keyed)
        return [(frame, frame) for frame in self.frames]


@handler
def get_transform(call: Call, object: str, frame: int | None = None) -> Result:
    scene = call.tab.scene
    transform = SceneObject(scene, object).transform(stored_frame(scene, frame))
    return {"scene_name": call.tab.name, **transform}


@edit_handler
def set_keyframe(call: Call, object: str, frame: int, interpolation: str | None = None) -> Result:
    target, before = _open_for_writing(call, object, frame)
    edit = Edit(call, "Key object", _subjects(call, target), [frame])
    track = before["layer_id"]
    plan = {track: plan_keys(edit.tracks[track], [frame], mode_number(interpolation))}

    def verify() -> None:
        verify_plan(edit, plan)
        target.require_pose(frame, before)

    if plan[track]:
        edit.commit(lambda model, updater: apply_plan(edit, model, plan), verify)
    return {
        "scene_name": call.tab.name,
        "before": before,
        "after": target.transform(frame),
        "key_operation_return": not before["is_key"],
        "scope": "The object's own track.",
        "snapshot_id": edit.snapshot_id,
    }


@edit_handler
def set_transform(
    call: Call,
    object: str,
    frame: int,
    position: list[float] | None = None,
    rotation_wxyz: list[float] | None = None,
) -> Result:
    target, before = _open_for_writing(call, object, frame)
    if not before["is_key"]:
        raise Refusal(
            "KEY_REQUIRED", f"{object} has no key at frame {frame}. Call set_keyframe first."
        )
    wanted = given_pose(position, rotation_wxyz)
    values = target.native_values(wanted)

    def move(model: Any, updater: Any) -> None:
        for data_id, value in values.items():
            model.data_editor().set_data_value(data_id, frame, value)
        updater.run_update(set(values), frame)

    edit = _Move(call, "Set transform", _subjects(call, target), [frame])
    edit.commit(move, lambda: target.require_pose(frame, wanted))
    return {
        "scene_name": call.tab.name,
        "before": before,
        "after": target.transform(frame),
        "modified": True,
        "snapshot_id": edit.snapshot_id,
    }


def _open_for_writing(call: Call, name: str, frame: int) -> tuple[SceneObject, Result]:
    target = SceneObject(call.tab.scene, name)
    stored_frame(target.scene, frame)
    target.require_track()
    return target, target.transform(frame)


def _subjects(call: Call, target: SceneObject) -> list[Subject]:
    # No rig is solved from a mesh, and searching the rigs is a quarter of such a call's time.
    if target.scene.model_viewer().get_object_type_name(target.id) == "Mesh Object":
        return [object_subject(target.scene, target.id)]
    return subjects_of(call.tab, [target.id])
