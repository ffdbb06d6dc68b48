"""One plain Cascadeur object, by name."""

from adapters.cascadeur.arguments import (
    Frame,
    Name,
    Position,
    Quaternion,
    TabRead,
    TabWrite,
    require_pose,
)
from adapters.cascadeur.character_arguments import Interpolation


class GetTransform(TabRead):
    """Get a Cascadeur object's world transform at a frame (default: the playhead)."""

    title = "Get an object's transform"

    object: Name
    frame: Frame | None = None


class SetKeyframe(TabWrite):
    """Key a Cascadeur prop at a frame, keeping its pose. `interpolation` replaces the mode after
    that key."""

    title = "Key an object"
    idempotent = True

    object: Name
    frame: Frame
    interpolation: Interpolation | None = None


class SetTransform(TabWrite):
    """Set a Cascadeur prop's world transform on an existing key (see set_keyframe)."""

    title = "Set an object's transform"
    idempotent = True

    object: Name
    frame: Frame
    position: Position | None = None
    rotation_wxyz: Quaternion | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_pose(self.position, self.rotation_wxyz)
