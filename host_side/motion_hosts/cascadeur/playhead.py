"""Reading, moving and watching a tab's playhead."""

import time
from collections.abc import Generator

from .tab import Tab
from .tabs import Tabs

STILL_S = 0.3
"""A playhead that stays put for this long is not playing. The app has no query for that."""


def playhead(tab: Tab) -> int:
    """Where the playhead really is, which can be past the stored frames."""
    return int(tab.scene.get_current_frame(False))


def move_playhead(tab: Tab, frame: int) -> bool:
    """True if the playhead is at `frame` afterwards."""
    if playhead(tab) != frame:
        tab.scene.set_current_frame(frame)
    if playhead(tab) != frame:
        # That call is reported to take effect late, and on 2025.3 only a session's worked.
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
    # Look once more after the time is up, in case the app itself was held up until then.
    is_last_look = False
    while not is_last_look:
        is_last_look = time.monotonic() > until
        yield
        if not tabs.is_open(tab):
            return False
        if playhead(tab) != first:
            return True
    return False
