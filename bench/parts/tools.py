"""Every tool on a small, a usual and a ten-times input. The cases are in bench/cases."""

import json
import statistics
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any, Generic

import psutil

from bench.cases import broker, cascadeur, cavalry
from bench.cases.stage import Arguments, Cases, S, tool_of
from bench.harness.studio import Studio
from bench.measure import Subject
from bench.report import Bench, Row, Target

GROUPS: dict[str, tuple[Callable[[Studio, int, int], Any], Cases[Any]]] = {
    "The broker's tools": (broker.BrokerStage, broker.CASES),
    "Cavalry's tools": (cavalry.CavalryStage, cavalry.CASES),
    "Cascadeur's tools": (cascadeur.CascadeurStage, cascadeur.CASES),
}
SIZES = ("small", "usual", "ten times")
_SECONDS_EACH = 0.15
_FEWEST_CALLS = 3
_LONGEST_S = 1.5
"""A case that has taken this long at one size gets no more calls, however few it has had."""
_CALLS_FOR_P99 = 100
_MEMORY_FLOOR_MB = 1.0
"""Resident memory moves by this much with no change in the work."""
_HEADING = " / ".join(SIZES)


@dataclass
class Trial(Generic[S]):
    """One case at one size."""

    stage: S
    case: Callable[[S], Arguments]
    subject: Subject
    native_calls: list[int] = field(default_factory=list)
    before_mb: float = 0
    peak_mb: float = 0
    spent_s: float = 0

    def watch_memory(self) -> None:
        """On a first call, which is not timed. Reuse of what earlier cases freed does not show."""
        members = (self.stage.broker, self.stage.simulator)
        processes = [psutil.Process(member.process.pid) for member in members]

        def resident_mb() -> float:
            return float(sum(process.memory_info().rss for process in processes)) / 1e6

        with self._prepared():
            self.before_mb = self.peak_mb = resident_mb()
            pending, answered = self.subject.start(), False
            while not answered:
                answered = bool(wait([pending.future], 0.001).done)
                self.peak_mb = max(self.peak_mb, resident_mb())
            assert not pending.result().is_error, pending.result().text

    def sample(self) -> None:
        began = time.perf_counter()
        with self._prepared():
            before = self.stage.simulator.native_calls()
            self.subject.sample()
            self.native_calls.append(self.stage.simulator.native_calls() - before)
        self.spent_s += time.perf_counter() - began

    def is_done(self, effort: float) -> bool:
        has_enough = len(self.native_calls) >= _FEWEST_CALLS * effort
        return self.spent_s > (_SECONDS_EACH if has_enough else _LONGEST_S) * effort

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
            "growth_mb": self.peak_mb - self.before_mb,
            "peak_mb": self.peak_mb,
            "split_ms": subject.split_ms(),
        }

    @contextmanager
    def _prepared(self) -> Iterator[None]:
        with self.stage.afterwards:
            self.subject.arguments = self.case(self.stage)
            yield


@contextmanager
def stages(
    studio: Studio, make: Callable[[Studio, int, int], S], bench: Bench
) -> Iterator[list[S]]:
    """Each size has processes and a home of its own, so none inherits another's memory."""
    # Below a tenth of the effort, a run is only a check that every case works.
    scales = (1, 10, 100) if bench.effort >= 0.1 else (1, 1, 10)
    with ExitStack() as stack:
        yield [
            make(stack.enter_context(Studio(studio.root / make.__name__ / size)), scale, bench.seed)
            for size, scale in zip(SIZES, scales, strict=True)
        ]


def measure(label: str, case: Callable[[S], Arguments], sizes: list[S], effort: float) -> list[Row]:
    """The sizes take turns, so that they meet the same machine."""
    trials = [Trial(stage, case, Subject(label, stage.broker, tool_of(label))) for stage in sizes]
    for trial in trials:
        trial.watch_memory()
    while waiting := [trial for trial in trials if not trial.is_done(effort)]:
        for trial in waiting:
            trial.sample()
    return [trial.figures() for trial in trials]


