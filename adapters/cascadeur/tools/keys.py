"""A Cascadeur timeline: its keys, their interpolation and its length. And mirroring a pose."""

from typing import Annotated, Literal

from msgspec import Meta

from adapters.cascadeur.arguments import (
    CharacterId,
    Frame,
    Interpolation,
    Position,
    TabRead,
    TabWrite,
    require_ordered,
)

CLIP_FRAMES_LIMIT = 20_000
Tracks = Annotated[list[str], Meta(min_length=1)]
Weight = Annotated[float, Meta(ge=0.01, le=0.99)]


class GetKeys(TabRead):
    """List keys, with interpolation and easing. `tracks` holds track names, track ids or object
    names (default: all, or all of the character's)."""

    title = "List Cascadeur keys"

    tracks: Tracks | None = None
    character_id: CharacterId | None = None
    start_frame: Frame = 0
    end_frame: Frame | None = None
    offset: Frame = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        require_ordered(self.start_frame, self.end_frame)


class EditKeys(TabWrite):
    """Add, change or delete keys on tracks, chosen as in get_keys. A new key keeps the pose and
    mode there. `interpolation` is for the interval after each key; neutral weight is 1/3."""

    title = "Edit Cascadeur keys"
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
        if self.action == "change" and not changes:
            raise ValueError("Give `interpolation`, `left_weight` or `right_weight`")
        if self.action == "delete" and changes:
            raise ValueError("A deleted key takes no interpolation or weight")
        if self.action == "delete" and 0 in self.frames:
            raise ValueError("Every track needs its key at frame 0; take it out of `frames`")


class ExtendTimeline(TabWrite):
    """Lengthen a Cascadeur clip to `last_frame`, holding its last pose with a key there."""

    title = "Extend the timeline"
    destructive = False
    idempotent = True

    last_frame: Annotated[int, Meta(ge=0, le=CLIP_FRAMES_LIMIT)]


class MirrorPose(TabWrite):
    """Swap a character's left and right at a frame, and key it. The mirror plane goes through
    its root joint, or `plane_point`."""

    title = "Mirror a pose"

    character_id: CharacterId
    frame: Frame
    plane_point: Position | None = None
