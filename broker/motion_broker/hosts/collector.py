"""Notices result files: a brief direct look for quick answers, then watchfiles for the rest."""

import logging
import os
import platform
import time
from collections.abc import Callable
from contextlib import aclosing, suppress
from pathlib import Path
from types import ModuleType

import anyio
import anyio.lowlevel
import anyio.to_thread

from motion_broker.base import files
from motion_broker.base.wakeup import Wakeup

log = logging.getLogger(__name__)

# A parked watcher costs no CPU but hoards events, so it is kept only between slow calls.
_KEEP_WATCHER_S = 2.0
_EAGER_S = 0.003
_NAP_S = 0.0001
_UNWANTED_KEPT = 1000
_REARM_AFTER_DELETE_S = 0.05
_REARM_AFTER_FAILURE_S = 5.0


class Collector:
    def __init__(self, results: Path, look_s: float) -> None:
        self._results = str(results)
        self._look_s = look_s
        self._look_until = 0.0
        self._expected: dict[str, Callable[[], object]] = {}
        self._unwanted: dict[str, None] = {}
        self._look_wanted = Wakeup()
        self._watch_wanted = Wakeup()
        self._own_thread = anyio.CapacityLimiter(1)

    def expect(self, attempt: str, on_arrival: Callable[[], object]) -> None:
        self._expected[attempt] = on_arrival
        self._look_until = time.monotonic() + self._look_s
        self._look_wanted.set()

    def forget(self, attempt: str) -> None:
        self._expected.pop(attempt, None)

    def discard(self, attempt: str) -> None:
        """Remove this answer if it comes after all, or else every scan would list it."""
        self._unwanted[f"{attempt}.json"] = None
        if len(self._unwanted) > _UNWANTED_KEPT:
            del self._unwanted[next(iter(self._unwanted))]

    def scan(self) -> None:
        with suppress(OSError):
            for name in files.names_in(self._results):
                if on_arrival := self._expected.get(name.partition(".")[0]):
                    on_arrival()
                elif name in self._unwanted:
                    files.remove(os.path.join(self._results, name))

    async def look(self) -> None:
        """Most answers come sooner than a watcher could report them."""
        while True:
            await self._look_wanted.wait()
            self.scan()
            while self._expected and time.monotonic() < self._look_until:
                await self._pause(waited_s=self._look_s - (self._look_until - time.monotonic()))
                self.scan()
            if self._expected:
                self._watch_wanted.set()

    async def _pause(self, waited_s: float) -> None:
        """Leaves this core to the host between two looks."""
        if waited_s < _EAGER_S:
            time.sleep(0)
            await anyio.lowlevel.checkpoint()
        else:
            # The loop's own timers are too coarse: 1 ms, and 16 on Windows.
            await anyio.to_thread.run_sync(time.sleep, _NAP_S, limiter=self._own_thread)

    async def watch(self) -> None:
        while True:
            await self._watch_wanted.wait()
            try:
                await self._watch_while_needed()
            except FileNotFoundError:
                await anyio.sleep(_REARM_AFTER_DELETE_S)
            except (OSError, RuntimeError) as error:
                log.warning("cannot watch %s (%s); checking on a timer", self._results, error)
                await anyio.sleep(_REARM_AFTER_FAILURE_S)
            if self._expected:
                self._watch_wanted.set()

    async def _watch_while_needed(self) -> None:
        watchfiles = await anyio.to_thread.run_sync(_load_watchfiles)
        watched = os.stat(self._results).st_ino
        batches = watchfiles.awatch(
            self._results,
            step=1,
            debounce=1,
            watch_filter=None,
            recursive=False,
            yield_on_timeout=True,
            rust_timeout=50,
        )
        # The watch starts with the first batch; this look then finds what came just before it.
        self._look_wanted.set()
        async with aclosing(batches):
            async for changes in batches:
                if changes:
                    self.scan()
                # A watcher is silent on a folder that is made again, and may miss its deletion.
                was_deleted = (watchfiles.Change.deleted, self._results) in changes
                if was_deleted or os.stat(self._results).st_ino != watched:
                    return
                if not self._expected and not await self._watch_wanted.wait(_KEEP_WATCHER_S):
                    return


def _load_watchfiles() -> ModuleType:
    import watchfiles

    platform.uname()  # `awatch` asks for this, which on Windows starts a process the first time.
    return watchfiles
