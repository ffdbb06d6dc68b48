"""Whether the broker, the hosts or their files grow, over 100,000 calls by 50 agents."""

import signal
import sys
import time
from collections.abc import Iterable
from pathlib import Path

import psutil

from bench.harness.studio import Studio, until
from bench.report import Bench, Row, Target

_BATCH = 20
_AGENTS = 50
# The unchanged server, which also says how many tasks it has when it is signalled.
_COUNTING_SERVER = """
import asyncio, pathlib, signal, sys
from motion_broker.cli.main import main
report = pathlib.Path(sys.argv.pop())
signal.signal(signal.SIGUSR1, lambda *_: report.write_text(str(len(asyncio.all_tasks()))))
main()
"""


def run(studio: Studio, bench: Bench) -> None:
    simulators = {"Cavalry": studio.cavalry(), "Cascadeur": studio.cascadeur()}
    hosts = {app: psutil.Process(each.process.pid) for app, each in simulators.items()}
    tasks = studio.root / "tasks"
    broker = studio.server(sys.executable, "-c", _COUNTING_SERVER, "serve", str(tasks))
    broker.connect()
    process = psutil.Process(broker.process.pid)

    broker.ok("cavalry_edit", ops=[{"op": "create", "type": "null"}] * _AGENTS)

    def thousand_calls(first: int) -> None:
        for batch in range(first, first + 1000, _BATCH):
            calls = []
            for number in range(batch, batch + _BATCH, 4):
                index = number // 4 % _AGENTS
                layer, agent = f"null#{index + 1}", f"agent {index}"
                move = {"op": "set", "layer": layer, "values": {"position.x": number % 997}}
                cube = {"object": "Cube", "frame": 0, "agent": "animator"}
                calls += [
                    broker.start("cavalry_edit", ops=[move], agent=agent),
                    broker.start("cavalry_get_values", layer=layer, attrs=["scale"], agent=agent),
                    broker.start("set_transform", **cube, position=[number % 997, 0, 0]),
                    broker.start("get_transform", **cube | {"agent": agent}),
                ]
            assert not any(call.result().is_error for call in calls)

    def take_stock(calls: int) -> Row:
        time.sleep(3)  # The result watcher closes two seconds after the last slow call.
        tasks.write_text("")
        broker.process.send_signal(signal.SIGUSR1)
        return {
            "After calls": calls,
            "Resident MB": process.memory_info().rss / 1e6,
            "Tasks": int(until(tasks.read_text)),
            "Open files": process.num_fds(),
            **{f"{app} MB": host.memory_info().rss / 1e6 for app, host in hosts.items()},
            "Ledger MB": _megabytes(studio.home.glob("ledger*")),
            "Other files MB": _megabytes(studio.home.glob("*/**/*")),
        }

    thousand_calls(0)
    stock, calls = [take_stock(1000)], 1000
    for half in ("first", "second"):
        for _ in bench.rounds(49 if half == "first" else 50, f"100,000 calls, {half} half"):
            thousand_calls(calls)
            calls += 1000
        stock.append(take_stock(calls))
    early, middle, late = bench.tables["The broker and its hosts over many calls"] = stock
    growth = (late["Resident MB"] / early["Resident MB"] - 1) * 100
    leaked = sum(max(0, late[count] - early[count]) for count in ("Tasks", "Open files"))
    bench.targets += [
        Target(f"Memory growth from 1,000 to {calls:,} calls", growth, at_most=10, unit="%"),
        Target("Leaked tasks and open files", leaked, at_most=0, unit=""),
    ]
    for what in (*(f"{app} MB" for app in hosts), "Other files MB"):
        measure = f"Growth in the second half, when undo records are at their limit: {what}"
        share = (late[what] / middle[what] - 1) * 100
        bench.targets.append(Target(measure, share, at_most=10, unit="%"))


def _megabytes(paths: Iterable[Path]) -> float:
    return sum(path.stat().st_size for path in paths if path.is_file()) / 1e6
