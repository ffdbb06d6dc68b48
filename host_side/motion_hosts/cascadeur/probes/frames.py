"""Stale frames, and what refreshes them."""

from collections.abc import Generator
from typing import Any

from ..native import interpolate
from ..playhead import move_playhead
from .app import settle
from .stage import NotApplicable, Stage, is_near


def stale_frames(stage: Stage) -> str:
    frames = stage.middle(1), stage.middle(2)
    before = _edit_at_playhead(stage, frames)
    early, late = map(is_near, before, map(stage.position, frames))
    return "also_before_playhead" if early else "past_playhead" if late else "never"


def interpolator_refreshes(stage: Stage) -> str:
    frame, stale = _left_stale(stage)
    seen: list[Any] = []
    stage.commit(
        lambda _, updater: interpolate(updater), lambda *_: seen.append(stage.position(frame))
    )
    if is_near(stale, stage.position(frame)):
        return "no"
    return "after_commit" if is_near(stale, seen[0]) else "at_once"


def playhead_refreshes(stage: Stage) -> Generator[None, None, str]:
    """It is moved past the frame, not onto it."""
    frame, stale = _left_stale(stage)
    move_playhead(stage.tab, stage.keys[4])
    if not is_near(stale, stage.position(frame)):
        return "at_once"
    yield from settle(stage.tabs, stage.tab)
    return "no" if is_near(stale, stage.position(frame)) else "later"


def aborted_refresh(stage: Stage) -> str:
    frame, stale = _left_stale(stage)
    stage.abort(lambda _, updater: interpolate(updater))
    return "lost" if is_near(stale, stage.position(frame)) else "kept"


def curve_reach(stage: Stage) -> int:
    """How many intervals to either side the move of one key reshapes."""
    stage.commit()
    before = [stage.position(stage.middle(interval)) for interval in range(6)]
    stage.commit(stage.nudging(stage.keys[3]))
    moved = (not is_near(at, stage.position(stage.middle(n))) for n, at in enumerate(before))
    return max(away * has for away, has in zip((3, 2, 1, 1, 2, 3), moved, strict=True))


def _edit_at_playhead(stage: Stage, frames: tuple[int, ...]) -> list[Any]:
    """As an artist does, with no refresh. Gives the hand's earlier places on those frames."""
    move_playhead(stage.tab, stage.keys[2])
    stage.commit()
    before = [stage.position(frame) for frame in frames]
    stage.commit(stage.nudging(stage.keys[2]), refreshes=False)
    return before


def _left_stale(stage: Stage) -> tuple[int, Any]:
    [before] = _edit_at_playhead(stage, (frame := stage.middle(2),))
    if not is_near(before, stage.position(frame)):
        raise NotApplicable("An edit left no frame stale.")
    return frame, before


PROBES = (stale_frames, interpolator_refreshes, playhead_refreshes, aborted_refresh, curve_reach)
