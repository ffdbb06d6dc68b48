"""Gets calls ready for routing, in the order sent.

Two things can make one wait here: long arguments, which are checked in a worker thread, and a host
that is in the middle of rewriting the descriptor by which the call will be routed.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import anyio
import anyio.to_thread

from motion_broker.apps import App
from motion_broker.calls.router import Router
from motion_broker.tools.arguments import Checked, check, size_of
from motion_broker.tools.declaration import Tool

_QUICK_BYTES = 16 * 1024
"""Checking this much takes about a millisecond."""

_Line = tuple[App | None, str]
"""One agent's calls to one app."""


class Intake:
    def __init__(self, router: Router) -> None:
        self._router = router
        self._waiting: dict[_Line, anyio.Lock] = {}

    async def check(self, app: App | None, tool: type[Tool], arguments: dict[str, Any]) -> Checked:
        """The caller keeps its place only if it queues the call before its next `await`."""
        is_quick = size_of(arguments) <= _QUICK_BYTES
        line, mailboxes = (app, str(arguments.get("agent"))), self._router.mailboxes(app)
        if (
            is_quick
            and line not in self._waiting
            and not any(box.is_announcing() for box in mailboxes)
        ):
            return check(tool, arguments)
        async with self._turn(line):
            run = partial(check, tool, arguments)
            checked = (
                run() if is_quick else await anyio.to_thread.run_sync(run, abandon_on_cancel=True)
            )
            for mailbox in mailboxes:
                await mailbox.wait_for_descriptor()
            return checked

    async def wait_for_earlier_calls(self) -> None:
        for line in list(self._waiting):
            async with self._turn(line):
                pass

    @asynccontextmanager
    async def _turn(self, line: _Line) -> AsyncIterator[None]:
        lock = self._waiting.setdefault(line, anyio.Lock(fast_acquire=True))
        try:
            async with lock:
                yield
        finally:
            if not lock.locked():  # A released lock passes straight to the next in line.
                self._waiting.pop(line, None)
