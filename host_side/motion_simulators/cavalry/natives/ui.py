"""Script windows. They keep their text; looks are accepted and dropped."""

from typing import Any

from ..facts import ARGUMENT_COUNTS
from ..registry import NATIVES, Native, call_of, native_class
from ..script import Script, open_if_trusted

ui = call_of("ui")


@native_class("ui.Label", "ui.Button")
class Text:
    def __init__(self, script: Script) -> None:
        self.text = ""

    def new(self, text: str) -> None:
        self.text = text

    def set_text(self, text: str) -> None:
        self.text = text


@native_class("ui.HLayout", "ui.VLayout")
class Layout:
    def __init__(self, script: Script) -> None:
        self.script = script

    def new(self) -> None:
        self.widgets: list[Any] = []

    def add(self, *handles: int) -> None:
        self.widgets += [self.script.objects[handle] for handle in handles]


def texts(widgets: list[Any]) -> list[str]:
    found: list[str] = []
    for widget in widgets:
        found += texts(widget.widgets) if isinstance(widget, Layout) else [widget.text]
    return found


@ui
def add(script: Script, *handles: int) -> None:
    script.window.widgets += [script.objects[handle] for handle in handles]


@ui
def show(script: Script) -> None:
    script.window.shown = True


@ui
def set_title(script: Script, title: str) -> None:
    script.window.title = title


@ui
def add_callback_object(script: Script, callbacks: int) -> None:
    script.app.listeners.append((script, callbacks))


@ui
def run_file_script(script: Script, path: str) -> bool:
    return open_if_trusted(script.app, path, stays=script.app.switches.resident)


def _looks(*values: object) -> None:
    pass


for _name in ARGUMENT_COUNTS:
    _method = _name.rpartition(".")[2]
    _cosmetic = _method.startswith("set") or _method in ("addStretch", "addSpacing", "addSeparator")
    if _name.startswith("ui.") and _cosmetic:
        NATIVES.setdefault(_name, Native(_looks, edits=False))
