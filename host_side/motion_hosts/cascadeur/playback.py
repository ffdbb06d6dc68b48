"""Playing a range once. The app offers only a toggle, so the playhead is the only evidence."""

from collections.abc import Generator

from .bounds import Bounds, read_bounds, write_bounds
from .failures import Refusal
from .native import run_action
from .playback_run import EndedEarly, PlaybackRun, Status
from .playhead import STILL_S, is_playing, move_playhead, playhead
from .tab import Tab
from .tabs import Tabs

_COASTING_S = 0.06
"""How long the playhead may still move after the toggle."""
_STALLED_S = 1.5


def start_playback(tabs: Tabs, tab: Tab, start: int, end: int) -> PlaybackRun:
    tab.playback = run = PlaybackRun(
        {
            "scene_id": tab.scene_id,
            "scene_name": tab.name,
            "start_frame": start,
            "end_frame": end,
            "frame_set_calls": 0,
            "native_play_calls": 0,
            "stop_verified": False,
        }
    )
    run.start(_Player(run, tabs, tab, start, end).steps())
    return run


def require_no_playback(tabs: Tabs) -> None:
    for tab in tabs.open:
        if tab.playback and not tab.playback.is_over:
            raise Refusal(
                "PLAYBACK_ACTIVE",
                f"{tab.name} is playing. Wait for it to end, or call stop_animation with "
                f"scene_id {tab.scene_id}.",
            )


class _Player:
    def __init__(self, run: PlaybackRun, tabs: Tabs, tab: Tab, start: int, end: int) -> None:
        self._run, self._tabs, self._tab = run, tabs, tab
        self._start, self._end = start, end

    def steps(self) -> Generator[None, None, None]:
        tabs, tab = self._tabs, self._tab
        if (yield from is_playing(tabs)):
            raise EndedEarly(
                "failed", "The playhead is already moving. Let the artist stop it first."
            )
        yield from tabs.next_turn(tab)
        if self._run.stop_requested:
            raise EndedEarly("cancelled", "It was stopped before it began.")
        earlier_tab, earlier = tabs.active, read_bounds(tab.view)
        # Playback keeps within the visible range as well.
        ours = Bounds(self._start, self._end, self._start, self._end)
        boundary = {"before": earlier._asdict(), "after": ours._asdict()}
        self._run.facts.update(initial_frame=playhead(tab), boundary=boundary)
        try:
            write_bounds(tab.view, ours)
            self._run.facts["frame_set_calls"] += 1
            if not move_playhead(tab, self._start):
                raise EndedEarly("failed", "The playhead did not go to start_frame.")
            tabs.activate(tab)
            yield from self._play()
        finally:
            if tabs.is_open(tab):
                if read_bounds(tab.view) == ours:  # Otherwise the artist has changed them.
                    write_bounds(tab.view, earlier)
                self._run.facts["boundary"]["restored"] = read_bounds(tab.view) == earlier
                self._run.facts["final_frame"] = playhead(tab)
                tabs.restore_front(tab, earlier_tab)

    def _play(self) -> Generator[None, None, None]:
        self._toggle("playing", "play_at")
        frame, seen = self._start, {self._start}
        self._run.note_frame(frame)
        # It is toggled off only just after a move: toggling a paused app would start it.
        while (moved := (yield from self._next_move(frame, _STALLED_S))) is not None:
            is_at_end = moved >= self._end or moved < frame
            seen.add(frame := moved)
            self._run.note_frame(frame)
            if is_at_end or self._run.stop_requested:
                is_whole = len(seen) >= 3 and max(seen) >= self._end - 1
                self._run.facts["continuous_playback_observed"] = is_whole
                return (yield from self._stop())
        if len(seen) == 1:
            raise EndedEarly("failed", "Cascadeur did not start playing.")
        raise EndedEarly("cancelled", "Playback was paused in Cascadeur.")

    def _stop(self) -> Generator[None, None, None]:
        # If the artist pressed pause in the same instant, the first toggle started it again.
        for _ in range(2):
            self._toggle("stopping", "stop_at")
            coasted = self._run.clock + _COASTING_S
            while self._run.clock < coasted:
                yield from self._tabs.next_turn(self._tab)
            if (yield from self._next_move(playhead(self._tab), STILL_S)) is None:
                self._run.facts["stop_verified"] = True
                return
        raise EndedEarly("failed", "Cascadeur is still playing. Ask the artist to stop it.")

    def _next_move(self, frame: int, patience_s: float) -> Generator[None, None, int | None]:
        until = self._run.clock + patience_s
        while self._run.clock < until:
            yield from self._tabs.next_turn(self._tab)
            self._require_front()
            if (now := playhead(self._tab)) != frame:
                return now
        return None

    def _toggle(self, status: Status, time_field: str) -> None:
        self._require_front()
        run_action("Timeline.Play")
        self._run.facts["native_play_calls"] += 1
        self._run.status, self._run.facts[time_field] = status, self._run.elapsed()

    def _require_front(self) -> None:
        """The toggle acts on whichever tab is in front."""
        if self._tabs.active is not self._tab:
            raise EndedEarly(
                "cancelled", "Another tab came to the front. Select this one to play it."
            )
