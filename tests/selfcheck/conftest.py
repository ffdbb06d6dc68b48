import json
import signal
import subprocess
import sys

import pytest

from bench.harness.client import PATIENCE_S
from bench.harness.studio import Studio, until

USER = "Анна Ли"


class Run:
    """One `motion-broker selfcheck`, which may be disturbed before it is finished."""

    def __init__(self, studio, *arguments):
        self.studio, self.out = studio, studio.root / "report.json"
        self.process = subprocess.Popen(
            [*studio.command, "selfcheck", *map(str, arguments), "--out", self.out],
            env=studio.environ,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def scratch_files(self, pattern="*"):
        return list((self.studio.root / "tmp").glob(f"motion-broker-selfcheck-{pattern}"))

    def wait_for(self, name):
        until(lambda: self.scratch_files(f"*/{name}"))
        return self

    def interrupt(self):
        on_windows = sys.platform == "win32"
        self.process.send_signal(signal.CTRL_BREAK_EVENT if on_windows else signal.SIGINT)
        return self

    def finish(self, *exit_codes):
        printed, self.told = self.process.communicate(timeout=PATIENCE_S)
        exit_code = self.process.returncode
        assert exit_code in exit_codes, self.told + printed
        self.report = json.loads(self.out.read_text(encoding="utf-8"))
        assert json.loads(printed) == self.report and self.report["ok"] == (exit_code == 0)
        text = json.dumps(self.report, ensure_ascii=False)
        assert not any(secret in text for secret in (*USER.split(), "Secret", "selfcheck-"))
        [self.host] = self.report["hosts"]
        return self

    def having(self, status):
        entries = (*self.host["checks"], *self.host.get("facts", ()))
        return {
            entry["name"]: entry.get("detail") for entry in entries if entry["status"] == status
        }

    @property
    def observed(self):
        return {fact["name"]: fact["observed"] for fact in self.host["facts"] if "observed" in fact}


@pytest.fixture
def studio(tmp_path):
    with Studio(tmp_path / USER) as studio:
        yield studio


@pytest.fixture
def selfcheck(studio):
    runs = []

    def start(*arguments):
        runs.append(Run(studio, *arguments))
        return runs[-1]

    yield start
    for run in runs:
        run.process.kill()
        run.process.communicate()
