"""Many calls through Stallion alone, which runs one post a second."""

import time

from bench.harness.studio import Studio
from bench.report import Bench, Target

_CALLS = 50
_TICK_S = 1


def run(studio: Studio, bench: Bench) -> None:
    studio.cavalry("--no-resident", tick_ms=_TICK_S * 1000)
    broker = studio.broker()
    ticks = []
    # The first round is the slowest: it also tries the resident script.
    for _ in bench.rounds(4, "Parallel calls through Stallion alone"):
        time.sleep(bench.chance.uniform(0, _TICK_S))
        began = time.perf_counter()
        script = {"code": "api.create('group')"}
        calls = [broker.start("cavalry_execute_script", **script) for _ in range(_CALLS)]
        assert not any(call.result().is_error for call in calls)
        ticks.append((time.perf_counter() - began) / _TICK_S)
    measure = f"{_CALLS} parallel calls through Stallion alone, slowest round"
    bench.targets.append(Target(measure, max(ticks), at_most=3, unit=" ticks"))
