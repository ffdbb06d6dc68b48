"""One plain Cascadeur object, by name."""

from adapters.cascadeur.arguments import (
    Frame,
    Interpolation,
    Name,
    Position,
    Quaternion,
    TabRead,
    TabWrite,
    require_pose,
)


class GetTransform(TabRead):
    """Get a Cascadeur object's world position and rotation at a frame (default: the playhead),
    and whether that frame is a key."""

    title = "Get an object's transform"

    object: Name
    frame: Frame | None = None


class SetKeyframe(TabWrite):
    """Key a Cascadeur object at a frame, keeping its pose. It needs its own unlocked track."""

    title = "Key an object"
    destructive = False
    idempotent = True

    object: Name
    frame: Frame
    interpolation: Interpolation | None = None


class SetTransform(TabWrite):
    """Set a Cascadeur object's world position, rotation or both, on an existing key (see
    set_keyframe). It needs an unlocked track of its own."""

    title = "Set an object's transform"
    idempotent = True

    object: Name
    frame: Frame
    position: Position | None = None
    rotation_wxyz: Quaternion | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_pose(self.position, self.rotation_wxyz)
