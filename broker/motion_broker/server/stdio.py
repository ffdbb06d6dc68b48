"""The two ends of the stdio transport, as lines of bytes.

The SDK's own ends cost several thread and task hops a message, and cannot say when a reply has
left, which decides whether an identical call is a retry or a new edit.
"""

import os
import stat
import sys
import threading
from collections.abc import AsyncIterator

import anyio
import anyio.to_thread

_CHUNK = 1 << 16


def take_over_stdio() -> tuple["Input", "Output"]:
    """From here on a stray print goes to stderr, and a stray read finds nothing."""
    ends = Input(os.dup(0)), Output(os.dup(1))
    os.dup2(2, 1)
    # On Windows, a library that looks at stdin as it loads (numpy does) waits behind our read.
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    return ends


def _can_poll(fd: int) -> bool:
    mode = os.fstat(fd).st_mode
    return sys.platform != "win32" and (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode))


class Input:
    def __init__(self, fd: int) -> None:
        self._fd = fd
        self._can_poll = _can_poll(fd)
        self._own_thread = anyio.CapacityLimiter(1)

    async def lines(self) -> AsyncIterator[bytes]:
        pieces: list[bytes] = []
        while chunk := await self._read():
            *ends, rest = chunk.split(b"\n")
            for end in ends:
                yield b"".join((*pieces, end))
                pieces.clear()
            pieces.append(rest)

    async def _read(self) -> bytes:
        if self._can_poll:
            await anyio.wait_readable(self._fd)
            return os.read(self._fd, _CHUNK)
        return await anyio.to_thread.run_sync(
            os.read, self._fd, _CHUNK, abandon_on_cancel=True, limiter=self._own_thread
        )


class Output:
    def __init__(self, fd: int) -> None:
        self._fd = fd
        self._can_poll = _can_poll(fd)
        if sys.platform != "win32" and self._can_poll:
            os.set_blocking(fd, False)
        self._own_thread = anyio.CapacityLimiter(1)
        self._writing = anyio.Lock(fast_acquire=True)
        self._writing_in_thread = threading.Lock()
        self._unsent = memoryview(b"")

    async def write_line(self, line: bytes) -> None:
        """Returns once all of it has left. Raises OSError if the client has gone."""
        async with self._writing:
            await self._finish_line()  # A cancelled writer may have left half of one.
            self._unsent = memoryview(line + b"\n")
            await self._finish_line()

    async def _finish_line(self) -> None:
        if self._unsent and not self._can_poll:
            await anyio.to_thread.run_sync(
                self._write_blocking, abandon_on_cancel=True, limiter=self._own_thread
            )
        while self._unsent:
            try:
                self._unsent = self._unsent[os.write(self._fd, self._unsent) :]
            except BlockingIOError:
                await anyio.wait_writable(self._fd)

    def _write_blocking(self) -> None:
        with self._writing_in_thread:  # An abandoned thread may still be at work on the same line.
            while unsent := self._unsent:
                self._unsent = unsent[os.write(self._fd, unsent) :]
