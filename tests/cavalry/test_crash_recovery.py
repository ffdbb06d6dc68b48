"""Finished work reaches a checkpoint without another call, and is offered after a crash."""

import json

import pytest

from bench.harness.studio import until
from tests.cavalry.setups import SETUPS
from tests.cavalry.test_undo import create
from tests.sampling import sampled

# The host's clock, which runs ahead by the milliseconds in a file.
CLOCK = """
const [now, path] = [Date.now, {path}], [exists, read] = [api.filePathExists, api.readFromFile];
Date.now = () => now() + (exists(path) ? Number(read(path)) : 0);
"""


def with_clock(desk):
    path = desk.studio.root / "ahead"
    desk.script(CLOCK.format(path=json.dumps(path.as_posix())))

    def set_ahead(seconds):
        path.with_suffix(".new").write_text(str(seconds * 1000))
        path.with_suffix(".new").replace(path)

    return set_ahead


def has_kept(desk, name):
    notes = (desk.studio.home / "checkpoints").glob("*.json")
    return any(name in note.with_suffix(".cv").read_text() for note in notes if note.read_text())


@pytest.mark.parametrize("setup", sampled(SETUPS, ["resident", "stallion", "stallion-forgetful"]))
def test_all_edits_are_had_back_after_the_broker_has_left_and_the_app_crashed(open_desk, setup):
    desk = open_desk(*SETUPS[setup])
    desk.ok("cavalry_get_scene")
    set_ahead = with_clock(desk)
    names = [f"Layer {n}" for n in range(5)]
    for name in names:
        desk.edit(create("star", name))
    desk.broker.close()
    set_ahead(6)
    until(lambda: has_kept(desk, names[-1]))
    desk.cavalry.kill()

    down = desk.studio.local_broker("--app", "cavalry")
    assert "cavalry_list_checkpoints" in down.call("cavalry_get_scene").text
    listed = down.ok("cavalry_list_checkpoints").data["checkpoints"]
    [lost] = (one["checkpoint"] for one in listed if one.get("unsaved_work"))
    desk = open_desk(*SETUPS[setup])
    assert desk.ok("cavalry_get_scene").data["lost_work"]["checkpoint"] == lost
    desk.ok("cavalry_restore_checkpoint", checkpoint=lost)
    assert desk.names() == names
    assert "lost_work" not in desk.ok("cavalry_get_scene").data


def test_a_burst_that_never_pauses_gets_checkpoints_too(open_desk):
    desk = open_desk("--no-resident")
    set_ahead = with_clock(desk)
    for seconds in range(0, 28, 3):
        set_ahead(seconds)
        desk.edit(create("star", f"At {seconds}"), timeout_s=120)
    assert has_kept(desk, "At 18")


def test_closing_the_window_keeps_the_last_edits(open_desk):
    desk = open_desk()
    until(lambda: desk.ok("cavalry_get_scene") and len(desk.cavalry.control("windows")) == 2)
    desk.edit(create("star", "Last"))
    desk.cavalry.control("close_window", title="motion-broker")
    until(lambda: has_kept(desk, "Last"))
