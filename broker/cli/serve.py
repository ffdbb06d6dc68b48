"""`motion-broker serve`."""

import os
import sys
from argparse import Namespace
from contextlib import ExitStack
from functools import partial

import anyio

from broker.apps import installed_apps, open_apps
from broker.server import FASTEST_LOOP, serve
from broker.simulation import private_simulators


def run(options: Namespace) -> int:
    with ExitStack() as stack:
        environ = dict(os.environ)
        if options.simulate:
            environ = stack.enter_context(private_simulators(installed_apps(options.app)))
        apps = open_apps(options.app, environ)
        serving = partial(serve, apps, read_only=options.read_only, simulated=options.simulate)
        anyio.run(serving, backend_options=FASTEST_LOOP)
    sys.stderr.flush()
    # A thread may be stuck on a pipe, and a normal exit would wait for it.
    os._exit(0)
