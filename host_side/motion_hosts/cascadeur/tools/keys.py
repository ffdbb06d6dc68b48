"""Reading and editing keys, which belong to tracks and not to objects."""

from bisect import bisect_left, bisect_right
from itertools import islice
from typing import Any

from ..context import TabContext
from ..editing.key_changes import chosen_tracks, plan_key_changes
from ..editing.key_plans import apply_plan, declare_plan
from ..editing.transaction import Edit, edit_handler
from ..frames import frame_count, stored_frame
from ..native import interpolate
from ..recording.subjects import subjects_of
from ..registry import handler
from ..replies import Result, page_marks, size, take_fitting
from ..tracks import MODES, Track
from ..watching.showing import show_keys

_IK_FK = ("IK", "FK", "GR")
_OBJECTS_LISTED = 3


@handler
def get_keys(
    context: TabContext,
    start_frame: int,
    offset: int,
    tracks: list[str] | None = None,
    character_id: str | None = None,
    end_frame: int | None = None,
) -> Result:
    """`offset` counts keys through all the tracks; a track with none in range counts as one."""
    scene = context.tab.scene
    count = frame_count(scene)
    last = count - 1 if end_frame is None else end_frame
    rows: list[tuple[Track, int | None]] = []
    for track in chosen_tracks(context, tracks, character_id):
        keys = list(track.layer.key_frame_indices())
        within = keys[bisect_left(keys, start_frame) : bisect_right(keys, last)]
        rows += [(track, frame) for frame in within] or [(track, None)]
    listed: dict[Track, Result] = {}
    result = {"scene_name": context.tab.name, "frame_count": count}
    room, shown = context.room_in(result), 0
    for track, frame in islice(rows, offset, None):
        entry = listed.get(track) or _describe_track(scene, track)
        keys = [] if frame is None else [_describe_key(track, frame)]
        room -= size(keys) + (0 if track in listed else size(entry))
        if room < 0 and shown:
            break
        listed.setdefault(track, entry)["keys"] += keys
        shown += 1
    for track, entry in listed.items():
        show_keys(context, track, [key["frame"] for key in entry["keys"]])
    return {**result, **page_marks(offset, shown, len(rows)), "tracks": list(listed.values())}


@edit_handler
def edit_keys(
    context: TabContext,
    action: str,
    frames: list[int],
    tracks: list[str] | None = None,
    character_id: str | None = None,
    interpolation: str | None = None,
    **weights: float,
) -> Result:
    frames = sorted(set(frames))
    stored_frame(context.tab.scene, frames[-1])
    chosen = chosen_tracks(context, tracks, character_id)
    plan = plan_key_changes(chosen, action, frames, interpolation, weights)
    changed = sum(len(sections.keys() & frames) for sections in plan.values())
    result = {"scene_name": context.tab.name, "action": action, "keys_changed": changed}
    if not plan:
        return result | {"tracks": [], "snapshot_id": None}
    objects = (each for track in chosen if track.key in plan for each in track.layer.obj_ids)
    subjects = subjects_of(context.tab.rigs, objects)
    edit = Edit(context, f"{action.title()} keys", subjects, frames, keyed=plan)
    declare_plan(edit, plan)

    def apply(model: Any, updater: Any) -> None:
        apply_plan(edit, model)
        interpolate(updater)

    edit.commit(apply)
    result["tracks"] = take_fitting(
        (edit.tracks[key].name for key in plan), context.result_limit // 5
    )
    if interpolation and not all(
        edit.tracks_after[key].has_interval(frame) for key in plan for frame in plan[key]
    ):
        result["note"] = "Cascadeur keeps STEP on a last key, and between neighbouring frames."
    return result | {"snapshot_id": edit.snapshot_id}


def _describe_track(scene: Any, track: Track) -> Result:
    names = sorted(map(scene.model_viewer().get_object_name, track.layer.obj_ids))
    return {
        "track_id": track.key,
        "name": track.name,
        "locked": bool(track.layer.is_locked),
        "object_count": len(names),
        "some_objects": names[:_OBJECTS_LISTED],
        "keys": [],
    }


def _describe_key(track: Track, frame: int) -> Result:
    section = track.section(frame)
    assert section.key is not None
    return {
        "frame": frame,
        "interpolation": MODES[section.interpolation],
        "ik_fk": _IK_FK[section.key.ik_fk],
        "left_weight": round(section.key.left_weight_velocity, 4),
        "right_weight": round(section.key.right_weight_velocity, 4),
    }
