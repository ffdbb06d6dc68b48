"""Saving, opening and exporting."""

import hashlib
import json
import struct

import pytest


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def save(shot, path):
    saved = shot.ok("save_scene_copy", destination=str(path))
    shot.name = saved["scene_name"]
    return saved


@pytest.fixture
def scene_file(cascadeur, tmp_path):
    """A saved scene that no tab shows, with its Cube at 7, 8, 9."""
    shot = cascadeur.shot()
    shot.ok("set_transform", object="Cube", frame=0, position=[7, 8, 9])
    save(shot, tmp_path / "plan séquence.casc")
    shot.artist("close_tab")
    return tmp_path / "plan séquence.casc"


def test_a_copy_rebinds_the_tab_says_so_and_keeps_the_scene_id(shot, tmp_path):
    save(shot, tmp_path / "one.casc")
    saved = save(shot, tmp_path / "two.casc")
    assert saved["sha256"] == sha256(tmp_path / "two.casc")
    assert saved["bytes"] == (tmp_path / "two.casc").stat().st_size
    assert saved["tab_rebound"] and saved["previous_path"].endswith("/one.casc")
    assert shot.tab["path"] == saved["path"]
    assert saved["scene_id"] == shot.ok("get_scene_info")["scene_id"] == shot.scene_id


def test_a_copy_never_overwrites_but_its_retry_is_answered(shot, tmp_path):
    call = {"destination": str(tmp_path / "a.casc"), "request_id": f"save {shot.name}"}
    first = shot.ok("save_scene_copy", **call)
    shot.name = first["scene_name"]
    shot.artist("edit")
    again = shot.ok("save_scene_copy", **call)
    assert again["replayed"] and again["sha256"] == first["sha256"]
    shot.refused("INVALID_PARAMS", "save_scene_copy", destination=call["destination"])
    assert sha256(tmp_path / "a.casc") == first["sha256"]


@pytest.mark.parametrize(("save", "state"), [("nothing", "rolled_back"), ("empty_file", "failed")])
def test_a_silent_failure_to_save_is_reported(cascadeur, shot, tmp_path, save, state):
    cascadeur.switch("save", save)
    error = shot.call("save_scene_copy", destination=str(tmp_path / "a.casc")).error
    assert (error["code"], error["execution_state"]) == ("NATIVE_SAVE_FAILED", state)
    assert ("now names that file" in error["message"]) == (save == "empty_file")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "switch",
    ["load_scene=current_tab", "load_scene=new_tab", "tab_switch=reverts", "fresh_tab_edit=crash"],
)
def test_a_file_opens_beside_the_artists_unsaved_tab(cascadeur, scene_file, switch):
    artists = cascadeur.shot()
    artists.artist("edit")
    before, tabs = artists.artist("dump"), cascadeur.artist("sim.tabs()")
    cascadeur.switch(*switch.split("="))
    opened = cascadeur.broker.ok("open_scene", path=str(scene_file)).data
    cube = {"scene_id": opened["scene_id"], "object": "Cube", "frame": 0}
    edited = cascadeur.broker.ok("set_transform", **cube, position=[1, 1, 1]).data
    assert edited["before"]["position"] == [7, 8, 9]
    *old, new = cascadeur.artist("sim.tabs()")
    assert old == tabs and new["name"] == scene_file.name
    assert artists.artist("dump") == before


def test_an_unaddressed_write_after_opening_does_not_hit_the_front_tab(cascadeur, scene_file):
    front = cascadeur.shot()
    cascadeur.broker.ok("open_scene", path=str(scene_file))
    error = cascadeur.broker.call("set_keyframe", object="Cube", frame=3).error
    assert error["code"] == "SCENE_MISMATCH" and front.artist("history") == []


def test_the_scene_id_outlasts_a_late_scene_opened_event(cascadeur, scene_file):
    scene_id = cascadeur.broker.ok("open_scene", path=str(scene_file)).data["scene_id"]
    cascadeur.artist(
        "from motion_simulators.cascadeur.studio import studio\n"
        "studio().emit('scene_opened', studio().tabs[-1])"
    )
    assert cascadeur.broker.ok("get_scene_info", scene=scene_file.name).data["scene_id"] == scene_id


