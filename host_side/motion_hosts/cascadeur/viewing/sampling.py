"""Reading where things are on many frames, with turns for the app in between."""

import time
from collections.abc import Callable, Generator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..context import TabContext
from ..failures import Refusal
from ..frames import frame_count, stored_frame
from ..motion.rotations import Array
from ..native import peek
from ..nodes import Node
from ..staleness.marks import stale_in_objects
from ..staleness.refreshing import LEFT_ALONE

_SLICE_S = 0.05
_PIECE = 32
_MOST_PLACES = 3_000_000
_NO_STEP = "In-betweens were refreshed for this call alone. Cascadeur logged no Undo step."
_ADDED_STEP = "Cascadeur logged the refresh of its in-betweens as an Undo step. It will not recur."


class Marker(NamedTuple):
    """An object's origin, or a place that is fixed in its axes."""

    node: Node
    offset: Array | None = None


def frames_between(scene: Any, start: int, end: int | None) -> range:
    last = frame_count(scene) - 1 if end is None else end
    return range(stored_frame(scene, start), stored_frame(scene, last) + 1)


def places_of(markers: Sequence[Marker], frames: Sequence[int]) -> Array:
    """By frame and marker, in the world."""
    places = np.empty((len(frames), len(markers), 3))
    origins: dict[str, Array] = {}
    turns: dict[str, Array] = {}
    for column, (node, offset) in enumerate(markers):
        if node.key not in origins:
            origins[node.key] = np.array(node.values("global_position", frames), float)
        places[:, column] = origins[node.key]
        if offset is not None:
            if node.key not in turns:
                rotations = node.values("global_rotation", frames)
                turns[node.key] = np.array([r.to_rotation_matrix() for r in rotations], float)
            places[:, column] += turns[node.key] @ offset
    if len(broken := np.argwhere(~np.isfinite(places))):
        frame, name = frames[broken[0, 0]], markers[broken[0, 1]].node.name
        raise Refusal("NONFINITE_HOST_DATA", f"{name} has no finite pose at frame {frame}.")
    return places


def read_in_turns(
    context: TabContext,
    markers: Sequence[Marker],
    frames: Sequence[int],
    stale_among: Callable[[Sequence[int]], set[int]],
) -> Generator[None, None, tuple[Array, set[int]]]:
    """Their places, and the stale frames."""
    pieces, stale = [], set[int]()
    judged, until = 0, time.monotonic() + _SLICE_S
    for end in range(_PIECE, len(frames) + _PIECE, _PIECE):
        pieces.append(places_of(markers, frames[end - _PIECE : end]))
        if end < len(frames) and time.monotonic() > until:
            stale |= stale_among(frames[judged:end])
            yield from _next_turn(context)
            judged, until = end, time.monotonic() + _SLICE_S
    return np.concatenate(pieces), stale | stale_among(frames[judged:])


def sample(
    context: TabContext, markers: Sequence[Marker], frames: Sequence[int], *, refresh: bool
) -> Generator[None, None, tuple[Array, set[int], str]]:
    """Their places, the stale frames, and what became of the artist's history.

    With `refresh`, stale frames are read again in a transaction that is aborted. That this leaves
    the history alone is unverified, so it is done only while the app's log shows no Redo to lose,
    and has shown no such transaction as a step.
    """
    if len(markers) * len(frames) > _MOST_PLACES:
        most = _MOST_PLACES // len(markers)
        message = f"This scene allows {most:,} frames in a call. Narrow `start` and `end`."
        raise Refusal("INVALID_PARAMS", message)
    tabs, tab = context.tabs, context.tab
    judge = partial(stale_in_objects, tab, {marker.node for marker in markers})
    places, stale = yield from read_in_turns(context, markers, frames, judge)
    rows = [row for row, frame in enumerate(frames) if frame in stale]

    def read_again(began: float) -> None:
        # Each transaction refreshes the whole clip, so it then reads for as long as that took.
        until = time.monotonic() + max(_SLICE_S, time.monotonic() - began)
        while rows and time.monotonic() < until:
            piece = rows[-_PIECE:]
            places[piece] = places_of(markers, [frames[row] for row in piece])
            del rows[-_PIECE:]

    history = LEFT_ALONE
    while rows and refresh and tabs.hears_saves and not (tab.redo_steps or tabs.peek_is_a_step):
        try:
            peek(tab.scene, partial(read_again, time.monotonic()))
        except RuntimeError:  # The rest are marked.
            break
        yield from _next_turn(context)
        history = _ADDED_STEP if tabs.peek_is_a_step else _NO_STEP
    return places, {frames[row] for row in rows}, history


def _next_turn(context: TabContext) -> Generator[None, None, None]:
    def outline() -> tuple[int, int]:
        scene = context.tab.scene
        return frame_count(scene), len(scene.model_viewer().get_objects())

    before = outline()
    yield from context.tabs.next_turn(context.tab)
    if outline() != before:
        message = "The clip's length or objects changed meanwhile. Call again."
        raise Refusal("SCENE_MISMATCH", message)
