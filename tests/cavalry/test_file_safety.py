"""No scene or render is lost or half-written: other people's saves, full disks and crashes."""

import json
import sys
from pathlib import Path

import psutil
import pytest
from PIL import Image

from bench.harness.studio import until
from tests.cavalry.test_render import RENDER, SLIDE, listing

OPEN, SAVE = "cavalry_open_scene", "cavalry_save_scene"
ROUTES = pytest.mark.parametrize(
    "route", [[], pytest.param(["--no-resident"], marks=pytest.mark.slow)]
)


def create(name):
    return f"api.create('group', '{name}');"


@pytest.fixture
def shot(desk, tmp_path):
    """The open scene's file, which holds the layer Logo."""
    desk.script(create("Logo"))
    desk.ok(SAVE, path=str(tmp_path / "shot.cv"))
    yield tmp_path / "shot.cv"
    desk.cavalry.control("limit_disk")


def colleague_saves(path):
    theirs = path.read_text().replace('"Logo"', '"Their logo"')
    path.write_text(theirs)
    return theirs


@pytest.mark.parametrize(
    "history",
    [
        "colleague",
        "agent colleague",
        "colleague agent",
        "artist colleague",
        "reopen agent colleague",
    ],
)
def test_someone_elses_save_is_replaced_only_when_asked_and_then_kept(desk, shot, history):
    for step in history.split():
        if step == "colleague":
            theirs = colleague_saves(shot)
        elif step == "reopen":
            desk.artist(f"api.saveSceneAs({json.dumps(str(shot := shot.with_stem('other')))})")
            desk.ok("cavalry_get_scene")
        else:
            (desk.script if step == "agent" else desk.artist)(create("More"))
    for arguments in ({}, {"path": str(shot)}):
        assert desk.refused(SAVE, **arguments)["code"] == "FILE_CHANGED"
    assert shot.read_text() == theirs
    saved = desk.ok(SAVE, overwrite=True).data
    assert Path(saved["kept_copy"]).read_text() == theirs and saved["kept_copy"] in saved["note"]
    assert '"Logo"' in shot.read_text() and saved["next_save_goes_to"] == shot.as_posix()
    assert "kept_copy" not in desk.ok(SAVE).data


def test_a_script_s_save_loses_no_file_either(desk, shot):
    def saves(call):
        result = desk.ok("cavalry_execute_script", code=f"{create('More')} {call}")
        return " ".join(block["text"] for block in result.raw["content"])

    assert saves("api.saveScene()").startswith("true") and '"More"' in shot.read_text()
    whole = shot.read_text()
    desk.cavalry.control("limit_disk", folder=str(shot.parent), free=len(whole) + 10)
    assert saves("api.saveScene()").startswith("false") and shot.read_text() == whole
    desk.cavalry.control("limit_disk")
    theirs = colleague_saves(shot)
    for call in ("api.saveScene()", f"api.saveSceneAs({json.dumps(shot.as_posix())})"):
        assert "Someone else has changed" in saves(call) and shot.read_text() == theirs


@pytest.mark.parametrize("afterwards", ["", create("Later")])
def test_the_artists_own_save_is_no_such_change(desk, shot, afterwards):
    desk.script(
        "api.keyframe('group#1', 0, {rotation: 0}); api.keyframe('group#1', 9, {rotation: 9})"
    )
    desk.artist(f"{create('Mine')} api.setFrame(3); api.saveScene(); api.setFrame(6); {afterwards}")
    assert "kept_copy" not in desk.ok(SAVE).data
    assert listing(shot.parent) == ["shot.cv"]


def test_a_save_that_may_be_anyones_is_kept_and_named(desk, shot):
    desk.artist("api.rename('group#1', 'One'); api.saveScene(); api.rename('group#1', 'Two')")
    saved = desk.ok(SAVE).data
    assert '"One"' in Path(saved["kept_copy"]).read_text() and '"Two"' in shot.read_text()
    assert "cannot be told" in saved["note"]


@pytest.mark.parametrize("room_for", [0.5, 1.01])
def test_a_save_that_runs_out_of_room_leaves_the_old_file(desk, shot, room_for):
    old = shot.read_bytes()
    desk.script(create("More") * 9)
    desk.cavalry.control("limit_disk", folder=str(shot.parent), free=int(len(old) * room_for))
    for arguments in ({}, {"path": str(shot.with_stem("new"))}):
        failed = desk.call(SAVE, **arguments)
        assert failed.error["code"] == "SAVE_FAILED"
        assert failed.state in ("not_started", "rolled_back")
    assert (listing(shot.parent), shot.read_bytes()) == (["shot.cv"], old)
    desk.cavalry.control("limit_disk")
    assert "kept_copy" not in desk.ok(SAVE).data


