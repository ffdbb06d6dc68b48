"""The operations of `cascadeur_edit`.

Clients reject unions in a schema, so all operations share one struct, and `FIELDS` says which of
its fields each one takes.
"""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from motion_cascadeur.arguments import Frame, Interpolation, Name, Position
from motion_cascadeur.character_arguments import SIDES, SLOTS, require_known

Space = Literal["world", "character"]
_Degrees = Annotated[
    list[Annotated[float, Meta(ge=-360, le=360)]], Meta(min_length=3, max_length=3)
]

FIELDS = {
    "pose": "frame roles? hands? from_frame? rest? space? interpolation?",
}


class _Goal(Struct, forbid_unknown_fields=True, omit_defaults=True):
    at: Position | None = None
    by: Position | None = None
    turn: _Degrees | None = None
    look_at: Position | Name | None = None
    space: Space | None = None

    def __post_init__(self) -> None:
        if self.at and self.by:
            raise ValueError("Give `at` or `by`, not both")
        if not (self.at or self.by or self.turn or self.look_at):
            raise ValueError("Give `at`, `by`, `turn` or `look_at`")


class Operation(Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    op: Literal["pose"]
    frame: Frame | None = None
    roles: dict[str, dict[str, Any]] | None = None
    hands: dict[str, Annotated[float, Meta(ge=0, le=1)]] | None = None
    from_frame: Frame | None = None
    rest: bool | None = None
    space: Space | None = None
    interpolation: Interpolation | None = None

    def __post_init__(self) -> None:
        fields = FIELDS[self.op].split()
        given = {name for name in self.__struct_fields__[1:] if getattr(self, name) is not None}
        if stray := given - {name.rstrip("?") for name in fields}:
            raise ValueError(f"{self.op} takes no `{min(stray)}`, but {', '.join(fields)}")
        if missing := [name for name in fields if name[-1] != "?" and name not in given]:
            raise ValueError(f"{self.op} needs `{missing[0]}`")
        if self.rest and self.from_frame is not None:
            raise ValueError("Give `from_frame` or `rest`, not both")
        if self.hands:
            require_known("hands", "side", self.hands, SIDES)
        if self.roles:
            require_known("roles", "role", self.roles, ["body", *SLOTS])
            self.roles = {role: _as_goal(role, goal) for role, goal in self.roles.items()}


def _as_goal(role: str, fields: dict[str, Any]) -> dict[str, Any]:
    """`look_at` is a union, so the schema leaves a goal's fields open."""
    try:
        goal: dict[str, Any] = msgspec.to_builtins(msgspec.convert(fields, _Goal))
    except msgspec.ValidationError as error:
        raise ValueError(f"`roles.{role}`: {str(error).replace('`$.', '`')}") from error
    return goal
