"""What the broker adds to the hosts' guard and undo: which edit is meant, and what was heard."""

import shutil

import pytest

from bench.harness.studio import until
from tests.broker.apps import Cascadeur, Resident, StallionAlone
from tests.broker.gate import Gate


class CavalryValue:
    def __init__(self, studio, kind=Resident):
        self.app = kind(studio)
        self.app.simulator.artist("api.create('null', 'Dot')")
        self.read = "cavalry_get_values", {"layer": "Dot"}

    def write(self, x):
        return "cavalry_edit", {"ops": [{"op": "set", "layer": "Dot", "values": {"position.x": x}}]}

    def artist_sets(self, x):
        self.app.simulator.artist(f"api.set('null#1', {{'position.x': {x}}})")

    def now(self):
        return self.app.simulator.artist("api.get('null#1', 'position.x')")


class CascadeurValue:
    def __init__(self, studio):
        self.app = Cascadeur(studio)
        self.write = self.app.edit
        self.read = "get_transform", {"object": "Cube", "frame": 0}
        self.artist_sets(0)

    def artist_sets(self, x):
        self.app.simulator.artist(f"sim.set_value('Cube', 0, 'global_position', [{x}, 0, 0])")

    def now(self):
        return round(self.app.simulator.artist("sim.value('Cube', 0)")[0])


@pytest.fixture(params=[CavalryValue, CascadeurValue])
def value(request, studio):
    return request.param(studio)


def start(broker, call, **more):
    return broker.start(call[0], **call[1], **more)


def ends(broker, call, **more):
    result = start(broker, call, **more).result()
    return result.error["code"] if result.is_error else "completed"


def test_the_default_goes_back_through_the_caller_s_edits_in_both_apps(studio):
    flat, solid, broker = CavalryValue(studio), CascadeurValue(studio), studio.local_broker()
    for value, x in ((flat, 1), (solid, 2), (flat, 3)):
        assert ends(broker, value.write(x), request_id=f"to {x}") == "completed"
    broker.ok("cavalry_save_scene", path=str(studio.root / "shot.cv"))
    broker.ok("cavalry_execute_script", code="api.getFrame()")
    assert broker.call("undo_edit", agent="other").error["code"] == "NOT_UNDOABLE"
    for left in ((1, 2), (1, 0), (0, 0)):
        broker.ok("undo_edit")
        assert (flat.now(), solid.now()) == left
    assert broker.call("undo_edit").error["code"] == "NOT_UNDOABLE"


def test_an_edit_that_cannot_be_undone_is_refused_with_those_that_can(studio, value):
    broker = studio.local_broker()
    for x in (1, 2):
        assert ends(broker, value.write(x), request_id=f"to {x}") == "completed"
    broker.ok("undo_edit", edit="to 2", request_id="back", agent="other")
    for edit, code in (("to 2", "ALREADY_UNDONE"), ("to 3", "OUTCOME_NOT_FOUND")):
        refused = broker.call("undo_edit", edit=edit)
        assert (refused.error["code"], refused.state) == (code, "not_started")
        assert [each["edit"] for each in refused.error["undoable"]] == ["back", "to 1"]
    broker.ok("undo_edit", edit="back")
    assert value.now() == 2
    broker.ok("undo_edit")
    assert value.now() == 1


def test_undos_sent_behind_their_edits_take_one_each(studio, value):
    broker = studio.local_broker()
    with broker.together():
        calls = [start(broker, value.write(x)) for x in (1, 2, 3)]
        calls += [broker.start("undo_edit") for _ in range(2)]
    assert not any(call.result().is_error for call in calls)
    assert value.now() == 1


def test_the_retry_of_an_undo_takes_no_second_edit(studio):
    flat, solid, broker = CavalryValue(studio), CascadeurValue(studio), studio.local_broker()
    assert ends(broker, flat.write(1)) == ends(broker, solid.write(2)) == "completed"
    undo = broker.start("undo_edit")
    undo.result()
    broker.cancel(undo)
    assert broker.ok("undo_edit").data["replayed"]
    assert (flat.now(), solid.now()) == (1, 0)


