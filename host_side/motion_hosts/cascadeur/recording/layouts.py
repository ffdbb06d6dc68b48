"""Finding the subjects of stored captures, also of those in a version 1 recovery record."""

import re
from collections.abc import Collection

from ..nodes import Node
from ..rig.character import Character, Rigs
from .attributes import ANGLES, GLOBAL, LOCAL, MATRIX, VECTOR, Attribute
from .capture import Capture
from .subjects import Subject, layout_digest, structure_changed, subjects_by_key

_FINGER_SEGMENT = re.compile(r"(thumb|index|middle|ring|pinky)[\W_]*0?[123]", re.IGNORECASE)


def find_subjects(rigs: Rigs, captures: Collection[Capture]) -> list[Subject]:
    """The subjects of earlier captures, if they are still built the same way."""
    found, subjects = subjects_by_key(rigs, {each.key for each in captures}), []
    for each in captures:
        subject = found.get(each.key)
        if subject and subject.layout != each.layout:
            subject = _as_in_version_1(subject)
        if subject is None or subject.layout != each.layout:
            raise structure_changed()
        subjects.append(subject)
    return subjects


def _as_in_version_1(subject: Subject) -> Subject:
    """It had fewer channels, and each rotation as a matrix."""
    track_of = dict(subject.track_of)
    if subject.character:
        attributes = _character_in_version_1(subject, subject.character)
        keys = {track_id: key for key, track_id in subject.track_ids.items()}
        track_ids = subject.character.track_ids()
        track_of |= {a.node: keys.get(track_ids[a.node.id]) for a in attributes}
    else:
        attributes = [a for a in subject.attributes if a.name in (*LOCAL, *GLOBAL)]
    attributes = [a._replace(kind=MATRIX) if a.kind is ANGLES else a for a in attributes]
    earlier = Subject(subject.key, attributes, subject.track_ids, track_of, subject.character)
    parts = [f"{a.key} {track_of[a.node]}" for a in attributes]
    earlier.layout = layout_digest([*parts, *sorted(subject.track_ids)])
    return earlier


def _character_in_version_1(subject: Subject, character: Character) -> list[Attribute]:
    named = {(a.node, a.name): a for a in subject.attributes}
    points, joints = character.points.values(), character.joints.values()
    boxed = {binding["joint"] for binding in character.bindings}
    free = [joint for joint in joints if joint.key in boxed or _FINGER_SEGMENT.search(joint.name)]
    owners = map(character.owner_of, character.behaviours("RigidBody"))
    bodies = sorted((Node(character.scene, owner) for owner in owners), key=lambda body: body.key)
    for body in bodies:
        if (data_id := body.data_id(name := "global_position")) is not None:
            named[body, name] = Attribute(body, name, data_id, data_id.to_string(), VECTOR, False)
    wanted = [
        *((node, "global_position") for node in (*points, *joints, *bodies)),
        *((joint, "local_rotation") for joint in free),
        *((point, "fulcrum_state") for point in points),
    ]
    return [named[each] for each in wanted if each in named]
