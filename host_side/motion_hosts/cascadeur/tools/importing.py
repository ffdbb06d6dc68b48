"""Bringing a file's motion or objects into Cascadeur."""

from collections.abc import Callable, Generator
from functools import partial

from ..authoring.clip import Clip
from ..authoring.clip_edit import ClipEdit, require_within_limit
from ..authoring.replacing import replace_animation
from ..authoring.turns import Work
from ..context import EditPhase, TabContext
from ..editing.transaction import edit_handler
from ..failures import Refusal
from ..frames import frame_count, frame_rate
from ..importing.adding import add_objects, names_in
from ..importing.joint_motion import joints_in, matched, rows_from
from ..importing.trial import is_glb, opened_alone
from ..mocap.conversion import convert
from ..mocap.take import Take
from ..recording.capture import Values
from ..recording.subjects import character_subject
from ..replies import Result, take_fitting
from ..rig.character import Character, rig_infos
from ..rig.humanoid import body_of, require_rest_pose
from ..rig.roles import roles_of
from ..rig.slots import FEET
from ..tab import Tab
from ..watching.survey import own_changes

_Motion = Callable[[Clip], Work[tuple[Values, Result]]]
"""Gives a row for each frame, and what to say of their source."""

_NAMES_ROOM = 600


@edit_handler
def cascadeur_import(
    context: TabContext,
    path: str,
    into: str | None = None,
    character_id: str | None = None,
    take: Result | None = None,
) -> Generator[None, None, Result]:
    tab, fps = context.tab, frame_rate(context.tab.view)
    if take is not None:
        roles_of(character := tab.only_character(character_id)).select(FEET)
        return (yield from _animate(context, character, partial(_retargeted, Take(**take), fps)))
    if into == "character":
        tab.only_character(character_id)
    trial, is_kept = (yield from opened_alone(context.tabs, path, fps)), False
    try:
        if not context.tabs.is_open(tab):
            raise Refusal("SCENE_MISMATCH", "The tab was closed during the call.")
        into = into or _usual_place(tab, trial, path)
        if into == "character":
            character = tab.only_character(character_id)
            motion = partial(_from_joints, context, trial)
            return (yield from _animate(context, character, motion))
        # No record can take objects away again, and without one undo_edit refuses.
        context.has_record = True
        if is_kept := into == "new_tab":
            return _listed(into, names_in(trial.scene)) | {"new_scene_id": trial.scene_id}
        context.edit_phase = EditPhase.BEGUN
        return _listed(
            into, (yield from own_changes(context, partial(add_objects, tab, path, fps)))
        )
    finally:
        if not is_kept:
            context.tabs.close_blank(trial)


def _usual_place(tab: Tab, trial: Tab, path: str) -> str:
    """A moving skeleton is meant for the character. In a GLB it may also be a prop's own."""
    joints, characters = joints_in(trial.scene), rig_infos(tab.scene)
    is_motion = bool(joints and characters) and frame_count(trial.scene) > 1
    if not is_glb(path):
        return "character" if is_motion else "new_tab"
    for key in characters if is_motion else ():
        try:
            matched(tab.character(key), joints)
        except Refusal:
            continue
        return "character"
    return "scene"


def _listed(into: str, names: list[str]) -> Result:
    return {"into": into, "object_count": len(names), "objects": take_fitting(names, _NAMES_ROOM)}


def _animate(
    context: TabContext, character: Character, motion: _Motion
) -> Generator[None, None, Result]:
    def work() -> Work[Result]:
        rows, source = yield from motion(edit.clip)
        yield from replace_animation(edit, rows)
        return {"start": 0, "end": len(rows) - 1, "source": source}

    body_of(character)
    require_rest_pose(character)
    edit = ClipEdit(context, "Import", [character_subject(character)])
    done = yield from edit.run(work())
    ids = {"character_id": character.key, "snapshot_id": edit.snapshot_id}
    return {"into": "character", **ids, "fps": frame_rate(context.tab.view), **done}


def _retargeted(take: Take, fps: float, clip: Clip) -> Work[tuple[Values, Result]]:
    row = yield from clip.read([0])
    points, source = yield from convert(take, clip.body, clip.points(row)[0], fps)
    return clip.with_points(row.repeat(len(points), axis=0), points), source


def _from_joints(context: TabContext, trial: Tab, clip: Clip) -> Work[tuple[Values, Result]]:
    joints, count = matched(clip.character, joints_in(trial.scene)), frame_count(trial.scene)
    step = frame_rate(trial.view) / frame_rate(context.tab.view)
    require_within_limit(round((count - 1) / step))
    reading = rows_from(clip, joints, step)
    while context.tabs.is_open(trial):  # Any use of a closed tab crashes the app.
        try:
            yield next(reading)
        except StopIteration as end:
            return end.value, {"frames": count, "joints_matched": len(joints)}
    raise Refusal("IMPORT_FAILED", "The tab that held the file was closed meanwhile. Call again.")
