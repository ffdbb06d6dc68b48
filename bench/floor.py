"""The least that a call can cost: an empty SDK call plus a bare file round trip.

No validation, ledger, fence or scene. The server has the broker's stdio ends and loop, and the
host is woken by Qt's file watcher. Run the two ends as `python -m bench.floor server FOLDER` and
`python -m bench.floor host FOLDER`. The broker does not send tool calls through the SDK, so
`bare_server` leaves that out too.

A write to Cavalry cannot come down to that. It must be in a ledger before it is sent, be marked as
started, and wait for a timer, as Cavalry has no watcher. `recording_server` and `cavalry_script`
add those three and nothing else.
"""

import itertools
import json
import os
import sqlite3
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any


def host(folder: str) -> None:
    from PySide6.QtCore import QCoreApplication, QFileSystemWatcher

    def answer(_: str) -> None:
        for name in os.listdir(f"{folder}/inbox"):
            with open(f"{folder}/inbox/{name}", "rb", buffering=0) as request:
                text = request.read()
            os.unlink(f"{folder}/inbox/{name}")
            with open(f"{folder}/{name}.result", "wb", buffering=0) as result:
                result.write(text)

    app = QCoreApplication([])
    watcher = QFileSystemWatcher([f"{folder}/inbox"])
    watcher.directoryChanged.connect(answer)
    answer("")
    app.exec()


def cavalry_script(folder: str) -> str:
    return f"""
        const folder = {json.dumps(folder)};
        globalThis.callbacks = {{
          onTimeout() {{
            for (const path of api.listDirectoryPaths(folder + "/inbox")) {{
              const name = path.replace("/inbox/", "/"), text = api.readFromFile(path);
              api.writeToFile(name + ".started", "", false);
              api.deleteFilePath(path);
              api.writeToFile(name + ".result", text, true);
            }}
          }},
        }};
        globalThis.timer = new api.Timer(callbacks);
        timer.setInterval(1);
        timer.start();
        ui.show();
    """


def recording_server(folder: str) -> None:
    ledger = sqlite3.connect(f"{folder}/ledger.sqlite3", isolation_level=None)
    ledger.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; CREATE TABLE writes (name)"
    )
    server(folder, lambda name: ledger.execute("INSERT INTO writes VALUES (?)", (name,)))


def server(
    folder: str, record: Callable[[str], object] = lambda name: None, *, bare: bool = False
) -> None:
    import anyio
    from mcp.server.lowlevel import Server

    from motion_broker.server.connection import Connection
    from motion_broker.server.jsonrpc import decode
    from motion_broker.server.sdk import SdkSession
    from motion_broker.server.serving import FASTEST_LOOP
    from motion_broker.server.stdio import take_over_stdio

    numbers = itertools.count()

    async def call(context: object, params: object) -> Any:
        name = f"{folder}/{next(numbers)}"
        record(name)
        with open(name, "wb", buffering=0) as request:
            request.write(b"{}")
        os.replace(name, f"{folder}/inbox/{os.path.basename(name)}")
        while not (os.access(f"{name}.result", os.F_OK) and os.stat(f"{name}.result").st_size):
            time.sleep(0)
        with open(f"{name}.result", "rb", buffering=0) as result:
            text = result.read().decode()
        os.unlink(f"{name}.result")
        return {"content": [{"type": "text", "text": text}], "resultType": "complete"}

    async def serve() -> None:
        sdk: Server[Any] = Server("floor", on_call_tool=call)
        sdk.middleware.clear()
        requests, replies = take_over_stdio()
        if bare:
            await Connection(sdk, call, replies).serve(requests)
            return
        session = SdkSession(sdk, replies.write_line)
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(session.run)
            async for line in requests.lines():
                if message := await decode(line):
                    session.hand_over(message)
            session.end()

    anyio.run(serve, backend_options=FASTEST_LOOP)


if __name__ == "__main__":
    ends: dict[str, Callable[[str], None]] = {
        "host": host,
        "server": server,
        "bare_server": partial(server, bare=True),
        "recording_server": recording_server,
    }
    ends[sys.argv[1]](sys.argv[2])
