"""One run of play_animation, which goes on after its request: its timer, status and report.

checking -> playing -> stopping -> stopped
any of the first three -> failed, or cancelled
"""

import time
import traceback
from collections.abc import Generator
from inspect import GEN_RUNNING, getgeneratorstate
from typing import Any, Literal

from PySide6.QtCore import QCoreApplication, QTimer

from .failures import Failure

Status = Literal["checking", "playing", "stopping", "stopped", "failed", "cancelled"]

_TICK_MS = 10
_LONGEST_TICK_S = 0.05
_SAMPLES_SHOWN = 60


class EndedEarly(Exception):
    def __init__(self, status: Status, reason: str) -> None:
        super().__init__(reason)
        self.status = status
        self.reason = reason


class PlaybackRun:
    def __init__(self, facts: dict[str, Any]) -> None:
        self.status: Status = "checking"
        self.stop_requested = False
        self.facts = facts
        """Further fields of the report."""
        self.clock = 0.0
        """Seconds so far, less those in which the app was held up and its playhead with it."""
        self._began = self._ticked = time.monotonic()
        self._samples: list[tuple[float, int]] = []

    def start(self, steps: Generator[None, None, None]) -> None:
        """Take one step at each tick of a timer, until they end."""
        self._steps = steps
        app = QCoreApplication.instance()
        assert app is not None
        self._timer = QTimer(app)
        self._timer.timeout.connect(self._tick)
        self._timer.start(_TICK_MS)
        app.aboutToQuit.connect(self._timer.stop)

    @property
    def is_over(self) -> bool:
        return self.status in ("stopped", "failed", "cancelled")

    def elapsed(self) -> float:
        return round(time.monotonic() - self._began, 3)

    def note_frame(self, frame: int) -> None:
        self._samples.append((self.elapsed(), frame))

    def describe(self) -> dict[str, Any]:
        count = len(self._samples)
        shown = sorted({i * (count - 1) // (_SAMPLES_SHOWN - 1) for i in range(_SAMPLES_SHOWN)})
        samples = [self._samples[index] for index in shown] if count else []
        listed = [{"elapsed_seconds": at, "frame": frame} for at, frame in samples]
        return {"status": self.status, **self.facts, "samples": listed, "sample_count": count}

    def _tick(self) -> None:
        if getgeneratorstate(self._steps) == GEN_RUNNING:
            return  # Timers keep firing inside a modal dialog.
        now = time.monotonic()
        self.clock += min(now - self._ticked, _LONGEST_TICK_S)
        self._ticked = now
        try:
            next(self._steps)
            return
        except StopIteration:
            self.status = "stopped"
        except EndedEarly as end:
            self.status, self.facts["error"] = end.status, end.reason
        except Failure as tab_closed:
            self.status, self.facts["error"] = "cancelled", tab_closed.message
        except Exception as error:  # noqa: BLE001 - the run must end, or writes stay refused
            traceback.print_exc()
            self.status, self.facts["error"] = "failed", repr(error)
        self._timer.stop()
        self._timer.deleteLater()
