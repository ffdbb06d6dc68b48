"""Wakes the drain on Qt's main thread, which is the only one that may call `csc`."""

import os
import time
import traceback
from contextlib import suppress
from functools import partial
from pathlib import Path

from events import event_message_manager, scene_opened_manager, scene_saved_manager
from PySide6.QtCore import QCoreApplication, QFileSystemWatcher, Qt, QTimer

from .drain import Drain
from .editing.lost_work import note_reopened
from .host import Host
from .instance import Instance
from .mailbox import Mailbox
from .recording.lost_journals import clear_old_journals
from .watching.scanning import work_off_backlog

_SLICE_S = 0.008
_UPKEEP_S = 0.5
_WITH_WATCHER_MS = 250
_FAST_MS = 1
_SLOW_MS = 25
_STAY_FAST_S = 60


class Pump:
    def __init__(self, home: str | None) -> None:
        chosen = home or os.environ.get("MOTION_BROKER_HOME") or "~/.motion-broker"
        root = Path(chosen).expanduser().absolute()
        self._instance = Instance(root)
        self._mailbox = Mailbox(root, self._instance.name)
        try:
            self._host = Host(self._mailbox)
        except BaseException:
            self._instance.release()  # Or the hook's next try would pass for a second Cascadeur.
            raise
        self._drain = Drain(self._host)
        self._busy = False
        self._work_is_left = False
        self._watcher_works = False
        self._upkeep_at = float("-inf")
        self._last_error = ""

        app = QCoreApplication.instance()
        assert app is not None
        self._watcher = QFileSystemWatcher(app)
        self._watcher.directoryChanged.connect(self._on_inbox_change)
        self._timer = QTimer(app)
        self._timer.setTimerType(Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._on_timer)
        self._timer.start(_FAST_MS)
        # Subscribing from the idle callback that made this pump is reported to break the app.
        QTimer.singleShot(0, self._begin)
        app.aboutToQuit.connect(self._stop)
        with suppress(OSError):  # The timer tries again.
            self._upkeep()

    def note_scene_opened(self, scene: object = None, *_more: object) -> None:
        self._host.tabs.note_opened(scene)

    def note_events_work(self) -> None:
        self._host.tabs.hears_saves = True

    def _on_inbox_change(self, _path: str) -> None:
        self._watcher_works = True
        # The timer already serves what is left. Serving here too would give the app no time.
        if not self._work_is_left:
            self._turn(with_upkeep=False)

    def _on_timer(self) -> None:
        self._turn(with_upkeep=True)

    def _begin(self) -> None:
        tabs = self._host.tabs
        for listener in (self.note_scene_opened, tabs.note_file_used, self._note_reopened):
            scene_opened_manager.subscribe(listener)
        scene_saved_manager.subscribe(partial(tabs.note_file_used, is_save=True))
        event_message_manager.subscribe(tabs.note_message)
        clear_old_journals(self._mailbox.home)

    def _note_reopened(self, scene: object = None, *_more: object) -> None:
        note_reopened(self._host.tabs, self._mailbox.home, scene)

    def _turn(self, *, with_upkeep: bool) -> None:
        # Timers keep firing inside a modal dialog, also one that a request has opened.
        if self._busy:
            return
        self._busy = True
        self._work_is_left = False
        try:
            self._host.tabs.forget_reloaded()
            if with_upkeep and time.monotonic() - self._upkeep_at >= _UPKEEP_S:
                with suppress(OSError):
                    self._upkeep()
            self._work_is_left = self._drain.run(_SLICE_S) or work_off_backlog(self._host.tabs)
        except OSError:
            self._upkeep_at = float("-inf")
            self._work_is_left = True
        except BaseException as error:  # noqa: BLE001 - nothing may stop the pump or the app
            if repr(error) != self._last_error:
                self._last_error = repr(error)
                traceback.print_exc()
        finally:
            self._busy = False
        interval_ms = self._interval_ms()
        if self._work_is_left or interval_ms != self._timer.interval():
            self._timer.start(interval_ms)

    def _interval_ms(self) -> int:
        if self._work_is_left:
            return _FAST_MS
        if self._watcher_works:
            return _WITH_WATCHER_MS
        return _FAST_MS if time.monotonic() - self._drain.served_at < _STAY_FAST_S else _SLOW_MS

    def _upkeep(self) -> None:
        """Puts back whatever has been deleted, and keeps the descriptor current."""
        self._upkeep_at = time.monotonic()
        self._instance.relock_if_deleted()
        if not os.path.isdir(self._mailbox.inbox) or not self._watcher.directories():
            self._mailbox.prepare()
            self._watch_inbox()
        self._host.announce(check_file=True)

    def _watch_inbox(self) -> None:
        """The watcher is trusted only once it has reported a change, so make one."""
        self._watcher_works = False
        if watched := self._watcher.directories():
            self._watcher.removePaths(watched)
        self._watcher.addPath(os.path.dirname(self._mailbox.inbox))
        probe = Path(self._mailbox.inbox, "probe.tmp")
        probe.touch()
        probe.unlink()

    def _stop(self) -> None:
        self._busy = True
        self._timer.stop()
        self._host.tabs.forget_all()
        del self._drain
        self._instance.release()
