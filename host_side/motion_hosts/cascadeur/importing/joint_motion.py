"""The motion of an imported skeleton, for the character that has the same joints."""

from collections import defaultdict
from typing import Any

import numpy as np

from ..authoring.clip import Clip
from ..authoring.turns import WINDOW, Work, windows
from ..failures import Refusal
from ..frames import frame_count
from ..motion.rotations import Array, inverse, length, rotate
from ..nodes import Node
from ..recording.attributes import ANGLES, MATRIX, VECTOR, Kind
from ..recording.capture import Values
from ..rig.character import Character
from ..rig.figure import figure_of
from ..rig.names import unprefixed
from ..rig.slots import MAIN

_MOST_OFF_IN_SIZE = 1.25
_OTHERWISE = 'Use a file of this rig, or a BVH, which is retargeted; or pass into: "new_tab".'


def joints_in(scene: Any) -> list[Node]:
    model = scene.model_viewer()
    found = (each for each in model.get_objects() if model.get_object_type_name(each) == "Joint")
    return [Node(scene, each) for each in found]


def matched(character: Character, joints: list[Node]) -> dict[str, Node]:
    """By the id of each of the character's joints, its namesake. Those with Points must match."""
    exact, plain = defaultdict(list), defaultdict(list)
    for joint in joints:
        exact[joint.name].append(joint)
        plain[unprefixed(joint.name)].append(joint)
    named = {k: exact[j.name] or plain[unprefixed(j.name)] for k, j in character.joints.items()}
    found = {key: own[0] for key, own in named.items() if len(own) == 1}
    bones = [bone for bone in figure_of(character).bones.values() if bone.has_point]
    if missing := sorted(bone.name for bone in bones if bone.key not in found):
        raise _mismatch(
            f"It lacks {len(missing)} of the {len(bones)} that the rig drives, or has them twice: "
            f"{_some(missing)}. It has {_some([joint.name for joint in joints]) or 'none'}."
        )
    parents = {joint.key: joint.parent_key for joint in joints}
    for bone in (bone for bone in bones if len(bone.line) > 1):
        above, wanted = found[bone.key].parent_key, found[bone.line[-2].key].key
        while above and above != wanted:
            above = parents.get(above)
        if not above:
            raise _mismatch(f"Its {bone.name} does not hang from {bone.line[-2].name}.")
    return found


def rows_from(clip: Clip, joints: dict[str, Node], step: float) -> Work[Values]:
    """A row for each frame, of which each takes `step` of the file's."""
    scene = next(iter(joints.values())).scene
    rows = (yield from clip.read([0])).repeat(frame_count(scene), axis=0)
    for window in windows(len(rows)):
        frames = range(window.start, window.stop)
        rows[window] = clip.with_points(rows[window], _points(clip, joints, frames))
        for key, joint in joints.items():
            for name, kind in (("local_position", VECTOR), ("local_rotation", ANGLES)):
                own = clip.columns(clip.character.joints[key], name)
                if own and joint.data_id(name) is not None:
                    rows[window, own] = _read(joint, name, kind, frames)
        yield WINDOW
    for attribute, columns in clip.subject.attribute_columns():
        if attribute.kind is ANGLES:
            rows[:, columns] = np.unwrap(rows[:, columns], axis=0)
    if step != 1:
        times, stored = np.arange(0, len(rows) - 1 + 1e-3, step), np.arange(len(rows))
        rows = np.stack([np.interp(times, stored, own) for own in rows.T], 1).astype(np.float32)
    for window in windows(len(rows)):
        rows[window] = clip.with_points(rows[window], clip.body.mended(clip.points(rows[window])))
        yield WINDOW
    return rows


def _points(clip: Clip, joints: dict[str, Node], frames: range) -> Array:
    """Each Point goes with its joint as it does in the rest pose."""
    body, figure, keys = clip.body, figure_of(clip.character), list(clip.character.points)
    by_main = {bone.controls.get(MAIN): bone.key for bone in figure.bones.values()}
    bones = [by_main[keys[main]] for main in body.mains]
    origins, turns = (
        np.stack([_read(joints[bone], name, kind, frames) for bone in bones], axis=1)
        for name, kind in (("global_position", VECTOR), ("global_rotation", MATRIX))
    )
    rest_origins = np.array([figure.place(bone, at_rest=True) for bone in bones])
    rest_turns = np.array([figure.turn(bone, at_rest=True) for bone in bones])
    sizes = [length(own - own[body.parents]).sum() for own in (origins[0], rest_origins)]
    if not 1 / _MOST_OFF_IN_SIZE < (ratio := sizes[0] / sizes[1]) < _MOST_OFF_IN_SIZE:
        raise _mismatch(f"Its bones are {ratio:.3g} times as long as the rig's.")
    offsets = np.array([figure.rest_place(key) for key in keys]) - rest_origins[body.owners]
    turns = turns.reshape(len(frames), -1, 3, 3) @ inverse(rest_turns)
    points: Array = origins[:, body.owners] + rotate(turns[:, body.owners], offsets)
    return points


def _read(joint: Node, name: str, kind: Kind, frames: range) -> Array:
    if (data_id := joint.data_id(name)) is None:
        raise _mismatch(f"Its {joint.name} is not animated.")
    read, to_numbers = joint.scene.data_viewer().get_data_value, kind.to_numbers or np.asarray
    values = np.array([to_numbers(read(data_id, frame)) for frame in frames], float)
    if not np.isfinite(values).all():
        raise Refusal(
            "IMPORT_DAMAGED", f"The file's {joint.name} has no finite pose. Export it again."
        )
    return values.reshape(len(frames), kind.width)


def _some(names: list[str]) -> str:
    return ", ".join(name[:40] for name in names[:4]) + ", …" * (len(names) > 4)


def _mismatch(cause: str) -> Refusal:
    message = f"The file's joints do not match the character's. {cause} {_OTHERWISE}"
    return Refusal("IMPORT_JOINTS_MISMATCH", message)
