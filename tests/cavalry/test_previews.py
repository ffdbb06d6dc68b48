import io
import json
from pathlib import Path

import pytest
from PIL import Image

FRAME, SHEET = "cavalry_render_frame", "cavalry_contact_sheet"
RED, WHITE = (255, 0, 0), (255, 255, 255)
# A red square that crosses a 400 x 200 comp from left to right in frames 0 to 10.
CROSSING = """
api.set(api.getActiveComp(), {resolution: [400, 200], endFrame: 10});
var box = api.primitive("rectangle", "Box");
api.set(box, {"generator.dimensions": [60, 60], "material.materialColor": "#ff0000"});
api.keyframe(box, 0, {"position.x": -150});
api.keyframe(box, 10, {"position.x": 150});
"""
VIEW = "[api.getActiveComp(), api.getFrame(), api.getSelection()]"


def picture(result):
    return Image.open(io.BytesIO(result.picture)).convert("RGB")


def test_a_frame_of_another_comp_leaves_the_artists_view_alone(desk):
    desk.prepare(
        CROSSING + "api.setFrame(3); api.setActiveComp(api.createComp('Other'));"
        "api.select([api.create('group', 'Held')]); api.setFrame(7)"
    )
    view = desk.artist(VIEW)
    end = desk.ok(FRAME, comp="Composition 1", frame=10, scale=1)
    assert (end.data["comp"], end.data["frame"]) == ("compNode#1", 10)
    assert [picture(end).getpixel((x, 100)) for x in (50, 350)] == [WHITE, RED]
    assert desk.ok(FRAME, comp="compNode#1").data["frame"] == 3
    assert desk.artist(VIEW) == view


@pytest.mark.parametrize(("scale", "width"), [(None, 200), (0, 200), (0.001, 40), (9, 800)])
def test_the_scale_is_clamped(desk, scale, width):
    desk.prepare(CROSSING)
    result = desk.ok(FRAME, scale=scale)
    assert picture(result).width == width
    assert result.raw["content"][0]["mimeType"] == "image/png"
    assert "structuredContent" not in result.raw


def test_a_large_frame_is_fitted_and_kept_whole_on_disk(desk):
    result = desk.ok(FRAME, scale=1.1)
    assert picture(result).width == 2000
    with Image.open(result.data["path"]) as on_disk:
        assert on_disk.width == 2112


def test_a_preview_queued_behind_an_edit_shows_its_connections(desk):
    desk.prepare(CROSSING)
    connect = """
    const tint = api.primitive("ellipse", "Tint");
    api.set(tint, {"material.materialColor": "#0000ff", hidden: true});
    api.connect(tint, "material.materialColor", "basicShape#1", "material.materialColor");
    """
    desk.cavalry.freeze()
    desk.broker.start("cavalry_execute_script", code=connect)
    preview = desk.broker.start(FRAME, scale=1)
    desk.ok("get_outcome")
    desk.cavalry.thaw()
    assert picture(preview.result()).getpixel((50, 100)) == (0, 0, 255)


def test_a_contact_sheet_shows_each_frame_in_order_above_a_label(desk):
    desk.prepare(CROSSING + "api.setFrame(2)")
    result = desk.ok(SHEET, count=3)
    assert (result.data["frames"], result.data["columns"]) == ([0, 5, 10], 2)
    sheet, corners = picture(result), [(8, 8), (416, 8), (8, 242)]
    for (left, top), box_x in zip(corners, (50, 200, 350), strict=True):
        row = [x for x in (50, 200, 350) if sheet.getpixel((left + x, top + 100)) == RED]
        assert row == [box_x]
    labels = {sheet.crop((x, y + 200, x + 100, y + 226)).tobytes() for x, y in corners}
    assert len(labels) == 3
    assert desk.artist("api.getFrame()") == 2
    path = Path(result.data["path"])
    assert list(path.parent.glob(f"{path.stem}*")) == [path]


def test_the_fullest_sheet_of_a_tall_comp_fits(desk):
    desk.prepare("api.set(api.getActiveComp(), {resolution: [2160, 3840]})")
    result = desk.ok(SHEET, frames=list(range(36)))
    assert max(picture(result).size) <= 2000 and len(result.picture) <= 700_000


