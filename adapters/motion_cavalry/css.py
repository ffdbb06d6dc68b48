"""CSS gradients and filters, as the plain data that the tools in Cavalry take.

A fault is a ValueError that says where it is.
"""

import math
from itertools import pairwise
from typing import Any

from motion_cavalry.colours import css_hex, is_number

Token = Any
Stop = tuple[float, str]

_DEGREES_IN = {"deg": 1, "grad": 0.9, "rad": 180 / math.pi, "turn": 360}
# With y upwards.
_SIDES = {"left": (-1, 0), "right": (1, 0), "top": (0, 1), "bottom": (0, -1)}
_EXTENTS = ("closest-side", "farthest-side", "closest-corner", "farthest-corner")
# Each function's layer type, and the fewest and most lengths that it takes.
_FILTERS = {
    "blur": ("blurFilter", 1, 1),
    "drop-shadow": ("dropShadowFilter", 2, 3),
    "glow": ("glowFilter", 1, 1),
}
_LARGEST = 1e6
_MOST_BRACKETS = 200


def _fault(token: Token, wanted: str) -> ValueError:
    text = token.message if token.type == "error" else repr(token.serialize()[:40])
    line = f"line {token.source_line}, " if token.source_line > 1 else ""
    return ValueError(f"at {line}character {token.source_column}, {text} is not {wanted}")


def _words(tokens: list[Token]) -> list[Token]:
    words = [token for token in tokens if token.type not in ("whitespace", "comment")]
    for token in words:
        if is_number(token) and abs(token.value) > _LARGEST:
            raise _fault(token, "a number within a million")
    return words


def _functions(text: str, names: list[str]) -> list[Token]:
    from tinycss2 import parse_component_value_list

    text = text.rstrip("; \n")
    # CSS closes what is left open, which would let a text that was cut short pass.
    if text.count("(") > text.count(")"):
        raise ValueError(f"a `)` is missing after character {len(text)}")
    if sum(map(text.count, "([{")) > _MOST_BRACKETS:
        raise ValueError(f"it has over {_MOST_BRACKETS} brackets")
    tokens = _words(parse_component_value_list(text))
    for token in tokens:
        if token.type != "function" or token.lower_name not in names:
            raise _fault(token, " or ".join(f"{name}(…)" for name in names))
    return tokens


def _arguments(function: Token) -> list[list[Token]]:
    arguments: list[list[Token]] = [[]]
    words = _words(function.arguments)
    for token in words:
        if token != ",":
            arguments[-1].append(token)
        elif arguments[-1] and token is not words[-1]:
            arguments.append([])
        else:
            raise _fault(token, "between two values")
    return arguments


def _keyword(token: Token) -> str:
    return str(token.lower_value) if token.type == "ident" else ""


def _is_zero(token: Token) -> bool:
    return bool(token.type == "number" and token.value == 0)


def _share(token: Token, wanted: str = "a percentage") -> float:
    if token.type != "percentage" and not _is_zero(token):
        raise _fault(token, wanted)
    return float(token.value / 100)


def _pixels(token: Token) -> float | None:
    is_length = token.type == "number" or (token.type == "dimension" and token.lower_unit == "px")
    return float(token.value) if is_length else None


def _colour(token: Token) -> str:
    if colour := css_hex(token):
        return colour.ljust(9, "f")
    raise _fault(token, "a colour: a name, hex, rgb() or hsl()")


def _direction(words: list[Token]) -> dict[str, Any]:
    """`towards` is a side or a corner, and `angle` is in CSS's degrees."""
    first, *rest = words
    if _keyword(first) != "to":
        if rest:
            raise _fault(rest[0], "a comma")
        if _is_zero(first):
            return {"angle": 0}
        if first.type != "dimension" or first.lower_unit not in _DEGREES_IN:
            raise _fault(first, "an angle, such as 90deg, or a direction, such as `to right`")
        return {"angle": first.value * _DEGREES_IN[first.lower_unit]}
    x = y = 0
    for word in rest or [first]:
        across, up = _SIDES.get(_keyword(word), (0, 0))
        if not ((across and not x) or (up and not y)):
            raise _fault(word, "part of a side or corner, such as `to top left`")
        x, y = x + across, y + up
    return {"towards": [x, y]}


def _centre(words: list[Token]) -> list[float]:
    """As shares of the box, from its top left."""
    if len(words) > 2:
        raise _fault(words[2], "a comma")
    axes = [0, 1]
    if _keyword(words[0]) in ("top", "bottom") or _keyword(words[-1]) in ("left", "right"):
        axes = [0] if len(words) == 1 and _keyword(words[0]) in ("left", "right") else [1, 0]
    centre = [0.5, 0.5]
    for axis, word in zip(axes, words, strict=False):
        named = {("left", "top")[axis]: 0, "center": 0.5, ("right", "bottom")[axis]: 1}
        name = _keyword(word)
        centre[axis] = named[name] if name in named else _share(word, "a side or a percentage")
    return centre


