"""`motion-broker serve`."""

import gc
import os
import sys
from argparse import Namespace
from contextlib import ExitStack
from functools import partial

import anyio

from motion_broker.apps import open_apps
from motion_broker.cli.simulation import open_simulated_apps
from motion_broker.server import serving
from motion_broker.server.stdio import take_over_stdio


def serve(options: Namespace) -> int:
    with ExitStack() as stack:
        if options.simulate:
            apps = stack.enter_context(open_simulated_apps(options.app))
        else:
            apps = open_apps(options.app)
        modes = {"read_only": options.read_only, "simulated": options.simulate}
        modes["core"] = options.tools == "core"
        run = partial(serving.serve, apps, *take_over_stdio(), **modes)
        _shorten_pauses()
        anyio.run(run, backend_options=serving.FASTEST_LOOP)
    sys.stderr.flush()
    # A thread may be stuck on a pipe, and a normal exit would wait for it.
    os._exit(0)


def _shorten_pauses() -> None:
    """Python's own pauses stop every thread, the event loop's too."""
    # After each system call the loop waits this long for a busy worker thread. The default is 5 ms.
    sys.setswitchinterval(0.0002)
    # A full collection walks all that is loaded, and a huge call's arguments would set off several.
    gc.freeze()
    gc.set_threshold(1000, 10, 1000)
