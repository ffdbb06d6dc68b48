"""An agent's scene record follows what it saw, so that no edit lands in another scene."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.broker.apps import Cascadeur, Resident, StallionAlone

ROUTES = [Resident, StallionAlone]


def ready(studio, kind, *options):
    app, broker = kind(studio, *options), studio.local_broker()
    app.read(broker)
    return app, broker


def assert_mismatch(call):
    result = call.result()
    assert (result.error["code"], result.state) == ("SCENE_MISMATCH", "not_started")


def in_conversation(broker, meta, tool, arguments):
    return broker.request("tools/call", {"name": tool, "arguments": arguments, "_meta": meta})


@pytest.mark.parametrize("kind", ROUTES)
def test_a_read_that_shows_nothing_of_the_scene_leaves_the_record(studio, kind):
    app, broker = ready(studio, kind)
    app.simulator.artist("api.newScene()")
    scene_id = broker.ok("cavalry_api_search", pattern="create").data["scene_id"]
    assert_mismatch(app.start_edit(broker, 1))
    broker.ok("cavalry_api_search", pattern="create", scene_id=scene_id)
    app.start_edit(broker, 2).result()
    assert app.applied() == [2]


@pytest.mark.parametrize("kind", ROUTES)
def test_the_comp_on_record_is_the_one_that_the_call_used(studio, kind):
    app, broker = ready(studio, kind)
    first = {"comp": "Composition 1"}
    app.simulator.artist("api.create('group', 'Old'); api.setActiveComp(api.createComp('Other'))")
    for tool, arguments in [
        ("cavalry_edit", {"ops": [{"op": "create", "type": "group"}], **first}),
        ("cavalry_get_scene", first),
        ("cavalry_get_values", {"layer": "Old"}),
        ("cavalry_save_scene", {"path": str(studio.root / "shot.cv")}),
    ]:
        broker.ok(tool, **arguments)
        assert_mismatch(app.start_edit(broker, 1))

    app.read(broker)
    broker.ok("cavalry_get_values", layer="Old")
    app.start_edit(broker, 2).result()
    assert app.applied() == [2]


@pytest.mark.parametrize("tool", ["get_fbx_export_status", "get_recovery_status", "ping_cascadeur"])
def test_a_status_read_after_a_tab_switch_leaves_the_record(studio, tool):
    app, broker = ready(studio, Cascadeur, "--scenes", 2)
    app.simulator.artist("sim.switch_tab(next(t for t in sim.tabs() if not t['active'])['path'])")
    broker.ok(tool)
    assert_mismatch(app.start_edit(broker, 1))


@pytest.mark.parametrize("kind", ROUTES)
@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("cavalry_new_scene", {}),
        ("cavalry_new_scene", {"discard": True}),
        ("cavalry_open_scene", {"path": "/no/such/scene.cv"}),
        ("cavalry_restore_checkpoint", {"checkpoint": "none"}),
    ],
)
def test_edits_behind_a_refused_change_of_scene_are_refused_until_a_read(
    studio, kind, tool, arguments
):
    app, broker = kind(studio), studio.local_broker()
    app.simulator.artist("api.create('group', '1')")
    with broker.together():
        broker.start(app.read_tool)
        switch = broker.start(tool, **arguments)
        edit = app.start_edit(broker, 2)
    assert switch.result().state == "not_started"
    assert_mismatch(edit)
    assert tool in edit.result().text
    assert_mismatch(app.start_edit(broker, 3))
    assert app.start_edit(broker, 4, agent="another").result().state == "completed"
    app.read(broker)
    app.start_edit(broker, 5).result()
    assert app.applied() == [1, 4, 5]


@pytest.mark.parametrize("kind", ROUTES)
def test_saving_and_trying_again_pass_and_edits_behind_follow_into_the_new_scene(studio, kind):
    app, broker = ready(studio, kind)
    app.simulator.artist("api.create('group', '1')")
    assert broker.call("cavalry_new_scene").error["code"] == "UNSAVED_CHANGES"
    with broker.together():
        calls = [
            broker.start("cavalry_save_scene", path=str(studio.root / "shot.cv")),
            broker.start("cavalry_new_scene"),
            app.start_edit(broker, 2),
        ]
    assert [call.result().state for call in calls] == ["completed"] * 3
    app.start_edit(broker, 3).result()
    assert app.applied() == [2, 3]


def test_a_refused_open_is_remembered_by_the_next_broker_and_a_named_scene_passes(studio):
    app = Cascadeur(studio)
    scene_id = json.loads(studio.run("call", app.read_tool).stdout)["scene_id"]
    missing = json.dumps({"path": str(studio.root / "missing.casc")})
    assert studio.run("call", "open_scene", missing).returncode != 0
    tool, arguments = app.edit(1)
    assert "SCENE_MISMATCH" in studio.run("call", tool, json.dumps(arguments)).stderr
    studio.run("call", tool, json.dumps(app.edit(2)[1] | {"scene_id": scene_id}))
    assert app.applied() == [2]


@pytest.mark.parametrize("key", ["threadId", "vscode.conversationId"])
def test_conversations_that_share_a_process_are_separate_agents(studio, key):
    app, broker = Resident(studio), studio.local_broker()
    in_conversation(broker, {key: "A"}, app.read_tool, {}).result()
    assert not in_conversation(broker, {key: "B"}, "cavalry_new_scene", {}).result().is_error
    assert_mismatch(in_conversation(broker, {key: "A"}, *app.edit(1)))
    assert_mismatch(in_conversation(studio.local_broker(), {key: "A"}, *app.edit(1)))
    in_conversation(broker, {key: "B"}, *app.edit(2)).result()
    assert app.applied() == [2]


@pytest.mark.parametrize("kind", ROUTES)
@pytest.mark.parametrize("switch", ["exec_keeps_globals=false", "callbacks=deferred"])
def test_a_scene_keeps_its_id_through_our_save_as_and_the_file_left_behind_does_not(
    studio, kind, switch
):
    app, broker = ready(studio, kind, "--switch", switch)
    ids = {app.read(broker).data["scene_id"]}
    for name in ("first.cv", "second.cv"):
        ids.add(broker.ok("cavalry_save_scene", path=str(studio.root / name)).data["scene_id"])
        ids.add(app.read(broker).data["scene_id"])
    assert len(ids) == 1

    app.simulator.artist(
        f"api.openScene({json.dumps((studio.root / 'first.cv').as_posix())}, true)"
    )
    assert_mismatch(app.start_edit(broker, 1))
    assert app.read(broker).data["scene_id"] not in ids


@pytest.mark.parametrize(("kind", "is_same"), [(Resident, True), (StallionAlone, False)])
def test_the_artists_save_as_keeps_the_id_where_callbacks_show_that_nothing_was_loaded(
    studio, kind, is_same
):
    app, broker = ready(studio, kind)
    before = app.read(broker).data["scene_id"]
    app.simulator.artist(f"api.saveSceneAs({json.dumps((studio.root / 'a.cv').as_posix())})")
    assert (app.read(broker).data["scene_id"] == before) is is_same


def test_a_script_that_opens_a_copy_is_in_another_scene_also_with_late_callbacks(studio):
    app, broker = ready(studio, Resident, "--switch", "callbacks=deferred")
    before, copy = app.read(broker).data["scene_id"], json.dumps(str(studio.root / "copy.cv"))
    code = f"api.exportSceneAs({copy}); api.openScene({copy}, true)"
    after = broker.ok("cavalry_execute_script", code=code).data["scene_id"]
    assert before != after == app.read(broker).data["scene_id"]


def test_a_ledger_from_before_this_record_gains_it_and_keeps_its_writes(studio):
    app, earlier = Resident(studio), studio.broker()
    app.start_edit(earlier, 1, request_id="kept").result()
    earlier.close()
    with closing(sqlite3.connect(studio.home / "ledger.sqlite3")) as db:
        db.execute("DROP TABLE switches")
    broker = studio.local_broker()
    assert broker.ok("get_outcome", request_id="kept").data["execution_state"] == "completed"
    assert broker.call("cavalry_new_scene").is_error
    assert_mismatch(app.start_edit(broker, 2))
