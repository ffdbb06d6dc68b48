"""Animating a Cascadeur character by intent."""

from typing import Annotated

from msgspec import Meta

from motion_cascadeur.arguments import TabEdit
from motion_cascadeur.character_arguments import POSES_LIMIT, CharacterId
from motion_cascadeur.operations import Operation


class CascadeurEdit(TabEdit):
    """Animate a Cascadeur character in one call. The ops run in order, each on the results of those
    before; if one fails, none stays. The only character needs no id, and the clip grows as needed.
    Roles: pelvis, chest, head, and left_/right_ hand, foot, elbow, knee. Places are world cm, Y up.
    In a pose, elbows and knees follow and feet stay. `start` and `end` default to the whole
    animation: retime shifts or scales that range, trim keeps it, from frame 0, loop makes its end
    match its start, and repeat plays it again, with its travel. copy puts a pose or range where
    this character stands. attach makes a prop follow a role. clean mends motion capture."""

    title = "Edit a character's animation"

    ops: Annotated[list[Operation], Meta(min_length=1, max_length=POSES_LIMIT)]
    character_id: CharacterId | None = None
