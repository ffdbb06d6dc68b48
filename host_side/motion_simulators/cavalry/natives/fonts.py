"""The fonts that count as installed. All are drawn with one built-in face."""

from ..registry import call_of

_STYLES = ["Regular", "Bold", "Italic", "Bold Italic"]
FONTS = {"Arial": _STYLES, "Helvetica": _STYLES, "Lato": [*_STYLES, "Light", "Black"]}


@call_of("cavalry")
def font_exists(family: str, style: str) -> bool:
    return style in get_font_styles(family)


@call_of("cavalry")
def get_font_families() -> list[str]:
    return list(FONTS)


@call_of("cavalry")
def get_font_styles(family: str) -> list[str]:
    return FONTS.get(family, [])
