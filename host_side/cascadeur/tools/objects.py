"""Reading, keying and moving one plain object."""

from collections.abc import Callable
from typing import Any

from ..faults import Failure, Refusal
from ..frames import stored_frame
from ..registry import Call, Result, handler
from ..scene_objects import SceneObject, pose_matches


@handler
def get_transform(call: Call, object: str, frame: int | None = None) -> Result:
    scene = call.tab.scene
    transform = SceneObject(scene, object).transform(stored_frame(scene, frame))
    return {"scene_name": call.tab.name, **transform}


@handler
def set_keyframe(call: Call, object: str, frame: int) -> Result:
    target, before = _open_for_writing(call, object, frame)
    made_a_key = False

    def key(model: Any, update: Any, scene: Any) -> None:
        nonlocal made_a_key
        editor = model.layers_editor()
        made_a_key = editor.set_fixed_interpolation_or_key_if_need(target.track_id, frame, True)
        editor.normalize_sections(scene)

    if not before["is_key"]:
        _commit(target, before, target.scene.modify, "Key object", key)
    after = target.transform(frame)
    if not after["is_key"]:
        raise _failure(target, before, "KEY_READBACK_FAILED", "Cascadeur made no key.")
    return {
        "scene_name": call.tab.name,
        "before": before,
        "after": after,
        "key_operation_return": bool(made_a_key),
        "scope": "The object's own track.",
    }


@handler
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
    given = {"position": position, "rotation_wxyz": rotation_wxyz}
    wanted = {part: value for part, value in given.items() if value is not None}
    values = target.native_values(wanted)
    ignored = "Cascadeur did not keep the value; a rig or constraint may drive this object."

    def move(model: Any, update: Any, updater: Any) -> None:
        for data_id, value in values.items():
            model.data_editor().set_data_value(data_id, frame, value)
        updater.run_update(set(values), frame)
        if not pose_matches(target.transform(frame), wanted):
            raise Refusal("READBACK_MISMATCH", ignored)

    _commit(target, before, target.scene.modify_update, "Set transform", move)
    after = target.transform(frame)
    if not pose_matches(after, wanted):
        raise _failure(target, before, "READBACK_MISMATCH", ignored)
    return {"scene_name": call.tab.name, "before": before, "after": after, "modified": True}


def _open_for_writing(call: Call, name: str, frame: int) -> tuple[SceneObject, Result]:
    target = SceneObject(call.tab.scene, name)
    stored_frame(target.scene, frame)
    target.require_track()
    return target, target.transform(frame)


def _commit(
    target: SceneObject,
    before: Result,
    modify: Callable[..., bool],
    label: str,
    edit: Callable[..., None],
) -> None:
    """Cascadeur may swallow the callback's exception, so it is kept here as well."""
    errors: list[Exception] = []

    def guarded(*editors: Any) -> None:
        try:
            edit(*editors)
        except Exception as error:
            errors.append(error)
            raise

    try:
        if modify(f"motion-broker: {label}", guarded) is True and not errors:
            return
    except Exception as error:  # noqa: BLE001 - any native failure is judged by the scene's state
        errors.append(error)
    cause = errors[0] if errors else "Cascadeur gave no reason."
    if isinstance(cause, Failure):
        raise _failure(target, before, cause.code, cause.message)
    raise _failure(target, before, "MODIFY_FAILED", f"The edit failed: {cause}")


def _failure(target: SceneObject, before: Result, code: str, message: str) -> Failure:
    now = target.transform(before["frame"])
    unchanged = now["is_key"] == before["is_key"] and pose_matches(now, before)
    return Failure("rolled_back" if unchanged else "recovery_required", code, message)
