"""The levers that only look."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from ..geometry import to_euler
from ..model.interpolation import refreshed
from ..studio import studio
from . import inspection
from .lookup import TabKey, find_attribute, find_tab


def _viewing(tab: TabKey, shown: bool, only: int | None = None) -> AbstractContextManager[None]:
    return nullcontext() if shown else refreshed(find_tab(tab).document, only)


class Gauges:
    def value(
        self,
        name: str,
        frame: int,
        data: str = "global_position",
        tab: TabKey = None,
        shown: bool = False,
    ) -> Any:
        """The true value or, with `shown`, the one that a script reads, which may be stale."""
        wound = data == "angles"
        channel = "local_rotation" if wound else data
        attribute = find_attribute(find_tab(tab).document, name, channel)
        with _viewing(tab, shown, frame):
            value = attribute.read(frame)
            if wound:
                return (value if attribute.kind == "angles" else to_euler(value)).tolist()
            return attribute.listed(value)

    def stale_frames(self, tab: TabKey = None) -> list[int]:
        """Those on which a script reads a value that is not the true one."""
        changes = self.changes_since(self.checkpoint(tab), tab, shown=True)
        return sorted({frame for frames in changes.get("objects", {}).values() for frame in frames})

    def dump(
        self, tab: TabKey = None, frames: Sequence[int] = (), shown: bool = False
    ) -> dict[str, Any]:
        with _viewing(tab, shown):
            return inspection.dump(find_tab(tab).document, frames)

    def checkpoint(self, tab: TabKey = None, shown: bool = False) -> inspection.Checkpoint:
        """A copy to keep in a variable, for `changes_since`."""
        with _viewing(tab, shown):
            return inspection.checkpoint(find_tab(tab).document)

    def changes_since(
        self,
        checkpoint: inspection.Checkpoint,
        tab: TabKey = None,
        tolerance: float | None = None,
        shown: bool = False,
    ) -> dict[str, Any]:
        with _viewing(tab, shown):
            return inspection.changes_since(checkpoint, find_tab(tab).document, tolerance)

    def tabs(self) -> list[dict[str, Any]]:
        return [
            {"name": tab.name, "path": tab.path, "active": tab is studio().active}
            | {"frame": tab.frame, "playing": tab is studio().playback.tab, **vars(tab.bounds)}
            for tab in studio().tabs
        ]

    def history(self, tab: TabKey = None, undone: bool = False) -> list[str]:
        """The steps that Undo can take back or, with `undone`, that Redo can bring back."""
        history = find_tab(tab).history
        return [step.label for step in (history.undone if undone else history.done)]

    def log(self) -> list[str]:
        return list(studio().messages)

    def side_effects(self) -> list[dict[str, Any]]:
        return list(studio().side_effects)
