"""What the broker and the apps cost while nobody calls."""

import time

import psutil

from bench.harness.studio import Studio
from bench.report import Bench, Row, Target


def run(studio: Studio, bench: Bench) -> None:
    owners = {"Cavalry": studio.cavalry(tick_ms=1000), "Cascadeur": studio.cascadeur()}
    broker = studio.broker()
    broker.ok("cavalry_execute_script", code="1")
    broker.ok("set_current_frame", frame=1)
    processes = {"Broker": psutil.Process(broker.process.pid)}
    processes |= {name: psutil.Process(owner.process.pid) for name, owner in owners.items()}

    rows: list[Row] = []
    for minute in ("The minute after a call", "Once idle for a minute"):
        for process in processes.values():
            process.cpu_percent()
        for _ in bench.progress(range(60), minute):
            time.sleep(1)
        rows.append({"When": minute, **{name: p.cpu_percent() for name, p in processes.items()}})
    bench.tables["Idle, in % of a core (an app's figure includes its simulator)"] = rows
    measure = "Cavalry: CPU in the minute after a call"
    bench.targets.append(Target(measure, rows[0]["Cavalry"], at_most=5, unit="%"))
    for name in processes:
        limit = 0.5 if name == "Broker" else 1
        bench.targets.append(
            Target(f"{name}: CPU once idle for a minute", rows[-1][name], at_most=limit, unit="%")
        )
