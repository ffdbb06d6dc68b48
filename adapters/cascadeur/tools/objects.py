"""One plain Cascadeur object, by name."""

from adapters.cascadeur.arguments import (
    Frame,
    Name,
    Position,
    Quaternion,
    TabRead,
    TabWrite,
    require_unit_length,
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
        if self.position is None and self.rotation_wxyz is None:
            raise ValueError("Give `position`, `rotation_wxyz` or both")
        require_unit_length("rotation_wxyz", self.rotation_wxyz)