def test_undoing_an_edit_in_a_scene_is_no_look_at_that_scene(studio):
    value, broker = CavalryValue(studio), studio.local_broker()
    ends(broker, value.read)
    value.app.simulator.artist("api.newScene(); api.create('null', 'Dot')")
    assert ends(broker, value.write(1), agent="other", request_id="theirs") == "completed"
    broker.ok("undo_edit", edit="theirs")
    assert ends(broker, value.write(2)) == "SCENE_MISMATCH"


def test_an_edit_in_a_scene_that_has_gone_is_refused_with_the_way_on(studio):
    value, broker = CavalryValue(studio), studio.local_broker()
    assert ends(broker, value.write(1)) == "completed"
    value.app.simulator.artist("api.newScene()")
    ends(broker, ("cavalry_get_scene", {}))
    refused = broker.call("undo_edit").error
    assert refused["code"] == "SCENE_MISMATCH" and "no longer be undone" in refused["message"]


def test_what_was_seen_outlasts_the_mailbox(studio):
    value, broker = CavalryValue(studio, StallionAlone), studio.local_broker()
    ends(broker, value.read)
    value.artist_sets(7)
    shutil.rmtree(studio.home / "mailbox", ignore_errors=True)
    assert (ends(broker, value.write(1)), value.now()) == ("STALE_READ", 7)


def test_a_script_s_delete_is_refused_with_its_checkpoint(studio):
    value, broker = CavalryValue(studio), studio.local_broker()
    assert ends(broker, value.write(5)) == "completed"
    broker.ok("cavalry_execute_script", code="api.deleteLayer('null#1')")
    refused = broker.call("undo_edit").error
    assert refused["code"] == "NOT_UNDOABLE" and refused["checkpoint"] in refused["message"]
    broker.ok("cavalry_restore_checkpoint", checkpoint=refused["checkpoint"])
    assert value.now() == 5


def test_a_refusal_counts_only_for_calls_that_came_after_it(studio, value):
    broker = studio.local_broker()
    ends(broker, value.read)
    value.artist_sets(7)
    with broker.together():
        calls = [start(broker, call) for call in (value.write(1), value.read, value.write(2))]
    assert [call.result().is_error for call in calls] == [True, False, True]
    assert (ends(broker, value.write(2)), value.now()) == ("completed", 2)


def test_a_reply_that_the_client_dropped_showed_nothing(studio, value):
    broker = studio.local_broker()
    ends(broker, value.read)
    value.artist_sets(7)
    for call in (value.read, value.write(1)):
        dropped = start(broker, call)
        dropped.result()
        broker.cancel(dropped)
    assert [ends(broker, value.write(1)) for _ in range(2)] == ["STALE_READ", "completed"]


@pytest.mark.parametrize("agent", ["named", None])
def test_what_an_agent_saw_outlasts_its_broker(studio, value, agent):
    first = studio.local_broker()
    ends(first, value.read, agent=agent)
    first.close()
    value.artist_sets(7)
    assert ends(studio.local_broker(), value.write(1), agent=agent) == "STALE_READ"


@pytest.mark.parametrize("kind", [Resident, pytest.param(StallionAlone, marks=pytest.mark.slow)])
def test_a_read_whose_broker_was_killed_showed_nothing(studio, kind):
    value, doomed, gate = CavalryValue(studio, kind), studio.broker(), Gate(studio)
    ends(doomed, value.read, agent="reader")
    value.artist_sets(7)
    doomed.start("cavalry_execute_script", code=gate.code, agent="other")
    until(gate.begun.exists)
    start(doomed, value.read, agent="reader")
    until(lambda: any((value.app.mailbox / "inbox").glob("*.read")))
    doomed.kill()
    gate.open()
    assert ends(studio.local_broker(), value.write(1), agent="reader") == "STALE_READ"


def test_get_changes_finds_the_app_or_asks_which(studio):
    flat, solid, broker = CavalryValue(studio), CascadeurValue(studio), studio.local_broker()
    scene_id = flat.app.read(broker, agent="first").data["scene_id"]
    solid.app.read(broker, agent="second")
    assert broker.call("get_changes").error["code"] == "AMBIGUOUS_HOST"
    broker.ok("get_changes", agent="second")
    flat.artist_sets(7)
    solid.artist_sets(7)
    for arguments in ({"agent": "first", "scene_id": scene_id}, {"agent": "second"}):
        [change] = broker.ok("get_changes", **arguments).data["changes"]
        assert change["by"] == "artist"
