"""Characters, and their poses by Point id."""

from typing import Any

from ..context import TabContext
from ..editing.poses import PoseEdit
from ..editing.transaction import edit_handler
from ..failures import Refusal
from ..frames import stored_frame
from ..registry import handler
from ..replies import Result, note_omitted, rounded, take_fitting
from ..rig import character as rigs
from ..rig.character import Character
from ..rig.skeleton import skeleton_page
from ..staleness.marks import mark, stale_in_character
from ..watching.showing import show, show_keys


@handler
def list_characters(context: TabContext) -> Result:
    return {"scene_name": context.tab.name, "characters": rigs.list_characters(context.tab.scene)}


@handler
def get_character_skeleton(
    context: TabContext,
    character_id: str,
    include_track_sections: bool,
    offset: int,
    parts: list[str] | None = None,
) -> Result:
    character = context.tab.character(character_id)
    result = {
        "scene_name": context.tab.name,
        "character_id": character_id,
        "point_control_ids": list(character.points),
        "pose_write_space": "World positions of Points; the rig works out the joints.",
        "identity_scope": "Ids last across saves. Import or a new rig may change them.",
        "track_sections_included": include_track_sections,
    }
    page = skeleton_page(character, parts, include_track_sections, offset, context.room_in(result))
    for track in character.tracks() if page["tracks"] else ():
        if keys := page["tracks"].get(track.key, {}).get("keys"):
            show_keys(context, track, keys)
    return result | page


@handler
def get_character_pose(context: TabContext, character_id: str, frame: int, offset: int) -> Result:
    character = context.tab.character(character_id)
    stale = stale_in_character(context.tab, character, [stored_frame(context.tab.scene, frame)])
    show(context, [*character.points.values(), *character.joints.values()], [frame])
    return _with_pose(mark(stale), context, character, frame, offset)


@edit_handler
def set_character_pose(
    context: TabContext,
    character_id: str,
    frame: int,
    pose: Result,
    interpolation: str | None = None,
) -> Result:
    character = context.tab.character(character_id)
    missing, unknown = character.points.keys() - pose.keys(), pose.keys() - character.points.keys()
    if missing or unknown:
        problem = f"has the unknown id {min(unknown)}" if unknown else f"lacks {min(missing)}"
        raise Refusal(
            "INCOMPLETE_CHARACTER_POSE",
            f"`pose` {problem}. Give all {len(character.points)} Points of get_character_pose, or "
            "use set_semantic_pose to move only some.",
        )
    targets = {point: pose[key]["position"] for key, point in character.points.items()}
    edit = PoseEdit(context, character, "Set pose", {frame: targets}, interpolation=interpolation)
    result = edit.write()
    result.update(
        rig_metrics=result["rig_metrics"][0],
        solver_adjustments=rounded({key: error for (_, key), error in edit.adjustments.items()}),
        mcp_calls_for_pose_write=1,
    )
    result.pop("omitted", None)  # One frame's adjustments always fit.
    return _with_pose(result, context, character, frame, 0)


def _with_pose(
    result: Result, context: TabContext, character: Character, frame: int, offset: int
) -> Result:
    result.update(
        scene_name=context.tab.name,
        character_id=character.key,
        frame=frame,
        pose=rounded(character.pose(frame)),
        joint_count=len(character.joints),
        point_control_count=len(character.points),
        pose_space="global native Point targets",
    )
    rest = list(character.joints.values())[offset:]
    states: Any = ((joint.key, rounded(joint.state(frame))) for joint in rest)
    result["joints"] = dict(take_fitting(states, context.room_in(result)))
    if len(result["joints"]) < len(rest):
        result["next_offset"] = end = offset + len(result["joints"])
        note_omitted(result, "joints", f"Call get_character_pose with offset {end} for the rest.")
    return result
