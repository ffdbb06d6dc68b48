"""The resident script, the Stallion doorbell, and the way from one to the other."""

import http.server
import os
import threading
from contextlib import suppress

import pytest

from bench.harness.studio import until
from motion_broker.base.home import Home
from motion_cavalry.scripts import resident_build, resident_script

SCRIPT = "cavalry_execute_script"


def route(broker):
    [host] = broker.ok("list_hosts").data["hosts"]
    return host["route"]


def titles(cavalry):
    return [window["title"] for window in cavalry.control("windows")]


@pytest.fixture
def broker(studio):
    return studio.local_broker("--app", "cavalry")


@pytest.fixture
def menu_script(studio):
    home = Home(studio.environ)
    home.prepare()
    path = studio.root / "motion-broker.js"
    path.write_text(resident_script(home, f"cavalry:{studio.ports[0]}"), encoding="utf-8")
    return path


def test_the_first_call_works_and_starts_the_resident_script(studio, broker):
    cavalry = studio.cavalry(tick_ms=1000)
    assert broker.ok(SCRIPT, code="6 * 7").text == "42"
    assert route(broker) == "mailbox"
    assert titles(cavalry).count("motion-broker") == 1
    until(lambda: "Calls served: 1" in str(cavalry.control("windows")))


@pytest.mark.parametrize("globals_last", ["true", "false"])
def test_calls_go_on_through_stallion_if_it_does_not_stay_up(studio, broker, globals_last):
    studio.cavalry("--no-resident", "--switch", f"exec_keeps_globals={globals_last}")
    results = [broker.ok(SCRIPT, code=f"{number} + 1") for number in range(4)]
    assert [result.text for result in results] == ["1", "2", "3", "4"]
    assert len({result.data["scene_id"] for result in results}) == 1
    assert route(broker) == "stallion"


def test_one_of_stallions_ticks_serves_many_parallel_calls(studio, broker):
    cavalry = studio.cavalry("--no-resident", tick_ms=1000)
    calls = [broker.start(SCRIPT, code=f"api.create('group', 'g{n}')") for n in range(50)]
    assert {call.result().state for call in calls} == {"completed"}
    # How many fit in a drain depends on the machine; the benchmark has the target of three ticks.
    assert cavalry.control("stats")["by_name"]["WebServer.getNextPost"] <= len(calls) / 2


def test_closing_the_window_hands_over_to_stallion_in_the_same_scene(studio, broker):
    cavalry = studio.cavalry()
    scene_id = broker.ok(SCRIPT, code="1").data["scene_id"]
    until(lambda: "exec" in cavalry.control("stats")["by_name"])
    cavalry.control("close_window", title="motion-broker")
    assert broker.ok(SCRIPT, code="2").data["scene_id"] == scene_id
    assert route(broker) == "stallion"
    assert "motion-broker" not in titles(cavalry)


def test_closing_stallion_leaves_the_resident_script_serving_long_calls(studio, broker):
    cavalry = studio.cavalry()
    broker.ok(SCRIPT, code="1")
    [stallion] = (title for title in titles(cavalry) if title != "motion-broker")
    cavalry.control("close_window", title=stallion)
    long = "for (const end = Date.now() + 2000; Date.now() < end; ); 'done'"
    assert broker.ok(SCRIPT, code=long).text == "done"


def test_the_script_serves_from_the_menu_with_no_stallion(studio, broker, menu_script):
    studio.cavalry("--script", menu_script)
    until(lambda: not broker.call("cavalry_get_scene").is_error)
    assert broker.ok(SCRIPT, code="6 * 7").text == "42"


def test_a_second_copy_notices_the_first(studio, broker, menu_script):
    cavalry = studio.cavalry()
    session = broker.ok(SCRIPT, code="1").data["session"]
    cavalry.control("open_script", path=str(menu_script))
    until(lambda: "Already running" in str(cavalry.control("windows")))
    assert broker.ok(SCRIPT, code="2").data["session"] == session


@pytest.mark.parametrize(
    "options", [(), ("--no-resident",), ("--no-resident", "--switch", "exec_keeps_globals=false")]
)
def test_a_script_that_re_enters_the_event_loop_is_not_overtaken(studio, broker, options):
    studio.cavalry(*options)
    # Long enough for the broker to ring again, which it does for a resident once the beat is late.
    busy_ms = 1000 if "--no-resident" in options else 3000
    slow = f"for (const end = Date.now() + {busy_ms}; Date.now() < end; ) api.processEvents();"
    first = broker.start(SCRIPT, code=f"{slow} api.create('group')", timeout_s=100)
    second = broker.start(SCRIPT, code="api.getCompLayers(false).length", timeout_s=100)

    def has_ended():
        # An old ring counts as lost, which spares the seconds that the broker would wait for it.
        for bell in studio.home.glob("mailbox/hosts/*/bell"):
            with suppress(OSError):
                os.utime(bell, (0, 0))
        return first.future.done()

    until(has_ended)
    assert (first.result().state, second.result().text) == ("completed", "1")


