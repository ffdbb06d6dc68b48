import json
import random
import wave

import pytest
from PIL import Image

OPEN, SAVE, NEW = "cavalry_open_scene", "cavalry_save_scene", "cavalry_new_scene"
IMPORT = "cavalry_import"
SVG = '<svg xmlns="http://www.w3.org/2000/svg"><rect width="9" height="9" fill="#f00"/></svg>'


def add(desk, name):
    desk.script(f"api.create('group', '{name}')")


def assert_scene_id_holds(desk, result):
    """The next calls see the scene_id in the reply, and need no read first."""
    scene_id = result.data["scene_id"]
    assert desk.script("1").data["scene_id"] == scene_id
    assert desk.ok("cavalry_get_scene", scene_id=scene_id).data["scene_id"] == scene_id


def test_save_new_and_open_keep_each_file_its_own(desk, tmp_path):
    first, second = tmp_path / "new" / "Ünï 'v1.2'.cv", tmp_path / "second.cv"
    add(desk, "First")
    saved = desk.ok(SAVE, path=str(first).removesuffix(".cv"))
    assert (saved.data["path"], saved.data["bytes"]) == (first.as_posix(), first.stat().st_size)
    assert_scene_id_holds(desk, saved)
    assert_scene_id_holds(desk, desk.ok(NEW))
    assert desk.names() == []
    add(desk, "Second")
    desk.ok(SAVE, path=str(second))
    second_bytes = second.read_bytes()

    assert_scene_id_holds(desk, desk.ok(OPEN, path=f' "{first}" '))
    assert desk.names() == ["First"]
    add(desk, "More")
    assert desk.ok(SAVE).data["path"] == first.as_posix()
    assert second.read_bytes() == second_bytes
    assert list(first.parent.iterdir()) == [first]

    add(desk, "Regret")
    assert_scene_id_holds(desk, desk.ok(OPEN, path=str(first), discard_unsaved=True))
    assert desk.names() == ["First", "More"]
    assert_scene_id_holds(desk, desk.ok(OPEN, path=str(first)))


def test_opening_a_twin_of_the_open_scene_binds_to_the_twin(desk, tmp_path):
    add(desk, "Same")
    for name in ("v1.cv", "v2.cv"):
        desk.ok(SAVE, path=str(tmp_path / name))
    desk.switch("open_delay_ms", 0)
    assert desk.ok(OPEN, path=str(tmp_path / "v1.cv")).data["path"].endswith("v1.cv")


def test_a_script_that_replaces_the_scene_reports_the_new_id(desk, tmp_path):
    path = desk.ok(SAVE, path=str(tmp_path / "a.cv")).data["path"]
    assert_scene_id_holds(desk, desk.script(f"api.openScene({json.dumps(path)}, true)"))
    assert_scene_id_holds(desk, desk.script("api.newScene()"))


@pytest.mark.parametrize("tool", [NEW, OPEN])
def test_unsaved_work_goes_only_when_asked_and_can_be_had_back(desk, tmp_path, tool):
    path = desk.ok(SAVE, path=str(tmp_path / "a.cv")).data["path"]
    arguments = {"path": path} if tool == OPEN else {}
    desk.artist("api.create('group', 'Unsaved')")
    assert desk.refused(tool, **arguments)["code"] == "UNSAVED_CHANGES"
    assert desk.names() == ["Unsaved"]
    left = desk.ok(tool, **arguments, discard_unsaved=True).data
    assert desk.names() == []
    desk.ok("cavalry_restore_checkpoint", checkpoint=left["previous_checkpoint"])
    assert desk.names() == ["Unsaved"]


def test_another_file_is_replaced_only_when_asked(desk, tmp_path):
    other = tmp_path / "other.cv"
    other.write_text("someone's work")
    assert "never been saved" in desk.refused(SAVE)["message"]
    for spelling in (other, tmp_path / "other", tmp_path / "x" / ".." / "other.cv"):
        assert desk.refused(SAVE, path=str(spelling))["code"] == "FILE_EXISTS"
    assert "folder" in desk.refused(SAVE, path=str(other / "inside.cv"))["message"]
    assert other.read_text() == "someone's work"
    desk.ok(SAVE, path=str(other), overwrite=True)
    assert "compNode" in other.read_text()


def test_a_file_that_cannot_be_opened_leaves_the_scene_as_it_was(desk, tmp_path):
    desk.prepare("api.select([api.create('group', 'Unsaved')])")
    (tmp_path / "intro.cv").write_text("not a scene")
    (tmp_path / "empty.cv").touch()

    def refusal(name):
        return desk.refused(OPEN, path=str(tmp_path / name), discard_unsaved=True)

    assert refusal("intr.cv")["candidates"][0] == "intro.cv"
    assert "folder does not exist" in refusal("nowhere/a.cv")["message"]
    assert "empty" in refusal("empty.cv")["message"]
    assert refusal("intro.aep")["candidates"] == [".cv"]
    result = desk.call(OPEN, path=str(tmp_path / "intro.cv"), discard_unsaved=True)
    assert (result.state, result.error["code"]) == ("rolled_back", "OPEN_FAILED")
    assert (desk.names(), desk.artist("api.getSelection()")) == (["Unsaved"], ["group#1"])


