"""Hosts that are slow, frozen, restarted or doubled, and a server that is told to stop."""

import anyio
import pytest

from bench.harness.studio import until
from motion_broker.apps import open_apps
from motion_broker.calls.context import Call
from motion_broker.core import Timing, open_broker
from tests.broker.apps import ANY_APP, EACH_APP, Cascadeur, Resident


def time_out(app, broker, number):
    """A write that has started and outlasts its call. Gives its tool, arguments and id."""
    tool, arguments = app.slow_edit(number, 2)
    while (result := broker.call(tool, **arguments, timeout_s=0.4)).error[
        "code"
    ] == "BRIDGE_TIMEOUT":
        pass
    assert result.error["code"] == "WRITE_OUTCOME_UNKNOWN"
    return tool, arguments, result.error["request_id"]


def test_a_frozen_cavalry_does_not_delay_cascadeur(studio):
    cavalry, cascadeur, broker = Resident(studio), Cascadeur(studio), studio.local_broker()
    cavalry.read(broker)
    cavalry.simulator.freeze()
    stuck = [cavalry.start_edit(broker, number, timeout_s=600) for number in range(100)]
    assert cascadeur.start_edit(broker, 7).result().state == "completed"
    states = {host["app"]: host for host in broker.ok("list_hosts").data["hosts"]}
    assert (states["cavalry"]["state"], states["cavalry"]["queued"]) == ("busy", 100)
    assert not any(call.future.done() for call in stuck)
    cavalry.simulator.thaw()
    assert {call.result().state for call in stuck} == {"completed"}
    assert cavalry.applied() == list(range(100))


def test_a_late_cascadeur_write_is_applied_once(studio):
    app, broker = Cascadeur(studio), studio.local_broker()
    tool, arguments, request_id = time_out(app, broker, 5)
    retry = broker.ok(tool, **arguments).data
    assert (retry["replayed"], retry["request_id"]) == (True, request_id)
    assert app.applied() == [5]


def test_a_write_to_a_frozen_cascadeur_stays_undone(studio):
    app, broker = Cascadeur(studio), studio.local_broker()
    app.simulator.freeze()
    assert app.start_edit(broker, 1, timeout_s=0.2).result().state == "not_started"
    app.simulator.thaw()
    app.read(broker)
    assert app.applied() == []


def test_a_cascadeur_killed_in_a_write_leaves_nothing_that_blocks_the_next_start(studio):
    app, broker = Cascadeur(studio), studio.local_broker()
    *_, request_id = time_out(app, broker, 1)
    app.simulator.kill()
    outcome = broker.ok("get_outcome", request_id=request_id, wait_s=60).data
    assert outcome["execution_state"] == "outcome_unknown"
    assert "exited or crashed" in outcome["reason"]

    app = Cascadeur(studio)
    assert app.start_edit(broker, 2).result().state == "completed"
    assert app.applied() == [2]


@pytest.mark.parametrize("kind", ANY_APP)
def test_an_app_is_found_when_it_starts_and_again_when_it_restarts(studio, kind):
    broker = studio.local_broker()
    assert broker.call(kind.read_tool).error["code"] == "BRIDGE_UNAVAILABLE"
    app = kind(studio)
    first = app.read(broker).data
    app.simulator.kill()
    assert broker.call(kind.read_tool, timeout_s=600).error["code"] == "BRIDGE_UNAVAILABLE"

    app = kind(studio)
    assert app.start_edit(broker, 1).result().error["code"] == "SCENE_MISMATCH"
    second = app.read(broker).data
    assert second["session"] != first["session"] and second["scene_id"] != first["scene_id"]
    assert app.start_edit(broker, 2).result().state == "completed"
    assert app.applied() == [2]


def test_two_candidates_are_refused_until_one_is_named(studio):
    one, two = Cascadeur(studio), Cascadeur(studio, instance="c02")
    broker = studio.local_broker()
    error = one.start_edit(broker, 1).result().error
    assert (error["code"], error["execution_state"]) == ("AMBIGUOUS_HOST", "not_started")
    assert one.host in error["message"] and two.host in error["message"]

    scene_id = two.read(broker, host=two.host).data["scene_id"]
    one.start_edit(broker, 2, host=one.host).result()
    two.start_edit(broker, 3, scene_id=scene_id).result()
    two.start_edit(studio.local_broker(CASCADEUR_MCP_INSTANCE="c02"), 4).result()
    assert (one.applied(), two.applied()) == ([2], [3, 4])


def test_a_write_does_not_fall_through_to_the_host_that_is_left(studio):
    one, broker = Cascadeur(studio), studio.local_broker()
    one.read(broker)
    two = Cascadeur(studio, instance="c02")
    one.simulator.kill()
    assert two.start_edit(broker, 1).result().error["code"] == "SCENE_MISMATCH"
    assert two.applied() == []


def test_a_second_cascadeur_with_the_same_name_gets_its_own(studio):
    studio.cascadeur("--frames", 31)
    studio.cascadeur("--frames", 31)
    broker = studio.local_broker("--app", "cascadeur")
    pids = {broker.ok("ping_cascadeur", host=host).data["pid"] for host in ("c01", "c01-2")}
    assert len(pids) == 2


def test_the_end_of_stdin_ends_the_server_and_its_records_stay(studio):
    app, broker = Resident(studio), studio.broker()
    app.read(broker)
    tool, arguments = app.slow_edit(1, 3)
    broker.start(tool, **arguments, request_id="running", timeout_s=600)
    until(lambda: list(app.mailbox.glob("marks/*.started")))
    app.simulator.freeze()
    app.start_edit(broker, 2, request_id="queued", timeout_s=600)
    broker.ok("get_outcome", request_id="queued")
    assert broker.close() == 0

    app.simulator.thaw()
    later = studio.local_broker()
    states = [
        later.ok("get_outcome", request_id=name, wait_s=60).data["execution_state"]
        for name in ("running", "queued")
    ]
    assert (states, app.applied()) == (["completed", "not_started"], [1])


@pytest.mark.parametrize("kind", EACH_APP)
async def test_watchfiles_alone_delivers_a_late_result(studio, kind):
    app = kind(studio)
    app.read(studio.local_broker())
    tool, arguments = app.slow_edit(1, 1)
    never = 86_400
    timing = Timing(look_s=0, check_s=never, sweep_s=never)
    async with open_broker(open_apps(environ=studio.environ), timing=timing) as broker:
        # A timeout looks for the result once more, so it too must be out of reach.
        with anyio.fail_after(60):
            reply = await broker.call(tool, {**arguments, "timeout_s": 3600}, Call("test"))
    assert not reply.is_error
    assert app.applied() == [1]
