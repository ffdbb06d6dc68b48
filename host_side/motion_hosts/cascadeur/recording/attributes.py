"""An object's animated channels: which are authored, and how each is read and written.

The app does not say which channels it works out itself, and writing those back spoils a pose. So
the object's place in its rig decides for its transform. Of the rest, every setting, flag and
count is authored, and so is each number that a behaviour offers as a property. What remains, such
as matrices and velocities, is solver output.
"""

from collections.abc import Callable, Collection, Iterator
from functools import cache
from typing import Any, NamedTuple

import csc
import numpy as np

from ..nodes import Node
from ..values import ANIMATED

LOCAL = ("local_position", "local_rotation", "local_scale")
GLOBAL = ("global_position", "global_rotation")


class Kind(NamedTuple):
    """How a value of the app's becomes `width` numbers, and back."""

    name: str
    width: int
    tolerance: float
    to_native: Callable[[Any], Any]
    to_numbers: Callable[[Any], Any] | None = None


def _from_matrix(numbers: Any) -> Any:
    """The best-conditioned of four equivalent formulas is taken."""
    xx, xy, xz, yx, yy, yz, zx, zy, zz = numbers.tolist()
    candidates = np.array(
        [
            [1 + xx + yy + zz, zy - yz, xz - zx, yx - xy],
            [zy - yz, 1 + xx - yy - zz, xy + yx, xz + zx],
            [xz - zx, xy + yx, 1 - xx + yy - zz, yz + zy],
            [yx - xy, xz + zx, yz + zy, 1 - xx - yy + zz],
        ]
    )
    best = candidates[candidates.diagonal().argmax()]
    return csc.math.Rotation.from_quaternion(*(best / np.linalg.norm(best)).tolist())


VECTOR = Kind("vector", 3, 0.01, lambda numbers: np.array(numbers, np.float32))
ANGLES = Kind(
    "angles",
    3,
    4e-4,
    lambda numbers: csc.math.Rotation.from_euler(*numbers.tolist()),
    lambda rotation: rotation.to_euler_angles(),
)
"""An authored rotation. Only Euler angles hold its winding, such as a turn and a quarter."""
MATRIX = Kind("matrix", 9, 4e-4, _from_matrix, lambda rotation: rotation.to_rotation_matrix())
"""A rotation that the app works out, for which it may choose other angles each time."""
SCALARS = {
    bool: Kind("bool", 1, 0.0, lambda numbers: bool(numbers[0])),
    int: Kind("int", 1, 0.0, lambda numbers: int(numbers[0])),
    float: Kind("float", 1, 1e-4, lambda numbers: float(numbers[0])),
}


class Attribute(NamedTuple):
    """One animated channel of one object, such as a Point's position."""

    node: Node
    name: str
    id: Any
    key: str
    """Its id as text."""
    kind: Kind
    is_source: bool = True
    """Whether it is authored. The others are never written, and only witness that a pose holds."""
    is_setting: bool = False

    @property
    def is_point(self) -> bool:
        """Whether it is a place that a solver works from, and may move."""
        return self.is_source and self.name == "global_position"


def attributes_of(
    node: Node, authored: Collection[str], witnesses: Collection[str] = ()
) -> list[Attribute]:
    """All that is authored on an object. The two lists name parts of its transform."""
    found = []
    for name in (*authored, *witnesses):
        if (data_id := node.data_id(name)) is not None:
            is_source = name in authored
            kind = VECTOR if "rotation" not in name else ANGLES if is_source else MATRIX
            found.append(Attribute(node, name, data_id, data_id.to_string(), kind, is_source))
    others = _scalars(node, {attribute.id for attribute in found})
    return found + sorted(others, key=lambda attribute: attribute.key)


def plain_attributes(node: Node) -> list[Attribute]:
    """Of an object that no rig drives."""
    if node.data_id("local_position") is None and node.parent_key is None:
        return attributes_of(node, (*LOCAL, *GLOBAL))
    return attributes_of(node, LOCAL, GLOBAL)


def _scalars(node: Node, known: set[Any]) -> Iterator[Attribute]:
    data = node.scene.data_viewer()
    properties = cache(lambda: set(_properties(node)))
    for data_id in data.get_all_data_id(node.id):
        if data_id not in known and int((found := data.get_data(data_id)).mode) == ANIMATED:
            kind = SCALARS.get(type(data.get_data_value(data_id, 0)))
            if kind and (kind is not SCALARS[float] or data_id in properties()):
                yield Attribute(node, found.name, data_id, data_id.to_string(), kind)
    for setting_id in data.get_all_settings_id(node.id):
        if int((setting := data.get_setting(setting_id)).mode) == ANIMATED:
            kind = SCALARS[type(data.get_setting_value(setting_id, 0))]
            key = setting_id.to_string()
            yield Attribute(node, setting.name, setting_id, key, kind, is_setting=True)


def _properties(node: Node) -> Iterator[Any]:
    """The ids of the data that the object's behaviours offer."""
    viewer = node.scene.behaviour_viewer()
    for behaviour in viewer.get_behaviours(node.id):
        for name in viewer.get_behaviour_property_names(behaviour):
            kind = viewer.get_property_type(behaviour, name).name
            if kind == "DataType":
                yield viewer.get_behaviour_data(behaviour, name)
            elif kind == "DataRangeType":
                yield from viewer.get_behaviour_data_range(behaviour, name)
