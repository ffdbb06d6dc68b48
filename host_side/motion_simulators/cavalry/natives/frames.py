"""Bounds and single frames. Drawing is imported on first use, to keep the start short."""

import io
import time
from typing import Any

from ..model.moment import Moment
from ..model.scene import Scene
from ..model.transform import IDENTITY, Point, world_matrix
from ..registry import native
from .files import write_bytes
from .geometry import box_around


def _bounds(scene: Scene, layers: list[str], in_world: bool) -> dict[str, Any]:
    from ..drawing.compose import content
    from ..drawing.pieces import Piece

    points: list[Point] = []
    for node in (scene.nodes[layer] for layer in layers if layer in scene.nodes):
        at = Moment(scene, scene.comp_of(node).playhead, purpose="bounds")
        matrix = world_matrix(at, node) if in_world else IDENTITY
        points += Piece(inner=content(at, node), matrix=matrix).extent()
    return box_around(points)


@native
def get_bounding_box(scene: Scene, layer: str, in_world: bool) -> dict[str, Any]:
    return _bounds(scene, [layer], in_world)


@native
def get_selection_bounding_box(scene: Scene, in_world: bool = True) -> dict[str, Any]:
    return _bounds(scene, list(scene.selection), in_world)


def _save(scene: Scene, path: str, suffix: str, data: bytes) -> None:
    if scene.switches.png_suffix == "always" or not path.endswith(suffix):
        path += suffix
    with scene.app.blocked():
        time.sleep(scene.switches.render_frame_ms / 1000)
    if not write_bytes(path, data):
        scene.app.log(f"Could not write {path}")


@native
def render_png_frame(scene: Scene, path: str, percent: float) -> None:
    from ..drawing.paint import paint

    data = io.BytesIO()
    paint(Moment.now(scene, scene.comp), scene.comp, percent).save(data, "PNG", compress_level=1)
    _save(scene, path, ".png", data.getvalue())


@native
def render_svg_frame(scene: Scene, path: str, percent: float, skip_comps: bool = False) -> None:
    from ..drawing.paint import write_svg

    at = Moment(scene, scene.comp.playhead, purpose="svg")
    _save(scene, path, ".svg", write_svg(at, scene.comp, percent))
