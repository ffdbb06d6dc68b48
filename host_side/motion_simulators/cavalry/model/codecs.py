"""The codecs of the movie formats. Their numbers are not published."""

from ..switches import Switches

PRORES = tuple(
    f"ProRes {name}" for name in ("422 Proxy", "422 LT", "422", "422 HQ", "4444", "4444 XQ")
)
PRORES_ATTRIBUTES = {"renderProRes": "codec", "renderQuicktime": "proResCodec"}
_OTHERS = {"renderQuicktime": ("JPEG", "PNG", "ProRes"), "renderWebM": ("VP9", "VP8", "AV1")}


def label(switches: Switches, kind: str, attribute: str, number: int) -> str:
    """Empty if the attribute is no codec, or has no such value."""
    labels: tuple[str, ...] = _OTHERS.get(kind, ()) if attribute == "codec" else ()
    if PRORES_ATTRIBUTES.get(kind) == attribute:
        labels = PRORES if switches.prores_numbers == "rising" else PRORES[::-1]
    return labels[number] if 0 <= number < len(labels) else ""
