"""Checks each app's installation and connection, and gives every problem its next step."""

import platform
import statistics
import time
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass, field
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import anyio

from motion_broker import __version__
from motion_broker.base.errors import Refusal
from motion_broker.base.home import HOME_VARIABLE
from motion_broker.calls.context import Call
from motion_broker.core import Broker, open_broker
from motion_broker.install import copies
from motion_broker.install.maintenance import Maintenance
from motion_broker.install.plan import file_errors

_LONGEST_TIMEOUT_S = 20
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
    """What one app's part of `doctor` works with, and what it has found."""

    maintenance: Maintenance
    broker: Broker | None
    """Only with --live. It refuses writes."""
    timeout_s: float
    fields: dict[str, Any] = field(default_factory=dict)
    """These join the report's top level."""
    hosts: list[dict[str, Any]] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    refusal: Refusal | None = None
    """Why the app could not be examined at all."""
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

    def host(self, name: str, state: str) -> dict[str, Any]:
        """A new row of the report. `state` is down, found, silent or connected."""
        self.hosts.append({"name": name, "state": state, "route": None, "latency_ms": None})
        return self.hosts[-1]

    def judge_copy(self, status: str, path: object, install: str, restart: str) -> None:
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
        """Raises Refusal if the tool fails."""
        assert self.broker is not None
        arguments |= {"host": host, "timeout_s": self.timeout_s}
        reply = await self.broker.call(tool, arguments, Call("doctor"))
        result = reply.structured or {}
        if reply.is_error:
            raise Refusal(result["error"]["code"], result["error"]["message"])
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

    def unanswered(self, row: dict[str, Any], refusal: Refusal, next_step: str) -> str:
        """Report a read that failed, and give the code under which it was reported."""
        known = refusal.code in ("BRIDGE_TIMEOUT", "BRIDGE_UNAVAILABLE", "HOST_ERROR")
        code = refusal.code if known else "BRIDGE_ERROR"
        row["state"] = "down" if code == "BRIDGE_UNAVAILABLE" else "silent"
        if code == "BRIDGE_TIMEOUT":
            next_step = f"Close any dialog in the app and let it finish its work. {next_step}"
        self.error(code, f"{row['name']} failed a read: {refusal.message}", next_step)
        return code


async def diagnose(
    apps: Sequence[Maintenance], *, chosen: bool, live: bool, timeout_s: float
) -> list[Checkup]:
    """`chosen` says that the user named these apps, so each of them has to be there."""
    if not 0 < timeout_s <= _LONGEST_TIMEOUT_S:
        message = f"Give --timeout in seconds, above 0 and at most {_LONGEST_TIMEOUT_S}."
        raise Refusal("INVALID_TIMEOUT", message)
    home = apps[0].app.home
    if live or home.root.exists():
        home.prepare()
    served = [each.app for each in apps]
    async with (
        open_broker(served, read_only=True) if live else nullcontext() as broker,
        anyio.create_task_group() as tasks,
    ):
        checkups = [Checkup(each, broker, timeout_s) for each in apps]
        for checkup in checkups:
            tasks.start_soon(_examine, checkup)
    for checkup in checkups:
        if checkup.refusal is not None:
            raise checkup.refusal
    if not chosen:
        _excuse_unused(checkups)
    return checkups


async def _examine(checkup: Checkup) -> None:
    try:
        with file_errors():
            await checkup.maintenance.examine(checkup)
    except Refusal as refusal:
        checkup.refusal = refusal  # Raised here, it would come out inside an exception group.


def _excuse_unused(checkups: list[Checkup]) -> None:
    """Most people use one of the apps at a time, and the others must not fail their check."""
    closed = [checkup for checkup in checkups if not checkup.is_running]
    for checkup in closed:
        checkup.is_absent = not checkup.maintenance.is_on_this_machine()
    is_any_here = not all(checkup.is_absent for checkup in checkups)
    is_any_running = len(closed) < len(checkups)
    for checkup in closed:
        if checkup.is_absent and is_any_here:
            checkup.diagnostics.clear()
        elif is_any_running:
            for diagnostic in checkup.diagnostics:
                diagnostic.severity = "warning"


def summarise(checkups: list[Checkup]) -> dict[str, Any]:
    live = checkups[0].is_live
    diagnostics = [
        {"app": checkup.maintenance.app.name, **asdict(diagnostic)}
        for checkup in checkups
        for diagnostic in checkup.diagnostics
    ]
    try:
        sdk = version("mcp")
    except PackageNotFoundError:
        sdk = "NOT_INSTALLED"
        missing = ("The MCP library is missing.", "Install motion-broker again.")
        diagnostics.append(asdict(Diagnostic("SDK_NOT_INSTALLED", "error", *missing)))
    ok = all(diagnostic["severity"] != "error" for diagnostic in diagnostics)
    if ok and live:
        status = "CONNECTED_WITH_WARNINGS" if diagnostics else "CONNECTED"
    else:
        status = "STATIC_CHECK_ONLY" if ok else "ACTION_REQUIRED"
    return {
        "ok": ok,
        "status": status,
        "mode": "READ_ONLY_LIVE" if live else "STATIC_ONLY",
        "python": platform.python_version(),
        "python_supported": True,  # The package installs on no other.
        "client_version": __version__,
        "mcp_sdk_version": sdk,
        "cross_machine_validation": "NOT_VERIFIED",
        "hosts": [host for checkup in checkups for host in checkup.hosts],
        **{name: value for each in checkups for name, value in each.fields.items()},
        "diagnostics": diagnostics,
        "home": str(checkups[0].maintenance.app.home.root),
    }
