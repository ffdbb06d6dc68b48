"""One character: the objects that a RigInfo behaviour owns."""

from functools import cached_property
from typing import Any

from ..faults import Refusal
from ..scene_objects import parent_of
from ..tabs import Tab
from ..tracks import Track
from ..values import is_animated, plain

_REFERENCES = (
    *("joint", "main_point", "direction_point", "additional_point"),
    *("rigid_body", "limb_direction"),
)


class Node:
    """A joint, a Point or another of a character's objects. `key` is its id as text."""

    def __init__(self, scene: Any, object_id: Any) -> None:
        self.id = object_id
        self.key: str = object_id.to_string()
        self.name: str = scene.model_viewer().get_object_name(object_id)
        self._behaviours, self._data = scene.behaviour_viewer(), scene.data_viewer()
        self._channels: dict[tuple[str, str], Any] = {}

    @cached_property
    def parent_key(self) -> str | None:
        key: str | None = plain(parent_of(self._behaviours, self.id))
        return key

    def channel(self, name: str, behaviour: str = "Transform") -> Any:
        """The id of an animated property, or None."""
        if (behaviour, name) not in self._channels:
            holder = self._behaviours.get_behaviour_by_name(self.id, behaviour)
            found = None if holder.is_null() else self._behaviours.get_behaviour_data(holder, name)
            animated = found is not None and is_animated(self._data, found)
            self._channels[behaviour, name] = found if animated else None
        return self._channels[behaviour, name]

    def read(self, name: str, frame: int) -> Any:
        data_id = self.channel(name)
        return None if data_id is None else plain(self._data.get_data_value(data_id, frame))

    def transform(self, frame: int) -> dict[str, Any]:
        """`local` and `global`, each with what it has of `position` and `rotation_wxyz`."""
        spaces: dict[str, Any] = {}
        for space in ("local", "global"):
            for part, name in (("position", "position"), ("rotation_wxyz", "rotation")):
                if (value := self.read(f"{space}_{name}", frame)) is not None:
                    spaces.setdefault(space, {})[part] = value
        return spaces

    def state(self, frame: int) -> dict[str, Any]:
        return {"name": self.name, **self.transform(frame)}


class Character:
    """`joints` and `points` are by id, sorted. Get one with `find_character`."""

    def __init__(self, scene: Any, key: str, joints: set[Any], owned: set[Any]) -> None:
        self.scene, self.key = scene, key
        self.joint_ids, self.owned = joints, owned
        model = scene.model_viewer()
        self.joints = _nodes(scene, joints)
        self.points = _nodes(scene, {o for o in owned if model.get_object_type_name(o) == "Point"})
        self.derived: dict[str, Any] = {}
        """What other modules work out from the rig; it goes when the rig changes."""
        if not self.joints or not self.points:
            raise Refusal(
                "UNSUPPORTED_RIG",
                "This character has no joints or no Point controllers. Generate its rig in "
                "Cascadeur, or use set_pose on its joints.",
            )

    def behaviours(self, kind: str) -> list[Any]:
        viewer = self.scene.behaviour_viewer()
        every = viewer.get_behaviours(kind)
        return [found for found in every if viewer.get_behaviour_owner(found) in self.owned]

    @cached_property
    def bindings(self) -> list[dict[str, str | None]]:
        """Which Points and rigid body each Box ties to a joint."""
        viewer = self.scene.behaviour_viewer()
        bindings = []
        for info in self.behaviours("RigAdditionalInfo"):
            binding = {"box_id": viewer.get_behaviour_owner(info).to_string()}
            for name in _REFERENCES:
                other = viewer.get_behaviour_reference(info, name)
                owner = None if other.is_null() else viewer.get_behaviour_owner(other)
                binding[name] = plain(owner)
            bindings.append(binding)
        return sorted(bindings, key=lambda binding: binding["box_id"])

    def tracks(self) -> list[Track]:
        """Those that hold any of its objects, read afresh."""
        layers = self.scene.layers_viewer().layers_map()
        own = (key for key, layer in layers.items() if not self.owned.isdisjoint(layer.obj_ids))
        return [Track(self.scene, track_id) for track_id in own]

    def pose(self, frame: int) -> dict[str, Any]:
        return {
            key: {"position": p.read("global_position", frame)} for key, p in self.points.items()
        }

    def joint_states(self, frame: int) -> dict[str, Any]:
        return {key: joint.state(frame) for key, joint in self.joints.items()}

    def is_current(self, joints: set[Any], owned: set[Any]) -> bool:
        """Regenerating a rig changes its ids, and a new name can change a role."""
        name_of = self.scene.model_viewer().get_object_name
        nodes = (*self.joints.values(), *self.points.values())
        same_objects = joints == self.joint_ids and owned == self.owned
        return same_objects and all(name_of(node.id) == node.name for node in nodes)


def rig_infos(scene: Any) -> dict[str, Any]:
    """Each character's RigInfo behaviour, by character_id."""
    viewer = scene.behaviour_viewer()
    return {viewer.get_behaviour_owner(b).to_string(): b for b in viewer.get_behaviours("RigInfo")}


def list_characters(scene: Any) -> list[dict[str, Any]]:
    viewer, model = scene.behaviour_viewer(), scene.model_viewer()
    return [
        {
            "character_id": key,
            "display_name": model.get_object_name(viewer.get_behaviour_owner(info)),
            "joint_count": len(viewer.get_behaviour_objects_range(info, "related_joints")),
        }
        for key, info in rig_infos(scene).items()
    ]


def find_character(tab: Tab, character_id: str) -> Character:
    infos = rig_infos(tab.scene)
    if character_id not in infos:
        known = (f"{c['display_name']} ({c['character_id']})" for c in list_characters(tab.scene))
        raise Refusal(
            "CHARACTER_NOT_FOUND",
            f"{tab.name} has no character with that character_id. Its characters are: "
            f"{', '.join(known) or 'none'}.",
        )
    joints, owned = members(tab.scene, infos[character_id])
    known_rigs: dict[str, Character] = tab.state.setdefault("characters", {})
    for gone in known_rigs.keys() - infos.keys():
        del known_rigs[gone]
    if character_id not in known_rigs or not known_rigs[character_id].is_current(joints, owned):
        known_rigs[character_id] = Character(tab.scene, character_id, joints, owned)
    return known_rigs[character_id]


def members(scene: Any, info: Any) -> tuple[set[Any], set[Any]]:
    """A rig's joints, and all that it owns."""
    viewer = scene.behaviour_viewer()
    listed = viewer.get_behaviour_objects_range
    joints = set(listed(info, "related_joints"))
    owned = {viewer.get_behaviour_owner(info), *joints}
    owned.update(listed(info, "rig_objects"), listed(info, "related_objects"))
    # Cascy's mesh shares a track with the rig, but only its skin ties it to the character.
    for mesh in viewer.get_behaviours("MeshObject"):
        if (skin := set(listed(mesh, "linked_objects"))) and skin <= joints:
            owned.add(viewer.get_behaviour_owner(mesh))
    return joints, owned


def _nodes(scene: Any, object_ids: set[Any]) -> dict[str, Node]:
    nodes = sorted((Node(scene, object_id) for object_id in object_ids), key=lambda n: n.key)
    return {node.key: node for node in nodes}
