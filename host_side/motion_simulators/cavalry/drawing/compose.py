"""A layer at one moment, as a flat list of pieces in painting order."""

from dataclasses import dataclass, replace
from typing import Any

import msgspec

from ..model.moment import MAX_DEPTH, Moment
from ..model.nodes import Node
from ..model.transform import IDENTITY, Matrix, local_matrix, place, world_matrix
from . import outlines
from .distributions import distribute
from .outlines import Contour
from .svg_in import read_svg
from .text import Line, lay_out

Colour = tuple[int, int, int, float]  # alpha from 0 to 1


@dataclass(frozen=True)
class Stroke:
    contours: list[Contour]
    colour: Colour
    width: float


@dataclass(frozen=True)
class Piece:
    contours: list[Contour]
    fill: Colour | None = None
    stroke: Stroke | None = None
    text: Line | None = None  # text and pictures fill the box that is their contour
    picture: str = ""
    matrix: Matrix = IDENTITY
    opacity: float = 1
    clips: tuple[tuple[tuple[int, list[Contour]], ...], ...] = ()  # per layer: mode, outline

    def outline(self) -> list[Contour]:
        return moved(self.contours, self.matrix)

    def inside(self, matrix: Matrix, opacity: float = 1) -> "Piece":
        clips = tuple(tuple((m, moved(c, matrix)) for m, c in masks) for masks in self.clips)
        outer = matrix.times(self.matrix)
        return replace(self, matrix=outer, opacity=self.opacity * opacity, clips=clips)


def moved(contours: list[Contour], matrix: Matrix) -> list[Contour]:
    return [Contour([matrix.point(p) for p in points], closed) for points, closed in contours]


def colour(value: dict[str, int], percent: float = 100) -> Colour:
    return value["r"], value["g"], value["b"], value["a"] / 255 * max(0, min(percent, 100)) / 100


def _paint(at: Moment, node: Node, piece: Piece) -> Piece:
    if at.scene.part(node, "material"):
        fill = colour(at.get(node, "material.materialColor"), at.get(node, "material.alpha"))
        for _, shader in at.sources(node, "material.colorShaders"):
            if shader.type == "colorShader":
                fill = colour(at.get(shader, "shaderColor"), at.get(shader, "alpha"))
            else:
                at.scene.app.leave_out(f"Drawing {shader.type}")
        piece = replace(piece, fill=fill)
    stroke = at.scene.part(node, "stroke")
    if stroke and stroke.type != "strokeMaterial":
        at.scene.app.leave_out(f"Drawing {stroke.type}")
    elif stroke:
        contours = piece.contours
        if at.get(node, "stroke.trim"):
            start, end = (at.get(node, f"stroke.trim{side}") / 100 for side in ("Start", "End"))
            contours = [outlines.trim(c, start, end) for c in contours if start < end]
        ink = colour(at.get(node, "stroke.strokeColor"), at.get(node, "stroke.alpha"))
        piece = replace(piece, stroke=Stroke(contours, ink, at.get(node, "stroke.width")))
    return piece


def _vary(at: Moment, node: Node, pieces: list[Piece], spot: Matrix) -> list[Piece]:
    """Apply the per-copy attributes that duplicators and sub-meshes share."""
    if not at.get(node, "shapeVisibility"):
        return []
    turn: Any = at.get(node, "shapeRotation")
    turn = turn["z"] if isinstance(turn, dict) else turn
    x, y = at.pair(node, "shapePosition")
    matrix = Matrix(x=x, y=y).times(spot).times(place((0, 0), turn, at.pair(node, "shapeScale")))
    opacity = max(0, min(at.get(node, "shapeOpacity"), 100)) / 100
    return [piece.inside(matrix, opacity) for piece in pieces]


def world_outline(at: Moment, node: Node) -> list[Contour]:
    matrix = world_matrix(at, node)
    return [contour for piece in content(at, node) for contour in piece.inside(matrix).outline()]


def _clones(at: Moment, node: Node) -> list[Piece]:
    shapes = [shape for _, shape in at.sources(node, "shapes")]
    guide = at.source(node, "generator.inputShape")
    spots = distribute(at, node, world_outline(at.deeper(), guide) if guide else [])
    pieces = []
    for index, (position, angle) in enumerate(spots if shapes else ()):
        clone = at.deeper(index=index, count=len(spots))
        shape = shapes[
            (index if at.get(node, "autoId") else clone.get(node, "shapeId")) % len(shapes)
        ]
        then = msgspec.structs.replace(clone, frame=at.frame + clone.get(node, "shapeTimeOffset"))
        pieces += _vary(clone, node, placed(then, shape, positioned=False), place(position, angle))
    return pieces


