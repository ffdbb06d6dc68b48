"""`csc.math`: rotations and planes."""

from typing import Any, Self

import numpy as np

from ..model import geometry
from ..model.geometry import Array
from ..switches import switches
from .native import Native, expect, single, vector


class _Turn(Native):
    __slots__ = ("_wxyz",)
    _wxyz: Array

    @classmethod
    def _of(cls, wxyz: Any) -> Self:
        made = object.__new__(cls)
        made._wxyz = np.array(wxyz, np.float32)
        return made


class Quaternion(_Turn, module="csc.math"):
    __slots__ = ()

    def __init__(self, w: float, x: float, y: float, z: float) -> None:
        self._wxyz = np.array([single(part) for part in (w, x, y, z)], np.float32)

    def w(self) -> float:
        return float(self._wxyz[0])

    def x(self) -> float:
        return float(self._wxyz[1])

    def y(self) -> float:
        return float(self._wxyz[2])

    def z(self) -> float:
        return float(self._wxyz[3])


class Rotation(_Turn, module="csc.math"):
    __slots__ = ()

    def __init__(self) -> None:
        self._wxyz = geometry.IDENTITY.astype(np.float32)

    @staticmethod
    def from_quaternion(*parts: Any, **named: Any) -> "Rotation":
        given = expect(parts[0], Quaternion) if len(parts) == 1 else Quaternion(*parts, **named)
        return Rotation._of(geometry.unit(given._wxyz.astype(float)))

    def to_quaternion(self) -> Quaternion:
        flip = (self._wxyz[0] < 0) == (switches["quaternion_sign"] == "positive")
        return Quaternion._of(-self._wxyz if flip else self._wxyz)

    def to_rotation_matrix(self) -> Array:
        return geometry.to_matrix(self._wxyz).astype(np.float32)


class Plane(Native, module="csc.math"):
    __slots__ = ("_normal", "_point")

    def __init__(self, normal: object, point: object) -> None:
        self._normal, self._point = vector(normal), vector(point)
