"""A plain MCP client over stdio, thin enough to time a server with."""

import base64
import itertools
import json
import subprocess
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import IO, Any
from unittest.mock import patch

from bench.harness.process import Process

PATIENCE_S = 120
_WITH_HANDSHAKE = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
REVISIONS = (*_WITH_HANDSHAKE, "2026-07-28")


class ServerGone(Exception):
    """The server ended before it replied."""


@dataclass
class Result:
    message: dict[str, Any]
    took_s: float
    size: int

    @property
    def raw(self) -> dict[str, Any]:
        result: dict[str, Any] = self.message["result"]
        return result

    @property
    def is_error(self) -> bool:
        return bool(self.raw.get("isError"))

    @property
    def texts(self) -> list[str]:
        return [block["text"] for block in self.raw["content"] if block["type"] == "text"]

    @property
    def text(self) -> str:
        return self.texts[0]

    @property
    def data(self) -> dict[str, Any]:
        """The structured content, or else the JSON in the last text block."""
        data: dict[str, Any] = self.raw.get("structuredContent") or json.loads(self.texts[-1])
        return data

    @property
    def error(self) -> dict[str, Any]:
        assert self.is_error, f"expected a failure, got {self.texts}"
        error: dict[str, Any] = self.data["error"]
        return error

    @property
    def state(self) -> str:
        return str((self.error if self.is_error else self.data)["execution_state"])

    @property
    def picture(self) -> bytes:
        [image] = (block for block in self.raw["content"] if block["type"] == "image")
        return base64.b64decode(image["data"])


class Pending:
    def __init__(self, number: int) -> None:
        self.number = number
        self.future: Future[Result] = Future()
        self.sent_at = time.perf_counter()

    def result(self, timeout_s: float = PATIENCE_S) -> Result:
        return self.future.result(timeout_s)


class Client:
    def __init__(self, to_server: IO[bytes], from_server: IO[bytes]) -> None:
        self._to_server, self._from_server = to_server, from_server
        self._envelope: dict[str, Any] = {}
        self.notifications: list[dict[str, Any]] = []
        self.stray_lines: list[bytes] = []
        self._numbers = itertools.count(1)
        self._pending: dict[int, Pending] = {}
        self._sending = threading.Lock()
        self._gone = False
        threading.Thread(target=self._read, daemon=True).start()

    def connect(self, name: str = "harness", revision: str = REVISIONS[-1]) -> dict[str, Any]:
        """Open as a client of that protocol revision does, and give the server's answer."""
        client = {"name": name, "version": "1"}
        if revision not in _WITH_HANDSHAKE:
            fields = {"protocolVersion": revision, "clientCapabilities": {}, "clientInfo": client}
            self._envelope = {f"io.modelcontextprotocol/{key}": fields[key] for key in fields}
            return self.request("server/discover").result().raw
        self._envelope = {}
        params = {"protocolVersion": revision, "capabilities": {}, "clientInfo": client}
        hello = self.request("initialize", params).result().raw
        self._send({"method": "notifications/initialized"})
        return hello

    def request(self, method: str, params: dict[str, Any] | None = None) -> Pending:
        params = params or {}
        if self._envelope:
            params = params | {"_meta": self._envelope | (params.get("_meta") or {})}
        pending = Pending(next(self._numbers))
        self._pending[pending.number] = pending
        self._send({"id": pending.number, "method": method, "params": params})
        if self._gone:
            self._fail_pending()
        return pending

    def start(self, tool: str, /, **arguments: Any) -> Pending:
        return self.request("tools/call", {"name": tool, "arguments": arguments})

    def call(self, tool: str, /, **arguments: Any) -> Result:
        return self.start(tool, **arguments).result()

    def ok(self, tool: str, /, **arguments: Any) -> Result:
        result = self.call(tool, **arguments)
        assert not result.is_error, result.text
        return result

    def tools(self) -> list[dict[str, Any]]:
        tools: list[dict[str, Any]] = self.request("tools/list").result().raw["tools"]
        return tools

    def cancel(self, pending: Pending) -> None:
        self._send({"method": "notifications/cancelled", "params": {"requestId": pending.number}})

    @contextmanager
    def together(self) -> Iterator[None]:
        """What is sent in this block reaches the server in one read."""
        lines: list[bytes] = []
        with patch.object(self, "send_line", lines.append):
            yield
        self.send_line(b"\n".join(lines))

    def send_line(self, line: bytes) -> None:
        with self._sending, suppress(OSError, ValueError):  # The reader reports a dead server.
            self._to_server.write(line + b"\n")
            self._to_server.flush()

    def end_input(self) -> None:
        with suppress(OSError):
            self._to_server.close()

    def _send(self, message: dict[str, Any]) -> None:
        self.send_line(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def _read(self) -> None:
        with self._from_server as lines:
            for line in lines:
                arrived_at = time.perf_counter()
                try:
                    message = json.loads(line)
                except ValueError:
                    self.stray_lines.append(line)
                    continue
                if pending := self._pending.pop(message.get("id"), None):
                    pending.future.set_result(
                        Result(message, arrived_at - pending.sent_at, len(line))
                    )
                else:
                    self.notifications.append(message)
        self._gone = True
        self._fail_pending()

    def _fail_pending(self) -> None:
        with suppress(KeyError):
            while True:
                self._pending.popitem()[1].future.set_exception(ServerGone())


class ServerProcess(Client, Process):
    def __init__(self, command: Sequence[str], environ: Mapping[str, str]) -> None:
        self.process = subprocess.Popen(
            command, env=environ, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        assert self.process.stdin is not None and self.process.stdout is not None
        super().__init__(self.process.stdin, self.process.stdout)

    def close(self) -> int:
        """End stdin, and give the exit code."""
        self.end_input()
        return self.process.wait(PATIENCE_S)