def _nested(at: Moment, reference: Node, comp: Node) -> list[Piece]:
    """A comp draws its background, and holds its last frame."""
    frame = at.frame - at.get(reference, "timeOffset")
    then = at.deeper(frame=min(frame, at.get(comp, "endFrame")))
    ink = colour(then.get(comp, "backgroundColor"))
    backdrop = Piece([outlines.rectangle(then.pair(comp, "resolution"))], ink)
    return [backdrop] * (ink[3] > 0) + children(then, comp)


def _own(at: Moment, node: Node) -> list[Piece]:
    match node.type:
        case "basicShape" | "basicLine":
            return [Piece(outlines.generated(at, node))]
        case "editableShape":
            return [Piece(outlines.flatten(outlines.knots(at, node)))]
        case "backgroundShape":
            return [Piece([outlines.rectangle(at.pair(at.scene.nodes[node.comp], "resolution"))])]
        case "textShape":
            lines = lay_out(at, node) if at.in_range(node) else []
            return [Piece([outlines.box(*line.bounds)], text=line) for line in lines]
        case "duplicator":
            return _clones(at, node)
        case "compositionReference":
            comp = at.source(node, "composition")
            return _nested(at, node, comp) if comp else []
        case "footageShape":
            shader = at.source(node, "material.colorShaders.0")
            asset = at.source(shader, "image") if shader else None
            frame = outlines.rectangle(at.pair(node, "resolution"))
            return [Piece([frame], picture=asset.file)] if asset else []
        case "svgShape":
            asset = at.source(node, "input")
            shapes = read_svg(asset.file) if asset else []
            return [Piece(outlines.flatten(s.contours), colour(s.fill)) for s in shapes if s.fill]
        case "group":
            return []
    if node.is_a("shape"):
        at.scene.app.leave_out(f"Drawing {node.type}")
    return []


def content(at: Moment, node: Node) -> list[Piece]:
    """The layer and its children, in the layer's own space."""
    if at.depth > MAX_DEPTH:
        return []
    pieces = _own(at, node)
    if node.type not in ("footageShape", "svgShape"):
        pieces = [_paint(at, node, piece) for piece in pieces]
    pieces += children(at, node)
    for _, effect in at.sources(node, "deformers") + at.sources(node, "filters"):
        if effect.type == "subMesh":
            each = [(at.deeper(index=n, count=len(pieces)), [p]) for n, p in enumerate(pieces)]
            pieces = [p for then, one in each for p in _vary(then, effect, one, IDENTITY)]
        elif effect.type == "autoAnimate" and at.get(effect, "opacityMode") == 1:
            shown = max(0, min(at.get(effect, "progress"), 100)) / 100
            pieces = [piece.inside(IDENTITY, shown) for piece in pieces]
        else:
            at.scene.app.leave_out(f"Drawing {effect.type}")
    if at.sources(node, "trackMattes"):
        at.scene.app.leave_out("Drawing a track matte")
    masks = at.sources(node, "masks")
    if masks and (world := world_matrix(at, node)).determinant:
        clip = tuple(
            (at.get(node, f"{slot}.mode"), moved(world_outline(at.deeper(), mask), world.inverse()))
            for slot, mask in masks
        )
        pieces = [replace(piece, clips=(*piece.clips, clip)) for piece in pieces]
    return pieces


def placed(at: Moment, node: Node, positioned: bool = True) -> list[Piece]:
    """The layer in its parent's space."""
    if not node.is_a("drawable"):
        return []
    matrix, opacity = local_matrix(at, node, positioned), at.get(node, "opacity") / 100
    return [piece.inside(matrix, opacity) for piece in content(at, node)]


def children(at: Moment, node: Node) -> list[Piece]:
    layers = (at.scene.nodes[child] for child in node.children)
    shown = (layer for layer in layers if at.shows(layer) and _in_solo(at, layer))
    return [piece for layer in shown for piece in placed(at, layer)]


def _in_solo(at: Moment, node: Node) -> bool:
    scene = at.scene
    soloed = [solo for solo in scene.soloed.values() if solo.comp == node.comp]
    return not soloed or any(
        node is solo or solo in scene.ancestors(node) or node in scene.ancestors(solo)
        for solo in soloed
    )