def test_each_kind_of_file_is_imported_at_the_top_level(desk, tmp_path):
    Image.new("RGB", (40, 40), "blue").save(tmp_path / "Logo ü.PNG")
    (tmp_path / "mark.svg").write_text(SVG, encoding="utf-8-sig")
    (tmp_path / "names.csv").write_text("name\nAda\n")
    with wave.open(str(tmp_path / "beat.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(800))
    held = desk.prepare(
        "var held = api.create('group', 'Held'); api.parent(held, api.create('group', 'Outer'));"
        "api.select([held]); held"
    )
    kinds = {"Logo ü.PNG": "image", "mark.svg": "svg", "beat.wav": "audio"}
    for name, kind in kinds.items():
        result = desk.ok(IMPORT, path=str(tmp_path / name)).data
        assert result["type"] == kind
        assert result["layers"][0] in desk.artist("api.getCompLayers(true)")
    table = desk.ok(IMPORT, path=str(tmp_path / "names.csv")).data
    assert (table["type"], table["layers"]) == ("spreadsheet", [])
    assert desk.artist(f"api.getAssetFilePath('{table['asset']}')").endswith("names.csv")
    assert desk.artist("api.getSelection()") == [held]


def test_an_import_can_go_to_another_comp_as_shapes_or_stay_an_asset(desk, tmp_path):
    path = tmp_path / "mark.svg"
    path.write_text(SVG)
    other = desk.prepare("api.createComp('Other')")
    layers = desk.ok(IMPORT, path=str(path), mode="shapes", comp="Other").data["layers"]
    assert layers[-1].startswith("editableShape#")
    assert desk.artist(f"api.getParentComp('{layers[-1]}')") == other
    desk.ok("cavalry_get_scene")
    assert desk.ok(IMPORT, path=str(path), mode="asset").data["asset"].startswith("asset#")
    assert desk.names() == []


def test_a_bad_import_adds_nothing(desk, tmp_path):
    for name in ("page.png", "page.svg", "notes.txt"):
        (tmp_path / name).write_text("<html>404</html>")
    before = desk.dump()
    codes = {
        "page.png": "UNREADABLE_FILE",
        "page.svg": "UNREADABLE_FILE",
        "notes.txt": "UNSUPPORTED_FILE",
        "pages.png": "FILE_NOT_FOUND",
    }
    for name, code in codes.items():
        assert desk.refused(IMPORT, path=str(tmp_path / name))["code"] == code
    assert desk.dump() == before


def test_random_bytes_are_no_sheet_sound_or_movie(desk, tmp_path):
    for suffix in ("csv", "xlsx", "wav", "mp4"):
        (path := tmp_path / f"noise.{suffix}").write_bytes(random.Random(1).randbytes(4000))
        assert desk.refused(IMPORT, path=str(path))["code"] == "UNREADABLE_FILE"
    assert desk.artist("api.getAssetWindowLayers(false)") == ["compNode#1"]


def test_a_sheet_gives_its_columns_and_first_rows(desk, tmp_path):
    rows = "".join(f"Zoë {n};{n},5\n" for n in range(9))
    (path := tmp_path / "prices.csv").write_text(f"name;price\n{rows}", encoding="utf-8-sig")
    sheet = desk.ok(IMPORT, path=str(path)).data
    assert (sheet["columns"], sheet["row_count"]) == (["name", "price"], 9)
    assert sheet["rows"] == [[f"Zoë {n}", f"{n},5"] for n in range(5)]


def test_an_edited_image_is_read_again(desk, tmp_path):
    for colour in ((0, 0, 255), (255, 0, 0)):
        Image.new("RGB", (400, 400), colour).save(tmp_path / "logo.png")
        desk.ok(IMPORT, path=str(tmp_path / "logo.png"))
        with Image.open(desk.ok("cavalry_render_frame", scale=0.1).data["path"]) as frame:
            assert frame.getpixel((96, 54))[:3] == colour


@pytest.mark.parametrize("native", ["loadAsset", "addAssetToComp"])
def test_an_import_that_cavalry_ignores_is_no_success(desk, tmp_path, native):
    Image.new("RGB", (4, 4)).save(tmp_path / "a.png")
    desk.cavalry.control("fail_native", nth=1, name=native, mode="ignore")
    assert desk.call(IMPORT, path=str(tmp_path / "a.png")).error["code"] == "IMPORT_FAILED"


def test_a_described_type_is_no_unsaved_work(open_desk, tmp_path):
    desk = open_desk()
    desk.ok("cavalry_save_scene", path=str(tmp_path / "scene.cv"))
    assert "unsaved_note" in desk.ok("cavalry_describe_layer", type="star").data
    desk.ok("cavalry_open_scene", path=str(tmp_path / "scene.cv"))
    desk.ok("cavalry_describe_layer", type="star")
    desk.prepare('api.create("null")')
    assert desk.refused("cavalry_new_scene")["code"] == "UNSAVED_CHANGES"
    reader = desk.studio.local_broker("--app", "cavalry", "--read-only")
    assert reader.call("cavalry_describe_layer", type="star").error["code"] == "READ_ONLY"
