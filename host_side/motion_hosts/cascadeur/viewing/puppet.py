"""A scene as limbs and boxes between markers. The app gives no mesh, nor a mesh's size."""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ..failures import Refusal
from ..motion.rotations import UP, Array, heading
from ..nodes import Node
from ..rig.character import Character, memberships, rig_infos
from ..rig.figure import figure_of
from ..rig.humanoid import body_of, has_rest_pose
from ..rig.names import SIDES
from ..rig.roles import Roles, roles_of
from ..rig.slots import ABOVE, HEEL
from ..tab import Tab
from .sampling import Marker, places_of

MESH, JOINT = "Mesh Object", "Joint"
PROPS_DRAWN, BARE_JOINTS_DRAWN = 100, 1000

# In cm, on a figure whose hips are `_HIP_HEIGHT` above its ankles. By the part at the far end.
_RADII = {
    **{"stomach": 10, "chest": 10.5, "neck": 10, "head": 4},
    **{"clavicle": 5, "arm": 5, "forearm": 4.2, "hand": 3.2},
    **{"thigh": 7.5, "calf": 6.5, "foot": 4.6, "toe": 3},
}
_HIP_HEIGHT = 85
_FINGER_RADIUS, _BARE_RADIUS = 0.9, 1.5
_BOX = np.array(list(itertools.product((-10, 10), repeat=3)), float)
_SIDE_OF_SUFFIX = {f"_{letter}": side for side, letter in SIDES.items()}


class Puppet:
    def __init__(self) -> None:
        self.markers: list[Marker] = []
        self.limbs: list[tuple[int, int, float, str]] = []
        """Two markers, a radius, and what it is: `left`, `right`, `middle`, `face` or `prop`."""
        self.boxes: list[int] = []
        """The first of each one's eight markers."""
        self._origins: dict[str, int] = {}

    def add_character(self, character: Character) -> None:
        roles = roles_if_any(character)
        if roles is None or not {"thigh_l", "thigh_r", "foot_l"} <= roles.parts.keys():
            self.add_joints(character.joints.values(), "middle")
        else:
            self._add_humanoid(character, roles)

    def add_joints(self, joints: Iterable[Node], kind: str, radius: float = _BARE_RADIUS) -> None:
        by_key = {joint.key: joint for joint in joints}
        for joint in by_key.values():
            parent = by_key.get(joint.parent_key or "", joint)
            self.limbs.append((self._at(parent), self._at(joint), radius, kind))

    def add_box(self, prop: Node) -> None:
        [scale] = prop.values("local_scale", [0]) or [1]
        self.boxes.append(len(self.markers))
        self.markers += [Marker(prop, corner * scale) for corner in _BOX]

    def _add_humanoid(self, character: Character, roles: Roles) -> None:
        figure, parts, at_rest = figure_of(character), roles.parts, has_rest_pose(character)
        joints = {part: character.joints[bone.key] for part, bone in parts.items()}
        rest: dict[str, Any] = {part: figure.place(j.key, at_rest) for part, j in joints.items()}
        if any(place is None for place in rest.values()):
            at_rest, rest = False, {part: figure.place(j.key, False) for part, j in joints.items()}
        size = float(np.linalg.norm(rest["thigh_l"] - rest["foot_l"])) / _HIP_HEIGHT
        ahead = np.cross(rest["thigh_l"] - rest["thigh_r"], UP)
        ahead /= np.linalg.norm(ahead) or 1

        def beside(part: str, up: float, forward: float, left: float = 0) -> int:
            turn = figure.turn(joints[part].key, at_rest)
            way = up * UP + forward * ahead + left * np.cross(UP, ahead)
            offset = None if turn is None else turn.T @ way * size
            self.markers.append(Marker(joints[part], offset))
            return len(self.markers) - 1

        for part, bone in parts.items():
            stem, side = part.partition("_")[0], _SIDE_OF_SUFFIX.get(part[-2:], "middle")
            above = ABOVE.get(part)
            while above and above not in parts:
                above = ABOVE.get(above)
            if above is None:
                continue
            here, radius = self._at(joints[part]), _RADII[stem] * size
            if stem == "head" and above != "neck":
                radius = _RADII["clavicle"] * size
            kind = "middle" if stem in ("clavicle", "arm", "thigh") else side
            self.limbs.append((self._at(joints[above]), here, radius, kind))
            if stem == "head":
                self.limbs.append((beside(part, 5, 2), beside(part, 10, 1), 9 * size, side))
                self.limbs.append((beside(part, 7, 10), beside(part, 5, 12), 1.8 * size, side))
                for eye in (beside(part, 9.5, 8.6, 3.6), beside(part, 9.5, 8.6, -3.6)):
                    self.limbs.append((eye, eye, 1.3 * size, "face"))
            elif stem == "hand":
                fingers = [character.joints[each.key] for each in bone.descendants()]
                self.add_joints([joints[part], *fingers], side, _FINGER_RADIUS * size)
            elif stem == "toe":
                self.limbs.append((here, beside(part, 0, 5), radius, side))
            elif stem == "foot" and (heel := character.points.get(bone.controls.get(HEEL, ""))):
                self.limbs.append((here, self._at(heel), _RADII["toe"] * size, side))

    def _at(self, node: Node) -> int:
        if node.key not in self._origins:
            self._origins[node.key] = len(self.markers)
            self.markers.append(Marker(node))
        return self._origins[node.key]


def roles_if_any(character: Character) -> Roles | None:
    try:
        return roles_of(character)
    except Refusal:  # A rig with no roles can still be looked at.
        return None


def stance_of(character: Character, frames: Sequence[int]) -> tuple[Array, Array] | None:
    """By frame: the place on the floor beneath the pelvis, and radians from +Z towards +X."""
    if (roles := roles_if_any(character)) is None or "pelvis" not in roles.points:
        return None
    points = places_of(list(map(Marker, character.points.values())), frames)
    places, turns = body_of(character).stance(points)
    return places, heading(turns)


def cast_of(tab: Tab) -> tuple[list[Character], dict[Any, str]]:
    """The characters, and by id the type of each other joint and rigid mesh."""
    scene, characters, taken = tab.scene, [], set()
    model, behaviours = scene.model_viewer(), scene.behaviour_viewer()
    for key, members in memberships(scene, rig_infos(scene)).items():
        try:
            characters.append(tab.rigs.with_members(key, members))
            taken |= members.owned
        except Refusal:  # An unfinished rig is so many joints.
            continue
    for mesh in behaviours.get_behaviours("MeshObject"):
        if behaviours.get_behaviour_objects_range(mesh, "linked_objects"):
            taken.add(behaviours.get_behaviour_owner(mesh))  # Its joints stand for it.
    types = ((o, model.get_object_type_name(o)) for o in model.get_objects() if o not in taken)
    return characters, {each: kind for each, kind in types if kind in (MESH, JOINT)}


def drawn_props(scene: Any, others: dict[Any, str]) -> tuple[list[Node], list[Node]]:
    """As many meshes and bare joints as a picture holds."""

    def first(wanted: str, most: int) -> list[Node]:
        ids = [each for each, kind in others.items() if kind == wanted][:most]
        nodes = (Node(scene, each) for each in ids)
        return [node for node in nodes if node.values("global_rotation", [0])]

    return first(MESH, PROPS_DRAWN), first(JOINT, BARE_JOINTS_DRAWN)
