"""A key's `data`, as `get` gives it and files hold it."""

from typing import Any

import msgspec

from . import path_objects
from .curves import EASINGS
from .nodes import LINEAR, Key, Vector

_EASING_NAMES = {number: name for name, number in EASINGS.items() if number}


class _KeyData(msgspec.Struct, rename="camel"):
    num_value: float = 0.0
    path_value: Any = None
    interpolation: int = LINEAR
    easing: int = 0
    expr_easing: str = ""
    left_bez: Vector | None = None
    right_bez: Vector | None = None


_FIELDS = frozenset(_KeyData.__struct_encode_fields__)


def data_of(key: Key) -> dict[str, Any]:
    data = {"pathValue" if isinstance(key.value, dict) else "numValue": key.value, **key.settings}
    if key.interpolation != LINEAR:
        data["interpolation"] = key.interpolation
    if key.easing:
        data["easing"] = EASINGS[key.easing]
    if key.formula:
        data["exprEasing"] = key.formula
    if key.left:
        data["leftBez"] = {"x": key.left[0], "y": key.left[1]}
    if key.right:
        data["rightBez"] = {"x": key.right[0], "y": key.right[1]}
    return data


def fill(key: Key, given: Any, holds_path: bool) -> None:
    """Replace all of a key's data. Raises msgspec.ValidationError if it is malformed."""
    data = msgspec.convert(given, _KeyData)
    path = path_objects.checked(data.path_value) if holds_path else None
    if holds_path and path is None:
        raise msgspec.ValidationError("Expected a path object - at `$.pathValue`")
    key.value, key.interpolation = path or data.num_value, data.interpolation
    key.easing, key.formula = _EASING_NAMES.get(data.easing, ""), data.expr_easing
    left, right = data.left_bez, data.right_bez
    key.left, key.right = (left.x, left.y) if left else None, (right.x, right.y) if right else None
    key.settings = {}
    for name, value in given.items():
        if name not in _FIELDS and value is not False:
            key.settings[name] = value
    if data.easing and not key.easing:
        key.settings["easing"] = data.easing  # a curve whose name is not known