def test_a_window_with_old_code_is_named(studio, broker, menu_script):
    source = menu_script.read_text(encoding="utf-8")
    menu_script.write_text(source.replace(resident_build(), "older"), encoding="utf-8")
    studio.cavalry("--script", menu_script)
    until(lambda: "another version" in broker.ok("list_hosts").text)


def overwrite_unseen(broker):
    """Gives the code of the error for one agent's write over another's."""
    made = {"op": "create", "type": "rectangle", "name": "Box"}
    broker.ok("cavalry_edit", ops=[made], agent="ann")
    for agent, opacity in (("bob", 10), ("ann", 20)):
        faded = {"op": "set", "layer": "Box", "values": {"opacity": opacity}}
        reply = broker.call("cavalry_edit", ops=[faded], agent=agent)
    return reply.error["code"]


def test_a_window_that_does_not_name_callers_refuses_until_it_is_closed(
    studio, broker, menu_script
):
    source = menu_script.read_text(encoding="utf-8")
    menu_script.write_text(source.replace("attempt: entry.attempt,", ""), encoding="utf-8")
    cavalry = studio.cavalry()
    cavalry.control("open_script", path=str(menu_script))
    until(lambda: route(broker) == "mailbox")
    for reply in (broker.call("cavalry_get_scene"), broker.call(SCRIPT, code="1")):
        assert (reply.state, reply.error["code"]) == ("not_started", "WINDOW_OUTDATED")
    cavalry.control("close_window", title="motion-broker")
    assert overwrite_unseen(broker) == "STALE_READ"


def test_such_a_drain_in_stallions_globals_is_replaced_in_the_same_scene(studio, broker):
    studio.cavalry("--no-resident")
    scene_id = broker.ok("cavalry_get_scene").data["scene_id"]
    aged = """
    const [drain] = Object.values(globalThis.motionBrokerDoorbells);
    delete drain.namesCallers;
    drain.perform = () => { throw new Error("an earlier version"); };
    """
    broker.ok(SCRIPT, code=aged)
    assert broker.ok("cavalry_get_scene").data["scene_id"] == scene_id
    assert overwrite_unseen(broker) == "STALE_READ"


def test_reopening_the_same_file_is_another_scene(studio, broker):
    cavalry = studio.cavalry()
    path = (studio.root / "shot.cv").as_posix()
    cavalry.artist(f"api.saveSceneAs({path!r})")
    broker.ok("cavalry_get_scene")
    cavalry.artist(f"api.openScene({path!r}, true)")
    assert broker.call(SCRIPT, code="1").error["code"] == "SCENE_MISMATCH"


def test_another_program_on_the_port_is_named(studio, broker):
    address = ("127.0.0.1", studio.ports[0])
    with http.server.HTTPServer(address, http.server.BaseHTTPRequestHandler) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        result = broker.call(SCRIPT, code="1", timeout_s=600)
        other.shutdown()
    assert (result.error["code"], result.state) == ("BRIDGE_UNAVAILABLE", "not_started")


def test_a_home_with_quotes_and_non_latin_letters_works(studio):
    studio.cavalry("--no-resident")
    home = studio.root / "дом 'агента' ${x}"
    assert studio.local_broker(MOTION_BROKER_HOME=str(home)).ok(SCRIPT, code="6 * 7").text == "42"


def test_a_doorbell_that_outruns_the_resident_script_changes_no_scene_id(studio, broker):
    studio.cavalry(tick_ms=1)
    scene_id = broker.ok("cavalry_get_scene").data["scene_id"]
    until(lambda: route(broker) == "mailbox")
    assert broker.ok(SCRIPT, code="1").data["scene_id"] == scene_id


def test_a_window_opened_mid_call_waits_for_the_doorbell_to_repeat_a_damaged_answer(
    studio, menu_script
):
    cavalry, broker = studio.cavalry("--no-resident"), studio.broker("--app", "cavalry")
    broker.ok(SCRIPT, code="1")
    until(lambda: not list(studio.home.glob("mailbox/hosts/*/marks/*")))
    go = studio.root / "go"
    call = broker.start(SCRIPT, code=f"while (!api.filePathExists({go.as_posix()!r})); 6 * 7")
    until(lambda: list(studio.home.glob("mailbox/hosts/*/marks/*.started")))
    broker.freeze()
    go.touch()
    cavalry.control("open_script", path=str(menu_script))
    [answer] = studio.home.glob("mailbox/results/*.json")
    answer.write_text('{"state": "comp')
    cavalry.artist("api.getFrame()")  # A turn of the app's loop, in which the window may take over.
    broker.thaw()
    assert call.result().text == "42"
    until(lambda: route(broker) == "mailbox")
