"""Whether the broker grows: memory, tasks and handles after 1,000 calls and after 100,000."""

import signal
import sys
import time

import psutil

from bench.harness.studio import Studio, until
from bench.report import Bench, Row, Target

_BATCH = 20
# The unchanged server, which also says how many tasks it has when it is signalled.
_COUNTING_SERVER = """
import asyncio, pathlib, signal, sys
from motion_broker.cli.main import main
report = pathlib.Path(sys.argv.pop())
signal.signal(signal.SIGUSR1, lambda *_: report.write_text(str(len(asyncio.all_tasks()))))
main()
"""


def run(studio: Studio, bench: Bench) -> None:
    studio.cavalry()
    studio.cascadeur()
    tasks = studio.root / "tasks"
    broker = studio.server(sys.executable, "-c", _COUNTING_SERVER, "serve", str(tasks))
    broker.connect()
    process = psutil.Process(broker.process.pid)

    def thousand_calls(first: int) -> None:
        for batch in range(first, first + 1000, _BATCH):
            calls = []
            for number in range(batch, batch + _BATCH, 4):
                agent = f"agent {number % 1000}"
                cube = {"object": "Cube", "frame": 0, "agent": agent}
                calls += [
                    broker.start("cavalry_execute_script", code=str(number), agent=agent),
                    broker.start("cavalry_get_scene"),
                    broker.start("set_transform", **cube, position=[number % 997, 0, 0]),
                    broker.start("get_transform", **cube),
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
        }

    thousand_calls(0)
    early, calls = take_stock(1000), 1000
    for _ in bench.rounds(99, "100,000 calls"):
        thousand_calls(calls)
        calls += 1000
    late = take_stock(calls)
    bench.tables["The broker over many calls"] = [early, late]
    growth = (late["Resident MB"] / early["Resident MB"] - 1) * 100
    leaked = sum(max(0, late[count] - early[count]) for count in ("Tasks", "Open files"))
    bench.targets += [
        Target(f"Memory growth from 1,000 to {calls:,} calls", growth, at_most=10, unit="%"),
        Target("Leaked tasks and open files", leaked, at_most=0, unit=""),
    ]
