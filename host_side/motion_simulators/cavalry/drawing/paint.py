"""Paints a comp with Skia, as pixels or as SVG."""

from functools import lru_cache, reduce
from typing import Any

from PIL import Image

from ..errors import NativeError
from ..model.moment import Moment
from ..model.nodes import Node
from ..model.transform import IDENTITY, Matrix
from . import inks
from .compose import children
from .pieces import (
    NORMAL,
    SUBTRACT,
    UNION,
    Box,
    Colour,
    Effects,
    Filter,
    Gradient,
    Ink,
    Piece,
    Stroke,
    bounds,
)

try:
    import skia
except ImportError as error:
    raise NativeError(
        f"The simulator cannot draw: {error}. On Linux, install libgl1 and libegl1."
    ) from error

MAX_SIDE = 16_384
Size = tuple[int, int]
_SIGMA = 0.5  # of a blur, for each unit of its amount
_CAPS = {1: skia.Paint.kRound_Cap, 2: skia.Paint.kSquare_Cap}
_JOINS = {1: skia.Paint.kRound_Join, 2: skia.Paint.kBevel_Join}
_MASK_MODES = {UNION: skia.kUnion_PathOp, SUBTRACT: skia.kDifference_PathOp}
_glyph_paths: dict[str, Any] = {}
_SMOOTH = skia.SamplingOptions(skia.FilterMode.kLinear, skia.MipmapMode.kLinear)


def frame_size(at: Moment, comp: Node, percent: float) -> Size:
    width, height = (round(side * percent / 100) for side in at.pair(comp, "resolution"))
    return max(1, min(width, MAX_SIDE)), max(1, min(height, MAX_SIDE))


def view_matrix(size: Size, percent: float) -> Matrix:
    """From comp units to pixels."""
    return Matrix(percent / 100, 0, 0, -percent / 100, size[0] / 2, size[1] / 2)


def paint(at: Moment, comp: Node, percent: float) -> Image.Image:
    size, background = frame_size(at, comp, percent), inks.colour(at.get(comp, "backgroundColor"))
    pixels = bytearray(size[0] * size[1] * 4)
    form = skia.ImageInfo.Make(*size, skia.kRGBA_8888_ColorType, skia.kPremul_AlphaType)
    surface = skia.Surface.MakeRasterDirect(form, pixels)
    surface.getCanvas().clear(_colour(background))
    _draw(surface.getCanvas(), _whole(at, comp, percent))
    return Image.frombytes("RGBA", size, pixels, "raw", "RGBA" if background[3] == 1 else "RGBa")


def write_svg(at: Moment, comp: Node, percent: float) -> bytes:
    stream, whole = skia.DynamicMemoryWStream(), _whole(at, comp, percent)
    canvas = skia.SVGCanvas.Make(skia.Rect.MakeWH(*frame_size(at, comp, percent)), stream)
    _draw(canvas, whole)
    del canvas  # which ends the document
    return bytes(stream.detachAsData())


def _whole(at: Moment, comp: Node, percent: float) -> Piece:
    view = view_matrix(frame_size(at, comp, percent), percent)
    return Piece(inner=children(at, comp), matrix=view, is_comp=True)


def _matrix(matrix: Matrix) -> Any:
    return skia.Matrix.MakeAll(matrix.a, matrix.c, matrix.x, matrix.b, matrix.d, matrix.y, 0, 0, 1)


def _colour(colour: Colour) -> int:
    return int(skia.Color(*colour[:3], round(colour[3] * 255)))


def _path(piece: Piece) -> Any:
    """The caller must not change it."""
    if piece.glyph in _glyph_paths:
        return _glyph_paths[piece.glyph]
    path = skia.Path()
    if piece.glyph:
        _glyph_paths[piece.glyph] = path
    for points, closed in piece.contours:
        path.addPoly(points, closed)
    path.setFillType(skia.PathFillType.kWinding if piece.winding else skia.PathFillType.kEvenOdd)
    return path


