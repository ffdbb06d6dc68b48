"""A slow disk or a huge call holds up no other app. Every `local_broker` also checks its loop."""

import os
import threading
import time
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import pytest

from bench.harness.client import PATIENCE_S
from bench.harness.studio import until
from motion_broker.calls import intake
from motion_broker.hosts import channel
from motion_broker.hosts.mailbox import Mailbox
from motion_cavalry.tools.script import CavalryExecuteScript
from tests.broker.apps import Cascadeur, Resident

LONG_EDIT = [{"op": "create", "type": "group", "name": str(number)} for number in range(500)]


@pytest.fixture(scope="module")
def apps(shared_studio):
    return Resident(shared_studio), Cascadeur(shared_studio)


@pytest.fixture
def broker(shared_studio, apps):
    broker = shared_studio.local_broker()
    broker.ok("cavalry_new_scene", discard_unsaved=True)
    return broker


@contextmanager
def stalling(owner, name, when):
    """Makes some calls of a function hang until the block ends. Gives a wait for the first."""
    real, stalled, go = getattr(owner, name), threading.Event(), threading.Event()

    def stall(*arguments, **keywords):
        if when(*arguments):
            stalled.set()
            go.wait()
        return real(*arguments, **keywords)

    with patch.object(owner, name, stall):
        try:
            yield lambda: stalled.wait(PATIENCE_S)
        finally:
            go.set()


def slow_folder(folder):
    folder.mkdir()
    return stalling(os, "stat", lambda path, *_: str(path).startswith(str(folder)))


def long_check():
    return stalling(intake, "check", lambda _, arguments: "ops" in arguments)


def test_a_folder_that_does_not_answer_holds_up_only_its_own_agent(broker, apps, tmp_path):
    cavalry, cascadeur = apps
    with slow_folder(tmp_path / "share") as has_stalled:
        exports = [
            broker.start("export_glb", output_path=str(tmp_path / "share" / f"{number}.glb"))
            for number in range(50)  # More than there are worker threads.
        ]
        assert has_stalled()
        behind = broker.start(cascadeur.read_tool)
        broker.ok("cavalry_edit", ops=LONG_EDIT[:1])
        broker.ok("cavalry_render_frame")
        cascadeur.read(broker, agent="another")
        assert not any(call.future.done() for call in (*exports, behind))
        for export in exports:
            broker.cancel(export)
        assert behind.result().state == "completed"
    assert cavalry.applied() == [0]
    assert list((tmp_path / "share").iterdir()) == []


def test_a_call_on_such_a_folder_still_ends_at_its_timeout(broker, tmp_path):
    with slow_folder(tmp_path / "share"):
        path = str(tmp_path / "share" / "shot.glb")
        result = broker.call("export_glb", output_path=path, timeout_s=0.2)
    assert (result.error["code"], result.state) == ("BRIDGE_TIMEOUT", "not_started")
    assert "disk is not answering" in result.text


def test_long_arguments_hold_up_no_other_app_and_keep_their_place(broker, apps):
    cavalry, cascadeur = apps
    with long_check() as has_stalled:
        long = broker.start("cavalry_edit", ops=LONG_EDIT, request_id="long")
        assert has_stalled()
        behind = [cavalry.start_edit(broker, number) for number in (500, 501)]
        asked = broker.start("get_outcome", request_id="long", wait_s=60)
        cascadeur.read(broker)
        cavalry.read(broker, agent="another")
        assert not any(call.future.done() for call in (long, *behind, asked))
    assert {call.result().state for call in (long, *behind, asked)} == {"completed"}
    assert cavalry.applied() == list(range(502))


def test_a_long_call_that_is_cancelled_while_it_is_checked_never_runs(broker, apps):
    cavalry, _ = apps
    with long_check() as has_stalled:
        long = broker.start("cavalry_edit", ops=LONG_EDIT)
        assert has_stalled()
        behind = cavalry.start_edit(broker, 500)
        broker.cancel(long)
        assert behind.result().state == "completed"
    cavalry.read(broker)
    assert cavalry.applied() == [500]


def test_a_post_that_is_denied_is_tried_again_in_order_but_not_for_ever(broker, apps):
    cavalry, _ = apps
    denied, post = PermissionError("A virus scanner has the file"), Mailbox.post
    denials = [denied] * 2

    def deny_at_first(*arguments, **keywords):
        if denials:
            raise denials.pop()
        post(*arguments, **keywords)

    with (
        patch.object(Mailbox, "post", deny_at_first),
        patch.object(channel, "_POST_PATIENCE_S", 60),
    ):
        edits = [cavalry.start_edit(broker, number) for number in range(2)]
        assert {edit.result().state for edit in edits} == {"completed"}
    with patch.object(Mailbox, "post", side_effect=denied):
        refused = cavalry.start_edit(broker, 2).result()
    assert (refused.error["code"], refused.state) == ("FILESYSTEM_ERROR", "not_started")
    assert cavalry.applied() == [0, 1]


def test_calls_wait_in_order_for_a_descriptor_that_is_being_rewritten(studio):
    cavalry, cascadeur, broker = Resident(studio), Cascadeur(studio), studio.local_broker()
    scene_id = studio.local_broker().ok(cavalry.read_tool).data["scene_id"]
    descriptor = cavalry.mailbox / "host.json"
    whole = until(
        lambda: (text := descriptor.read_text()).endswith("}") and scene_id in text and text
    )
    cavalry.simulator.freeze()
    descriptor.write_text('{"launch": ')
    with patch("motion_broker.hosts.mailbox._REWRITE_S", PATIENCE_S):
        edits = [cavalry.start_edit(broker, number, agent="holder") for number in range(5)]
        lease = broker.start("lease_scene", scene_id=scene_id, agent="holder")
        cascadeur.read(broker)
        assert not lease.future.done() and not list(cavalry.mailbox.glob("inbox/*.write"))
        descriptor.write_text(whole)  # Left to the app, a doorbell might replace the file first.
        cavalry.simulator.thaw()
        assert not lease.result().is_error
    assert {edit.result().state for edit in edits} == {"completed"}
    assert cavalry.applied() == list(range(5))


@pytest.mark.parametrize(
    ("block", "named"),
    [
        (lambda: time.sleep(0.001), "time.sleep"),
        (lambda: Path(__file__).read_bytes(), "open"),
        (lambda: Path(__file__).stat(), "os.stat"),
    ],
)
def test_a_blocking_call_on_the_loop_is_caught(broker, block, named):
    present = CavalryExecuteScript.present
    with patch.object(CavalryExecuteScript, "present", lambda *a: (block(), present(*a))[1]):
        broker.ok("cavalry_execute_script", code="1")
    with pytest.raises(AssertionError, match=f"held up by {named}"):
        broker.close()
    broker.blocking_calls.clear()
