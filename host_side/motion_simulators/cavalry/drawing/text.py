"""Text layout. The typefaces are stand-ins, so sizes are near the app's but not equal to them."""

import re
import unicodedata
from functools import lru_cache
from itertools import accumulate, groupby
from typing import NamedTuple

from msgspec.structs import replace

from ..model.moment import Moment
from ..model.nodes import Node
from ..model.transform import Matrix
from . import outlines
from .pieces import Piece, bounds
from .typefaces import Faces, faces_for, shaped

ASCENT, LINE_HEIGHT = 0.95, 1.2
_ACROSS = {1: 0.5, 2: 1}  # the share of a line that lies left of the origin, by alignment
_SHRINK_STEP = 0.97
_IDEOGRAPHS = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef"
# A line may break after each of these: a space, an ideograph or a word.
_TOKEN = re.compile(rf"\s|[{_IDEOGRAPHS}]|[^\s{_IDEOGRAPHS}]+")


class Setting(NamedTuple):
    """All that a layout depends on."""

    text: str
    faces: Faces
    size: float
    width: float | None = None  # of the box; None where it follows the text
    height: float | None = None
    shrinks: bool = False
    breaks_words: bool = False
    across: int = 0  # the alignments
    down: int = 3
    letter_spacing: float = 0
    word_spacing: float = 0
    line_spacing: float = 0


class Layout(NamedTuple):
    glyphs: list[Piece]  # in reading order
    scale: float  # by which the text shrank to fit its box
    is_whole: bool


def _width(token: str, setting: Setting) -> float:
    spacing = setting.letter_spacing * len(token) + setting.word_spacing * token.isspace()
    return shaped(" " if token.isspace() else token, setting.faces).width * setting.size + spacing


def _wrap(paragraph: str, setting: Setting) -> list[list[str]]:
    room = float("inf") if setting.width is None else setting.width
    lines: list[list[str]] = [[]]
    used = 0.0
    for word in _TOKEN.findall(paragraph):
        for token in word if setting.breaks_words and _width(word, setting) > room else [word]:
            width = _width(token, setting)
            if used + width > room and lines[-1] and not token.isspace():
                while lines[-1] and lines[-1][-1].isspace():
                    lines[-1].pop()
                lines.append([])
                used = 0
            lines[-1].append(token)
            used += width
    return lines


def _leftward(text: str) -> bool | None:
    """By its first letter. None if it has none."""
    kinds = (kind for kind in map(unicodedata.bidirectional, text) if kind in ("L", "R", "AL"))
    return next((kind != "L" for kind in kinds), None)


def _left_to_right(line: list[str], base: bool) -> list[int]:
    """The places of a line's tokens. One without letters runs as both its neighbours do, or else
    as the paragraph does."""
    own = [*map(_leftward, line)]

    def carried(ways: list[bool | None]) -> list[bool]:
        return [*accumulate(ways, lambda last, way: last if way is None else way, initial=base)][1:]

    before, after = carried(own), carried(own[::-1])[::-1]

    def leftward(index: int) -> bool:
        return before[index] if before[index] == after[index] else base

    runs = [[*run][:: -1 if way else 1] for way, run in groupby(range(len(line)), leftward)]
    return [index for run in runs[:: -1 if base else 1] for index in run]


def _top(setting: Setting, height: float) -> float:
    return {1: height / 2, 2: height, 3: setting.size * ASCENT}.get(setting.down, 0)


@lru_cache(maxsize=2048)
def lay_out(setting: Setting) -> Layout:
    asked = setting.size
    while True:
        paragraphs = setting.text.splitlines()
        lines = [(line, bool(_leftward(p))) for p in paragraphs for line in _wrap(p, setting)]
        widths = [sum(_width(token, setting) for token in line) for line, _ in lines]
        step = setting.size * LINE_HEIGHT + setting.line_spacing
        height = step * len(lines)
        sides = (max(widths, default=0), setting.width), (height, setting.height)
        fits = all(room is None or needed <= room for needed, room in sides)
        if fits or not setting.shrinks or setting.size < 1:
            break
        setting = setting._replace(size=setting.size * _SHRINK_STEP)
    size, glyphs, is_whole = setting.size, [], True
    top = _top(setting, height)
    for row, (line, base) in enumerate(lines):
        x, y = (
            -widths[row] * _ACROSS.get(setting.across, 0),
            top - size * ASCENT - row * step,
        )
        spaces = [*accumulate(map(str.isspace, line), initial=0)]
        starts = [*accumulate(map(len, line), initial=0)]
        for index in _left_to_right(line, base):
            if not line[index].isspace():
                word = shaped(line[index], setting.faces)
                is_whole &= word.is_whole
                for nth, (character, glyph) in enumerate(word.glyphs):
                    at = Matrix(size, 0, 0, size, x + nth * setting.letter_spacing, y)
                    place = row, spaces[index], starts[index] + character
                    glyphs.append(replace(glyph.inside(at), in_text=place))
            x += _width(line[index], setting)
    return Layout(sorted(glyphs, key=lambda glyph: glyph.in_text), size / asked, is_whole)


def setting_of(at: Moment, node: Node) -> Setting:
    font, (width, height) = at.get(node, "font"), at.pair(node, "textBoxSize")
    return Setting(
        at.get(node, "text"),
        faces_for(font["font"], font["style"]),
        max(at.get(node, "fontSize"), 1e-6),
        width=None if at.get(node, "autoWidth") else width,
        height=None if at.get(node, "autoHeight") else height,
        shrinks=at.get(node, "autoScaleFontSize"),
        breaks_words=at.scene.switches.long_words_break and at.get(node, "allowWordBreaks"),
        across=at.get(node, "horizontalAlignment"),
        down=at.get(node, "verticalAlignment"),
        letter_spacing=at.get(node, "letterSpacing"),
        word_spacing=at.get(node, "wordSpacing"),
        line_spacing=at.get(node, "lineSpacing"),
    )


def _text_box(setting: Setting, glyphs: list[Piece]) -> Piece:
    left, bottom, right, top = bounds(Piece(inner=glyphs).extent())
    if setting.width is not None:
        left = -setting.width * _ACROSS.get(setting.across, 0)
        right = left + setting.width
    if setting.height is not None:
        top = _top(setting, setting.height)
        bottom = top - setting.height
    return Piece([outlines.box(left, bottom, right, top)])


def glyphs_of(at: Moment, node: Node) -> list[Piece]:
    layout = lay_out(setting := setting_of(at, node))
    if at.purpose == "bounds" and at.scene.switches.text_bounds == "box":
        return [_text_box(setting, layout.glyphs)]
    if not layout.is_whole:
        at.scene.app.leave_out("Drawing characters that its typefaces lack")
    if "text.overrides" in node.values:
        at.scene.app.leave_out("Drawing a text's styled runs")
    return layout.glyphs
