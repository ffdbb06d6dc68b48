"""A Cascadeur character's pose by role and slot."""

import itertools
import math
from typing import Annotated, Literal

from msgspec import Meta, Struct

from motion_cascadeur.arguments import Frame, Interpolation, Offset, Position, require_distinct
from motion_cascadeur.character_arguments import (
    LIMB_SLOTS,
    POSES_LIMIT,
    SLOTS,
    CharacterRead,
    CharacterWrite,
    Frames,
    RolePose,
    Roles,
    require_role_pose,
    require_roles,
)

_STRETCH_LIMIT = 0.05


class FramePose(Struct, forbid_unknown_fields=True):
    frame: Frame
    pose: RolePose

    def __post_init__(self) -> None:
        require_role_pose(self.pose)


class GetRigSemantics(CharacterRead):
    """Get which Point each role and slot stands for on any Cascadeur humanoid, and which are
    unmapped. `hinges` has each elbow's and knee's axis and the way it points, in its joint's frame.
    A `bend` slot lies on that axis, beside the limb: it is no pole target."""

    title = "Get a rig's roles"


class GetSemanticPose(CharacterRead):
    """Get a Cascadeur character's pose at a frame, as role → slot → world [x,y,z] in cm, Y up. The
    roles are pelvis, chest, head, and left_ or right_ plus hand, elbow, foot or knee."""

    title = "Get a pose by role"

    frame: Frame
    roles: Roles | None = None
    include_joint_state: bool = True


class GetSemanticPoseSequence(CharacterRead):
    """As get_semantic_pose, for several frames in Cascadeur. Joint states come by default only if
    they fit. For more poses, pass next_offset as `offset`."""

    title = "Get poses by role"

    frames: Frames
    roles: Roles | None = None
    include_joint_state: bool | None = None
    offset: Offset = 0


class SetSemanticPose(CharacterWrite):
    """Move some of a Cascadeur character's Points at a frame: `pose` maps role → slot → world
    [x,y,z], as in get_semantic_pose. To move a hand or foot, give all its slots. Other hands and
    feet stay, and the solver moves the rest; a target out of reach is rolled back. Written tracks
    get a key, in the mode of the interval that it splits, or else `interpolation`. Gives the solved
    pose, and a snapshot_id for restore_pose_snapshot."""

    title = "Set a pose by role"
    idempotent = True

    frame: Frame
    pose: RolePose
    interpolation: Interpolation | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_role_pose(self.pose)


class SetPoseSequence(CharacterWrite):
    """As set_semantic_pose, for many frames in one Cascadeur Undo step. sampled_motion takes
    complete poses in frame order, checks that limbs do not stretch, and gives hashes in place of
    poses."""

    title = "Set poses by role"
    idempotent = True

    poses: Annotated[list[FramePose], Meta(min_length=1, max_length=POSES_LIMIT)]
    sampled_motion: bool = False
    interpolation: Interpolation | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_distinct("poses", (f"frame {entry.frame}" for entry in self.poses))
        if self.sampled_motion:
            _require_samples(self.poses)


class _Offset(CharacterWrite, kw_only=True):
    frames: Frames
    offsets: dict[str, Position]

    def __post_init__(self) -> None:
        super().__post_init__()
        require_distinct("frames", self.frames)
        require_roles("offsets", self.offsets)


class OffsetSemanticPoseSequence(_Offset, kw_only=True):
    """Move a Cascadeur character's whole roles, such as right_hand, by world [dx,dy,dz] at some
    frames, adding keys as set_semantic_pose does. A repeated call adds the offset again.
    Lowering the pelvis is a crouch. edit_impact says what moved."""

    title = "Offset roles"

    interpolation: Interpolation | None = None


class OffsetSemanticPoseSequencePreservingCurves(_Offset):
    """As offset_semantic_pose_sequence, on existing Cascadeur keys only. It verifies that no key,
    mode, easing weight or baked track changes. A frame that you have posed counts as a key of
    every track; a track that lacks it gains it (keys_added)."""

    title = "Offset roles, keeping curves"


class GetCharacterEditReadiness(CharacterRead):
    """Check whether a Cascadeur edit of these roles and frames would be refused, and why. It
    changes nothing, and cannot tell whether a target is within reach."""

    title = "Check a character edit"

    frames: Frames
    operation: Literal[
        "set_pose_sequence",
        "offset_semantic_pose_sequence",
        "offset_semantic_pose_sequence_preserving_curves",
    ]
    roles: Roles


def _require_samples(samples: list[FramePose]) -> None:
    if any(later.frame < one.frame for one, later in itertools.pairwise(samples)):
        raise ValueError("With `sampled_motion`, `poses` must be in frame order")
    for sample in samples:
        for role, slots in SLOTS.items():
            if len(sample.pose.get(role, ())) < len(slots):
                raise ValueError(
                    f"With `sampled_motion` every slot is needed, but frame {sample.frame} lacks "
                    f"some of `{role}`"
                )
    for role, slots in LIMB_SLOTS.items():
        for a, b in itertools.combinations(slots, 2):
            lengths = [math.dist(sample.pose[role][a], sample.pose[role][b]) for sample in samples]
            for sample, length in zip(samples, lengths, strict=True):
                if abs(length - lengths[0]) > _STRETCH_LIMIT:
                    raise ValueError(
                        f"At frame {sample.frame}, `{role}` has {a} and {b} {length:.2f} apart, "
                        f"but {lengths[0]:.2f} in the first pose. Move its slots as one"
                    )
