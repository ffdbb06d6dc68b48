"""`motion-broker serve`."""

import os
import sys
from argparse import Namespace
from contextlib import ExitStack
from functools import partial

import anyio

from motion_broker.apps import open_apps
from motion_broker.cli.simulation import open_simulated_apps
from motion_broker.server import serving


def serve(options: Namespace) -> int:
    with ExitStack() as stack:
        if options.simulate:
            apps = stack.enter_context(open_simulated_apps(options.app))
        else:
            apps = open_apps(options.app)
        run = partial(serving.serve, apps, read_only=options.read_only, simulated=options.simulate)
        anyio.run(run, backend_options=serving.FASTEST_LOOP)
    sys.stderr.flush()
    # A thread may be stuck on a pipe, and a normal exit would wait for it.
    os._exit(0)
