"""Reads the plain shapes of an SVG file. Arcs and smooth curves become simpler segments."""

import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree import ElementTree

from PIL import ImageColor

from ..model.pen import Pen
from ..model.transform import Matrix, place
from . import outlines

_NUMBER = re.compile(r"[-+]?(?:\d*\.\d+|\d+\.?)(?:[eE][-+]?\d+)?")
_OPERANDS = {"m": 2, "l": 2, "h": 1, "v": 1, "c": 6, "s": 4, "q": 4, "t": 2, "a": 7}


class Shape(NamedTuple):
    name: str
    contours: list[dict[str, Any]]
    fill: dict[str, int] | None


def read_svg(file: bytes) -> list[Shape]:
    """Bottom first, centred on the origin. A file that cannot be read has no shapes."""
    try:
        root = ElementTree.fromstring(file)
    except (LookupError, ValueError, ElementTree.ParseError):
        return []
    frame = _numbers(root.get("viewBox", ""))
    if len(frame) != 4:
        frame = [0, 0, _number(root, "width"), _number(root, "height")]
    centred = Matrix(1, 0, 0, -1, -frame[0] - frame[2] / 2, frame[1] + frame[3] / 2)
    return list(_shapes(root, centred, "black"))


def _numbers(text: str) -> list[float]:
    return [float(number) for number in _NUMBER.findall(text)]


def _number(element: ElementTree.Element, name: str) -> float:
    return next(iter(_numbers(element.get(name, ""))), 0)


def _transform(text: str) -> Iterator[Matrix]:
    for name, operands in re.findall(r"(\w+)\s*\(([^)]*)\)", text):
        match name, _numbers(operands):
            case "matrix", [a, b, c, d, x, y]:
                yield Matrix(a, b, c, d, x, y)
            case "translate", [x, *rest]:
                yield Matrix(x=x, y=math.fsum(rest))
            case "scale", [x, *rest]:
                yield Matrix(a=x, d=rest[0] if rest else x)
            case "rotate", [degrees]:
                yield place((0, 0), degrees)


def _colour(text: str) -> dict[str, int] | None:
    try:
        return dict(zip("rgba", [*ImageColor.getrgb(text), 255], strict=False))
    except ValueError:
        return None


def _shapes(element: ElementTree.Element, matrix: Matrix, fill: str) -> Iterator[Shape]:
    tag = element.tag.rpartition("}")[2]
    styled = re.search(r"fill\s*:\s*([^;]+)", element.get("style", ""))
    fill = styled[1].strip() if styled else element.get("fill", fill)
    for step in _transform(element.get("transform", "")):
        matrix = matrix.times(step)
    if tag in ("svg", "g"):
        for child in element:
            yield from _shapes(child, matrix, fill)
    elif contours := _contours(tag, element):
        yield Shape(
            element.get("id", "SVG Layer"),
            outlines.map_knots(contours, matrix.point),
            _colour(fill),
        )


def _contours(tag: str, element: ElementTree.Element) -> list[dict[str, Any]]:
    def read(*names: str) -> list[float]:
        return [_number(element, name) for name in names]

    match tag:
        case "rect":
            x, y, width, height = read("x", "y", "width", "height")
            return outlines.editable([outlines.box(x, y + height, x + width, y)])
        case "circle" | "ellipse":
            x, y, r, rx, ry = read("cx", "cy", "r", "rx", "ry")
            return outlines.ellipse((r or rx, r or ry), (x, y))
        case "line":
            return _path("M" + " ".join(map(str, read("x1", "y1", "x2", "y2"))))
        case "polygon" | "polyline":
            return _path("M" + element.get("points", "") + "Z" * (tag == "polygon"))
        case "path":
            return _path(element.get("d", ""))
    return []


def _path(data: str) -> list[dict[str, Any]]:
    pen = Pen()
    for letter, operands in re.findall(r"([mlhvcsqtaz])([^mlhvcsqtaz]*)", data, re.IGNORECASE):
        command, numbers = letter.lower(), _numbers(operands)
        if command == "z":
            pen.close()
            continue
        width = _OPERANDS[command]
        for start in range(0, len(numbers) - width + 1, width):
            origin = pen.at if letter.islower() else (0, 0)
            given = numbers[start : start + width][-2 if command == "a" else 0 :]
            values = [number + origin[index % 2] for index, number in enumerate(given)]
            if command == "h":
                pen.line_to(values[0], pen.at[1])
            elif command == "v":
                pen.line_to(pen.at[0], given[0] + origin[1])
            elif command == "c":
                pen.cubic_to(*values)
            elif command in "sq":
                pen.quad_to(*values)
            else:
                (pen.move_to if command == "m" and not start else pen.line_to)(*values)
    return pen.contours
