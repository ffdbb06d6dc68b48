"""Starting and stopping playback."""

from collections.abc import Generator

from ..failures import Refusal
from ..frames import next_turn, stored_frame
from ..playback import Playback, playback_of, require_no_playback
from ..registry import Call, Result, handler, write_guard


@write_guard("stop_animation")
def wait_for_playback(call: Call) -> None:
    """On every tab: an edit may need to put its own in front."""
    require_no_playback(call.host)


@handler
def play_animation(call: Call, start_frame: int, end_frame: int) -> Result:
    stored_frame(call.tab.scene, end_frame)
    run = call.tab.state["playback"] = Playback(call.host.tabs, call.tab, start_frame, end_frame)
    return run.describe()


@handler
def stop_animation(call: Call) -> Generator[None, None, Result]:
    """Waits for the final status; each stage of a run has its own time limit."""
    run = playback_of(call.tab)
    if run is None:
        raise Refusal(
            "NO_OWNED_PLAYBACK",
            f"play_animation has not played {call.tab.name}. Playback that the artist started is "
            "theirs to stop.",
        )
    run.stop_requested = True
    while not run.is_over:
        yield from next_turn(call.host.tabs, call.tab)
    return run.describe()
