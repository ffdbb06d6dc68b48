"""Replacing, copying and reframing, and what all revisions share: locks and the guard."""

import pytest

from tests.cavalry.setups import SETUPS
from tests.cavalry.test_edit import connect, create, key, put
from tests.cavalry.test_edit_quirks import value_at
from tests.cavalry.test_retime import COMP, EASINGS, notes_of, retime

RED, TEAL = {"r": 255, "g": 0, "b": 0}, {"r": 0, "g": 128, "b": 128}
BOXES = """
api.setActiveComp(%r);
%s.map((frame) => {
  api.setFrame(frame);
  return Object.fromEntries(api.getCompLayers(false).filter((id) => api.isShape(id)).map((id) => {
    const {left, right, bottom, top} = api.getBoundingBox(id, true);
    return [api.getNiceName(id), [left, right, bottom, top]];
  }));
})
"""


@pytest.fixture(scope="module")
def shared_desk(lasting_desk):
    """The property tests run these operations on the other route, and on both sides."""
    with lasting_desk(*SETUPS["resident"]) as desk:
        yield desk


def replace(what, old, new, **fields):
    return {"op": "replace", "what": what, "from": old, "to": new, **fields}


def test_a_colour_is_replaced_everywhere_and_keeps_its_alpha(desk):
    desk.edit(
        create("star", "Flat", values={"fill": "#ff000080", "stroke": "red"}),
        create("star", "Near", values={"fill": "#fe0000"}),
        create("star", "Wash", values={"fill": "linear-gradient(blue, red)"}),
        create("colorArray", "Palette", values={"array": ["#00f", "#f00"]}),
        create("star", "Driven"),
        connect("Palette", "Driven", "material.materialColor"),
        {"op": "comp", "name": "Other", "values": {"backgroundColor": "red"}},
        create("star", "Keyed"),
        key("Keyed", 0, {"fill": "black"}) | {"easing": EASINGS[-1]},
        key("Keyed", 10, {"fill": "red"}),
        create("star", "Twin"),
        key("Twin", 0, {"fill": "black"}) | {"easing": EASINGS[-1]},
        key("Twin", 10, {"fill": "teal"}),
        create("star", "Half", values={"fill": "black"}),
        key("Half", 0, {"fill.r": 0}),
        key("Half", 10, {"fill.r": 255}),
    )
    result = desk.edit(replace("color", "#f00", "teal"))
    assert {(hit["name"], hit["attr"], *hit.get("frames", [])) for hit in result["hits"]} == {
        ("Flat", "material.materialColor"),
        ("Flat", "stroke.strokeColor"),
        ("Wash: fill", "generator.gradient.1.color"),
        ("Palette", "array.1"),
        ("Other", "backgroundColor"),
        ("Keyed", "material.materialColor", 10),
        ("Half", "material.materialColor", 10),
    }
    assert value_at(desk, "Flat", "fill", 0) == TEAL | {"a": 128}
    assert value_at(desk, "Keyed", "fill", 4) == value_at(desk, "Twin", "fill", 4)
    assert value_at(desk, "Half", "fill", 5) == {"r": 0, "g": 64, "b": 64, "a": 255}
    again = desk.edit(replace("color", "red", "teal"))
    assert (again["hits"], again["notes"]) == ([], ['No color "#ff0000" was replaced.'])


def test_text_fonts_and_colours_are_replaced_in_style_runs_too(desk):
    bold = {"font": {"font": "Lato", "style": "Bold"}, "color": RED | {"a": 9}}
    styled = {"text": "2026 sale 2026", "overrides": [{"start": 5, "end": 9, **bold}]}
    desk.edit(
        create("text", "Title", values={"text": styled, "font": "Lato Bold"}),
        create("stringArray", "Lines", values={"array": ["in 2026!", "never"]}),
    )
    result = desk.edit(
        replace("text", "2026", "$&"),
        replace("text", "!", ""),
        replace("font", "lato", "Arial"),
        replace("color", "red", "teal"),
    )
    arial = {"font": "Arial", "style": "Bold"}
    run = {"start": 3, "end": 7, "font": arial, "color": TEAL | {"a": 9}}
    assert value_at(desk, "Title", "text", 0) == {"text": "$& sale $&", "overrides": [run]}
    assert (value_at(desk, "Title", "font", 0), len(result["hits"])) == (arial, 6)
    assert value_at(desk, "Lines", "array.0", 0) == "in $&"


