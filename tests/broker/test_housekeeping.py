"""What has outlived its use goes, and nothing unsettled does."""

import os
import sqlite3
import time
from contextlib import closing

from bench.harness.studio import until
from tests.broker.apps import Resident

MONTH_S = 30 * 86_400


def files_below(folder):
    return {path for path in folder.rglob("*") if path.is_file()}


def test_a_finished_call_leaves_no_file(studio):
    app, broker = Resident(studio), studio.local_broker()
    for number in range(20):
        app.read(broker)
        app.start_edit(broker, number).result()
    folders = (app.mailbox / "inbox", app.mailbox / "marks", studio.home / "mailbox" / "results")
    assert len(set().union(*map(files_below, folders))) <= 2  # A slow call may leave its recall.


def test_a_month_later_only_the_unsettled_is_left(studio):
    app, broker = Resident(studio), studio.broker()
    preview = broker.ok("cavalry_render_frame").data["path"]
    for number in range(600):
        app.start_edit(broker, number, request_id=f"old {number}", timeout_s=600)
    broker.ok(
        "lease_scene",
        scene_id=app.read(broker, timeout_s=600).data["scene_id"],
        agent="a",
        ttl_s=0.01,
    )
    begun = studio.root / "begun"
    endless = f"api.writeToFile({begun.as_posix()!r}, '1'); for (;;);"
    until(lambda: broker.call("cavalry_execute_script", code="1").state == "completed")
    lost = broker.start("cavalry_execute_script", code=endless, request_id="lost")
    until(begun.exists)
    app.simulator.kill()
    assert lost.result().state == "outcome_unknown"
    broker.kill()

    [lease] = app.mailbox.glob("leases/*")
    lease.rename(lease.with_suffix(".1"))
    stray = studio.home / "mailbox" / "results" / "stray.json"
    stray.touch()
    old_tools = app.mailbox / f"tools-{'0' * 64}.js"
    old_tools.touch()
    marks = files_below(app.mailbox / "marks")
    for path in files_below(studio.home):
        os.utime(path, (time.time() - MONTH_S,) * 2)
    with closing(sqlite3.connect(studio.home / "ledger.sqlite3")) as db, db:
        db.execute("UPDATE writes SET sent_at = sent_at - ?1, ended_at = ended_at - ?1", (MONTH_S,))
    recent = studio.home / "previews" / "recent.png"
    recent.touch()

    later = studio.local_broker()
    until(lambda: not os.path.exists(preview))
    assert [o["request_id"] for o in later.ok("get_outcome").data["outcomes"]] == ["lost"]
    assert marks and files_below(app.mailbox / "marks") == marks
    assert recent.exists() and not stray.exists() and not old_tools.exists()
    assert not list(app.mailbox.glob("leases/*"))
    assert len(list(studio.home.glob("locks/broker-*"))) == 1
