"""One run of playback. The app offers only a toggle, so the playhead is the only evidence."""

import time
import traceback
from collections.abc import Generator
from inspect import GEN_RUNNING, getgeneratorstate
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QCoreApplication, QTimer

from .bounds import read_bounds, write_bounds
from .editing.native import run_action
from .failures import Failure, Refusal
from .frames import STILL_S, is_playing, move_playhead, next_turn, playhead
from .tabs import Tab, Tabs

if TYPE_CHECKING:
    from .host import Host

_TICK_MS = 10
_LONGEST_TICK_S = 0.05
_COASTING_S = 0.06
_STALLED_S = 1.5
_SAMPLES_SHOWN = 60
_FINAL = ("stopped", "failed", "cancelled")


class _GaveUp(Exception):
    """Carries the final status and the reason."""


class Playback:
    def __init__(self, tabs: Tabs, tab: Tab, start: int, end: int) -> None:
        self.stop_requested = False
        self._tabs, self._tab, self._start, self._end = tabs, tab, start, end
        self._began = self._ticked = time.monotonic()
        self._clock = 0.0
        self._samples: list[tuple[float, int]] = []
        self._facts: dict[str, Any] = {
            "scene_id": tab.scene_id,
            "scene_name": tab.name,
            "start_frame": start,
            "end_frame": end,
            "status": "checking",
            "frame_set_calls": 0,
            "native_play_calls": 0,
            "stop_verified": False,
        }
        self._steps = self._run()
        app = QCoreApplication.instance()
        assert app is not None
        self._timer = QTimer(app)
        self._timer.timeout.connect(self._tick)
        self._timer.start(_TICK_MS)
        app.aboutToQuit.connect(self._timer.stop)

    @property
    def is_over(self) -> bool:
        return self.status in _FINAL

    @property
    def status(self) -> str:
        return str(self._facts["status"])

    def describe(self) -> dict[str, Any]:
        count = len(self._samples)
        shown = sorted({i * (count - 1) // (_SAMPLES_SHOWN - 1) for i in range(_SAMPLES_SHOWN)})
        samples = [self._samples[index] for index in shown] if count else []
        listed = [{"elapsed_seconds": at, "frame": frame} for at, frame in samples]
        return {**self._facts, "samples": listed, "sample_count": count}

    def _tick(self) -> None:
        if getgeneratorstate(self._steps) == GEN_RUNNING:
            return  # Timers keep firing inside a modal dialog.
        # While the app is held up its playhead cannot move, so that time does not count.
        now = time.monotonic()
        self._clock += min(now - self._ticked, _LONGEST_TICK_S)
        self._ticked = now
        try:
            next(self._steps)
            return
        except StopIteration:
            self._facts["status"] = "stopped"
        except _GaveUp as reason:
            self._facts["status"], self._facts["error"] = reason.args
        except Failure as closed:
            self._facts.update(status="cancelled", error=closed.message)
        except Exception as error:  # noqa: BLE001 - the run must end, or writes stay refused
            traceback.print_exc()
            self._facts.update(status="failed", error=repr(error))
        self._timer.stop()
        self._timer.deleteLater()

    def _run(self) -> Generator[None, None, None]:
        tabs, tab = self._tabs, self._tab
        if (yield from is_playing(tabs)):
            raise _GaveUp("failed", "The playhead is already moving. Let the artist stop it first.")
        yield from next_turn(tabs, tab)
        if self.stop_requested:
            raise _GaveUp("cancelled", "It was stopped before it began.")
        earlier_tab, earlier = tabs.active, read_bounds(tab.view)
        # Playback keeps within the visible range as well.
        ours = {name: self._start if "first" in name else self._end for name in earlier}
        self._facts.update(initial_frame=playhead(tab), boundary={"before": earlier, "after": ours})
        try:
            write_bounds(tab.view, ours)
            self._facts["frame_set_calls"] += 1
            if not move_playhead(tab, self._start):
                raise _GaveUp("failed", "The playhead did not go to start_frame.")
            tabs.activate(tab)
            yield from self._play()
        finally:
            if tabs.is_open(tab):
                if read_bounds(tab.view) == ours:  # Or else the artist has set their own.
                    write_bounds(tab.view, earlier)
                self._facts["boundary"]["restored"] = read_bounds(tab.view) == earlier
                self._facts["final_frame"] = playhead(tab)
                tabs.hand_back(tab, earlier_tab)

    def _play(self) -> Generator[None, None, None]:
        self._toggle("playing", "play_at")
        frame, seen = self._start, {self._start}
        self._samples.append((self._elapsed(), frame))
        # It is toggled off only just after a move: toggling a paused app would start it.
        while (moved := (yield from self._next_move(frame, _STALLED_S))) is not None:
            is_at_end = moved >= self._end or moved < frame
            seen.add(frame := moved)
            self._samples.append((self._elapsed(), frame))
            if is_at_end or self.stop_requested:
                is_whole = len(seen) >= 3 and max(seen) >= self._end - 1
                self._facts["continuous_playback_observed"] = is_whole
                return (yield from self._stop())
        if len(seen) == 1:
            raise _GaveUp("failed", "Cascadeur did not start playing.")
        raise _GaveUp("cancelled", "Playback was paused in Cascadeur.")

    def _stop(self) -> Generator[None, None, None]:
        # If the artist pressed pause in the same instant, the first toggle started it again.
        for _ in range(2):
            self._toggle("stopping", "stop_at")
            coasted = self._clock + _COASTING_S
            while self._clock < coasted:
                yield from next_turn(self._tabs, self._tab)
            if (yield from self._next_move(playhead(self._tab), STILL_S)) is None:
                self._facts["stop_verified"] = True
                return
        raise _GaveUp("failed", "Cascadeur is still playing. Ask the artist to stop it.")

    def _next_move(self, frame: int, patience_s: float) -> Generator[None, None, int | None]:
        until = self._clock + patience_s
        while self._clock < until:
            yield from next_turn(self._tabs, self._tab)
            self._require_front()
            if (now := playhead(self._tab)) != frame:
                return now
        return None

    def _toggle(self, status: str, stamp: str) -> None:
        self._require_front()
        run_action("Timeline.Play")
        self._facts["native_play_calls"] += 1
        self._facts.update({"status": status, stamp: self._elapsed()})

    def _require_front(self) -> None:
        """The toggle hits whichever tab is in front."""
        if self._tabs.active is not self._tab:
            raise _GaveUp("cancelled", "Another tab came to the front. Select this one to play it.")

    def _elapsed(self) -> float:
        return round(time.monotonic() - self._began, 3)


def playback_of(tab: Tab) -> Playback | None:
    """The tab's latest run."""
    run: Playback | None = tab.state.get("playback")
    return run


def require_no_playback(host: "Host") -> None:
    for tab in host.tabs.open:
        if (run := playback_of(tab)) and not run.is_over:
            raise Refusal(
                "PLAYBACK_ACTIVE",
                f"{tab.name} is playing. Wait for it to end, or call stop_animation with "
                f"scene_id {tab.scene_id}.",
            )
