"""What `motion-broker selfcheck` asks of the `csc` API. None of it is reported to crash."""

import time
from collections.abc import Generator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import csc
import numpy as np
from PySide6.QtCore import QFileSystemWatcher

from .native import in_front, interpolate, modify, run_action, set_values
from .playhead import move_playhead, playhead
from .rig.character import Character
from .tab import Tab
from .tabs import Tabs
from .tracks import STEP, Track

Steps = Generator[None, None, str]

_SETTLE_S = 0.3
_WATCH_S = 2.0
_NUDGE = np.array([0, 1, 0], np.float32)


class _DeliberateError(Exception):
    """Raised inside a transaction, to see what the app does with it."""


def settle(tabs: Tabs, tab: Tab) -> Generator[None, None, None]:
    """Lets the interface catch up with a script."""
    until = time.monotonic() + _SETTLE_S
    while time.monotonic() < until:
        yield from tabs.next_turn(tab)
    yield from tabs.next_turn(tab)


def licence() -> str:
    app = csc.app.get_application()
    if not app.is_export_available():
        return "free"
    return "pro" if app.is_pro_features_available() else "indie"


def quaternion_sign() -> str:
    w = csc.math.Rotation.from_quaternion(1.0, 0.0, 0.0, 0.0).to_quaternion().w()
    return "positive" if w > 0 else "negative"


def file_watcher(tabs: Tabs, tab: Tab, folder: str) -> Steps:
    changes: list[str] = []
    watcher = QFileSystemWatcher()
    watcher.directoryChanged.connect(changes.append)
    watcher.addPath(folder)
    Path(folder, "watched").touch()
    until = time.monotonic() + _WATCH_S
    while not changes and time.monotonic() < until:
        yield from settle(tabs, tab)
    return "works" if changes else "silent"


def callback_error(tab: Tab) -> str:
    def fail(*handles: Any) -> None:
        raise _DeliberateError

    try:
        committed = tab.scene.modify("motion-broker: Self-check", fail)
    except Exception:  # noqa: BLE001 - the app may wrap it in an error of its own
        return "propagates"
    return "committed" if committed else "swallowed"


def playhead_move(tabs: Tabs, tab: Tab) -> Steps:
    frame = int(playhead(tab) == 0)
    tab.scene.set_current_frame(frame)
    if playhead(tab) == frame:
        return "immediate"
    yield from settle(tabs, tab)
    if playhead(tab) == frame:
        return "deferred"
    return "session_only" if move_playhead(tab, frame) else "stuck"


def tab_switch(tabs: Tabs, tab: Tab) -> Steps:
    """Leaves the tab in front, if it stays there."""
    if not tabs.activate(tab):
        return "refused"
    yield from settle(tabs, tab)
    return "stays" if tabs.active is tab else "reverts"


class PointProbes:
    """Probes that edit a hand's Point, which must have a key at `last` and move up to it."""

    def __init__(self, tab: Tab, character: Character, point_id: str, last: int) -> None:
        self._tab, self._scene, self._last = tab, tab.scene, last
        self._joints, self._point = character.joints.values(), character.points[point_id]
        self._track_id = self._scene.layers_viewer().layer_id_by_obj_id_or_null(self._point.id)

    def new_key(self) -> str:
        def key(model: Any, updater: Any) -> None:
            editor = model.layers_editor()
            editor.set_fixed_interpolation_or_key_if_need(self._track_id, self._last - 3, True)
            editor.normalize_sections(self._scene)

        modify(self._scene, "Self-check", key)
        return "step" if self._track().section(self._last - 3).interpolation == STEP else "inherit"

    def change_section(self) -> str:
        frames = self._track().starts[-3:-1]

        def set_weight(section: Any) -> None:
            section.key.right_weight_velocity = 0.25

        def change(model: Any, updater: Any) -> None:
            for frame in frames:
                model.layers_editor().change_section(frame, self._track_id, set_weight)

        modify(self._scene, "Self-check", change)
        keys = [self._track().section(frame).key for frame in frames]
        changed = sum(key is not None and key.right_weight_velocity == 0.25 for key in keys)
        return ("none", "first_only", "all")[changed]

    def abort(self) -> str:
        before = self._position(0)

        def nudge_and_fail(model: Any, updater: Any) -> None:
            self._nudge(model, updater, 0)
            raise _DeliberateError

        with suppress(_DeliberateError):
            modify(self._scene, "Self-check", nudge_and_fail)
        return "reverts" if _is_near(before, self._position(0)) else "keeps_values"

    def solve_last_frame(self) -> str:
        def joints() -> list[Any]:
            return [joint.read("global_position", self._last) for joint in self._joints]

        before = joints()
        modify(self._scene, "Self-check", partial(self._nudge, frame=self._last))
        return "no" if _is_near(before, joints()) else "yes"

    def history(self) -> str:
        before = self._position(0)
        modify(self._scene, "Self-check", partial(self._nudge, frame=0))
        if _is_near(before, self._position(0)):
            return "nothing to undo"
        self._undo()
        return "kept" if _is_near(before, self._position(0)) else "vanishes"

    def playhead_history(self) -> str:
        earlier = playhead(self._tab)
        move_playhead(self._tab, self._last - 1 if earlier == self._last else self._last)
        self._undo()
        return "yes" if playhead(self._tab) == earlier else "no"

    def _undo(self) -> None:
        with in_front(self._tab):
            run_action("Scene.Undo")

    def _nudge(self, model: Any, updater: Any, frame: int) -> None:
        data_id = self._point.data_id("global_position")
        set_values(model, updater, frame, {data_id: self._position(frame) + _NUDGE})
        interpolate(updater)

    def _position(self, frame: int) -> Any:
        return np.array(self._point.read("global_position", frame), np.float32)

    def _track(self) -> Track:
        return Track(self._scene, self._track_id)


def _is_near(one: Any, other: Any) -> bool:
    return bool(np.allclose(one, other, rtol=0, atol=0.01))