def test_room_for_one_copy_is_enough_to_save_and_to_render(desk, shot):
    desk.prepare(SLIDE)
    film = shot.with_suffix(".mp4")
    film.write_text("old")
    scene = desk.ok(SAVE, path=str(shot.with_stem("sized"))).data["bytes"]
    desk.cavalry.control("limit_disk", folder=str(shot.parent), free=scene + 99)
    desk.ok(SAVE)
    desk.cavalry.control("limit_disk")
    size = desk.ok(RENDER, path=str(film.with_stem("sized"))).data["bytes"]
    desk.cavalry.control("limit_disk", folder=str(shot.parent), free=size - 1)
    failed = desk.call(RENDER, path=str(film), overwrite=True)
    assert (failed.state, film.read_text()) == ("rolled_back", "old")
    desk.cavalry.control("limit_disk", folder=str(shot.parent), free=size + 99)
    desk.ok(RENDER, path=str(film), overwrite=True)
    assert film.stat().st_size == size
    assert listing(shot.parent) == ["shot.cv", "shot.mp4", "sized.cv", "sized.mp4"]


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's file size")
@ROUTES
def test_a_render_that_is_cut_short_replaces_nothing(open_desk, tmp_path, route):
    desk, folder = open_desk(*route), tmp_path / "out"
    desk.script(SLIDE + "api.set(api.getActiveComp(), {resolution: [900, 900]})")
    process = psutil.Process(desk.cavalry.process.pid)
    for name in ("a.mp4", "a.gif", "a.png"):
        call = {"path": str(folder / name), "end": 0, "overwrite": True}
        process.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY,) * 2)
        size = desk.ok(RENDER, **call).data["bytes"]
        before = {path: path.read_bytes() for path in folder.iterdir()}
        process.rlimit(psutil.RLIMIT_FSIZE, (size - 1, psutil.RLIM_INFINITY))
        failed = desk.call(RENDER, **call)
        assert (failed.state, failed.error["code"]) == ("rolled_back", "RENDER_FAILED")
        assert {path: path.read_bytes() for path in folder.iterdir()} == before


@ROUTES
def test_a_crash_in_a_save_leaves_the_old_file(open_desk, tmp_path, route):
    desk, path = open_desk(*route), tmp_path / "work" / "shot.cv"
    desk.ok(SAVE, path=str(path))
    old = path.read_bytes()
    desk.script(create("More"))
    desk.cavalry.control("limit_disk", folder=str(path.parent), crash_in="shot.cv")
    lost = desk.call(SAVE)
    assert lost.state == "outcome_unknown" and "is as it was" in lost.text
    assert (listing(path.parent), path.read_bytes()) == (["shot.cv"], old)


@ROUTES
def test_a_crash_in_a_render_names_what_it_left(open_desk, tmp_path, route):
    desk, path = open_desk(*route), tmp_path / "out" / "film.gif"
    desk.script(SLIDE)
    path.parent.mkdir()
    path.write_text("approved cut")
    desk.cavalry.control("limit_disk", folder=str(path.parent), crash_in="*.gif")
    lost = desk.call(RENDER, path=str(path), overwrite=True)
    [leftover] = set(path.parent.iterdir()) - {path}
    assert leftover.as_posix() in lost.text and path.read_text() == "approved cut"


@pytest.mark.parametrize("is_taken", [False, pytest.param(True, marks=pytest.mark.slow)])
@ROUTES
def test_another_broker_finishes_a_render(open_desk, studio, tmp_path, route, is_taken):
    desk, folder = open_desk(*route, "--switch", "render_frame_ms=50"), tmp_path / "out"
    desk.prepare(SLIDE)
    doomed = studio.broker("--app", "cavalry")
    doomed.start(RENDER, path=str(folder / "film.gif"), request_id="film")
    until(folder.exists)
    doomed.kill()
    if is_taken:
        (folder / "film.gif").write_text("someone's")
    outcome = desk.ok("get_outcome", request_id="film", wait_s=60).data
    if is_taken:
        assert (outcome["execution_state"], outcome["error"]["code"]) == ("failed", "FILE_CHANGED")
        assert (folder / "film.gif").read_text() == "someone's"
        [film] = folder.glob("*/*.gif")
        assert film.parent.as_posix() in outcome["error"]["message"]
    else:
        assert outcome["execution_state"] == "completed" and "staged" not in outcome["result"]
        [film] = folder.iterdir()
    with Image.open(film) as gif:
        assert gif.n_frames == 9


