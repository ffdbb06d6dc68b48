"""What a read has shown. A handler says so, and the host then calls `record_shown`.

An agent has seen all of a track that a read listed, so the first read of a track copies all of it.
Later reads check only the frames that they show, unless the app has logged a step of the artist's:
then also the keys nearby. A change that a read did not find stays unseen, which is the safe side.
"""

from collections.abc import Collection, Generator, Iterable
from typing import Any

import numpy as np

from ..context import Shown, TabContext
from ..nodes import Node
from ..recording.attributes import Attribute
from ..recording.spans import Spans, covers, joined, spans_of
from ..replies import Result
from ..scene_objects import SceneObject
from ..seen.changes import KEY
from ..seen.known import KnownTrack
from ..tracks import Track, track_holding
from .scanning import END, Scanner, around, scan

_NEARBY = 16
"""Keys or baked frames."""
MOST_VALUES = 50_000
"""What one read copies before it answers. The rest is copied while the app is idle."""
_LOCKS_LISTED = 4
_NAME_LENGTH = 30


def show(context: TabContext, nodes: Iterable[Node], frames: Collection[int] = ()) -> None:
    """The reply lists these objects: on `frames`, or else over the clip."""
    found: dict[str, Shown] = {}
    for node in nodes:
        if isinstance(node, SceneObject):  # It was found by its name.
            show_name(context, node.name, node.id, node.track and node.track.id)
            shown = node.track and _shown(context, node.track, frames)
        elif not (shown := found.get(node.key)) and (track := track_holding(node.scene, node.id)):
            shown = _shown(context, track, frames)
            known = context.tab.watch.known(track)
            found |= dict.fromkeys(known.objects if known.fresh else (), shown)
        if shown:
            shown.nodes.append(node)


def show_keys(context: TabContext, track: Track, keys: list[int]) -> None:
    """The reply lists this track, with these of its keys."""
    _shown(context, track, ())
    if keys:
        Scanner(context.tab).read(track, [(keys[0], keys[-1])], with_values=False)


def show_name(context: TabContext, name: str, object_id: Any, track_id: Any) -> None:
    meaning, viewer = (object_id, track_id), context.viewer
    if viewer.names.setdefault(name, meaning) != meaning:
        viewer.sighting(context.attempt).names[name] = meaning


def record_shown(context: TabContext) -> Generator[None, None, Result]:
    """Count the shown tracks as seen. Gives the fields that name the locked ones."""
    tab, viewer, watch = context.tab, context.viewer, context.tab.watch
    scanner, todo, read = None, {}, tab.scene.data_viewer().get_data_value
    locks = locks_named(shown.track for shown in context.shown.values())
    for shown in context.shown.values():
        track, known = shown.track, watch.known(shown.track)
        if not _is_as_known(read, known, shown):
            scanner = scanner or Scanner(tab)
            nearby = around(track, min(shown.frames), _NEARBY)
            scanner.read(track, joined([*spans_of(shown.frames), nearby]))
        if len(shown.frames) == 1 and (frame := min(shown.frames)) not in known.holds:
            attributes = _poses(known, shown)
            pose = zip(attributes, _values(read, attributes, frame), strict=True)
            viewer.note_in_between(known.key, frame, list(pose))
        is_wide = known.key not in viewer.tracks or not shown.frames
        if is_wide and (rest := _all_but(known.fresh)):
            todo[known.key] = rest
    yield from scan(context, todo, most=MOST_VALUES)
    watch.backlog |= todo
    viewer.tracks.update(context.shown)
    if unseen := viewer.unseen_on(context.shown):
        viewer.sighting(context.attempt).changes += unseen
    return locks


def locks_named(tracks: Iterable[Track]) -> Result:
    names = [track.name[:_NAME_LENGTH] for track in tracks if track.layer.is_locked]
    more = [f"{len(names) - _LOCKS_LISTED} more"] if len(names) > _LOCKS_LISTED else []
    return {"locked_tracks": [*names[:_LOCKS_LISTED], *more]} if names else {}


def _shown(context: TabContext, track: Track, frames: Collection[int]) -> Shown:
    shown = context.shown.setdefault(track.key, Shown(track, [], set()))
    shown.frames.update(frames)
    return shown


def _is_as_known(read: Any, known: KnownTrack, shown: Shown) -> bool:
    """The shown values alone, with a call for each."""
    attributes = _poses(known, shown)
    for frame in shown.frames:
        holds = known.holds.get(frame)
        if not covers(known.fresh, frame) or shown.track.layer.is_key(frame) != (holds == KEY):
            return False
        if holds and known.values(frame, attributes) != _values(read, attributes, frame):
            return False
    return True


def _poses(known: KnownTrack, shown: Shown) -> list[Attribute]:
    return [each for node in shown.nodes for each in known.poses.get(node.key, ())]


def _values(read: Any, attributes: list[Attribute], frame: int) -> Any:
    values = ((each.kind.to_numbers, read(each.id, frame)) for each in attributes)
    return np.array([convert(v) if convert else v for convert, v in values], np.float32).tolist()


def _all_but(spans: Spans) -> Spans:
    """Those that follow `spans` come first, as the likelier to be edited."""
    firsts, lasts = [0, *(last + 1 for _, last in spans)], [*(f - 1 for f, _ in spans), END]
    gaps = [(first, last) for first, last in zip(firsts, lasts, strict=True) if first <= last]
    return gaps[-1:] + gaps[:-1]
