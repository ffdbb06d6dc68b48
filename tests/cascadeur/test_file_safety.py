"""No scene or export is lost or half-written: other people's saves, full disks and crashes."""

import sys
from pathlib import Path

import pytest

from bench.harness.studio import until
from tests.sampling import sampled

SAVE = "cascadeur_save_scene"


def save(shot, **arguments):
    saved = shot.ok(SAVE, **{k: str(v) if k == "path" else v for k, v in arguments.items()})
    shot.name = saved["scene_name"]
    return saved


def cube_in(cascadeur, path):
    scene_id = cascadeur.broker.ok("open_scene", path=str(path), again=True).data["scene_id"]
    return cascadeur.broker.ok("get_transform", scene_id=scene_id, object="Cube", frame=0).data


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def file(cascadeur, shot, tmp_path):
    save(shot, path=tmp_path / "walk.casc")
    yield tmp_path / "walk.casc"
    cascadeur.artist("sim.limit_disk()")


@pytest.fixture
def limit_file_size(cascadeur):
    if sys.platform != "linux":
        pytest.skip("limits a process's file size")

    # From inside, since not every build of Python can set another process's limits.
    def limit(size):
        cascadeur.artist(f"import resource as r; r.setrlimit(r.RLIMIT_FSIZE, ({size}, -1))")

    yield limit
    limit(-1)


def test_a_tab_goes_back_to_its_file_after_a_copy(cascadeur, shot, file):
    copy = shot.ok("save_scene_copy", destination=str(file.with_stem("copy")))
    assert copy["next_save_goes_to"] == copy["path"]
    shot.ok("set_transform", object="Cube", frame=0, position=[7, 8, 9])
    back = save(shot, path=copy["previous_path"])
    assert back["next_save_goes_to"] == shot.tab["path"] == file.as_posix()
    assert not save(shot)["tab_rebound"]
    assert contents(file.parent).keys() == {"walk.casc", "copy.casc"}
    assert cube_in(cascadeur, file)["position"] == [7, 8, 9]


def test_another_file_is_replaced_only_when_asked(shot, tmp_path):
    other = tmp_path / "other.casc"
    other.write_text("someone's work")
    assert "never been saved" in shot.refused("INVALID_PARAMS", SAVE)
    shot.refused("FILE_EXISTS", SAVE, path=str(other))
    assert other.read_text() == "someone's work"
    assert save(shot, path=other, overwrite=True)["bytes"] == other.stat().st_size > 1024


@pytest.mark.parametrize("via_copy", [False, True])
def test_someone_elses_save_is_replaced_only_when_asked_and_then_kept(shot, file, via_copy):
    if via_copy:
        save(shot, path=file.with_stem("copy"))
    file.write_text("theirs")
    shot.refused("FILE_CHANGED", SAVE, path=str(file))
    saved = save(shot, path=file, overwrite=True)
    assert Path(saved["kept_copy"]).read_text() == "theirs" and saved["kept_copy"] in saved["note"]
    assert "kept_copy" not in save(shot)


def test_the_artists_own_save_is_no_such_change(cascadeur, shot, file):
    shot.artist("edit")
    cascadeur.artist(f"app.get_scene_manager().current_scene().save({str(file)!r})")
    assert "kept_copy" not in save(shot)
    assert contents(file.parent).keys() == {"walk.casc"}


@pytest.mark.slow
def test_without_the_apps_events_a_changed_file_is_kept_and_named(own_cascadeur, tmp_path):
    cascadeur = own_cascadeur()
    cascadeur.broker.ok("get_scene_info")
    cascadeur.artist("import sys; sys.motion_broker_pump._host.tabs.hears_saves = False")
    file = Path(cascadeur.broker.ok(SAVE, path=str(tmp_path / "a.casc")).data["path"])
    file.write_text("anyone's")
    assert Path(cascadeur.broker.ok(SAVE).data["kept_copy"]).read_text() == "anyone's"


