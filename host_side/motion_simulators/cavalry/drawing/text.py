"""Text layout in Pillow's built-in face, so sizes are near the app's but not equal to them."""

from functools import lru_cache
from typing import Any, NamedTuple

from PIL import ImageFont

from ..model.fonts import is_installed
from ..model.moment import Moment
from ..model.nodes import Node

UNIT = 100  # text is measured at this size, then scaled
ASCENT, LINE_HEIGHT = 0.95, 1.2


class Line(NamedTuple):
    text: str
    size: float
    bold: bool
    left: float
    baseline: float
    bounds: tuple[float, float, float, float]  # left, bottom, right, top


@lru_cache(maxsize=64)
def face(size: float) -> Any:
    return ImageFont.load_default(size)


def _wrap(paragraph: str, room: float) -> list[str]:
    first, *words = paragraph.split(" ")
    lines = [first]
    for word in words:
        if face(UNIT).getlength(f"{lines[-1]} {word}") <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def lay_out(at: Moment, node: Node) -> list[Line]:
    size, font = at.get(node, "fontSize"), at.get(node, "font")
    if size <= 0:
        return []
    scale = size / UNIT
    bold = is_installed(font["font"], font["style"]) and font["style"].startswith(("Bold", "Black"))
    texts = at.get(node, "text").splitlines()
    if not at.get(node, "autoWidth"):
        room = at.get(node, "textBoxSize.x") / scale
        texts = [line for paragraph in texts for line in _wrap(paragraph, room)]
    step = size * LINE_HEIGHT + at.get(node, "lineSpacing")
    height = step * len(texts)
    top = {1: height / 2, 2: height, 3: size * ASCENT}.get(at.get(node, "verticalAlignment"), 0)
    share = {1: 0.5, 2: 1}.get(at.get(node, "horizontalAlignment"), 0)
    lines = []
    for row, text in enumerate(texts):
        if text.strip():
            x, y = -face(UNIT).getlength(text) * scale * share, top - size * ASCENT - row * step
            left, up, right, down = (n * scale for n in face(UNIT).getbbox(text, anchor="ls"))
            lines.append(Line(text, size, bold, x, y, (x + left, y - down, x + right, y - up)))
    return lines
