import json
import shutil
import sys
import time
from pathlib import Path

import psutil
import pytest

LIST, TAKE = "cavalry_list_checkpoints", "cavalry_take_checkpoint"
RESTORE, SAVE = "cavalry_restore_checkpoint", "cavalry_save_scene"
SCRIPT = "cavalry_execute_script"


@pytest.fixture
def folder(desk):
    folder = desk.studio.home / "checkpoints"
    shutil.rmtree(folder, ignore_errors=True)
    return folder


def kept(desk, **filters):
    return desk.ok(LIST, **filters).data["checkpoints"]


def add(desk, name):
    return desk.script(f"api.create('group', '{name}')").data


def plant(folder, age_s, scene, size=10):
    """A checkpoint as docs/cavalry.md describes it. Its bytes take no room on disk."""
    folder.mkdir(exist_ok=True)
    path = folder / f"{int((time.time() - age_s) * 1000)}-{scene:012x}.cv"
    with path.open("wb") as file:
        file.truncate(size)
    note = {"format": 1, "reason": "interval", "scene_path": "/a/old.cv", "size_kb": size / 1024}
    path.with_suffix(".json").write_text(json.dumps(note))
    return path


def test_first_writes_and_deletes_get_one_and_other_calls_do_not(desk, folder):
    desk.prepare("api.create('group', 'Artist')")
    desk.ok("cavalry_render_frame", scale=0.1)
    desk.refused(SCRIPT, code="syntax error")
    assert kept(desk) == []
    first = add(desk, "One")["checkpoint"]
    exports = desk.native_calls()["exportSceneAs"]
    assert "checkpoint" not in add(desk, "Two")
    assert desk.native_calls()["exportSceneAs"] == exports
    last = desk.script("api.deleteLayer('group#1')").data["checkpoint"]
    assert [one["checkpoint"] for one in kept(desk)] == [last, first]
    assert desk.artist("[api.getSceneFilePath(), api.sceneHasUnsavedChanges()]") == ["", True]

    desk.ok(RESTORE, checkpoint=last)
    assert desk.names() == ["Artist", "One", "Two"]
    restored = Path(desk.ok(RESTORE, checkpoint=first).data["path"])
    assert desk.names() == ["Artist"]
    assert restored.parent == desk.studio.home / "restored"


def test_a_write_after_the_interval_gets_another(open_desk):
    desk = open_desk("--no-resident", "--switch", "exec_keeps_globals=false")
    add(desk, "One")
    for path in (desk.studio.home / "checkpoints").iterdir():
        path.rename(path.with_name(f"{int(path.name[:13]) - 121_000}{path.name[13:]}"))
    add(desk, "Two")
    add(desk, "Three")
    assert [one["reason"] for one in kept(desk)] == ["interval", "first write"]


def test_a_restore_opens_a_new_file_and_can_itself_be_undone(desk, folder, tmp_path):
    original = tmp_path / "shot.cv"
    add(desk, "Good")
    desk.ok(SAVE, path=str(original))
    good = desk.ok(TAKE, label='before the "big" idea').data["checkpoint"]
    add(desk, "Bad")
    desk.ok(SAVE)
    saved = original.read_bytes()
    assert [one["reason"] for one in kept(desk, scene="SHOT")] == ['before the "big" idea']

    back = desk.ok(RESTORE, checkpoint=good).data
    assert desk.names() == ["Good"]
    assert back["path"] == (tmp_path / "shot.restored-1.cv").as_posix()
    assert all(part in back["note"] for part in (back["path"], original.as_posix(), "never pruned"))
    assert add(desk, "Better")["scene_id"] == back["scene_id"]
    desk.ok(SAVE)
    assert original.read_bytes() == saved

    again = desk.ok(RESTORE, checkpoint=back["previous_checkpoint"]).data
    assert (desk.names(), Path(again["path"]).name) == (["Bad", "Good"], "shot.restored-2.cv")
    last = desk.ok(RESTORE, checkpoint=again["previous_checkpoint"]).data
    assert (desk.names(), Path(last["path"]).name) == (["Better", "Good"], "shot.restored-3.cv")


def test_a_restore_works_when_the_originals_folder_has_gone(desk, folder, tmp_path):
    add(desk, "Kept")
    desk.ok(SAVE, path=str(tmp_path / "usb" / "shot.cv"))
    checkpoint = desk.ok(TAKE).data["checkpoint"]
    shutil.rmtree(tmp_path / "usb")
    assert Path(desk.ok(RESTORE, checkpoint=checkpoint).data["path"]).parent.name == "restored"
    assert desk.names() == ["Kept"]


