"""`cavalry.Path`: drawing, moving and measuring. Lengths and bounds are those of its polylines."""

import copy
import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, Literal

import msgspec

from ..drawing import outlines
from ..model import transform
from ..model.pen import Pen
from ..registry import native_class
from ..script import Script
from .geometry import Matrix, Spot, box_around, held

_QUARTER_CIRCLE_HANDLE = 4 * (math.sqrt(2) - 1) / 3
_OPPOSITE = {"inHandle": "outHandle", "outHandle": "inHandle", "position": "position"}


class Verb(msgspec.Struct):
    type: Literal["moveTo", "lineTo", "quadTo", "cubicTo", "close"]
    cp1: Spot | None = None
    cp2: Spot | None = None
    point: Spot | None = None


@native_class("cavalry.Path")
class Path(Pen):
    def __init__(self, script: Script) -> None:
        super().__init__()
        self.script = script

    def new(self) -> None:
        """A path starts empty."""

    def clear(self) -> None:
        self.contours, self.at = [], (0, 0)

    def add_rect(self, x1: float, y1: float, x2: float, y2: float) -> None:
        self.move_to(x1, y1)
        for corner in ((x2, y1), (x2, y2), (x1, y2)):
            self.line_to(*corner)
        self.close()

    def add_ellipse(self, x: float, y: float, radius_x: float, radius_y: float) -> None:
        k = _QUARTER_CIRCLE_HANDLE
        onto = transform.place((x, y), scale=(radius_x, radius_y))
        self.move_to(*onto.point((1, 0)))
        for cos, sin in ((1, 0), (0, 1), (-1, 0), (0, -1)):
            turned = onto.times(transform.Matrix(cos, sin, -sin, cos))
            self.cubic_to(*turned.point((1, k)), *turned.point((k, 1)), *turned.point((0, 1)))
        self.close()

    def append(self, path: int) -> None:
        other = held(self.script, path, Path)
        self.contours += copy.deepcopy(other.contours)
        self.at = other.at

    def translate(self, x: float, y: float) -> None:
        self._move(transform.place((x, y)))

    def rotate(self, degrees: float) -> None:
        self._move(transform.place((0, 0), degrees))

    def scale(self, x: float, y: float) -> None:
        self._move(transform.place((0, 0), scale=(x, y)))

    def apply_matrix(self, matrix: int) -> None:
        self._move(held(self.script, matrix, Matrix).value)

    def _move(self, by: transform.Matrix) -> None:
        self.contours, self.at = outlines.map_knots(self.contours, by.point), by.point(self.at)

    def reverse(self) -> None:
        self.contours.reverse()
        for contour in self.contours:
            knots = reversed(contour["points"])
            contour["points"] = [{_OPPOSITE[part]: at for part, at in k.items()} for k in knots]

    def empty(self) -> bool:
        return not self.contours

    def point_count(self) -> int:
        return sum(len(verb) - 1 for verb in self.path_data())

    def bounding_box(self) -> dict[str, Any]:
        return box_around(p for contour in outlines.flatten(self.contours) for p in contour.points)

    def length(self) -> float:
        lines = outlines.flatten(self.contours)
        return sum(math.dist(a, b) for line in lines for a, b in pairwise(line.points))

    def is_clockwise(self) -> bool:
        """With y up."""
        return sum(x1 * y2 - x2 * y1 for (x1, y1), (x2, y2) in self._edges()) < 0

    def contains(self, x: float, y: float) -> bool:
        windings = (
            math.copysign(1, y2 - y1)
            for (x1, y1), (x2, y2) in self._edges()
            if (y1 > y) != (y2 > y) and x < x1 + (x2 - x1) * (y - y1) / (y2 - y1)
        )
        return sum(windings) != 0

    def _edges(self) -> Iterator[tuple[transform.Point, transform.Point]]:
        for contour in outlines.flatten(self.contours):
            yield from pairwise(contour.points + contour.points[:1])

    def path_data(self) -> list[dict[str, Any]]:
        """A quadratic comes back as the cubic that draws it."""
        verbs: list[dict[str, Any]] = []
        for contour in self.contours:
            verbs.append({"type": "moveTo", "point": contour["points"][0]["position"]})
            for a, b in pairwise(contour["points"]):
                handles = {"cp1": a["outHandle"], "cp2": b["inHandle"]} if "inHandle" in b else {}
                kind = "cubicTo" if handles else "lineTo"
                verbs.append({"type": kind, **handles, "point": b["position"]})
            verbs += [{"type": "close"}] * contour["isClosed"]
        return verbs

    def set_path_data(self, verbs: list[Verb]) -> None:
        self.clear()
        for verb in verbs:
            spots = filter(None, (verb.cp1, verb.cp2, verb.point))
            getattr(self, verb.type.replace("To", "_to"))(*(n for s in spots for n in (s.x, s.y)))
