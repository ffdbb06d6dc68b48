"""Writing the poses of props and plain joints."""

from collections.abc import Mapping
from typing import Any

from .native import set_values
from .scene_objects import Pose, SceneObject
from .winding import wound_like


def write_poses(
    model: Any, updater: Any, frame: int, poses: Mapping[SceneObject, Pose], space: str = "global"
) -> None:
    """The winding is in the local rotation, which the app works out anew from a global one."""
    values: dict[Any, Any] = {}
    earlier = {}
    read = next(iter(poses)).scene.data_viewer().get_data_value
    for target, pose in poses.items():
        values |= target.native_values(pose, space)
        if "rotation_wxyz" in pose and (own := target.data_id("local_rotation")) is not None:
            earlier[own] = read(own, frame)
    set_values(model, updater, frame, values)
    rewound = {}
    for own, before in earlier.items():
        if (wound := wound_like(before, now := read(own, frame))) is not now:
            rewound[own] = wound
    if rewound:
        set_values(model, updater, frame, rewound)
