"""A layer at one moment, as pieces in painting order."""

from itertools import groupby
from typing import Any

from msgspec.structs import replace

from ..model.assets import content_of
from ..model.footage import picture_of
from ..model.moment import MAX_DEPTH, Moment
from ..model.nodes import Node
from ..model.transform import IDENTITY, Matrix, local_matrix, place, world_matrix
from . import inks, outlines
from .distributions import distribute
from .pieces import INTERSECT, NORMAL, Effects, Piece, bounds
from .svg_in import read_svg

_LAST_BLEND_MODE = 28
_INVERTED_ALPHA = 5
_CHARACTERS = 3  # the deepest level of a text, below its lines and words


def _variation(at: Moment, node: Node, spot: Matrix) -> tuple[Matrix, float] | None:
    """The per-copy attributes that duplicators and sub-meshes share. None for a hidden copy."""
    if not at.get(node, "shapeVisibility"):
        return None
    turn: Any = at.get(node, "shapeRotation")
    turn = turn["z"] if isinstance(turn, dict) else turn
    x, y = at.pair(node, "shapePosition")
    matrix = Matrix(x=x, y=y).times(spot).times(place((0, 0), turn, at.pair(node, "shapeScale")))
    return matrix, inks.share(at.get(node, "shapeOpacity"))


def _in_world(at: Moment, node: Node) -> Piece:
    return Piece(inner=content(at.deeper(), node), matrix=world_matrix(at, node))


def _clones(at: Moment, node: Node) -> list[Piece]:
    shapes = [shape for _, shape in at.sources(node, "shapes")]
    guide = at.source(node, "generator.inputShape")
    spots = distribute(at, node, _in_world(at, guide).outline() if guide else [])
    pieces = []
    for index, (position, angle) in enumerate(spots if shapes else ()):
        clone = at.deeper(index=index, count=len(spots))
        shape = shapes[
            (index if at.get(node, "autoId") else clone.get(node, "shapeId")) % len(shapes)
        ]
        then = replace(clone, frame=at.frame + clone.get(node, "shapeTimeOffset"))
        if variation := _variation(clone, node, place(position, angle)):
            pieces.append(placed(then, shape, positioned=False).inside(*variation))
    return pieces


def _sub_meshes(at: Moment, node: Node, pieces: list[Piece]) -> list[Piece]:
    """Each line, word, character or clone takes the node's values at its own time."""
    inks.name_what_is_not_drawn(at, node)
    level = min(at.get(node, "levelMode") or at.get(node, "levels.x"), _CHARACTERS)
    numbered = groupby(enumerate(pieces), lambda entry: entry[1].in_text[:level] or entry[0])
    units = [[piece for _, piece in unit] for _, unit in numbered]
    varied: list[Piece] = []
    for index, unit in enumerate(units):
        each = at.deeper(index=index, count=len(units)) if at.get(node, "useIndex") else at
        then = replace(each, frame=at.frame + each.get(node, "shapeTimeOffset"))
        x, y = unit[0].matrix.x, unit[0].matrix.y
        if unit[0].in_text or at.get(node, "transformAroundCenter"):
            left, bottom, right, top = bounds(Piece(inner=unit).extent())
            x = (left + right) / 2
            y = (bottom + top) / 2 if at.get(node, "transformAroundCenter") else y
        if variation := _variation(then, node, Matrix(x=x, y=y)):
            matrix = variation[0].times(Matrix(x=-x, y=-y))
            varied += (piece.inside(matrix, variation[1]) for piece in unit)
    return varied


def _nested(at: Moment, reference: Node, comp: Node) -> Piece:
    """A comp draws its background, and holds its last frame."""
    first, last = at.get(comp, "startFrame"), at.get(comp, "endFrame")
    frame = at.frame - at.get(reference, "timeOffset") * at.scene.switches.time_offset_sign
    if "timeRemapping" in reference.curves or "timeRemapping" in reference.inputs:
        frame = first + (last - first) * at.get(reference, "timeRemapping") / 100
    if at.get(comp, "fps") != at.get(at.scene.comp_of(reference), "fps"):
        at.scene.app.leave_out("A nested comp's own frame rate")
    then = at.deeper(frame=min(frame, last))
    edge = [outlines.rectangle(then.pair(comp, "resolution"))]
    background = then.get(comp, "backgroundColor")
    backdrop = [Piece(edge, fill=inks.solid(background))] * (background["a"] > 0)
    cropped = Effects([(INTERSECT, Piece(edge))]) if at.get(reference, "artboard") else None
    return Piece(inner=backdrop + children(then, comp), effects=cropped, is_comp=True)