@pytest.mark.parametrize(
    ("op", "code"),
    [
        (replace("color", "reddish", "blue"), "INVALID_VALUE"),
        (replace("font", "Lato", "No Such Font"), "FONT_NOT_FOUND"),
        (replace("font", "Lato", ""), "INVALID_PARAMS"),
        (replace("text", "", "x"), "INVALID_PARAMS"),
        ({"op": "reframe", "resolution": [0, 9]}, "INVALID_PARAMS"),
        (put("Blur", {"inFrame": 3}), "ATTRIBUTE_NOT_FOUND"),
    ],
)
def test_bad_input_is_refused_before_any_change(desk, op, code):
    desk.edit(create("blurFilter", "Blur"))
    assert desk.refused("cavalry_edit", ops=[create("star", "Star"), op])["code"] == code


def test_in_a_copied_comp_a_name_means_the_copy(desk):
    desk.edit(
        {"op": "comp", "name": "Controls"},
        create("value", "Level"),
        {"op": "comp", "comp": COMP},
        create("star", "Logo", values={"fill": "red"}),
        connect("Level", "Logo", "opacity"),
    )
    logo = desk.layer("Logo")
    made = desk.edit(
        {"op": "duplicate", "comp": COMP, "name": "Teal"},
        replace("color", "red", "teal", comp="Teal"),
        {"op": "comp", "comp": "Teal"},
        put("Logo", {"scale": 2}),
    )
    desk.edit(put("Logo", {"rotation": 5}), comp="Teal")
    layers = desk.dump()["layers"]
    [copy] = (layers[child] for child in layers[made["created"][0]["id"]]["children"])
    assert (layers[logo["id"]], copy["inputs"]) == (logo, logo["inputs"])
    wanted = {"scale.x": 2, "rotation.z": 5, "material.materialColor.g": 128}
    assert wanted.items() <= copy["values"].items()


@pytest.mark.parametrize("size", [[1080, 1920], [2560, 1080], [960, 540]])
def test_a_reframed_comp_shows_what_it_did_and_its_background_still_fills_it(desk, size):
    sky = {"generator.dimensions": [1920, 1080]}
    desk.edit(
        create("group", "Set", values={"position": [100, 0]}),
        create("rectangle", "Sky", parent="Set", values=sky | {"position": [-100, 0]}),
        create("star", "Corner", parent="Set", values={"position": [740, 420]}),
        create("ellipse", "Glow", values={"generator.radius": [1200, 900], "locked": True}),
        create("star", "Badge", parent="Glow", values={"position": [-840, -420]}),
        create("star", "Drop"),
        key("Drop", 0, {"position": [1100, 700]}) | {"easing": "SlowOut"},
        key("Drop", 20, {"position": [800, 400]}),
    )
    frames, original = [0, 10, 15, 20], desk.dump()["layers"]
    result = desk.edit({"op": "reframe", "comp": COMP, "resolution": size, "name": "Version"})
    assert original.items() <= desk.dump()["layers"].items()

    def place(box, width, height):
        reach = [-box[0] / width, box[1] / width, -box[2] / height, box[3] / height]
        if min(reach) >= 0.5 - 1e-6:
            return "fills"
        return "inside" if max(reach) <= 0.5 + 1e-6 else "waits" if min(reach) <= -0.5 else "edge"

    old, new = (desk.artist(BOXES % (comp, frames)) for comp in (COMP, result["created"][0]["id"]))
    for before, after in zip(old, new, strict=True):
        for name in ("Sky", "Corner", "Glow", "Badge", "Drop"):
            was = place(before[name], 1920, 1080)
            assert was == "edge" or place(after[name], *size) == was, name
    assert [place(boxes["Drop"], 1920, 1080) for boxes in old[::3]] == ["waits", "inside"]


@pytest.mark.parametrize("is_one_call", [False, True])
def test_a_nested_comp_that_fills_the_frame_gets_a_version_of_its_own(desk, is_one_call):
    ops = [
        {"op": "comp", "name": "Scene", "values": {"backgroundColor": "navy"}},
        create("star", "Corner", values={"position": [840, 420]}),
        {"op": "comp", "comp": COMP},
        create("compositionReference", "Nested", comp="Scene"),
    ]
    if not is_one_call:
        desk.edit(*ops)
    desk.edit(*ops * is_one_call, {"op": "reframe", "resolution": [1080, 1920]})
    version = desk.layer("Composition 1 1080x1920")
    [boxes] = desk.artist(BOXES % (version["id"], [0]))
    assert boxes["Nested"] == pytest.approx([-540, 540, -960, 960], abs=0.5)


