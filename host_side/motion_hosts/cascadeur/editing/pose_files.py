"""One pose in a file of cascadeur-mcp's format. The adapter reads and checks such files."""

import json
import os
from contextlib import suppress

import numpy as np

from ..context import TabContext
from ..failures import Mismatch, Refusal
from ..files import make_folder_for
from ..frames import frame_count, stored_frame
from ..recording.subjects import ROTATION, character_subject
from ..replies import Result
from ..rig.character import Character
from ..rig.roles import roles_of
from .poses import PoseEdit
from .scene_digest import digest, scene_digests

_SCOPE = "single-key-pose"
_TOLERANCES = {"position": 0.01, "rotation_wxyz": 0.0001}


def save_pose_file(
    context: TabContext, character: Character, path: str, frame: int | None
) -> Result:
    scene, roles = context.tab.scene, roles_of(character)
    frame = stored_frame(scene, frame)
    if roles.unmapped_points:
        raise Refusal(
            "INCOMPLETE_SEMANTIC_PROFILE",
            f"A pose file holds only Points that have a role, and {roles.unmapped_points[0].name} "
            "has none. Leave `path` out, or keep the result of get_character_pose.",
        )
    shared = {
        "scope": _SCOPE,
        "character_id": character.key,
        "rig_fingerprint": roles.fingerprint,
        "frame": frame,
    }
    payload = {
        "format": "cascadeur-mcp.semantic-pose",
        "version": 1,
        "profile": roles.profile,
        **shared,
        "frame_count": frame_count(scene),
        **scene_digests(scene),
        "pose": roles.pose(frame, roles.points),
        "reference_joints": character.joint_states(frame),
        "tolerance": {
            "position_scene_units": _TOLERANCES["position"],
            "quaternion_component": _TOLERANCES["rotation_wxyz"],
        },
    }
    # Some editors save -0.0 as 0, which would break the checksum.
    payload = json.loads(json.dumps(payload), parse_float=lambda text: float(text) + 0.0)
    checksum = digest(payload)
    content = json.dumps({"payload": payload, "sha256": checksum}, indent=2).encode()
    _create(path, content)
    written = {"path": path, "sha256": checksum, "bytes": len(content)}
    return {"saved": True, **written, **shared, "storage": "A JSON file, which outlasts the tab."}


def restore_pose_file(context: TabContext, character: Character, payload: Result) -> Result:
    _require_same_scene(context, character, payload)
    roles, frame, references = roles_of(character), payload["frame"], payload["reference_joints"]
    targets = roles.by_point(payload["pose"])
    for joint in (a.node for a in character_subject(character).attributes if a.kind == ROTATION):
        saved = references[joint.key]["local"]["rotation_wxyz"]
        if _is_off("rotation_wxyz", joint.read("local_rotation", frame), saved, share=0.1):
            targets[joint] = saved
    edit = PoseEdit(context, character, "Restore pose file", {frame: targets})

    def verify() -> None:
        if np.abs(edit.solved - edit.wanted).max() > _TOLERANCES["position"]:
            raise Mismatch("DURABLE_CONTROL_MISMATCH", "The solver moved the file's Points.")
        for key, state in character.joint_states(frame).items():
            for space in ("local", "global"):
                for part, saved in references[key][space].items():
                    if _is_off(part, state[space][part], saved):
                        message = f"The rig did not bring {state['name']} to its saved pose."
                        raise Mismatch("DURABLE_POSE_MISMATCH", message)

    return edit.write(verify) | {
        "restored": True,
        "frame": frame,
        "scope": _SCOPE,
        "joints_verified": len(references),
        "adjacent_interpolation": "Modes are kept; the in-betweens follow the restored key.",
    }


def _require_same_scene(context: TabContext, character: Character, payload: Result) -> None:
    scene = context.tab.scene
    ours = character.key, roles_of(character).fingerprint
    if (payload["character_id"], payload["rig_fingerprint"]) != ours:
        raise Refusal(
            "SNAPSHOT_RIG_MISMATCH",
            f"The file is of another rig, character {payload['character_id']} as it then was. To "
            "carry the pose over, pass the file's `pose` to set_semantic_pose.",
        )
    if payload["reference_joints"].keys() != character.joints.keys():
        raise Refusal(
            "SNAPSHOT_JOINT_SET_MISMATCH", "The file lists other joints than the rig has."
        )
    is_shorter = frame_count(scene) < payload["frame_count"]
    if is_shorter or not scene_digests(scene).items() <= payload.items():
        raise Refusal(
            "SNAPSHOT_STRUCTURE_MISMATCH",
            "The scene's objects, settings or length are not those that the file was saved from. "
            "Open that scene, or pass the file's `pose` to set_semantic_pose.",
        )


def _is_off(part: str, actual: list[float], saved: list[float], share: float = 1) -> bool:
    signs = (1,) if part == "position" else (1, -1)
    error = min(np.abs(np.array(actual) * sign - saved).max() for sign in signs)
    return bool(error > share * _TOLERANCES[part])


def _create(path: str, content: bytes) -> None:
    make_folder_for(path)
    is_ours = False
    try:
        with open(path, "xb") as file:
            is_ours = True
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
    except FileExistsError as error:
        raise Refusal("SNAPSHOT_EXISTS", f"{path} exists. Choose a new file name.") from error
    except OSError as error:
        if is_ours:
            with suppress(OSError):
                os.unlink(path)
        raise Refusal("FILESYSTEM_ERROR", f"Cannot write {path}: {error.strerror}.") from error
