"""A chequerboard behind clear pixels. On a client's white or black, that colour would be lost."""

from collections.abc import Sequence

import PIL.Image
from PIL.Image import Image

_GREYS = (128, 56, 200)
_SQUARE = 12
_CHEQUER_STEP = 10
_TOO_NEAR = 48
"""Levels of grey within which something is hard to make out."""


def is_see_through(picture: Image) -> bool:
    return picture.getchannel("A").getextrema() != (255, 255)


def on_backdrop(pictures: Sequence[Image]) -> list[Image]:
    """RGBA pictures of one size become RGB, all on the grey that hides the least of them."""
    if not any(map(is_see_through, pictures)):
        return [picture.convert("RGB") for picture in pictures]
    counts = [picture.convert("L").histogram(picture.getchannel("A")) for picture in pictures]

    def hidden_by(grey: int) -> int:
        return sum(sum(count[grey - _TOO_NEAR : grey + _TOO_NEAR]) for count in counts)

    board = _chequerboard(pictures[0].size, min(_GREYS, key=hidden_by))
    return [PIL.Image.alpha_composite(board, picture).convert("RGB") for picture in pictures]


def _chequerboard(size: tuple[int, int], grey: int) -> Image:
    columns, rows = (side // _SQUARE + 1 for side in size)
    squares = bytes(
        grey + _CHEQUER_STEP * ((x + y) % 2) for y in range(rows) for x in range(columns)
    )
    board = PIL.Image.frombytes("L", (columns, rows), squares)
    board = board.resize((columns * _SQUARE, rows * _SQUARE), PIL.Image.Resampling.NEAREST)
    return board.crop((0, 0, *size)).convert("RGBA")
