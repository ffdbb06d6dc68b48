"""Probes that need no character."""

import time
from collections.abc import Generator
from pathlib import Path
from typing import Any

import csc
from events import scene_saved_manager
from PySide6.QtCore import QFileSystemWatcher

from ..app_log import listening
from ..playhead import move_playhead, playhead
from ..tab import Tab
from ..tabs import Tabs
from .stage import LABEL, DeliberateError

Steps = Generator[None, None, str]

_SETTLE_S = 0.3
_WATCH_S = 2.0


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
        raise DeliberateError

    try:
        committed = tab.scene.modify(LABEL, fail)
    except Exception:  # noqa: BLE001 - the app may wrap it in an error of its own
        return "propagates"
    return "committed" if committed else "swallowed"


def step_messages(tabs: Tabs, tab: Tab) -> Steps:
    """When a script hears that a step has joined the Undo history."""
    heard: list[str] = []

    def on_message(source: Any, message: str, *_others: object) -> None:
        if source == tab.scene and LABEL in message and "command" in message.lower():
            heard.append(message)

    with listening(on_message):
        tab.scene.modify(LABEL, lambda *handles: None)
        if heard:
            return "at_once"
        yield from settle(tabs, tab)
    return "later" if heard else "never"


def save_event(tabs: Tabs, tab: Tab, folder: str) -> Steps:
    """What `scene_saved` gives. It tells the artist's Save from someone else's write."""
    path, heard = Path(folder, "scratch.casc"), []

    def on_saved(scene: object = None, *_more: object) -> None:
        is_written = path.is_file() and path.stat().st_size > 0
        heard.append("too_early" if not is_written else "scene" if scene == tab.scene else "other")

    path.unlink(missing_ok=True)
    subscription = scene_saved_manager.subscribe(on_saved)
    try:
        tab.view.save(path.as_posix())
        yield from settle(tabs, tab)
    finally:
        scene_saved_manager.unsubscribe(subscription)
    return heard[-1] if heard else "never"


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
