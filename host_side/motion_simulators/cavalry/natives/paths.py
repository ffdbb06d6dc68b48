"""Editable shapes."""

import copy
from typing import Any

import msgspec

from ..drawing import outlines
from ..model import edits, making, path_objects
from ..model.moment import Moment
from ..model.nodes import Node, Vector
from ..model.scene import Scene
from ..model.transform import IDENTITY, Matrix, world_matrix
from ..registry import edit, native
from ..script import Script
from .geometry import held
from .path_class import Path
from .values import write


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
    layer = making.add_layer(script.app.scene, "editableShape", name)
    layer.values["inputPath"] = path_objects.from_contours(pen.contours)
    return layer.id


@edit
def make_editable(scene: Scene, layer: str, keep_original: bool) -> str:
    node = scene.nodes.get(layer)
    if node is None or node.type not in ("basicShape", "basicLine"):
        return ""
    made = making.add_node(scene, "editableShape", f"{node.name} [Editable]", node.comp)
    scene.move_above(made, node)
    made.values = {leaf: value for leaf, value in node.values.items() if scene.resolve(made, leaf)}
    knots = outlines.knots(Moment.now(scene, node), node)
    made.values["inputPath"] = path_objects.from_contours(knots)
    made.parts.clear()
    for slot in making.PAINTS.keys() & node.parts.keys():
        making.use_paint(scene, made, slot)
        made.parts[slot].values = node.parts[slot].values.copy()
        made.parts[slot].slots = copy.deepcopy(node.parts[slot].slots)
    making.select_new(scene, made)
    if not keep_original:
        edits.delete(scene, node)
    return made.id


def _space(scene: Scene, node: Node, in_world: bool) -> Matrix:
    return world_matrix(Moment.now(scene, node), node) if in_world else IDENTITY


@native
def get_editable_path(scene: Scene, layer: str, in_world: bool) -> list[dict[str, Any]]:
    node = scene.nodes.get(layer)
    if node is None or node.type != "editableShape":
        return []
    knots = outlines.knots(Moment.now(scene, node), node)
    return outlines.map_knots(knots, _space(scene, node, in_world).point)


@edit
def set_editable_path(scene: Scene, layer: str, in_world: bool, contours: list[Contour]) -> None:
    node = scene.nodes.get(layer)
    if node and node.type == "basicShape" and scene.switches.primitive_path_crashes:
        scene.app.crash()
    if node and (found := scene.resolve(node, "inputPath")):
        space = _space(scene, node, in_world)
        if space.determinant:
            knots = outlines.map_knots(msgspec.to_builtins(contours), space.inverse().point)
            write(scene, *found, path_objects.from_contours(knots))
