"""Starting and stopping playback."""

from collections.abc import Generator

from ..context import TabContext
from ..failures import Refusal
from ..frames import stored_frame
from ..playback import require_no_playback, start_playback
from ..registry import handler, write_guard
from ..replies import Result


@write_guard("stop_animation")
def refuse_during_playback(context: TabContext) -> None:
    """On every tab: an edit may need to put its own in front."""
    require_no_playback(context.tabs)


@handler
def play_animation(context: TabContext, start_frame: int, end_frame: int) -> Result:
    stored_frame(context.tab.scene, end_frame)
    return start_playback(context.tabs, context.tab, start_frame, end_frame).describe()


@handler
def stop_animation(context: TabContext) -> Generator[None, None, Result]:
    """Waits for the final status; each stage of a run has its own time limit."""
    run = context.tab.playback
    if run is None:
        raise Refusal(
            "NO_OWNED_PLAYBACK",
            f"play_animation has not played {context.tab.name}. Playback that the artist started "
            "is theirs to stop.",
        )
    run.stop_requested = True
    while not run.is_over:
        yield from context.tabs.next_turn(context.tab)
    return run.describe()