def test_a_tab_that_the_artist_fills_with_a_file_is_another_scene(cascadeur, scene_file):
    shot = cascadeur.shot()
    cascadeur.artist(f"app.get_data_source_manager().load_scene({str(scene_file)!r})")
    assert shot.call("set_keyframe", object="Cube", frame=3).error["code"] == "SCENE_MISMATCH"
    assert cascadeur.artist("sim.history()") == []


def test_a_tab_that_the_artist_fills_with_its_own_file_is_another_scene(cascadeur, tmp_path):
    shot, path = cascadeur.shot(), str(tmp_path / "own.casc")
    shot.ok("save_scene_copy", destination=path)
    shot.ok("set_keyframe", object="Cube", frame=3)
    cascadeur.artist(f"app.get_data_source_manager().load_scene({path!r})")
    assert shot.call("set_keyframe", object="Cube", frame=4).error["code"] == "SCENE_MISMATCH"
    assert cascadeur.artist("sim.history()") == []


def test_the_artists_save_as_keeps_the_id_while_another_tab_opens(cascadeur, scene_file, tmp_path):
    shot, path = cascadeur.shot(), str(tmp_path / "as.casc")
    cascadeur.artist(f"app.current_scene().save({path!r}); sim.open_tab({str(scene_file)!r})")
    assert shot.ok("get_scene_info")["scene_name"] == "as.casc"


def test_an_open_file_gives_its_tab_unless_asked_for_again(cascadeur, scene_file):
    def open_scene(**options):
        return cascadeur.broker.ok("open_scene", path=str(scene_file), **options).data

    first, second, third = open_scene(), open_scene(activate=True), open_scene(again=True)
    assert first["scene_id"] == second["scene_id"] != third["scene_id"]
    assert [each["already_open"] for each in (first, second, third)] == [False, True, False]
    assert cascadeur.broker.ok("get_scene_info").data["scene_id"] == first["scene_id"]


def test_an_open_tab_never_stands_in_for_the_file(cascadeur, scene_file):
    cascadeur.broker.ok("open_scene", path=str(scene_file))
    cascadeur.switch("load_scene", "open_tab")
    tabs = cascadeur.artist("sim.tabs()")
    error = cascadeur.broker.call("open_scene", path=str(scene_file), again=True).error
    assert error["execution_state"] == "rolled_back" and "Open a copy" in error["message"]
    assert cascadeur.artist("sim.tabs()") == tabs


def test_a_file_opens_when_no_tab_does(own_cascadeur, scene_file):
    empty = own_cascadeur("--scenes", 0)
    opened = empty.broker.ok("open_scene", path=str(scene_file)).data
    assert empty.broker.ok("get_scene_info").data["scene_id"] == opened["scene_id"]


def test_a_damaged_file_leaves_the_tabs_as_they_were(cascadeur, shot, tmp_path):
    (tmp_path / "bad.casc").write_text("not a scene")
    tabs = cascadeur.artist("sim.tabs()")
    error = cascadeur.broker.call("open_scene", path=str(tmp_path / "bad.casc")).error
    assert (error["code"], error["execution_state"]) == ("OPEN_FAILED", "rolled_back")
    assert cascadeur.artist("sim.tabs()") == tabs


def test_nothing_is_opened_while_the_artist_plays(cascadeur, scene_file):
    shot = cascadeur.shot(frames=3000, characters=0)
    cascadeur.artist("sim.play()")
    error = cascadeur.broker.call("open_scene", path=str(scene_file)).error
    assert error["code"] == "PLAYBACK_ACTIVE" and shot.tab["playing"]


