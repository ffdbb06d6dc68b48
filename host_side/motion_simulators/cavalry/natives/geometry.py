"""`cavalry.Line` and `cavalry.Matrix`."""

import cmath
import math
from collections.abc import Iterable
from typing import Any, TypeVar

import msgspec

from ..errors import NativeError
from ..model import transform
from ..registry import native_class
from ..script import Script

T = TypeVar("T")
XY = dict[str, float]


class Spot(msgspec.Struct):
    x: float
    y: float


class Rect(Spot):
    width: float
    height: float


def spot(point: complex) -> XY:
    return {"x": point.real, "y": point.imag}


def box_around(points: Iterable[transform.Point]) -> dict[str, Any]:
    xs, ys = zip(*list(points) or [(0, 0)], strict=True)
    left, right, bottom, top = (round(n, 9) + 0.0 for n in (min(xs), max(xs), min(ys), max(ys)))
    return {
        "x": left,
        "y": bottom,
        "width": right - left,
        "height": top - bottom,
        "centre": {"x": (left + right) / 2, "y": (bottom + top) / 2},
        "left": left,
        "right": right,
        "top": top,
        "bottom": bottom,
    }


def held(script: Script, handle: int, kind: type[T]) -> T:
    """The object that a script passed as an argument."""
    found = script.objects.get(handle)
    if not isinstance(found, kind):
        raise NativeError(f"The argument is not a cavalry.{kind.__name__}")
    return found


@native_class("cavalry.Line")
class Line:
    def __init__(self, script: Script) -> None:
        self.script = script

    def new(self, x1: float, y1: float, x2: float, y2: float) -> None:
        self.origin, self.step = complex(x1, y1), complex(x2 - x1, y2 - y1)

    def length(self) -> float:
        return abs(self.step)

    def angle(self) -> float:
        return math.degrees(cmath.phase(self.step))

    def set_length(self, length: float) -> None:
        self.step = cmath.rect(length, cmath.phase(self.step))

    def set_angle(self, radians: float) -> None:
        """The vendor documents radians here, and degrees for `angle`."""
        self.step = cmath.rect(abs(self.step), radians)

    def start(self) -> XY:
        return self.point_at(0)

    def end(self) -> XY:
        return self.point_at(1)

    def delta(self) -> XY:
        return spot(self.step)

    def point_at(self, share: float) -> XY:
        return spot(self.origin + share * self.step)

    def normal_at(self, share: float) -> XY:
        return spot(cmath.rect(1, cmath.phase(self.step)) * 1j)

    def translate(self, by: Spot) -> None:
        self.origin += complex(by.x, by.y)

    def closest_point_to(self, point: Spot) -> XY:
        share = ((complex(point.x, point.y) - self.origin) / self.step).real if self.step else 0
        return self.point_at(min(max(share, 0), 1))

    def distance(self, point: Spot) -> float:
        return math.dist((point.x, point.y), list(self.closest_point_to(point).values()))

    def line_intersection(self, line: int) -> XY | None:
        def cross(a: complex, b: complex) -> float:
            return (a.conjugate() * b).imag

        other = held(self.script, line, Line)
        if not (turn := cross(self.step, other.step)):
            return None
        own, its = (cross(other.origin - self.origin, s) / turn for s in (other.step, self.step))
        return self.point_at(own) if 0 <= own <= 1 and 0 <= its <= 1 else None


@native_class("cavalry.Matrix")
class Matrix:
    def __init__(self, script: Script, value: transform.Matrix = transform.IDENTITY) -> None:
        self.script = script
        self.value = value

    def new(self) -> None:
        """A matrix starts as the identity."""

    def _parts(self) -> dict[str, Any]:
        """As `place` takes them."""
        a, b, c, d, x, y = self.value
        width, area = math.hypot(a, b), self.value.determinant
        return {
            "position": (x, y),
            "degrees": math.degrees(math.atan2(b, a)),
            "scale": (width, area / width if width else math.hypot(c, d)),
            "skew": ((a * c + b * d) / area if area else 0, 0),
        }

    def _replace(self, **part: Any) -> None:
        self.value = transform.place(**self._parts() | part)

    def set_position(self, x: float, y: float) -> None:
        self._replace(position=(x, y))

    def set_rotation(self, degrees: float) -> None:
        self._replace(degrees=degrees)

    def set_scale(self, x: float, y: float) -> None:
        self._replace(scale=(x, y))

    def position(self) -> XY:
        return {"x": self.value.x, "y": self.value.y}

    def rotation(self) -> float:
        return float(self._parts()["degrees"])

    def scale(self) -> XY:
        return spot(complex(*self._parts()["scale"]))

    def multiply(self, matrix: int) -> int:
        return self._handed_over(self.value.times(held(self.script, matrix, Matrix).value))

    def inverted(self) -> int:
        return self._handed_over(self._inverse())

    def invert(self) -> None:
        self.value = self._inverse()

    def is_finite(self) -> bool:
        return all(map(math.isfinite, self.value))

    def is_identity(self) -> bool:
        return self.value == transform.IDENTITY

    def map_point(self, point: Spot) -> XY:
        return spot(complex(*self.value.point((point.x, point.y))))

    def map_points(self, points: list[Spot]) -> list[XY]:
        return [self.map_point(point) for point in points]

    def map_rect(self, rect: Rect) -> dict[str, Any]:
        xs, ys = (rect.x, rect.x + rect.width), (rect.y, rect.y + rect.height)
        return box_around(self.value.point((x, y)) for x in xs for y in ys)

    def _inverse(self) -> transform.Matrix:
        if not self.value.determinant:
            raise NativeError("The matrix has no inverse")
        return self.value.inverse()

    def _handed_over(self, value: transform.Matrix) -> int:
        """The bindings make an object for the handle. Their own handles are positive."""
        handle = -1 - len(self.script.objects)
        self.script.objects[handle] = Matrix(self.script, value)
        return handle
