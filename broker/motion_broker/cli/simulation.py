"""Private simulators, for `demo` and `serve --simulate`."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from motion_broker.apps import App, installed_apps
from motion_broker.base.errors import Refusal
from motion_broker.base.home import HOME_VARIABLE, Home
from motion_broker.cli.sim import find_simulators, require_libraries


def apps_with_simulators(only: str | None = None) -> list[type[App]]:
    """An app that has none is left out, so that a simulated run never reaches the real one."""
    names = find_simulators(only).names
    require_libraries()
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
