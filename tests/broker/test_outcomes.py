"""The five promises of docs/outcomes.md, with real processes."""

import shutil
import time

import pytest

from bench.harness.studio import until
from tests.broker.gate import SCRIPT, Gate


def names(cavalry):
    return cavalry.artist("api.getCompLayers(false).map(id => api.getNiceName(id)).sort()")


def settle(broker, request_id):
    return broker.ok("get_outcome", request_id=request_id, wait_s=60).data


@pytest.fixture(params=["resident", "stallion"])
def cavalry(request, studio):
    return studio.cavalry(*(["--no-resident"] if request.param == "stallion" else []))


@pytest.fixture
def broker(studio, cavalry):
    broker = studio.local_broker()
    broker.ok("cavalry_get_scene")
    return broker


def broker_to_kill(studio):
    broker = studio.broker()
    broker.ok("cavalry_get_scene")
    return broker


def test_a_blind_retry_runs_once_and_the_next_identical_call_is_new(studio, cavalry, broker):
    gate = Gate(studio)
    request_id = gate.time_out(broker)
    assert gate.time_out(broker) == request_id

    retry = broker.start(SCRIPT, code=gate.code)
    gate.open()
    result = retry.result()
    assert (result.text, result.data["request_id"]) == ("made", request_id)
    assert result.data["replayed"] is True
    assert names(cavalry) == ["Once"]

    assert "replayed" not in broker.ok(SCRIPT, code=gate.code).data
    assert names(cavalry) == ["Once", "Once"]


def test_an_unknown_outcome_explains_itself_in_text(studio, broker):
    gate = Gate(studio)
    request_id = gate.time_out(broker)
    result = broker.call(SCRIPT, code=gate.code, timeout_s=0.05)
    assert result.text.startswith("WRITE_OUTCOME_UNKNOWN: Timeout:")
    assert all(part in result.text for part in (request_id, "get_outcome", "outcome_unknown"))
    assert result.error["automatic_retry_allowed"] is False
    assert broker.ok("get_outcome", request_id=request_id).data["settled"] is False
    [host] = [h for h in broker.ok("list_hosts").data["hosts"] if h["app"] == "cavalry"]
    assert (host["state"], host["unsettled"]) == ("busy", 1)


def test_reading_the_outcome_makes_the_next_identical_call_new(studio, cavalry, broker):
    gate = Gate(studio)
    request_id = gate.time_out(broker)
    gate.open()
    outcome = settle(broker, request_id)
    assert (outcome["execution_state"], outcome["result"]["value"]) == ("completed", "made")
    broker.ok(SCRIPT, code=gate.code)
    assert names(cavalry) == ["Once", "Once"]


def test_a_retry_after_other_writes_is_told_that_it_was_applied(studio, cavalry, broker):
    gate = Gate(studio)
    gate.time_out(broker)
    gate.open()
    broker.ok(SCRIPT, code="api.create('group', 'Other')")
    error = broker.call(SCRIPT, code=gate.code).error
    assert (error["code"], error["execution_state"]) == ("ALREADY_APPLIED", "completed")
    assert names(cavalry) == ["Once", "Other"]


def test_identical_calls_in_flight_together_are_separate_edits(cavalry, broker):
    calls = [broker.start(SCRIPT, code="api.create('group', 'Twin')") for _ in range(3)]
    assert [call.result().state for call in calls] == ["completed"] * 3
    assert names(cavalry) == ["Twin"] * 3