@pytest.mark.parametrize("fault", ["full", "nothing", "empty_file"])
def test_a_failed_save_leaves_the_old_file(cascadeur, shot, file, fault):
    before = contents(file.parent)
    shot.artist("edit")
    if fault == "full":
        cascadeur.artist(f"sim.limit_disk({str(file.parent)!r}, free={file.stat().st_size // 2})")
    else:
        cascadeur.switch("save", fault)
    for tool, arguments in (SAVE, {}), ("save_scene_copy", {"destination": f"{file}.casc"}):
        assert shot.call(tool, **arguments).error["code"] == "NATIVE_SAVE_FAILED"
        assert contents(file.parent) == before


@pytest.mark.parametrize(("tool", "argument"), [(SAVE, "path"), ("save_scene_copy", "destination")])
def test_a_save_that_cannot_make_its_file_leaves_no_undo_step(
    cascadeur, shot, tmp_path, tool, argument
):
    # As a folder without write permission, which does not stop every user.
    cascadeur.artist("""
from unittest import mock
denial = mock.patch("motion_broker_host.saving.open", side_effect=PermissionError(13, "Denied"))
_ = denial.start()
""")
    try:
        shot.refused("PERMISSION_DENIED", tool, **{argument: str(tmp_path / "a.casc")})
    finally:
        cascadeur.artist("denial.stop()")


@pytest.mark.parametrize(
    ("switch", "tool", "argument", "name"),
    [("save", SAVE, "path", "a.casc"), ("export", "export_glb", "output_path", "a.glb")],
)
def test_a_failure_after_the_refresh_names_its_undo_step(
    cascadeur, shot, tmp_path, switch, tool, argument, name
):
    cascadeur.switch(switch, "nothing")
    error = shot.call(tool, **{argument: str(tmp_path / name)}).error
    assert "an Undo step" in error["history"] and len(shot.artist("history")) == 1


def test_a_scene_that_cannot_be_refreshed_is_saved_and_marked(cascadeur, shot, tmp_path):
    cascadeur.artist("sim.fail_native_call(1, 'modify_update')")
    saved = save(shot, path=tmp_path / "a.casc")
    assert saved["may_be_stale"] and "left alone" in saved["history"]


@pytest.mark.parametrize(
    ("tool", "name", "options"),
    [
        ("export_fbx", "a.fbx", {}),
        ("export_fbx", "a.fbx", {"mode": "binary"}),
        ("export_glb", "a.glb", {}),
    ],
)
def test_an_export_that_is_cut_short_replaces_nothing(
    shot, tmp_path, limit_file_size, cascadeur, tool, name, options
):
    call = {"output_path": str(tmp_path / name), **options}
    good, before = shot.ok(tool, **call), contents(tmp_path)
    # The host can see the second limit; the first shows only in the file.
    cascadeur.artist(f"sim.limit_disk({str(tmp_path)!r}, free={good['bytes'] - 2})")
    for _ in range(2):
        error = shot.call(tool, **call, expected_sha256=good["sha256"]).error
        assert (error["code"], error["execution_state"]) == ("EXPORT_FAILED", "rolled_back")
        assert contents(tmp_path) == before
        cascadeur.artist("sim.limit_disk()")
        limit_file_size(good["bytes"] - 2)


