"""Plane transforms. The origin is the comp's centre, +y is up, and angles turn anticlockwise."""

import math
from typing import NamedTuple

from .moment import Moment
from .nodes import Node

Point = tuple[float, float]


class Matrix(NamedTuple):
    a: float = 1
    b: float = 0
    c: float = 0
    d: float = 1
    x: float = 0
    y: float = 0

    @property
    def determinant(self) -> float:
        return self.a * self.d - self.b * self.c

    def point(self, point: Point) -> Point:
        x, y = point
        return self.a * x + self.c * y + self.x, self.b * x + self.d * y + self.y

    def times(self, inner: "Matrix") -> "Matrix":
        a, b, c, d, _, _ = self
        across = (a * inner.a + c * inner.b, b * inner.a + d * inner.b)
        up = (a * inner.c + c * inner.d, b * inner.c + d * inner.d)
        return Matrix(*across, *up, *self.point((inner.x, inner.y)))

    def inverse(self) -> "Matrix":
        a, b, c, d, x, y = (value / self.determinant for value in self)
        return Matrix(d, -b, -c, a, self.c * y - self.d * x, self.b * x - self.a * y)


IDENTITY = Matrix()


def place(
    position: Point, degrees: float = 0, scale: Point = (1, 1), skew: Point = (0, 0)
) -> Matrix:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    stretch = Matrix(scale[0], skew[1] * scale[0], skew[0] * scale[1], scale[1])
    return Matrix(cos, sin, -sin, cos, *position).times(stretch)


def decompose(matrix: Matrix) -> dict[str, float]:
    width = math.hypot(matrix.a, matrix.b)
    if not matrix.determinant:
        return {}
    return {
        "rotation.z": math.degrees(math.atan2(matrix.b, matrix.a)),
        "scale.x": width,
        "scale.y": matrix.determinant / width,
        "skew.x": (matrix.a * matrix.c + matrix.b * matrix.d) / matrix.determinant,
        "skew.y": 0,
    }


def local_matrix(at: Moment, node: Node, positioned: bool = True) -> Matrix:
    if not node.is_a("transform"):
        return IDENTITY
    position = at.pair(node, "position") if positioned else (0, 0)
    turn, scale, skew = at.get(node, "rotation.z"), at.pair(node, "scale"), at.pair(node, "skew")
    x, y = at.pair(node, "pivot")
    skew = (0, 0) if at.purpose == "lottie" else skew
    return place(position, turn, scale, skew).times(Matrix(x=-x, y=-y))


def world_matrix(at: Moment, node: Node) -> Matrix:
    matrix = local_matrix(at, node)
    for ancestor in at.scene.ancestors(node):
        matrix = local_matrix(at, ancestor).times(matrix)
    return matrix
