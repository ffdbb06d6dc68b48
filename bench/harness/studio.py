"""A machine in miniature: a temporary home, free ports, and the processes started in it."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Self, TypeVar

from bench.harness.client import PATIENCE_S, REVISIONS, ServerProcess
from bench.harness.local import LocalBroker
from bench.harness.simulator import Simulator

T = TypeVar("T")

MOTION_BROKER = (sys.executable, "-m", "motion_broker")


class Studio:
    def __init__(self, root: Path, cavalry_ports: int = 1) -> None:
        self.root = root
        self.home = root / "home"
        self.command: tuple[str, ...] = MOTION_BROKER
        self.simulator_command: tuple[str, ...] | None = None
        """If it is not `command`."""
        self._cleanup = ExitStack()
        self.ports = [self.reserve_port() for _ in range(cavalry_ports)]
        for folder in ("user", "tmp"):
            (root / folder).mkdir(parents=True, exist_ok=True)
        # Without cached bytecode, which users have, every start would take twice as long.
        dropped = ("CASCADEUR_MCP_INSTANCE", "CAVALRY_HOST", "PYTHONDONTWRITEBYTECODE")
        self.environ = {
            name: value for name, value in os.environ.items() if name not in dropped
        } | {
            "MOTION_BROKER_HOME": str(self.home),
            "CAVALRY_PORT": ",".join(map(str, self.ports)),
            **dict.fromkeys(("HOME", "USERPROFILE"), str(root / "user")),
            **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(root / "tmp")),
        }

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._cleanup.close()

    def cavalry(self, *options: object, port: int | None = None, tick_ms: int = 20) -> Simulator:
        """Stallion ticks fast by default, so that a first call does not take seconds."""
        return self._simulate(
            "cavalry", "--port", port or self.ports[0], "--tick-ms", tick_ms, *options
        )

    def cascadeur(self, *options: object) -> Simulator:
        return self._simulate("cascadeur", *options)

    def broker(
        self, *options: str, client: str = "harness", revision: str = REVISIONS[-1], **environ: str
    ) -> ServerProcess:
        """A server process, connected."""
        started = self.server(*self.command, "serve", *options, **environ)
        started.connect(client, revision)
        return started

    def local_broker(
        self, *options: str, client: str = "harness", revision: str = REVISIONS[-1], **environ: str
    ) -> LocalBroker:
        """The same in a thread of this process. It cannot be killed, and `~` is this process's."""
        started = LocalBroker(options, self.environ | environ)
        self._cleanup.callback(started.close)
        started.connect(client, revision)
        return started

    def server(self, *command: str, **environ: str) -> ServerProcess:
        started = ServerProcess(command, self.environ | environ)
        self._cleanup.callback(started.kill)
        return started

    def run(
        self, *arguments: str, stdin: str = "", **environ: str
    ) -> subprocess.CompletedProcess[str]:
        """One `motion-broker` command."""
        return subprocess.run(
            [*self.command, *arguments],
            env=self.environ | environ,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE_S,
        )

    def _simulate(self, *arguments: object) -> Simulator:
        command = self.simulator_command or self.command
        simulator = Simulator([*command, "sim", *map(str, arguments)], self.environ)
        self._cleanup.callback(simulator.kill)
        return simulator

    def reserve_port(self) -> int:
        probe = socket.socket()
        probe.bind(("127.0.0.1", 0))
        port: int = probe.getsockname()[1]
        if sys.platform == "linux":
            # Bound but not listening, it keeps other tests off the port and lets ours share it.
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            self._cleanup.callback(probe.close)
        else:
            probe.close()
        return port


def until(condition: Callable[[], T], patience_s: float = 60) -> T:
    """Wait for a true value, and give it."""
    ends = time.monotonic() + patience_s
    while not (value := condition()):
        assert time.monotonic() < ends, "the condition never held"
        time.sleep(0.01)
    return value