def _draw(canvas: Any, piece: Piece, opacity: float = 1, in_comp: Matrix = IDENTITY) -> None:
    """`in_comp` leads from the space around the piece to that of its comp."""
    opacity *= piece.opacity
    if opacity <= 0 or not piece.matrix.determinant:
        return
    in_comp = IDENTITY if piece.is_comp else in_comp.times(piece.matrix)
    depth, effects = canvas.save(), piece.effects
    canvas.concat(_matrix(piece.matrix))
    if effects:
        _open_layers(canvas, piece, effects)
    if piece.contours:
        _draw_outline(canvas, piece, opacity, in_comp)
    for inner in piece.inner:
        _draw(canvas, inner, opacity, in_comp)
    if effects and effects.mattes:
        if effects.filters:
            canvas.restore()
        mode = skia.BlendMode.kDstOut if effects.inverts_mattes else skia.BlendMode.kDstIn
        canvas.saveLayer(None, skia.Paint(BlendMode=mode))
        for matte in effects.mattes:
            _draw(canvas, matte, 1, in_comp)
    canvas.restoreToCount(depth)


def _open_layers(canvas: Any, piece: Piece, effects: Effects) -> None:
    """Masks cut the shape before it is filtered, and mattes after."""
    if effects.mattes or effects.blend != NORMAL:
        canvas.saveLayer(None, skia.Paint(BlendMode=skia.BlendMode(effects.blend)))
    if effects.filters:
        canvas.saveLayer(
            _reach(piece), skia.Paint(ImageFilter=reduce(_filtered, effects.filters, None))
        )
    if effects.masks:
        canvas.clipPath(_clip(piece, effects.masks), doAntiAlias=True)


def _reach(piece: Piece) -> Any:
    """A box around all that a piece paints before its own effects, so as to filter no more."""

    def margin(part: Piece) -> float:
        filters = part.effects.filters if part.effects else []
        own = sum(3 * _SIGMA * max(f.amount) + max(map(abs, f.offset)) for f in filters)
        own += part.stroke.width * max(part.stroke.miter, 2) / 2 if part.stroke else 0
        zoom = 1 if part.in_text else 2 * max(map(abs, part.matrix[:4]))
        return (own + max(map(margin, part.inner), default=0)) * zoom

    inner = Piece(piece.contours, piece.inner)
    spare = margin(inner) + 2
    return skia.Rect(*bounds(inner.extent())).makeOutset(spare, spare)


def _filtered(source: Any, effect: Filter) -> Any:
    sigmas = [max(amount, 0) * _SIGMA for amount in effect.amount]
    if effect.kind == "shadow":
        return skia.ImageFilters.DropShadow(*effect.offset, *sigmas, _colour(effect.colour), source)
    blurred = skia.ImageFilters.Blur(*sigmas, skia.TileMode.kDecal, source)
    if effect.kind == "blur":
        return blurred
    tint = skia.ColorFilters.Blend(_colour(effect.colour), skia.BlendMode.kModulate)
    glow = skia.ImageFilters.ColorFilter(tint, blurred)
    return skia.ImageFilters.Xfermode(skia.BlendMode.kPlus, source, glow)


def _clip(piece: Piece, masks: list[tuple[int, Piece]]) -> Any:
    """The first mask starts from nothing if it adds, and else from everything."""
    clip = skia.Path() if masks[0][0] == UNION else skia.Path().addRect(_reach(piece))
    for mode, mask in masks:
        whole = skia.Path()
        for leaf, matrix in mask.leaves():
            path = skia.Path(_path(leaf))
            path.transform(_matrix(matrix))
            whole = _combined(whole, path, skia.kUnion_PathOp)
        clip = _combined(clip, whole, _MASK_MODES.get(mode, skia.kIntersect_PathOp))
    return clip


def _combined(first: Any, second: Any, operation: Any) -> Any:
    """Skia crashes on a path beyond the range of its numbers, so that counts as empty."""
    return skia.Op(
        *(path if path.isFinite() else skia.Path() for path in (first, second)), operation
    )


