"""The test's hand on the app: one JSON command per line in, one JSON answer per line out."""

import inspect
import json
import os
import sys
import threading
import time
from functools import cached_property, partial
from typing import Any

import msgspec

from .. import disk
from .app import App, Fault
from .model.dump import dump
from .natives.ui import texts
from .script import Script, open_if_trusted, open_script

EXIT_GRACE_S = 1


class Control:
    def __init__(self, app: App) -> None:
        self.app = app
        self.first_switches = msgspec.structs.asdict(app.switches)

    def start(self) -> None:
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        # Not sys.stdin: a daemon thread that holds its lock aborts the interpreter's exit.
        with open(sys.stdin.fileno(), "rb", closefd=False) as lines:
            for line in lines:
                if line.strip():
                    self.app.loop.jobs.put(partial(self._answer, line))
        self.app.loop.jobs.put(partial(setattr, self.app, "running", False))
        time.sleep(EXIT_GRACE_S)
        os._exit(0)  # the main thread is stuck in a script

    def _answer(self, line: bytes) -> None:
        try:
            fields = msgspec.convert(json.loads(line), dict[str, Any])
            name = fields.pop("op", None)
            operation = getattr(self, f"op_{name}", None)
            if operation is None:
                known = ", ".join(op[3:] for op in dir(self) if op.startswith("op_"))
                raise ValueError(f"unknown op {name!r}; use one of {known}")
            inspect.signature(operation).bind(**fields)
            answer = {"ok": True, "value": msgspec.to_builtins(operation(**fields))}
        except (ValueError, TypeError, msgspec.ValidationError) as error:
            answer = {"ok": False, "error": str(error)}
        print(json.dumps(answer), flush=True)

    @cached_property
    def _artist(self) -> Script:
        return Script(self.app, artist=True)

    def op_eval(self, code: str) -> object:
        answer = self._artist.evaluate(code)
        if not answer["ok"]:
            raise ValueError(answer["error"])
        return answer.get("value")

    def op_stats(self) -> object:
        app = self.app
        longest, app.longest_turn_s = app.longest_turn_s, 0
        return {
            "native_calls": sum(app.calls.values()),
            "by_name": {name.removeprefix("api."): count for name, count in app.calls.items()},
            "edit_calls": app.edit_calls,
            "serialised_bytes": app.serialised_bytes,
            "side_effects": app.side_effects,
            "longest_turn_ms": longest * 1000,
        }

    def op_windows(self) -> object:
        windows = [script.window for script in self.app.scripts if script.window.shown]
        return [{"title": window.title, "labels": texts(window.widgets)} for window in windows]

    def op_close_window(self, title: str) -> None:
        for script in self.app.scripts:
            if script.window.shown and script.window.title == title:
                script.close()
                return
        raise ValueError(f"no window is titled {title!r}")

    def op_open_script(self, path: str) -> None:
        if self.app.switches.trust_prompt:  # answer first, as the prompt needs another command
            self.app.loop.later(0, partial(open_if_trusted, self.app, path))
        elif (failure := open_script(self.app, path)) is not None:
            raise ValueError(failure)

    def op_dump(self) -> object:
        return dump(self.app.scene)

    def op_log(self) -> object:
        return list(self.app.lines)

    def op_dialogs(self) -> object:
        return self.app.dialogs

    def op_answer_dialog(self, accept: bool = False) -> None:
        waiting = [dialog for dialog in self.app.dialogs if dialog.open]
        if not waiting:
            raise ValueError("no dialog is open")
        waiting[-1].open, waiting[-1].accepted = False, accept

    def op_switch(self, name: str, value: object) -> None:
        self.app.switches.set(name, value)
        if name == "side_effects":
            self.app.dice.seed(self.app.switches.side_effects)

    def op_reset_switches(self) -> None:
        for name, value in self.first_switches.items():
            setattr(self.app.switches, name, value)
        self.app.dice.seed(self.app.switches.side_effects)

    def op_limit_disk(self, folder: str = "", free: int | None = None, crash_in: str = "") -> None:
        disk.limit(folder, free, crash_in, self.app.crash)

    def op_fail_native(self, nth: int, mode: str = "throw", count: int = 1, name: str = "") -> None:
        fault = msgspec.convert({"nth": nth, "mode": mode, "count": count, "name": name}, Fault)
        self.app.fault = fault if nth > 0 else None
