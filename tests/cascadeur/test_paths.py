"""Paths as people give them, through Cascadeur's tools."""

import sys

import pytest


def outputs(shot):
    return [
        ("save_scene_copy", "destination", ".casc", {}),
        ("export_fbx", "output_path", ".fbx", {}),
        ("export_glb", "output_path", ".glb", {}),
        ("save_pose_snapshot", "path", ".json", {"character_id": shot.character_id, "frame": 0}),
    ]


def test_urls_and_quotes_are_taken_and_missing_folders_are_made(shot, tmp_path):
    written, character = {}, shot.character_id
    for tool, field, suffix, more in outputs(shot):
        path = written[suffix] = tmp_path / tool / "новая папка" / f"Take #1{suffix.upper()}"
        assert shot.ok(tool, **{field: path.as_uri()}, **more)["path"] == path.as_posix()
        assert list(path.parent.iterdir()) == [path]
    shot.ok("restore_pose_snapshot", character_id=character, path=f"'{written['.json']}'")
    opened = shot.cascadeur.broker.ok("open_scene", path=f'"{written[".casc"].as_uri()}"')
    assert opened.data["scene_id"] == shot.scene_id


def test_a_path_may_start_at_the_users_folder(shot):
    shot.ok("export_glb", output_path="~/exports/a.glb")
    assert (shot.cascadeur.studio.root / "user/exports/a.glb").is_file()


def test_no_output_is_a_folder_or_goes_under_a_file_or_into_our_home(shot, tmp_path):
    (tmp_path / "notes").touch()
    for tool, field, suffix, more in outputs(shot):
        (tmp_path / f"folder{suffix}").mkdir()
        before = set(tmp_path.iterdir())
        for path, cause in {
            f"{tmp_path}/folder{suffix}": "is a folder",
            f"{tmp_path}/new{suffix}/": "is a folder",
            f"{tmp_path}/notes/new/a{suffix}": "it is a file",
            f"{tmp_path}/new/a.txt": f"ends in {suffix}",
            f"{shot.cascadeur.studio.home}/restored/a{suffix}": "own folder",
        }.items():
            error = shot.call(tool, **{field: path}, **more).error
            assert (error["code"], error["execution_state"]) == ("INVALID_PARAMS", "not_started")
            assert cause in error["message"]
        assert set(tmp_path.iterdir()) == before


@pytest.mark.parametrize(("name", "cause"), [("absent", "names no"), ("folder", "is a folder")])
def test_an_input_must_be_a_file(shot, tmp_path, name, cause):
    for suffix in (".casc", ".json"):
        (tmp_path / f"folder{suffix}").mkdir()
    assert cause in shot.refused("INVALID_PARAMS", "open_scene", path=f"{tmp_path}/{name}.casc")
    pose = {"character_id": shot.character_id, "path": f"{tmp_path}/{name}.json"}
    assert cause in shot.refused("SNAPSHOT_NOT_FOUND", "restore_pose_snapshot", **pose)


def test_a_call_that_the_app_refuses_makes_no_folder(cascadeur, shot, tmp_path):
    cascadeur.switch("licence", "free")
    paths = {"output_path": f"{tmp_path}/a/a.fbx", "source_copy_path": f"{tmp_path}/b/a.casc"}
    shot.refused("EXPORT_UNAVAILABLE", "export_fbx", **paths)
    elsewhere = {"scene_id": "0" * 32, "destination": paths["source_copy_path"]}
    shot.refused("SCENE_MISMATCH", "save_scene_copy", **elsewhere)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux builds have this limit.")
def test_a_name_that_the_apps_python_cannot_encode_is_refused(studio, own_cascadeur, tmp_path):
    studio.environ |= {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    shot = own_cascadeur().shot()
    for tool, field, suffix, more in outputs(shot):
        path = {field: str(tmp_path / f"сцена{suffix}")}
        assert "ASCII" in shot.refused("FILESYSTEM_ERROR", tool, **path, **more)
