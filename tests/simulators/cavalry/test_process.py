"""The process, Stallion, script windows, timers, files and the control channel."""

import json
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from bench.harness.studio import until

RESIDENT = """
var beats = 0, label = new ui.Label('idle');
var timer = new api.Timer({onTimeout() { label.setText(++beats > 2 ? 'beating' : 'idle') }});
timer.setInterval(1); timer.start();
ui.addCallbackObject({onSceneChanged() { console.log('scene changed') }});
ui.onClose = () => console.log('closed');
ui.setTitle('Resident'); ui.add(label); ui.show();
console.log('top level ' + typeof leaked);
"""


def titles(sim):
    return [window["title"] for window in sim.do("windows")]


def test_posts_are_acknowledged_on_queueing_and_run_oldest_first(start):
    sim = start(background="stalls")
    assert sim.ready == f"ready cavalry 127.0.0.1:{sim.port}\n"
    for code in ("console.log('a')", "throw 'b'", "console.log('c')"):
        assert sim.script(code) == (200, "Success")
    assert sim.log() == []
    sim.switch(background="runs")
    sim.logs("c")
    assert sim.log() == ["a", "b", "Stallion: the script failed", "c"]


def test_a_burst_of_posts_all_run(sim):
    with ThreadPoolExecutor(50) as pool:
        list(pool.map(sim.script, ["api.create('null')"] * 50))
    until(lambda: sim.js("api.getCompLayers(true).length") == 51)


def test_other_post_types_store_their_code(sim):
    assert sim.http("POST", "/post", "not json") == (200, "Success")
    sim.post(type="javaScript", code="1 + 1")
    until(lambda: sim.js("api.get('javaScript#1', 'expression')") == "1 + 1")
    assert "Stallion: the post is not JSON" in sim.log()


@pytest.mark.parametrize(("keeps", "seen"), [(True, "number"), (False, "undefined")])
def test_globals_between_posts(start, keeps, seen):
    sim = start(exec_keeps_globals=keeps)
    sim.script("globalThis.kept = 1")
    sim.script("console.log(typeof kept)")
    assert until(sim.log) == [seen]


def test_a_script_started_by_path_has_its_own_scope_window_and_timers(start):
    sim = start()
    sim.script("globalThis.leaked = 1")
    sim.post(path=sim.file("resident.js", RESIDENT))
    until(lambda: {"title": "Resident", "labels": ["beating"]} in sim.do("windows"))
    sim.js("api.newScene()")
    sim.do("close_window", title="Resident")
    sim.js("api.newScene()")
    assert sim.log() == ["top level undefined", "scene changed", "closed"]
    assert titles(sim) == ["Stallion"]


def test_without_residence_only_the_top_level_runs(start):
    sim = start("--no-resident")
    sim.post(path=sim.file("resident.js", RESIDENT))
    sim.logs("top level undefined")
    sim.js("api.newScene()")
    assert sim.log() == ["top level undefined"]
    assert titles(sim) == ["Stallion"]
    assert "Label.setText" not in str(sim.do("stats"))


@pytest.mark.parametrize(("second_copy", "copies"), [(True, 2), (False, 1)])
def test_opening_a_script_twice(start, second_copy, copies):
    sim = start(second_copy=second_copy)
    for _ in range(2):
        sim.do("open_script", path=sim.file("resident.js", RESIDENT))
    assert titles(sim).count("Resident") == copies


def test_a_script_in_place_of_stallion_is_moved_to_the_given_port(start, tmp_path):
    source = "var s = new api.WebServer(); s.listen('127.0.0.1', 8080); s.setResultForGet('hi')"
    (tmp_path / "own.js").write_text(source)
    sim = start("--script", str(tmp_path / "own.js"))
    assert sim.port != 8080
    assert sim.http("GET", "/get") == (200, "hi")


def test_an_exception_in_a_callback_raises_a_dialog(start):
    sim = start()
    sim.js(
        "var t = new api.Timer({onTimeout() { throw 'oops' }}); t.setRepeating(false); t.start()"
    )
    assert [(d["kind"], d["text"]) for d in until(lambda: sim.do("dialogs"))] == [("error", "oops")]
    assert sim.js("t.isActive()") is False