def test_fbx_takes_the_full_form_of_the_call(shot, tmp_path):
    options = {"start_frame": 0, "end_frame": 30}
    exported = shot.ok(
        "export_fbx",
        character_id=shot.character_id,
        output_path=str(tmp_path / "walk.fbx"),
        source_copy_path=str(tmp_path / "walk.casc"),
        options=options | {"include_animation": True, "include_skeleton": True},
    )
    text = (tmp_path / "walk.fbx").read_text()
    assert text.startswith("; FBX ") and 'Take: "walk"' in text
    assert exported["sha256"] == sha256(tmp_path / "walk.fbx")
    assert exported["saved_scene"]["sha256"] == sha256(tmp_path / "walk.casc")
    assert exported["scene_state_preserved"] and "Cube" in exported["other_objects"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["walk.casc", "walk.fbx"]


def test_binary_fbx_of_a_background_tab(cascadeur, shot, tmp_path):
    front = cascadeur.shot(characters=0)
    shot.ok("export_fbx", output_path=str(tmp_path / "a.fbx"), mode="binary")
    data = (tmp_path / "a.fbx").read_bytes()
    assert data.startswith(b"Kaydara FBX Binary") and b"pelvis" in data
    assert front.tab["active"] and shot.tab["path"] == ""


def test_glb_is_animated_and_in_metres(shot, tmp_path):
    call = {"output_path": str(tmp_path / "a.glb"), "character_id": shot.character_id}
    assert shot.ok("export_glb", **call)["character_id"] == call["character_id"]
    data = (tmp_path / "a.glb").read_bytes()
    gltf = json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])
    [cube] = (node for node in gltf["nodes"] if node["name"] == "Cube")
    assert cube["translation"] == pytest.approx([-0.9, 0.1, 0]) and gltf["animations"]


EXPORTS = pytest.mark.parametrize("kind", ["fbx", "glb"])


@EXPORTS
def test_a_file_is_replaced_only_given_its_hash(shot, tmp_path, kind):
    path = tmp_path / f"a.{kind}"
    call = {"output_path": str(path)}
    shot.refused("EXPORT_CONFLICT", f"export_{kind}", **call, expected_sha256="0" * 64)
    path.write_text("last week's export")
    shot.refused("EXPORT_CONFLICT", f"export_{kind}", **call)
    shot.refused("EXPORT_CONFLICT", f"export_{kind}", **call, expected_sha256="0" * 64)
    assert path.read_text() == "last week's export"
    exported = shot.ok(f"export_{kind}", **call, expected_sha256=sha256(path).upper())
    assert exported["sha256"] == sha256(path) and exported["bytes"] > 1024


@EXPORTS
def test_a_silent_failure_to_export_keeps_the_old_file(cascadeur, shot, tmp_path, kind):
    cascadeur.switch("export", "nothing")
    path = tmp_path / f"a.{kind}"
    path.write_text("old")
    error = shot.call(f"export_{kind}", output_path=str(path), expected_sha256=sha256(path)).error
    assert (error["code"], error["execution_state"]) == ("EXPORT_FAILED", "rolled_back")
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"


def test_a_failed_export_tells_of_the_copy_that_it_saved(cascadeur, shot, tmp_path):
    cascadeur.switch("export", "nothing")
    paths = {"output_path": str(tmp_path / "a.fbx"), "source_copy_path": str(tmp_path / "a.casc")}
    error = shot.call("export_fbx", **paths).error
    assert error["execution_state"] == "failed" and "a.casc" in error["message"]


@EXPORTS
def test_without_a_licence_the_exporter_is_never_called(cascadeur, shot, tmp_path, kind):
    assert shot.ok("get_fbx_export_status")["status"] == "AVAILABLE_NOT_VALIDATED"
    cascadeur.switch("licence", "free")
    assert shot.ok("get_fbx_export_status")["status"] == "EXPORT_UNAVAILABLE"
    paths = {"output_path": f"{tmp_path}/a.{kind}", "source_copy_path": f"{tmp_path}/a.casc"}
    shot.refused("EXPORT_UNAVAILABLE", f"export_{kind}", **paths)
    assert list(tmp_path.iterdir()) == []
    assert "Error: Feature not available" not in cascadeur.artist("sim.log()")


def test_glb_does_not_export_more_than_was_asked_for(cascadeur, tmp_path):
    shot = cascadeur.shot(characters=2)
    call = {"output_path": str(tmp_path / "a.glb")}
    shot.refused("EXPORT_SCOPE", "export_glb", **call, character_id=shot.character_id)
    shot.ok("export_glb", **call)


@pytest.mark.parametrize("path", ["a.fbx", "{}/a.obj", "{}/a.fbx/", "{}/../a.fbx"])
def test_a_bad_path_is_refused(shot, tmp_path, path):
    shot.refused("INVALID_PARAMS", "export_fbx", output_path=path.format(tmp_path))