def test_a_missing_damaged_or_newer_checkpoint_is_refused(desk, folder):
    add(desk, "Here")
    [one] = kept(desk)
    path, note = Path(one["path"]), Path(one["path"]).with_suffix(".json")
    assert desk.refused(RESTORE, checkpoint=path.stem[:-1])["candidates"] == [path.stem]
    assert desk.refused("cavalry_open_scene", path=str(path))["code"] == "UNSAFE_PATH"
    path.write_bytes(path.read_bytes()[:-9])
    assert desk.refused(RESTORE, checkpoint=path.stem)["code"] == "CHECKPOINT_DAMAGED"
    note.write_text('{"format": 2}')
    assert desk.refused(RESTORE, checkpoint=path.stem)["code"] == "CHECKPOINT_TOO_NEW"
    assert desk.names() == ["Here"]


def test_a_scene_keeps_its_first_and_its_newest(desk, folder):
    taken = [desk.ok(TAKE).data["checkpoint"] for _ in range(23)]
    assert [one["checkpoint"] for one in kept(desk)] == [*taken[:3:-1], taken[0]]
    desk.ok(RESTORE, checkpoint=taken[4])  # The next to be pruned.
    assert len(list(folder.iterdir())) == 40


def test_the_count_is_bounded_over_all_scenes_and_other_files_stay(desk, folder):
    planted = [plant(folder, 1000 + scene, scene) for scene in range(210)]
    unfinished = plant(folder, 5000, 999)
    unfinished.with_suffix(".json").unlink()
    (folder / "mine.cv").touch()
    add(desk, "One")
    assert [path.exists() for path in planted] == [True] * 199 + [False] * 11
    assert not unfinished.exists() and (folder / "mine.cv").exists()
    page = desk.ok(LIST).data
    assert page["total"] == 200
    following = kept(desk, offset=page["next_offset"])[0]
    assert following["checkpoint"] == planted[page["next_offset"] - 1].stem


@pytest.mark.skipif(sys.platform == "win32", reason="needs sparse files")
def test_the_bytes_are_bounded_and_a_scenes_middle_checkpoints_go_first(desk, folder):
    ages_and_scenes = [(900, 1), (800, 2), (700, 2), (600, 2)]
    planted = [plant(folder, age, scene, 600 * 2**20) for age, scene in ages_and_scenes]
    add(desk, "One")
    assert [path.exists() for path in planted] == [True, True, False, True]


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's file size")
def test_a_full_disk_stops_the_write_and_harms_no_file(open_desk, tmp_path):
    desk, path = open_desk("--layers", 200), tmp_path / "work" / "shot.cv"
    desk.ok(SAVE, path=str(path))
    add(desk, "One")
    saved, [checkpoint] = path.read_bytes(), kept(desk)
    process = psutil.Process(desk.cavalry.process.pid)
    limits = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (8192, limits[1]))

    assert desk.refused(SCRIPT, code="api.deleteLayer('group#1')")["code"] == "CHECKPOINT_FAILED"
    assert desk.refused("cavalry_new_scene", discard_unsaved=True)["code"] == "CHECKPOINT_FAILED"
    assert desk.refused(RESTORE, checkpoint=checkpoint["checkpoint"])["code"] == "FILESYSTEM_ERROR"
    assert desk.refused(SAVE)["code"] == "SAVE_FAILED"
    assert desk.call(SAVE, path=str(path.with_name("copy.cv"))).error["code"] == "SAVE_FAILED"
    assert "One" in desk.names()
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], saved)
    assert len(list(Path(checkpoint["path"]).parent.iterdir())) == 2

    process.rlimit(psutil.RLIMIT_FSIZE, limits)
    desk.ok("cavalry_get_scene")
    desk.script("api.deleteLayer('group#1')")


def test_work_is_listed_while_cavalry_is_down_and_restored_after_a_crash(open_desk):
    desk = open_desk()
    desk.prepare("api.create('group', 'Never saved')")
    # A script of its own is not watched, so nothing refuses this.
    helper = desk.studio.root / "crash.js"
    helper.write_text("api.deleteLayer(api.getActiveComp())")
    crash = desk.call(SCRIPT, code=f"ui.runFileScript({json.dumps(helper.as_posix())})")
    assert crash.state == "outcome_unknown"
    [one] = kept(desk, scene="untitled")
    desk.cavalry.kill()
    desk = open_desk()
    desk.ok("cavalry_get_scene")
    desk.ok(RESTORE, checkpoint=one["checkpoint"])
    assert desk.names() == ["Never saved"]


def test_the_interval_also_holds_where_the_script_remembers(open_desk):
    desk = open_desk("--no-resident")
    for name in ("One", "Two"):
        add(desk, name)
    desk.script("const now = Date.now; Date.now = () => now() + 121000")
    for _ in range(2):
        desk.ok(SCRIPT, code="1", timeout_s=240)
    assert [one["reason"] for one in kept(desk)] == ["interval", "first write"]
