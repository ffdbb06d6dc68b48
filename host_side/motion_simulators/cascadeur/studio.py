"""The running application: its tabs, and everything that passes between them and the user."""

import functools
import time
import zipfile
from collections import deque
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any, TextIO

from PySide6.QtCore import QTimer

from .. import disk
from . import journal
from .events import Events
from .model import side_effects, storage
from .model.document import Document
from .model.history import AFTER, BEFORE, Step
from .model.interpolation import refreshed
from .model.rig import Rig
from .model.tracks import Track
from .model.transaction import Transaction
from .process import crash, gate, not_simulated
from .switches import switches
from .tab import Tab
from .window import Playback, Window, timer

_IDLE_MS = 500
_AUTOPOSING_MS = {"next_turn": 0, "slow": 200}
Edit = Callable[[Transaction], object]


class Studio:
    def __init__(self) -> None:
        self.tabs: list[Tab] = []
        self.active: Tab | None = None
        self.events = Events()
        self.playback = Playback()
        self.window = Window(lambda: self.active, self.log)
        self.messages: deque[str] = deque(maxlen=200)
        self.side_effects: deque[dict[str, Any]] = deque(maxlen=10_000)
        self.journal: TextIO | None = None
        self.before_next_commit: list[Callable[[], None]] = []
        self.idle_timer = timer(_IDLE_MS, self.idle)
        # The `csc` layer supplies these, as subscribers receive its objects.
        self.scene_of: Callable[[Tab], object] = lambda tab: tab
        self.level_of: Callable[[str], object] = str
        self._refused_an_export = False

    def emit(self, event: str, tab: Tab) -> None:
        self.events.emit(event, self.scene_of(tab))

    def log(self, tab: Tab, message: str, level: str = "Error") -> None:
        self.messages.append(f"{level}: {message}")
        if self.events.subscribers["event_message"]:
            arguments = self.scene_of(tab), self.messages[-1], self.level_of(level), message
            self.events.emit("event_message", *arguments)

    def idle(self) -> None:
        if self.playback.tab is None and not self.window.modals:
            for tab in self.tabs:
                tab.just_loaded = False
            self.events.idle(self.active and self.scene_of(self.active))

    def new_tab(self, name: str = "New scene", document: Document | None = None) -> Tab:
        tab = Tab(name, document or Document(1))
        self.tabs.append(tab)
        self._mark_fresh(tab)
        self.emit("scene_created", tab)
        return tab

    def activate(self, tab: Tab) -> None:
        if tab.closed:
            crash("Wrong scene pointer")
        if tab is not self.active:
            self.playback.stop()
            self.active = tab
            self.emit("scene_activated", tab)

    def close(self, tab: Tab) -> None:
        if tab.alive is self.active:
            crash("the active tab was closed")
        self.emit("scene_before_removed", tab)
        self.tabs.remove(tab)
        tab.close()
        self.emit("scene_removed", tab)

    def load(self, path: str) -> bool:
        if self.playback.tab:
            crash("a scene was opened during playback")
        already = (tab for tab in self.tabs if tab.path == Path(path).as_posix())
        if switches["load_scene"] == "open_tab" and (stand_in := next(already, None)):
            self.activate(stand_in)
            return True
        try:
            document, view = storage.load(path)
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            if self.active:
                self.log(self.active, f"Loading scene failed: {error}")
            return False
        tab = self.active
        if tab is None or switches["load_scene"] == "new_tab":
            self.activate(tab := self.new_tab())
        tab.load(path, document, view)
        tab.just_loaded = True
        self._mark_fresh(tab)
        self.emit("scene_opened", tab)
        return True

    def save(self, tab: Tab, path: str) -> None:
        try:
            if switches["save"] == "works":
                tab.save(path)
                self.emit("scene_saved", tab)
                return
            if switches["save"] == "empty_file":
                Path(path).write_bytes(b"")
                tab.alive.bind(path)
            self.log(tab, "Saving scene failed")
        except OSError as error:
            self.log(tab, f"Saving scene failed: {error}")

    def export(self, tab: Tab, path: str, content: Callable[[], bytes]) -> None:
        """Write nothing, and raise nothing, without a licence. An `OSError` is the caller's."""
        if switches["licence"] == "free":
            while self._refused_an_export and switches["unlicensed_retry"] == "hangs":
                time.sleep(1)
            self._refused_an_export = True
            self.log(tab, "Feature not available")
        elif switches["export"] == "works":
            with refreshed(tab.document) if switches["export_frames"] == "true" else nullcontext():
                Path(path).write_bytes(content())
            disk.wrote(path)

    def transact(self, tab: Tab, label: str, edit: Edit, *, lever: bool = False) -> bool:
        """A `lever` does just what it says: it meets no side effect and no AutoPosing."""
        if tab.transaction:
            not_simulated("a transaction inside a transaction")
        if tab.just_created and switches["fresh_tab_edit"] == "crash" and not gate.artist:
            crash("a tab was edited in the turn that created or loaded it")
        transaction = tab.transaction = Transaction(tab.document, label, tab.frame)
        transaction.needs_spare_frame = not lever
        try:
            edit(transaction)
            while self.before_next_commit:
                self.before_next_commit.pop(0)()
            if not lever:
                self._meet_chance(transaction, transaction.touched, "commit")
            step = transaction.commit()
        except BaseException as error:
            self._abort(tab, transaction, lever)
            self.log(tab, f"{label}: {error!r}")
            swallowed = switches["callback_error"] == "swallowed"
            if swallowed and isinstance(error, Exception):
                return False
            raise
        finally:
            tab.transaction = None
        tab.record(step)
        if tab.autoposing and not lever and (posed := side_effects.posed_frames(transaction)):
            delay = _AUTOPOSING_MS[switches["autoposing_delay"]]
            QTimer.singleShot(delay, lambda: self._autopose(tab, step, posed))
        if self.journal:
            journal.append(self.journal, "commit", label, tab, transaction)
        self.log(tab, f"Command: {label}", "Info")
        return True

    def travel(self, tab: Tab, action: str, *, lever: bool = False) -> None:
        """`Undo` or `Redo` one step."""
        if tab.transaction:
            not_simulated(f"{action} inside a transaction")
        side = BEFORE if action == "Undo" else AFTER
        if step := tab.history.travel(tab.document, side, tab.bounds.visible):
            tab.travels += 1
            if step.changes and not lever:
                self._meet_chance_after(tab, step.label, step.changes[0].touched, action.lower())
            if self.journal:
                journal.append(self.journal, action.lower(), step.label, tab, None)
            self.log(tab, f"'{action}' of command '{step.label}'", "Info")

    def _abort(self, tab: Tab, transaction: Transaction, lever: bool) -> None:
        transaction.abort()
        if switches["abort_history"] == "clears_redo":
            tab.history.drop_redo()
        elif switches["abort_history"] == "adds_step":
            tab.record(Step(transaction.label, []))
            self.log(tab, f"Command: {transaction.label}", "Info")  # As for any step.
        if not lever:
            self._meet_chance_after(tab, transaction.label, transaction.touched, "abort")

    def _meet_chance(self, within: Transaction, touched: dict[Track, set[int]], on: str) -> bool:
        if switches["side_effects"] != "0" and (effect := side_effects.by_chance(within, touched)):
            self.side_effects.append({"on": on, "label": within.label, **effect})
            return True
        return False

    def _meet_chance_after(
        self, tab: Tab, label: str, touched: dict[Track, set[int]], on: str
    ) -> None:
        """The history has no step for this effect."""
        unrecorded = Transaction(tab.document, label, tab.frame)
        if self._meet_chance(unrecorded, touched, on):
            unrecorded.commit()

    def _autopose(self, tab: Tab, cause: Step, posed: dict[Rig, set[int]]) -> None:
        undone = any(step is cause for step in tab.history.undone)
        if tab.closed or tab.transaction or undone or not tab.autoposing:
            return
        transaction = Transaction(tab.document, "AutoPosing", tab.frame)
        present = {rig: frames for rig, frames in posed.items() if rig in tab.document.units}
        side_effects.pose_again(transaction, present)
        tab.history.amend(transaction.commit())

    def _mark_fresh(self, tab: Tab) -> None:
        tab.just_created = True
        QTimer.singleShot(0, lambda: setattr(tab, "just_created", False))


@functools.cache
def studio() -> Studio:
    """The one application of this process. Qt must be up before the first call."""
    return Studio()