@pytest.mark.parametrize(("mode", "during"), [("immediate", True), ("deferred", False)])
def test_callbacks_fire_for_internal_nodes_too(start, mode, during):
    sim = start(callbacks=mode)
    sim.js("var seen = []; ui.addCallbackObject({onLayerAdded: (id) => seen.push(id)})")
    assert sim.js("api.create('basicShape'); seen.length > 0") is during
    assert set(sim.js("seen")) >= {"basicShape#1", "polygonShape#1", "colorMaterial#1"}


def test_files(sim):
    text = 'a"\\\r\n\0é😀'
    assert sim.js(f"""
        var d = api.getHomeFolder() + '/a/b', f = d + '/x';
        [api.writeToFile(f, ''), api.makeFolder(d), api.writeToFile(f, 'one'),
         api.writeToFile(f, 'two'), api.writeToFile(f, {json.dumps(text)} + '\\ud800', true),
         api.readFromFile(f), api.listDirectoryPaths(d), api.deleteFilePath(d),
         api.deleteFilePath(f), api.readFromFile(f), api.filePathExists(f)]
    """) == [
        *(False, True, True, False, True),
        text + "\ufffd",
        [(sim.home / "a/b/x").as_posix()],
        *(False, True, "", False),
    ]


def test_calls_are_counted_but_not_the_artists(start):
    sim = start("--layers", "10000")
    before = sim.do("stats")["native_calls"]
    assert sim.js("api.getCompLayers(true).length") == 10_000
    assert sim.do("stats")["native_calls"] == before
    sim.script("api.getFrame(); api.getFrame(); console.log('done')")
    sim.logs("done")
    assert sim.do("stats")["by_name"]["getFrame"] == 2


@pytest.mark.parametrize(("mode", "names"), [("throw", ["a"]), ("ignore", ["c", "a"])])
def test_an_injected_failure_hits_the_nth_edit(start, mode, names):
    sim = start()
    sim.do("fail_native", nth=2, mode=mode)
    sim.script(
        "try { for (const n of 'abc') api.create('null', n) } finally { console.log('end') }"
    )
    sim.logs("end")
    assert sim.js("api.getCompLayers(true).map((id) => api.getNiceName(id))") == names


def test_bad_control_lines_are_answered(sim):
    assert "unknown op" in sim.ask("nothing")["error"]
    assert "code" in sim.ask("eval")["error"]
    assert "nonsense" in sim.ask("switch", name="nonsense", value=1)["error"]
    assert sim.ask("eval", code="(")["error"].startswith("SyntaxError")


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT, None])
def test_an_endless_script_does_not_keep_the_process(start, stop):
    sim = start()
    sim.script("api.writeToFile(api.getHomeFolder() + '/spinning', ''); for (;;);")
    until((sim.home / "spinning").exists)
    if stop:
        sim.process.send_signal(stop)
    else:
        sim.process.stdin.close()
    assert sim.process.wait(30) == -(stop or 0)


def test_a_taken_port_is_a_clear_failure(studio):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        run = studio.run("sim", "cavalry", "--port", str(taken.getsockname()[1]))
    assert (run.returncode, run.stdout) == (1, "")
    assert "the port is taken" in run.stderr


def test_a_callback_that_is_added_midway_hears_the_next_call(start):
    sim = start()
    heard = sim.js("""var heard = [], callbacks = {}; ui.addCallbackObject(callbacks);
        api.create('null'); callbacks.onLayerAdded = (id) => heard.push(id);
        api.create('null'); heard""")
    assert heard == ["null#2"]


@pytest.mark.parametrize("name", ["", "!", "'", "true", "a\0b", "é😀"])
def test_a_text_comes_back_from_a_call_as_it_is(sim, name):
    assert sim.js(f"api.rename(box, {json.dumps(name)}); api.getNiceName(box)") == name
