"""`python -m bench.faults`: one seeded run. Exits with 1 if a promise was broken. Linux only."""

import argparse
import json
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from bench.faults import launcher, weather
from bench.faults.agent import Agent
from bench.faults.checker import find_violations
from bench.faults.hosts import CascadeurHost, CavalryHost, Host
from bench.faults.nemesis import Nemesis
from bench.harness.client import ServerProcess
from bench.harness.studio import Studio


def run(studio: Studio, options: argparse.Namespace) -> dict[str, Any]:
    conditions = weather.Weather(studio.root / "weather")
    studio.command = (sys.executable, "-m", launcher.__name__)
    studio.environ[weather.VARIABLE] = str(studio.root / "weather")
    studio.environ[launcher.SABOTAGE_VARIABLE] = options.sabotage or ""

    def start_broker(slot: int) -> ServerProcess:
        return studio.broker(client=f"client {slot}")

    hosts = [kind(studio, index) for kind in (CavalryHost, CascadeurHost) for index in range(2)]
    brokers = [start_broker(slot) for slot in range(options.brokers)]
    agents = [
        # The first agent on each broker gives no name, and so relies on inheritance.
        Agent(
            f"agent {n}" if n >= len(brokers) else None,
            n % len(brokers),
            brokers,
            hosts,
            f"{options.seed} {n}",
        )
        for n in range(options.agents)
    ]
    nemesis = Nemesis(studio, conditions, hosts, brokers, start_broker)
    numbers, stop, began = iter(range(1, options.edits + 1)), threading.Event(), time.monotonic()

    def edits_so_far() -> int:
        return sum(len(agent.edits) for agent in agents)

    with ThreadPoolExecutor(len(agents) + 1) as pool:
        faults = pool.submit(nemesis.run, options.seed, options.spacing, edits_so_far, stop)
        try:
            for work in [pool.submit(agent.work, numbers) for agent in agents]:
                work.result()
        finally:
            stop.set()
        faults.result()
    seconds = time.monotonic() - began

    # Anything still queued gets its chance to run, wrongly, before the journals close.
    for host in hosts:
        brokers[0].call(host.read, host=host.name)
    time.sleep(0.5)
    for host in hosts:
        host.simulator.kill()
        host.close_journal()
    return {"seed": options.seed, "seconds": round(seconds), **_verdict(agents, hosts, nemesis)}


def _verdict(agents: list[Agent], hosts: Sequence[Host], nemesis: Nemesis) -> dict[str, Any]:
    edits = [edit for agent in agents for edit in agent.edits]
    applied = [entry for host in hosts for entry in host.applied]
    violations = find_violations(edits, applied)
    for kind, broken in violations.items():
        print(f"{kind}, for example: {broken[0]}", file=sys.stderr)
    return {
        "edits": len(edits),
        "applied": len(applied),
        "calls_by_reply": Counter(state for edit in edits for state in edit.told),
        "looked_up": Counter(edit.looked_up for edit in edits if edit.looked_up),
        "cancelled_calls": sum(agent.cancels for agent in agents),
        "faults": nemesis.injected.total(),
        "faults_by_kind": nemesis.injected,
        "violations": {kind: len(broken) for kind, broken in violations.items()},
    }


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.faults", description=__doc__)
    parser.add_argument("--edits", type=int, default=100_000)
    parser.add_argument("--agents", type=int, default=16)
    parser.add_argument("--brokers", type=int, default=4)
    parser.add_argument("--spacing", type=int, default=50, help="mean edits between faults")
    parser.add_argument("--seed", default="1")
    parser.add_argument("--sabotage", choices=launcher.SABOTAGES, help="break a promise on purpose")
    parser.add_argument("--keep", type=Path, metavar="NEW_DIR", help="keep the ledger and mailbox")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as scratch,
        Studio(options.keep or Path(scratch), cavalry_ports=2) as studio,
    ):
        report = run(studio, options)
    print(json.dumps(report, indent=2))
    return int(bool(report["violations"]))


raise SystemExit(main())
