"""The `cavalry` module's colours. Hue is in degrees; saturation and value run from 0 to 1."""

import colorsys
import re
from collections.abc import Sequence

from ..errors import NativeError, NotSimulated
from .maths import cavalry, clamp


def _shares(channels: Sequence[float], are_shares: bool) -> list[float]:
    return [clamp(channel if are_shares else channel / 255, 0, 1) for channel in channels]


def _rgba(shares: Sequence[float], as_shares: bool) -> dict[str, float]:
    channels = shares if as_shares else [round(share * 255) for share in shares]
    return dict(zip("rgba", channels, strict=True))


@cavalry
def rgb_to_hsv(r: float, g: float, b: float, normalised: bool = True) -> dict[str, float]:
    h, s, v = colorsys.rgb_to_hsv(*_shares((r, g, b), normalised))
    return {"h": h * 360, "s": s, "v": v}


@cavalry
def rgb_to_hex(r: float, g: float, b: float, normalised: bool = True) -> str:
    """With no `#`: the vendor's example adds its own."""
    return bytes(round(share * 255) for share in _shares((r, g, b), normalised)).hex()


@cavalry
def hsv_to_rgba(h: float, s: float, v: float, normalised: bool = False) -> dict[str, float]:
    return _rgba((*colorsys.hsv_to_rgb(h / 360 % 1, *_shares((s, v), True)), 1), normalised)


@cavalry
def hsv_to_hex(h: float, s: float, v: float) -> str:
    r, g, b, _ = hsv_to_rgba(h, s, v, True).values()
    return rgb_to_hex(r, g, b)


@cavalry
def hex_to_rgba(text: str, normalised: bool = False) -> dict[str, float]:
    if re.fullmatch("#?[0-9a-fA-F]{8}", text):
        raise NotSimulated("The place of alpha in a hex colour")
    if not re.fullmatch("#?[0-9a-fA-F]{6}", text):
        raise NativeError(f"{text} is not a hex colour")
    return _rgba(_shares((*bytes.fromhex(text.removeprefix("#")), 255), False), normalised)


@cavalry
def hex_to_hsv(text: str) -> dict[str, float]:
    r, g, b, _ = hex_to_rgba(text, True).values()
    return rgb_to_hsv(r, g, b)