def test_a_cancel_that_crosses_its_reply_makes_the_next_identical_call_a_retry(
    cavalry, broker, monkeypatch
):
    make = "api.create('group', 'A')"
    monkeypatch.setattr("motion_broker.server.connection._CROSSING_S", 600)
    (crossed := broker.start(SCRIPT, code=make)).result()
    with broker.together():
        broker.cancel(crossed)
        retry = broker.start(SCRIPT, code=make)
    assert "new request_id would repeat it" in retry.result().data["replay_note"]
    assert names(cavalry) == ["A"]

    monkeypatch.setattr("motion_broker.server.connection._CROSSING_S", 0.01)
    (long_ago := broker.start(SCRIPT, code=make)).result()
    time.sleep(0.05)
    broker.cancel(long_ago)
    broker.ok(SCRIPT, code=make)
    assert names(cavalry) == ["A"] * 3


def test_an_identical_call_long_after_one_that_still_waits_is_its_retry(
    studio, cavalry, broker, monkeypatch
):
    monkeypatch.setattr("motion_broker.ledger.admission.TWINS_WITHIN_S", 0.05)
    gate = Gate(studio)
    dropped = broker.start(SCRIPT, code=gate.code)
    until(gate.begun.exists)
    time.sleep(0.1)
    retry = broker.start(SCRIPT, code=gate.code)
    broker.ok("get_outcome")
    gate.open()
    assert (dropped.result().text, retry.result().data["replayed"]) == ("made", True)
    assert names(cavalry) == ["Once"]


def test_a_retry_after_a_save_as_runs_once(studio, cavalry, broker):
    gate = Gate(studio)
    gate.time_out(broker)
    gate.open()
    broker.ok("cavalry_save_scene", path=str(studio.root / "shot.cv"))
    assert broker.call(SCRIPT, code=gate.code).error["code"] == "ALREADY_APPLIED"
    assert names(cavalry) == ["Once"]


def test_another_agents_identical_write_is_its_own(studio, cavalry, broker):
    gate = Gate(studio)
    gate.time_out(broker, agent="first")
    gate.open()
    assert "replayed" not in broker.ok(SCRIPT, code=gate.code, agent="second").data
    assert names(cavalry) == ["Once", "Once"]


def test_a_cancelled_write_is_followed_and_a_cancelled_queued_one_dropped(studio, cavalry, broker):
    gate = Gate(studio)
    running = broker.start(SCRIPT, code=gate.code)
    until(gate.begun.exists)
    with broker.together():  # Each cancel must take effect before the message behind it does.
        broker.cancel(running)
        retry = broker.start(SCRIPT, code=gate.code)
        queued = broker.start(SCRIPT, code="api.create('group', 'Queued')", request_id="queued")
        broker.cancel(queued)
        asked = broker.start("get_outcome", request_id="queued")
    assert asked.result().data["code"] == "CANCELLED"
    gate.open()
    assert retry.result().data["replayed"] is True
    broker.ok("cavalry_get_scene")
    assert names(cavalry) == ["Once"]
    assert not running.future.done() and not queued.future.done()


@pytest.mark.parametrize(("writes", "retries"), [(1, 3), (2, 2), (3, 3), (2, 4)])
def test_identical_writes_run_once_each_however_many_retries_follow(
    studio, cavalry, broker, writes, retries
):
    gate = Gate(studio)
    calls = [broker.start(SCRIPT, code=gate.code) for _ in range(writes)]
    until(gate.begun.exists)
    with broker.together():
        for call in calls:
            broker.cancel(call)
        again = [broker.start(SCRIPT, code=gate.code) for _ in range(retries)]
    broker.ok("get_outcome")
    gate.open()
    assert {retry.result().state for retry in again} == {"completed"}
    assert names(cavalry) == ["Once"] * writes


def test_a_repeat_keeps_its_place_when_the_first_call_is_withdrawn(studio, cavalry, broker):
    gate = Gate(studio, "Busy")
    broker.start(SCRIPT, code=gate.code, agent="another")
    until(gate.begun.exists)
    first, repeat = (
        broker.start(SCRIPT, code="api.create('group', 'A')", request_id="a") for _ in range(2)
    )
    behind = broker.start(SCRIPT, code="api.create('group', 'B')")
    broker.ok("get_outcome")
    broker.cancel(first)
    broker.ok("get_outcome")
    gate.open()
    assert (repeat.result().text, behind.result().text) == ("group#2", "group#3")


