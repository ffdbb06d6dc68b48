"""Many calls at once: throughput, fair turns, and how long the app waits for its own turn."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from bench.baselines import peer
from bench.cavalry_scenes import animated_build
from bench.harness.client import ServerProcess
from bench.harness.simulator import Simulator
from bench.harness.studio import Studio
from bench.measure import Subject, calls_per_second, warm_up
from bench.report import Bench, Target

_IN_FLIGHT = 16
_FLOOD = 400
_HUGE_EDIT_LAYERS = 16_666
_WATCH_QT_TURNS = """
from PySide6.QtCore import QTimer, Qt
turns = []
watch = QTimer()
watch.setTimerType(Qt.TimerType.PreciseTimer)
watch.timeout.connect(lambda: turns.append(time.perf_counter()))
watch.start(1)
"""


def run(studio: Studio, bench: Bench) -> None:
    cavalry, cascadeur = studio.cavalry(), studio.cascadeur()
    second = studio.cascadeur("--instance", "c02")
    broker = studio.broker()
    script = Subject("Cavalry", broker, "cavalry_execute_script", {"code": "api.getFrame()"})
    read = Subject("Cascadeur", broker, "get_current_frame", {"host": cascadeur.host})
    move = {"host": cascadeur.host, "object": "Cube", "frame": 0, "position": [1, 2, 3]}
    edit = Subject("Cascadeur", broker, "set_transform", move)

    replaced = peer(studio, "cascadeur-mcp", every=2)
    warm_up([script, read, edit, replaced])
    _throughput(bench, script, read, replaced)
    for subject in (read, edit):
        _second_host(bench, subject, second.host)
    create = replace(script, arguments={"code": "api.create('group')"})
    _floods(studio, bench, {cavalry: create, cascadeur: edit})
    _beside_a_huge_edit(bench, cavalry, read)


def _throughput(bench: Bench, script: Subject, read: Subject, replaced: Subject) -> None:
    subjects = (script, read, replaced)
    rounds = [
        [calls_per_second(subject, _IN_FLIGHT, 1.5) for subject in subjects]
        for _ in bench.rounds(5, f"{_IN_FLIGHT} calls in flight")
    ]
    rates = [statistics.median(column) for column in zip(*rounds, strict=True)]
    bench.tables[f"{_IN_FLIGHT} calls in flight"] = [
        {"Host": subject.label, "Tool": subject.tool, "Calls/s": rate}
        for subject, rate in zip(subjects, rates, strict=True)
    ]
    measure = f"Calls/s with {_IN_FLIGHT} in flight, against {replaced.label}"
    bench.targets.append(Target(measure, rates[1] / rates[2], at_least=40))


def _second_host(bench: Bench, one: Subject, host: str) -> None:
    """Short rounds in pairs, as the machine's own speed drifts by more than the difference."""
    assert isinstance(one.arguments, dict)
    two = replace(one, arguments=one.arguments | {"host": host})
    warm_up([two])
    rate = partial(calls_per_second, in_flight=_IN_FLIGHT, seconds=0.6)
    with ThreadPoolExecutor(2) as pool:
        pairs = [
            (rate(one), sum(pool.map(rate, (one, two))))
            for _ in bench.rounds(15, "A second busy host")
        ]
    low, middle, high = statistics.quantiles(both / alone for alone, both in pairs)
    alone, both = map(statistics.median, zip(*pairs, strict=True))
    bench.tables.setdefault(f"Calls/s with {_IN_FLIGHT} in flight to each Cascadeur", []).append(
        {"Tool": one.tool, "One": alone, "Two": both, "Ratio, quartiles": (low, middle, high)}
    )
    measure = f"Total calls/s with a second busy host: {one.tool}"
    bench.targets.append(Target(measure, middle, at_least=1))


def _floods(studio: Studio, bench: Bench, edits: dict[Simulator, Subject]) -> None:
    other = studio.broker()
    for simulator, flood in edits.items():
        modest = replace(flood, client=other)
        warm_up([modest])
        share = statistics.median(
            _wait_behind(flood, modest) for _ in bench.rounds(5, "Behind a flood")
        )
        turn_ms = statistics.median(_longest_turn_ms(simulator, flood) for _ in range(5))
        bench.targets += [
            Target(
                f"{flood.label}: wait behind another broker's 400 edits, share of the flood",
                share * 100,
                at_most=5,
                unit="%",
            ),
            # The slice is 8 ms; the request that is running then, and one timer tick, come on top.
            Target(
                f"{flood.label}: longest turn in a flood (about 8 ms)",
                turn_ms,
                at_most=10,
                unit=" ms",
            ),
        ]


def _beside_a_huge_edit(bench: Bench, cavalry: Simulator, read: Subject) -> None:
    """Cavalry is held still, so that only the broker's own work on the edit is in the way."""
    ops = animated_build(_HUGE_EDIT_LAYERS, bench.seed)
    cavalry.freeze()
    rounds = []
    for _ in bench.rounds(5, "Beside a huge edit"):
        huge, waits_ms = read.client.start("cavalry_edit", ops=ops, timeout_s=3), []
        while not huge.future.done():
            waits_ms.append(read.call().took_s * 1000)
        assert huge.result().error["code"] == "BRIDGE_TIMEOUT"
        rounds.append(max(waits_ms))
    cavalry.thaw()
    bench.tables[
        f"Cascadeur reads while the broker takes a Cavalry edit of {len(ops):,} operations"
    ] = [
        {
            "Longest read, median of the rounds, ms": statistics.median(rounds),
            "Worst ms": max(rounds),
        }
    ]


def _wait_behind(flood: Subject, modest: Subject) -> float:
    began = time.perf_counter()
    queued = [flood.start() for _ in range(_FLOOD)]
    queued[0].result()
    waited_s = modest.call().took_s
    assert not queued[-1].future.done(), "the flood was over too soon to measure anything"
    assert not any(call.result().is_error for call in queued)
    return waited_s / (time.perf_counter() - began)


def _longest_turn_ms(simulator: Simulator, flood: Subject) -> float:
    """With a full inbox and the broker held still, so that the app has a core to itself."""
    broker = flood.client
    assert isinstance(broker, ServerProcess)
    wait = {
        "cavalry": "for (const end = Date.now() + 200; Date.now() < end; );",
        "cascadeur": f"import time\ntime.sleep(0.2)\n{_WATCH_QT_TURNS}",
    }
    with ThreadPoolExecutor(1) as pool:
        busy_artist = pool.submit(simulator.artist, wait[simulator.app])
        time.sleep(0.02)
        queued = [flood.start() for _ in range(60)]
        time.sleep(0.15)
        broker.freeze()
        busy_artist.result()
    simulator.control("stats")
    time.sleep(0.3)
    if simulator.app == "cavalry":
        longest_ms = simulator.control("stats")["longest_turn_ms"]
    else:
        gaps = "max(later - earlier for earlier, later in zip(turns, turns[1:])) * 1000"
        longest_ms = simulator.artist(f"watch.stop()\n{gaps}")
    broker.thaw()
    assert not any(call.result().is_error for call in queued)
    return float(longest_ms)
