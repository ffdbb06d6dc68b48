"""State of the whole process: the gate that native calls pass, and the ways to die."""

import os
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn

from .switches import switches

CRASH_STATUS = 139
MAIN_THREAD = threading.main_thread().ident

clean_ups: list[Callable[[], None]] = []


def exit_now(status: int) -> NoReturn:
    for clean_up in clean_ups:
        clean_up()
    os._exit(status)


def crash(cause: str) -> NoReturn:
    """End as the app does on an access violation: no handler or shutdown signal runs."""
    print(f"Cascadeur crashed: {cause}", file=sys.stderr, flush=True)
    exit_now(CRASH_STATUS)


def not_simulated(what: str) -> NoReturn:
    raise NotImplementedError(f"{what} is not simulated")


class Gate:
    """Counts the native calls of scripts, and fails one on request."""

    def __init__(self) -> None:
        self.script_calls: defaultdict[str, int] = defaultdict(int)
        self.counts = self.script_calls
        self.calls_until_fault = 0
        self.fault_suffix = ""

    @property
    def artist(self) -> bool:
        return self.counts is not self.script_calls

    @contextmanager
    def acting(self, *, artist: bool) -> Iterator[None]:
        earlier = self.counts
        self.counts = defaultdict(int) if artist else self.script_calls
        try:
            yield
        finally:
            self.counts = earlier

    def inspect(self, name: str) -> None:
        """The slow path, taken off the main thread or while a fault is armed."""
        if threading.get_ident() != MAIN_THREAD:
            if switches["off_thread"] == "crash":
                crash(f"{name} was called off the main thread")
            raise RuntimeError(f"{name} was called off the main thread")
        if not self.artist and name.endswith(self.fault_suffix):
            self.calls_until_fault -= 1
            if not self.calls_until_fault:
                raise RuntimeError(f"injected fault in {name}")


gate = Gate()
