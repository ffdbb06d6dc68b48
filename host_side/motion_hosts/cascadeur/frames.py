"""Frame numbers and the playhead."""

import time
from collections.abc import Generator
from typing import Any

from .failures import Failure, Refusal
from .tabs import Tab, Tabs

STILL_S = 0.3
"""A playhead that stays put for this long is not playing. The app has no query for that."""


def frame_count(scene: Any) -> int:
    return int(scene.data_viewer().get_animation_size())


def stored_frame(scene: Any, frame: int | None) -> int:
    """A frame that holds data, the playhead by default. Keying any other aborts the app."""
    if frame is None:
        return int(scene.get_current_frame())
    count = frame_count(scene)
    if frame >= count:
        raise Refusal(
            "FRAME_OUT_OF_RANGE",
            f"Frame {frame} is not stored. Use a `frame` from 0 to {count - 1}, or call "
            "extend_timeline first.",
        )
    return frame


def playhead(tab: Tab) -> int:
    """Where the playhead really is, which can be past the stored frames."""
    return int(tab.scene.get_current_frame(False))


def next_turn(tabs: Tabs, tab: Tab) -> Generator[None, None, None]:
    yield
    if not tabs.is_open(tab):
        raise Failure("failed", "SCENE_MISMATCH", "The tab was closed during the call.")


def move_playhead(tab: Tab, frame: int) -> bool:
    """True if the playhead is at `frame` afterwards."""
    if playhead(tab) != frame:
        tab.scene.set_current_frame(frame)
    if playhead(tab) != frame:
        # One report has that apply only after the script, and on 2025.3 only a session worked.
        tab.scene.modify_with_session(
            "motion-broker: Move playhead", lambda *handles: handles[3].set_current_frame(frame)
        )
    return playhead(tab) == frame


def is_playing(tabs: Tabs) -> Generator[None, None, bool]:
    """Watch the front tab's playhead for a moment."""
    tabs.refresh()
    if (tab := tabs.active) is None:
        return False
    first, until = playhead(tab), time.monotonic() + STILL_S
    # A turn is owed after the time is up, in case the app itself was held up meanwhile.
    for is_late in iter(lambda: time.monotonic() > until, None):
        yield
        if not tabs.is_open(tab):
            return False
        if playhead(tab) != first:
            return True
        if is_late:
            break
    return False
