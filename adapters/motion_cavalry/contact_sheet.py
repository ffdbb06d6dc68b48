"""Lays several frames out in one picture, each above its label."""

import math
from collections.abc import Sequence
from pathlib import Path

import PIL.Image
import PIL.ImageDraw
import PIL.ImageFont

_GAP = 8
_LABEL_HEIGHT = 26
_NARROWEST_CELL = 120
_BACKGROUND = "#202020"
_BEHIND_TRANSPARENCY = "#808080"


def compose(tiles: Sequence[Path], frames: Sequence[int], columns: int, target: Path) -> None:
    """Uses the tiles up. Raises OSError if one is not a whole picture."""
    pictures = []
    for tile in tiles:
        with PIL.Image.open(tile) as opened:
            pictures.append(opened.convert("RGBA"))
        tile.unlink()
    width = max(pictures[0].width, _NARROWEST_CELL) + _GAP
    height = pictures[0].height + _LABEL_HEIGHT + _GAP
    rows = math.ceil(len(pictures) / columns)
    sheet = PIL.Image.new("RGB", (columns * width + _GAP, rows * height + _GAP), _BACKGROUND)
    pen, font = PIL.ImageDraw.Draw(sheet), PIL.ImageFont.load_default(18)
    for index, (picture, frame) in enumerate(zip(pictures, frames, strict=True)):
        left, top = _GAP + index % columns * width, _GAP + index // columns * height
        sheet.paste(_BEHIND_TRANSPARENCY, (left, top, left + picture.width, top + picture.height))
        sheet.paste(picture, (left, top), picture)
        pen.text((left, top + picture.height + 3), f"frame {frame}", "white", font)
    sheet.save(target, compress_level=3)
