"""Order, fair turns, leases and limits, within one broker and across several."""

import json
import re
import subprocess
import time

import pytest

from bench.harness.studio import Studio, until
from motion_broker.hosts.channel import QUEUE_LIMIT
from tests.broker.apps import ANY_APP, EACH_APP, Cascadeur, Resident, StallionAlone
from tests.broker.gate import SCRIPT, Gate
from tests.sampling import sampled


def ready(studio, kind):
    app, broker = kind(studio), studio.local_broker()
    app.read(broker)
    return app, broker, app.read(broker).data["scene_id"]


def wait_until_posted(app, count):
    until(lambda: len(list(app.mailbox.glob("inbox/*.write"))) >= count)


@pytest.mark.parametrize("kind", ANY_APP)
def test_one_agents_calls_run_in_the_order_sent(studio, kind):
    app, broker, _ = ready(studio, kind)
    calls = [app.start_edit(broker, number, timeout_s=600) for number in range(200)]
    assert {call.result().state for call in calls} == {"completed"}
    assert app.applied() == list(range(200))


def test_a_read_sees_the_write_sent_just_before_it(studio):
    app, broker, _ = ready(studio, Cascadeur)
    reads = []
    for number in range(50):
        app.start_edit(broker, number)
        reads.append(broker.start("get_transform", object="Cube", frame=0))
    assert [read.result().data["position"][0] for read in reads] == list(range(50))


@pytest.mark.parametrize("kind", EACH_APP)
@pytest.mark.parametrize("brokers", sampled([1, 2], [2]))
def test_a_flood_delays_another_agent_by_one_edit(studio, kind, brokers):
    app, broker, _ = ready(studio, kind)
    other = studio.local_broker() if brokers == 2 else broker
    app.simulator.freeze()
    flood = [app.start_edit(broker, n, agent="flood", timeout_s=600) for n in range(400)]
    wait_until_posted(app, 64)
    modest = app.start_edit(other, 999, agent="modest", timeout_s=600)
    wait_until_posted(app, 65)
    app.simulator.thaw()
    assert {call.result().state for call in (modest, *flood)} == {"completed"}
    assert app.applied().index(999) <= 1


@pytest.mark.slow
def test_a_full_queue_refuses_that_agent_alone(studio):
    app, broker, _ = ready(studio, Resident)
    app.simulator.freeze()
    queued = [app.start_edit(broker, n, agent="flood", timeout_s=600) for n in range(QUEUE_LIMIT)]
    refused = app.start_edit(broker, -1, agent="flood", timeout_s=600).result()
    assert (refused.error["code"], refused.state) == ("QUEUE_FULL", "not_started")
    assert QUEUE_LIMIT >= 1000 and not any(call.future.done() for call in queued)
    other = app.start_edit(broker, 9999, agent="other", timeout_s=600)
    app.simulator.thaw()
    assert other.result().state == "completed"


def test_the_writes_that_a_killed_broker_never_sent_settle_as_not_started(studio):
    app, broker = StallionAlone(studio), studio.broker()
    app.read(broker)
    app.simulator.freeze()
    for number in range(70):
        app.start_edit(broker, number, request_id=str(number), timeout_s=600)
    broker.ok("get_outcome", request_id="69")
    broker.kill()
    app.simulator.thaw()
    later = studio.local_broker()
    states = [
        later.ok("get_outcome", request_id=str(number), wait_s=60).data["execution_state"]
        for number in range(70)
    ]
    assert states == ["completed"] * 64 + ["not_started"] * 6
    assert app.applied() == list(range(64))


@pytest.mark.parametrize("kind", ANY_APP)
def test_a_lease_keeps_out_other_writers_in_any_broker_but_no_reader(studio, kind):
    app, broker, scene_id = ready(studio, kind)
    other = studio.local_broker()
    broker.ok("lease_scene", scene_id=scene_id, agent="holder", ttl_s=600)
    for refused in (
        app.start_edit(other, 1, agent="rival").result(),
        other.call("lease_scene", scene_id=scene_id, agent="rival"),
        other.call("release_scene", scene_id=scene_id, agent="rival"),
    ):
        assert (refused.error["code"], refused.state) == ("SCENE_LEASED", "not_started")
        assert re.search(r"holder for another [0-9.]+ s", refused.text)
    app.read(other, agent="rival")
    assert app.start_edit(other, 2, agent="holder").result().state == "completed"
    [lease] = (lease for host in other.ok("list_hosts").data["hosts"] for lease in host["leases"])
    assert (lease["agent"], lease["scene_id"]) == ("holder", scene_id)

    assert other.ok("release_scene", scene_id=scene_id, agent="holder").data["released"] is True
    assert app.start_edit(other, 3, agent="rival").result().state == "completed"
    assert app.applied() == [2, 3]


