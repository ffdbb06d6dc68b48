"""Finds the simulators, and starts private ones when a user asks for them."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib.metadata import PackageNotFoundError, distribution, entry_points, requires

from broker.apps import App
from broker.errors import Refusal
from broker.home import HOME_VARIABLE


def require_simulators() -> None:
    for requirement in requires("motion-broker") or ():
        if "extra == 'sim'" in requirement:
            name = requirement.partition("<")[0].partition(">")[0]
            try:
                distribution(name)
            except PackageNotFoundError:
                raise Refusal(
                    "SIMULATORS_NOT_INSTALLED",
                    f"The simulators need {name}. Install motion-broker again with its `sim` "
                    "extra, for example: uv tool install '.[sim]'",
                ) from None


def simulator_main(app: str) -> Callable[[list[str]], int]:
    found = {point.name: point for point in entry_points(group="motion_broker.simulators")}
    if app not in found:
        raise Refusal("INVALID_PARAMS", f"No simulator is called {app}. Use: {', '.join(found)}.")
    require_simulators()
    main: Callable[[list[str]], int] = found[app].load()
    return main


@contextmanager
def private_simulators(apps: Sequence[type[App]]) -> Iterator[dict[str, str]]:
    """Yields the environment that leads to them. They end with this process, however it ends."""
    require_simulators()
    with ExitStack() as stack:
        home = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        environ = {**os.environ, HOME_VARIABLE: home}
        started = []
        for app in apps:
            # With --control a simulator exits when its stdin closes.
            command = [sys.executable, "-P", "-m", "broker", "sim", app.name, "--control"]
            process = subprocess.Popen(
                [*command, *app.simulator_options],
                env=environ,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
            stack.enter_context(process)
            stack.callback(process.terminate)
            started.append((app, process))
        for app, process in started:
            ready = next((line for line in process.stdout or () if line.startswith("ready")), None)
            if ready is None:
                raise Refusal("SIMULATOR_FAILED", f"The {app.name} simulator stopped; see above.")
            environ |= app.simulator_environment(ready)
        yield environ
