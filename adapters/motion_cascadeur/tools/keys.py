"""A Cascadeur timeline: its keys, their interpolation and its length. And mirroring a pose."""

from typing import Annotated, Literal

from msgspec import Meta

from motion_cascadeur.arguments import (
    CLIP_FRAMES_LIMIT,
    Frame,
    Interpolation,
    Offset,
    Position,
    TabEdit,
    TabRead,
    Weight,
    require_key_change,
    require_ordered,
)
from motion_cascadeur.character_arguments import CharacterId, CharacterWrite

Tracks = Annotated[list[str], Meta(min_length=1, max_length=1000)]


class GetKeys(TabRead):
    """List Cascadeur keys with their interpolation. `tracks` takes track names, track ids or object
    names."""

    title = "List keys"

    tracks: Tracks | None = None
    character_id: CharacterId | None = None
    start_frame: Frame = 0
    end_frame: Frame | None = None
    offset: Offset = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        require_ordered(self.start_frame, self.end_frame)


class EditKeys(TabEdit):
    """Add, change or delete keys on Cascadeur tracks (see get_keys). A new key keeps the pose and
    mode. `interpolation` follows each key; neutral weight is 1/3."""

    title = "Edit keys"
    idempotent = True

    action: Literal["add", "change", "delete"]
    frames: Annotated[list[Frame], Meta(min_length=1, max_length=CLIP_FRAMES_LIMIT)]
    tracks: Tracks | None = None
    character_id: CharacterId | None = None
    interpolation: Interpolation | None = None
    left_weight: Weight | None = None
    right_weight: Weight | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.tracks is None and self.character_id is None:
            raise ValueError("Give `tracks`, `character_id` or both")
        changes = any((self.interpolation, self.left_weight, self.right_weight))
        require_key_change(self.action, self.frames, changes)


class ExtendTimeline(TabEdit):
    """Lengthen a Cascadeur clip, holding its last pose. That can bend the curves into the old last
    keys."""

    title = "Extend the timeline"
    idempotent = True

    last_frame: Annotated[int, Meta(ge=0, le=CLIP_FRAMES_LIMIT)]


class MirrorPose(CharacterWrite):
    """Swap left and right in a Cascadeur character's pose at a frame, and key it. It stays where
    it stands and faces, and keeps its poses on other keys. With `plane_point`, it is mirrored
    across the world's plane through that point instead (along X on most rigs)."""

    title = "Mirror a pose"

    frame: Frame
    plane_point: Position | None = None
