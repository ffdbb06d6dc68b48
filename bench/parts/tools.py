"""Every tool on a small, a usual and a ten-times input. The cases are in bench/cases."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from bench import command_line, heap
from bench.cases import cavalry
from bench.cases.stage import S
from bench.harness.studio import Studio
from bench.report import Bench, Row, Target
from bench.trials import GROUPS, SIZES, SIZES_HEADING, fewest_calls, measure_in_turns, scales

_MOST_GROWTH = 12
_MOST_GROWTH_IN_ONE_PROCESS = 25
"""A tripwire only: buffers grow in steps and are reused, so a linear case can set it off."""
_IDLE_MB = 0.05
"""What a host's timers allocate in passing, whether or not a call reaches it."""


def run(studio: Studio, bench: Bench) -> None:
    found: dict[str, list[Row]] = {}
    for title, (make, cases) in GROUPS.items():
        with _stages(studio, make, bench) as stages:
            for label in bench.progress(list(cases), title):
                found[label] = measure_in_turns(
                    label, cases[label], stages, bench.effort, with_memory=heap.IS_MEASURABLE
                )
            bench.tables[f"{title} ({SIZES_HEADING})"] = [
                _row(label, found[label]) for label in cases
            ]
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
    with ExitStack() as stack:
        stages = []
        for size, scale in zip(SIZES, scales(bench.effort), strict=True):
            own = stack.enter_context(Studio(studio.root / make.__name__ / size))
            with heap.watchable(own):
                stages.append(make(own, scale, bench.seed))
        yield stages


def _measure_command_line(stages: list[cavalry.CavalryStage], bench: Bench) -> None:
    samples = fewest_calls(bench.effort)
    rows = [command_line.measure(tool, stages, samples) for tool in command_line.TOOLS]
    bench.tables[f"The command line ({SIZES_HEADING})"] = rows
    _judge(bench, "command", {row["Command"]: row["Time x"] for row in rows})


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
    row["Native calls"] = tuple(size["native_calls"] for size in figures)
    if usual["serialised_bytes"]:
        row["Serialised KB"] = tuple(size["serialised_bytes"] / 1000 for size in figures)
    return row | {
        "Usual: tail ms": f"{usual['tail_ms']:.1f} {usual['tail_is']}",
        "calls/s": usual["calls_per_s"],
        "bytes": usual["bytes"],
        "broker / queue / host / delivery ms": tuple(usual["split_ms"].values()),
    }