def _own(at: Moment, node: Node) -> list[Piece]:
    match node.type:
        case "basicShape" | "basicLine":
            if at.purpose != "bounds" and (generator := at.scene.part(node, "generator")):
                inks.name_what_is_not_drawn(at, generator)
            return [Piece(outlines.generated(at, node))]
        case "editableShape":
            contours = outlines.flatten(outlines.knots(at, node))
            return [Piece(contours, winding=bool(at.get(node, "fillRule")))]
        case "backgroundShape":
            return [Piece([outlines.rectangle(at.pair(at.scene.nodes[node.comp], "resolution"))])]
        case "textShape":
            from .text import glyphs_of

            return glyphs_of(at, node) if at.in_range(node) else []
        case "duplicator":
            return _clones(at, node)
        case "compositionReference":
            comp = at.source(node, "composition")
            return [_nested(at, node, comp)] if comp else []
        case "footageShape":
            shader = at.source(node, "material.colorShaders.0")
            asset = at.source(shader, "image") if shader else None
            shown = at.frame - at.get(node, "timeOffset") * at.scene.switches.time_offset_sign
            fps = at.get(at.scene.comp_of(node), "fps")
            picture = picture_of(at.scene, asset, int(shown), fps) if asset else b""
            size = at.pair(node, "resolution")
            if asset and not (picture and all(size)):
                at.scene.app.leave_out("Drawing a movie or an unreadable image")
            frame = outlines.rectangle(size)
            return [Piece([frame], picture=picture)] if asset else []
        case "svgShape":
            asset = at.source(node, "input")
            shapes = read_svg(content_of(at.scene, asset)) if asset else []
            return [
                Piece(outlines.flatten(s.contours), fill=inks.solid(s.fill))
                for s in shapes
                if s.fill
            ]
        case "group":
            return []
    if node.is_a("shape") or node.type == "planarCamera":
        at.scene.app.leave_out(f"Drawing {node.type}")
    return []


def content(at: Moment, node: Node) -> list[Piece]:
    """The layer and its children, in the layer's own space and without its effects."""
    if at.depth > MAX_DEPTH:
        return []
    pieces = _own(at, node)
    if pieces and at.purpose != "bounds" and node.type not in ("footageShape", "svgShape"):
        pieces = inks.painted(at, node, pieces)
    pieces = pieces + children(at, node)
    for _, deformer in at.sources(node, "deformers"):
        if deformer.type == "subMesh":
            pieces = _sub_meshes(at, deformer, pieces)
            continue
        at.scene.app.leave_out(f"Drawing {deformer.type}")
        if deformer.type == "autoAnimate" and at.get(deformer, "opacityMode") == 1:
            shown = inks.share(at.get(deformer, "progress"))
            pieces = [piece.inside(IDENTITY, shown) for piece in pieces]
    return pieces


def _matte(at: Moment, node: Node) -> Piece:
    """As it would be drawn, in its comp's space."""
    parent = at.scene.nodes.get(node.parent)
    piece = placed(at.deeper(), node) if at.in_range(node) else Piece()
    return piece.inside(world_matrix(at, parent)) if parent else piece


def _effects(at: Moment, node: Node) -> Effects | None:
    blend = at.get(node, "blendMode")
    if (blend == NORMAL and not node.inputs) or (node.id, "effects") in at.pending:
        return None
    at = replace(at, pending=(*at.pending, (node.id, "effects")))  # mattes may form a loop
    if not 0 <= blend <= _LAST_BLEND_MODE:
        at.scene.app.leave_out(f"Blend mode {blend}")
        blend = NORMAL
    by_pixels = at.purpose == "picture"
    if at.purpose == "svg" and (at.sources(node, "filters") or at.sources(node, "trackMattes")):
        at.scene.app.leave_out("Writing filters and track mattes to SVG")
    masks = at.sources(node, "masks")
    mattes = at.sources(node, "trackMattes") if by_pixels and node.type != "group" else []
    filters = [inks.filter_of(at, each) for _, each in at.sources(node, "filters") if by_pixels]
    world = world_matrix(at, node) if masks or mattes else IDENTITY
    if not (masks or mattes or filters or blend != NORMAL) or not world.determinant:
        return None
    inward = world.inverse()
    return Effects(
        [
            (at.get(node, f"{slot}.mode"), _in_world(at, mask).inside(inward))
            for slot, mask in masks
        ],
        [_matte(at, matte).inside(inward) for _, matte in mattes],
        at.get(node, "matteMode") == _INVERTED_ALPHA,
        [*filter(None, filters)],
        blend,
    )


def placed(at: Moment, node: Node, positioned: bool = True) -> Piece:
    """The layer in its parent's space."""
    if not node.is_a("drawable") or at.depth > MAX_DEPTH:
        return Piece()
    pieces, effects, opacity = content(at, node), None, at.get(node, "opacity") / 100
    if at.purpose != "bounds" and node.is_a("shape"):
        inks.name_what_is_not_drawn(at, node)
        effects = _effects(at, node)
    if (
        effects
        and effects.filters
        and node.type == "group"
        and at.scene.switches.filters_each_child
    ):
        each = Effects(filters=effects.filters)
        pieces = [Piece(inner=[piece], effects=each) for piece in pieces]
        effects = replace(effects, filters=[])
    return Piece(
        inner=pieces,
        matrix=local_matrix(at, node, positioned),
        opacity=1 if at.purpose == "lottie" else opacity,
        effects=effects,
        name=node.name,
    )


def children(at: Moment, node: Node) -> list[Piece]:
    layers = (at.scene.nodes[child] for child in node.children)
    shown = (layer for layer in layers if at.shows(layer) and _in_solo(at, layer))
    return [piece for layer in shown if (piece := placed(at, layer)).inner]


def _in_solo(at: Moment, node: Node) -> bool:
    scene = at.scene
    soloed = [solo for solo in scene.soloed.values() if solo.comp == node.comp]
    return not soloed or any(
        node is solo or solo in scene.ancestors(node) or node in scene.ancestors(solo)
        for solo in soloed
    )
