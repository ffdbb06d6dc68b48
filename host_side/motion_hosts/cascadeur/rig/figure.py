"""What a character's parts are worked out from: its skeleton, its template and its rest pose."""

from functools import cached_property
from typing import Any

import numpy as np

from ..failures import Refusal
from .bones import Bone
from .character import Box, Character, once_per_rig, rig_infos
from .slots import AIM, EXTRA, HEEL, MAIN, POLE
from .vectors import Vector


class Figure:
    """`bones` is by joint id. Get one with `figure_of`."""

    def __init__(self, character: Character) -> None:
        self._character = character
        self._behaviours = character.scene.behaviour_viewer()
        self._data = character.scene.data_viewer()
        self._values: dict[tuple[str, str, bool], Any] = {}
        self.bones = {key: Bone(key, joint.name) for key, joint in character.joints.items()}
        for key, joint in character.joints.items():
            if joint.parent_key in self.bones:
                self.bones[key].hang_from(self.bones[joint.parent_key])
        self._ids = {key: node.id for key, node in (character.joints | character.points).items()}
        for box in character.boxes:
            if bone := self.bones.get(box.binding["joint"] or ""):
                bone.has_box = True
                if box.binding[MAIN] in character.points:
                    self._bind(bone, box)

    @cached_property
    def template(self) -> str:
        """The Quick Rigging template, as JSON. It may be empty."""
        info = rig_infos(self._character.scene)[self._character.key]
        try:
            return str(self._behaviours.get_behaviour_string(info, "qrt_json"))
        except (RuntimeError, TypeError):  # One report has the call refusing its arguments.
            return ""

    def rest_place(self, key: str) -> Vector | None:
        """An object's position in the world, if the rig records its rest pose."""
        return self.place(key, at_rest=True)

    def place(self, key: str, at_rest: bool) -> Vector | None:
        """In the rest pose, or else at frame 0, which may hold any pose."""
        value = self._value(key, "position", at_rest)
        return None if value is None else np.array(value, float)

    def turn(self, key: str, at_rest: bool) -> Vector | None:
        """As `place`, the rotation matrix."""
        value = self._value(key, "rotation", at_rest)
        return None if value is None else np.array(value.to_rotation_matrix(), float)

    def _value(self, key: str, name: str, at_rest: bool) -> Any:
        if (key, name, at_rest) not in self._values:
            source = ("TPose", name) if at_rest else ("Transform", f"global_{name}")
            self._values[key, name, at_rest] = self._read(key, *source, () if at_rest else (0,))
        return self._values[key, name, at_rest]

    def _read(self, key: str, behaviour: str, name: str, frame: tuple[int, ...]) -> Any:
        found = self._behaviours.get_behaviour_by_name(self._ids[key], behaviour)
        if found.is_null():
            return None
        data_id = self._behaviours.get_behaviour_data(found, name)
        return None if data_id.is_null() else self._data.get_data_value(data_id, *frame)

    def _bind(self, bone: Bone, box: Box) -> None:
        if bone.controls:
            raise Refusal(
                "AMBIGUOUS_RIG_BINDING",
                f"Two Boxes give {bone.name} a Point. Remove one in Cascadeur, or use "
                "set_character_pose, which needs no roles.",
            )
        for kind in (MAIN, EXTRA, AIM, POLE):
            if key := box.binding[kind]:
                bone.controls[kind], self._ids[key] = key, box.ids[kind]
        others = self._behaviours.get_behaviour_reference_range(box.info, "additional_points")
        keys = (self._character.owner_of(other).to_string() for other in others)
        further = [self._character.points[key] for key in keys if key in self._character.points]
        heels = further if len(further) == 1 else [p for p in further if "_Self0Point" in p.name]
        if len(heels) == 1:
            bone.controls[HEEL] = heels[0].key


@once_per_rig
def figure_of(character: Character) -> Figure:
    return Figure(character)
