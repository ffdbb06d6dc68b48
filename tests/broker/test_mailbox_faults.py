"""Damaged and deleted files stop neither side, in either app."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from bench.harness.studio import until
from tests.broker.apps import ANY_APP
from tests.broker.gate import SCRIPT, Gate


@pytest.fixture(params=ANY_APP)
def app(request, studio):
    return request.param(studio)


@pytest.fixture
def broker(studio, app):
    broker = studio.local_broker()
    app.read(broker)
    app.read(broker)
    return broker


def queued_write(app, broker, number):
    """Posts a write to the frozen app, and gives the call with its request file."""
    app.simulator.freeze()
    call = app.start_edit(broker, number)
    return call, until(lambda: next(app.mailbox.glob("inbox/*.write"), None))


def test_junk_in_every_folder_is_ignored(studio, app, broker):
    name = f"{1:016d}-{'a' * 12}-{'b' * 8}"
    for kind, junk in (("write", b'{"tool": "hel'), ("read", b"\xff\x00"), ("recall", b"[]")):
        (app.mailbox / "inbox" / f"{name}.{kind}").write_bytes(junk)
    (app.mailbox / "inbox" / f"{name[:-1]}c.write").write_bytes(b'{"tool": 1, "args": null}')
    for folder in (app.mailbox / "inbox", app.mailbox / "leases", studio.home / "mailbox/results"):
        (folder / "notes.txt").write_text("hello")
    (app.mailbox / "host.json").write_text('{"launch": ')
    assert app.start_edit(broker, 1).result().state == "completed"
    until(lambda: app.read(broker) and not list(app.mailbox.glob("inbox/*.write")))
    assert app.applied() == [1]


def test_a_request_cut_short_is_not_started(app, broker):
    call, request = queued_write(app, broker, 1)
    request.write_bytes(request.read_bytes()[:20])
    app.simulator.thaw()
    assert call.result().state == "not_started"
    assert app.start_edit(broker, 2).result().state == "completed"
    assert app.applied() == [2]


def test_a_result_cut_short_is_asked_for_again(studio, app):
    broker = studio.broker()
    app.read(broker)
    app.read(broker)
    call, request = queued_write(app, broker, 1)
    broker.freeze()
    app.simulator.thaw()
    result = studio.home / "mailbox/results" / f"{request.stem}.json"
    if app.needs_a_broker:
        other = studio.local_broker()  # It rings once the frozen one's ring seems lost.
        until(lambda: other.ok("list_hosts") and result.exists())
    until(lambda: result.exists() and result.read_bytes().endswith(b"}"))
    result.write_bytes(result.read_bytes()[:20])
    broker.thaw()
    assert call.result().state == "completed"
    assert app.applied() == [1]


def test_a_request_deleted_with_the_mailbox_is_known_not_to_have_run(studio, app, broker):
    # A doorbell still under way would find no descriptor, and begin a launch of its own.
    if app.host.startswith("cavalry"):
        until(lambda: "exec" in app.simulator.control("stats")["by_name"])
    until(lambda: not (app.mailbox / "bell").exists())
    call, _ = queued_write(app, broker, 1)
    shutil.rmtree(studio.home / "mailbox", ignore_errors=True)
    app.simulator.thaw()
    assert call.result().state == "not_started"
    app.read(broker)
    assert app.start_edit(broker, 2).result().state == "completed"
    assert app.applied() == [2]


def test_work_goes_on_after_the_whole_home_is_deleted(studio, app, broker):
    app.start_edit(broker, 1).result()
    shutil.rmtree(studio.home, ignore_errors=True)
    app.read(broker)
    assert app.start_edit(broker, 2, request_id="after").result().state == "completed"
    assert app.applied() == [1, 2]
    assert studio.local_broker().ok("get_outcome", request_id="after").data["settled"]


def make_newer(ledger):
    with closing(sqlite3.connect(ledger)) as db:
        db.executescript("CREATE TABLE future (x); PRAGMA user_version = 99")


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (make_newer, "LEDGER_TOO_NEW"),
        (lambda ledger: ledger.write_bytes(b"not a database" * 100), "LEDGER_DAMAGED"),
    ],
)
def test_a_ledger_that_cannot_be_used_is_named_and_left_alone(studio, spoil, code):
    app = ANY_APP[0](studio)
    studio.home.mkdir(exist_ok=True)
    ledger = studio.home / "ledger.sqlite3"
    spoil(ledger)
    before = ledger.read_bytes()
    broker = studio.local_broker()
    result = app.start_edit(broker, 1).result()
    assert (result.error["code"], result.state) == (code, "not_started")
    assert str(ledger) in result.text
    app.read(broker)
    assert (ledger.read_bytes(), app.applied()) == (before, [])

    ledger.rename(studio.root / "set aside")
    assert app.start_edit(broker, 2).result().state == "completed"


def test_a_newer_mailbox_is_named_and_left_alone(studio):
    (studio.home / "mailbox").mkdir(parents=True)
    (studio.home / "mailbox" / "format-99").touch()
    result = studio.local_broker().call("cavalry_get_scene")
    assert result.error["code"] == "MAILBOX_TOO_NEW" and "Upgrade" in result.text
    assert [path.name for path in (studio.home / "mailbox").iterdir()] == ["format-99"]


def test_a_write_is_not_called_unstarted_because_the_home_cannot_be_made_again(studio):
    app, broker = ANY_APP[0](studio), studio.local_broker()
    app.read(broker)
    gate = Gate(studio, "1")
    call = broker.start(SCRIPT, code=gate.code, timeout_s=4)
    until(gate.begun.exists)
    shutil.rmtree(studio.home / "mailbox" / "hosts", ignore_errors=True)
    (studio.home / "mailbox" / "format-99").touch()
    shutil.rmtree(studio.home / "mailbox" / "hosts", ignore_errors=True)
    assert call.result().state == "outcome_unknown"
    gate.open()
    assert app.applied() == [1]


def test_a_half_written_request_is_never_run_and_holds_up_nothing(app, broker):
    call, request = queued_write(app, broker, 1)
    request.rename(request.with_name(f"{request.name}.123.tmp"))
    app.simulator.thaw()
    assert call.result().state == "not_started"
    assert app.start_edit(broker, 2).result().state == "completed"
    assert app.applied() == [2]


def test_a_write_that_is_never_posted_leaves_no_file(app, broker):
    for number in (1, 1, 2):
        last = app.start_edit(broker, number, request_id="same").result()
    assert last.error["code"] == "REQUEST_ID_REUSED"
    assert list(app.mailbox.glob("inbox/*.write*")) == []