def run(studio: Studio, bench: Bench) -> None:
    found: dict[str, list[Row]] = {}
    for title, (make, cases) in GROUPS.items():
        with stages(studio, make, bench) as sizes:
            for label in bench.progress(list(cases), title):
                found[label] = measure(label, cases[label], sizes, bench.effort)
            bench.tables[f"{title} ({_HEADING})"] = [_row(label, found[label]) for label in cases]
            if cases is cavalry.CASES:
                _time_command_line(sizes, bench)
    bench.details["tools"] = {
        label: dict(zip(SIZES, figures, strict=True)) for label, figures in found.items()
    }

    times = {label: _time_ratio(figures) for label, figures in found.items()}
    slowest = max(times, key=times.__getitem__)
    measure_of = "Ten times the input, worst {}: {}".format
    bench.targets.append(Target(measure_of("time", slowest), times[slowest], at_most=12))
    memory = {label: ratio for label in found if (ratio := _memory_ratio(found[label]))}
    if memory:
        largest = max(memory, key=memory.__getitem__)
        is_bound = found[largest][1]["growth_mb"] < _MEMORY_FLOOR_MB
        what = f"memory (against the {_MEMORY_FLOOR_MB:g} MB floor)" if is_bound else "memory"
        bench.targets.append(Target(measure_of(what, largest), memory[largest], at_most=12))


def _time_ratio(figures: list[Row]) -> float:
    _, usual, large = (float(each["p50_ms"]) for each in figures)
    return large / usual


def _memory_ratio(figures: list[Row]) -> float | None:
    """None where both are noise. Where only the usual one is, this is the least that it can be."""
    _, usual, large = (float(each["growth_mb"]) for each in figures)
    return large / max(usual, _MEMORY_FLOOR_MB) if large >= _MEMORY_FLOOR_MB else None


def _row(label: str, figures: list[Row]) -> Row:
    def each(name: str) -> tuple[Any, ...]:
        return tuple(size[name] for size in figures)

    usual, memory = figures[1], _memory_ratio(figures)
    bound = "≥ " if usual["growth_mb"] < _MEMORY_FLOOR_MB else ""
    return {
        "Tool": label,
        "p50 ms": each("p50_ms"),
        "Time x": _time_ratio(figures),
        "Memory x": f"{bound}{memory:.1f}" if memory else f"under {_MEMORY_FLOOR_MB:g} MB",
        "Native calls": each("native_calls"),
        "Usual: tail ms": f"{usual['tail_ms']:.1f} {usual['tail_is']}",
        "calls/s": usual["calls_per_s"],
        "bytes": usual["bytes"],
        "broker / queue / host / delivery ms": tuple(usual["split_ms"].values()),
    }


def _time_command_line(sizes: list[cavalry.CavalryStage], bench: Bench) -> None:
    """A whole process for each call, with the arguments on stdin."""
    rows: list[Row] = []
    for tool in ("cavalry_get_scene", "cavalry_edit"):
        runs = [
            [_run_command(stage, tool) for stage in sizes]
            for _ in range(max(1, round(_FEWEST_CALLS * bench.effort)))
        ]
        times, printed = (
            [[run[size][part] for run in runs] for size in range(len(sizes))] for part in (0, 1)
        )
        _, usual, large = medians = tuple(map(statistics.median, times))
        rows.append(
            {
                "Command": f"motion-broker call {tool}",
                "p50 ms": medians,
                "Time x": large / usual,
                "max ms": tuple(map(max, times)),
                "bytes": tuple(map(statistics.median_low, printed)),
            }
        )
    bench.tables[f"The command line ({_HEADING})"] = rows
    worst = max(rows, key=lambda row: float(row["Time x"]))
    measure = f"Ten times the input, worst command: {worst['Command']}"
    bench.targets.append(Target(measure, worst["Time x"], at_most=12))


def _run_command(stage: cavalry.CavalryStage, tool: str) -> tuple[float, int]:
    """Milliseconds, and bytes printed."""
    with stage.afterwards:
        # A new agent has no record of an earlier scene, which would get its write refused.
        arguments = json.dumps(cavalry.CASES[tool](stage) | {"agent": uuid.uuid4().hex})
        began = time.perf_counter()
        ran = stage.studio.run("call", tool, "-", stdin=arguments)
        took_ms = (time.perf_counter() - began) * 1000
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return took_ms, len(ran.stdout.encode())
