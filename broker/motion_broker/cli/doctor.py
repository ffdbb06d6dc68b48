"""`motion-broker doctor`."""

from argparse import Namespace
from collections.abc import Sequence
from functools import partial

import anyio

from motion_broker.base.errors import Failure
from motion_broker.cli.output import (
    Report,
    host_label,
    plain_console,
    print_json,
    status_line,
    table,
    wants_json,
)
from motion_broker.install.checkup import Checkup
from motion_broker.install.doctor import diagnose, summarise
from motion_broker.install.maintenance import select_apps

_VERDICTS = {
    "CONNECTED": "Every app that is open answered.",
    "CONNECTED_WITH_WARNINGS": "Connected; see the warnings.",
    "STATIC_CHECK_ONLY": "No app was asked anything. Add --live to test the connection.",
}
_NOTHING_TO_SHOW = ("NOT_EVALUATED", "NOT_CHECKED")


def doctor(options: Namespace) -> int:
    try:
        apps, chosen = select_apps(options.app, vars(options))
        with status_line() as say:
            say("Checking the apps")
            checkups = anyio.run(
                partial(diagnose, apps, chosen=chosen, live=options.live, timeout_s=options.timeout)
            )
        report = summarise(checkups)
    except Failure as failure:
        problem = {"code": failure.code, "severity": "error", "message": "The check could not run."}
        problem["next_step"] = failure.message
        checkups, report = [], {"ok": False, "status": failure.code, "diagnostics": [problem]}
    if wants_json(options):
        print_json(report)
    else:
        if checkups:
            print(f"motion-broker {report['client_version']}, Python {report['python']}")
            _print_apps(checkups)
        _print_problems(report)
    return int(not report["ok"])


def _print_apps(checkups: Sequence[Checkup]) -> None:
    present = [checkup for checkup in checkups if not checkup.is_absent]
    if rows := [_host_row(host) for checkup in present for host in checkup.hosts]:
        plain_console().print(table(("Host", "State", "Route", "Latency"), rows))
    for checkup in checkups:
        if checkup.is_absent:
            print(f"  {checkup.app.name.title()} was not found on this machine.")
            continue
        for name, part in checkup.fields.items():
            if isinstance(part, dict) and part["status"] not in _NOTHING_TO_SHOW:
                print(f"  {name:<15} {part['status']}  {part.get('path', '')}".rstrip())


def _host_row(host: Report) -> tuple[str, str, str, str]:
    latency = f"{host['latency_ms']} ms" if host["latency_ms"] else ""
    return host_label(host), host["state"], host["route"] or "", latency


def _print_problems(report: Report) -> None:
    from rich.text import Text

    console = plain_console()
    for problem in report["diagnostics"]:
        style = "red" if problem["severity"] == "error" else "yellow"
        label = (f"\n[{problem['severity']}] {problem['code']}: ", style)
        # Unwrapped, so that a command can be copied whole.
        console.print(Text.assemble(label, problem["message"]), soft_wrap=True)
        console.print(f"Next: {problem['next_step']}", soft_wrap=True)
    verdict = _VERDICTS.get(report["status"], "Follow the steps above, then run this again.")
    console.print(f"\n{report['status']}: {verdict}", style="green" if report["ok"] else "red")
