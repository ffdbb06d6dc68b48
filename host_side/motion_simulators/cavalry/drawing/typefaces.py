"""Words as glyph outlines, shaped by HarfBuzz. Lengths are in ems.

Free typefaces stand in for the installed fonts, so a picture is the same on every machine.
"""

from functools import cache, lru_cache
from itertools import groupby
from typing import Any, NamedTuple

import uharfbuzz

from ..model.fonts import is_installed
from ..model.pen import Pen
from ..model.transform import Matrix
from . import outlines
from .pieces import Piece, bounds

# Regular, bold, italic and bold italic, by their names in pymupdf-fonts.
_STAND_INS = {
    "Lato": ("figo", "figbo", "figit", "figbi"),
    "Arial": ("notos", "notosbo", "notosit", "notosbi"),
    "Helvetica": ("ubuntu", "ubuntubo", "ubuntuit", "ubuntubi"),
}
_CJK = "cjk"
_CURVE_STEPS = 6

Faces = tuple[str, ...]  # in the order in which they are tried


class Word(NamedTuple):
    """Each glyph has its character's place in the word, and its own from the left."""

    glyphs: list[tuple[int, Piece]]
    width: float
    is_whole: bool  # false: no face has one of its characters


def faces_for(family: str, style: str) -> Faces:
    """A missing font is replaced."""
    if not is_installed(family, style):
        family, style = "Lato", "Regular"
    variant = style.startswith(("Bold", "Black")) + 2 * style.endswith("Italic")
    return _STAND_INS[family][variant], _STAND_INS["Lato"][variant], _CJK, "symbol2", "symbol1"


@cache
def _font(face: str) -> Any:
    if face == _CJK:
        from noto_cjk_sans_jp_regular import FONT_PATH

        return uharfbuzz.Font(uharfbuzz.Face(FONT_PATH.read_bytes()))
    from pymupdf_fonts import myfont

    return uharfbuzz.Font(uharfbuzz.Face(myfont(face)))


@cache
def _drawing() -> Any:
    """Each call gets its numbers, and then the pen."""
    calls = uharfbuzz.DrawFuncs()
    calls.set_move_to_func(lambda *given: given[-1].move_to(*given[:-1]))
    calls.set_line_to_func(lambda *given: given[-1].line_to(*given[:-1]))
    calls.set_quadratic_to_func(lambda *given: given[-1].quad_to(*given[:-1]))
    calls.set_cubic_to_func(lambda *given: given[-1].cubic_to(*given[:-1]))
    calls.set_close_path_func(Pen.close)
    return calls


@cache
def _glyph(face: str, number: int) -> Piece:
    font, pen = _font(face), Pen()
    font.draw_glyph(number, _drawing(), pen)
    em = font.face.upem
    knots = outlines.map_knots(pen.contours, lambda point: (point[0] / em, point[1] / em))
    contours = outlines.flatten(knots, _CURVE_STEPS)
    hull = outlines.box(*bounds(point for contour in contours for point in contour.points))
    return Piece(contours, winding=True, glyph=f"{face} {number}", hull=[hull])


@lru_cache(maxsize=8192)
def shaped(text: str, faces: Faces) -> Word:
    def face_of(index: int) -> str:
        having = (face for face in faces if _font(face).get_nominal_glyph(ord(text[index])))
        return next(having, faces[0])

    glyphs, x, is_whole = [], 0.0, True
    for face, run in groupby(range(len(text)), face_of):
        font, buffer, places = _font(face), uharfbuzz.Buffer(), list(run)
        buffer.add_codepoints([*map(ord, text)], places[0], len(places))
        buffer.guess_segment_properties()
        uharfbuzz.shape(font, buffer, {"liga": False})
        em = font.face.upem
        for info, spot in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
            is_whole &= info.codepoint != 0
            if (glyph := _glyph(face, info.codepoint)).contours:
                at = Matrix(x=x + spot.x_offset / em, y=spot.y_offset / em)
                glyphs.append((info.cluster, glyph.inside(at)))
            x += spot.x_advance / em
    return Word(glyphs, x, is_whole)
