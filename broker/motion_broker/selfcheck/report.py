"""The report of `selfcheck`, which is made to be attached to a bug report as it is."""

import json
import platform
import tempfile
from pathlib import Path
from typing import Any

from motion_broker import __version__
from motion_broker.base.errors import Failure, Refusal
from motion_broker.selfcheck.privacy import own_names, redact
from motion_broker.selfcheck.trial import Selfcheck
from motion_broker.tools.replies import shorten

Report = dict[str, Any]

_FORMAT = "motion-broker.selfcheck"
_DETAIL_LIMIT = 1000
_LARGEST_REPORT = 10_000_000


def require_writable(path: Path) -> None:
    """Before any app is touched: the report can be written there, and replaces only another."""
    try:
        if not path.exists():
            tempfile.TemporaryFile(dir=next(filter(Path.exists, path.parents))).close()
            return
        with path.open("r+b") as file:
            content = file.read(_LARGEST_REPORT)
    except OSError as error:
        message = f"Cannot write {path}: {error.strerror}. Name another file with --out."
        raise Refusal("FILESYSTEM_ERROR", message) from None
    if content and not _is_report(content):
        message = f"{path} exists, and is not an earlier report. Name another file with --out."
        raise Refusal("INVALID_PARAMS", message)


def _is_report(content: bytes) -> bool:
    try:
        return bool(json.loads(content)["format"] == _FORMAT)
    except (ValueError, LookupError, TypeError, RecursionError):
        return False


def save(report: Report, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(report, indent=2) + "\n", encoding="utf-8")


def of_absent_host(name: str, why: str) -> Report:
    return {"name": name, "status": "skipped", "detail": redact(why, own_names())}


def of_host(selfcheck: Selfcheck, failure: Failure | None) -> Report:
    trial = selfcheck.trial

    def shareable(entry: Report) -> Report:
        if "detail" not in entry:
            return entry
        return entry | {"detail": shorten(redact(entry["detail"], trial.private), _DETAIL_LIMIT)}

    checks = [shareable(check) for check in trial.checks]
    if failure is not None:
        status = "refused" if failure.state == "not_started" else "failed"
        stopped = {"name": trial.host, "status": status, "detail": str(failure)}
        return shareable(stopped) | {"checks": checks}
    facts = [shareable(finding) for finding in selfcheck.findings()]
    failed = any(entry["status"] == "failed" for entry in (*checks, *facts))
    return {
        "name": trial.host,
        "status": "failed" if failed else "passed",
        **trial.about,
        "checks": checks,
        "facts": facts,
        "never_probed": dict(selfcheck.never_probed),
    }


def compose(hosts: list[Report], *, interrupted: bool) -> Report:
    statuses = {host["status"] for host in hosts} - {"skipped"}
    return {
        "format": _FORMAT,
        "version": 1,
        "ok": statuses == {"passed"} and not interrupted,
        "interrupted": interrupted,
        "motion_broker": __version__,
        "python": platform.python_version(),
        "system": f"{platform.system()} {platform.machine()}",
        "hosts": hosts,
    }
