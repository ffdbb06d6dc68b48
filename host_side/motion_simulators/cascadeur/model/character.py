"""Build a character's objects, behaviours and tracks."""

from typing import Any

from ..geometry import to_euler
from ..rigs.anatomy import ADDITIONAL, DIRECTION, HEEL, MAIN, stem
from ..rigs.blueprint import Blueprint, blueprint_of
from ..rigs.naming import controller_name
from .document import TRANSFORM, Document, Node
from .rig import BODY_OFFSET, Rig
from .tracks import Track

BUILD_SWITCHES = ("ankle_track", "template", "priority_frame")
"""Those that a character keeps from when it was built."""


def _reference(node: Node | None, behaviour: str) -> tuple[str, str | None]:
    return "BehaviourType", node.behaviours[behaviour].id if node else None


def _references(nodes: list[Node], behaviour: str) -> tuple[str, list[str]]:
    return "BehaviourRangeType", [node.behaviours[behaviour].id for node in nodes]


def _objects(nodes: list[Node]) -> tuple[str, list[str]]:
    return "ObjectRangeType", [node.id for node in nodes]


class _Builder:
    def __init__(self, document: Document, plan: Blueprint, prefix: str, chosen: dict[str, str]):
        self.document, self.plan, self.prefix, self.chosen = document, plan, prefix, chosen
        self.rig, self.body = Rig(plan), plan.body
        self.tracks: dict[str, Track] = {
            name: document.add_track(prefix + name, name)
            for name in dict.fromkeys(joint.track for joint in plan.joints.values())
        }
        self.main_track = "Torso" if "Torso" in self.tracks else next(iter(self.tracks))
        self.hinges = [self.body.parts[middle] for middle in self.body.middles]

    def node(self, name: str, kind: str, track: str = "", parent: Node | None = None) -> Node:
        on = self.tracks[track or self.main_track]
        return self.document.add_node(self.rig, self.prefix + name, kind, on, parent)

    def track_of(self, part: str, kind: str = MAIN) -> str:
        joint = self.plan.joints[part]
        if stem(part) == "foot" and kind == MAIN and self.chosen["ankle_track"] == "leg":
            return self.plan.joints[joint.parent].track
        return joint.track

    def part(self, part: str, suffix: str, kind: str) -> Node:
        track = self.track_of(part, suffix if kind == "Point" else MAIN)
        return self.node(controller_name(self.plan.names[part], suffix), kind, track)

    def static(self, node: Node, name: str, kind: str, value: object) -> tuple[str, str]:
        return self.document.add_attribute(node, name, kind, value, "static")

    def setting(self, node: Node, name: str, kind: str) -> None:
        self.document.add_attribute(node, name, kind, 0, "source", setting=True)

    def point(self, part: str, kind: str) -> Node | None:
        index = self.body.index.get((part, kind))
        return None if index is None else self.rig.points[index]

    def add_mirror(self, node: Node) -> None:
        plane = self.static(node, "symmetry_plane", "int", 0)
        self.document.add_behaviour(node, "Mirror", symmetry_plane=plane)

    def add_t_pose(self, node: Node, joint: int) -> None:
        positions, rotations = self.plan.t_joints
        self.document.add_behaviour(
            node,
            "TPose",
            position=self.static(node, "position", "vector", positions[joint]),
            rotation=self.static(node, "rotation", "rotation", rotations[joint]),
        )

    def add_joints(self) -> None:
        skeleton = self.plan.skeleton
        angles = to_euler(skeleton.rest_rotations)
        for index, (part, joint) in enumerate(self.plan.joints.items()):
            parent = self.rig.joints.get(joint.parent)
            node = self.node(self.plan.names[part], "Joint", self.track_of(part), parent)
            sources = {} if part in self.body.bones else {"local_rotation": angles[index]}
            if joint.loose:
                sources["local_position"] = skeleton.rest_positions[index]
            self.document.add_transform(node, (*TRANSFORM, "local_scale"), sources)
            self.add_t_pose(node, index)
            self.rig.joints[part] = node

    def add_points(self) -> None:
        for (part, kind), t_point in zip(self.body.points, self.plan.t_points, strict=True):
            node = self.part(part, kind, "Point")
            self.document.add_transform(node, ["global_position"], {"global_position": (0, 0, 0)})
            state = self.document.add_attribute(node, "fulcrum_state", "int", 0, "source")
            self.document.add_behaviour(node, "FulcrumPoint", fulcrum_state=state)
            place = self.static(node, "position", "vector", t_point)
            self.document.add_behaviour(node, "TPose", position=place)
            self.document.add_behaviour(node, "AutoPosingLink")
            self.setting(node, "flag", "bool")
            self.add_mirror(node)
            self.rig.points.append(node)

    def add_limb_directions(self) -> None:
        for part in self.hinges:
            node = self.rig.limb_directions[part] = self.part(part, "LimbDir", "Limb Direction")
            self.document.add_transform(node, ["global_position"])
            self.setting(node, "flag", "bool")
            self.setting(node, "choice", "int")
            self.add_mirror(node)

    def add_bodies(self) -> None:
        for part, bone in self.body.bones.items():
            node = self.rig.bodies[part] = self.part(part, "Rigid", "Rigid Body")
            self.document.add_transform(node, TRANSFORM[:2])
            self.document.add_behaviour(
                node,
                "RigidBody",
                mass=self.static(node, "mass", "float", bone.mass),
                position=self.static(node, "position", "vector", BODY_OFFSET),
                enabled=self.document.add_attribute(
                    node, "enabled", "bool", True, "static", setting=True
                ),
            )

    def add_constraints(self) -> None:
        bones = self.body.bones
        for (part, kind), index in self.body.index.items():
            node, first = self.rig.points[index], bones[part].parent if kind == MAIN else part
            target = "DataType", node.data["global_position"].id
            if kind == DIRECTION:
                holder = _reference(self.rig.bodies[part], "RigidBody")
                self.document.add_behaviour(
                    node, "AttractionPoint", rigid_body=holder, pos_global_target=target
                )
            elif first and (kind == MAIN or part in self.hinges):
                properties: dict[str, tuple[str, str | None]] = {"pos_global_target": target}
                for end, bone in (("first", first), ("second", part)):
                    anchor = self.body.rest[index] - bones[bone].points[MAIN] - BODY_OFFSET
                    name = f"pos_local_{end}"
                    properties[name] = self.static(node, name, "vector", anchor)
                    properties[f"rigid_body_{end}"] = _reference(self.rig.bodies[bone], "RigidBody")
                self.document.add_behaviour(node, "ConnectionPointTwoBody", **properties)
        for part in self.hinges:
            self.document.add_behaviour(
                self.rig.bodies[part],
                "AngleConstraints",
                rigid_body_first=_reference(self.rig.bodies[bones[part].parent], "RigidBody"),
                rigid_body_second=_reference(self.rig.bodies[part], "RigidBody"),
            )

    def add_boxes(self) -> None:
        for index, (part, joint) in enumerate(self.plan.joints.items()):
            if part not in self.body.bones and joint.curl is None:
                continue
            node = self.rig.boxes[part] = self.part(part, "Box", "Box")
            if joint.curl is None:
                self.document.add_transform(node, TRANSFORM)
            else:
                self.document.add_transform(node, TRANSFORM[:3])
                self.document.share(self.rig.joints[part].data["local_rotation"], node)
            self.add_t_pose(node, index)
            self.add_mirror(node)
            heel = self.point(part, HEEL)
            self.document.add_behaviour(
                node,
                "RigAdditionalInfo",
                joint=_reference(self.rig.joints[part], "Joint"),
                main_point=_reference(self.point(part, MAIN), "Transform"),
                direction_point=_reference(self.point(part, DIRECTION), "Transform"),
                additional_point=_reference(self.point(part, ADDITIONAL), "Transform"),
                additional_points=_references([heel] if heel else [], "Transform"),
                rigid_body=_reference(self.rig.bodies.get(part), "RigidBody"),
                limb_direction=_reference(self.rig.limb_directions.get(part), "Basic"),
            )

    def add_centre_of_mass(self) -> None:
        node = self.node("Center of Mass", "Center of Mass")
        self.document.add_transform(node, ["global_position"])
        self.document.add_behaviour(
            node,
            "CenterOfMass",
            rigid_bodies=_references(list(self.rig.bodies.values()), "RigidBody"),
            pos_global_target=self.document.add_attribute(
                node, "pos_global_target", "vector", [0, 0, 0], "derived"
            ),
        )
        is_setting = self.chosen["priority_frame"] == "setting"
        priority = self.document.add_attribute(
            node, "priority_frame", "bool", False, "source", setting=is_setting
        )
        self.document.add_behaviour(node, "AutoPhysics", priority_frame=priority)
        self.add_mirror(node)
        self.rig.centres.append(node)

    def add_info_and_mesh(self) -> None:
        joints = list(self.rig.joints.values())
        controls = [node for node in self.rig.nodes if node.type != "Joint"]
        self.document.add_behaviour(
            self.node(self.plan.title, "Rig Info"),
            "RigInfo",
            related_joints=_objects(joints),
            rig_objects=_objects(controls),
            related_objects=_objects([]),
            qrt_json=("StringType", self.plan.template if self.chosen["template"] == "yes" else ""),
            proto_json=("StringType", "{}"),
        )
        # As on Cascy, the mesh shares a track with the rig but is not listed by it.
        mesh = self.node(f"{self.plan.title}_mesh", "Mesh Object")
        self.document.add_behaviour(mesh, "MeshObject", linked_objects=_objects(joints))


def add_character(document: Document, prefix: str, chosen: dict[str, str], **rig: Any) -> Rig:
    """`chosen` holds the `BUILD_SWITCHES`, and `rig` is for `blueprint_of`."""
    builder = _Builder(document, blueprint_of(**rig), prefix, chosen)
    builder.add_joints()
    builder.add_points()
    builder.add_limb_directions()
    builder.add_bodies()
    builder.add_constraints()
    builder.add_boxes()
    builder.add_centre_of_mass()
    builder.add_info_and_mesh()
    document.units.append(builder.rig)
    document.recipe.append(("add_character", {"prefix": prefix, "chosen": chosen, **rig}))
    return builder.rig
