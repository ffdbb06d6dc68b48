"""Bringing a file's motion or models into Cascadeur."""

from collections.abc import Generator

from ..authoring.clip_edit import ClipEdit
from ..authoring.replacing import replace_animation
from ..authoring.turns import Work
from ..context import TabContext
from ..editing.transaction import edit_handler
from ..frames import frame_rate
from ..mocap.conversion import convert
from ..mocap.take import Take
from ..recording.subjects import character_subject
from ..replies import Result
from ..rig.humanoid import require_rest_pose
from ..rig.roles import roles_of
from ..rig.slots import FEET


@edit_handler
def cascadeur_import(
    context: TabContext, path: str, take: Result, character_id: str | None = None
) -> Generator[None, None, Result]:
    character = context.tab.only_character(character_id)
    roles_of(character).select(FEET)
    require_rest_pose(character)
    edit = ClipEdit(context, "Import", [character_subject(character)])
    result = yield from edit.run(_retarget(edit, Take(**take)))
    return {"character_id": character.key, "snapshot_id": edit.snapshot_id, **result}


def _retarget(edit: ClipEdit, take: Take) -> Work[Result]:
    clip, fps = edit.clip, frame_rate(edit.context.tab.view)
    row = yield from clip.read([0])
    points, source = yield from convert(take, clip.body, clip.points(row)[0], fps)
    yield from replace_animation(edit, clip.with_points(row.repeat(len(points), axis=0), points))
    return {"start": 0, "end": len(points) - 1, "fps": fps, "source": source}