def test_two_repeats_do_not_wait_for_each_other(studio, cavalry, broker):
    gate, edit = Gate(studio, "Busy"), {"code": "api.create('group', 'A')", "request_id": "a"}
    broker.start(SCRIPT, code=gate.code, agent="another")
    until(gate.begun.exists)
    first = broker.start(SCRIPT, **edit)
    params = {"name": SCRIPT, "arguments": edit, "_meta": {"progressToken": 1}}
    repeats = [broker.request("tools/call", params)]
    time.sleep(0.3)
    repeats.append(broker.start(SCRIPT, **edit))
    until(lambda: broker.notifications)  # The older repeat has just begun to wait anew, so last.
    broker.cancel(first)
    broker.ok("get_outcome")
    gate.open()
    assert [repeat.result().state for repeat in repeats] == ["completed"] * 2
    assert names(cavalry) == ["A", "Busy"]


def test_a_request_id_gives_the_first_outcome_or_is_refused(cavalry, broker):
    make = "api.create('group', 'A')"
    first = broker.ok(SCRIPT, code=make, request_id="step 1")
    again = broker.ok(SCRIPT, code=make, request_id="step 1", timeout_s=9)
    assert (again.text, again.data["replayed"]) == (first.text, True)

    error = broker.call(SCRIPT, code="api.create('group', 'B')", request_id="step 1").error
    assert error["code"] == "REQUEST_ID_REUSED"
    assert error["earlier"]["result"]["value"] == first.text
    assert names(cavalry) == ["A"]

    cavalry.artist("api.newScene()")
    broker.ok("cavalry_get_scene")
    assert broker.call(SCRIPT, code=make, request_id="step 1").error["code"] == "REQUEST_ID_REUSED"
    assert names(cavalry) == []


def test_a_write_to_a_frozen_app_stays_undone_and_its_id_may_be_tried_again(cavalry, broker):
    call = {"code": "api.create('group', 'Ghost')", "request_id": "ghost"}
    cavalry.freeze()
    result = broker.call(SCRIPT, **call, timeout_s=0.3)
    assert (result.state, result.error["code"]) == ("not_started", "BRIDGE_TIMEOUT")
    assert broker.call("cavalry_get_scene", timeout_s=0.1).state == "read_failed"
    cavalry.thaw()
    assert broker.ok("cavalry_get_scene").data["total"] == 1  # The comp alone.
    assert names(cavalry) == []
    broker.ok(SCRIPT, **call)
    assert names(cavalry) == ["Ghost"]


def test_a_second_broker_settles_the_late_write_of_a_killed_one(studio, cavalry):
    broker = broker_to_kill(studio)
    gate = Gate(studio)
    request_id = gate.time_out(broker)
    broker.kill()
    gate.open()
    outcome = settle(studio.local_broker(client="another"), request_id)
    assert (outcome["execution_state"], outcome["settled"]) == ("completed", True)
    assert names(cavalry) == ["Once"]


def test_a_restarted_broker_inherits_the_writes_its_client_never_heard_of(studio, cavalry):
    broker = broker_to_kill(studio)
    gate = Gate(studio)
    broker.start(SCRIPT, code=gate.code)
    until(gate.begun.exists)
    broker.start(SCRIPT, code="api.create('group', 'Queued')")
    until(lambda: len(broker.ok("get_outcome").data["outcomes"]) == 2)
    broker.kill()

    successor = studio.local_broker()
    retries = [
        successor.start(SCRIPT, code=code) for code in (gate.code, "api.create('group', 'Queued')")
    ]
    successor.ok("get_outcome")
    gate.open()
    first, second = (retry.result() for retry in retries)
    assert first.state == second.state == "completed"
    assert (first.text, first.data["replayed"]) == ("made", True)
    assert "replayed" not in second.data
    assert names(cavalry) == ["Once", "Queued"]


