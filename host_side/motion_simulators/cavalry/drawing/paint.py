"""Paints a comp with Pillow."""

import math

from PIL import Image, ImageChops, ImageDraw

from ..model.moment import Moment
from ..model.nodes import Node
from ..model.transform import Matrix
from .compose import Colour, Piece, children, colour, moved
from .outlines import Contour
from .text import Line, face

OVERSAMPLE = 2
MAX_SIDE = 16_384
MAX_TEXT_PIXELS = 16_000_000
Size = tuple[int, int]


def frame_size(at: Moment, comp: Node, percent: float) -> Size:
    width, height = (round(side * percent / 100) for side in at.pair(comp, "resolution"))
    return max(1, min(width, MAX_SIDE)), max(1, min(height, MAX_SIDE))


def view_matrix(size: Size, percent: float) -> Matrix:
    """From comp units to pixels."""
    return Matrix(percent / 100, 0, 0, -percent / 100, size[0] / 2, size[1] / 2)


def paint(at: Moment, comp: Node, percent: float) -> Image.Image:
    width, height = frame_size(at, comp, percent)
    *rgb, alpha = colour(at.get(comp, "backgroundColor"))
    # Premultiplied, so that pasting through a mask is the usual "over".
    canvas = Image.new("RGBa", (width, height), tuple(round(c * alpha) for c in (*rgb, 255)))
    view = view_matrix((width, height), percent)
    for piece in children(at, comp):
        if piece.opacity > 0 and piece.matrix.determinant * view.determinant:
            _paint_piece(canvas, piece.inside(view))
    return canvas.convert("RGBA")


def _paint_piece(canvas: Image.Image, piece: Piece) -> None:
    points = [point for contour in piece.outline() for point in contour.points]
    if not points:
        return
    zoom = math.sqrt(abs(piece.matrix.determinant))
    pen = piece.stroke.width * zoom if piece.stroke else 0
    margin = pen / 2 + 2 + (piece.text.size * zoom / 20 if piece.text else 0)
    xs, ys = zip(*points, strict=True)
    left, top = int(max(0, min(xs) - margin)), int(max(0, min(ys) - margin))
    right = int(min(canvas.width, max(xs) + margin))
    bottom = int(min(canvas.height, max(ys) + margin))
    if left >= right or top >= bottom:
        return
    size = ((right - left) * OVERSAMPLE, (bottom - top) * OVERSAMPLE)
    piece = piece.inside(
        Matrix(OVERSAMPLE, 0, 0, OVERSAMPLE, -left * OVERSAMPLE, -top * OVERSAMPLE)
    )

    def lay(ink: Image.Image | tuple[int, ...], mask: Image.Image, alpha: float) -> None:
        for masks in piece.clips:
            mask = ImageChops.multiply(mask, _clip(size, masks))
        mask = mask.reduce(OVERSAMPLE)
        if (share := alpha * piece.opacity) < 1:
            mask = mask.point([round(level * share) for level in range(256)])
        canvas.paste(ink, (left, top, right, bottom), mask)

    def lay_colour(ink: Colour, mask: Image.Image) -> None:
        lay((*ink[:3], 255), mask, ink[3])

    if piece.picture and (picture := _picture(size, piece)):
        opaque = picture.reduce(OVERSAMPLE).convert("RGB").convert("RGBA").convert("RGBa")
        lay(opaque, picture.getchannel("A"), 1)
    if piece.fill:
        shape = _text(size, piece, piece.text) if piece.text else _filled(size, piece.outline())
        lay_colour(piece.fill, shape)
    if piece.stroke and pen > 0 and not piece.text:
        mask = Image.new("L", size)
        for line, closed in moved(piece.stroke.contours, piece.matrix):
            width = max(1, round(min(pen * OVERSAMPLE, MAX_SIDE)))
            ImageDraw.Draw(mask).line(line + line[: 2 * closed], 255, width, joint="curve")
        lay_colour(piece.stroke.colour, mask)


def _filled(size: Size, contours: list[Contour]) -> Image.Image:
    """Even-odd, so that an inner contour is a hole."""
    mask = Image.new("L", size)
    for index, (points, _) in enumerate(c for c in contours if len(c.points) > 2):
        layer = Image.new("L", size) if index else mask
        ImageDraw.Draw(layer).polygon(points, 255)
        if index:
            mask = ImageChops.difference(mask, layer)
    return mask


def _clip(size: Size, masks: tuple[tuple[int, list[Contour]], ...]) -> Image.Image:
    combine = {0: ImageChops.lighter, 1: ImageChops.subtract}
    clip = Image.new("L", size, 255 if masks[0][0] else 0)
    for mode, contours in masks:
        clip = combine.get(mode, ImageChops.darker)(clip, _filled(size, contours))
    return clip


def _warp(image: Image.Image, size: Size, matrix: Matrix) -> Image.Image:
    a, b, c, d, x, y = matrix.inverse()
    return image.transform(
        size, Image.Transform.AFFINE, (a, c, x, b, d, y), Image.Resampling.BILINEAR
    )


def _text(size: Size, piece: Piece, line: Line) -> Image.Image:
    left, bottom, right, top = line.bounds
    pad = line.size / 10
    width, height = right - left + 2 * pad, top - bottom + 2 * pad
    zoom = math.sqrt(min(abs(piece.matrix.determinant), MAX_TEXT_PIXELS / (width * height)))
    zoom = max(1, round(line.size * zoom)) / line.size
    sheet = Image.new("L", (math.ceil(width * zoom), math.ceil(height * zoom)))
    origin = ((line.left - left + pad) * zoom, (top + pad - line.baseline) * zoom)
    font, weight = face(round(line.size * zoom)), line.size * zoom / 40 * line.bold
    ImageDraw.Draw(sheet).text(origin, line.text, 255, font, "ls", stroke_width=weight)
    return _warp(
        sheet, size, piece.matrix.times(Matrix(1 / zoom, 0, 0, -1 / zoom, left - pad, top + pad))
    )


def _picture(size: Size, piece: Piece) -> Image.Image | None:
    try:
        with Image.open(piece.picture) as file:
            image = file.convert("RGBA")
    except OSError:
        return None
    (left, top), _, (right, bottom), _ = piece.contours[0].points
    if left == right or top == bottom:
        return None
    fit = Matrix((right - left) / image.width, 0, 0, (bottom - top) / image.height, left, top)
    return _warp(image, size, piece.matrix.times(fit))
