"""Start the simulated app and run its event loop."""

import argparse
import os
import shutil
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from pathlib import Path
from typing import Any, TextIO

from PySide6 import QtCore
from PySide6.QtCore import QCoreApplication, QFileSystemWatcher, QSocketNotifier, QTimer

from . import boot
from .api import modules
from .control import Control
from .model.sample import Content, sample_document
from .options import parse
from .process import clean_ups, crash, exit_now
from .studio import studio
from .switches import switches

_LATE_IDLE_MS = 15_000
_GRACE_SECONDS = 0.5


class _SilentWatcher(QFileSystemWatcher):
    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.blockSignals(True)


def _adjust_qt() -> None:
    qt: Any = QtCore
    qt.QCoreApplication.processEvents = staticmethod(
        lambda *_: crash("processEvents was called in a handler")
    )
    if switches["file_watcher"] == "silent":
        qt.QFileSystemWatcher = _SilentWatcher


@contextmanager
def _quitting_on_signals() -> Iterator[None]:
    def stop(*_: object) -> None:
        QTimer.singleShot(0, QCoreApplication.quit)
        # A stalled commit or a blocked script never gets back to the event loop.
        deadline = threading.Timer(_GRACE_SECONDS, exit_now, [0])
        deadline.daemon = True
        deadline.start()

    # Python handles a signal only while it runs, so the signal must wake Qt's loop first.
    reader, writer = socket.socketpair()
    with reader, writer:
        writer.setblocking(False)
        notifier = QSocketNotifier(reader.fileno(), QSocketNotifier.Type.Read)
        notifier.activated.connect(lambda *_: reader.recv(64))
        signal.set_wakeup_fd(writer.fileno())
        signal.signal(signal.SIGINT, stop)
        signal.signal(signal.SIGTERM, stop)
        yield
        notifier.setEnabled(False)
        signal.set_wakeup_fd(-1)


def _open_tabs(options: argparse.Namespace, folder: Path) -> None:
    content = Content(
        options.frames, options.rig, options.characters, not options.no_props, options.joint_names
    )
    for number in range(1, options.scenes + 1):
        tab = studio().new_tab(document=sample_document(content))
        tab.save(str(folder / f"shot{number:02}.casc"))
    for number in range(1, options.unsaved + 1):
        studio().new_tab(f"New scene {number}", sample_document(content))
    studio().active = next(iter(studio().tabs), None)


def _launch(options: argparse.Namespace, control: Control, output: TextIO) -> None:
    app = studio()
    if options.hook:
        boot.register_hook(app.events, options.hook)
    if options.install_dir or options.user_dir:
        boot.register_installed(app.events, options.install_dir, options.user_dir)
    for tab in app.tabs:
        app.emit("scene_created", tab)
    if app.active:
        app.emit("scene_activated", app.active)
    app.events.emit("application_started")

    def first_idle() -> None:
        app.idle()
        app.idle_timer.start()
        print(f"ready cascadeur {options.instance}", file=output, flush=True)
        if options.control:
            control.listen()

    QTimer.singleShot(_LATE_IDLE_MS if switches["first_idle"] == "late" else 0, first_idle)


def main(argv: list[str]) -> int:
    options = parse(argv)
    os.environ["CASCADEUR_MCP_INSTANCE"] = options.instance
    qt = QCoreApplication(["cascadeur"])
    _adjust_qt()
    output = sys.stdout
    with ExitStack() as stack:
        stack.enter_context(_quitting_on_signals())
        # Whatever scripts print must not land among the control answers.
        stack.enter_context(redirect_stdout(sys.stderr))
        folder = Path(tempfile.mkdtemp(prefix="cascadeur-sim-")).resolve()
        clean_ups.append(lambda: shutil.rmtree(folder, ignore_errors=True))
        stack.callback(clean_ups[-1])
        if options.journal:
            studio().journal = stack.enter_context(options.journal.open("a", encoding="utf-8"))
        studio().events.install()
        control = Control(modules.install(), output)
        _open_tabs(options, folder)
        QTimer.singleShot(0, lambda: _launch(options, control, output))
        status = qt.exec()
        if switches["exit"] == "crash":
            crash("an access violation while closing")
    return status
