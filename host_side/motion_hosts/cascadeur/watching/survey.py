"""Comparing the whole scene with what is known of it."""

import math
from collections.abc import Callable, Generator
from typing import Any, TypeVar

from ..context import TabContext
from ..frames import frame_count
from ..nodes import parent_of
from ..seen.changes import ARTIST, Author
from ..tab import Tab
from ..tracks import Track
from ..values import plain
from .scanning import END, scan

T = TypeVar("T")
LENGTH = ("frame_count", "")


def survey(
    context: TabContext, by: Author = ARTIST, most: float = math.inf
) -> Generator[None, None, dict[str, str]]:
    """Find every change, as one `by` that author. Gives, by name, why a track could not be read.

    Past `most` values, the rest is left for when the app is idle.
    """
    tab, watch = context.tab, context.tab.watch
    tracks = [Track(tab.scene, track_id) for track_id in tab.scene.layers_viewer().layers_map()]
    for gone in watch.tracks.keys() - {track.key for track in tracks}:
        watch.forget_track(gone)
    watch.take_outline({**dict.fromkeys(watch.outline), **_outline(tab, tracks)}, by)
    todo = {watch.known(track).key: [(0, END)] for track in tracks}
    unreadable = yield from scan(context, todo, by, most)
    watch.backlog, watch.owes_baseline = todo, any(todo.values())
    return unreadable


def start_watching(context: TabContext, most: float = math.inf) -> Generator[None, None, None]:
    """Give the caller a baseline for get_changes, unless it has one."""
    if context.viewer.news is None:
        yield from survey(context, most=most)
        context.viewer.news = {}


def own_changes(context: TabContext, change: Callable[[], T]) -> Generator[None, None, T]:
    """For a write that is no `Edit`, such as an import: all that `change` does is the caller's."""
    watch = context.tab.watch
    yield from survey(context)
    earlier = set(watch.tracks)
    try:
        return change()
    finally:
        yield from survey(context, context.author)
        context.viewer.tracks.update(watch.tracks.keys() - earlier)


def _outline(tab: Tab, tracks: list[Track]) -> dict[tuple[str, str], Any]:
    model, behaviours = tab.scene.model_viewer(), tab.scene.behaviour_viewer()
    outline: dict[tuple[str, str], Any] = {LENGTH: frame_count(tab.scene)}
    track_of: dict[Any, str] = {}
    for track in tracks:
        outline["track_name", track.key] = track.name
        outline["locked", track.key] = bool(track.layer.is_locked) or None
        track_of |= dict.fromkeys(track.layer.obj_ids, track.key)
    for object_id in model.get_objects():
        key = object_id.to_string()
        outline["object", key] = model.get_object_name(object_id)
        outline["parent", key] = plain(parent_of(behaviours, object_id))
        outline["track", key] = track_of.get(object_id)
    return outline
