"""The two ends of the stdio transport, for the SDK's `stdio_server`.

The SDK's own streams cost several thread hops a message, and cannot say when a reply has left,
which decides whether an identical call is a retry or a new edit.
"""

import os
import stat
import sys
from collections.abc import AsyncIterator, Callable

import anyio
import anyio.to_thread
import msgspec

_CHUNK = 1 << 16


def _can_poll(fd: int) -> bool:
    mode = os.fstat(fd).st_mode
    return sys.platform != "win32" and (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode))


async def read_lines() -> AsyncIterator[str]:
    # On Windows, a library that looks at stdin as it loads (numpy does) waits behind our read.
    fd = os.dup(0)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    can_poll = _can_poll(fd)
    pieces: list[bytes] = []
    while True:
        if can_poll:
            await anyio.wait_readable(fd)
            chunk = os.read(fd, _CHUNK)
        else:
            chunk = await anyio.to_thread.run_sync(os.read, fd, _CHUNK, abandon_on_cancel=True)
        if not chunk:
            return
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            yield b"".join((*pieces, end)).decode(errors="replace")
            pieces.clear()
        pieces.append(rest)


class _Envelope(msgspec.Struct):
    id: int | str | None = None
    result: msgspec.Raw = msgspec.Raw()


class Output:
    """Takes over stdout, so that a stray print goes to stderr and not onto the wire."""

    def __init__(self, on_broken_pipe: Callable[[], None]) -> None:
        self._fd = os.dup(1)
        os.dup2(2, 1)
        self._can_poll = _can_poll(self._fd)
        if sys.platform != "win32" and self._can_poll:
            os.set_blocking(self._fd, False)
        self._on_broken_pipe = on_broken_pipe
        self._listeners: dict[int | str | None, Callable[[bool], None]] = {}

    def report_delivery(self, request: int | str | None, listener: Callable[[bool], None]) -> None:
        """Tell a listener whether the reply to this request was written."""
        self._listeners[request] = listener

    async def write(self, line: str) -> None:
        data = line.encode()
        listener, is_result = None, False
        if self._listeners:
            envelope = msgspec.json.decode(data, type=_Envelope)
            listener, is_result = self._listeners.pop(envelope.id, None), bool(len(envelope.result))
        written = False
        try:
            await self._write_all(memoryview(data))
            written = True
        except OSError:
            self._on_broken_pipe()
        finally:
            if listener is not None:
                listener(written and is_result)

    async def flush(self) -> None:
        """Nothing is buffered."""

    async def _write_all(self, data: memoryview) -> None:
        while data:
            if self._can_poll:
                try:
                    sent = os.write(self._fd, data)
                except BlockingIOError:
                    await anyio.wait_writable(self._fd)
                    continue
            else:
                sent = await anyio.to_thread.run_sync(
                    os.write, self._fd, data, abandon_on_cancel=True
                )
            data = data[sent:]
