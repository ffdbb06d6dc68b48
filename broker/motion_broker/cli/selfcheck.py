"""`motion-broker selfcheck`: runs each open app's checks, and puts the app back."""

import json
import shutil
import signal
import sys
import tempfile
from argparse import Namespace
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Self

import anyio

from motion_broker.apps import App, open_apps, optional_part
from motion_broker.base.errors import Failure, Refusal
from motion_broker.base.paths import COMMAND_LINE
from motion_broker.cli.output import (
    Report,
    host_label,
    plain_console,
    print_json,
    status_line,
    table,
    wants_json,
)
from motion_broker.core import Broker, open_broker
from motion_broker.selfcheck import report as selfcheck_report
from motion_broker.selfcheck.privacy import own_names
from motion_broker.selfcheck.trial import SCRATCH_PREFIX, Selfcheck, Stopped, Trial

_SIGNALS = [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGBREAK") if hasattr(signal, n)]
_PRESSES_TO_QUIT = 3


class _Interruptions:
    """Ctrl+C only keeps the next check from starting, as the user's scene has yet to come back."""

    def __enter__(self) -> Self:
        self.count = 0
        self._earlier = {number: signal.signal(number, self._note) for number in _SIGNALS}
        return self

    def __exit__(self, *error: object) -> None:
        for number, handler in self._earlier.items():
            signal.signal(number, handler)

    def _note(self, *signal_and_frame: object) -> None:
        self.count += 1
        if self.count >= _PRESSES_TO_QUIT:
            raise KeyboardInterrupt
        if self.count == 1:
            _tell("\nPutting your scene back. Two more Ctrl+C quit without doing so.")


def selfcheck(options: Namespace) -> int:
    kinds = {
        kind.with_probe_tools(app): kind
        for app in open_apps(options.app)
        if (kind := optional_part("selfchecks", app.name))
    }
    if not kinds:
        raise Refusal("INVALID_PARAMS", f"{options.app} has no checks. Leave the name out.")
    out = COMMAND_LINE.output_file("--out", options.out)
    selfcheck_report.require_writable(out)
    sample = _sample(options.sample, kinds)
    with _Interruptions() as interruptions, status_line() as say:
        hosts = anyio.run(_check_hosts, kinds, options.host, sample, say, interruptions)
    report = selfcheck_report.compose(hosts, interrupted=interruptions.count > 0)
    selfcheck_report.save(report, out)
    if wants_json(options):
        print_json(report)
    else:
        _print_for_people(report)
    _tell(f"The report is in {out}.")
    if interruptions.count:
        raise KeyboardInterrupt
    return int(not report["ok"])


def _sample(given: str | None, kinds: dict[App, type[Selfcheck]]) -> Path | None:
    if given is None:
        return None
    sample = COMMAND_LINE.file("--sample", given)
    suffixes = [kind.sample_suffix for kind in kinds.values() if kind.sample_suffix]
    if not suffixes:
        raise Refusal("INVALID_PARAMS", "These checks build their own scene. Leave --sample out.")
    if sample.suffix.lower() not in suffixes or not sample.is_file():
        wanted = " or ".join(suffixes)
        raise Refusal("INVALID_PARAMS", f"There is no {wanted} file at {sample}. Check --sample.")
    return sample


async def _check_hosts(
    kinds: dict[App, type[Selfcheck]],
    only: str | None,
    sample: Path | None,
    say: Callable[[str], None],
    interruptions: _Interruptions,
) -> list[Report]:
    hosts = {name: app for app in kinds for name in app.host_names()}
    if only is not None and only not in hosts:
        raise Refusal("INVALID_PARAMS", f"No host is called {only}. Use: {', '.join(hosts)}.")
    reports = []
    async with open_broker(list(kinds)) as broker:
        broker.prepare_home()
        for name in [only] if only else hosts:
            app = hosts[name]
            if why := broker.router.channel(name).link.presence().down_because:
                reports.append(selfcheck_report.of_absent_host(name, why))
            elif not interruptions.count:
                trial = _new_trial(broker, name, say, interruptions)
                fits = sample is not None and sample.suffix.lower() == kinds[app].sample_suffix
                reports.append(await _check_host(kinds[app](trial, app, sample if fits else None)))
    return reports


def _new_trial(
    broker: Broker, host: str, say: Callable[[str], None], interruptions: _Interruptions
) -> Trial:
    folder = Path(tempfile.mkdtemp(prefix=SCRATCH_PREFIX)).resolve()
    trial = Trial(broker, host, folder, say, lambda: interruptions.count > 0)
    trial.private |= own_names() | {str(folder), str(broker.home.root)}
    return trial


async def _check_host(checks: Selfcheck) -> Report:
    trial = checks.trial
    failure: Failure | None = None
    try:
        await checks.enter()
        host = await trial.survey()
        trial.about |= {key: host[key] for key in ("route", "simulated")}
        await checks.examine()
    except Failure as raised:
        failure = raised
        _tell(f"{trial.host}: {failure}")
    except Stopped as reason:
        trial.record("The remaining checks", "skipped", str(reason))
    finally:
        await _put_back(checks)
    return selfcheck_report.of_host(checks, failure)


async def _put_back(checks: Selfcheck) -> None:
    trial, name = checks.trial, "The app is put back as it was"
    try:
        await checks.leave()
    except Failure as failure:
        trial.record(name, "failed", str(failure))
        # The scratch scene may still be open, so its files stay.
        _tell(f"{trial.host}: {failure} The scratch files stay in {trial.folder}.")
    else:
        trial.record(name, "passed")
        shutil.rmtree(trial.folder, ignore_errors=True)
    await trial.release()


def _print_for_people(report: Report) -> None:
    console = plain_console()
    for host in report["hosts"]:
        name = host_label(host)
        if "facts" not in host:
            console.print(f"{name}: {host['status']}. {host['detail']}", soft_wrap=True)
            continue
        entries = [*host["checks"], *host["facts"]]
        console.print(table((name, "Result", "Details"), map(_row, entries)))
        counts = Counter(entry["status"] for entry in entries)
        tally = (f"{counts[status]} {status}" for status in ("passed", "failed", "skipped"))
        console.print(f"{name}: {', '.join(tally)}.")
    if all(host["status"] == "skipped" for host in report["hosts"]):
        console.print("Nothing was checked. Open an app, then run this again.", style="red")


def _row(entry: Report) -> tuple[str, str, str]:
    observed = json.dumps(entry["observed"]) if "observed" in entry else ""
    details = f"{observed} {entry.get('detail', '')}".strip()
    return entry.get("question") or entry["name"], entry["status"], details


def _tell(text: str) -> None:
    """For the user alone: unlike the report, this may name their files."""
    print(text, file=sys.stderr, flush=True)
