"""Finding the frames of a read that may be out of date, and saying so in its reply."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from typing import Any

from ..bounds import read_bounds
from ..failures import Refusal
from ..nodes import Node, parent_of
from ..recording.spans import spans_of
from ..replies import Result
from ..rig.character import Character, Members, is_mesh, memberships, rig_infos
from ..tab import Tab
from ..tracks import Track, track_holding
from .characters import unproven_character_frames
from .intervals import has_additive_layers, holds
from .objects import unproven_object_frames

MARK_ROOM = 350
"""The most characters that `mark` adds to a result."""
_SPANS_LISTED = 10


def mark(stale: Collection[int]) -> Result:
    """The fields for a reply in which these frames may be out of date."""
    if not stale:
        return {}
    spans = spans_of(stale)
    if len(spans) > _SPANS_LISTED:
        spans = [(min(stale), max(stale))]
    return {
        "may_be_stale": True,
        "stale_frames": spans,
        "stale_note": "Cascadeur updates in-betweens as the playhead reaches them, so move it to "
        f"frame {max(stale)} (set_current_frame) and read again.",
    }


def frames_in_doubt(tab: Tab, frames: Iterable[int]) -> list[int]:
    """Those past the playhead, and those outside the visible range, which Undo leaves behind."""
    playhead, bounds = tab.scene.get_current_frame(), read_bounds(tab.view)
    visible = range(bounds.first_visible_frame, bounds.last_visible_frame + 1)
    is_swept = tab.swept_to == playhead
    return sorted({f for f in frames if f > playhead or not (is_swept or f in visible)})


def stale_in_character(
    tab: Tab,
    character: Character,
    frames: Iterable[int],
    only: Iterable[Node] | None = None,
    at_hand: Iterable[Track] = (),
) -> set[int]:
    """`only` is for a read of nothing but authored values, such as those of Points or fingers.

    `at_hand` are those of its tracks that the caller has already.
    """
    scene = tab.scene
    if not (doubtful := frames_in_doubt(tab, frames)):
        return set()
    tracks = {track.key: track for track in _tracks_holding(scene, character.owned, at_hand)}
    shown = None if only is None else {node.id for node in only}
    leading = [t for t in tracks.values() if shown is None or not shown.isdisjoint(t.layer.obj_ids)]
    between = [frame for frame in doubtful if not all(holds(track, frame) for track in leading)]
    if not between or has_additive_layers(scene):
        return set(between)
    return set(unproven_character_frames(character, tracks, between))


def stale_in_objects(tab: Tab, nodes: Iterable[Node], frames: Iterable[int]) -> set[int]:
    """Of any objects. Each moves with its ancestors, and one that a rig owns with all that rig."""
    scene = tab.scene
    if not (doubtful := frames_in_doubt(tab, frames)):
        return set()
    rigged, stale = cache(lambda: memberships(scene, rig_infos(scene))), set[int]()
    owners: set[str] = set()

    def is_rigged(object_id: Any) -> bool:
        rigs = {} if is_mesh(scene, object_id) else rigged()
        owners.update(found := [key for key, own in rigs.items() if object_id in own.owned])
        return bool(found)

    lineage = _with_ancestors(scene, nodes, is_rigged)
    for key in owners:
        members = rigged()[key]
        if owned := [lineage.pop(each) for each in lineage.keys() & members.owned]:
            stale |= _stale_in_rig(tab, key, members, owned, doubtful)
    is_layered, tracks = has_additive_layers(scene), dict[Any, Track]()
    for node in lineage.values():
        if found := track_holding(scene, node.id):
            track = tracks.setdefault(found.id, found)
            if between := [f for f in doubtful if f not in stale and not holds(track, f)]:
                stale.update(
                    between if is_layered else unproven_object_frames(node, track, between)
                )
    return stale


def _stale_in_rig(
    tab: Tab, key: str, members: Members, nodes: list[Node], frames: list[int]
) -> set[int]:
    try:
        character = tab.rigs.with_members(key, members)
    except Refusal:  # The objects of an unfinished rig can still be read.
        return set(frames)
    are_points = all(node.key in character.points for node in nodes)
    return stale_in_character(tab, character, frames, nodes if are_points else None)


def _tracks_holding(scene: Any, object_ids: set[Any], at_hand: Iterable[Track]) -> Iterator[Track]:
    left, given = set(object_ids), iter(at_hand)
    while left:
        if track := next(given, None) or track_holding(scene, left.pop()):
            left.difference_update(track.layer.obj_ids)
            yield track


def _with_ancestors(
    scene: Any, nodes: Iterable[Node], is_rigged: Callable[[Any], bool]
) -> dict[Any, Node]:
    """By id. A line ends at the first object that a rig owns."""
    found, viewer = {node.id: node for node in nodes}, scene.behaviour_viewer()
    waiting = [each for each in found if not is_rigged(each)]
    while waiting:
        parent = parent_of(viewer, waiting.pop())
        if parent is not None and parent not in found:
            found[parent] = Node(scene, parent)
            if not is_rigged(parent):
                waiting.append(parent)
    return found
