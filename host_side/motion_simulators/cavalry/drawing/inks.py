"""A layer's fill, stroke and filters, read from the scene."""

import re
from operator import itemgetter

from msgspec.structs import replace

from ..model.moment import Moment
from ..model.nodes import Node
from ..model.transform import Matrix, place
from .pieces import Box, Colour, Filter, Gradient, Ink, Piece, Stroke

_FITS_BOX = 1  # a radial gradient's radius mode
_ZERO_DEGREES = {"right": 0, "up": 90}
# Attributes that change the app's picture and not ours, by type or supertype.
_NOT_DRAWN = {
    kind: frozenset(names.split())
    for kind, names in {
        "drawable": "is3d",
        "shape": "featherAmount guideLayer motionBlur multiStroke",
        "textShape": "fontAxes forceMonospace lineStyle manipulators materialBehaviours "
        "paragraphSpacing styleBehaviours textPath typeface",
        "rectangleShape": "chamfer radiusMode",
        "strokeMaterial": "align dashPatternMode gradientMode taperedWidth",
        "gradientShader": "blendMode gradientMode tiling",
        "linearGradientShader": "autoSetGradWidth wrapUVs",
        "radialGradientShader": "wrapUVs",
        "filter": "mattes",
        "dropShadowFilter": "rotation",
        "subMesh": "deformers falloffs fillBehaviours filters material pivotPosition strength "
        "stroke strokeBehaviours",
    }.items()
}
_ANY_NOT_DRAWN = frozenset().union(*_NOT_DRAWN.values())


def name_what_is_not_drawn(at: Moment, node: Node) -> None:
    in_use = {path.partition(".")[0] for path in (*node.values, *node.inputs, *node.curves)}
    for name in sorted(in_use & _ANY_NOT_DRAWN):
        if any(name in names and node.is_a(kind) for kind, names in _NOT_DRAWN.items()):
            at.scene.app.leave_out(f"Drawing {node.type}.{name}")


def share(percent: float) -> float:
    return max(0, min(percent, 100)) / 100


def colour(value: dict[str, int], percent: float = 100) -> Colour:
    return value["r"], value["g"], value["b"], value["a"] / 255 * share(percent)


def solid(value: dict[str, int]) -> Ink:
    return Ink([colour(value)], 1)


def _stops(at: Moment, node: Node, percent: float = 100) -> list[tuple[float, Colour]]:
    stops = [
        (at.get(node, f"{slot}.position"), colour(at.get(node, f"{slot}.color"), percent))
        for slot in at.slots(node, "gradient")
    ]
    return sorted(stops, key=itemgetter(0))


def _coat(at: Moment, shader: Node) -> Colour | Gradient | None:
    if shader.type == "colorShader":
        return colour(at.get(shader, "shaderColor"), at.get(shader, "alpha"))
    form = at.scene.part(shader, "generator") if shader.type == "gradientShader" else None
    if form is None or form.type not in ("linearGradientShader", "radialGradientShader"):
        at.scene.app.leave_out(f"Drawing {(form or shader).type}")
        return None
    name_what_is_not_drawn(at, shader)
    name_what_is_not_drawn(at, form)
    stops = _stops(at, form, at.get(shader, "alpha"))
    if at.get(shader, "reverse"):
        stops = [(1 - position, ink) for position, ink in reversed(stops)]
    gradient = Gradient(
        stops,
        degrees=at.get(form, "rotation"),
        scale=at.pair(form, "scale"),
        offset=at.pair(form, "offset"),
        screen=at.pair(shader, "resolution") if at.get(shader, "screenSpace") else None,
    )
    if form.type == "linearGradientShader":
        zero = _ZERO_DEGREES[at.scene.switches.gradient_zero]
        return gradient._replace(degrees=gradient.degrees + zero)
    fits = at.get(form, "radiusMode") == _FITS_BOX
    x, y = (side / 100 * (at.get(form, "radiusRatio") if fits else 1) for side in gradient.scale)
    radius = None if fits else at.get(form, "radius")
    return gradient._replace(radial=True, scale=(x, y), radius=radius)


