"""Several frames in one picture: side by side, each above its label, or as an onion skin."""

import math
from collections.abc import Sequence
from functools import reduce
from pathlib import Path

import PIL.Image
import PIL.ImageChops
import PIL.ImageDraw
import PIL.ImageFont
import PIL.ImageOps
from PIL.Image import Image

from motion_broker.tools.backdrop import on_backdrop

_GAP = 8
_LABEL_HEIGHT = 26
_NARROWEST_CELL = 120
_BACKGROUND = "#202020"
_FAINTEST_GHOST, _STRONGEST_GHOST = 0.25, 0.55
_FLOODED_SIDE = 200
_NOISE = 6
"""Levels by which two pixels may differ and count as the same."""


def compose(
    tiles: Sequence[Path], frames: Sequence[int], columns: int, target: Path, *, onion: bool
) -> None:
    """Uses the tiles up. Raises OSError if one is not a whole picture."""
    pictures = []
    for tile in tiles:
        with PIL.Image.open(tile) as opened:
            pictures.append(opened.convert("RGBA"))
        tile.unlink()
    pictures = on_backdrop(pictures)
    if onion:
        label = f"frames {frames[0]} (faintest) to {frames[-1]}"
        sheet = _laid_out([_onion_skin(pictures)], [label], 1)
    else:
        sheet = _laid_out(pictures, [f"frame {frame}" for frame in frames], columns)
    sheet.save(target, compress_level=3)


def _laid_out(pictures: Sequence[Image], labels: Sequence[str], columns: int) -> Image:
    width = max(pictures[0].width, _NARROWEST_CELL) + _GAP
    height = pictures[0].height + _LABEL_HEIGHT + _GAP
    rows = math.ceil(len(pictures) / columns)
    sheet = PIL.Image.new("RGB", (columns * width + _GAP, rows * height + _GAP), _BACKGROUND)
    pen, font = PIL.ImageDraw.Draw(sheet), PIL.ImageFont.load_default(18)
    for index, (picture, label) in enumerate(zip(pictures, labels, strict=True)):
        left, top = _GAP + index % columns * width, _GAP + index // columns * height
        sheet.paste(picture, (left, top))
        pen.text((left, top + picture.height + 3), label, "white", font)
    return sheet


def _distance(one: Image, other: Image) -> Image:
    return reduce(PIL.ImageChops.lighter, PIL.ImageChops.difference(one, other).split())


def _above(levels: Image, limit: float, value: int = 255) -> Image:
    return levels.point(lambda level: value * (level > limit))


def _with_insides(moving: Image) -> Image:
    """The middle of a shape that grows or drifts never changes, and yet is no scenery."""
    factor = math.ceil(max(moving.size) / _FLOODED_SIDE)
    coarse = PIL.ImageOps.expand(_above(moving.reduce(factor), 0), 1)
    PIL.ImageDraw.floodfill(coarse, (0, 0), 1)
    enclosed = PIL.ImageOps.crop(coarse, 1).point(lambda level: 255 * (level != 1))
    return enclosed.resize(moving.size, PIL.Image.Resampling.NEAREST)


def _without_movers(pictures: Sequence[Image]) -> Image:
    """What never changes, with each hole filled from the nearest such pixels."""
    last = pictures[-1]
    motion = reduce(PIL.ImageChops.lighter, (_distance(picture, last) for picture in pictures))
    level = last.convert("RGBA")
    moving = _above(motion, _NOISE)
    still = PIL.ImageChops.invert(PIL.ImageChops.lighter(moving, _with_insides(moving)))
    # Motion all along the frame's edge encloses everything.
    level.putalpha(still if still.getbbox() else PIL.ImageChops.invert(moving))
    filled = level
    while max(level.size) > 1:
        level = level.reduce(2)
        level.putalpha(_above(level.getchannel("A"), 0))
        coarser = level.resize(last.size, PIL.Image.Resampling.NEAREST)
        filled = PIL.Image.alpha_composite(coarser, filled)
    return filled.convert("RGB")


def _onion_skin(pictures: Sequence[Image]) -> Image:
    """The last frame, with each earlier one where that stands out more from its surroundings."""
    *earlier, last = pictures
    scenery = _without_movers(pictures)
    skin, own = last.copy(), _distance(last, scenery)
    for index, picture in enumerate(earlier):
        share = index / max(len(earlier) - 1, 1)
        strength = round(255 * (_FAINTEST_GHOST + (_STRONGEST_GHOST - _FAINTEST_GHOST) * share))
        lead = PIL.ImageChops.subtract(_distance(picture, scenery), own)
        skin.paste(picture, mask=_above(lead, _NOISE, strength))
    return skin
