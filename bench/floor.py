"""The least that a call can cost: an empty SDK call plus a bare file round trip.

No validation, ledger, fence or scene. The server has the broker's stdio ends and loop, and the
host is woken by Qt's file watcher, which are the quickest ways that we know. Run the two ends as
`python -m bench.floor server FOLDER` and `python -m bench.floor host FOLDER`.
"""

import itertools
import os
import sys
import time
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


def server(folder: str) -> None:
    import anyio
    from mcp.server.lowlevel import Server

    from broker.server import FASTEST_LOOP
    from broker.stdio import Input, Output

    numbers = itertools.count()

    async def call(context: object, params: object) -> Any:
        name = f"{folder}/{next(numbers)}"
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
        output = Output(lambda: None)
        await sdk.run(Input(output, lambda: None), output, sdk.create_initialization_options())

    anyio.run(serve, backend_options=FASTEST_LOOP)


if __name__ == "__main__":
    {"host": host, "server": server}[sys.argv[1]](sys.argv[2])
