"""The scene that a tab starts with: swaying characters on planted feet, and a few props."""

from dataclasses import dataclass

import numpy as np

from ..geometry import Array, about, length, multiply, rotate, to_euler
from ..rigs.anatomy import stem
from ..rigs.posing import facing
from ..switches import switches
from .character import BUILD_SWITCHES, add_character
from .document import Document, Node
from .hierarchy import add_object
from .interpolation import regenerate
from .rig import Rig
from .tracks import BEZIER, FK, IK, LINEAR, STEP, Track

_CHARACTER_KEY_SPACING = 10
_PROP_KEY_SPACING = 30
_CHARACTER_SPACING_CM = 120
_MOST_HAND_SWING_CM = 5
_UP = (0, 1, 0)
# Name: type, parent, local position.
_PROPS = {
    "Cube": ("Mesh Object", None, (-90, 10, 0)),
    "Sphere": ("Mesh Object", None, (-90, 40, -60)),
    "Cone": ("Mesh Object", "Sphere", (0, 30, 10)),
    "prop_root": ("Joint", None, (-60, 0, -90)),
    "prop_mid": ("Joint", "prop_root", (0, 30, 0)),
    "prop_tip": ("Joint", "prop_mid", (0, 20, 10)),
}


@dataclass(frozen=True)
class Content:
    frames: int = 121
    rig: str = "cascy"
    characters: int = 1
    props: bool = True
    joint_names: dict[str, str] | None = None
    twin: str = ""
    fps: float = 30.0


def prop_mode() -> int:
    return FK if switches["prop_mode"] == "fk" else IK


def _key_frames(count: int, spacing: int) -> Array:
    return np.union1d(np.arange(0, count, spacing), [count - 1])


def _key(track: Track, frames: Array, mode: int) -> None:
    section = track.sections[0]._replace(interpolation=mode)
    for frame in frames.tolist():
        track.put(frame, section)
    for frame in track.unfinished(track.keys):
        track.put(frame, section._replace(interpolation=STEP))


def stand(rig: Rig, place: Array, radians: float) -> None:
    """Move a whole clip, so that it starts with the pelvis over `place` and facing that way."""
    points = rig.values[:, rig.point_columns].astype(float)
    turn = about(_UP, radians - facing(rig.body, points[:1])[0])
    rig.values[:, rig.point_columns] = place + rotate(turn, points - points[0, 0] * (1, 0, 1))
    regenerate(rig, np.arange(len(points)))


def _animate_character(document: Document, rig: Rig, place: int) -> None:
    body, keys = rig.body, _key_frames(document.count, _CHARACTER_KEY_SPACING)
    stems = [stem(part) for part, _ in body.points]
    phase = (2 * np.pi * keys / 120 + place)[:, None]
    targets = np.tile(body.rest, (len(keys), 1, 1))
    upper = np.isin(stems, ("chest", "neck", "head", "clavicle", "arm", "forearm", "hand"))
    targets[:, upper] = rotate(about(_UP, 0.15 * np.sin(phase)), targets[:, upper])
    swaying = ~np.isin(stems, ("foot", "toe"))
    targets[:, swaying, 0] += 4 * np.sin(phase)
    targets[:, swaying, 1] -= 1.5 * (1 - np.cos(2 * phase))
    slack = body.reach - length(body.rest[body.ends] - body.rest[body.roots])
    hands = np.isin(stems, "hand")
    swing = (body.beyond_ends @ slack / 3)[hands, 0].clip(max=_MOST_HAND_SWING_CM)
    targets[:, hands, 1] += swing * np.sin(phase) * np.sign(body.rest[hands, 0])
    targets[..., 0] += place * _CHARACTER_SPACING_CM
    rests = rig.blueprint.skeleton.rest_rotations
    for (part, joint), rest in zip(rig.blueprint.joints.items(), rests, strict=True):
        if joint.curl is not None:
            curled = multiply(rest, about(joint.curl, 0.1 * np.sin(phase[:, 0])))
            rig.joints[part].data["local_rotation"].values[keys] = to_euler(curled)
    rows = rig.values[keys]
    rows[:, rig.point_columns] = body.solve(targets, np.zeros(targets.shape[:2], bool)).points
    rig.update(rows, rig.values[keys], [set(rig.point_attributes)] * len(keys))
    rig.values[keys] = rows
    for track in filter(None, rig.sources):
        _key(track, keys, BEZIER)


def _animate_prop(document: Document, node: Node) -> None:
    assert node.track
    joint = node.type == "Joint"
    keys = _key_frames(document.count, document.count if joint else _PROP_KEY_SPACING)
    swing = np.sign(keys) if joint else np.sin(keys / 40)
    position = np.array(_PROPS[node.name][2]) + np.outer(swing, (0, 0, 0 if joint else 20))
    node.data["local_position"].values[keys] = position
    node.data["local_rotation"].values[keys] = np.outer(0.4 * swing, (0, 0, 1) if joint else _UP)
    _key(node.track, keys, LINEAR)


def sample_document(content: Content) -> Document:
    document = Document(content.frames, content.fps)
    props: dict[str, Node] = {}
    for name, (kind, parent, _) in _PROPS.items() if content.props else ():
        props[name] = add_object(document, name, kind, parent and props[parent].id, prop_mode())
    chosen = {name: switches[name] for name in BUILD_SWITCHES}
    design = {"rig": content.rig, "joint_names": content.joint_names, "twin": content.twin}
    rigs = [
        add_character(document, f"character{place}:" if place else "", chosen, **design)
        for place in range(content.characters)
    ]
    for unit in document.units:
        document.allocate(unit)
    for node in props.values():
        _animate_prop(document, node)
    for place, rig in enumerate(rigs):
        _animate_character(document, rig, place)
    for unit in document.units:
        regenerate(unit, np.arange(document.count))
    return document
