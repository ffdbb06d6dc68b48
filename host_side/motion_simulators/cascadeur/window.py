"""What the app's window does between calls: playback, repaints and modal dialogs."""

import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEventLoop, QTimer, QTimerEvent

from .model.picture import draw_png
from .process import gate
from .switches import switches
from .tab import POINT_CONTROLLER_MODE, VIEW_MODE, Tab

_REPAINT_MS = {"quick": 30, "slow": 1500}
_FILE_WRITE_MS = 10
_LONGEST_MS = 2**31 - 1


def timer(milliseconds: int, action: Callable[[], object], *, once: bool = False) -> QTimer:
    made = QTimer()
    made.setInterval(milliseconds)
    made.setSingleShot(once)
    made.timeout.connect(action)
    return made


class Playback:
    def __init__(self) -> None:
        self.tab: Tab | None = None
        self._timer = timer(8, self._advance)
        self._started_at, self._started_from = 0.0, 0

    def start(self, tab: Tab) -> None:
        playable = tab.bounds.playable
        self.tab, self._started_at = tab, time.monotonic()
        self._started_from = tab.frame if tab.frame in playable else playable.start
        self._timer.start()

    def stop(self) -> None:
        self.tab = None
        self._timer.stop()

    def _advance(self) -> None:
        if self.tab:
            playable = self.tab.bounds.playable
            seconds = time.monotonic() - self._started_at
            frame = self._started_from + int(seconds * self.tab.document.fps)
            self.tab.frame = playable[(frame - playable.start) % len(playable)]


class Window:
    def __init__(self, active: Callable[[], Tab | None], log: Callable[[Tab, str], None]) -> None:
        self.viewport_mode = POINT_CONTROLLER_MODE
        self.modals = 0
        self._minimised = False
        self._active, self._log = active, log
        self._captures: list[tuple[Tab, tuple[int, int], Path, int | None]] = []
        self._repaint_timer = timer(0, self._repaint, once=True)

    def mode_holder(self, tab: Tab) -> "Window | Tab":
        """Whichever has the `viewport_mode` that applies to the tab."""
        return tab if switches["viewport_mode"] == "per_tab" else self

    def minimise(self, minimised: bool) -> None:
        self._minimised = minimised
        self._schedule()

    def capture(self, tab: Tab, size: tuple[int, int], path: Path) -> None:
        stale = switches["same_turn_capture"] == "stale_mesh"
        self._captures.append((tab, size, path, tab.mesh_frame if stale else None))
        self._schedule()

    def modal(self, seconds: float) -> None:
        """Run a nested event loop, in which scripts' timers fire even inside their own handler."""
        application = QCoreApplication.instance()
        assert application

        def fire_timers() -> None:
            # Qt itself holds back a timer whose handler is still running.
            for running in application.findChildren(QTimer):
                if running.isActive():
                    application.sendEvent(running, QTimerEvent(running.timerId()))

        loop = QEventLoop()
        timers = timer(round(min(seconds * 1000, _LONGEST_MS)), loop.quit), timer(10, fire_timers)
        for each in timers:
            each.start()
        self.modals += 1
        with gate.acting(artist=False):
            loop.exec()
        self.modals -= 1
        for each in timers:
            each.stop()

    def _schedule(self) -> None:
        if not self._repaint_timer.isActive():
            self._repaint_timer.start(_REPAINT_MS[switches["repaint"]])

    def _repaint(self) -> None:
        while self._captures and not self._minimised:
            tab, size, path, mesh_frame = self._captures.pop(0)
            if switches["background_capture"] == "active_tab":
                tab = self._active() or tab
            if not tab.closed:
                controllers = self.mode_holder(tab).viewport_mode != VIEW_MODE
                label = tab.clamped_frame
                frame = label if mesh_frame is None else min(mesh_frame, tab.document.count - 1)
                png = draw_png(tab.document, frame, label, tab.camera, size, controllers)
                self._write_slowly(tab, path, png)

    def _write_slowly(self, tab: Tab, path: Path, png: bytes) -> None:
        """The file is there before it is whole."""
        try:
            with path.open("wb", buffering=0) as file:
                file.write(png[: len(png) // 2])
                time.sleep(_FILE_WRITE_MS / 1000)
                file.write(png[len(png) // 2 :])
        except OSError as error:
            self._log(tab, f"Saving image failed: {error}")
