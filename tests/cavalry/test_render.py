from pathlib import Path

import pytest
from PIL import Image

from motion_cavalry.tools.render import SEQUENCES, SINGLE_FILES
from tests.cavalry_names import RENDER_FORMATS

RENDER = "cavalry_render"
# A red square whose centre is at pixel 100 + 10 * frame.
SLIDE = """
api.set(api.getActiveComp(), {resolution: [200, 40], endFrame: 8, playbackEnd: 2});
var box = api.primitive("rectangle", "Box");
api.set(box, {"generator.dimensions": [8, 8], "material.materialColor": "#ff0000"});
api.keyframe(box, -8, {"position.x": -80});
api.keyframe(box, 8, {"position.x": 80});
"""


@pytest.fixture(autouse=True)
def slide(request):
    if "desk" in request.fixturenames:
        request.getfixturevalue("desk").prepare(SLIDE)


def listing(folder):
    return sorted(path.name for path in folder.iterdir())


def shows_frame(path, frame):
    with Image.open(path) as picture:
        return picture.convert("RGB").getpixel((100 + 10 * frame, 20)) == (255, 0, 0)


def test_a_sequence_has_just_the_frames_asked_for_and_leaves_the_scene_alone(desk, tmp_path):
    desk.switch("last_render_folder", str(tmp_path / "elsewhere"))
    desk.prepare("api.addRenderQueueItem(api.getActiveComp())")
    before = desk.dump()
    folder = tmp_path / "new" / "föl der"
    result = desk.ok(RENDER, path=str(folder / "take 2.png"), start=3, end=5).data
    assert listing(folder) == [f"take 2.0000{frame}.png" for frame in (3, 4, 5)]
    assert all(shows_frame(path, 3 + index) for index, path in enumerate(result["files"]))
    assert result["bytes"] == sum(path.stat().st_size for path in folder.iterdir())
    assert listing(tmp_path) == ["new"]
    assert desk.dump() == before


def test_the_default_is_the_whole_comp_whatever_the_playback_range(desk, tmp_path):
    desk.prepare("api.setActiveComp(api.createComp('Other'))")
    path = tmp_path / "loop.gif"
    result = desk.ok(RENDER, path=str(path), comp="Composition 1", scale=0.5).data
    assert (result["start"], result["end"], result["files"]) == (0, 8, [path.as_posix()])
    with Image.open(path) as gif:
        assert (gif.n_frames, gif.size) == (9, (100, 20))


def test_a_file_is_replaced_only_when_asked_and_only_by_a_finished_render(desk, tmp_path):
    path = tmp_path / "film.mp4"
    path.write_text("approved cut")
    assert desk.refused(RENDER, path=str(path))["code"] == "FILE_EXISTS"
    desk.cavalry.control("fail_native", nth=1, name="set", mode="ignore")
    failed = desk.call(RENDER, path=str(path), overwrite=True)
    assert (failed.state, failed.error["code"]) == ("rolled_back", "RENDER_FAILED")
    assert (listing(tmp_path), path.read_text()) == (["film.mp4"], "approved cut")
    assert desk.artist("api.getRenderQueueItems()") == []
    desk.ok(RENDER, path=str(path), overwrite=True)
    assert (listing(tmp_path), path.read_bytes()[4:8]) == (["film.mp4"], b"ftyp")


def test_bad_requests_write_nothing(desk, tmp_path):
    (tmp_path / "a.00004.png").touch()
    path = str(tmp_path / "a.png")
    assert "a.00004.png" in desk.refused(RENDER, path=path)["message"]
    for frames in ({"end": 9}, {"start": -1}, {"start": 3, "end": 2}):
        assert "0 to 8" in desk.refused(RENDER, path=path, **frames)["message"]
    assert ".mp4" in desk.refused(RENDER, path=str(tmp_path / "a.avi"))["candidates"]
    assert "absolute" in desk.refused(RENDER, path="a.mp4")["message"]
    assert "folder" in desk.refused(RENDER, path=str(tmp_path / "a.00004.png/b.mp4"))["message"]
    assert listing(tmp_path) == ["a.00004.png"]


def test_a_long_render_says_so_and_its_outcome_lists_the_files(desk, tmp_path):
    desk.switch("render_frame_ms", 150)
    path = tmp_path / "long.mov"
    while (result := desk.call(RENDER, path=str(path), timeout_s=0.4)).state == "not_started":
        assert result.error["code"] == "BRIDGE_TIMEOUT"
    assert result.state == "outcome_unknown" and "still rendering" in result.text
    outcome = desk.ok("get_outcome", request_id=result.error["request_id"], wait_s=60).data
    assert outcome["execution_state"] == "completed", outcome
    assert [Path(file) for file in outcome["result"]["files"]] == [path]
    assert outcome["result"]["bytes"] == path.stat().st_size > 0


def test_a_cancelled_render_is_a_failure(open_desk, tmp_path):
    desk = open_desk("--switch", "render_frame_ms=20")
    folder = tmp_path / "out"
    desk.prepare(
        SLIDE + "var canceller = new api.Timer({onTimeout() {"
        "  const [item] = api.getRenderQueueItems();"
        "  if (item && api.listDirectory(api.get(item, 'filePath')).length) api.cancelRender();"
        "}}); canceller.setInterval(1); canceller.start()"
    )
    for name in ("a.png", "a.mp4"):
        result = desk.call(RENDER, path=str(folder / name))
        assert (result.state, result.error["code"]) == ("rolled_back", "RENDER_FAILED")
    assert listing(folder) == []


def test_every_format_is_one_of_cavalrys():
    formats = set((SINGLE_FILES | SEQUENCES).values())
    assert formats <= set(RENDER_FORMATS)


def test_what_the_simulator_leaves_out_is_named_in_each_reply(desk, tmp_path):
    calls = {
        "cavalry_render_frame": {},
        "cavalry_contact_sheet": {"count": 2},
        RENDER: {"path": str(tmp_path / "a.gif"), "overwrite": True},
    }

    def named():
        return [desk.ok(tool, **given).data.get("not_simulated") for tool, given in calls.items()]

    desk.artist("var dots = api.create('halftoneFilter'); api.connect(dots, 'id', box, 'filters')")
    assert named() == [["Drawing halftoneFilter"]] * 3
    desk.artist("api.deleteLayer(dots)")
    assert named() == [None] * 3
