"""The two ends of the stdio transport, as streams for the SDK's server.

The SDK's own ends cost several thread and task hops a message, and cannot say when a reply has
left, which decides whether an identical call is a retry or a new edit.
"""

import os
import stat
import sys
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress

import anyio
import anyio.lowlevel
import anyio.to_thread
import mcp_types as types
from anyio.abc import ObjectReceiveStream, ObjectSendStream
from mcp.server._malformed import check_request_id, error_reply
from mcp.shared.message import SessionMessage
from pydantic import ValidationError

_CHUNK = 1 << 16
_UNWINDING_TURNS = 4
"""Turns of the event loop in which a call can start, be told of its cancellation, and end."""


def _can_poll(fd: int) -> bool:
    mode = os.fstat(fd).st_mode
    return sys.platform != "win32" and (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode))


class Output(ObjectSendStream[SessionMessage]):
    """Takes over stdout, so that a stray print goes to stderr and not onto the wire."""

    def __init__(self, on_broken_pipe: Callable[[], None]) -> None:
        self._fd = os.dup(1)
        os.dup2(2, 1)
        self._can_poll = _can_poll(self._fd)
        if sys.platform != "win32" and self._can_poll:
            os.set_blocking(self._fd, False)
        self._on_broken_pipe = on_broken_pipe
        self._writing = anyio.Lock(fast_acquire=True)
        self._writer_thread = threading.Lock()
        self._unsent = memoryview(b"")
        self._listeners: dict[object, Callable[[bool], None]] = {}

    def report_delivery(self, request: object, listener: Callable[[bool], None]) -> None:
        """Tell a listener whether the reply to this request was written."""
        self._listeners[request] = listener

    async def send(self, item: SessionMessage) -> None:
        message = item.message
        listener = self._listeners.pop(getattr(message, "id", None), None)
        line = message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n"
        written = False
        try:
            async with self._writing:
                await self._finish_line()  # A cancelled sender may have left half of one.
                self._unsent = memoryview(line)
                await self._finish_line()
            written = True
        except OSError:
            self._on_broken_pipe()
        finally:
            if listener is not None:
                listener(written and isinstance(message, types.JSONRPCResponse))

    async def aclose(self) -> None:
        """Stdout stays open until the process ends."""

    async def _finish_line(self) -> None:
        if self._unsent and not self._can_poll:
            await anyio.to_thread.run_sync(self._write_blocking, abandon_on_cancel=True)
        while self._unsent:
            try:
                self._unsent = self._unsent[os.write(self._fd, self._unsent) :]
            except BlockingIOError:
                await anyio.wait_writable(self._fd)

    def _write_blocking(self) -> None:
        with self._writer_thread:  # An abandoned thread may still be at work on the same line.
            while unsent := self._unsent:
                self._unsent = unsent[os.write(self._fd, unsent) :]


class Input(ObjectReceiveStream[SessionMessage | Exception]):
    def __init__(self, output: Output, on_end: Callable[[], None]) -> None:
        self._output = output
        self._on_end = on_end
        # On Windows, a library that looks at stdin as it loads (numpy does) waits behind our read.
        self._fd = os.dup(0)
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        self._can_poll = _can_poll(self._fd)
        self._lines: deque[bytes] = deque()
        self._pieces: list[bytes] = []
        self._may_have_cancelled = False

    async def first_method(self) -> str | None:
        """What the first message asks for. The message itself is still to be received."""
        with suppress(anyio.EndOfStream, ValidationError):
            while not self._lines:
                await self._read()
            return types.JSONRPCRequest.model_validate_json(self._lines[0]).method
        return None

    async def receive(self) -> SessionMessage | Exception:
        if self._may_have_cancelled:
            # A retry that came while the cancelled call still waited would count as a new edit.
            self._may_have_cancelled = False
            for _ in range(_UNWINDING_TURNS):
                await anyio.lowlevel.checkpoint()
        while not self._lines:
            await self._read()
        line = self._lines.popleft().decode(errors="replace")
        # Nearly every line is a request, and the union below would try it as each other kind too.
        with suppress(ValidationError):
            return SessionMessage(types.JSONRPCRequest.model_validate_json(line, by_name=False))
        try:
            message = types.jsonrpc_message_adapter.validate_json(line, by_name=False)
            check_request_id(message, line)
        except ValidationError as error:
            if (reply := error_reply(line, error)) is not None:
                await self._output.send(SessionMessage(reply))
            return error
        self._may_have_cancelled = True
        return SessionMessage(message)

    async def aclose(self) -> None:
        """Stdin stays open until the process ends."""

    async def _read(self) -> None:
        await anyio.lowlevel.checkpoint()  # The call that has just been read goes first.
        if self._can_poll:
            await anyio.wait_readable(self._fd)
            chunk = os.read(self._fd, _CHUNK)
        else:
            chunk = await anyio.to_thread.run_sync(
                os.read, self._fd, _CHUNK, abandon_on_cancel=True
            )
        if not chunk:
            self._on_end()
            raise anyio.EndOfStream
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            self._lines.append(b"".join((*self._pieces, end)))
            self._pieces.clear()
        self._pieces.append(rest)
