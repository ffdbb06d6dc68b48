"""The scene that a tab starts with: swaying characters on planted feet, and a few props."""

from dataclasses import dataclass

import numpy as np

from . import body
from .character import add_character
from .document import Document, Node
from .geometry import Array, about, rotate
from .hierarchy import add_object
from .interpolation import regenerate
from .rig import Rig
from .skeletons import split_side
from .tracks import BEZIER, LINEAR, STEP, Track

_CHARACTER_KEY_SPACING = 10
_PROP_KEY_SPACING = 30
_CHARACTER_SPACING_CM = 120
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


def _key_frames(count: int, spacing: int) -> Array:
    return np.union1d(np.arange(0, count, spacing), [count - 1])


def _key(track: Track, frames: Array, mode: int) -> None:
    section = track.sections[0]._replace(interpolation=mode)
    for frame in frames.tolist():
        track.put(frame, section)
    for frame in track.unfinished(track.keys):
        track.put(frame, section._replace(interpolation=STEP))


def _points_of(*names: str) -> Array:
    return np.flatnonzero([split_side(part)[0] in names for part, _ in body.POINTS])


def _animate_character(document: Document, rig: Rig, place: int) -> None:
    keys = _key_frames(document.count, _CHARACTER_KEY_SPACING)
    phase = (2 * np.pi * keys / 120 + place)[:, None]
    targets = np.tile(body.REST, (len(keys), 1, 1))
    upper = _points_of("chest", "neck", "head", "clavicle", "arm", "forearm", "hand")
    targets[:, upper] = rotate(about(_UP, 0.15 * np.sin(phase)), targets[:, upper])
    swaying = np.setdiff1d(np.arange(len(body.POINTS)), _points_of("foot", "toe"))
    targets[:, swaying, 0] += 4 * np.sin(phase)
    targets[:, swaying, 1] -= 1.5 * (1 - np.cos(2 * phase))
    hands = _points_of("hand")
    targets[:, hands, 1] += 5 * np.sin(phase) * np.sign(body.REST[hands, 0])
    targets[..., 0] += place * _CHARACTER_SPACING_CM
    rows = rig.values[keys]
    rows[:, rig.point_columns] = targets
    for part, joint in rig.joints.items():
        if joint.data["local_rotation"].source:
            curl = -body.SIDES[split_side(part)[1]] * (0.2 + 0.1 * np.sin(phase[:, 0]))
            rows[:, joint.data["local_rotation"].columns] = about(_UP, curl)
    rig.update(rows, rows[:, rig.point_columns], np.ones(len(keys), bool))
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
    rotation = about((0, 0, 1) if joint else _UP, 0.4 * swing)
    node.data["local_rotation"].values[keys] = rotation
    _key(node.track, keys, LINEAR)


def sample_document(content: Content) -> Document:
    document = Document(content.frames)
    props: dict[str, Node] = {}
    for name, (kind, parent, _) in _PROPS.items() if content.props else ():
        props[name] = add_object(document, name, kind, props[parent].id if parent else None)
    rigs = [
        add_character(document, content.rig, f"character{place}:" if place else "")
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