def test_bad_frames_and_comps_are_refused_with_what_is_there(desk):
    desk.prepare(CROSSING + "api.setFrame(4)")
    assert "0 to 10" in desk.refused(FRAME, frame=11)["message"]
    assert "0 to 10" in desk.refused(SHEET, frames=[1, -1])["message"]
    assert desk.refused(FRAME, comp="Compositon 1")["candidates"] == ["Composition 1"]
    assert desk.artist("api.getFrame()") == 4


def test_a_script_that_names_the_suffix_finds_its_picture(open_desk, tmp_path):
    """As the replaced bridge's preview does."""
    path = json.dumps((tmp_path / "x.png").as_posix())
    code = f"api.renderPNGFrame({path}, 10); api.filePathExists({path})"
    assert open_desk().script(code).text == "true"
    assert [file.name for file in tmp_path.glob("x.*")] == ["x.png"]


@pytest.mark.parametrize("fill", ["#fff", "#000", "#858585"])
def test_what_is_on_a_clear_comp_can_be_seen_whatever_its_colour(desk, fill):
    desk.edit(
        {"op": "comp", "values": {"resolution": [200, 100], "backgroundColor": "#fff0"}},
        {"op": "create", "type": "textShape", "values": {"text": "Hi", "fill": fill}},
    )
    frame = desk.ok(FRAME, scale=1)
    for seen in (picture(frame), picture(desk.ok(SHEET, count=1)).crop((8, 8, 208, 108))):
        darkest, lightest = seen.convert("L").getextrema()
        assert lightest - darkest > 60
    with Image.open(frame.data["path"]) as on_disk:
        assert on_disk.getpixel((0, 0))[3] == 0 and "backdrop" in frame.data


def test_one_layer_is_shown_alone_and_the_artists_solo_comes_back(desk):
    desk.prepare(CROSSING + "var dot = api.primitive('ellipse', 'Dot'); api.select([])")
    before = desk.dump()

    def shows(**arguments):
        seen = picture(desk.ok(FRAME, scale=1, **arguments))
        return [seen.getpixel((x, 100)) != WHITE for x in (50, 200)]

    assert [shows(layer="Box"), shows(layer="Dot"), shows()] == [[1, 0], [0, 1], [1, 1]]
    desk.artist("api.soloLayers([dot])")
    assert [shows(layer="Box"), shows()] == [[1, 0], [0, 1]]
    assert desk.dump() == before
    assert desk.refused(FRAME, layer="Bax")["candidates"] == ["Box"]


def test_an_onion_skin_shows_earlier_frames_fainter(desk):
    desk.prepare(CROSSING)
    skin = picture(desk.ok(SHEET, count=3, onion=True))
    first, middle, last, between = (skin.getpixel((8 + x, 108)) for x in (50, 200, 350, 125))
    assert (last, between) == (RED, WHITE) and RED < middle < first < WHITE


def test_a_white_layer_of_a_white_comp_is_shown_on_its_backdrop(desk):
    desk.prepare(
        CROSSING + "api.set(box, {'generator.dimensions': [900, 900]});"
        "api.set(api.primitive('star', 'Star'), {'material.materialColor': '#ffffff'})"
    )
    seen = picture(desk.ok(FRAME, layer="Star", scale=1))
    assert [seen.getpixel((x, 100)) for x in (10, 200)] == [RED, WHITE]


def test_an_onion_skin_leaves_a_growing_shape_whole(desk):
    desk.prepare(
        CROSSING + "api.deleteAnimation(box, 'position.x'); api.set(box, {position: [0, 0]});"
        "api.keyframe(box, 0, {'scale.x': 1, 'scale.y': 1});"
        "api.keyframe(box, 2, {'scale.x': 2, 'scale.y': 2})"
    )
    skin = picture(desk.ok(SHEET, frames=[0, 1, 2], onion=True))
    last = picture(desk.ok(FRAME, frame=2, scale=1))
    assert skin.crop((8, 8, 8 + last.width, 8 + last.height)).tobytes() == last.tobytes()