@pytest.mark.parametrize("kind", EACH_APP)
def test_a_holder_paused_past_expiry_cannot_write_into_its_successors_lease(studio, kind):
    app, broker, scene_id = ready(studio, kind)
    successor = studio.local_broker()
    broker.ok("lease_scene", scene_id=scene_id, agent="paused", ttl_s=0.5)
    app.simulator.freeze()
    stale = app.start_edit(broker, 1, agent="paused", timeout_s=600)
    wait_until_posted(app, 1)
    take = {"scene_id": scene_id, "agent": "successor", "ttl_s": 600}
    until(lambda: not successor.call("lease_scene", **take).is_error)
    app.simulator.thaw()
    assert stale.result().error["code"] == "SCENE_LEASED"
    assert app.applied() == []


def test_a_holders_write_renews_its_lease(studio):
    app, broker, scene_id = ready(studio, Resident)

    def expiry():
        [lease] = app.mailbox.glob("leases/*")
        return int(lease.suffix[1:])

    broker.ok("lease_scene", scene_id=scene_id, agent="holder", ttl_s=600)
    granted = expiry()
    app.read(broker, agent="holder")
    app.start_edit(broker, 1, agent="rival").result()
    assert expiry() == granted
    app.start_edit(broker, 2, agent="holder").result()
    assert expiry() > granted


@pytest.mark.parametrize("kind", [Resident, StallionAlone])
def test_a_lease_does_not_run_out_while_its_holders_call_runs(studio, kind, monkeypatch):
    monkeypatch.setattr("motion_broker.hosts.leases._HELD_OPEN_S", 600)  # Outlasts any stall.
    app, broker, scene_id = ready(studio, kind)
    other, gate = studio.local_broker(), Gate(studio, "1")
    broker.ok("lease_scene", scene_id=scene_id, agent="holder", ttl_s=0.05)
    broker.start(SCRIPT, code=gate.code, agent="holder")
    until(gate.begun.exists)
    waiting = app.start_edit(other, 2, agent="rival")
    time.sleep(0.1)
    until(lambda: any(host["leases"] for host in other.ok("list_hosts").data["hosts"]))
    taken = other.call("lease_scene", scene_id=scene_id, agent="rival")
    gate.open()
    assert taken.error["code"] == waiting.result().error["code"] == "SCENE_LEASED"
    assert app.applied() == [1]


@pytest.mark.parametrize("kind", EACH_APP)
@pytest.mark.parametrize("rival_leases", [False, True])
def test_a_holder_that_lost_its_lease_to_another_writer_is_told_once(studio, kind, rival_leases):
    app, broker, scene_id = ready(studio, kind)
    broker.ok("lease_scene", scene_id=scene_id, agent="holder", ttl_s=0.01)
    time.sleep(0.02)
    assert app.start_edit(broker, 1, agent="holder").result().state == "completed"

    if rival_leases:
        broker.ok("lease_scene", scene_id=scene_id, agent="rival")
    assert app.start_edit(broker, 2, agent="rival").result().state == "completed"
    broker.ok("release_scene", scene_id=scene_id, agent="rival")

    told = app.start_edit(studio.local_broker(), 3, agent="holder").result()
    assert (told.error["code"], told.state) == ("LEASE_LOST", "not_started")
    assert told.error["writer"] == "rival"
    assert app.start_edit(broker, 4, agent="holder").result().state == "completed"
    assert app.applied() == [1, 2, 4]


