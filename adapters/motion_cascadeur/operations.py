"""The operations of `cascadeur_edit`.

Clients reject unions in a schema, so all operations share one struct, and `FIELDS` says which of
its fields each one takes.
"""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from motion_broker.tools.declaration import SceneId
from motion_cascadeur.arguments import (
    CLIP_FRAMES_LIMIT,
    Interpolation,
    Name,
    Position,
    Weight,
    require_key_change,
    require_plain_name,
)
from motion_cascadeur.character_arguments import (
    SIDES,
    SLOTS,
    CharacterId,
    Roles,
    require_known,
    require_roles,
)

Frame = Annotated[int, Meta(ge=0, le=1_000_000)]
Space = Literal["world", "character"]
_Degrees = Annotated[
    list[Annotated[float, Meta(ge=-360, le=360)]], Meta(min_length=3, max_length=3)
]

FIELDS = {
    "pose": "frame roles? hands? from_frame? rest? space? interpolation?",
    "retime": "start? end? by? scale?",
    "trim": "start? end? all?",
    "loop": "start? end? find?",
    "repeat": "times start? end?",
    "copy": "source frame mirror? only?",
    "attach": "object role start? end? offset? keep_place?",
    "keys": "action frames? start? end? only? tracks? interpolation? left_weight? right_weight?",
    "clean": "start? end? pin_feet? ground? smooth? reduce_cm? ground_height?",
}


class _Goal(Struct, forbid_unknown_fields=True, omit_defaults=True):
    at: Position | Name | None = None
    by: Position | None = None
    turn: _Degrees | None = None
    look_at: Position | Name | None = None
    space: Space | None = None

    def __post_init__(self) -> None:
        if self.at and self.by:
            raise ValueError("Give `at` or `by`, not both")
        if not (self.at or self.by or self.turn or self.look_at):
            raise ValueError("Give `at`, `by`, `turn` or `look_at`")


class Source(Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    scene_id: SceneId | None = None
    character_id: CharacterId | None = None
    start: Frame
    end: Frame | None = None

    def __post_init__(self) -> None:
        _require_ordered(self.start, self.end)


class Operation(Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    op: Literal["pose", "retime", "trim", "loop", "repeat", "copy", "attach", "keys", "clean"]
    frame: Frame | None = None
    roles: dict[str, dict[str, Any]] | None = None
    hands: dict[str, Annotated[float, Meta(ge=0, le=1)]] | None = None
    from_frame: Frame | None = None
    rest: bool | None = None
    space: Space | None = None
    interpolation: Interpolation | None = None
    start: Frame | None = None
    end: Frame | None = None
    by: Annotated[int, Meta(ge=-CLIP_FRAMES_LIMIT, le=CLIP_FRAMES_LIMIT)] | None = None
    scale: Annotated[float, Meta(ge=0.01, le=100)] | None = None
    all: bool | None = None
    find: bool | None = None
    times: Annotated[int, Meta(ge=1, le=CLIP_FRAMES_LIMIT)] | None = None
    source: Source | None = None
    mirror: bool | None = None
    only: Roles | None = None
    object: Name | None = None
    role: str | None = None
    offset: Position | None = None
    keep_place: bool | None = None
    action: Literal["add", "change", "delete"] | None = None
    frames: Annotated[list[Frame], Meta(min_length=1, max_length=CLIP_FRAMES_LIMIT)] | None = None
    tracks: Annotated[list[Name], Meta(min_length=1, max_length=1000)] | None = None
    left_weight: Weight | None = None
    right_weight: Weight | None = None
    pin_feet: bool | None = None
    ground: bool | None = None
    smooth: bool | None = None
    reduce_cm: Annotated[float, Meta(ge=0.05, le=20)] | None = None
    ground_height: Annotated[float, Meta(ge=-1e6, le=1e6)] | None = None

    def __post_init__(self) -> None:
        fields = FIELDS[self.op].split()
        given = {name for name in self.__struct_fields__[1:] if getattr(self, name) is not None}
        if stray := given - {name.rstrip("?") for name in fields}:
            raise ValueError(f"{self.op} takes no `{min(stray)}`, but {', '.join(fields)}")
        if missing := [name for name in fields if name[-1] != "?" and name not in given]:
            raise ValueError(f"{self.op} needs `{missing[0]}`")
        _require_ordered(self.start or 0, self.end)
        require_roles("only", self.only)
        require_roles("role", None if self.role is None else [self.role])
        require_plain_name("object", self.object)
        if self.op == "retime" and (self.by is None) == (self.scale is None):
            raise ValueError("retime needs either `by` or `scale`")
        if self.frames and given & {"start", "end"}:
            raise ValueError("Give `frames`, or `start` and `end`, not both")
        if self.action == "add" and not self.frames:
            raise ValueError("Give the `frames` to key")
        if self.action:
            is_set = bool(given & {"interpolation", "left_weight", "right_weight"})
            require_key_change(self.action, self.frames or [], is_set)
        if self.rest and self.from_frame is not None:
            raise ValueError("Give `from_frame` or `rest`, not both")
        if self.hands:
            require_known("hands", "side", self.hands, SIDES)
        if self.roles:
            require_known("roles", "role", self.roles, ["body", *SLOTS])
            self.roles = {role: _as_goal(role, goal) for role, goal in self.roles.items()}


def _require_ordered(start: int, end: int | None) -> None:
    if end is not None and end < start:
        raise ValueError("`end` must not be before `start`")


def _as_goal(role: str, fields: dict[str, Any]) -> dict[str, Any]:
    """`look_at` is a union, so the schema leaves a goal's fields open."""
    require_known(f"roles.{role}", "field", fields, _Goal.__struct_fields__)
    try:
        goal: dict[str, Any] = msgspec.to_builtins(msgspec.convert(fields, _Goal))
    except msgspec.ValidationError as error:
        raise ValueError(f"`roles.{role}`: {str(error).replace('`$.', '`')}") from error
    return goal
