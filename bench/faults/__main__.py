"""`python -m bench.faults`: one seeded run. Exits with 1 if a promise was broken. Linux only."""

import argparse
import json
import operator
import pickle
import sys
import tempfile
import threading
import time
from collections import Counter, deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from bench.faults import launcher, weather
from bench.faults.agent import Agent, Undoable
from bench.faults.artist import Artist
from bench.faults.cascadeur import CascadeurHost
from bench.faults.cavalry import CavalryHost
from bench.faults.checker import find_violations
from bench.faults.files import is_whole
from bench.faults.hosts import Host
from bench.faults.nemesis import Nemesis
from bench.faults.record import Record
from bench.harness.client import ServerProcess
from bench.harness.studio import Studio


def run(studio: Studio, options: argparse.Namespace) -> dict[str, Any]:
    conditions = weather.Weather(studio.root / "weather")
    studio.command = (sys.executable, "-m", launcher.__name__)
    studio.environ[weather.VARIABLE] = str(studio.root / "weather")
    studio.environ[launcher.SABOTAGE_VARIABLE] = options.sabotage or ""

    def start_broker(slot: int) -> ServerProcess:
        return studio.broker(client=f"client {slot}")

    cascadeurs = [CascadeurHost(studio, index) for index in range(2)]
    hosts = [*(CavalryHost(studio, index) for index in range(2)), *cascadeurs]
    brokers = [start_broker(slot) for slot in range(options.brokers)]
    for each in cascadeurs:
        each.learn_character(partial(_ask, brokers[0], host=each.name, agent="set-up"))
    undoable: Undoable = deque(maxlen=12)
    agents = [
        Agent(n, brokers, hosts, undoable, f"{options.seed} {n}", options.files)
        for n in range(options.agents)
    ]
    nemesis = Nemesis(studio, conditions, hosts, brokers, start_broker)
    artists = [Artist(host, nemesis.disk, f"{options.seed} {n}") for n, host in enumerate(hosts)]
    artists = [] if options.no_artist else artists
    numbers, stop = iter(range(1, options.operations + 1)), threading.Event()
    began = time.monotonic()

    def done() -> int:
        return int(options.operations) - operator.length_hint(numbers)

    with ThreadPoolExecutor(len(agents) + len(artists) + 1) as pool:
        others = [pool.submit(nemesis.run, options.seed, options.spacing, done, stop)]
        others += [pool.submit(artist.work, done, stop) for artist in artists]
        try:
            for work in [pool.submit(agent.work, numbers) for agent in agents]:
                work.result()
        finally:
            stop.set()
        for work in others:
            work.result()
    seconds = time.monotonic() - began

    # Anything still queued gets its chance to run, wrongly, before the journals close.
    for host in hosts:
        brokers[0].call(host.small_read, host=host.name)
    brokers[0].call("get_outcome")
    time.sleep(0.5)
    for host in hosts:
        host.simulator.kill()
        host.close_journal()
    record = _record(agents, artists, hosts)
    if options.keep:
        (studio.root / "record.pickle").write_bytes(pickle.dumps(record))
    verdict = _verdict(record, agents, artists, nemesis)
    return {"seed": options.seed, "seconds": round(seconds), **verdict}


def _ask(broker: ServerProcess, tool: str, **arguments: Any) -> dict[str, Any]:
    return broker.ok(tool, **arguments).data


def _record(agents: list[Agent], artists: list[Artist], hosts: Sequence[Host]) -> Record:
    shared = (path for host in hosts for path in host.shared_files())
    return Record(
        edits=[edit for agent in agents for edit in agent.edits],
        applied=[step for host in hosts for step in host.applied],
        sightings={index: agent.sightings for index, agent in enumerate(agents)},
        locks=[lock for artist in artists for lock in artist.locks],
        torn_files=[
            *(path for agent in agents for path in agent.torn_files),
            *(str(path) for path in shared if not is_whole(path)),
        ],
    )


def _verdict(
    record: Record, agents: list[Agent], artists: list[Artist], nemesis: Nemesis
) -> dict[str, Any]:
    violations, refusals = find_violations(record), sum((a.refusals for a in agents), Counter())
    if len(agents) == 1 and not artists:
        violations |= {code: [code] * refusals[code] for code in ["STALE_READ"] if refusals[code]}
    for kind, broken in violations.items():
        print(f"{kind}, for example:", *broken[:3], sep="\n  ", file=sys.stderr)
    return {
        "operations": sum((agent.operations for agent in agents), Counter()),
        "completed": Counter(edit.kind for edit in record.edits if "completed" in edit.heard),
        "calls_by_reply": Counter(state for edit in record.edits for state in edit.told),
        "calls_by_code": refusals,
        "looked_up": Counter(edit.looked_up for edit in record.edits if edit.looked_up),
        "cancelled_calls": sum(agent.cancels for agent in agents),
        "artists": sum((artist.acts for artist in artists), Counter()),
        "faults": nemesis.injected.total(),
        "faults_by_kind": nemesis.injected,
        "violations": {kind: len(broken) for kind, broken in violations.items()},
    }


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.faults", description=__doc__)
    parser.add_argument("--operations", type=int, default=100_000)
    parser.add_argument("--agents", type=int, default=16)
    parser.add_argument("--brokers", type=int, default=4)
    parser.add_argument("--spacing", type=int, default=50, help="mean operations per fault")
    parser.add_argument("--files", type=int, default=1, help="saves and renders per 99 others")
    parser.add_argument("--no-artist", action="store_true")
    parser.add_argument("--seed", default="1")
    parser.add_argument("--sabotage", choices=launcher.SABOTAGES, help="break a promise on purpose")
    parser.add_argument(
        "--keep", type=Path, metavar="NEW_DIR", help="keep the home folder and record"
    )
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as scratch,
        Studio(options.keep or Path(scratch), cavalry_ports=2) as studio,
    ):
        report = run(studio, options)
    print(json.dumps(report, indent=2))
    return int(bool(report["violations"]))


raise SystemExit(main())