def _ending_shape(words: list[Token]) -> dict[str, Any]:
    """`radii` are one or two of {pixels} or {share}, and take the place of `extent`."""
    shape: dict[str, Any] = {}
    for place, word in enumerate(words):
        name = _keyword(word)
        if name == "at" and words[place + 1 :]:
            return shape | {"centre": _centre(words[place + 1 :])}
        if name in ("circle", "ellipse"):
            shape["isCircle"] = name == "circle"
        elif name in _EXTENTS:
            shape["extent"] = name
        else:
            wanted = f"circle, ellipse, a radius, {', '.join(_EXTENTS)}, or `at` and a position"
            pixels = _pixels(word)
            radius = {"share": _share(word, wanted)} if pixels is None else {"pixels": pixels}
            if word.value <= 0 or len(shape.setdefault("radii", [])) == 2:
                raise _fault(word, "one of two radii above 0")
            shape["radii"].append(radius)
    return shape


def _stops(arguments: list[list[Token]]) -> list[Stop]:
    """A stop with no place lies evenly between its neighbours, and none lies before an earlier."""
    colours: list[str] = []
    places: dict[int, float] = {}
    furthest = -math.inf
    for colour, *given in arguments:
        if len(given) > 2:
            raise _fault(given[2], "a comma")
        for place in given or [None]:
            if place is not None or not colours:
                furthest = max(furthest, 0 if place is None else _share(place))
                places[len(colours)] = furthest
            colours.append(_colour(colour))
    places.setdefault(len(colours) - 1, max(furthest, 1))
    for (start, low), (end, high) in pairwise(list(places.items())):
        places |= {i: low + (high - low) * (i - start) / (end - start) for i in range(start, end)}
    return [(places[index], colour) for index, colour in enumerate(colours)]


def _colour_at(stops: list[Stop], place: float) -> str:
    for (low, start), (high, end) in pairwise(stops):
        if low <= place < high:
            pairs = zip(bytes.fromhex(start[1:]), bytes.fromhex(end[1:]), strict=True)
            share = (place - low) / (high - low)
            return "#" + bytes(round(a + (b - a) * share) for a, b in pairs).hex()
    return stops[0 if place < stops[0][0] else -1][1]


def _within_ends(stops: list[Stop]) -> list[Stop]:
    """Cavalry has no stops before 0 or after 1."""
    inside = [stop for stop in stops if 0 <= stop[0] <= 1]
    before = [(0.0, _colour_at(stops, 0))] if stops[0][0] < 0 or not inside else []
    after = [(1.0, _colour_at(stops, 1))] if stops[-1][0] > 1 or not inside else []
    return before + inside + after


def parse_gradient(text: str) -> dict[str, Any]:
    function, *others = _functions(text, ["linear-gradient", "radial-gradient"])
    if others:
        raise _fault(others[0], "the end: a fill or stroke takes one gradient")
    kind = function.lower_name.partition("-")[0]
    arguments = _arguments(function)
    geometry = {}
    first = arguments[0][0] if arguments[0] else None
    opening = ("to", "at", "circle", "ellipse", *_EXTENTS)
    if first and (_keyword(first) in opening or is_number(first)):
        geometry = (_direction if kind == "linear" else _ending_shape)(arguments.pop(0))
    stops = _stops(arguments) if first and arguments else []
    if len(stops) < 2:
        raise _fault(function, "a gradient of two or more colours")
    return {"kind": kind, **geometry, "stops": _within_ends(stops)}


def _filter_values(function: Token) -> dict[str, Any]:
    name = function.lower_name
    _, fewest, most = _FILTERS[name]
    lengths: list[float] = []
    colour = None
    for word in (word for argument in _arguments(function) for word in argument):
        pixels = _pixels(word)
        if pixels is None and not is_number(word) and name != "blur" and not colour:
            colour = _colour(word)
        elif pixels is None or len(lengths) == most:
            raise _fault(word, f"one of the {most} lengths in px that {name} takes")
        elif pixels < 0 and len(lengths) == most - 1:
            raise _fault(word, "a radius of 0 or more")
        else:
            lengths.append(pixels)
    if len(lengths) < fewest:
        raise _fault(function, f"complete: it needs {fewest} or more lengths in px")
    if name == "blur":
        return {"amount": lengths[0]}
    if name == "glow":
        return {"blur": round(lengths[0]), "glowColor": colour or "#ffffffff"}
    x, y, radius = (*lengths, 0)[:3]
    return {"offset": [x, 0 - y], "amount": radius, "shadowColor": colour or "#000000ff"}


def parse_filters(text: str) -> list[dict[str, Any]]:
    functions = [] if text.strip().lower() == "none" else _functions(text, list(_FILTERS))
    return [{"type": _FILTERS[f.lower_name][0], "values": _filter_values(f)} for f in functions]
