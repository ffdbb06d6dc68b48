"""Asking which fonts are installed, and measuring text."""

from ..model.fonts import FONTS, is_installed
from ..registry import call_of


@call_of("cavalry")
def font_exists(family: str, style: str) -> bool:
    return is_installed(family, style)


@call_of("cavalry")
def get_font_families() -> list[str]:
    return list(FONTS)


@call_of("cavalry")
def get_font_styles(family: str) -> list[str]:
    return FONTS.get(family, [])


@call_of("cavalry")
def measure_text(text: str, family: str, style: str, size: float) -> dict[str, float]:
    """The box of its ink, from the start of the first baseline. `y` is the top edge."""
    from ..drawing.pieces import Piece, bounds
    from ..drawing.text import Setting, lay_out
    from ..drawing.typefaces import faces_for

    glyphs = lay_out(Setting(text, faces_for(family, style), size)).glyphs if size > 0 else []
    left, bottom, right, top = bounds(Piece(inner=glyphs).extent())
    return {
        "width": right - left,
        "height": top - bottom,
        "x": left,
        "y": top,
        "centreX": (left + right) / 2,
        "centreY": (bottom + top) / 2,
    }
