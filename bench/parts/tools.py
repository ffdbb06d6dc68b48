"""Every tool on a small, a usual and a ten-times input. The cases are in bench/cases."""

import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any, Generic

from bench import command_line, heap
from bench.cases import broker, cascadeur, cavalry
from bench.cases.stage import Arguments, Cases, S, tool_of
from bench.harness.client import PATIENCE_S
from bench.harness.studio import Studio
from bench.measure import Subject
from bench.report import Bench, Row, Target

GROUPS: dict[str, tuple[Callable[[Studio, int, int], Any], Cases[Any]]] = {
    "The broker's tools": (broker.BrokerStage, broker.CASES),
    "Cavalry's tools": (cavalry.CavalryStage, cavalry.CASES),
    "Cascadeur's tools": (cascadeur.CascadeurStage, cascadeur.CASES),
}
SIZES = ("small", "usual", "ten times")
_HEADING = " / ".join(SIZES)
_SECONDS_EACH = 0.15
_FEWEST_CALLS = 3
_CALLS_FOR_P99 = 100
_MOST_GROWTH = 12
_MOST_GROWTH_IN_ONE_PROCESS = 25
"""A tripwire only: buffers grow in steps and are reused, so a linear case can set it off."""
_IDLE_MB = 0.05
"""What a host's timers allocate in passing, whether or not a call reaches it."""
_LEAST_EFFORT = 0.1
"""Below this, a run is only a check that every case works: small scenes, and one timed call."""


@dataclass
class Trial(Generic[S]):
    """One case at one size."""

    stage: S
    case: Callable[[S], Arguments]
    subject: Subject
    native_calls: list[int] = field(default_factory=list)
    memory_mb: dict[str, float] = field(default_factory=dict)
    spent_s: float = 0

    def first_call(self) -> None:
        """It is not timed. It gives the memory, with whatever the tool keeps for later calls."""
        stage = self.stage
        if stage.app == "cavalry":
            stage.ok("cavalry_take_checkpoint")  # Or else one may fall due at just one size.
        # Watched, the heaviest calls come near the default timeout.
        patience = {"timeout_s": PATIENCE_S} if self.subject.tool in stage.host_tools else {}
        with stage.afterwards:
            self.subject.arguments = self.case(stage) | patience
            if heap.IS_MEASURABLE:
                members = (stage.broker, stage.simulator)
                peaks = heap.peaks_mb(stage.studio, members, self.subject.call)
                self.memory_mb = dict(zip(("broker", "host"), peaks, strict=True))
            else:
                self.subject.call()

    def sample(self) -> None:
        began = time.perf_counter()
        with self.stage.afterwards:
            self.subject.arguments = self.case(self.stage)
            before = self.stage.simulator.native_calls()
            self.subject.sample()
            self.native_calls.append(self.stage.simulator.native_calls() - before)
        self.spent_s += time.perf_counter() - began

    def is_done(self, effort: float) -> bool:
        has_enough = len(self.native_calls) >= _fewest_calls(effort)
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
            "native_calls": statistics.median_low(self.native_calls),
            "memory_mb": self.memory_mb,
            "split_ms": subject.split_ms(),
        }


def run(studio: Studio, bench: Bench) -> None:
    found: dict[str, list[Row]] = {}
    for title, (make, cases) in GROUPS.items():
        with _stages(studio, make, bench) as stages:
            for label in bench.progress(list(cases), title):
                found[label] = _measure(label, cases[label], stages, bench.effort)
            bench.tables[f"{title} ({_HEADING})"] = [_row(label, found[label]) for label in cases]
            if cases is cavalry.CASES:
                _measure_command_line(stages, bench)
    bench.details["tools"] = {
        label: dict(zip(SIZES, figures, strict=True)) for label, figures in found.items()
    }
    _judge(bench, "time", {label: _time_ratio(found[label]) for label in found})
    if heap.IS_MEASURABLE:
        _judge(bench, "memory", {label: _memory_ratio(found[label]) for label in found})
        alone = {label: _memory_ratio_in_one_process(found[label]) for label in found}
        _judge(bench, "memory of broker or host alone", alone, _MOST_GROWTH_IN_ONE_PROCESS)


@contextmanager
def _stages(
    studio: Studio, make: Callable[[Studio, int, int], S], bench: Bench
) -> Iterator[list[S]]:
    """Each size has processes and a home of its own."""
    scales = (1, 10, 100) if bench.effort >= _LEAST_EFFORT else (1, 1, 10)
    with ExitStack() as stack:
        stages = []
        for size, scale in zip(SIZES, scales, strict=True):
            own = stack.enter_context(Studio(studio.root / make.__name__ / size))
            with heap.watchable(own):
                stages.append(make(own, scale, bench.seed))
        yield stages


def _measure(
    label: str, case: Callable[[S], Arguments], stages: list[S], effort: float
) -> list[Row]:
    """The sizes take turns, so that they meet the same machine."""
    trials = [Trial(stage, case, Subject(label, stage.broker, tool_of(label))) for stage in stages]
    for trial in trials:
        trial.first_call()
    while waiting := [trial for trial in trials if not trial.is_done(effort)]:
        for trial in waiting:
            trial.sample()
    return [trial.figures() for trial in trials]


def _measure_command_line(stages: list[cavalry.CavalryStage], bench: Bench) -> None:
    samples = _fewest_calls(bench.effort)
    rows = [command_line.measure(tool, stages, samples) for tool in command_line.TOOLS]
    bench.tables[f"The command line ({_HEADING})"] = rows
    _judge(bench, "command", {row["Command"]: row["Time x"] for row in rows})


def _fewest_calls(effort: float) -> int:
    return round(_FEWEST_CALLS * max(1, effort)) if effort >= _LEAST_EFFORT else 1


def _judge(bench: Bench, what: str, ratios: dict[str, float], at_most: int = _MOST_GROWTH) -> None:
    worst = max(ratios, key=ratios.__getitem__)
    measure = f"Ten times the input, worst {what}: {worst}"
    bench.targets.append(Target(measure, ratios[worst], at_most=at_most))


def _time_ratio(figures: list[Row]) -> float:
    _, usual, large = (float(each["p50_ms"]) for each in figures)
    return large / usual


def _memory_mb(size: Row) -> float:
    return float(sum(size["memory_mb"].values()))


def _memory_ratio(figures: list[Row]) -> float:
    _, usual, large = map(_memory_mb, figures)
    return large / usual


def _memory_ratio_in_one_process(figures: list[Row]) -> float:
    """In the sum, one process's steady use can hide the other's growth."""
    _, usual, large = (size["memory_mb"] for size in figures)
    return float(max(large[process] / max(usual[process], _IDLE_MB) for process in usual))


def _row(label: str, figures: list[Row]) -> Row:
    usual = figures[1]
    row = {
        "Tool": label,
        "p50 ms": tuple(size["p50_ms"] for size in figures),
        "Time x": _time_ratio(figures),
    }
    if heap.IS_MEASURABLE:
        row["MB"] = tuple(map(_memory_mb, figures))
        row["Memory x"] = _memory_ratio(figures)
    return row | {
        "Native calls": tuple(size["native_calls"] for size in figures),
        "Usual: tail ms": f"{usual['tail_ms']:.1f} {usual['tail_is']}",
        "calls/s": usual["calls_per_s"],
        "bytes": usual["bytes"],
        "broker / queue / host / delivery ms": tuple(usual["split_ms"].values()),
    }
