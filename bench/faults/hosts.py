"""What the simulated apps of a run share: restarts, and their own account of what they applied."""

import json
import os
import random
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from bench.faults import witness
from bench.faults.record import Applied, Cell
from bench.harness.simulator import Simulator
from bench.harness.studio import Studio

Call = tuple[str, dict[str, Any]]
Ask = Callable[..., dict[str, Any] | None]
"""Makes one read, and gives its result if it completed."""

_launching = threading.Lock()


@dataclass
class View:
    """What an agent knows of a scene."""

    scene_id: str
    place: str
    layers: dict[str, str]
    """How a call names each layer."""
    listed: list[str] = field(default_factory=list)
    """The layers that were shown whole."""


class Host(ABC):
    """An app that can be killed and started again.

    It reports each write into a pipe, which neither a kill nor a full disk can spoil.
    """

    small_read: ClassVar[str]
    edit_kinds: ClassVar[dict[str, int]]
    """Each with its weight."""

    def __init__(self, studio: Studio, index: int) -> None:
        self.studio = studio
        self.index = index
        self.applied: list[Applied] = []
        self.launches = 1
        self.is_restarting = False
        self.in_use = threading.Lock()
        """Held by whoever uses the control line, or stops the process."""
        self.outputs = studio.root / f"{type(self).__name__}-{index}"
        self.outputs.mkdir()
        self._journal = self.outputs.with_suffix(".journal")
        os.mkfifo(self._journal)
        self._pipe = os.open(self._journal, os.O_RDWR)
        self._lines: list[bytes] = []
        self._reader = threading.Thread(target=self._read_journal, daemon=True)
        self._reader.start()
        self.simulator = self._launch()
        self.name = self.simulator.host

    def restart(self) -> None:
        self.is_restarting = True
        self.simulator.kill()
        self.simulator = self._launch()
        self.launches += 1
        self.is_restarting = False

    def has_died_since(self, launches: int) -> bool:
        return self.is_restarting or self.launches != launches

    def close_journal(self) -> None:
        os.write(self._pipe, b"\n")
        self._reader.join()
        for place, layer, part, old, new, by_artist, at in map(json.loads, self._lines):
            values = self.value_of(layer, old), self.value_of(layer, new)
            self.applied.append(Applied(Cell(place, layer, part), *values, by_artist, at))

    def _launch(self) -> Simulator:
        with _launching:
            self.studio.environ[witness.VARIABLE] = str(self._journal)
            return self.launch()

    def _read_journal(self) -> None:
        with open(self._pipe, "rb") as lines:
            while line := lines.readline().strip():
                self._lines.append(line)

    @abstractmethod
    def launch(self) -> Simulator: ...

    @abstractmethod
    def value_of(self, layer: str, reported: Any) -> Hashable:
        """A value from the witness, as `edit` gives it."""

    # An agent's side

    @abstractmethod
    def look(self, ask: Ask, list_hosts: Ask) -> View | None: ...

    @abstractmethod
    def read(self, ask: Ask, view: View, layer: str) -> bool:
        """Whether it surely showed that layer."""

    @abstractmethod
    def edit(
        self, kind: str, number: int, view: View, chance: random.Random
    ) -> tuple[Call, dict[Cell, Hashable]]: ...

    @abstractmethod
    def file(self, agent: int, number: int, chance: random.Random) -> tuple[Call, Path | None]:
        """A save, render or export, and its file if only this agent writes that."""

    def shared_files(self) -> list[Path]:
        return []

    # The artist's side

    @abstractmethod
    def switch_scene(self, chance: random.Random) -> None: ...

    @abstractmethod
    def change(self, number: int, chance: random.Random) -> Callable[[], object]:
        """Gives the artist's Undo."""

    @abstractmethod
    def delete(self, chance: random.Random) -> None: ...

    @abstractmethod
    def lock(self, chance: random.Random) -> tuple[str, str, Callable[[], object]]:
        """Gives the place, the layer, and how to unlock it."""

    @abstractmethod
    def save(self) -> None: ...

    @abstractmethod
    def limit_disk(self, free: int | None) -> None:
        """Of the folder that agents write files to."""