REVISIONS = {
    "retime": (retime(comp=COMP, by=5), "api.keyframe(star, 9, {opacity: 1})"),
    "replace": (
        replace("color", "red", "teal"),
        'api.set(star, {"stroke.strokeColor": "#ff0000"})',
    ),
}


@pytest.mark.parametrize("kind", REVISIONS)
def test_a_revision_spares_unseen_work_and_locked_layers(desk, kind):
    op, overlap = REVISIONS[kind]
    for name in ("Star", "Locked"):
        looks = {"fill": "red", "stroke": "blue"}
        desk.edit(create("star", name, values=looks), key(name, 9, {"opacity": 5}))
    desk.artist(f"var star = 'basicShape#1'; {overlap}; api.set('basicShape#2', {{locked: true}})")
    locked = desk.layer("Locked")
    assert desk.refused("cavalry_edit", ops=[op])["code"] == "STALE_READ"
    desk.artist("api.set('basicShape#1', {scale: [2, 2]})")
    assert 'Skipped, as locked: basicShape#2 ("Locked").' in notes_of(desk, op)
    assert desk.layer("Locked") == locked
    alone = {name: value for name, value in op.items() if name != "comp"} | {"layer": "Locked"}
    assert desk.refused("cavalry_edit", ops=[alone])["code"] == "LAYER_LOCKED"


MOTIONS = {
    "both axes": [(0, {"position": [0, 50]}), (12, {"position": [200, -90]})],
    "one axis": [(0, {"position.x": 0}), (12, {"position.x": 200})],
    "timed apart": [(0, {"position": 9}), (5, {"position.y": 70}), (12, {"position.x": 200})],
    "all": [
        (0, {"position": 9, "scale": 1, "rotation": 0}),
        (12, {"position": 90, "scale": 2, "rotation": 400}),
    ],
}


@pytest.mark.parametrize("motion", MOTIONS)
@pytest.mark.parametrize("turn", [0, 30])
def test_a_keyed_layer_keeps_its_path_under_a_still_parent(desk, motion, turn):
    first, *rest = (key("Box", frame, values) for frame, values in MOTIONS[motion])
    desk.edit(
        create("group", "Old", values={"position": [-40, 7], "pivot": [3, 3]}),
        create("group", "New", values={"position": [300, 100], "scale": 2, "rotation": turn}),
        create("rectangle", "Box", parent="Old", values={"position.y": 20}),
        first | {"easing": EASINGS[-1]},
        *rest,
    )

    def path():
        return [
            side for boxes in desk.artist(BOXES % (COMP, [0, 3, 8, 12])) for side in boxes["Box"]
        ]

    before, scene = path(), desk.dump()
    assert "Side effect" not in notes_of(desk, {"op": "parent", "layer": "Box", "parent": "New"})
    assert path() == pytest.approx(before)
    desk.ok("undo_edit")
    assert desk.dump() == scene


@pytest.mark.parametrize(
    "cause",
    [
        [key("Box", 0, {"position": 1}), key("Arm", 0, {"rotation": 0})],
        [create("oscillator", "Wave"), connect("Wave", "Box", "position.x")],
    ],
)
def test_a_parent_that_would_make_a_layer_jump_is_refused_unless_it_keeps_its_values(desk, cause):
    desk.edit(create("group", "Arm", values={"position": 50}), create("star", "Box"), *cause)
    op = {"op": "parent", "layer": "Box", "parent": "Arm"}
    assert "keepLocal" in desk.refused("cavalry_edit", ops=[op])["message"]
    desk.edit(op | {"keepLocal": True})


def test_a_vector_or_colour_may_come_as_json_text_and_a_text_stays_text(desk):
    values = {"position": "[2,2]", "scale": ' {"y": 3}', "fill": "[0, 128, 128]", "text": "[2,2]"}
    desk.edit(create("text", "Title", values=values), key("Title", 0, {"pivot": "[4, 5]"}))
    found = [
        value_at(desk, "Title", attr, 0) for attr in ("position.x", "scale.y", "pivot.y", "fill")
    ]
    assert found == [2, 3, 5, TEAL | {"a": 255}]
    assert desk.layer("Title")["values"]["text"] == "[2,2]"
