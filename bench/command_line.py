"""`motion-broker call` at each size: a whole process for each call, with its arguments on stdin."""

import json
import statistics
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from bench import heap
from bench.cases.cavalry import CASES, CavalryStage
from bench.report import Row

TOOLS = ("cavalry_get_scene", "cavalry_edit")


class _Run(NamedTuple):
    ms: float
    printed_bytes: int
    native_calls: int


def measure(tool: str, stages: list[CavalryStage], samples: int) -> Row:
    rounds = [[_timed_run(stage, tool) for stage in stages] for _ in range(samples)]
    sizes = list(zip(*rounds, strict=True))
    times = [[run.ms for run in runs] for runs in sizes]
    _, usual, large = medians = tuple(map(statistics.median, times))
    return {
        "Command": f"motion-broker call {tool}",
        "p50 ms": medians,
        "Time x": large / usual,
        "max ms": tuple(map(max, times)),
        "calls/s": tuple(1000 / statistics.mean(each) for each in times),
        "bytes": tuple(runs[-1].printed_bytes for runs in sizes),
        "Native calls": tuple(runs[-1].native_calls for runs in sizes),
        "Its own MB": tuple(_memory_mb(stage, tool) for stage in stages if heap.IS_MEASURABLE),
    }


def _timed_run(stage: CavalryStage, tool: str) -> _Run:
    with _prepared(stage, tool) as arguments:
        before, began = stage.simulator.native_calls(), time.perf_counter()
        printed = _call(stage, tool, arguments)
        took_ms = (time.perf_counter() - began) * 1000
        return _Run(took_ms, len(printed.encode()), stage.simulator.native_calls() - before)


def _memory_mb(stage: CavalryStage, tool: str) -> float:
    with _prepared(stage, tool) as arguments:
        return heap.command_peak_mb(stage.studio, partial(_call, stage, tool, arguments))


@contextmanager
def _prepared(stage: CavalryStage, tool: str) -> Iterator[str]:
    with stage.afterwards:
        # A new agent has no record of an earlier scene, which would get its write refused.
        yield json.dumps(CASES[tool](stage) | {"agent": uuid.uuid4().hex})


def _call(stage: CavalryStage, tool: str, arguments: str) -> str:
    ran = stage.studio.run("call", tool, "-", stdin=arguments)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout
