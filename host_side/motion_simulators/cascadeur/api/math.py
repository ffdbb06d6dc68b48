"""`csc.math`: rotations and planes."""

from typing import Any, Self

import numpy as np

from .. import geometry
from ..geometry import Array
from ..switches import switches
from .native import Native, expect, single, vector


class Quaternion(Native, module="csc.math"):
    __slots__ = ("_wxyz",)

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


class Rotation(Native, module="csc.math"):
    """Holds three Euler angles, which keep a winding, or a quaternion, which has none."""

    __slots__ = ("_numbers",)

    def __init__(self) -> None:
        self._numbers: Array = np.zeros(3, np.float32)

    @classmethod
    def _of(cls, numbers: Array) -> Self:
        made = object.__new__(cls)
        made._numbers = np.array(numbers, np.float32)
        return made

    @property
    def _wxyz(self) -> Array:
        numbers = self._numbers
        return numbers if len(numbers) == 4 else geometry.from_euler(numbers).astype(np.float32)

    @property
    def _angles(self) -> Array:
        numbers = self._numbers
        return (geometry.to_euler(numbers) if len(numbers) == 4 else numbers).astype(np.float32)

    @staticmethod
    def from_quaternion(*parts: Any, **named: Any) -> "Rotation":
        given = expect(parts[0], Quaternion) if len(parts) == 1 else Quaternion(*parts, **named)
        return Rotation._of(geometry.unit(given._wxyz.astype(float)))

    @staticmethod
    def from_euler(x: Any, y: float | None = None, z: float | None = None) -> "Rotation":
        whole = y is None and z is None
        return Rotation._of(vector(x if whole else [single(part) for part in (x, y, z)]))

    def to_euler_angles(self) -> Array:
        return self._angles

    def to_euler_angles_x_y_z(self) -> Array:
        """Turns in the other order than `from_euler` takes."""
        return -geometry.to_euler(geometry.inverse(self._wxyz)).astype(np.float32)

    def to_quaternion(self) -> Quaternion:
        wxyz, made = self._wxyz, object.__new__(Quaternion)
        flip = (wxyz[0] < 0) == (switches["quaternion_sign"] == "positive")
        made._wxyz = -wxyz if flip else wxyz
        return made

    def to_rotation_matrix(self) -> Array:
        return geometry.to_matrix(self._wxyz).astype(np.float32)


class Plane(Native, module="csc.math"):
    __slots__ = ("_normal", "_point")

    def __init__(self, normal: object, point: object) -> None:
        self._normal, self._point = vector(normal), vector(point)
