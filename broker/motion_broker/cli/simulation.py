"""Finds the simulators, runs one as `motion-broker sim`, and starts private ones when asked."""

import os
import signal
import subprocess
import sys
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.metadata import distributions, entry_points, requires

from motion_broker.apps import App, installed_apps
from motion_broker.base.errors import Refusal
from motion_broker.base.home import HOME_VARIABLE, Home

_SIMULATORS = "motion_broker.simulators"


def sim(options: Namespace) -> int:
    _require_simulator(options.app)
    exit_code: int = entry_points(group=_SIMULATORS)[options.app].load()(options.options)
    return exit_code


def apps_with_simulators(only: str | None = None) -> list[type[App]]:
    """An app that has none is left out, so that a simulated run never reaches the real one."""
    _require_simulator(only)
    names = entry_points(group=_SIMULATORS).names
    return [app for app in installed_apps(only) if app.name in names]


@contextmanager
def open_simulated_apps(only: str | None) -> Iterator[list[App]]:
    """On private simulators in a temporary home. They end with this process, however it ends."""
    apps = apps_with_simulators(only)
    with temporary_folder() as folder, ExitStack() as stack:
        environ = {**os.environ, HOME_VARIABLE: folder}
        processes = [stack.enter_context(_private_simulator(app, environ)) for app in apps]
        for app, process in zip(apps, processes, strict=True):
            ready = next((line for line in process.stdout or () if line.startswith("ready")), None)
            if ready is None:
                raise Refusal("SIMULATOR_FAILED", f"The {app.name} simulator stopped; see above.")
            environ |= app.simulator_environment(ready)
        home = Home(environ)
        yield [app(home, environ) for app in apps]


def temporary_folder() -> "tempfile.TemporaryDirectory[str]":
    """From here on SIGTERM, by which clients stop a server, unwinds as Ctrl+C does."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    return tempfile.TemporaryDirectory(prefix="motion-broker-sim-", ignore_cleanup_errors=True)


@contextmanager
def _private_simulator(app: type[App], environ: dict[str, str]) -> Iterator[subprocess.Popen[str]]:
    # With --control a simulator exits when its stdin closes.
    command = [sys.executable, "-P", "-m", "motion_broker", "sim", app.name, "--control"]
    command += app.simulator_options
    pipe = subprocess.PIPE
    with subprocess.Popen(command, env=environ, stdin=pipe, stdout=pipe, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def _require_simulator(app: str | None) -> None:
    names = sorted(entry_points(group=_SIMULATORS).names)
    if app is not None and app not in names:
        raise Refusal("INVALID_PARAMS", f"No simulator is called {app}. Use: {', '.join(names)}.")
    if missing := [name for name in _libraries_of_extra("sim") if not _is_installed(name)]:
        raise Refusal(
            "SIMULATORS_NOT_INSTALLED",
            f"The simulators need {', '.join(missing)}. Install motion-broker again with its `sim` "
            "extra, for example: uv tool install --reinstall '.[sim]'. On an Intel Mac or Windows "
            "on Arm, that compiles quickjs-ng, so first install a C compiler (`xcode-select "
            "--install`, or Visual Studio's Build Tools). Your real apps need none of this.",
        )


def _libraries_of_extra(extra: str) -> Iterator[str]:
    from packaging.requirements import Requirement  # It would slow the start of a plain `serve`.

    for library in map(Requirement, requires("motion-broker") or ()):
        marker = library.marker
        if marker and marker.evaluate({"extra": extra}) and not marker.evaluate({"extra": ""}):
            yield library.name


def _is_installed(library: str) -> bool:
    return any(distributions(name=library))
