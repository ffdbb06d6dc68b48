"""`api.WebServer`: a real listener that queues posts, and a poll on the main thread."""

import contextlib
import socket
import threading
from collections import deque
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler
from typing import Any

from ..errors import NativeError
from ..loop import Alarm
from ..registry import native_class
from ..script import Script

STALLION_PORT = 8080
Post = dict[str, Any]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1
    server: Any

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        limit = self.server.app.switches.max_post_bytes
        self.server.app.answering_http.wait()
        if not self.server.is_running():
            self.close_connection = True
        elif self.path != "/post":
            self.reply(404, "")
        elif 0 < limit < len(body):
            self.reply(413, "")
        else:
            headers = [{"name": name, "value": value} for name, value in self.headers.items()]
            self.server.posts.append({"result": body.decode(errors="replace"), "headers": headers})
            self.server.arrived = True
            self.reply(200, "Success")

    def do_GET(self) -> None:
        self.server.app.answering_http.wait()
        if not self.server.is_running():
            self.close_connection = True
        elif self.path == "/get":
            self.reply(200, self.server.result)
        else:
            self.reply(404, "")

    def handle_expect_100(self) -> bool:
        super().handle_expect_100()
        self.wfile.flush()
        return True

    def reply(self, status: int, text: str) -> None:
        body = text.encode()
        self.send_response_only(status)
        self.send_header("Content-Type", "text/plain")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        pass


@native_class("api.WebServer")
class WebServer:
    def __init__(self, script: Script) -> None:
        self.script = script
        self.app = script.app
        self.posts: deque[Post] = deque()
        self.arrived = False
        self.result = ""
        self.listener: socket.socket | None = None
        self.callbacks: int | None = None
        self.realtime = False
        self.polls = 0
        self.poll = Alarm(self._poll, 3 * self.app.tick_s)

    def new(self) -> None:
        self.script.on_end += [self.stop, lambda: self.app.loop.stop(self.poll)]

    def listen(self, host: str, port: int) -> None:
        """Always on loopback, and never on Stallion's own port unless --port asks for it."""
        self.stop()
        mapped = self.app.port if port == STALLION_PORT else port
        try:
            self.listener = socket.create_server(("127.0.0.1", mapped), backlog=4096)
        except (OSError, OverflowError) as error:
            if self.app.switches.taken_port == "throw":
                raise NativeError(f"Could not listen on port {mapped}") from error
            self.app.log(f"Could not listen on port {mapped}")
            return
        if port == STALLION_PORT:
            self.app.port = self.listener.getsockname()[1]
        threading.Thread(target=self._accept, args=[self.listener], daemon=True).start()

    def _accept(self, listener: socket.socket) -> None:
        while self.listener is listener:
            with contextlib.suppress(OSError):
                threading.Thread(target=self._serve, args=listener.accept(), daemon=True).start()

    def _serve(self, connection: socket.socket, address: tuple[str, int]) -> None:
        with connection, contextlib.suppress(OSError):
            Handler(connection, address, self)  # type: ignore[arg-type]

    def stop(self) -> None:
        listener, self.listener = self.listener, None
        if listener:
            with listener, contextlib.suppress(OSError):
                listener.shutdown(socket.SHUT_RDWR)  # wakes accept on Linux

    def is_running(self) -> bool:
        return self.listener is not None

    def set_result_for_get(self, text: str) -> None:
        self.result = text

    def post_count(self) -> int:
        return len(self.posts)

    def clear_posts(self) -> None:
        self.posts.clear()

    def get_next_post(self) -> Post:
        return self._take(self.posts.popleft)

    def get_newest_post(self) -> Post:
        return self._take(self.posts.pop)

    def _take(self, pop: Callable[[], Post]) -> Post:
        if self.posts:
            return pop()
        if self.app.switches.empty_pop == "throw":
            raise NativeError("There are no posts")
        return {"result": "", "headers": []}

    def add_callback_object(self, callbacks: tuple[int, bool]) -> None:
        handle, has_own_on_post = callbacks
        if has_own_on_post or self.app.switches.inherited_on_post:
            self.callbacks = handle
        self._poll_every(3 * self.app.tick_s)

    def set_high_frequency(self) -> None:
        self._poll_every(self.app.tick_s)

    def set_realtime(self) -> None:
        self._poll_every(1 / 60, realtime=True)

    def _poll_every(self, interval_s: float, realtime: bool = False) -> None:
        self.poll.interval_s, self.realtime = interval_s, realtime
        self.app.loop.start(self.poll)

    def _poll(self) -> None:
        switches = self.app.switches
        if self.callbacks is None or not self.posts:
            return
        if self.realtime and switches.realtime == "broken":
            return
        lossy = self.realtime and switches.realtime == "lossy"
        if not self.arrived and (lossy or not switches.backlog_refires):
            return
        self.arrived = False
        self.polls += 1
        if not (lossy and self.polls % 2 == 0):
            self.script.fire(self.callbacks, "onPost")
