"""Argument types that several Cascadeur tools share."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Annotated, Literal

from msgspec import Meta, Struct

from motion_broker.tools.declaration import Read, Write

CLIP_FRAMES_LIMIT = 20_000

Name = Annotated[str, Meta(min_length=1, max_length=200)]
Frame = Annotated[int, Meta(ge=0)]
Offset = Annotated[int, Meta(ge=0)]
Interpolation = Literal["BEZIER", "CLAMPED_BEZIER", "LOW_AMPLITUDE_BEZIER", "LINEAR", "STEP"]
Weight = Annotated[float, Meta(ge=0.01, le=0.99)]
Position = Annotated[
    list[Annotated[float, Meta(ge=-1e6, le=1e6)]], Meta(min_length=3, max_length=3)
]
Quaternion = Annotated[list[Annotated[float, Meta(ge=-1, le=1)]], Meta(min_length=4, max_length=4)]


def require_plain_name(field: str, name: str | None) -> None:
    """For `__post_init__`, where msgspec turns a ValueError into a refusal."""
    if name is not None and (not name.strip() or min(name) < " " or "\x7f" in name):
        raise ValueError(f"`{field}` is blank or has control characters")


def require_distinct(field: str, items: Iterable[Hashable]) -> None:
    for item, times in Counter(items).items():
        if times > 1:
            raise ValueError(f"`{field}` has {item} more than once")


def require_unit_length(field: str, rotation: list[float] | None) -> None:
    if rotation is not None and abs(sum(part * part for part in rotation) - 1) > 1e-4:
        raise ValueError(f"`{field}` is not a unit quaternion; divide it by its length")


def require_ordered(start_frame: int, end_frame: int | None) -> None:
    if end_frame is not None and end_frame < start_frame:
        raise ValueError("`end_frame` must not be before `start_frame`")


def require_key_change(action: str, frames: list[int], changes: bool) -> None:
    if action == "change" and not changes:
        raise ValueError("Give `interpolation`, `left_weight` or `right_weight`")
    if action == "delete" and changes:
        raise ValueError("A deleted key takes no interpolation or weight")
    if action == "delete" and 0 in frames:
        raise ValueError("Every track needs its key at frame 0; take it out of `frames`")


def _require_pose(position: list[float] | None, rotation_wxyz: list[float] | None) -> None:
    if position is None and rotation_wxyz is None:
        raise ValueError("Give `position`, `rotation_wxyz` or both")
    require_unit_length("rotation_wxyz", rotation_wxyz)


class Pose(Struct, forbid_unknown_fields=True, omit_defaults=True):
    position: Position | None = None
    rotation_wxyz: Quaternion | None = None

    def __post_init__(self) -> None:
        _require_pose(self.position, self.rotation_wxyz)


class TabRead(Read, kw_only=True):
    """A read of the tab that `scene_id` or `scene` names, or else of the active one."""

    scene: Name | None = None

    def __post_init__(self) -> None:
        _require_plain_names(self)

    def names_scene(self) -> bool:
        return self.scene is not None


class TabWrite(Write, kw_only=True):
    """A write to the tab that `scene_id` or `scene` names, or else to the active one."""

    scene: Name | None = None

    def __post_init__(self) -> None:
        _require_plain_names(self)

    def names_scene(self) -> bool:
        return self.scene is not None


class TabEdit(TabWrite, kw_only=True):
    """A write that changes the scene's content. Its handler is an `edit_handler`."""

    edit_kind = "typed"


class ObjectRead(TabRead):
    object: Name
    frame: Frame | None = None


class ObjectMove(TabEdit):
    idempotent = True

    object: Name
    frame: Frame
    position: Position | None = None
    rotation_wxyz: Quaternion | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        _require_pose(self.position, self.rotation_wxyz)


def _require_plain_names(tool: TabRead | TabWrite) -> None:
    for field in ("scene", "object", "root"):
        require_plain_name(field, getattr(tool, field, None))