def _shader(coat: Colour | Gradient, box: Box, in_comp: Matrix) -> Any:
    if not isinstance(coat, Gradient):
        return skia.Shaders.Color(_colour(coat))
    if coat.screen:
        x, y = coat.screen[0] / 2, coat.screen[1] / 2
        matrix = in_comp.inverse().times(inks.gradient_matrix(coat, (-x, -y, x, y)))
    else:
        matrix = inks.gradient_matrix(coat, box)
    if len(coat.stops) < 2 or not matrix.determinant:
        return skia.Shaders.Color(_colour(coat.stops[-1][1]) if coat.stops else 0)
    stops = [_colour(ink) for _, ink in coat.stops], [position for position, _ in coat.stops]
    if coat.radial:
        return skia.GradientShader.MakeRadial((0, 0), 1, *stops, localMatrix=_matrix(matrix))
    return skia.GradientShader.MakeLinear([(-1, 0), (1, 0)], *stops, localMatrix=_matrix(matrix))


def _brush(ink: Ink, opacity: float, box: Box, in_comp: Matrix) -> Any:
    brush, [base, *coats] = skia.Paint(AntiAlias=True), ink.coats
    if coats or isinstance(base, Gradient):
        shaders = [_shader(coat, box, in_comp) for coat in ink.coats]
        brush.setShader(
            reduce(lambda *pair: skia.Shaders.Blend(skia.BlendMode.kSrcOver, *pair), shaders)
        )
    else:
        brush.setColor(_colour(base))
    brush.setAlphaf(brush.getAlphaf() * ink.alpha * opacity)
    return brush


def _trimmed(stroke: Stroke) -> Any:
    if stroke.trim is None or stroke.trim[1] - stroke.trim[0] >= 1:
        return None
    start, end, travel = stroke.trim
    first = (start + travel) % 1
    last = first + max(end - start, 0)
    if last > 1 + 1e-9:
        return skia.TrimPathEffect.Make(last - 1, first, skia.TrimPathEffect.Mode.kInverted)
    return skia.TrimPathEffect.Make(first, last)


def _pen(stroke: Stroke, brush: Any, zoom: float) -> Any:
    brush.setStyle(skia.Paint.kStroke_Style)
    brush.setStrokeWidth(stroke.width / zoom)
    brush.setStrokeCap(_CAPS.get(stroke.cap, skia.Paint.kButt_Cap))
    brush.setStrokeJoin(_JOINS.get(stroke.join, skia.Paint.kMiter_Join))
    brush.setStrokeMiter(stroke.miter)
    lengths = [length / zoom for length in stroke.dashes * 2]
    dashes = skia.DashPathEffect.Make(lengths, stroke.dash_offset / zoom) if any(lengths) else None
    trim = _trimmed(stroke)
    if effect := skia.PathEffect.MakeCompose(dashes, trim) if dashes and trim else dashes or trim:
        brush.setPathEffect(effect)
    return brush


@lru_cache(maxsize=16)
def _decoded(file: bytes) -> Any:
    """None if it is no image that Skia reads."""
    try:
        return skia.Image.MakeFromEncoded(skia.Data.MakeWithCopy(file)).withDefaultMipmaps()
    except (AttributeError, RuntimeError):
        return None


def _draw_outline(canvas: Any, piece: Piece, opacity: float, in_comp: Matrix) -> None:
    path = _path(piece)
    box = tuple(path.getBounds())
    if piece.fill:
        canvas.drawPath(path, _brush(piece.fill, opacity, box, in_comp))
    if (stroke := piece.stroke) and stroke.width > 0:
        # A glyph's outline is in ems, and its stroke in the text's units.
        zoom = abs(piece.matrix.determinant) ** 0.5 if piece.in_text else 1
        canvas.drawPath(path, _pen(stroke, _brush(stroke.ink, opacity, box, in_comp), zoom))
    if piece.picture and (image := _decoded(piece.picture)):
        canvas.scale(1, -1)
        canvas.drawImageRect(image, path.getBounds(), _SMOOTH, skia.Paint(Alphaf=opacity))
