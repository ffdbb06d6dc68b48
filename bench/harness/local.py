"""The broker's server in a thread of this process, which saves a test the server's start."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

import anyio

from bench.harness.blocking import catching_blocking_calls
from bench.harness.client import PATIENCE_S, Client
from motion_broker.apps import open_apps
from motion_broker.cli.parser import parse
from motion_broker.server.serving import FASTEST_LOOP, serve
from motion_broker.server.stdio import Input, Output


class LocalBroker(Client):
    """Speaks MCP over real pipes. Closing it fails if the server made a blocking call."""

    def __init__(self, options: Sequence[str], environ: Mapping[str, str]) -> None:
        parsed = parse(["serve", *options])
        assert not parsed.simulate, "private simulators need a process of their own"
        apps = open_apps(parsed.app, environ)
        (server_in, to_server), (from_server, server_out) = os.pipe(), os.pipe()
        self.blocking_calls: list[str] = []

        async def run() -> None:
            try:
                with catching_blocking_calls(apps[0].home.root, self.blocking_calls):
                    ends = Input(server_in), Output(server_out)
                    await serve(
                        apps, *ends, read_only=parsed.read_only, core=parsed.tools == "core"
                    )
            finally:
                os.close(server_in)
                os.close(server_out)

        thread = ThreadPoolExecutor(1)
        self._served = thread.submit(lambda: anyio.run(run, backend_options=FASTEST_LOOP))
        thread.shutdown(wait=False)
        super().__init__(os.fdopen(to_server, "wb"), os.fdopen(from_server, "rb"))

    def close(self) -> None:
        self.end_input()
        self._served.result(PATIENCE_S)
        assert not self.blocking_calls, f"the event loop was held up by {self.blocking_calls[0]}"
