"""Poses of named objects, and of trees of plain joints."""

from typing import Annotated, Literal

from msgspec import Meta

from motion_cascadeur.arguments import (
    Frame,
    Interpolation,
    Name,
    ObjectMove,
    ObjectRead,
    Offset,
    Pose,
    TabEdit,
    TabRead,
    require_distinct,
    require_plain_name,
)


class GetPose(TabRead):
    """Get the transforms of Cascadeur `objects`, or of the joint tree under `root`."""

    title = "Get a pose"

    frame: Frame
    objects: Annotated[list[Name], Meta(min_length=1, max_length=1000)] | None = None
    root: Name | None = None
    offset: Offset = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.objects is None) == (self.root is None):
            raise ValueError("Give exactly one of `objects` and `root`")
        for name in self.objects or ():
            require_plain_name("objects", name)
        require_distinct("objects", self.objects or ())


class GetLocalTransform(ObjectRead):
    """Get a Cascadeur object's transform relative to its parent."""

    title = "Get a local transform"


class GetGlobalTransform(ObjectRead):
    """Get a Cascadeur object's world transform and parent."""

    title = "Get a global transform"


class SetPose(TabEdit):
    """Key and pose Cascadeur joints, by name, under the topmost joint `root`. Not for rigged
    characters."""

    title = "Pose bare joints"
    idempotent = True

    root: Name
    frame: Frame
    pose_data: Annotated[dict[str, Pose], Meta(min_length=1)]
    space: Literal["local", "global"] = "local"
    interpolation: Interpolation | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in self.pose_data:
            require_plain_name("pose_data", name)


class _JointMove(ObjectMove, kw_only=True):
    root: Name


class SetLocalTransform(_JointMove):
    """set_pose for one Cascadeur joint, relative to its parent."""

    title = "Set a local transform"


class SetGlobalTransform(_JointMove):
    """set_pose for one Cascadeur joint, in world space."""

    title = "Set a global transform"
