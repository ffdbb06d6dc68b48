"""Editable shapes."""

import copy
from typing import Any

import msgspec

from ..drawing import outlines
from ..model import edits
from ..model.moment import Moment
from ..model.nodes import Node, Vector
from ..model.scene import Scene
from ..model.transform import IDENTITY, Matrix, world_matrix
from ..registry import edit, native
from ..script import Script
from .geometry import held
from .path_class import Path


class Knot(msgspec.Struct, rename="camel", omit_defaults=True):
    position: Vector
    in_handle: Vector | None = None
    out_handle: Vector | None = None


class Contour(msgspec.Struct, rename="camel"):
    points: list[Knot]
    is_closed: bool = False


@edit
def create_editable(script: Script, path: int, name: str) -> str:
    pen = held(script, path, Path)
    layer = script.app.scene.add_layer("editableShape", name)
    layer.contours = copy.deepcopy(pen.contours)
    return layer.id


@edit
def make_editable(scene: Scene, layer: str, keep_original: bool) -> str:
    node = scene.nodes.get(layer)
    if node is None or node.type not in ("basicShape", "basicLine"):
        return ""
    made = scene.add_node("editableShape", node.name, node.comp)
    made.contours = outlines.editable(outlines.generated(Moment.now(scene, node), node))
    scene.move_above(made, node)
    for slot in ("material", "stroke"):
        scene.set_part(made, slot, node.parts[slot].type if slot in node.parts else None)
    made.values = {leaf: value for leaf, value in node.values.items() if scene.find(made, leaf)}
    if not keep_original:
        edits.delete(scene, node)
    return made.id


def _space(scene: Scene, node: Node, in_world: bool) -> Matrix:
    return world_matrix(Moment.now(scene, node), node) if in_world else IDENTITY


@native
def get_editable_path(scene: Scene, layer: str, in_world: bool) -> list[dict[str, Any]]:
    node = scene.nodes.get(layer)
    return outlines.map_knots(node.contours, _space(scene, node, in_world).point) if node else []


@edit
def set_editable_path(scene: Scene, layer: str, in_world: bool, contours: list[Contour]) -> None:
    node = scene.nodes.get(layer)
    if node and node.type == "basicShape" and scene.switches.primitive_path_crashes:
        scene.app.crash()
    if node and node.type == "editableShape":
        space = _space(scene, node, in_world)
        if space.determinant:
            node.contours = outlines.map_knots(msgspec.to_builtins(contours), space.inverse().point)
