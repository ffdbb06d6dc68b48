"""One pose in a file. The adapter reads and checks such files.

Version 1 is cascadeur-mcp's, with Points and joints. Version 2 adds all other authored channels.
"""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..context import TabContext
from ..failures import Mismatch, Refusal
from ..files import make_folder_for
from ..frames import frame_count, stored_frame
from ..native import interpolate, peek
from ..recording.attributes import ANGLES, Attribute
from ..recording.capture import NOTICEABLE, Values, beyond_tolerance, capture, first_marked
from ..recording.subjects import Subject, character_subject
from ..replies import Result
from ..rig.character import Character
from ..rig.roles import roles_of
from ..scene_objects import native_value
from ..values import plain
from ..watching.showing import show
from ..winding import wound_like
from .body import BodyEdit
from .key_plans import apply_plan
from .key_poses import note_posed
from .scene_digest import digest, scene_digests
from .targets import declare_keys, frames_by_track
from .writing import write_back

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
    subject = character_subject(character)
    read = partial(_read_pose, character, subject, frame)
    is_keyed = all(track.layer.is_key(frame) for track in subject.read_tracks(scene).values())
    shared = {
        "scope": _SCOPE,
        "character_id": character.key,
        "rig_fingerprint": roles.fingerprint,
        "frame": frame,
    }
    payload = {
        "format": "cascadeur-mcp.semantic-pose",
        "version": 2,
        "profile": roles.profile,
        **shared,
        "frame_count": frame_count(scene),
        **scene_digests(scene),
        **(read() if is_keyed else peek(scene, read)),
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
    show(context, [*character.points.values(), *character.joints.values()], [frame])
    written = {"path": path, "sha256": checksum, "bytes": len(content)}
    return {"saved": True, **written, **shared, "storage": "A JSON file, which outlasts the tab."}


def restore_pose_file(context: TabContext, character: Character, payload: Result) -> Result:
    _require_same_scene(context, character, payload)
    subject, frame = character_subject(character), payload["frame"]
    edit = BodyEdit(context, "Restore pose file", subject, [frame])
    goal = np.empty((1, subject.width), np.float32)
    keyed: dict[str, list[int]] = {}

    def apply(model: Any, updater: Any) -> None:
        present = edit.before[0].within([(frame, frame)])
        goal[:] = _row_of(subject, payload, present.values[0])
        off = beyond_tolerance(subject, goal, present.values, NOTICEABLE)[0]
        changed = [subject.attributes[index].node for index in subject.attribute_at[off]]
        keyed.update(frames_by_track(subject, {frame: [*edit.points, *changed]}, "UNSAFE_TRACK"))
        far = subject.attribute_at[beyond_tolerance(subject, goal, present.values)[0]]
        moved = {subject.track_of[subject.attributes[index].node] for index in far}
        declare_keys(edit, keyed, None, keyed.keys() - moved)
        edit.intent.add_values([frame], [attribute.id for attribute, _ in _own(subject)])
        apply_plan(edit, model)
        write_back(edit.scene, model, updater, subject, replace(present, values=goal))
        interpolate(updater)

    def verify() -> None:
        off = beyond_tolerance(subject, goal, edit.after[0].at([frame]))
        if where := first_marked(subject, [frame], off):
            raise Mismatch(
                "DURABLE_CONTROL_MISMATCH", f"Cascadeur did not keep the file's {where}."
            )
        for key, state in character.joint_states(frame).items():
            for space in ("local", "global"):
                for part, saved in payload["reference_joints"][key][space].items():
                    if _is_off(part, state[space][part], saved):
                        message = f"The rig did not bring {state['name']} to its saved pose."
                        raise Mismatch("DURABLE_POSE_MISMATCH", message)
        edit.gaps = edit.check_connections([frame])

    edit.commit(apply, verify)
    note_posed(context.tab, keyed)
    return edit.report(edit.points_in(goal), len(edit.points)) | {
        "restored": True,
        "frame": frame,
        "scope": _SCOPE,
        "joints_verified": len(payload["reference_joints"]),
        "adjacent_interpolation": "Modes are kept; the in-betweens follow the restored key.",
    }


def _read_pose(character: Character, subject: Subject, frame: int) -> Result:
    roles = roles_of(character)
    [row] = capture(character.scene, subject, [], [frame]).values
    return {
        "pose": roles.pose(frame, roles.points),
        "reference_joints": character.joint_states(frame),
        "channels": {
            a.key: row[columns].tolist() for a, columns in _own(subject) if not a.is_point
        },
    }


def _row_of(subject: Subject, payload: Result, present: Values) -> Values:
    """The file's authored values, in a capture's columns. NaN marks those that it lacks."""
    assert subject.character is not None
    row = np.full(subject.width, np.nan, np.float32)
    points = roles_of(subject.character).by_point(payload["pose"])
    for attribute, columns in _own(subject):
        node, saved = attribute.node, payload.get("channels", {}).get(attribute.key)
        local = payload["reference_joints"].get(node.key, {}).get("local")
        if saved is not None and len(saved) == attribute.kind.width:
            row[columns] = saved
        elif attribute.is_point and node in points:
            row[columns] = points[node]
        elif local and attribute.name == "local_position":
            row[columns] = local["position"]
        elif local and attribute.kind is ANGLES:
            # Version 1 has no winding, so the present one stays.
            rotation, now = local["rotation_wxyz"], ANGLES.to_native(present[columns])
            if _is_off("rotation_wxyz", plain(now), rotation, 0.1):
                row[columns] = wound_like(now, native_value(rotation)).to_euler_angles()
    return row


def _own(subject: Subject) -> Iterator[tuple[Attribute, slice]]:
    """The character's authored attributes, without those of props on its tracks."""
    ids = subject.object_ids
    return ((a, own) for a, own in subject.attribute_columns() if a.is_source and a.node.id in ids)


def _require_same_scene(context: TabContext, character: Character, payload: Result) -> None:
    scene = context.tab.scene
    ours = character.key, roles_of(character).fingerprint
    if (payload["character_id"], payload["rig_fingerprint"]) != ours:
        raise Refusal(
            "SNAPSHOT_RIG_MISMATCH",
            f"The file is of another rig, character {payload['character_id']} as it then was. To "
            "carry a pose over, open that scene and use cascadeur_edit's `copy`.",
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
            "Open that scene; cascadeur_edit's `copy` carries a pose on from there.",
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
