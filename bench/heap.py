"""The most memory that a process allocates and holds at once, during one stretch of its work.

Resident size cannot tell: it moves by a megabyte on its own, and stays still while a call fills
heap that was freed earlier. memray sees each allocation, be it Python's, numpy's or QuickJS's,
and makes the process about four times slower while it looks.

`python -m bench.heap` is `motion-broker`, unchanged, with a thread that turns memray on and off.
"""

import os
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from multiprocessing.connection import Client, Listener
from pathlib import Path
from unittest.mock import patch

from bench.harness.process import Process
from bench.harness.studio import MOTION_BROKER, Studio
from motion_broker.cli.main import main

IS_MEASURABLE = sys.platform != "win32"
"""memray has no Windows build."""

_SOCKETS_VARIABLE = "BENCH_HEAP_SOCKETS"


@contextmanager
def watchable(studio: Studio) -> Iterator[None]:
    """`peaks_mb` can measure the processes that the studio starts in this block."""
    studio.environ[_SOCKETS_VARIABLE] = str(studio.root)
    launcher = (sys.executable, "-m", __name__) if IS_MEASURABLE else MOTION_BROKER
    with patch.object(studio, "command", launcher):
        yield


def peaks_mb(studio: Studio, members: Sequence[Process], work: Callable[[], object]) -> list[float]:
    """Each process's peak while `work` runs. What it held before does not count."""
    with ExitStack() as stack:
        sockets = (str(studio.root / str(member.process.pid)) for member in members)
        watched = [stack.enter_context(Client(socket)) for socket in sockets]
        for process in watched:
            process.recv()
        work()
        for process in watched:
            process.send("stop")
        return [process.recv() for process in watched]


def command_peak_mb(studio: Studio, run_command: Callable[[], object]) -> float:
    """The peak of one whole `motion-broker` command, with the code that it loads."""
    record = studio.root / "allocations"
    memray = ("memray", "run", "-qfo", str(record), "--aggregate", "--trace-python-allocators")
    with patch.object(studio, "command", (sys.executable, "-m", *memray, "-m", "motion_broker")):
        run_command()
    return _peak_mb(record)


def _peak_mb(record: Path) -> float:
    import memray

    return memray.FileReader(record).metadata.peak_memory / 1e6


def _answer_watchers(listener: Listener) -> None:
    import memray

    summed = memray.FileFormat.AGGREGATED_ALLOCATIONS
    while True:
        with listener.accept() as watcher, tempfile.TemporaryDirectory() as folder:
            record = Path(folder, "allocations")
            with memray.Tracker(record, trace_python_allocators=True, file_format=summed):
                watcher.send("started")
                watcher.recv()
            watcher.send(_peak_mb(record))


if __name__ == "__main__":
    own_socket = Listener(os.path.join(os.environ[_SOCKETS_VARIABLE], str(os.getpid())))
    threading.Thread(target=_answer_watchers, args=[own_socket], daemon=True).start()
    raise SystemExit(main())
