"""The app's values as plain data. Pose files hash this form, so it must not change."""

import math
from typing import Any

import numpy as np

from .failures import Refusal

ANIMATED = 1
"""The mode of data or a setting that has a value on each frame."""

_SCALARS = (float, int, str, type(None))
_SEQUENCES = (list, tuple, set)


def plain(value: Any) -> Any:
    if type(value) is np.ndarray and value.ndim == 1:  # The commonest by far.
        numbers = value.tolist()
        if math.isfinite(sum(numbers)):
            return numbers
    if isinstance(value, float) and not math.isfinite(value):
        raise Refusal(
            "NONFINITE_HOST_DATA", "The scene holds a value that is not finite. Undo or reopen it."
        )
    if isinstance(value, _SCALARS):
        return value
    if isinstance(value, _SEQUENCES):
        # Nearly every item is a finite float, for which a call would double a pose's cost.
        return [v if type(v) is float and math.isfinite(v) else plain(v) for v in value]
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    if hasattr(value, "to_quaternion"):
        # q and -q are one rotation, and the app may give either.
        parts = plain(value.to_quaternion())
        first_nonzero = next((part for part in parts if abs(part) > 1e-8), 1)
        return parts if first_nonzero > 0 else [-part for part in parts]
    if hasattr(value, "to_string"):
        return value.to_string()
    if hasattr(value, "w"):
        return plain([value.w(), value.x(), value.y(), value.z()])
    raise Refusal("UNSUPPORTED_HOST_VALUE", f"Cannot read a {type(value).__name__} in this scene.")


def is_animated(data_viewer: Any, data_id: Any) -> bool:
    return not data_id.is_null() and int(data_viewer.get_data(data_id).mode) == ANIMATED
