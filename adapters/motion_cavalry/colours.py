"""Colours as CSS writes them, turned into the hex that the tools in Cavalry read."""

from typing import Any


def is_number(token: Any) -> bool:
    return token.type in ("number", "percentage", "dimension")


def css_hex(colour: Any) -> str | None:
    """For a text or a CSS token; None if it is no sRGB colour.

    It has eight digits only if the colour states its alpha, since six leave the alpha as it is.
    """
    from tinycss2 import parse_one_component_value
    from tinycss2.color4 import parse_color

    token = parse_one_component_value(colour) if isinstance(colour, str) else colour
    if token.type == "function" and token.lower_name not in ("rgb", "rgba", "hsl", "hsla", "hwb"):
        return None
    parsed = parse_color(token)
    if parsed is None or isinstance(parsed, str):
        return None
    channels = list(parsed.to("srgb").coordinates)
    numbers = [part for part in getattr(token, "arguments", ()) if is_number(part)]
    is_long_hex = token.type == "hash" and len(token.value) in (4, 8)
    if parsed.alpha < 1 or len(numbers) == 4 or is_long_hex:
        channels.append(parsed.alpha)
    if not all(-0.001 < channel < 1.001 for channel in channels):
        return None
    return "#" + bytes(round(255 * channel) for channel in channels).hex()
