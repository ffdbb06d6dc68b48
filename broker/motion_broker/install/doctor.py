"""Checks each app's installation and connection, and gives every problem its next step."""

import platform
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import anyio

from motion_broker import __version__
from motion_broker.base.errors import Failure, Refusal
from motion_broker.core import open_broker
from motion_broker.install.checkup import Checkup, Diagnostic
from motion_broker.install.clients import outdated_entries
from motion_broker.install.maintenance import Maintenance
from motion_broker.install.plan import file_errors

_LONGEST_TIMEOUT_S = 20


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
    served, failures = [each.app for each in apps], []
    found = [each.is_on_this_machine() for each in apps]

    async def examine(maintenance: Maintenance, checkup: Checkup) -> None:
        try:
            with file_errors():
                await maintenance.examine(checkup)
        except Failure as failure:
            failures.append(failure)  # Raised here, it would come out inside an exception group.

    async with (
        open_broker(served, read_only=True) if live else nullcontext() as broker,
        anyio.create_task_group() as tasks,
    ):
        checkups = [Checkup(*pair, broker, timeout_s) for pair in zip(served, found, strict=True)]
        for pair in zip(apps, checkups, strict=True):
            tasks.start_soon(examine, *pair)
    if failures:
        raise failures[0]
    if not chosen:
        _soften_for_closed_apps(checkups)
    return checkups


def _soften_for_closed_apps(checkups: list[Checkup]) -> None:
    """Most people use one of the apps at a time, and the others must not fail their check."""
    closed = [checkup for checkup in checkups if not checkup.is_running]
    for checkup in closed:
        checkup.is_absent = not checkup.is_on_this_machine
    is_any_here = not all(checkup.is_absent for checkup in checkups)
    is_any_running = len(closed) < len(checkups)
    for checkup in closed:
        if checkup.is_absent and is_any_here:
            checkup.diagnostics.clear()
        elif is_any_running:
            for diagnostic in checkup.diagnostics:
                diagnostic.severity = "warning"


def _outdated_entry(client: str, path: Path, command: str) -> Diagnostic:
    return Diagnostic(
        "ENTRY_OUTDATED",
        "error",
        f"The entry in {path} runs `python -m broker`, which this version no longer provides.",
        f"Quit {client}, run `{command}`, and start it again. Your options and variables stay.",
    )


def summarise(checkups: list[Checkup]) -> dict[str, Any]:
    live = checkups[0].is_live
    diagnostics = [
        {"app": checkup.app.name, **asdict(diagnostic)}
        for checkup in checkups
        for diagnostic in checkup.diagnostics
    ]
    diagnostics += (asdict(_outdated_entry(*entry)) for entry in outdated_entries())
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
        "home": str(checkups[0].app.home.root),
    }
