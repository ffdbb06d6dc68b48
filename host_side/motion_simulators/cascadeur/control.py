"""`--control`: JSON lines on stdin, run on the main thread between turns."""

import ast
import json
import sys
import threading
from collections import deque
from contextlib import suppress
from itertools import chain
from typing import Any, TextIO

import numpy as np
from PySide6.QtCore import QCoreApplication, QObject, Qt, QTimer, Signal

from .api.native import Enum
from .levers.acts import Levers
from .process import gate
from .studio import studio

_MODAL_POLL_MS = 10


def _jsonable(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Enum):
        return value.name
    return list(value) if isinstance(value, set | frozenset | range) else str(value)


class Control(QObject):
    _arrived = Signal()

    def __init__(self, application: object, output: TextIO) -> None:
        super().__init__()
        self._output = output
        self._names = {"csc": sys.modules["csc"], "app": application, "sim": Levers()}
        self._lines: deque[bytes] = deque()
        self._arrived.connect(self._next, Qt.ConnectionType.QueuedConnection)

    def listen(self) -> None:
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        # Not sys.stdin: a daemon thread that holds its lock makes the interpreter abort on exit.
        # Qt raises RuntimeError if stdin ends while the app is already quitting.
        with open(0, "rb", closefd=False) as stdin, suppress(RuntimeError):
            for line in chain(stdin, [b""]):
                self._lines.append(line)
                self._arrived.emit()

    def _next(self) -> None:
        if studio().window.modals and self._lines[0]:
            QTimer.singleShot(_MODAL_POLL_MS, self._next)
            return
        line = self._lines.popleft()
        if not line:
            QCoreApplication.quit()
        elif line.strip():
            print(self._answer(line), file=self._output, flush=True)

    def _answer(self, line: bytes) -> str:
        try:
            return json.dumps({"ok": True, "value": self._run(json.loads(line))}, default=_jsonable)
        except (Exception, SystemExit) as error:  # noqa: BLE001 - the answer reports it
            return json.dumps({"ok": False, "error": f"{type(error).__name__}: {error}"})

    def _run(self, request: dict[str, Any]) -> object:
        match request:
            case {"op": "stats"}:
                calls = gate.script_calls
                return {"native_calls": sum(calls.values()), "by_name": calls}
            case {"op": "eval", "code": str(code)}:
                with gate.acting(artist=True):
                    return self._evaluate(code)
        raise ValueError('send {"op": "eval", "code": "..."} or {"op": "stats"}')

    def _evaluate(self, code: str) -> object:
        tree = ast.parse(code)
        last = tree.body[-1] if tree.body else None
        if isinstance(last, ast.Expr):
            tree.body.pop()
        exec(compile(tree, "<control>", "exec"), self._names)
        if isinstance(last, ast.Expr):
            return eval(compile(ast.Expression(last.value), "<control>", "eval"), self._names)
        return None
