"""`motion-broker setup`, `install-host`, `uninstall-host` and `bundle`."""

import os
import sys
from argparse import Namespace
from collections import defaultdict
from collections.abc import Callable

from motion_broker.base.errors import Failure, Refusal
from motion_broker.base.home import HOME_VARIABLE, Home
from motion_broker.base.paths import COMMAND_LINE
from motion_broker.cli.bundle import build_bundle, describe_release
from motion_broker.cli.output import Report, print_json, wants_json
from motion_broker.install.clients import CLIENTS, plan_entry, plan_entry_removal
from motion_broker.install.entries import ServeChoices
from motion_broker.install.maintenance import maintained_apps, select_apps
from motion_broker.install.plan import Plan, file_errors

_HEADLINES = {
    "WOULD_INSTALL": "would be installed",
    "INSTALLED": "installed",
    "ALREADY_INSTALLED": "already installed, and up to date",
    "WOULD_REMOVE": "would be removed",
    "REMOVED": "removed",
    "NOT_INSTALLED": "not installed, so there is nothing to remove",
}
_SKIPPED = {"ok": True, "status": "SKIPPED", "message": "skipped, as the app was not found."}
_FILES_LISTED_SINGLY = 4


def setup(options: Namespace) -> int:
    client = CLIENTS[options.client]

    def plan() -> Plan:
        given = options.config
        path = (
            COMMAND_LINE.output_file("--config", given)
            if given is not None
            else client.find_config()
        )
        if options.remove:
            return plan_entry_removal(client, path)
        variables = _variables_to_pass_on(options.app)
        choices = ServeChoices(options.app, options.tools, options.read_only)
        return plan_entry(client, path, variables, choices)

    report = _carry_out(plan, apply=options.apply)
    if wants_json(options):
        print_json(report)
    else:
        _print_report(f"motion-broker for {client.title}", report)
    return int(not report["ok"])


def install_or_uninstall_host(options: Namespace) -> int:
    try:
        reports = _host_reports(options)
    except Failure as failure:
        reports = {"": _report_of(failure)}
    ok = all(report["ok"] for report in reports.values())
    if wants_json(options):
        print_json({"ok": ok, "apps": reports} if len(reports) > 1 else reports.popitem()[1])
    else:
        for name, report in reports.items():
            _print_report(f"Host code for {name.title()}", report)
    return int(not ok)


def bundle(options: Namespace) -> int:
    with file_errors():
        print(built := build_bundle(COMMAND_LINE.folder("--out", options.out)))
        if options.repository:
            print(describe_release(built, options.repository))
    return 0


def _variables_to_pass_on(app: str | None) -> dict[str, str]:
    """Clients do not pass on the shell's environment, so what is set there goes in the entry."""
    names = (name for _, maintenance in maintained_apps(app) for name in maintenance.variables)
    variables = {name: os.environ[name] for name in names if os.environ.get(name)}
    if os.environ.get(HOME_VARIABLE):
        variables[HOME_VARIABLE] = str(Home().root)
    return variables


def _host_reports(options: Namespace) -> dict[str, Report]:
    apps, chosen = select_apps(options.app, vars(options))
    if options.command == "uninstall-host":
        return {each.app.name: _carry_out(each.plan_removal, apply=options.apply) for each in apps}
    wanted = [each for each in apps if chosen or each.is_on_this_machine()]
    if not wanted:
        raise Refusal(
            "APP_NOT_FOUND",
            f"Found no folder of {' or '.join(each.app.name.title() for each in apps)}. Start the "
            "app once, or name its folder: `motion-broker install-host --help` says how.",
        )
    done = {
        each.app.name: _carry_out(each.plan_installation, apply=options.apply) for each in wanted
    }
    return {each.app.name: done.get(each.app.name, _SKIPPED) for each in apps}


def _carry_out(make_plan: Callable[[], Plan], *, apply: bool) -> Report:
    try:
        with file_errors():
            return make_plan().carry_out(apply=apply)
    except Failure as failure:
        return _report_of(failure)


def _report_of(failure: Failure) -> Report:
    report = {"ok": False, "status": failure.code, "applied": False, "message": failure.message}
    return report | {"execution_state": failure.state} | failure.details


def _print_report(subject: str, report: Report) -> None:
    if not report["ok"]:
        print(f"{report['status']}: {report['message']}", file=sys.stderr)
        if "snippet" in report:
            print(f"\n{report['snippet']}")
    elif report["status"] == "SKIPPED":
        print(f"{subject}: {report['message']}")
    else:
        _print_changes(subject, report)


def _print_changes(subject: str, report: Report) -> None:
    status = report["status"]
    older = " over older code" if report.get("replaces_old_code") else ""
    print(f"{subject}: {_HEADLINES[status]}{older}.")
    for line in _change_lines(report) or [report["path"]]:
        print(f"  {line}")
    if status == "WOULD_INSTALL" and "snippet" in report:
        print(f"\n{report['snippet'].rstrip()}\n")
    if status.startswith("WOULD"):
        print("Nothing was changed. Run this again with --apply.")
    elif report["applied"]:
        print(f"Next: {report['next_step']}")


def _change_lines(report: Report) -> list[str]:
    """The files beside the main one come first. A folder full of our own files takes one line."""
    lines, others = [], defaultdict(list)
    for change in report["changes"]:
        if os.path.dirname(change["path"]) == os.path.dirname(report["path"]):
            lines.append((change["action"], change["path"]))
        else:
            others[change["action"]].append(change["path"])
    for action, paths in others.items():
        if len(paths) > _FILES_LISTED_SINGLY:
            paths = [f"{len(paths)} files in {os.path.commonpath(paths)}"]
        lines += [(action, path) for path in paths]
    return [f"{action:<7} {where}" for action, where in lines]
