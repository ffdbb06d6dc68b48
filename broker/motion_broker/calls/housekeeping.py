"""Takes up what dead brokers left, and keeps the home folder bounded. Nothing unsettled goes."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import anyio

from motion_broker.base import files, locks, reserve
from motion_broker.base.errors import Refusal
from motion_broker.base.home import Home
from motion_broker.calls.context import Context
from motion_broker.ledger import records

KEEP_OUTCOMES_S = 7 * 86_400
KEEP_PREVIEWS_S = 86_400
KEEP_PREVIEWS_BYTES = 512 * 1024 * 1024
KEEP_STRAYS_S = 2 * 3600
"""Longer than the longest timeout, so no read can still be waiting for such a file."""
_TIDY_EVERY_S = 600
_ROWS_PER_TURN = 500


async def keep_house(context: Context, every_s: float) -> None:
    next_tidy = 0.0
    while True:
        # Sleeping first keeps all of this out of the server's start.
        await anyio.sleep(every_s)
        context.outcomes.adopt_orphans()
        await context.ledger.checkpoint()
        if time.monotonic() >= next_tidy:
            next_tidy = time.monotonic() + _TIDY_EVERY_S
            with suppress(Refusal):  # Calls report a ledger that cannot be used.
                await tidy(context)


async def tidy(context: Context) -> None:
    expire = partial(records.expire, before=time.time() - KEEP_OUTCOMES_S, limit=_ROWS_PER_TURN)
    while await context.ledger.write(expire):
        await anyio.sleep(0.005)
    unsettled = {write.attempt for write in await context.ledger.read(records.unsettled)}
    await anyio.to_thread.run_sync(_remove_old_files, context.home, unsettled)
    await anyio.to_thread.run_sync(reserve.keep, context.home)


def _remove_old_files(home: Home, unsettled: set[str]) -> None:
    now = time.time()
    # Requests before marks, as in any clean-up.
    for pattern in ("hosts/*/inbox", "results", "hosts/*/marks", "hosts/*/missed"):
        for folder in home.mailbox.glob(pattern):
            for path, status in _files_in(folder):
                kept_s = KEEP_OUTCOMES_S if folder.name == "missed" else KEEP_STRAYS_S
                if status.st_mtime < now - kept_s and path.name.partition(".")[0] not in unsettled:
                    files.remove(str(path))
    # An adapter puts back any file of its own that it still needs.
    for folder in home.hosts.glob("*"):
        for path, status in _files_in(folder):
            if status.st_mtime < now - KEEP_OUTCOMES_S and path.name != "host.json":
                files.remove(str(path))
    for folder in home.hosts.glob("*/leases"):
        for path, _ in _files_in(folder):
            expires_ms = path.suffix.removeprefix(".")
            if not expires_ms.isdecimal() or int(expires_ms) / 1000 < now - KEEP_STRAYS_S:
                files.remove(str(path))
    for path, status in _files_in(home.locks):
        is_old = path.name.startswith("broker-") and status.st_mtime < now - KEEP_STRAYS_S
        if is_old and not locks.is_held(path):
            files.remove(str(path))
    room = KEEP_PREVIEWS_BYTES
    for path, status in sorted(_files_in(home.previews), key=lambda found: -found[1].st_mtime):
        room -= status.st_size
        if room < 0 or status.st_mtime < now - KEEP_PREVIEWS_S:
            files.remove(str(path))


def _files_in(folder: Path) -> Iterator[tuple[Path, os.stat_result]]:
    with suppress(OSError):
        for path in folder.iterdir():
            with suppress(OSError):
                yield path, path.stat()
