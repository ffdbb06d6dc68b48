"""Paths as people give them, through Cavalry's tools."""

import pytest
from PIL import Image

SAVE, OPEN = "cavalry_save_scene", "cavalry_open_scene"
IMPORT, RENDER = "cavalry_import", "cavalry_render"


@pytest.fixture(scope="module")
def shared_desk(lasting_desk):
    """The broker reads a path in the same way for every route."""
    with lasting_desk() as desk:
        yield desk


def test_a_suffix_in_capitals_is_not_doubled(desk, tmp_path):
    desk.ok(SAVE, path=str(tmp_path / "Shot.CV"))
    assert [path.name for path in tmp_path.iterdir()] == ["Shot.cv"]

    (tmp_path / "Shot.cv").rename(tmp_path / "Shot.CV")
    desk.ok(OPEN, path=str(tmp_path / "Shot.CV"))
    assert desk.ok(SAVE).data["path"].endswith("/Shot.cv")
    assert {path.name.lower() for path in tmp_path.iterdir()} == {"shot.cv"}

    if len(list(tmp_path.iterdir())) == 2:  # This disk tells the two names apart.
        desk.ok(OPEN, path=str(tmp_path / "Shot.CV"))
        assert desk.refused(SAVE)["code"] == "FILE_EXISTS"


def test_urls_quotes_and_the_users_folder_are_taken_and_missing_folders_are_made(desk, tmp_path):
    scene = tmp_path / "новая папка" / "Take #1.cv"
    assert desk.ok(SAVE, path=scene.as_uri()).data["path"] == scene.as_posix()
    assert desk.ok(OPEN, path=f"'{scene}'").data["path"] == scene.as_posix()
    Image.new("RGB", (4, 4)).save(picture := tmp_path / "a b.png")
    assert desk.ok(IMPORT, path=f'"{picture.as_uri()}"').data["type"] == "image"
    desk.ok(RENDER, path="~/renders/a.gif", start=0, end=0, scale=0.05)
    assert (desk.studio.root / "user/renders/a.gif").is_file()


@pytest.mark.parametrize(
    ("tool", "suffix", "code"),
    [
        (SAVE, "", "FILE_EXISTS"),
        (SAVE, ".cv", "FILE_EXISTS"),
        (RENDER, ".png", "FILE_EXISTS"),
        (OPEN, ".cv", "FILE_NOT_FOUND"),
        (IMPORT, ".png", "FILE_NOT_FOUND"),
    ],
)
def test_a_folder_is_refused_as_a_file(desk, tmp_path, tool, suffix, code):
    (folder := tmp_path / f"shots{suffix}").mkdir()
    for path in (str(folder), f"{tmp_path}/new{suffix}/", f"{tmp_path.as_uri()}/new{suffix}/"):
        error = desk.refused(tool, path=path)
        assert error["code"] == code and "is a folder" in error["message"]
    assert list(tmp_path.rglob("*")) == [folder]


def test_in_our_home_only_restored_scenes_may_be_written(desk):
    home = desk.studio.home
    for tool, name in ((SAVE, "checkpoints/a.cv"), (SAVE, "a.cv"), (RENDER, "mailbox/a.gif")):
        assert desk.refused(tool, path=str(home / name))["code"] == "UNSAFE_PATH"
    desk.ok(SAVE, path=str(home / "restored/a.cv"))


def test_a_call_that_the_app_refuses_makes_no_folder(desk, tmp_path):
    error = desk.refused(RENDER, path=f"{tmp_path}/new/a.gif", start=9, end=1)
    assert error["code"] == "FRAME_OUT_OF_RANGE" and list(tmp_path.iterdir()) == []
