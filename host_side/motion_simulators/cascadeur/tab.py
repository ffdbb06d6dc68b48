"""An open scene: its document, file, playhead, selection and Undo history."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import disk
from .model import storage
from .model.document import Document, stable_id
from .model.history import History, Step
from .model.interpolation import catch_up
from .model.picture import Camera
from .model.transaction import Transaction
from .process import crash
from .switches import switches

VIEW_MODE, POINT_CONTROLLER_MODE = 0, 2
IMPORT = "Import"
"""The label of an import's Undo step."""
TOOL_OBJECT = stable_id("tool object")
"""The id of something in a selection that is no object of the scene."""


@dataclass
class Bounds:
    first_frame: int
    last_frame: int
    first_visible_frame: int
    last_visible_frame: int

    @property
    def visible(self) -> range:
        return range(self.first_visible_frame, self.last_visible_frame + 1)

    @property
    def playable(self) -> range:
        first = max(self.first_frame, self.first_visible_frame)
        return range(first, max(min(self.last_frame, self.last_visible_frame), first) + 1)


class Tab:
    def __init__(self, name: str, document: Document) -> None:
        self.name, self.path = name, ""
        self.closed = False
        self.just_created = False
        self.just_loaded = False
        self.transaction: Transaction | None = None
        self.camera = Camera()
        self.mirror_plane: Any = None
        self.viewport_mode = POINT_CONTROLLER_MODE
        self.autoposing = False
        self.travels = 0
        """How many steps have been undone or redone."""
        # One wrapper of each `csc` class, so that handles stay identical while the tab lives.
        self.wrappers: dict[type, Any] = {}
        self.show(document)

    def show(self, document: Document) -> None:
        self._document = document
        self.history = History()
        self._frame = 0
        self.mesh_frame: int | None = None
        """The frame that the mesh shows for the rest of a turn in which the playhead has moved."""
        self.selection: tuple[str, ...] = ()
        self.selected_span: tuple[tuple[str, ...], range] = (), range(0)
        """On the timeline: the tracks' ids, and the frames."""
        last = document.count - 1 if switches["bounds"] == "clip" else 100
        self.bounds = Bounds(0, last, 0, last)

    @property
    def alive(self) -> "Tab":
        if self.closed:
            crash("a closed tab was used")
        return self

    @property
    def document(self) -> Document:
        if self.closed:
            crash("a closed tab was used")
        return self._document

    @property
    def frame(self) -> int:
        return self._frame

    @frame.setter
    def frame(self, frame: int) -> None:
        self._frame = frame
        if self.transaction:
            self.transaction.playhead = frame
        else:
            catch_up(self._document, frame)

    @property
    def clamped_frame(self) -> int:
        return min(max(self.frame, 0), self.document.count - 1)

    def close(self) -> None:
        if any(step.label == IMPORT for step in self.history.undone):
            crash("a tab was closed after an import was undone")
        self.show(Document(1))
        self.closed = True

    def record(self, step: Step) -> None:
        if switches["history"] == "vanishes":
            self.history = History()
        else:
            self.history.push(step)

    def change(self, label: str, name: str, value: object) -> None:
        """Move the playhead or the selection, which shares the Undo history with edits."""
        before = getattr(self.alive, name)
        setattr(self, name, value)
        if before != value and switches["playhead_history"] == "yes":
            self.record(Step(label, [(self, name, (before, value))]))

    def save(self, path: str) -> None:
        view = {"frame": self.frame, "bounds": vars(self.bounds)}
        storage.save(self.document, view, path)
        disk.wrote(path)
        self.bind(path)

    def load(self, path: str, document: Document, view: dict[str, Any]) -> None:
        self.show(document)
        self.frame, self.bounds = view["frame"], Bounds(**view["bounds"])
        self.bind(path)

    def bind(self, path: str) -> None:
        self.name, self.path = Path(path).name, Path(path).as_posix()
