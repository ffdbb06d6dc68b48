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


def taken_first(desk, **filters):
    """Without those that follow a burst of writes, which come when they are due."""
    return [one for one in kept(desk, **filters) if one["reason"] != "after edits"]


def add(desk, name):
    return desk.script(f"api.create('group', '{name}')").data


def plant(folder, age_s, scene, size=10, **fields):
    """A checkpoint as docs/cavalry-undo.md describes it. Its bytes take no room on disk."""
    folder.mkdir(exist_ok=True)
    path = folder / f"{int((time.time() - age_s) * 1000)}-{scene:012x}.cv"
    with path.open("wb") as file:
        file.truncate(size)
    note = {"format": 1, "reason": "interval", "scene_path": "/a/old.cv", "size_kb": size / 1024}
    note |= {"kind": "automatic"} | fields
    path.with_suffix(".json").write_text(
        json.dumps({k: v for k, v in note.items() if v is not None})
    )
    return path


def test_first_writes_and_deletes_get_one_and_other_calls_do_not(desk, folder):
    desk.prepare("api.create('group', 'Artist')")
    desk.ok("cavalry_render_frame", scale=0.1)
    desk.refused(SCRIPT, code="syntax error")
    assert kept(desk) == []
    first = add(desk, "One")["checkpoint"]
    assert "checkpoint" not in add(desk, "Two")
    last = desk.script("api.deleteLayer('group#1')").data["checkpoint"]
    assert [one["checkpoint"] for one in taken_first(desk)] == [last, first]
    assert desk.artist("[api.getSceneFilePath(), api.sceneHasUnsavedChanges()]") == ["", True]

    desk.ok(RESTORE, checkpoint=last)
    assert desk.names() == ["Artist", "One", "Two"]
    restored = Path(desk.ok(RESTORE, checkpoint=first).data["path"])
    assert desk.names() == ["Artist"]
    assert restored.parent == desk.studio.home / "restored"


def test_a_write_after_the_interval_gets_another(open_desk):
    desk = open_desk("--no-resident", "--switch", "exec_keeps_globals=false")
    add(desk, "One")
    desk.artist("api.create('group', 'Artist')")
    for path in (desk.studio.home / "checkpoints").iterdir():
        path.rename(path.with_name(f"{int(path.name[:13]) - 121_000}{path.name[13:]}"))
    add(desk, "Two")
    add(desk, "Three")
    assert [one["reason"] for one in taken_first(desk)] == ["interval", "first write"]


def test_a_restore_opens_a_new_file_and_can_itself_be_undone(desk, folder, tmp_path):
    original = tmp_path / "shot.cv"
    add(desk, "Good")
    desk.ok(SAVE, path=str(original))
    good = desk.ok(TAKE, label='before the "big" idea').data["checkpoint"]
    add(desk, "Bad")
    desk.ok(SAVE)
    saved = original.read_bytes()
    assert [one["reason"] for one in taken_first(desk, scene="SHOT")] == ['before the "big" idea']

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
    desk.prepare("api.create('group', 'Here')")
    desk.ok(TAKE)
    [one] = kept(desk)
    path, note = Path(one["path"]), Path(one["path"]).with_suffix(".json")
    assert desk.refused(RESTORE, checkpoint=path.stem[:-1])["candidates"] == [path.stem]
    assert desk.refused("cavalry_open_scene", path=str(path))["code"] == "UNSAFE_PATH"
    path.write_bytes(path.read_bytes()[:-9])
    assert desk.refused(RESTORE, checkpoint=path.stem)["code"] == "CHECKPOINT_DAMAGED"
    note.write_text('{"format": 2}')
    assert desk.refused(RESTORE, checkpoint=path.stem)["code"] == "CHECKPOINT_TOO_NEW"
    assert desk.names() == ["Here"]


