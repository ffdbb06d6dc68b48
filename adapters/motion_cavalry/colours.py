"""Colours as CSS writes them, turned into the hex that the tools in Cavalry read."""

import re
from typing import Any

# Plain `color` is left out: it is a layer's label in the Scene Window.
_COLOUR_PATH = re.compile(r"fill|stroke|.+[cC]olor")
_FUNCTION = re.compile(r"(rgb|hsl)a?\(([^()]{1,100})\)")
_ALPHA = re.compile(r"(\d*\.?\d+)(%?)")


def with_hex_colours(values: dict[str, Any]) -> dict[str, Any]:
    """What is not a CSS colour stays as it is, for Cavalry's side to take or refuse."""
    return values | {
        path: _to_hex(value.strip().lower()) or value
        for path, value in values.items()
        if isinstance(value, str) and not value.startswith("#") and _COLOUR_PATH.fullmatch(path)
    }


def _to_hex(text: str) -> str | None:
    from PIL import ImageColor

    if text == "transparent":
        return "#00000000"
    alpha = 1.0
    if function := _FUNCTION.fullmatch(text):
        # Pillow reads alpha from 0 to 255, where CSS means 0 to 1, and needs the commas.
        parts = re.split(r"[\s,/]+", function[2].strip())
        if len(parts) == 4 and (given := _ALPHA.fullmatch(parts[3])):
            alpha = float(given[1]) / (100 if given[2] else 1)
            del parts[3]
        text = f"{function[1]}({','.join(parts)})"
    try:
        return "#" + bytes([*ImageColor.getrgb(text)[:3], round(alpha * 255)]).hex()
    except ValueError:
        return None
