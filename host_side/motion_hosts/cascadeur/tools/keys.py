"""Reading and editing keys, which belong to tracks and not to objects."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any

from ..context import TabContext
from ..editing.key_plans import apply_plan, declare_plan
from ..editing.transaction import Edit, edit_handler
from ..failures import Refusal
from ..frames import frame_count, stored_frame
from ..native import interpolate
from ..recording.subjects import subjects_of
from ..registry import handler
from ..replies import Result, page_marks, size, take_fitting
from ..tracks import MODES, Section, Track, nearest_keys, plan_keys, same_section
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
    for track in _chosen_tracks(context, tracks, character_id):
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
    chosen = _chosen_tracks(context, tracks, character_id)
    for track in chosen:
        if not track.layer.obj_ids:
            raise Refusal("NO_TRACK", f"The track {track.name} holds no object. Choose another.")
    if action != "add":
        _require_keys(chosen, frames)
    plan: dict[str, dict[int, Section | None]] = {}
    for track in chosen:
        own = frames if action == "add" else [frame for frame in frames if track.is_key(frame)]
        if action == "delete":
            sections = dict(_removal(track, own))
        else:
            sections = dict(_keying(track, own, interpolation, weights))
        if sections:
            plan[track.key] = sections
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


def _keying(
    track: Track, frames: list[int], mode: str | None, weights: dict[str, float]
) -> Iterator[tuple[int, Section | None]]:
    planned = plan_keys(track, frames, mode)
    easing: dict[str, Any] = {f"{side}_velocity": weight for side, weight in weights.items()}
    for frame in frames if weights else ():
        section = planned.get(frame) or track.section(frame)
        planned[frame] = section._replace(key=section.key and section.key._replace(**easing))
    for frame, section in planned.items():
        if frame not in track.native_sections or not same_section(track.section(frame), section):
            yield frame, section


def _removal(track: Track, frames: list[int]) -> Iterator[tuple[int, Section | None]]:
    """A key on the frame before a deleted one was forced to STEP, and takes over its mode."""
    deleted = set(frames)
    yield from dict.fromkeys(frames).items()
    for frame in frames:
        if frame - 1 in track.native_sections and frame - 1 not in deleted:
            last_deleted = frame
            while last_deleted + 1 in deleted:
                last_deleted += 1
            mode = track.section(last_deleted).interpolation
            yield frame - 1, track.section(frame - 1)._replace(interpolation=mode)


def _require_keys(tracks: list[Track], frames: list[int]) -> None:
    for frame in frames:
        if not any(track.is_key(frame) for track in tracks):
            nearest = nearest_keys(tracks, frame)
            raise Refusal(
                "KEY_REQUIRED",
                f"None of these tracks has a key at frame {frame}. The nearest are at {nearest}.",
            )


def _chosen_tracks(
    context: TabContext, names: list[str] | None, character_id: str | None
) -> list[Track]:
    scene = context.tab.scene
    if character_id is None:
        every = [Track(scene, track_id) for track_id in scene.layers_viewer().layers_map()]
    else:
        every = context.tab.character(character_id).tracks()
    if names is None:
        return every
    named: dict[str, list[Track]] = defaultdict(list)
    for track in every:
        named[track.name].append(track)
        named[track.key].append(track)
    by_id = {track.id: track for track in every}
    chosen: dict[Track, None] = {}
    for name in names:
        found = named.get(name)
        if found is None:
            objects = scene.model_viewer().get_objects(name)
            track_ids = set(map(scene.layers_viewer().layer_id_by_obj_id_or_null, objects))
            found = [by_id[each] for each in track_ids if each in by_id]
        if len(found) > 1:
            ids = ", ".join(track.key for track in found[:10])
            message = f"{name} fits several tracks. Pass `character_id`, or one of the ids {ids}."
            raise Refusal("AMBIGUOUS_TRACK", message)
        if not found:
            track_names = dict.fromkeys(track.name for track in every)
            known = ", ".join(take_fitting(track_names, context.result_limit // 20))
            message = f"No track, or object on one, is called {name[:200]}. Tracks: {known}."
            raise Refusal("NO_TRACK", message)
        chosen[found[0]] = None
    return list(chosen)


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
