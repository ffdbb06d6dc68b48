"""The simulated apps of a run, and their own account of what they applied."""

import json
import os
import random
import threading
from abc import ABC, abstractmethod
from typing import Any

from bench.faults.checker import Applied
from bench.harness.simulator import Simulator
from bench.harness.studio import Studio


class Host(ABC):
    """An app that can be killed and started again.

    It reports each edit into a pipe, which neither a kill nor a full disk can spoil.
    """

    read: str
    """A small read, which tells an agent the scene."""
    needs_paths = False
    """Whether `place_in` needs the answer of `list_hosts`."""

    def __init__(self, studio: Studio, index: int) -> None:
        self.studio = studio
        self.index = index
        self.applied: list[Applied] = []
        self.launches = 1
        self.is_restarting = False
        self.journal = studio.root / f"{type(self).__name__}-{index}.journal"
        os.mkfifo(self.journal)
        self._pipe = os.open(self.journal, os.O_RDWR)
        self._reader = threading.Thread(target=self._read_journal, daemon=True)
        self._reader.start()
        self.simulator = self.launch()
        self.name = self.simulator.host

    def restart(self) -> None:
        self.is_restarting = True
        self.simulator.kill()
        self.simulator = self.launch()
        self.launches += 1
        self.is_restarting = False

    def has_died_since(self, launches: int) -> bool:
        return self.is_restarting or self.launches != launches

    def close_journal(self) -> None:
        os.write(self._pipe, b"\n")
        self._reader.join()

    def _read_journal(self) -> None:
        with open(self._pipe, "rb") as lines:
            while line := lines.readline().strip():
                self.applied += self.parse(json.loads(line))

    @abstractmethod
    def launch(self) -> Simulator: ...

    @abstractmethod
    def edit(self, number: int) -> tuple[str, dict[str, Any]]: ...

    @abstractmethod
    def parse(self, line: Any) -> list[Applied]: ...

    @abstractmethod
    def place_in(self, read: dict[str, Any], hosts: list[dict[str, Any]]) -> str | None:
        """The journal's name for the scene that a read saw."""

    @abstractmethod
    def switch_scene(self, chance: random.Random) -> None: ...


class CavalryHost(Host):
    read = "cavalry_get_scene"
    _NAME_THE_COMP = "api.rename(api.getActiveComp(), api.uuid())"

    def launch(self) -> Simulator:
        route = ["--no-resident"] if self.index % 2 else []
        simulator = self.studio.cavalry(*route, port=self.studio.ports[self.index], tick_ms=10)
        simulator.artist(self._NAME_THE_COMP)
        return simulator

    def edit(self, number: int) -> tuple[str, dict[str, Any]]:
        code = (
            f"const comp = api.getActiveComp(); api.set(comp, {{endFrame: {number + 1}}});"
            f"const line = JSON.stringify([{number}, api.getNiceName(comp)]) + '\\n';"
            f"api.writeToFile({json.dumps(str(self.journal))}, line, true)"
        )
        return "cavalry_execute_script", {"code": code}

    def parse(self, line: Any) -> list[Applied]:
        return [Applied(*line)]

    def place_in(self, read: dict[str, Any], hosts: list[dict[str, Any]]) -> str | None:
        name: str = read["comp"]["name"]
        return None if name == "Composition 1" else name

    def switch_scene(self, chance: random.Random) -> None:
        change = chance.choice(["api.newScene()", "api.setActiveComp(api.createComp('new'))"])
        self.simulator.artist(f"{change}; {self._NAME_THE_COMP}")


class CascadeurHost(Host):
    read = "get_scene_info"
    needs_paths = True

    def launch(self) -> Simulator:
        options = ("--scenes", 3, "--frames", 31, "--journal", self.journal)
        return self.studio.cascadeur("--instance", f"c{self.index}", *options)

    def edit(self, number: int) -> tuple[str, dict[str, Any]]:
        position = [number % 1000, number // 1000, 0]
        return "set_transform", {"object": "Cube", "frame": 0, "position": position}

    def parse(self, line: Any) -> list[Applied]:
        values = (write["value"] for write in line["writes"])
        return [Applied(round(x) + round(y) * 1000, line["path"]) for x, y, _ in values]

    def place_in(self, read: dict[str, Any], hosts: list[dict[str, Any]]) -> str | None:
        """Each launch saves its tabs in a folder of its own, so a path is one scene."""
        scenes = (scene for host in hosts for scene in host["scenes"])
        return next((s["path"] for s in scenes if s["scene_id"] == read["scene_id"]), None)

    def switch_scene(self, chance: random.Random) -> None:
        self.simulator.artist(
            "tabs = app.get_scene_manager()\n"
            f"tabs.set_current_scene(tabs.scenes()[{chance.randrange(3)}])"
        )
