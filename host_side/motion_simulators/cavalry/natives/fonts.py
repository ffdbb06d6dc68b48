"""Asking which fonts are installed."""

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
