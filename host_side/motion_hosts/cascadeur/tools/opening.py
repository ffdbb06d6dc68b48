"""Opening a scene file, always in a tab of its own."""

from collections.abc import Generator

import csc

from ..checksums import sha256_if_readable
from ..context import AppContext
from ..editing.lost_work import has_lost_work
from ..failures import Failure, Refusal
from ..frames import frame_count
from ..playback import require_no_playback
from ..playhead import is_playing
from ..registry import app_handler
from ..replies import Result
from ..tab import Tab
from ..tabs import Tabs


@app_handler
def open_scene(
    context: AppContext, path: str, activate: bool, again: bool
) -> Generator[None, None, Result]:
    tabs = context.tabs
    require_no_playback(tabs)
    tabs.refresh()
    showing = [] if again else [tab for tab in tabs.open if tab.shows(path)]
    # A file that has changed since may be damaged, and only loading it can tell.
    on_disk = sha256_if_readable(path) if showing else None
    tab = next((tab for tab in showing if tab.checksum_known_for(path) == on_disk), None)
    was_open = tab is not None
    if tab is None:
        # Loading during playback is reported to crash the app.
        if (yield from is_playing(tabs)):
            raise Refusal("PLAYBACK_ACTIVE", "The artist is playing a scene. Call again after.")
        tab = yield from _load(tabs, path)
    if activate:
        tabs.activate(tab)
        yield
    if not tabs.is_open(tab):
        raise Failure("failed", "SCENE_MISMATCH", "The tab was closed during the call.")
    context.opened = tab
    note = "Pass this scene_id in later calls."
    if was_open:
        note = "This is the tab as it is now, with any unsaved edits. Pass `again` for the file."
    elif showing:
        note = f"The file has changed since it was opened, so this is a new tab. {note}"
    if has_lost_work(context.in_tab(tab)):
        note += " A crash took unsaved edits of this file: call get_recovery_status."
    return {
        "scene_id": tab.scene_id,
        "scene_name": tab.name,
        "path": tab.view.get_path_name(),
        "already_open": was_open,
        "active": tabs.active is tab,
        "frame_count": frame_count(tab.scene),
        "note": note,
    }


def _load(tabs: Tabs, path: str) -> Generator[None, None, Tab]:
    """Creating, loading and the first edit each need a turn of their own, or the app crashes."""
    app = csc.app.get_application()
    earlier = tabs.active
    before = list(tabs.open)
    blank = tabs.create()
    yield
    cause = "It may be damaged, or come from a newer Cascadeur"
    if any(tab.shows(path) for tab in before if tabs.is_open(tab)):
        cause += ". Or the app may only have shown the tab that has it open. Open a copy"
    # The load may fill whichever tab is in front, so that must be the blank one in this turn.
    if not tabs.activate(blank):
        cause = "A new tab could not be put in front"
    else:
        try:
            app.get_data_source_manager().load_scene(path)
        except RuntimeError as error:
            cause = str(error)
    tabs.refresh()
    loaded = next((tab for tab in tabs.open if tab not in before and tab.shows(path)), None)
    if loaded is not None:
        # So that `scene_opened`, whenever it fires, does not take this for the artist's reload.
        loaded.path = loaded.view.get_path_name()
        loaded.remember_file(loaded.path)
    if (front := earlier or loaded) is not None:
        tabs.activate(front)
    yield
    left_no_tab = loaded is blank or tabs.close_blank(blank)
    if loaded is None:
        message = f"Cascadeur did not open {path}. {cause}."
        raise Failure("rolled_back" if left_no_tab else "failed", "OPEN_FAILED", message)
    return loaded
