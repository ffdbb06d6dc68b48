"""The open tabs, kept in step with the app's."""

from collections.abc import Generator
from typing import Any, NamedTuple

import csc

from .failures import Failure, Refusal
from .native import PEEK_LABEL
from .recording.capture import Capture
from .tab import Tab


class AsOpened(NamedTuple):
    """A scene as its file had it, where work that was lost in a crash would change it."""

    scene: Any
    files: dict[str, str | None]
    """Its path and checksum."""
    frame_count: int
    captures: dict[tuple[str, str], Capture]
    """By the lost journal's id and the subject's layout."""


class Tabs:
    def __init__(self) -> None:
        self.open: list[Tab] = []
        self.active: Tab | None = None
        self.hears_saves = False
        """Whether the app's events reach us, so that the artist's Save can be told apart."""
        self.peek_is_a_step = False
        """Whether the app has logged an aborted transaction of ours as an Undo step."""
        self.as_opened: list[AsOpened] = []
        self._opened: list[object] = []
        self._stray_undos = 0
        """Logged since the last refresh, in tabs that it did not know."""

    def refresh(self) -> bool:
        """Catch up with the app. True if a tab came, went or moved to the front."""
        manager = csc.app.get_application().get_scene_manager()
        before = (self.open, self.active)
        self._set_open([self._tab_of(view) for view in manager.scenes()])
        self._stray_undos, current = 0, manager.current_scene()
        self.active = next((tab for tab in self.open if tab.view == current), None)
        return before != (self.open, self.active)

    def note_opened(self, scene: object) -> None:
        """For the app's event. It may come in the middle of a request, so it is only noted."""
        self._opened.append(scene)

    def forget_reloaded(self) -> None:
        """Opening a file can fill an existing tab, which then needs a new scene_id.

        So does opening the tab's own file, unless no call has used the tab yet: the event may be
        that of our own load. If an event names no tab, only a new path can tell.
        """
        opened, self._opened = self._opened, []
        if not opened:
            return
        self.refresh()
        named = [tab for tab in self.open if tab.scene in opened]
        reloaded = [tab for tab in named if tab.was_used]
        reloaded += [tab for tab in named or self.open if tab.view.get_path_name() != tab.path]
        self._set_open([tab for tab in self.open if tab not in reloaded])

    def note_file_used(self, scene: object = None, *_more: object, is_save: bool = False) -> None:
        """For the app's events: this scene has just been read from its file, or written to it."""
        for tab in self.open:
            if tab.scene == scene and not tab.is_saving and _still_shows_its_scene(tab):
                tab.remember_file(path := tab.view.get_path_name())
                if is_save and path:
                    tab.note_saved(path, tab.checksums[path])

    def note_message(self, scene: object, message: str, *_more: object) -> None:
        """For the app's log, which has a line for each step, Undo and Redo."""
        if "command" not in message.lower():
            return
        if f"Command: motion-broker: {PEEK_LABEL}" in message:
            self.peek_is_a_step = True
            return
        travel = ("'Undo' of" in message) - ("'Redo' of" in message)
        tabs = [tab for tab in self.open if tab.scene == scene]
        if travel > 0 and not tabs:
            self._stray_undos += 1
        for tab in tabs:
            tab.redo_steps = max(tab.redo_steps + travel, 0) if travel else 0
            if "motion-broker: " not in message:
                tab.watch.note_step()
                tab.last_written = None

    def forget_all(self) -> None:
        """At exit: scene wrappers must go before the app destroys its model."""
        self._set_open([])
        self._opened.clear()
        self.as_opened.clear()
        self.active = None

    def is_open(self, tab: Tab) -> bool:
        """Ask this first on a later turn: any other use of a closed tab crashes the app."""
        if tab in self.open:  # After `forget_all` the app must not be asked again.
            self.refresh()
        return tab in self.open

    def next_turn(self, tab: Tab) -> Generator[None, None, None]:
        """Give the app's event loop a turn, and fail if the tab was closed in it."""
        yield
        if not self.is_open(tab):
            raise Failure("failed", "SCENE_MISMATCH", "The tab was closed during the call.")

    def create(self) -> Tab:
        """An empty one, in the background. Use it only from the next turn on."""
        view = csc.app.get_application().get_scene_manager().create_application_scene()
        self.refresh()
        [tab] = (tab for tab in self.open if tab.view == view)
        return tab

    def close_blank(self, tab: Tab) -> bool:
        """Close one that was never saved, and say whether it is gone. The front one would crash."""
        if self.is_open(tab) and self.active is not tab and not tab.view.get_path_name():
            csc.app.get_application().get_scene_manager().remove_application_scene(tab.view)
        return not self.is_open(tab)

    def activate(self, tab: Tab) -> bool:
        """Put a tab in front, and say whether it is. In a later turn, it may no longer be."""
        if self.is_open(tab) and self.active is not tab:
            csc.app.get_application().get_scene_manager().set_current_scene(tab.view)
            self.refresh()
        return self.active is tab

    def restore_front(self, ours: Tab, earlier: Tab | None) -> None:
        """Put `earlier` in front again, unless the artist has since left `ours` for another."""
        self.refresh()
        if earlier is not None and self.active is ours:
            self.activate(earlier)

    def describe(self) -> list[dict[str, Any]]:
        for tab in self.open:
            tab.path = tab.view.get_path_name()
        return [
            {"scene_id": t.scene_id, "name": t.name, "path": t.path, "active": t is self.active}
            for t in self.open
        ]

    def find(self, scene_id: str | None, name: str | None) -> Tab:
        if scene_id is None and name is None:
            if self.active is None:
                raise Refusal("NO_SCENE", "Cascadeur has no scene open. Open one, then call again.")
            return self.active
        matches = [
            tab
            for tab in self.open
            if scene_id in (None, tab.scene_id) and (name is None or name == tab.name)
        ]
        if len(matches) == 1:
            return matches[0]
        listed = ", ".join(f"{tab.name} (scene_id {tab.scene_id})" for tab in matches or self.open)
        if matches:
            raise Refusal(
                "AMBIGUOUS_SCENE", f"Several tabs are called {name}: {listed}. Pass one's scene_id."
            )
        asked = " and ".join(
            filter(None, (name and f"the name {name}", scene_id and "that scene_id"))
        )
        raise Refusal("SCENE_MISMATCH", f"No open tab has {asked}. Use one of: {listed or 'none'}.")

    def _set_open(self, tabs: list[Tab]) -> None:
        """A closed tab lingers until a full garbage collection, so its journal is freed here."""
        for tab in self.open:
            if tab not in tabs:
                tab.drop_journal()
        self.open = tabs

    def _tab_of(self, view: Any) -> Tab:
        for tab in self.open:
            is_same = tab.view == view and _still_shows_its_scene(tab)
            if is_same and (tab.scratch is None or tab.scratch.covers(view.get_path_name())):
                return tab
        return Tab(view, view.domain_scene(), view.get_path_name(), redo_steps=self._stray_undos)


def _still_shows_its_scene(tab: Tab) -> bool:
    """A closed tab's wrapper can equal a new tab's; only `domain_scene` is safe to ask it."""
    try:
        return bool(tab.view.domain_scene() == tab.scene)
    except RuntimeError:
        return False
