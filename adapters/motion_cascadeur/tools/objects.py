"""One plain Cascadeur object, by name."""

from motion_cascadeur.arguments import (
    Frame,
    Interpolation,
    Name,
    ObjectMove,
    ObjectRead,
    TabEdit,
)


class GetTransform(ObjectRead):
    """Get a Cascadeur object's world transform at a frame (default: the playhead)."""

    title = "Get an object's transform"


class SetKeyframe(TabEdit):
    """Key a Cascadeur prop at a frame, keeping its pose. `interpolation` replaces the mode after
    that key."""

    title = "Key an object"
    idempotent = True

    object: Name
    frame: Frame
    interpolation: Interpolation | None = None


class SetTransform(ObjectMove):
    """Set a Cascadeur prop's world transform on an existing key (see set_keyframe)."""

    title = "Set an object's transform"
