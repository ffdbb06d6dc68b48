"""Cascadeur characters: their build, their poses by Point id, their fingers and their timing."""

import itertools
from typing import Annotated, Literal

from msgspec import Meta, Struct

from motion_cascadeur.arguments import (
    Frame,
    Interpolation,
    Offset,
    Position,
    Quaternion,
    TabRead,
    Weight,
    require_distinct,
    require_unit_length,
)
from motion_cascadeur.character_arguments import (
    POSES_LIMIT,
    SIDES,
    CharacterRead,
    CharacterWrite,
    require_known,
)

_FINGERS = ("thumb", "index", "middle", "ring", "pinky")
_SEGMENTS = [f"{finger}{number}" for finger in _FINGERS for number in (1, 2, 3)]

SkeletonPart = Literal["joints", "tracks", "rig_objects", "bindings", "constraints"]


class PointTarget(Struct, forbid_unknown_fields=True):
    position: Position


class HandPose(Struct, forbid_unknown_fields=True):
    frame: Frame
    hands: dict[str, dict[str, Quaternion]]

    def __post_init__(self) -> None:
        require_known("hands", "side", self.hands, SIDES)
        for side, segments in self.hands.items():
            require_known(f"hands.{side}", "segment", segments, _SEGMENTS)
            for segment, rotation in segments.items():
                require_unit_length(f"hands.{side}.{segment}", rotation)


class RetimedKey(Struct, forbid_unknown_fields=True):
    source: Frame
    target: Frame
    interpolation: Interpolation | None = None
    left_weight: Weight | None = None
    right_weight: Weight | None = None


class ListCharacters(TabRead):
    """List a Cascadeur scene's rigged characters, with the character_id that other tools take."""

    title = "List characters"


class GetCharacterSkeleton(CharacterRead):
    """Get a Cascadeur character's joints, tracks with their keys, rig objects, bindings and
    constraints, or only some `parts`. It takes several pages: pass next_offset as `offset`."""

    title = "Get a character's skeleton"

    include_track_sections: bool = True
    parts: Annotated[list[SkeletonPart], Meta(max_length=20)] | None = None
    offset: Offset = 0


class GetCharacterPose(CharacterRead):
    """Get every joint and Point of a Cascadeur character at a frame, by id. get_semantic_pose is
    shorter."""

    title = "Get a character's pose"

    frame: Frame
    offset: Offset = 0


class SetCharacterPose(CharacterWrite):
    """Key all of a Cascadeur character's Points at a frame. `pose` is as get_character_pose gives
    it. Works on any rig; keys are made as by set_semantic_pose."""

    title = "Set a character's pose"
    idempotent = True

    frame: Frame
    pose: dict[Annotated[str, Meta(max_length=36)], PointTarget]
    interpolation: Interpolation | None = None


class GetHandPose(CharacterRead):
    """Get the local rotations of a Cascadeur character's finger segments at a frame, and their
    `curl_axes`, which differ by rig. To close a segment by angle a, multiply its rotation on the
    right by [cos(a/2), sin(a/2)·axis]."""

    title = "Get finger rotations"

    frame: Frame


class SetHandPoseSequence(CharacterWrite):
    """Key a Cascadeur character's finger rotations and leave the body alone. `hands` maps left or
    right, then a segment (thumb, index, middle, ring or pinky, plus 1, 2 or 3), to a local unit
    quaternion [w,x,y,z]. Start from get_hand_pose and its curl_axes."""

    title = "Set finger rotations"
    idempotent = True

    poses: Annotated[list[HandPose], Meta(min_length=1, max_length=POSES_LIMIT)]
    interpolation: Interpolation | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_distinct("poses", (f"frame {entry.frame}" for entry in self.poses))


class RetimeCharacterMotion(CharacterWrite):
    """Move a Cascadeur character's keys in time, with all that they hold. List every keyed frame in
    order; the first and last stay put. Each track keeps its modes and easing unless you give them
    (neutral: 0.333); baked motion is stretched. stabilize_contacts bakes a planted left foot and
    right toes."""

    title = "Retime a character"

    keys: Annotated[list[RetimedKey], Meta(min_length=2, max_length=20_000)]
    stabilize_contacts: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        for one, later in itertools.pairwise(self.keys):
            if later.source <= one.source or later.target <= one.target:
                raise ValueError(f"`keys` must rise in source and target, also after {one.source}")
        if any(key.source != key.target for key in (self.keys[0], self.keys[-1])):
            raise ValueError("The first and last of `keys` must have `target` equal to `source`")
