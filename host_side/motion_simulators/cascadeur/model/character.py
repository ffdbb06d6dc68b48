"""Build a character's objects, behaviours and tracks."""

import numpy as np

from . import body
from .body import ADDITIONAL, BONES, DIRECTION, HEEL, MAIN, POINTS
from .document import TRANSFORM, Document, Node
from .rig import BODY_OFFSET, Rig
from .skeletons import joints_of, name_of, split_side
from .tracks import Track

_HINGES = ("forearm_l", "forearm_r", "calf_l", "calf_r")


def _reference(node: Node | None, behaviour: str) -> tuple[str, str | None]:
    return "BehaviourType", node.behaviours[behaviour].id if node else None


def _objects(nodes: list[Node]) -> tuple[str, list[str]]:
    return "ObjectRangeType", [node.id for node in nodes]


class _Builder:
    def __init__(self, document: Document, style: str, prefix: str) -> None:
        self.document, self.style, self.prefix = document, style, prefix
        self.skeleton = joints_of(style)
        self.rig = Rig(self.skeleton)
        self.tracks: dict[str, Track] = {
            name: document.add_track(prefix + name, name)
            for name in dict.fromkeys(joint.track for joint in self.skeleton.values())
        }

    def node(self, name: str, kind: str, track: str, parent: Node | None = None) -> Node:
        name = self.prefix + name
        return self.document.add_node(self.rig, name, kind, self.tracks[track], parent)

    def part(self, part: str, suffix: str, kind: str, track: str = "") -> Node:
        name = name_of(self.style, part, f"_{suffix}")
        return self.node(name, kind, track or self.skeleton[part].track)

    def static(self, node: Node, name: str, kind: str, value: object) -> tuple[str, str]:
        return self.document.add_attribute(node, name, kind, value, "static")

    def point(self, part: str, kind: str) -> Node | None:
        return self.rig.points[body.point(part, kind)] if (part, kind) in POINTS else None

    def add_mirror(self, node: Node) -> None:
        plane = self.static(node, "symmetry_plane", "int", 0)
        self.document.add_behaviour(node, "Mirror", symmetry_plane=plane)

    def add_joints(self) -> None:
        for part, joint in self.skeleton.items():
            parent = self.rig.joints.get(joint.parent)
            node = self.node(name_of(self.style, part), "Joint", joint.track, parent)
            sources = ["local_rotation"] if joint.bends else []
            self.document.add_transform(node, (*TRANSFORM, "local_scale"), sources)
            self.rig.joints[part] = node

    def add_points(self) -> None:
        for part, kind in POINTS:
            # The heel is keyed with the toe, and the ankle with the knee.
            track = f"Foot_{split_side(part)[1]}" if kind == HEEL else ""
            node = self.part(part, kind, "Point", track)
            self.document.add_transform(node, ["global_position"], ["global_position"])
            state = self.document.add_attribute(node, "fulcrum_state", "int", 0, "source")
            self.document.add_behaviour(node, "FulcrumPoint", fulcrum_state=state)
            self.add_mirror(node)
            self.rig.points.append(node)

    def add_bodies(self) -> None:
        for part, bone in BONES.items():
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
        for index, ((part, kind), node) in enumerate(zip(POINTS, self.rig.points, strict=True)):
            first = BONES[part].parent if kind == MAIN else part
            target = "DataType", node.data["global_position"].id
            if kind == DIRECTION:
                holder = _reference(self.rig.bodies[part], "RigidBody")
                self.document.add_behaviour(
                    node, "AttractionPoint", rigid_body=holder, pos_global_target=target
                )
            elif first and (kind == MAIN or part in _HINGES):
                properties: dict[str, tuple[str, str | None]] = {"pos_global_target": target}
                for end, bone in (("first", first), ("second", part)):
                    anchor = body.REST[index] - np.array(BONES[bone].position) - BODY_OFFSET
                    name = f"pos_local_{end}"
                    properties[name] = self.static(node, name, "vector", anchor)
                    properties[f"rigid_body_{end}"] = _reference(self.rig.bodies[bone], "RigidBody")
                self.document.add_behaviour(node, "ConnectionPointTwoBody", **properties)
        for part in _HINGES:
            self.document.add_behaviour(
                self.rig.bodies[part],
                "AngleConstraints",
                rigid_body_first=_reference(self.rig.bodies[BONES[part].parent], "RigidBody"),
                rigid_body_second=_reference(self.rig.bodies[part], "RigidBody"),
            )

    def add_boxes(self) -> None:
        for part, joint in self.skeleton.items():
            if part not in BONES and not joint.bends:
                continue
            node = self.rig.boxes[part] = self.part(part, "Box", "Box")
            self.document.add_transform(node, TRANSFORM)
            self.add_mirror(node)
            limb = self.part(part, "LimbDir", "Limb Direction") if part in _HINGES else None
            self.document.add_behaviour(
                node,
                "RigAdditionalInfo",
                joint=_reference(self.rig.joints[part], "Joint"),
                main_point=_reference(self.point(part, MAIN), "Transform"),
                direction_point=_reference(self.point(part, DIRECTION), "Transform"),
                additional_point=_reference(self.point(part, ADDITIONAL), "Transform"),
                rigid_body=_reference(self.rig.bodies.get(part), "RigidBody"),
                limb_direction=_reference(limb, "Basic"),
            )

    def add_centre_of_mass(self) -> None:
        node = self.node("Center of Mass", "Center of Mass", "Torso")
        self.document.add_transform(node, ["global_position"])
        bodies = [other.behaviours["RigidBody"].id for other in self.rig.bodies.values()]
        self.document.add_behaviour(
            node,
            "CenterOfMass",
            rigid_bodies=("BehaviourRangeType", bodies),
            pos_global_target=self.document.add_attribute(
                node, "pos_global_target", "vector", [0, 0, 0], "derived"
            ),
        )
        priority = self.document.add_attribute(
            node, "priority_frame", "bool", False, "source", setting=True
        )
        self.document.add_behaviour(node, "AutoPhysics", priority_frame=priority)
        self.rig.centres.append(node)

    def add_info_and_mesh(self) -> None:
        joints = list(self.rig.joints.values())
        controls = [node for node in self.rig.nodes if node.type != "Joint"]
        title = {"cascy": "Cascy", "ue": "Mannequin", "mixamo": "Mixamo"}[self.style]
        self.document.add_behaviour(
            self.node(title, "Rig Info", "Torso"),
            "RigInfo",
            related_joints=_objects(joints),
            rig_objects=_objects(controls),
            related_objects=_objects([]),
            qrt_json=("StringType", "{}"),
            proto_json=("StringType", "{}"),
        )
        # As on Cascy, the mesh shares a track with the rig but is not listed by it.
        mesh = self.node(f"{title}_mesh", "Mesh Object", "Torso")
        self.document.add_behaviour(mesh, "MeshObject", linked_objects=_objects(joints))


def add_character(document: Document, style: str, prefix: str) -> Rig:
    builder = _Builder(document, style, prefix)
    builder.add_joints()
    builder.add_points()
    builder.add_bodies()
    builder.add_constraints()
    builder.add_boxes()
    builder.add_centre_of_mass()
    builder.add_info_and_mesh()
    document.units.append(builder.rig)
    document.recipe.append(("add_character", {"style": style, "prefix": prefix}))
    return builder.rig
