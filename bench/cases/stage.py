"""A broker and a simulated app at one size of input, and the cases that run on them."""

import itertools
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from random import Random
from typing import Any, ClassVar, Generic, TypeVar

from bench.harness.simulator import Simulator
from bench.harness.studio import Studio

Arguments = dict[str, Any]


class Stage:
    app: ClassVar[str]

    def __init__(self, studio: Studio, simulator: Simulator, scale: int, seed: int) -> None:
        self.studio = studio
        self.simulator = simulator
        self.broker = studio.broker("--app", self.app)
        schemas = {tool["name"]: tool["inputSchema"] for tool in self.broker.tools()}
        self.host_tools = {name for name in schemas if "timeout_s" in schemas[name]["properties"]}
        self.scale = scale
        """1, 10 or 100. Scenes, and arguments that have a size, grow with it."""
        self.chance = Random(seed)
        self.afterwards = ExitStack()
        """Puts the scene back after a timed call, so that each one meets the same input."""
        self._numbers = itertools.count()

    def ok(self, tool: str, /, **arguments: Any) -> dict[str, Any]:
        """An untimed call."""
        return self.broker.ok(tool, **arguments).data

    def new_path(self, suffix: str) -> Path:
        return self.studio.root / f"file-{next(self._numbers)}{suffix}"


S = TypeVar("S", bound=Stage)


class Cases(dict[str, Callable[[S], Arguments]], Generic[S]):
    """By label: a tool's name, then any variant. A case prepares a call and gives its arguments."""

    def add(self, *labels: str) -> Callable[[Callable[[S], Arguments]], Callable[[S], Arguments]]:
        def register(case: Callable[[S], Arguments]) -> Callable[[S], Arguments]:
            self.update(dict.fromkeys(labels, case))
            return case

        return register


def tool_of(label: str) -> str:
    return label.partition(":")[0]