def test_deletes_push_out_neither_a_scenes_first_nor_one_asked_for_nor_a_scripts(desk, folder):
    desk.prepare("for (var n = 0; n < 24; n++) api.create('group')")
    first = desk.script("1").data["checkpoint"]
    asked = desk.ok(TAKE, label="interval").data["checkpoint"]
    desk.artist("api.create('null')")
    scripted = desk.script("api.deleteLayer('group#24')").data
    deletes = [desk.edit({"op": "delete", "layer": f"group#{n + 1}"}) for n in range(23)]
    names = [one["checkpoint"] for one in kept(desk)]
    assert (len(names), names[19:]) == (22, [scripted["checkpoint"], asked, first])
    assert deletes[-1]["checkpoint"] in names
    refusal = desk.refused("undo_edit", edit=scripted["request_id"])
    assert refusal["checkpoint"] == scripted["checkpoint"]
    desk.ok(RESTORE, checkpoint=names[18])  # The next to be pruned.


def test_other_scenes_push_out_neither_discarded_work_nor_that_lost_in_a_crash(desk, folder):
    desk.prepare("api.create('group', 'Discarded')")
    discarded = desk.ok("cavalry_new_scene", discard_unsaved=True).data["previous_checkpoint"]
    crashed = plant(folder, 9000, 901, unsaved=True)
    # These two are as the first release wrote them, which is with no kind.
    labelled, left = (
        plant(folder, 9000, 902, reason="v1", kind=None),
        plant(folder, 9000, 903, reason="before open", kind=None),
    )
    for scene in range(205):
        plant(folder, -1000 - scene, scene)
    desk.ok("cavalry_new_scene")
    assert desk.ok(LIST).data["total"] == 203
    assert all(path.exists() for path in (crashed, labelled, left))
    desk.ok(RESTORE, checkpoint=discarded)
    assert desk.names() == ["Discarded"]


def test_where_discarded_work_has_filled_its_room_no_more_is_discarded(desk, folder):
    planted = plant(folder, 9000, 1, kind="discarded", size_kb=4 * 2**20)
    desk.prepare("api.create('group', 'Unsaved')")
    error = desk.refused("cavalry_new_scene", discard_unsaved=True)
    assert (error["code"], desk.names()) == ("CHECKPOINT_FAILED", ["Unsaved"])
    planted.unlink()
    desk.ok("cavalry_new_scene", discard_unsaved=True)


def test_one_with_the_first_releases_note_is_listed_and_restored(desk, folder):
    desk.prepare("api.create('group', 'Old')")
    path = Path(desk.ok(TAKE).data["path"]).with_suffix(".json")
    note = json.loads(path.read_text())
    fields = ("format", "reason", "scene_path", "size_kb")
    path.write_text(json.dumps({name: note[name] for name in fields}))
    desk.prepare("api.newScene()")
    [one] = kept(desk)
    desk.ok(RESTORE, checkpoint=one["checkpoint"])
    assert desk.names() == ["Old"]


def test_nothing_pushes_out_one_that_the_first_release_took(desk, folder):
    reasons = {"automatic": "interval", "script": "before a script", "asked": "v1"}
    inherited = [
        plant(folder, 9000 + n, 7, reason=r, kind=None) for n, r in enumerate(reasons.values())
    ]
    crowding = [
        plant(folder, 500 + n, 8, kind=k, size_kb=4 * 2**20) for n, k in enumerate([*reasons] * 2)
    ]
    desk.script("1")
    assert all(path.exists() for path in inherited)
    assert not any(path.exists() for path in crowding[3:])


def test_an_unchanged_scene_gets_no_second_copy(desk, folder):
    desk.prepare("api.create('group', 'Same')")
    first = desk.script("api.disconnectOutputs('group#1', 'id')").data["checkpoint"]
    desk.artist("api.setFrame(9)")
    left = desk.ok("cavalry_new_scene", discard_unsaved=True).data["previous_checkpoint"]
    assert [(one["checkpoint"], one["kind"]) for one in kept(desk)] == [(left, "discarded")]
    assert left == first


def test_the_count_is_bounded_over_all_scenes_and_other_files_stay(desk, folder):
    planted = [plant(folder, 1000 + scene, scene) for scene in range(210)]
    unfinished = plant(folder, 5000, 999)
    unfinished.with_suffix(".json").unlink()
    (folder / "mine.cv").touch()
    desk.script("1")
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
    desk.script("1")
    desk.artist("api.create('group', 'Artist')")
    desk.script("const now = Date.now; Date.now = () => now() + 121000")
    for _ in range(2):
        desk.ok(SCRIPT, code="1", timeout_s=240)
    assert [one["reason"] for one in kept(desk)] == ["interval", "first write"]
