"""A character's centre of mass: worked out from its rigid bodies, and as the app has it."""

from typing import Any

import numpy as np

from ..failures import Refusal
from ..nodes import Node
from ..replies import rounded
from ..values import is_animated, plain
from .character import Character


class Masses:
    def __init__(self, character: Character) -> None:
        scene = character.scene
        viewer, self._data = scene.behaviour_viewer(), scene.data_viewer()

        def parts(kind: str, name: str) -> list[tuple[Node, Any]]:
            return [
                (Node(scene, character.owner_of(b)), viewer.get_behaviour_data(b, name))
                for b in character.behaviours(kind)
            ]

        bodies = parts("RigidBody", "mass")
        self._bodies = [body for body, _ in bodies]
        self._masses = np.array([self._value(mass, 0) for _, mass in bodies], float)
        self._centres = parts("CenterOfMass", "pos_global_target")
        self.count, self.total = len(bodies), float(self._masses.sum())
        if not np.all(self._masses >= 0):
            raise Refusal("INVALID_RIG_MASS", "A rigid body has no valid mass. Fix it in the rig.")
        if not self.total:
            raise Refusal("NO_RIG_MASS", "The rig has no rigid body with a mass. Regenerate it.")

    def describe(self, frame: int) -> dict[str, Any]:
        places = [body.read("global_position", frame) for body in self._bodies]
        return {
            "frame": frame,
            "mass_weighted_com": _rounded(self._masses @ places / self.total),
            "native_com": [
                {
                    "id": centre.key,
                    "transform": _transform(centre, frame),
                    "target": _rounded(self._value(target, frame)),
                }
                for centre, target in self._centres
            ],
        }

    def _value(self, data_id: Any, frame: int) -> Any:
        if data_id.is_null():
            return None
        at = (frame,) if is_animated(self._data, data_id) else ()
        return plain(self._data.get_data_value(data_id, *at))


def _transform(node: Node, frame: int) -> dict[str, Any]:
    return {space: rounded(pose) for space, pose in node.state(frame).items() if space != "name"}


def _rounded(vector: Any) -> list[float] | None:
    return None if vector is None else [round(float(part), 3) for part in vector]