def gradient_matrix(gradient: Gradient, box: Box) -> Matrix:
    """A linear gradient is as long as the box is wide, however it is turned."""
    left, bottom, right, top = box
    across, up = (right - left) / 2 or 1, (top - bottom) / 2 or 1
    if gradient.radius is not None:
        across = up = gradient.radius
    (x, y), (wide, high) = gradient.offset, gradient.scale
    centre = (left + right) / 2 + x, (bottom + top) / 2 + y
    return place(centre, gradient.degrees, (across * wide, up * high))


def _alphas(coat: Colour | Gradient) -> list[float]:
    return [ink[3] for _, ink in coat.stops] or [0] if isinstance(coat, Gradient) else [coat[3]]


def _ink(at: Moment, material: Node, base: Colour | Gradient) -> Ink:
    shaders = (_coat(at, shader) for _, shader in at.sources(material, "colorShaders"))
    coats = [base]
    for coat in filter(None, shaders):
        showing = (below for below in coats if any(_alphas(below)) and min(_alphas(coat)) < 1)
        coats = [*showing, coat]
    if at.purpose in ("svg", "lottie") and len(coats) > 1:
        at.scene.app.leave_out("Writing the colour below a shader to SVG or Lottie")
        del coats[:-1]
    return Ink(coats, share(at.get(material, "alpha")))


def _stroke(at: Moment, node: Node) -> Stroke | None:
    if node.type != "strokeMaterial":
        at.scene.app.leave_out(f"Drawing {node.type}")
        return None
    name_what_is_not_drawn(at, node)
    base: Colour | Gradient = colour(at.get(node, "strokeColor"))
    if at.get(node, "colorMode"):
        at.scene.app.leave_out("The course of stroke.gradient along its path")
        base = Gradient(_stops(at, node))
    trim = None
    if at.get(node, "trim"):
        start, end, travel = (at.get(node, f"trim{n}") / 100 for n in ("Start", "End", "Travel"))
        trim = (
            (1 - end, 1 - start, -travel) if at.get(node, "reversePath") else (start, end, travel)
        )
    pattern = "" if at.purpose == "lottie" else at.get(node, "dashPattern")
    return Stroke(
        _ink(at, node, base),
        width=at.get(node, "width"),
        cap=at.get(node, "capStyle"),
        join=at.get(node, "joinStyle"),
        miter=at.get(node, "miter"),
        trim=trim,
        dashes=[float(length) for length in re.findall(r"\d*\.?\d+", pattern)],
        dash_offset=at.get(node, "dashOffset"),
    )


def painted(at: Moment, node: Node, pieces: list[Piece]) -> list[Piece]:
    """A layer's fill and stroke replace those of all that it is made of."""
    material, pen = at.scene.part(node, "material"), at.scene.part(node, "stroke")
    fill = _ink(at, material, colour(at.get(material, "materialColor"))) if material else None
    stroke = _stroke(at, pen) if pen else None

    def coated(piece: Piece) -> Piece:
        inner = [*map(coated, piece.inner)]
        return replace(piece, fill=fill or piece.fill, stroke=stroke or piece.stroke, inner=inner)

    return [*map(coated, pieces)] if fill or stroke else pieces


def filter_of(at: Moment, node: Node) -> Filter | None:
    name_what_is_not_drawn(at, node)
    match node.type:
        case "blurFilter" | "sceneGroup::gaussianBlurFilter":
            return Filter("blur", at.pair(node, "amount"))
        case "dropShadowFilter":
            shade = colour(at.get(node, "shadowColor"))
            return Filter("shadow", at.pair(node, "amount"), shade, at.pair(node, "offset"))
        case "glowFilter":
            strength = at.get(node, "intensity") * at.get(node, "opacity")
            return Filter(
                "glow", at.pair(node, "blur"), colour(at.get(node, "glowColor"), strength)
            )
    at.scene.app.leave_out(f"Drawing {node.type}")
    return None