def test_a_killed_app_leaves_the_outcome_unknown_and_says_why(studio, cavalry, broker):
    gate = Gate(studio)
    running = broker.start(SCRIPT, code=gate.code, timeout_s=100)
    until(gate.begun.exists)
    queued = broker.start(SCRIPT, code="1", timeout_s=100)
    broker.ok("get_outcome")
    cavalry.kill()
    error = running.result(60).error
    assert error["execution_state"] == "outcome_unknown"
    assert "exited or crashed" in error["message"]
    assert queued.result().state == "not_started"

    studio.cavalry()
    outcome = settle(studio.local_broker(), error["request_id"])
    assert (outcome["execution_state"], outcome["settled"]) == ("outcome_unknown", False)
    assert "exited or crashed" in outcome["reason"]


def test_a_crash_that_no_broker_saw_is_noticed_afterwards(studio, cavalry):
    broker = broker_to_kill(studio)
    gate = Gate(studio)
    request_id = gate.time_out(broker)
    broker.kill()
    cavalry.kill()
    restarted = studio.cavalry()
    successor = studio.local_broker()
    outcome = settle(successor, request_id)
    assert outcome["execution_state"] == "outcome_unknown"
    assert "restarted" in outcome["reason"]
    successor.ok("cavalry_get_scene")
    assert names(restarted) == []


@pytest.mark.parametrize("change", ["api.newScene()", "api.setActiveComp(api.createComp('B'))"])
def test_a_write_is_refused_after_the_artist_moves_until_the_agent_reads(cavalry, broker, change):
    cavalry.artist(change)
    make = "api.create('group', 'Here')"
    result = broker.call(SCRIPT, code=make)
    assert (result.state, result.error["code"]) == ("not_started", "SCENE_MISMATCH")
    assert names(cavalry) == []
    broker.ok(SCRIPT, code="1", agent="has no record")
    broker.ok("cavalry_get_scene")
    broker.ok(SCRIPT, code=make)
    assert names(cavalry) == ["Here"]


def test_a_scene_id_alone_does_not_choose_among_comps_the_agent_has_not_seen(cavalry, broker):
    cavalry.artist("api.newScene()")
    scene_id = broker.ok("cavalry_get_scene", agent="another").data["scene_id"]
    cavalry.artist("api.setActiveComp(api.createComp('B'))")
    assert broker.call(SCRIPT, code="1", scene_id=scene_id).error["code"] == "SCENE_MISMATCH"

    cavalry.artist("api.newScene()")
    scene_id = broker.ok("cavalry_get_scene", agent="another").data["scene_id"]
    broker.ok(SCRIPT, code="1", scene_id=scene_id)


def test_the_scene_record_outlives_its_broker(studio, cavalry):
    broker = broker_to_kill(studio)
    broker.kill()
    cavalry.artist("api.newScene()")
    assert studio.local_broker().call(SCRIPT, code="1").error["code"] == "SCENE_MISMATCH"
    studio.local_broker(client="another").ok(SCRIPT, code="1")


def test_an_agents_own_change_of_comp_needs_no_read(broker):
    broker.ok(SCRIPT, code="api.setActiveComp(api.createComp('B'))")
    assert broker.ok(SCRIPT, code="api.getNiceName(api.getActiveComp())").text == "B"


def test_a_deleted_mailbox_loses_no_outcome(studio, cavalry, broker):
    broker.ok("cavalry_get_scene")
    gate = Gate(studio)
    running = broker.start(SCRIPT, code=gate.code)
    until(gate.begun.exists)
    shutil.rmtree(studio.home / "mailbox", ignore_errors=True)
    gate.open()
    assert running.result().text == "made"
    broker.ok("cavalry_get_scene")
    assert names(cavalry) == ["Once"]
