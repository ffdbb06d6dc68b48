"""Argument types that several Cascadeur tools share."""

from typing import Annotated

from msgspec import Meta

from broker.tools import Read, Write

Name = Annotated[str, Meta(min_length=1, max_length=200)]
Frame = Annotated[int, Meta(ge=0)]
Position = Annotated[
    list[Annotated[float, Meta(ge=-1e6, le=1e6)]], Meta(min_length=3, max_length=3)
]
Quaternion = Annotated[list[Annotated[float, Meta(ge=-1, le=1)]], Meta(min_length=4, max_length=4)]


def require_plain_name(field: str, name: str | None) -> None:
    """For `__post_init__`, where msgspec turns a ValueError into a refusal."""
    if name is not None and (name.isspace() or min(name) < " " or "\x7f" in name):
        raise ValueError(f"`{field}` is blank or has control characters")


def require_unit_length(field: str, rotation: list[float] | None) -> None:
    if rotation is not None and abs(sum(part * part for part in rotation) - 1) > 1e-4:
        raise ValueError(f"`{field}` is not a unit quaternion; divide it by its length")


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


def _require_plain_names(tool: TabRead | TabWrite) -> None:
    for field in ("scene", "object", "root"):
        require_plain_name(field, getattr(tool, field, None))
