"""Argument types of the character tools, and the checks that need no scene."""

from collections.abc import Collection
from typing import Annotated

from msgspec import Meta

from motion_broker.base.errors import did_you_mean
from motion_cascadeur.arguments import Frame, Position, TabEdit, TabRead, require_distinct

POSES_LIMIT = 1000

CharacterId = Annotated[
    str,
    Meta(
        pattern="^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$",
        description="an id from list_characters",
    ),
]
Frames = Annotated[list[Frame], Meta(min_length=1, max_length=POSES_LIMIT)]
Roles = Annotated[list[str], Meta(min_length=1, max_length=20)]
RolePose = dict[str, dict[str, Position]]

_LIMB_SLOTS = {
    "hand": ("center", "direction", "orientation"),
    "elbow": ("center", "bend"),
    "foot": ("center", "heel", "toe", "toe_direction", "toe_orientation"),
    "knee": ("center", "bend"),
}
SIDES = ("left", "right")
LIMB_SLOTS = {f"{side}_{limb}": slots for side in SIDES for limb, slots in _LIMB_SLOTS.items()}
SLOTS: dict[str, tuple[str, ...]] = {
    "pelvis": ("center", "orientation", "left_hip", "right_hip"),
    "chest": (
        *("waist", "waist_orientation", "center", "orientation"),
        *(
            f"{s}_{slot}"
            for s in SIDES
            for slot in ("clavicle", "clavicle_orientation", "shoulder")
        ),
    ),
    "head": ("neck", "neck_orientation", "center", "direction", "orientation"),
    **LIMB_SLOTS,
}


class CharacterRead(TabRead, kw_only=True):
    character_id: CharacterId

    def __post_init__(self) -> None:
        super().__post_init__()
        require_distinct("frames", getattr(self, "frames", ()))
        require_roles("roles", getattr(self, "roles", None))


class CharacterWrite(TabEdit, kw_only=True):
    character_id: CharacterId


def require_known(field: str, kind: str, names: Collection[str], known: Collection[str]) -> None:
    """For `__post_init__`, like the others here."""
    if not names:
        raise ValueError(f"`{field}` is empty. The {kind}s are: {', '.join(known)}")
    for name in names:
        if name not in known:
            # By spelling, the slot nearest to `position` is `orientation`, which misleads.
            hint = "" if kind == "slot" else did_you_mean(name, known)
            raise ValueError(
                f"`{field}` has the unknown {kind} `{name[:50]}`.{hint} "
                f"The {kind}s are: {', '.join(known)}"
            )


def require_roles(field: str, roles: Collection[str] | None) -> None:
    if roles is not None:
        require_known(field, "role", roles, SLOTS)
        require_distinct(field, iter(roles))


def require_role_pose(pose: RolePose) -> None:
    require_roles("pose", pose)
    for role, slots in pose.items():
        require_known(f"pose.{role}", "slot", slots, SLOTS[role])
