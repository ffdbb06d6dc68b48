"""What the harness does to any process that it has started."""

import subprocess
import sys
from contextlib import suppress
from typing import Any

import psutil


class Process:
    process: "subprocess.Popen[Any]"
    _frozen: tuple[psutil.Process, ...] = ()

    def freeze(self) -> None:
        # Windows counts suspensions, so a second one would outlast the thaw.
        if not self._frozen:
            self._frozen = (psutil.Process(self.process.pid), *self._launched())
            for member in self._frozen:
                member.suspend()

    def thaw(self) -> None:
        for member in self._frozen:
            with suppress(psutil.NoSuchProcess):
                member.resume()
        self._frozen = ()

    def kill(self) -> None:
        """Returns once its locks, ports and open files are free."""
        launched = self._launched()
        for member in launched:
            # Windows denies access to a process that is already on its way out.
            with suppress(psutil.NoSuchProcess, psutil.AccessDenied):
                member.kill()
        self.process.kill()
        self.process.wait()
        psutil.wait_procs(launched)
        assert self.process.stdin is not None
        with suppress(OSError):
            self.process.stdin.close()

    def _launched(self) -> list[psutil.Process]:
        """On Windows, a virtual environment's python.exe only starts the real one and waits."""
        if sys.platform == "win32" and self.process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                return psutil.Process(self.process.pid).children(recursive=True)
        return []
