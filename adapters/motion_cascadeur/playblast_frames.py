"""Draws figures and props on a floor, from places that the host has projected.

A place is x and y in pixels from the picture's middle, with y up, then the pixels to a cm there.
"""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

Spot = Sequence[float]

_SMOOTHING = 2
"""Pillow draws jagged shapes, so a frame is drawn this much larger and then reduced."""
_FAR_OUT = 50_000
_SKY, _TILES = np.array([236, 239, 243]), np.array([[219, 222, 227], [203, 207, 214]])
_SHADOW, _OUTLINE, _WARNING = "#b0b5be", "#2b303a", "#b2182b"
_COLOURS = {
    "left": "#3d8fc9",
    "right": "#e07f3a",
    "middle": "#8d95a3",
    "face": "#2b303a",
    "prop": "#5aa67f",
}
_FACE_COLOURS = ("#4f9572", "#7cc29e", "#62ad88")
# By the bits of a corner's number, for each axis in turn.
_FACES = ((0, 1, 3, 2), (4, 5, 7, 6), (0, 1, 5, 4), (2, 3, 7, 6), (0, 2, 6, 4), (1, 3, 7, 5))


def draw_frames(file: Path, drawing: dict[str, Any], frames: range) -> Iterator[Image.Image]:
    width, height = drawing["size"]
    flip, middle = np.array([(1, -1, 1), (width / 2, height / 2, 0)], np.float32) * _SMOOTHING
    with np.load(file) as stored:
        spots, shadows, tiles = (
            stored[name] * flip + middle for name in ("spots", "shadows", "tiles")
        )
        floor = _floor((width * _SMOOTHING, height * _SMOOTHING), tiles, stored["fading"])
    font = ImageFont.load_default(max(height // 40, 10))
    stale = set(drawing["stale"])
    for frame, own, cast in zip(frames, spots, shadows, strict=True):
        picture = floor.copy()
        pen = ImageDraw.Draw(picture)
        _draw_shadows(pen, drawing, cast.tolist())
        _draw_solids(pen, drawing, own.tolist())
        picture = picture.reduce(_SMOOTHING)
        if frame in stale:
            ImageDraw.Draw(picture).text((8, 6), f"Frame {frame} may be stale", _WARNING, font)
        yield picture


def _floor(size: tuple[int, int], tiles: Any, fading: Any) -> Image.Image:
    picture = Image.new("RGB", size, tuple(_SKY.tolist()))
    pen = ImageDraw.Draw(picture)
    for corners, (is_dark, out) in zip(tiles.tolist(), fading.tolist(), strict=True):
        colour = _SKY + (_TILES[int(is_dark)] - _SKY) * max(1 - out**2, 0)
        _polygon(pen, corners, tuple(colour.round().astype(int).tolist()))
    return picture


def _draw_shadows(pen: ImageDraw.ImageDraw, drawing: dict[str, Any], spots: list[Spot]) -> None:
    for start, end, radius, _ in drawing["limbs"]:
        _capsule(pen, spots[start], spots[end], radius * 0.45, _SHADOW)
    for first in drawing["boxes"]:
        for face in _FACES:
            _polygon(pen, [spots[first + corner] for corner in face], _SHADOW)


def _draw_solids(pen: ImageDraw.ImageDraw, drawing: dict[str, Any], spots: list[Spot]) -> None:
    """From far to near."""
    solids: list[tuple[list[Spot], float | None, str]] = [
        ([spots[start], spots[end]], radius, _COLOURS[kind])
        for start, end, radius, kind in drawing["limbs"]
    ]
    for first in drawing["boxes"]:
        for number, face in enumerate(_FACES):
            solids.append(([spots[first + c] for c in face], None, _FACE_COLOURS[number // 2]))
    solids = [solid for solid in solids if _is_in_sight(solid[0])]
    solids.sort(key=lambda solid: sum(spot[2] for spot in solid[0]) / len(solid[0]))
    # All outlines come first, so that limbs merge into one figure.
    for own, radius, _ in solids:
        if radius is not None:
            _capsule(pen, own[0], own[1], radius, _OUTLINE, _SMOOTHING)
    for own, radius, colour in solids:
        if radius is None:
            _polygon(pen, own, colour, _OUTLINE)
        else:
            _capsule(pen, own[0], own[1], radius, colour)


def _is_in_sight(spots: list[Spot]) -> bool:
    """NaN, which is behind the camera, is not."""
    return all(abs(x) + abs(y) + scale < _FAR_OUT for x, y, scale in spots)


def _polygon(
    pen: ImageDraw.ImageDraw, corners: list[Spot], fill: Any, outline: str | None = None
) -> None:
    if _is_in_sight(corners):
        pen.polygon([(x, y) for x, y, _ in corners], fill, outline)


def _capsule(
    pen: ImageDraw.ImageDraw, start: Spot, end: Spot, radius: float, colour: str, rim: float = 0
) -> None:
    if not _is_in_sight([start, end]):
        return
    (x0, y0, r0), (x1, y1, r1) = ((x, y, scale * radius + rim) for x, y, scale in (start, end))
    pen.circle((x0, y0), r0, colour)
    pen.circle((x1, y1), r1, colour)
    if length := math.hypot(x1 - x0, y1 - y0):
        dx, dy = (y1 - y0) / length, (x0 - x1) / length
        ends = (x0, y0, r0), (x1, y1, r1), (x1, y1, -r1), (x0, y0, -r0)
        pen.polygon([(x + dx * r, y + dy * r) for x, y, r in ends], colour)
