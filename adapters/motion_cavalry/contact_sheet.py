"""Several frames in one picture: side by side, each above its label, or as an onion skin."""

import math
from collections.abc import Sequence
from functools import reduce
from pathlib import Path

import PIL.Image
import PIL.ImageChops
import PIL.ImageDraw
import PIL.ImageFont
from PIL.Image import Image

from motion_broker.tools.backdrop import on_backdrop

_GAP = 8
_LABEL_HEIGHT = 26
_NARROWEST_CELL = 120
_BACKGROUND = "#202020"
_FAINTEST_GHOST, _STRONGEST_GHOST = 0.25, 0.55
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


def _onion_skin(pictures: Sequence[Image]) -> Image:
    """The last frame, with what the others show where it shows only background.

    Frames are opaque, so that must be guessed. A pixel is background if it is nearer to the most
    common colour than the ghost's, or if the first frame and most others agree with it.
    """
    *earlier, last = pictures
    small = last.resize((64, 64), PIL.Image.Resampling.NEAREST)
    _, commonest = max(small.getcolors(64 * 64) or [])
    plain = PIL.Image.new("RGB", last.size, commonest)
    changes = [_above(_distance(picture, last), _NOISE, 1) for picture in earlier]
    unsettled = PIL.Image.new("L", last.size)
    if changes:
        often = _above(reduce(PIL.ImageChops.add, changes), len(earlier) / 2)
        unsettled = PIL.ImageChops.lighter(often, _above(changes[0], 0))
    settled, own = PIL.ImageChops.invert(unsettled), _distance(last, plain)
    skin = last.copy()
    for index, (picture, change) in enumerate(zip(earlier, changes, strict=True)):
        share = index / max(len(earlier) - 1, 1)
        strength = round(255 * (_FAINTEST_GHOST + (_STRONGEST_GHOST - _FAINTEST_GHOST) * share))
        stands_out = _above(PIL.ImageChops.subtract(_distance(picture, plain), own), _NOISE)
        allowed = PIL.ImageChops.lighter(stands_out, settled)
        skin.paste(picture, mask=PIL.ImageChops.darker(allowed, _above(change, 0, strength)))
    return skin