def test_a_copy_that_is_cut_short_is_a_failure(shot, file, limit_file_size):
    limit_file_size(file.stat().st_size // 2)
    failed = shot.call("save_scene_copy", destination=str(file.with_stem("copy")))
    assert (failed.state, failed.error["code"]) == ("rolled_back", "NATIVE_SAVE_FAILED")
    assert shot.call(SAVE).state == "not_started"
    assert contents(file.parent).keys() == {"walk.casc"}


def test_a_crash_in_a_save_leaves_the_old_file_and_names_the_rest(own_cascadeur, tmp_path):
    cascadeur, file = own_cascadeur(), tmp_path / "work" / "walk.casc"
    cascadeur.broker.ok(SAVE, path=str(file))
    old = file.read_bytes()
    cascadeur.artist(f"sim.edit(); sim.limit_disk({str(file.parent)!r}, crash_in='*.casc')")
    lost = cascadeur.broker.call(SAVE)
    [leftover] = set(file.parent.iterdir()) - {file}
    assert lost.state == "outcome_unknown" and str(leftover) in lost.text
    assert file.read_bytes() == old


def test_an_open_file_that_has_changed_is_loaded_or_found_damaged(cascadeur, shot, file):
    whole = file.read_bytes()
    shot.artist("edit")
    save(shot)
    file.write_bytes(whole[:999])
    assert cascadeur.broker.call("open_scene", path=str(file)).error["code"] == "OPEN_FAILED"
    file.write_bytes(whole)
    opened = cascadeur.broker.ok("open_scene", path=str(file)).data
    assert opened["scene_id"] != shot.scene_id and "has changed" in opened["note"]
    assert cascadeur.broker.ok("open_scene", path=str(file)).data["scene_id"] == opened["scene_id"]


@pytest.mark.parametrize("tool", ["export_glb", "save_scene_copy"])
def test_a_blind_retry_writes_the_scene_as_it_is_now(cascadeur, shot, tmp_path, tool):
    copy = str(tmp_path / "a.casc")
    export = {"output_path": str(tmp_path / "a.glb"), "source_copy_path": copy}
    call = export if tool == "export_glb" else {"destination": copy}
    pending = cascadeur.broker.start(tool, scene_id=shot.scene_id, **call)
    first = pending.result().data
    cascadeur.broker.cancel(pending)
    cascadeur.artist("sim.edit('Cube', 0)")
    again = shot.ok(tool, **call)
    assert "replayed" not in again and again["sha256"] != first["sha256"]
    assert contents(tmp_path).keys() <= {"a.casc", "a.glb"}
    assert shot.call(tool, **call).state == "not_started"


CHANGES = {
    "none": "None",
    "a logged step": "sim.set_cycle('Cube')",
    "an unlogged pose": "sim.stand((5, 0, 0))",
    "an unlogged object": "sim.add_object('Lamp')",
    "the file": "open(PATH, 'ab').write(b' ')",
}


@pytest.mark.parametrize("change", sampled(CHANGES, ["none", "an unlogged pose"]))
@pytest.mark.parametrize("tool", sampled([SAVE, "export_fbx"], [SAVE]))
def test_a_blind_retry_is_replayed_only_if_nothing_has_changed(
    cascadeur, shot, tmp_path, tool, change
):
    path = tmp_path / ("a.casc" if tool == SAVE else "a.fbx")
    call = {"scene_id": shot.scene_id, "path" if tool == SAVE else "output_path": str(path)}
    held, gate = tmp_path / "held", tmp_path / "gate"
    cascadeur.artist(
        "import os, time\n"
        "from motion_simulators.cascadeur.studio import studio\n"
        "def hold():\n"
        f"    open({str(held)!r}, 'w').close()\n"
        f"    while not os.path.exists({str(gate)!r}): time.sleep(0.005)\n"
        "studio().before_next_commit.append(hold)"
    )
    pending = cascadeur.broker.start(tool, **call)
    until(held.exists)
    cascadeur.broker.cancel(pending)
    until(lambda: list(cascadeur.studio.home.rglob("*.withdrawn")))
    gate.touch()
    until(lambda: not list(cascadeur.studio.home.rglob("*.withdrawn")))
    cascadeur.artist(CHANGES[change].replace("PATH", repr(str(path))))
    again = cascadeur.broker.call(tool, **call)
    if change == "the file":
        assert again.state == "not_started"
    else:
        assert not again.is_error, again.text
        assert again.data.get("replayed", False) is (change == "none")
