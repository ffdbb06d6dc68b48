"""What one app's part of `doctor` works with, and what it has found."""

import statistics
import time
from dataclasses import dataclass, field
from typing import Any

from motion_broker.apps import App
from motion_broker.base.errors import Failure
from motion_broker.base.home import HOME_VARIABLE
from motion_broker.calls.context import Call
from motion_broker.core import Broker
from motion_broker.install import copies

_TIMED_READS = 5
_TIMING_BUDGET_S = 1.0


@dataclass
class Diagnostic:
    code: str
    severity: str
    message: str
    next_step: str


@dataclass
class Checkup:
    app: App
    is_on_this_machine: bool
    broker: Broker | None
    """Only with --live. It refuses writes."""
    timeout_s: float
    fields: dict[str, Any] = field(default_factory=dict)
    """These join the report's top level."""
    hosts: list[dict[str, Any]] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    is_absent: bool = False
    """The app is not running, has no folder here, and was not asked for by name."""

    @property
    def is_live(self) -> bool:
        return self.broker is not None

    @property
    def is_running(self) -> bool:
        return any(host["state"] != "down" for host in self.hosts)

    def error(self, code: str, message: str, next_step: str) -> None:
        self.diagnostics.append(Diagnostic(code, "error", message, next_step))

    def warning(self, code: str, message: str, next_step: str) -> None:
        self.diagnostics.append(Diagnostic(code, "warning", message, next_step))

    def add_host(self, name: str, state: str) -> dict[str, Any]:
        """A new row of the report. `state` is down, found, silent or connected."""
        self.hosts.append({"name": name, "state": state, "route": None, "latency_ms": None})
        return self.hosts[-1]

    def report_copy(self, status: str, path: object, install: str, restart: str) -> None:
        """Report host code that is old or not ours. `install` is the command that renews it."""
        if status == copies.OUTDATED:
            self.error(
                "HOOK_OUTDATED",
                f"The hook at {path} is incomplete, or was installed by another version "
                f"of motion-broker or with other settings, such as {HOME_VARIABLE}.",
                f"Run `{install}`, then {restart}.",
            )
        elif status == copies.FOREIGN:
            self.error(
                "HOOK_REVIEW_REQUIRED",
                f"The hook at {path} has been edited, or is not motion-broker's.",
                f"Run `{install}`, move away the file that it names, and run it again.",
            )

    async def read(self, tool: str, host: str, **arguments: Any) -> dict[str, Any]:
        """Raises Failure if the tool fails."""
        assert self.broker is not None
        arguments |= {"host": host, "timeout_s": self.timeout_s}
        reply = await self.broker.call(tool, arguments, Call("doctor"))
        result = reply.structured or {}
        if reply.is_error:
            error = result["error"]
            raise Failure(error["execution_state"], error["code"], error["message"])
        return result

    async def connect(self, row: dict[str, Any], tool: str, **arguments: Any) -> dict[str, Any]:
        """Fill in a host's row by timing a small read. The first one only wakes the host."""
        assert self.broker is not None
        result = await self.read(tool, row["name"], **arguments)
        took_s: list[float] = []
        while len(took_s) < _TIMED_READS and sum(took_s) < _TIMING_BUDGET_S:
            began = time.perf_counter()
            await self.read(tool, row["name"], **arguments)
            took_s.append(time.perf_counter() - began)
        announced = self.broker.router.channel(row["name"]).mailbox.announced()
        row["state"] = "connected"
        row["route"] = announced and announced.route
        row["latency_ms"] = round(statistics.median(took_s) * 1000, 1)
        row["simulated"] = bool(result.get("simulated"))
        return result

    def report_failed_read(self, row: dict[str, Any], failure: Failure, next_step: str) -> str:
        """Report a read that failed, and give the code under which it was reported."""
        known = failure.code in ("BRIDGE_TIMEOUT", "BRIDGE_UNAVAILABLE", "HOST_ERROR")
        code = failure.code if known else "BRIDGE_ERROR"
        row["state"] = "down" if code == "BRIDGE_UNAVAILABLE" else "silent"
        if code == "BRIDGE_TIMEOUT":
            next_step = f"Close any dialog in the app and let it finish its work. {next_step}"
        self.error(code, f"{row['name']} failed a read: {failure.message}", next_step)
        return code
