"""Animating a Cascadeur character by intent."""

from typing import Annotated

from msgspec import Meta

from motion_cascadeur.arguments import TabEdit
from motion_cascadeur.character_arguments import POSES_LIMIT, CharacterId
from motion_cascadeur.operations import FIELDS, Operation

_FORMS = " ".join(f"{name}({fields.replace(' ', ', ')})" for name, fields in FIELDS.items())


class CascadeurEdit(TabEdit):
    """Animate a Cascadeur character in one call. The ops run in order, each on the results of those
    before; if one fails, none stays. The only character needs no id, and the clip grows as needed.
    pose: `roles` maps body, pelvis, chest, head, or left_/right_ hand, foot, elbow, knee to {at |
    by: [x,y,z], turn: [degrees about X,Y,Z], look_at: point or object name}, in world cm, Y up (in
    space "character": +Z ahead, +X its left). Elbows and knees follow, feet stay, and body's `at`
    is on the floor. `hands` maps left or right to a curl, 0 to 1. `start` and `end` default to
    the whole animation. retime shifts or scales them. trim keeps them, from frame 0 (`all`: props
    too). loop makes the end match the start; `find` first picks the best cycle. repeat plays them
    `times` times in all, with their travel. copy puts a pose or range where this character stands.
    attach makes a prop follow a role. `only` lists roles, for copy and keys.
    clean pins planted feet, lifts out of the ground and smooths jitter, unless switched off; with
    `reduce_cm` it also drops keys, to that tolerance."""

    title = "Edit a character's animation"

    ops: Annotated[list[Operation], Meta(min_length=1, max_length=POSES_LIMIT, description=_FORMS)]
    character_id: CharacterId | None = None
