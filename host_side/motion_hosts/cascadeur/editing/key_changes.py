"""Adding, changing and deleting the keys of tracks that a caller names."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ..context import TabContext
from ..failures import Refusal
from ..replies import take_fitting
from ..tracks import Section, Track, nearest_keys, plan_keys, same_section


def plan_key_changes(
    chosen: list[Track],
    action: str,
    frames: list[int],
    interpolation: str | None,
    weights: dict[str, float],
) -> dict[str, dict[int, Section | None]]:
    """By track id, without the tracks that stay as they are."""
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
    return plan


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


def chosen_tracks(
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
