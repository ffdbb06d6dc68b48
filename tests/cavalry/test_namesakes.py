"""Several comps whose layers have the same names, as a copy's do."""

from tests.cavalry.test_edit import create, put

SMALL = {"resolution": [320, 180], "endFrame": 3}


def card(name):
    return [{"op": "comp", "name": name, "values": SMALL}, create("text", "Title")]


def opacities(desk):
    layers = desk.ok("cavalry_get_scene", name="Title").data["layers"]
    read = (
        desk.ok("cavalry_get_values", layer=id, attrs=["opacity"]).data
        for id in sorted(layer["id"] for layer in layers)
    )
    return [one["values"]["opacity"] for one in read]


def test_a_name_means_the_layer_in_the_comp_in_hand(desk):
    desk.edit(*card("A"), put("Title", {"opacity": 10}), *card("B"), put("Title", {"opacity": 20}))
    desk.edit(*card("C"), {"op": "comp", "comp": "A"}, put("Title", {"opacity": 30}))
    assert opacities(desk) == [30, 20, 100]


def test_each_tool_with_a_comp_finds_the_layer_in_it(desk, tmp_path):
    made = desk.edit(*card("A"), *card("B"))["created"]
    title = made[1]["id"]
    message = desk.refused("cavalry_edit", ops=[put("Title", {"opacity": 1})])["message"]
    assert f'{title} in "A"' in message and "`comp`" in message

    assert desk.ok("cavalry_render_frame", comp="A", layer="Title").data["layer"] == title
    assert desk.ok("cavalry_get_scene", comp="A", subtree="Title").data["layers"][0]["id"] == title
    (sheet := tmp_path / "rows.csv").write_text("words\nI\nMuch too long for the frame\n")
    bind = [{"layer": "Title", "attr": "text", "column": "words"}]
    desk.edit(put("Title", {"autoWidth": True, "autoHeight": True}), comp="A")
    path = str(tmp_path / "{words}.png")
    done = desk.ok("cavalry_render", comp="A", path=path, end=0, data=str(sheet), bind=bind).data
    assert [(one["row"], one["kind"], one["layer"]) for one in done["findings"]] == [
        (3, "off_frame", title)
    ]


def test_an_edit_that_begins_with_its_comp_may_follow_a_look_at_another(desk):
    desk.edit(*card("A"), *card("B"))
    desk.ok("cavalry_check", comp="A")
    for first in (create("star", "Lost"), {"op": "comp", "values": SMALL}):
        assert desk.refused("cavalry_edit", ops=[first, *card("C")])["code"] == "SCENE_MISMATCH"
    desk.edit(*card("C"))
    desk.edit(create("star", "Found"))
    assert "Found" in desk.names()