def test_a_call_sent_behind_a_render_finds_its_file(desk, tmp_path):
    desk.prepare(SLIDE)
    with desk.broker.together():
        desk.broker.start(RENDER, path=str(tmp_path / "a.png"), end=0)
        imported = desk.broker.start("cavalry_import", path=str(tmp_path / "a.00000.png"))
    assert imported.result().state == "completed"


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:-9],
        pytest.param(lambda _: '{"nodes": [{"nodeId": 1}]}', marks=pytest.mark.slow),
    ],
)
def test_opening_the_open_scenes_damaged_file_fails(desk, shot, damage):
    shot.write_text(damage(shot.read_text()))
    failed = desk.call(OPEN, path=str(shot))
    assert (failed.state, failed.error["code"]) == ("rolled_back", "OPEN_FAILED")
    assert desk.names() == ["Logo"]


def unheard(desk, tool, **arguments):
    """The call completes, but its caller drops the reply."""
    pending = desk.broker.start(tool, **arguments)
    result = pending.result()
    desk.broker.cancel(pending)
    assert result.state == "completed"
    return result.data


@pytest.mark.parametrize("changer", ["nobody", "agent", "rival", "artist"])
def test_a_timed_out_render_is_replayed_only_for_the_same_scene(desk, tmp_path, changer):
    desk.prepare(SLIDE)
    desk.switch("render_frame_ms", 100)
    call = {"path": str(tmp_path / "a.gif")}
    while (first := desk.call(RENDER, **call, timeout_s=0.4)).state == "not_started":
        assert first.error["code"] == "BRIDGE_TIMEOUT"
    desk.ok("get_outcome", request_id=first.error["request_id"], wait_s=60, agent="onlooker")
    desk.switch("render_frame_ms", 0)
    recolour = "api.set('basicShape#1', {'material.materialColor': '#0000ff'})"
    desk.artist(recolour if changer == "artist" else "api.setFrame(2)")
    if changer in ("agent", "rival"):
        name = {"agent": "rival"} if changer == "rival" else {}
        desk.ok("cavalry_execute_script", code=recolour, **name)
    assert desk.ok(RENDER, **call).data.get("replayed", False) == (changer == "nobody")
    with Image.open(tmp_path / "a.gif") as gif:
        colour = gif.convert("RGB").getpixel((100, 20))
    assert colour == ((255, 0, 0) if changer == "nobody" else (0, 0, 255))


def test_a_render_that_runs_again_replaces_only_its_own_output(desk, tmp_path):
    desk.prepare(SLIDE)
    call = {"path": str(tmp_path / "a.png"), "end": 1}
    unheard(desk, RENDER, **call)
    desk.artist(create("More"))
    files = unheard(desk, RENDER, **call)["files"]
    desk.artist(create("More"))
    Path(files[0]).write_text("retouched")
    assert desk.refused(RENDER, **call)["code"] == "FILE_EXISTS"


def test_a_retried_save_is_replayed_only_for_the_same_scene(desk, shot):
    unheard(desk, SAVE)
    assert unheard(desk, SAVE)["replayed"]
    desk.artist(create("Since"))
    assert "replayed" not in desk.ok(SAVE).data and '"Since"' in shot.read_text()


def test_a_moved_playhead_is_not_someone_elses_save(desk, shot):
    desk.artist(
        "for (const attr of ['position.x', 'pivot.x'])"
        "  for (const frame of [0, 9]) api.keyframe('group#1', frame, {[attr]: frame});"
        "api.saveScene(); api.setFrame(5)"
    )
    desk.script(create("More"))
    desk.ok(SAVE)


@pytest.mark.parametrize(
    ("written", "is_whole"),
    [
        ("text.slice(0, -1)", False),
        ("text.slice(0, text.lastIndexOf('}', text.length - 2) + 1)", False),
        ("JSON.stringify({...JSON.parse(text), zoom: 1}, null, 4)", True),
    ],
)
def test_a_save_that_cavalry_calls_good_must_have_its_end(studio, tmp_path, written, is_whole):
    studio.cavalry()
    broker, path = studio.local_broker("--app", "cavalry"), tmp_path / "shot.cv"
    broker.ok(SAVE, path=str(path))
    old = path.read_text()
    rewrite = f"const text = api.readFromFile(path); return api.writeToFile(path, {written}, true)"
    swap = f"const save = api.saveSceneAs; api.saveSceneAs = (path) => {{ save(path); {rewrite} }}"
    # `api` is put back when a script ends, so the swap comes after that.
    later = f"Promise.resolve().then(() => {{ {swap} }}); 0"
    broker.ok("cavalry_execute_script", code=create("Logo") + later)
    result = broker.call(SAVE)
    assert (result.is_error, path.read_text() == old) == (not is_whole, not is_whole), result.text
