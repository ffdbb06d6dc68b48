"""Stallion's HTTP listener, which queues a post and runs one each second."""

import socket
import sys
from importlib import import_module

import anyio.to_thread

_POST_TIMEOUT_S = 60


class NotStallion(Exception):
    """Nothing took the post, or something that is not Stallion did."""


def _unbound_socket() -> socket.socket:
    probe = socket.socket()
    if sys.platform != "win32":
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    return probe


def _look_up(name: str) -> str | None:
    try:
        return socket.gethostbyname(name)
    except (OSError, UnicodeError):
        return None


class Stallion:
    def __init__(self, address: str, port: int) -> None:
        """May wait for a name server, which nothing else here does on the caller's thread."""
        self.address = "127.0.0.1" if address == "localhost" else address
        self.port = port
        self.ip = _look_up(self.address)
        self._probe = _unbound_socket()

    def __str__(self) -> str:
        return f"{self.address}:{self.port}"

    def close(self) -> None:
        self._probe.close()

    def may_be_listening(self) -> bool:
        """Asks by trying to bind the port, without listening on it.

        Connecting would not do: a refusal takes seconds on Windows, and repeated tries fill
        the backlog of an app that is frozen.
        """
        if self.ip is None:
            return True  # Only a post can tell.
        try:
            self._probe.bind((self.ip, self.port))
        except OSError:
            return True  # In use, or on another machine. The socket is still unbound.
        self._probe.close()
        self._probe = _unbound_socket()
        return False

    async def prepare(self) -> None:
        """Call this before `post`. Loading aiohttp takes 0.2 s, too long for the event loop."""
        await anyio.to_thread.run_sync(import_module, "aiohttp")

    async def post(self, body: dict[str, str]) -> None:
        """Raises TimeoutError if the app is too busy to answer; the post may still run."""
        import aiohttp

        timeout = aiohttp.ClientTimeout(total=_POST_TIMEOUT_S)
        try:
            # aiohttp ignores proxy settings unless asked, which suits a loopback address.
            async with (
                aiohttp.ClientSession(timeout=timeout) as session,
                session.post(f"http://{self}/post", json=body, allow_redirects=False) as response,
            ):
                reply = await response.content.read(200)
        except TimeoutError:
            raise
        except aiohttp.ClientError as error:
            raise NotStallion(f"the post failed ({type(error).__name__})") from error
        if response.status != 200 or b"success" not in reply.lower():
            raise NotStallion(f"another program answers there (HTTP {response.status})")
