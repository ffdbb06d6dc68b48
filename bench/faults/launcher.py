"""Runs `motion-broker`, unchanged, in a process whose clock and files obey the weather."""

import errno
import os
import random
import secrets
import sys
import time
from collections.abc import Callable
from pathlib import Path
from sqlite3 import Connection
from typing import Any
from unittest.mock import patch

from bench.faults import witness
from bench.faults.weather import VARIABLE, Weather
from motion_broker.calls.undo import Edits
from motion_broker.cli.main import main
from motion_broker.hosts.lifecycle import Event
from motion_broker.ledger import records


def _latest_edit(edits: Edits, db: Connection, edit: str) -> object:
    """In place of the one that was named."""
    return records.by_request_id(db, edits.offer(db)[1][0]["edit"])


SABOTAGE_VARIABLE = "FAULT_SABOTAGE"
SABOTAGES: dict[str, tuple[str, Callable[..., object]]] = {
    "joining": ("motion_broker.ledger.records.unreceived", lambda *_: []),
    "fence": ("motion_broker.hosts.mailbox.Mailbox.withdraw", lambda *_: Event.FENCE_HELD),
    "sightings": ("motion_broker.calls.context.Context.viewer", lambda *_: secrets.token_hex(6)),
    "undo": ("motion_broker.calls.undo.Edits._named", _latest_edit),
    "files": ("motion_broker.hosts.outputs.is_whole", lambda *_: True),
}
"""Ways to break a promise on purpose, which show that the checker can fail."""


def step_clocks(weather: Weather) -> None:
    real_ns = time.time_ns
    patch("time.time_ns", lambda: real_ns() + int(weather.clock_step_s * 1e9)).start()
    patch("time.time", lambda: real_ns() / 1e9 + weather.clock_step_s).start()
    if sys.argv[1:3] == ["sim", "cavalry"]:
        import quickjs

        real_context = quickjs.Context

        def stepped_context() -> Any:
            context = real_context()
            context.add_callable("steppedNow", lambda: float(time.time_ns() // 1_000_000))
            context.eval("Date.now = steppedNow; delete globalThis.steppedNow")
            return context

        patch("quickjs.Context", stepped_context).start()


def fail_files_as_windows_does(weather: Weather) -> None:
    mailbox = os.path.join(os.environ["MOTION_BROKER_HOME"], "mailbox")

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if (
            event in ("open", "os.remove", "os.rename")
            and random.random() < weather.file_failure_rate
            and str(arguments[0]).startswith(mailbox)
        ):
            raise PermissionError(errno.EACCES, "The file is being used by another process")

    sys.addaudithook(audit)


if __name__ == "__main__":
    conditions = Weather(Path(os.environ[VARIABLE]))
    step_clocks(conditions)
    fail_files_as_windows_does(conditions)
    if sys.argv[1] == "serve" and (sabotage := os.environ.get(SABOTAGE_VARIABLE)):
        patch(*SABOTAGES[sabotage]).start()
    if sys.argv[1] == "sim":
        {"cavalry": witness.watch_cavalry, "cascadeur": witness.watch_cascadeur}[sys.argv[2]]()
    raise SystemExit(main())
