"""The command line of the simulated Cavalry."""

import argparse
import gc
import importlib
import pkgutil
import signal
import socket
import sys

import msgspec

from . import natives
from .app import App
from .control import Control
from .drawing.constraints import CONSTRAINTS
from .model.drivers import DRIVERS
from .model.making import add_layer
from .script import JS, open_if_trusted, open_script
from .switches import Switches


def _parser() -> argparse.ArgumentParser:
    defaults = msgspec.structs.asdict(Switches())
    parser = argparse.ArgumentParser(
        prog="motion-broker sim cavalry",
        description="A simulated Cavalry with Stallion open.",
        epilog="Switches: " + ", ".join(f"{name}={value}" for name, value in defaults.items()),
    )
    add = parser.add_argument
    add("--port", type=int, required=True, help="Stallion's port; 0 picks a free one")
    add("--tick-ms", type=float, default=1000, help="how often Stallion takes a post")
    add("--layers", type=int, default=0, help="layers in the active comp at the start")
    add("--no-resident", action="store_true", help="scripts started by path do not stay up")
    add("--script", metavar="FILE", help="a UI script to run in place of Stallion")
    add("--switch", action="append", default=[], metavar="NAME=VALUE", help="see below")
    add("--control", action="store_true", help="take JSON commands on stdin, and exit at its end")
    return parser


def _populate(app: App, count: int) -> None:
    """Small shapes in rows across the comp."""
    for index in range(count):
        layer = add_layer(app.scene, "basicShape", f"Layer {index + 1}")
        layer.values["position.x"] = index % 37 * 50 - 900
        layer.values["position.y"] = 500 - index // 37 % 21 * 50
        layer.values["scale.x"] = layer.values["scale.y"] = 0.2


def main(argv: list[str]) -> int:
    parser = _parser()
    options = parser.parse_args(argv)
    if not 0 <= options.port <= 65535 or not options.tick_ms > 0 or options.layers < 0:
        parser.error("--port is 0 to 65535, --tick-ms is above 0, and --layers is 0 or more")
    switches = Switches(resident=not options.no_resident)
    for setting in options.switch:
        name, _, value = setting.partition("=")
        try:
            switches.set(name, value)
        except ValueError as error:
            parser.error(str(error))

    # Python's handlers cannot run inside an endless script, so leave signals to the system.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_DFL)
    if sys.platform == "win32":
        import ctypes

        ctypes.windll.winmm.timeBeginPeriod(1)  # waits are otherwise rounded up to 15.6 ms

    for module in pkgutil.iter_modules(natives.__path__):
        importlib.import_module(f"{natives.__name__}.{module.name}")
    gc.set_threshold(1_000_000)  # a scene is many small objects, and few of them are garbage
    DRIVERS.update(CONSTRAINTS)
    app = App(switches, options.port, options.tick_ms / 1000)
    _populate(app, options.layers)
    if options.script and switches.trust_prompt:
        app.loop.later(0, lambda: open_if_trusted(app, options.script))
    elif (failure := open_script(app, options.script or str(JS / "stallion.js"))) is not None:
        print(f"The simulated Cavalry could not start its script: {failure}", file=sys.stderr)
        return 1
    if app.port == 0:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            app.port = probe.getsockname()[1]
    print(f"ready cavalry 127.0.0.1:{app.port}", flush=True)
    if options.control:
        Control(app).start()
    app.run()
    return 0