def test_a_lease_follows_its_holder_through_a_save_as_and_into_a_new_scene(studio):
    app, broker, scene_id = ready(studio, Resident)
    broker.ok("lease_scene", scene_id=scene_id, agent="holder", ttl_s=600)
    saved = broker.ok("cavalry_save_scene", path=str(studio.root / "shot.cv"), agent="holder")
    assert saved.data["scene_id"] == scene_id
    assert app.start_edit(broker, 1, agent="rival").result().error["code"] == "SCENE_LEASED"
    assert broker.ok("cavalry_new_scene", agent="holder").data["scene_id"] != scene_id
    app.read(broker, agent="rival")
    assert app.start_edit(broker, 1, agent="rival").result().error["code"] == "SCENE_LEASED"


def test_a_lease_covers_one_tab(studio):
    app, broker = Cascadeur(studio, "--scenes", 2), studio.local_broker("--app", "cascadeur")
    leased, free = (s["scene_id"] for s in broker.ok("list_hosts").data["hosts"][0]["scenes"])
    broker.ok("lease_scene", scene_id=leased, agent="holder")
    assert app.start_edit(broker, 1, scene_id=leased).result().error["code"] == "SCENE_LEASED"
    assert app.start_edit(broker, 2, scene_id=free).result().state == "completed"
    unknown = broker.call("lease_scene", scene_id="0" * 32, agent="holder")
    assert unknown.error["code"] == "SCENE_MISMATCH"


def test_outcomes_say_who_changed_what(tmp_path):
    with Studio(tmp_path, cavalry_ports=2) as studio:
        one, two = (Resident(studio, port=port) for port in studio.ports)
        broker = studio.local_broker()
        assert broker.call(one.read_tool).error["code"] == "AMBIGUOUS_HOST"
        scenes = [app.read(broker, host=app.host).data["scene_id"] for app in (one, two)]
        for number, (agent, scene_id) in enumerate(
            [("a", scenes[0]), ("b", scenes[0]), ("a", scenes[1])]
        ):
            one.start_edit(
                broker, number, agent=agent, scene_id=scene_id, request_id=str(number)
            ).result()
        assert (one.applied(), two.applied()) == ([0, 1], [2])

        def listed(**filters):
            return [o["request_id"] for o in broker.ok("get_outcome", **filters).data["outcomes"]]

        assert listed() == ["2", "1", "0"]
        assert listed(agent="a") == ["2", "0"]
        assert listed(scene_id=scenes[0]) == ["1", "0"]
        assert listed(host=two.host) == ["2"]
        shown = studio.run("outcomes", "--scene", scenes[0], "--agent", "b").stdout
        [outcome] = json.loads(shown)["outcomes"]
        assert "api.create('group', '1')" in outcome["arguments"]


def test_a_scenes_whole_history_comes_in_pages_also_after_a_save_as(studio):
    app, broker, scene_id = ready(studio, Resident)
    for call in [app.start_edit(broker, n, request_id=str(n)) for n in range(150)]:
        call.result()
    broker.ok("cavalry_save_scene", path=str(studio.root / "shot.cv"), request_id="save")
    app.simulator.freeze()
    for name in "abc":
        app.start_edit(broker, 0, request_id=name, timeout_s=600)

    for limit in (2, 200):
        listed, page = [], {"more": True}
        while page["more"]:
            cursor = {"cursor": page["next_cursor"]} if listed else {}
            page = broker.ok("get_outcome", scene_id=scene_id, limit=limit, **cursor).data
            listed += [outcome["request_id"] for outcome in page["outcomes"]]
        assert listed == [*"cba", "save", *map(str, reversed(range(150)))]


def test_hosts_watch_follows_queues_leases_and_unsettled_writes(studio):
    app, broker, scene_id = ready(studio, Cascadeur)
    command = [*studio.command, "hosts", "--watch"]
    with subprocess.Popen(command, env=studio.environ, stdout=subprocess.PIPE) as watch:
        try:
            views = (json.loads(line) for line in watch.stdout)
            assert next(views)["unsettled"] == []
            broker.ok("lease_scene", scene_id=scene_id, agent="holder")
            app.simulator.freeze()
            app.start_edit(broker, 1, agent="holder", request_id="waiting", timeout_s=600)
            until(lambda: next(views)["unsettled"])
            view = next(views)
        finally:
            watch.kill()
    [host] = (host for host in view["hosts"] if host["name"] == app.host)
    assert (host["state"], host["queued"], host["leases"][0]["agent"]) == ("busy", 1, "holder")
    assert view["unsettled"][0]["request_id"] == "waiting"
