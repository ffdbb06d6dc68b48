"""One character: the objects that a RigInfo behaviour owns."""

from collections.abc import Callable
from functools import cache, cached_property, wraps
from typing import Any, NamedTuple, TypeVar

from ..failures import Refusal
from ..nodes import Node
from ..tracks import Track

T = TypeVar("T")

_REFERENCES = (
    *("joint", "main_point", "direction_point", "additional_point"),
    *("rigid_body", "limb_direction"),
)


class Members(NamedTuple):
    """Object ids. `owned` has the joints too."""

    joints: set[Any]
    owned: set[Any]


class Box(NamedTuple):
    """Its RigAdditionalInfo behaviour, and the objects that this names: as text, and as ids."""

    info: Any
    binding: dict[str, str | None]
    ids: dict[str, Any]


class Character:
    """`joints` and `points` are by id, sorted. Get one with `Tab.character`."""

    def __init__(
        self, scene: Any, key: str, members: Members, owner_of: Callable[[Any], Any]
    ) -> None:
        self.scene = scene
        self.key = key
        self.joint_ids, self.owned = members
        type_of = scene.model_viewer().get_object_type_name
        self.joints = _nodes(scene, self.joint_ids)
        self.points = _nodes(scene, {each for each in self.owned if type_of(each) == "Point"})
        self.derived: dict[object, Any] = {}
        """What `once_per_rig` keeps; it goes when the rig changes."""
        self.owner_of = owner_of
        """From a behaviour's id to its object's."""
        if not self.joints or not self.points:
            raise Refusal(
                "UNSUPPORTED_RIG",
                "This character has no joints or no Point controllers. Generate its rig in "
                "Cascadeur, or use set_pose on its joints.",
            )

    def behaviours(self, kind: str) -> list[Any]:
        every = self.scene.behaviour_viewer().get_behaviours(kind)
        return [found for found in every if self.owner_of(found) in self.owned]

    @cached_property
    def boxes(self) -> list[Box]:
        viewer = self.scene.behaviour_viewer()
        boxes = []
        for info in self.behaviours("RigAdditionalInfo"):
            others = {name: viewer.get_behaviour_reference(info, name) for name in _REFERENCES}
            ids = {name: self.owner_of(b) for name, b in others.items() if not b.is_null()}
            binding = {"box_id": self.owner_of(info).to_string()}
            binding |= {name: ids[name].to_string() if name in ids else None for name in others}
            boxes.append(Box(info, binding, ids))
        return sorted(boxes, key=lambda box: box.binding["box_id"] or "")

    @property
    def bindings(self) -> list[dict[str, str | None]]:
        """Which Points and rigid body each Box ties to a joint. Pose files hold a hash of this."""
        return [box.binding for box in self.boxes]

    def track_ids(self) -> dict[Any, Any]:
        """By object id, read afresh. An object on no track has a null id."""
        track_of = self.scene.layers_viewer().layer_id_by_obj_id_or_null
        return {object_id: track_of(object_id) for object_id in self.owned}

    def tracks(self) -> list[Track]:
        """Those that hold any of its objects, in the app's order."""
        own, every = set(self.track_ids().values()), self.scene.layers_viewer().layers_map()
        return [Track(self.scene, track_id) for track_id in every if track_id in own]

    def pose(self, frame: int) -> dict[str, Any]:
        return {
            key: {"position": p.read("global_position", frame)} for key, p in self.points.items()
        }

    def joint_states(self, frame: int) -> dict[str, Any]:
        return {key: joint.state(frame) for key, joint in self.joints.items()}

    def ancestors(self, joint: Node) -> list[Node]:
        found: list[Node] = []
        while (parent := self.joints.get(joint.parent_key or "")) and parent not in found:
            found.append(joint := parent)
        return found

    def is_current(self, members: Members) -> bool:
        """Regenerating a rig changes its ids, and a new name can change a role."""
        name_of = self.scene.model_viewer().get_object_name
        nodes = (*self.joints.values(), *self.points.values())
        same_objects = members == (self.joint_ids, self.owned)
        return same_objects and all(name_of(node.id) == node.name for node in nodes)


class Rigs:
    """One scene's characters. Each is kept between requests, for as long as its rig is the same."""

    def __init__(self, scene: Any) -> None:
        self.scene = scene
        self._known: dict[str, Character] = {}

    def find(self, key: str) -> Character | None:
        infos = rig_infos(self.scene)
        if key not in infos:
            return None
        for gone in self._known.keys() - infos.keys():
            del self._known[gone]
        return self.with_members(key, memberships(self.scene, {key: infos[key]})[key])

    def with_members(self, key: str, members: Members) -> Character:
        """For a caller that has just read `memberships`."""
        if key not in self._known or not self._known[key].is_current(members):
            self._known[key] = Character(self.scene, key, members, self._owner_of)
        return self._known[key]

    @cached_property
    def _owner_of(self) -> Callable[[Any], Any]:
        """Shared, as each character looks through all behaviours, whose owners never change."""
        return cache(self.scene.behaviour_viewer().get_behaviour_owner)


def once_per_rig(work_out: Callable[[Character], T]) -> Callable[[Character], T]:
    """Keep a function's result with the character, until its rig changes."""

    @wraps(work_out)
    def kept(character: Character) -> T:
        if work_out not in character.derived:
            character.derived[work_out] = work_out(character)
        value: T = character.derived[work_out]
        return value

    return kept


def is_mesh(scene: Any, object_id: Any) -> bool:
    """No rig moves one or is solved from one. Knowing that saves a search of the rigs."""
    return bool(scene.model_viewer().get_object_type_name(object_id) == "Mesh Object")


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


def memberships(scene: Any, infos: dict[str, Any]) -> dict[str, Members]:
    """For some or all of `rig_infos`."""
    viewer = scene.behaviour_viewer()
    listed = viewer.get_behaviour_objects_range
    # Cascy's mesh shares a track with the rig, but only its skin ties it to the character.
    skins = {
        viewer.get_behaviour_owner(mesh): skin
        for mesh in (viewer.get_behaviours("MeshObject") if infos else ())
        if (skin := set(listed(mesh, "linked_objects")))
    }
    found = {}
    for key, info in infos.items():
        joints = set(listed(info, "related_joints"))
        owned = joints | {viewer.get_behaviour_owner(info)}
        owned.update(listed(info, "rig_objects"), listed(info, "related_objects"))
        owned.update(mesh for mesh, skin in skins.items() if skin <= joints)
        found[key] = Members(joints, owned)
    return found


def _nodes(scene: Any, object_ids: set[Any]) -> dict[str, Node]:
    nodes = sorted((Node(scene, object_id) for object_id in object_ids), key=lambda n: n.key)
    return {node.key: node for node in nodes}
