"""The fonts that count as installed. All are drawn with one built-in face."""

_STYLES = ["Regular", "Bold", "Italic", "Bold Italic"]
FONTS = {"Arial": _STYLES, "Helvetica": _STYLES, "Lato": [*_STYLES, "Light", "Black"]}


def is_installed(family: str, style: str) -> bool:
    return style in FONTS.get(family, ())
