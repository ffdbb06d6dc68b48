"""SVG path data as Cavalry's contours: y upwards, and every curve a cubic.

A fault is a ValueError that says where it is.
"""

import cmath
import math
import re
from collections.abc import Iterator
from typing import Any

Cubic = tuple[complex, complex, complex]

_GAP = re.compile(r"[ \t\r\n,]*")
_NUMBER = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
# What each command takes: n is a number, r a radius, f a flag.
_FIELDS = {"Z": "", "H": "n", "V": "n", "A": "rrnffnn", "C": "n" * 6}
_FIELDS |= dict.fromkeys("MLT", "nn") | dict.fromkeys("SQ", "nnnn")
_FORMS = {
    "n": (_NUMBER, "a number"),
    "r": (re.compile(f"(?!-){_NUMBER.pattern}"), "a radius of 0 or more"),
    "f": (re.compile("[01]"), "a flag, 0 or 1"),
}
_LARGEST = 1e7
_DECIMALS = 6


def _check(text: str) -> str:
    """Gives it spaced plainly. The parser, like a browser, stops at a fault without a word."""
    words: list[str] = []

    def after_gap(place: int) -> int:
        gap = _GAP.match(text, place)
        return gap.end() if gap else place

    def fault(wanted: str) -> ValueError:
        found = repr(text[at : at + 12]) if at < len(text) else "the end"
        return ValueError(f"at character {at + 1}, {wanted} must come in place of {found}")

    at, command = after_gap(0), ""
    if text[at : at + 1] not in ("M", "m"):
        raise fault("M, which starts a path,")
    while at < len(text):
        if text[at].isascii() and text[at].upper() in _FIELDS:
            command, at = text[at], after_gap(at + 1)
        elif command in "Zz" or not _NUMBER.match(text, at):
            raise fault(f"a command (one of {''.join(sorted(_FIELDS))})")
        else:
            command = {"M": "L", "m": "l"}.get(command, command)
        words.append(command)
        for field in _FIELDS[command.upper()]:
            form, wanted = _FORMS[field]
            if not (found := form.match(text, at)):
                raise fault(f"for {command}, {wanted}")
            if abs(float(found[0])) > _LARGEST:
                raise fault("a number within ten million")
            words.append(found[0] if field == "f" else repr(round(float(found[0]), 9)))
            at = after_gap(found.end())
    return " ".join(words)


def _arc_cubics(arc: Any) -> Iterator[Cubic]:
    """Each spans a quarter turn at most, which is true to 0.03% of the radius."""
    count = max(math.ceil(abs(arc.delta) / 90 - 1e-6), 1)
    reach = 4 / 3 * math.tan(math.radians(arc.delta) / count / 4)
    radius, tilt = arc.radius * arc.radius_scale, cmath.rect(1, math.radians(arc.rotation))

    def handle(share: float) -> complex:
        angle = math.radians(arc.theta + arc.delta * share)
        return reach * tilt * complex(-radius.real * math.sin(angle), radius.imag * math.cos(angle))

    for start, end in ((step / count, (step + 1) / count) for step in range(count)):
        arrival = arc.end if end == 1 else arc.point(end)
        yield arc.point(start) + handle(start), arrival - handle(end), arrival


def _cubics(segment: Any) -> Iterator[Cubic]:
    start, end = segment.start, segment.end
    if hasattr(segment, "control1"):
        yield segment.control1, segment.control2, end
    elif hasattr(segment, "control"):
        yield (start + 2 * segment.control) / 3, (end + 2 * segment.control) / 3, end
    elif hasattr(segment, "delta"):
        yield from _arc_cubics(segment)
    elif start != end or not hasattr(segment, "radius"):
        yield start, end, end


def _spot(point: complex) -> dict[str, float]:
    return {"x": round(point.real, _DECIMALS) + 0.0, "y": round(-point.imag, _DECIMALS) + 0.0}


def _close(contour: dict[str, Any]) -> None:
    """A last point on the first would be a seam in a stroke, and a stray point in a morph."""
    contour["isClosed"] = True
    points = contour["points"]
    if len(points) > 2 and points[-1]["position"] == points[0]["position"]:
        points[0]["inHandle"] = points.pop()["inHandle"]


def parse_path_data(text: str) -> list[dict[str, Any]]:
    from svg.path import Close, Move, parse_path

    contours: list[dict[str, Any]] = []

    def knot(position: complex, arrival: complex) -> dict[str, Any]:
        spot = _spot(position)
        return {"position": spot, "inHandle": _spot(arrival), "outHandle": spot}

    for segment in parse_path(_check(text)):
        if isinstance(segment, Move) or contours[-1]["isClosed"]:
            contours.append({"isClosed": False, "points": [knot(segment.start, segment.start)]})
        points = contours[-1]["points"]
        if isinstance(segment, Close):
            _close(contours[-1])
        elif not isinstance(segment, Move):
            for departure, arrival, end in _cubics(segment):
                points[-1]["outHandle"] = _spot(departure)
                points.append(knot(end, arrival))
    if drawn := [contour for contour in contours if len(contour["points"]) > 1]:
        return drawn
    raise ValueError(f"it draws nothing: a line or curve must come after character {len(text)}")
