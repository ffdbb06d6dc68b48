"""Prints what `setup`, `install-host` and `uninstall-host` did or would do."""

import json
import os
import sys
from collections.abc import Callable
from typing import Any

from broker.errors import Refusal
from broker.install.plan import Plan, file_errors

Report = dict[str, Any]

_HEADLINES = {
    "WOULD_INSTALL": "would be installed",
    "INSTALLED": "installed",
    "ALREADY_INSTALLED": "already installed, and up to date",
    "WOULD_REMOVE": "would be removed",
    "REMOVED": "removed",
    "NOT_INSTALLED": "not installed, so there is nothing to remove",
}
_FILES_LISTED_SINGLY = 4


def attempt(make_plan: Callable[[], Plan], *, apply: bool) -> Report:
    try:
        with file_errors():
            return make_plan().carry_out(apply=apply)
    except Refusal as refusal:
        return failure(refusal)


def failure(refusal: Refusal) -> Report:
    report = {"ok": False, "status": refusal.code, "applied": False, "message": refusal.message}
    return report | refusal.details


def print_json(report: Report) -> None:
    print(json.dumps(report, indent=2))


def print_report(subject: str, report: Report) -> None:
    status = report["status"]
    if status not in _HEADLINES:
        stream = sys.stdout if report["ok"] else sys.stderr
        print(f"{status if not report['ok'] else subject}: {report['message']}", file=stream)
        if "snippet" in report:
            print(f"\n{report['snippet']}")
        return
    older = " over older code" if report.get("replaces_old_code") else ""
    print(f"{subject}: {_HEADLINES[status]}{older}.")
    for action, where in _grouped(report):
        print(f"  {action:<7} {where}")
    if not report["changes"]:
        print(f"  {report['path']}")
    if status == "WOULD_INSTALL" and "snippet" in report:
        print(f"\n{report['snippet'].rstrip()}\n")
    if status.startswith("WOULD"):
        print("Nothing was changed. Run this again with --apply.")
    elif report["applied"]:
        print(f"Next: {report['next_step']}")


def _grouped(report: Report) -> list[tuple[str, str]]:
    """A folder full of our own files takes one line."""
    lines: list[tuple[str, str]] = []
    by_action: dict[str, list[str]] = {}
    for change in report["changes"]:
        if change["path"].startswith(report["path"]):
            lines.append((change["action"], change["path"]))
        else:
            by_action.setdefault(change["action"], []).append(change["path"])
    for action, paths in by_action.items():
        if len(paths) > _FILES_LISTED_SINGLY:
            paths = [f"{len(paths)} files in {os.path.commonpath(paths)}"]
        lines += [(action, path) for path in paths]
    return lines
