import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from unittest.mock import patch

import pytest

from bench.harness.studio import Studio
from motion_broker.cli.main import main

FRESH_SETTINGS = {
    "ScriptsDir": "",
    "Python": {"Path": [], "Commands": ["commands"], "Scripts": ["scripts"]},
}


class Machine:
    """A studio whose user has every usual folder to themselves."""

    def __init__(self, studio):
        self.studio = studio
        self.user = studio.root / "user"
        for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "CODEX_HOME", "CLAUDE_CONFIG_DIR"):
            studio.environ.pop(name, None)
        self.config, self.data = {
            "win32": (self.user / "AppData/Roaming", self.user / "AppData/Local"),
            "darwin": (self.user / "Library/Application Support",) * 2,
        }.get(sys.platform, (self.user / ".config", self.user / ".local/share"))
        studio.environ |= {"APPDATA": str(self.config), "LOCALAPPDATA": str(self.data)}
        studio.environ["PROGRAMFILES"] = str(self.user / "Program Files")
        self.settings = self.data / "Nekki Limited/Cascadeur/settings.json"
        self.script = self.config / "Cavalry/Scripts/motion-broker.js"
        self.program = self.user / "Программы/Cascadeur 2026"

    def command(self, *arguments, **environ):
        """Runs in this process, since starting Python would take most of each test's time."""
        arguments, out, errors = list(map(str, arguments)), io.StringIO(), io.StringIO()
        environment = patch.dict(os.environ, self.studio.environ | environ, clear=True)
        with environment, redirect_stdout(out), redirect_stderr(errors):
            exit_code = main(arguments)
        return subprocess.CompletedProcess(arguments, exit_code, out.getvalue(), errors.getvalue())

    def run(self, *arguments, **environ):
        """The command's report, which must agree with its exit code."""
        ran = self.command(*arguments, **environ)
        assert ran.stderr == ""
        report = json.loads(ran.stdout)
        assert ran.returncode == (0 if report["ok"] else 1)
        return report

    def write(self, path, content):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def add_apps(self):
        self.write(self.settings, json.dumps(FRESH_SETTINGS, indent=4))
        self.write(self.script.parents[1] / "preferences.json", "{}")
        self.write(self.program / "cascadeur.exe", "")
        self.write(self.program / "resources/scripts/python/events/application_started/a.txt", "")

    def files(self):
        """Everything under the user's folder, with each file's content and mode."""
        return {
            path: path.is_file() and (path.read_bytes(), path.stat().st_mode)
            for path in self.user.rglob("*")
        }


@pytest.fixture
def machine(tmp_path, monkeypatch):
    with Studio(tmp_path / "Анна Ли") as studio, monkeypatch.context() as changes:
        changes.chdir(studio.root)
        yield Machine(studio)
