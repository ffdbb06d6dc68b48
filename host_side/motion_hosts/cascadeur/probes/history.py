"""Undo and Redo. They act on the tab in front, which must be the scratch tab beyond doubt."""

from typing import Any

from ..playhead import move_playhead, playhead
from ..tracks import CLAMPED_BEZIER
from .sections import setting_mode
from .stage import NotApplicable, Stage, is_near

_NO_UNDO = "Undo does not take back an edit."


def history(stage: Stage) -> str:
    before, _ = _nudge(stage)
    stage.travel("Undo")
    return "kept" if is_near(before, _hand(stage)) else "vanishes"


def abort_history(stage: Stage) -> str:
    _nudge(stage)
    before, after = _nudge_and_undo(stage)
    stage.abort()
    stage.travel("Redo")
    if is_near(after, _hand(stage)):
        return "untouched"
    stage.travel("Undo")
    return "adds_step" if is_near(before, _hand(stage)) else "clears_redo"


def undo_logged(stage: Stage) -> str:
    _nudge_and_undo(stage)
    return "at_once" if stage.tab.redo_steps else "no"


def playhead_history(stage: Stage) -> str:
    _nudge(stage)  # So that an Undo that passes the playhead by finds a step of ours.
    earlier = _move_playhead(stage)
    stage.travel("Undo")
    return "yes" if playhead(stage.tab) == earlier else "no"


def playhead_redo(stage: Stage) -> str:
    _, after = _nudge_and_undo(stage)
    _move_playhead(stage)
    stage.travel("Redo")
    return "kept" if is_near(after, _hand(stage)) else "cleared"


def clamped_undo(stage: Stage) -> str:
    if history(stage) != "kept":
        raise NotApplicable(_NO_UNDO)
    stage.commit(setting_mode(stage, CLAMPED_BEZIER))
    frames = stage.keys[2], stage.middle(2)
    before = list(map(stage.position, frames))
    stage.commit(stage.nudging(stage.keys[2]))
    stage.travel("Undo")
    stage.commit()
    return "works" if is_near(before, list(map(stage.position, frames))) else "fails"


def _hand(stage: Stage) -> Any:
    return stage.position(stage.keys[0])


def _nudge(stage: Stage) -> tuple[Any, Any]:
    """Gives the hand's places before and after."""
    before = _hand(stage)
    stage.commit(stage.nudging(stage.keys[0]))
    if is_near(before, after := _hand(stage)):
        raise NotApplicable("The hand would not move, so there was nothing to undo.")
    return before, after


def _nudge_and_undo(stage: Stage) -> tuple[Any, Any]:
    before, after = _nudge(stage)
    stage.travel("Undo")
    if not is_near(before, _hand(stage)):
        raise NotApplicable(_NO_UNDO)
    return before, after


def _move_playhead(stage: Stage) -> int:
    earlier = playhead(stage.tab)
    move_playhead(stage.tab, stage.keys[earlier == stage.keys[0]])
    return earlier


PROBES = (history, abort_history, undo_logged, playhead_history, playhead_redo, clamped_undo)
