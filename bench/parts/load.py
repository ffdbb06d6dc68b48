"""Many calls at once: throughput, fair turns, and how long the app waits for its own turn."""

import statistics
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from bench.baselines import peer
from bench.harness.simulator import Simulator
from bench.harness.studio import Studio
from bench.measure import Subject, calls_per_second, warm_up
from bench.report import Bench, Target

_IN_FLIGHT = 16
_FLOOD = 400
_WATCH_QT_TURNS = """
from PySide6.QtCore import QTimer, Qt
turns = []
watch = QTimer()
watch.setTimerType(Qt.TimerType.PreciseTimer)
watch.timeout.connect(lambda: turns.append(time.perf_counter()))
watch.start(1)
"""


def run(studio: Studio, bench: Bench) -> None:
    cavalry, cascadeur, second = (
        studio.cavalry(),
        studio.cascadeur(),
        studio.cascadeur("--instance", "c02"),
    )
    broker = studio.broker()
    script = Subject("Cavalry", broker, "cavalry_execute_script", {"code": "api.getFrame()"})
    one = Subject("Cascadeur", broker, "get_current_frame", {"host": cascadeur.host})
    two = replace(one, arguments={"host": second.host})
    replaced = peer(studio, "cascadeur-mcp", every=2)
    warm_up([script, one, two, replaced])

    rates = defaultdict(list)
    with ThreadPoolExecutor(2) as pool:
        for _ in bench.rounds(5, f"{_IN_FLIGHT} calls in flight"):
            for subject in (script, one, replaced):
                rates[subject.label].append(calls_per_second(subject, _IN_FLIGHT, 1.5))
            both = pool.map(lambda subject: calls_per_second(subject, _IN_FLIGHT, 1.5), (one, two))
            rates["Two Cascadeurs"].append(sum(both))
    rate = {label: statistics.median(values) for label, values in rates.items()}
    bench.tables[f"{_IN_FLIGHT} calls in flight to each host"] = [
        {"Host": label, "Calls/s": value} for label, value in rate.items()
    ]
    bench.targets += [
        Target(
            "Calls/s with 16 in flight, against cascadeur-mcp (model)",
            rate[one.label] / rate[replaced.label],
            at_least=40,
        ),
        Target(
            "Total calls/s with a second busy host",
            rate["Two Cascadeurs"] / rate[one.label],
            at_least=1,
        ),
    ]

    edit = {"host": cascadeur.host, "object": "Cube", "frame": 0, "position": [1, 2, 3]}
    edits = {
        cavalry: replace(script, arguments={"code": "api.create('group')"}),
        cascadeur: Subject("Cascadeur", broker, "set_transform", edit),
    }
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
    wait = {
        "cavalry": "for (const end = Date.now() + 200; Date.now() < end; );",
        "cascadeur": f"import time\ntime.sleep(0.2)\n{_WATCH_QT_TURNS}",
    }
    with ThreadPoolExecutor(1) as pool:
        busy_artist = pool.submit(simulator.artist, wait[simulator.app])
        time.sleep(0.02)
        queued = [flood.start() for _ in range(60)]
        time.sleep(0.15)
        flood.client.freeze()
        busy_artist.result()
    simulator.control("stats")
    time.sleep(0.3)
    if simulator.app == "cavalry":
        longest_ms = simulator.control("stats")["longest_turn_ms"]
    else:
        gaps = "max(later - earlier for earlier, later in zip(turns, turns[1:])) * 1000"
        longest_ms = simulator.artist(f"watch.stop()\n{gaps}")
    flood.client.thaw()
    assert not any(call.result().is_error for call in queued)
    return float(longest_ms)
