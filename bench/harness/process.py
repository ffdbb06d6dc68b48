"""What the harness does to any process that it has started."""

import subprocess
from contextlib import suppress
from typing import Any

import psutil


class Process:
    process: "subprocess.Popen[Any]"

    def freeze(self) -> None:
        psutil.Process(self.process.pid).suspend()

    def thaw(self) -> None:
        psutil.Process(self.process.pid).resume()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        assert self.process.stdin is not None
        with suppress(OSError):
            self.process.stdin.close()
