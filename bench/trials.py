"""A case of bench/cases, timed on several stages in turns."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic

from bench import heap
from bench.cases import broker, cascadeur, cavalry
from bench.cases.stage import Arguments, Cases, S, tool_of
from bench.harness.client import PATIENCE_S, Result
from bench.harness.simulator import Cost
from bench.harness.studio import Studio
from bench.measure import Subject
from bench.report import Row

GROUPS: dict[str, tuple[Callable[[Studio, int, int], Any], Cases[Any]]] = {
    "The broker's tools": (broker.BrokerStage, broker.CASES),
    "Cavalry's tools": (cavalry.CavalryStage, cavalry.CASES),
    "Cascadeur's tools": (cascadeur.CascadeurStage, cascadeur.CASES),
}
SIZES = ("small", "usual", "ten times")
SIZES_HEADING = " / ".join(SIZES)
_SECONDS_EACH = 0.15
_FEWEST_CALLS = 3
_CALLS_FOR_P99 = 100
_LEAST_EFFORT = 0.1
"""Below this, a run is only a check that every case works: small scenes, and one timed call."""


@dataclass
class Trial(Generic[S]):
    """One case at one size."""

    stage: S
    case: Callable[[S], Arguments]
    subject: Subject
    costs: list[Cost] = field(default_factory=list)
    memory_mb: dict[str, float] = field(default_factory=dict)
    spent_s: float = 0

    def first_call(self, with_memory: bool) -> None:
        """It is not timed. It gives the memory, with whatever the tool keeps for later calls."""
        stage = self.stage
        if stage.app == "cavalry":
            stage.ok("cavalry_take_checkpoint")  # Or else one may fall due at just one size.
        # Watched, the heaviest calls come near the default timeout.
        patience = {"timeout_s": PATIENCE_S} if self.subject.tool in stage.host_tools else {}
        with stage.afterwards:
            self.subject.arguments = self.case(stage) | patience
            if with_memory:
                members = (stage.broker, stage.simulator)
                peaks = heap.peaks_mb(stage.studio, members, self._call)
                self.memory_mb = dict(zip(("broker", "host"), peaks, strict=True))
            else:
                self._call()

    def sample(self) -> None:
        began = time.perf_counter()
        with self.stage.afterwards:
            self.subject.arguments = self.case(self.stage)
            result, cost = self._call()
            self.subject.results.append(result)
            self.costs.append(cost)
        self.spent_s += time.perf_counter() - began

    def _call(self) -> tuple[Result, Cost]:
        """A case that the artist's Undo has put back is refused once, and that is not timed."""
        simulator = self.stage.simulator
        before, result = simulator.cost(), self.subject.start().result()
        if result.is_error and result.error["code"] == "STALE_READ":
            before, result = simulator.cost(), self.subject.call()
        assert not result.is_error, result.text
        return result, simulator.cost() - before

    def is_done(self, effort: float) -> bool:
        has_enough = len(self.costs) >= fewest_calls(effort)
        return has_enough and self.spent_s > _SECONDS_EACH * effort

    def figures(self) -> Row:
        subject, calls = self.subject, len(self.subject.results)
        return {
            "scale": self.stage.scale,
            "calls": calls,
            "p50_ms": subject.p50,
            "tail_ms": subject.p99,
            "tail_is": "p99" if calls >= _CALLS_FOR_P99 else "max",
            "calls_per_s": 1000 / statistics.mean(subject.times_ms),
            "bytes": statistics.median_low(result.size for result in subject.results),
            "native_calls": statistics.median_low(cost.native_calls for cost in self.costs),
            "serialised_bytes": statistics.median_low(cost.serialised_bytes for cost in self.costs),
            "memory_mb": self.memory_mb,
            "split_ms": subject.split_ms(),
        }


def measure_in_turns(
    label: str,
    case: Callable[[S], Arguments],
    stages: list[S],
    effort: float,
    with_memory: bool = False,
) -> list[Row]:
    """The stages take turns, so that they meet the same machine."""
    trials = [Trial(stage, case, Subject(label, stage.broker, tool_of(label))) for stage in stages]
    for trial in trials:
        trial.first_call(with_memory)
    while waiting := [trial for trial in trials if not trial.is_done(effort)]:
        for trial in waiting:
            trial.sample()
    return [trial.figures() for trial in trials]


def scales(effort: float) -> tuple[int, int, int]:
    return (1, 10, 100) if effort >= _LEAST_EFFORT else (1, 1, 10)


def fewest_calls(effort: float) -> int:
    return round(_FEWEST_CALLS * max(1, effort)) if effort >= _LEAST_EFFORT else 1
