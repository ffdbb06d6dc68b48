"""Starts what our calls are compared with: the models of peers, and the floors."""

import sys
from pathlib import Path

from bench.floor import cavalry_script
from bench.harness.studio import Studio
from bench.measure import Subject
from bench.peers import MODELS


def peer(studio: Studio, name: str, every: int = 1) -> Subject:
    model = MODELS[name]
    subject = _serve(studio, model.label, "bench.peers", name)
    if every > 1:
        subject.every, subject.period_s = every, max(model.ticks_s)
    return subject


def floor(studio: Studio, *, bare: bool = False) -> Subject:
    server = "bare_server" if bare else "server"
    folder = _mailbox(studio, server)
    studio.server(sys.executable, "-m", "bench.floor", "host", str(folder))
    label = "floor without the SDK" if bare else "floor: empty SDK call and a file round trip"
    return _serve(studio, label, "bench.floor", server, str(folder))


def cavalry_write_floor(studio: Studio) -> Subject:
    folder = _mailbox(studio, "cavalry-floor")
    script = folder / "floor.js"
    script.write_text(cavalry_script(folder.as_posix()), encoding="utf-8")
    studio.cavalry("--script", script, port=studio.reserve_port())
    label = "floor with a ledger row, a start mark and Cavalry's timer"
    return _serve(studio, label, "bench.floor", "recording_server", str(folder))


def _mailbox(studio: Studio, name: str) -> Path:
    (studio.root / name / "inbox").mkdir(parents=True)
    return studio.root / name


def _serve(studio: Studio, label: str, module: str, *arguments: str) -> Subject:
    client = studio.server(sys.executable, "-m", module, *arguments)
    client.connect()
    return Subject(label, client)
