"""Paths, gradients, trims, masks and filters, judged by the scene and by its pictures."""

import io
import json

import pytest
from PIL import Image

from tests.cavalry.setups import QUICK_SETUPS
from tests.cavalry.test_edit import connect, create, key, keys_of, put
from tests.sampling import sampled

pytestmark = BOTH_SIDES = pytest.mark.parametrize(
    "shared_desk", sampled(QUICK_SETUPS, ["resident"]), indirect=True
)
SMALL = {"op": "comp", "values": {"resolution": [200, 200]}}
RED, BLUE, WHITE, BLACK = (255, 0, 0), (0, 0, 255), (255, 255, 255), (0, 0, 0)
SQUARE = "M-50 -50 H50 V50 H-50 Z"


def card(name="Card", **values):
    return create("rectangle", name, values={"generator.dimensions": [160, 80], **values})


def picture(desk, frame=0):
    """Gives the colour at a place, in SVG's axes from the centre."""
    png = desk.ok("cavalry_render_frame", frame=frame, scale=1).picture
    image = Image.open(io.BytesIO(png)).convert("RGB")
    return lambda x, y: image.getpixel((image.width // 2 + x, image.height // 2 + y))


def near(colour, by=16):
    return pytest.approx(colour, abs=by)


def read(desk, layer, attr, **arguments):
    return desk.ok("cavalry_get_values", layer=layer, attrs=[attr], **arguments).data["values"][
        attr
    ]


@pytest.mark.parametrize(
    ("given", "plain"),
    [
        ("m10,20 30-5h.5v1e1z", "M10 20 L40 15 L40.5 15 L40.5 25 Z"),
        ("M0 0C0 9 9 9 9 0s9-9 9 0", "M0 0 C0 9 9 9 9 0 C9 -9 18 -9 18 0"),
        ("M0 0Q3 9 6 0t6 0", "M0 0 C2 6 4 6 6 0 C8 -6 10 -6 12 0"),
        ("M10 0a10 10 0 0110 10", "M10 0 C15.523 0 20 4.477 20 10"),
        ("M0 0A0 5 0 0 0 9 9A5 5 0 0 0 9 9", "M0 0 L9 9"),
        ("M0 0L9 0 9 9 0 0Zl-5 5M1 1", "M0 0 L9 0 L9 9 Z M0 0 L-5 5"),
    ],
)
def test_path_data_is_read_back_in_absolute_commands(desk, given, plain):
    desk.edit(
        create("path", "Made", values={"d": given}), create("path", "Set", values={"d": SQUARE})
    )
    desk.edit(put("Set", {"d": given}))
    assert read(desk, "Made", "d") == plain
    assert desk.ok("cavalry_get_values", layer="Set").data["values"]["d"] == plain


def test_a_path_has_svg_s_axes_and_fill_rule_and_lies_around_its_position(desk):
    twice = "M0 0h60v60h-60z M20 20h20v20h-20z"
    half_disc = "M-90 -20a30 30 0 0 1 60 0z"
    desk.edit(SMALL, create("path", "P", values={"d": twice + half_disc, "fill": "red"}))
    desk.edit(put("P", {"position": [10, 0]}))
    at = picture(desk)
    assert [at(40, 30), at(66, 55), at(-50, -45)] == [RED] * 3
    assert [at(40, -30), at(5, 30), at(-50, -10)] == [WHITE] * 3


def test_an_open_stroked_path_is_a_line_that_a_trim_draws_on(desk):
    line = {"d": "M-80 0 H0 V80", "stroke": "blue", "stroke.width": 10}
    desk.edit(SMALL, create("path", "Line", values=line))
    desk.edit(key("Line", 0, {"trim": 0}), key("Line", 10, {"trimEnd": 100}))
    half, whole = picture(desk, 4), picture(desk, 10)
    assert [half(-60, 0), half(0, 60), whole(0, 60), whole(-20, 20)] == [BLUE, WHITE, BLUE, WHITE]
    assert read(desk, "Line", "trim", frame=5) == [0, 50]


@pytest.mark.parametrize("easing", [None, "cubic-bezier(0.25, 0.1, 0.25, 1)"])
def test_a_path_morphs_to_one_with_more_points_and_contours(desk, easing):
    small, large = "M-20 0 H20 L0 20 Z", "M-80 -80 H80 V80 H0 H-80 Z M90 90 h5 v5 z"
    desk.edit(create("path", "P", values={"d": small}), key("P", 0, {"d": small}, easing=easing))
    desk.edit(key("P", 10, {"d": large}))
    widths = [
        desk.ok("cavalry_get_values", layer="P", frame=f).data["bounds"]["left"] for f in (0, 5, 10)
    ]
    assert widths == pytest.approx([-20, -20 - 60 * (0.802 if easing else 0.5), -80], abs=0.2)
    keys = desk.ok("cavalry_get_keyframes", layer="P", attr="d").data["keyframes"]
    assert keys[1]["value"] == "M-80 -80 L80 -80 L80 80 L0 80 L-80 80 Z M90 90 L95 90 L95 95 Z"
    assert (
        desk.call("cavalry_edit", ops=[put("P", {"d": small})]).error["code"] == "ATTRIBUTE_KEYED"
    )
    desk.edit({"op": "unkey", "layer": "P", "attr": "d"}, put("P", {"d": small}))
    assert read(desk, "P", "d") == "M-20 0 L20 0 L0 20 Z"


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"d": "M0 0 L10 10 x 20 20"}, "character 13, a command"),
        ({"d": "M0 0 L10"}, "character 9, for L, a number"),
        ({"d": "M0 0 L1 1 Z 5 5"}, "character 13"),
        ({"d": "M0 0 A5 5 0 2 0 9 9"}, "character 13, for A, a flag"),
        ({"d": "M0 0 L1e999 0"}, "character 7"),
        ({"d": "L0 0"}, "character 1, M"),
        ({"d": "M5 5"}, "draws nothing"),
        ({"d": [0, 0]}, "takes a text"),
        ({"fill": "linear-gradient(90deg, red, bleu)"}, "character 29, 'bleu' is not a colour"),
        ({"fill": "linear-gradient(90px, red, blue)"}, "character 17, '90px' is not an angle"),
        ({"fill": "linear-gradient(to left right, red, blue)"}, "character 25"),
        ({"fill": "linear-gradient(red 5px, blue)"}, "character 21, '5px' is not a percentage"),
        ({"fill": "linear-gradient(red,, blue)"}, "character 21"),
        ({"fill": "linear-gradient(red, blue"}, "`)` is missing"),
        ({"stroke": "radial-gradient(red)"}, "two or more colours"),
        ({"stroke": "radial-gradient()"}, "two or more colours"),
        ({"fill": "conic-gradient(red, blue)"}, "is not linear-gradient"),
        ({"filter": "blur(4px) sepia(1)"}, "character 11"),
        ({"filter": "blur('4px')"}, "character 6"),
        ({"filter": "(" * 5000 + ")" * 5000}, "over 200 brackets"),
        ({"filter": "blur(-4px)"}, "character 6"),
        ({"filter": "drop-shadow(4px)"}, "2 or more lengths"),
    ],
)
def test_bad_path_data_and_css_are_refused_with_the_place(desk, values, words):
    error = desk.refused("cavalry_edit", ops=[card(), create("path", "P", values=values)])
    assert (words in error["message"], error["op_index"]) == (True, 1), error


PURPLE = (128, 0, 128)


@pytest.mark.parametrize(
    ("css", "colours"),
    [
        ("linear-gradient(red, blue)", {(0, -39): RED, (70, 0): PURPLE, (0, 38): BLUE}),
        ("linear-gradient(to left, red, blue)", {(78, 0): RED, (-79, 30): BLUE}),
        ("linear-gradient(0.25turn, red 50%, blue 0)", {(-3, 0): RED, (3, 0): BLUE}),
        ("linear-gradient(90deg, red -100%, blue)", {(-79, 0): PURPLE, (78, 0): BLUE}),
        ("linear-gradient(90deg, red, black, blue 50%)", {(-40, 0): BLACK, (9, 0): BLUE}),
        ("linear-gradient(90deg, red, #f000)", {(-79, 0): RED, (78, 0): WHITE}),
        ("linear-gradient(to top right, red, blue)", {(-78, -39): PURPLE, (78, -39): BLUE}),
        ("radial-gradient(red, blue)", {(0, 0): RED, (40, 20): PURPLE, (78, 38): BLUE}),
        ("radial-gradient(circle closest-side, red, blue)", {(20, 0): PURPLE, (0, 20): PURPLE}),
        ("radial-gradient(60px at top left, red, blue)", {(-79, -39): RED, (-50, -39): PURPLE}),
    ],
)
def test_a_gradient_is_drawn_as_css_draws_it_and_reads_back_as_itself(desk, css, colours):
    desk.edit(SMALL, card(fill=css))
    for _ in ("as given", "as read"):
        at = picture(desk)
        assert {place: at(*place) for place in colours} == {p: near(c) for p, c in colours.items()}
        desk.edit(put("Card", {"fill": read(desk, "Card", "fill")}))


def test_a_gradient_spans_a_stroke_and_a_whole_text(desk):
    across = "linear-gradient(90deg, red 50%, blue 50%)"
    text = {"text": "HHHH", "fontSize": 30, "autoWidth": True, "position": [0, 95], "fill": across}
    desk.edit(SMALL, card(stroke=across, fill="none"), create("text", "T", values=text))
    desk.edit(key("T", 0, {"scale": 0}), key("T", 9, {"scale": 1}), put("T", {"fill": across}))
    at, box = picture(desk, 9), desk.ok("cavalry_get_values", layer="T", frame=9).data["bounds"]
    assert [at(-60, 40), at(60, 40), at(0, 0)] == [RED, BLUE, WHITE]
    inked = {
        c: [x for x in range(100) for y in range(-99, -45) if at(x, y) == c] for c in (RED, BLUE)
    }
    assert max(inked[RED]) <= box["centre"]["x"] <= min(inked[BLUE]) + 1


def test_replacing_a_gradient_or_a_filter_leaves_no_litter(desk):
    desk.edit(card(fill="#06c"))
    flat = desk.dump()
    dressed = {"fill": "linear-gradient(red, #00f0)", "filter": "blur(2px) glow(9px, gold)"}
    made = desk.edit(put("Card", dressed))["created"]
    assert [layer["name"] for layer in made] == ["Card: fill", "Card: blur", "Card: glow"]
    other = {"fill": "radial-gradient(red, lime, blue)", "filter": "glow(4px)"}
    result = desk.edit(put("Card", other))
    assert (result["created"], result["deleted"]) == ([], [made[1]["id"]])
    assert "notes" not in result
    assert read(desk, "Card", "filter") == "glow(4px #ffffff)"
    desk.edit(put("Card", dressed))
    desk.edit(put("Card", {"fill": [0, 102, 204], "filter": "none"}))
    assert desk.dump() == flat


def test_a_copy_and_a_sharer_get_gradients_of_their_own(desk):
    first, second = "linear-gradient(90deg, #ff0000 0%, #0000ff 100%)", "radial-gradient(red, tan)"
    desk.edit(
        card(fill=first), card("Sharer"), {"op": "duplicate", "layer": "Card", "name": "Copy"}
    )
    desk.edit(connect("gradientShader#1", "Sharer", "fill"))
    assert read(desk, "Sharer", "fill") == first
    desk.edit(put("Copy", {"fill": second}), put("Sharer", {"fill": second}))
    assert read(desk, "Card", "fill") == first
    desk.edit(*({"op": "delete", "layer": name} for name in ("Card", "Copy", "Sharer")))
    assert desk.names() == []


def test_a_helper_is_made_in_its_layer_s_comp(desk):
    desk.edit(card(), {"op": "comp", "name": "Other"})
    desk.edit(put("Card", {"filter": "blur(3px)"}))
    assert (desk.layer("Card: blur")["comp"], desk.names()) == ("compNode#1", [])


def test_gradients_and_filters_are_keyed(desk):
    start = {"fill": "linear-gradient(red, red)", "filter": "blur(10px)"}
    end = {"fill": "linear-gradient(blue, blue)", "filter": "blur(0)"}
    desk.edit(SMALL, card(), key("Card", 0, start), key("Card", 10, end))
    assert (picture(desk, 5)(0, 0), read(desk, "Card", "filter", frame=5)) == (
        near(PURPLE),
        "blur(5px)",
    )
    assert (picture(desk, 0)(0, 42) != WHITE, picture(desk, 10)(0, 42)) == (True, WHITE)
    for values, words in [
        ({"fill": "linear-gradient(red, tan, blue)"}, "number of stops"),
        ({"fill": "red"}, "would hide the colour"),
    ]:
        assert words in desk.call("cavalry_edit", ops=[key("Card", 20, values)]).error["message"]


def test_a_shadow_falls_as_in_css(desk):
    desk.edit(SMALL, card(fill="red", filter="drop-shadow(10px 20px blue)"))
    at = picture(desk)
    assert [at(85, 55), at(0, -50), at(0, 0)] == [BLUE, WHITE, RED]


@pytest.mark.parametrize(
    ("mode", "inside", "outside"),
    [
        (None, RED, WHITE),
        ("subtract", WHITE, RED),
        ("alpha", RED, WHITE),
        ("alpha inverted", WHITE, RED),
    ],
)
def test_a_mask_takes_the_place_of_the_same_shape_s_earlier_one(desk, mode, inside, outside):
    mask = {"op": "mask", "layer": "Card", "from": "Hole"}
    desk.edit(SMALL, card(fill="red"), create("ellipse", "Hole", values={"generator.radius": 20}))
    desk.edit(mask | {"mode": "subtract"})
    desk.edit(mask | {"mode": mode})
    at = picture(desk)
    assert [at(0, 0), at(60, 0)] == [inside, outside]


def test_a_matte_that_a_group_would_ignore_is_refused(desk):
    desk.edit(card(), create("group", "G"))
    mask = {"op": "mask", "layer": "G", "from": "Card", "mode": "alpha"}
    assert "Precompose it" in desk.refused("cavalry_edit", ops=[mask])["message"]


@pytest.mark.parametrize("colour", ["#06c", "#0066cc", "rgb(0 102 204)", [0, 102, 204]])
def test_a_colour_that_states_no_alpha_leaves_it(desk, colour):
    desk.edit(card("Set", fill="#ff880080"), card("Keyed", fill="#ff880080"))
    desk.edit(put("Set", {"fill": colour}), key("Keyed", 0, {"fill": colour}))
    for name in ("Set", "Keyed"):
        assert read(desk, name, "fill") == {"r": 0, "g": 102, "b": 204, "a": 128}


def test_a_colour_is_never_left_invisible_and_fades_both_ways(desk):
    desk.edit(card(fill="transparent"), card("In"), card("Out"), put("Card", {"fill": "red"}))
    desk.edit(key("In", 0, {"fill": "#f000"}), key("In", 9, {"fill": "red"}))
    desk.edit(key("Out", 0, {"fill": "red"}, easing="SlowIn"), key("Out", 9, {"fill": "#f000"}))
    alpha = "material.materialColor.a"
    assert read(desk, "Card", "fill.a") == 255
    assert [keys_of(desk, name)[alpha] for name in ("In", "Out")] == [
        [(0, 0), (9, 255)],
        [(0, 255), (9, 0)],
    ]
    assert desk.layer("Out")["keys"][alpha][0]["easing"] == "SlowIn"


@pytest.mark.parametrize(
    ("paint", "path"), [("fill", "material.materialColor"), ("stroke", "stroke.strokeColor")]
)
def test_fill_and_stroke_are_paths_in_every_tool(desk, paint, path):
    desk.edit(card(), card("Source", **{paint: "red"}), key("Card", 3, {paint: "#010203"}))
    values = desk.ok("cavalry_get_values", layer="Card", attrs=[paint, f"{paint}.g"])
    assert (values.data["values"][f"{paint}.g"], paint in values.data["animated"]) == (2, True)
    keys = desk.ok("cavalry_get_keyframes", layer="Card", attr=paint).data["keyframes"]
    assert [one["value"] for one in keys] == [1, 2, 3]
    assert path in json.dumps(desk.ok("cavalry_describe_layer", layer="Card", match=paint).data)
    desk.edit({"op": "unkey", "layer": "Card", "attr": paint})
    desk.ok("cavalry_connect", **{"from": "Source"}, fromAttr=paint, to="Card", toAttr=paint)
    desk.edit({"op": "expression", "layer": "Card", "attr": paint, "expression": "*1"})
    assert list(desk.layer("Card")["inputs"]) == list(desk.layer("Card")["expressions"]) == [path]
    desk.edit({"op": "disconnect", "to": "Card", "toAttr": paint})
    assert "inputs" not in desk.layer("Card")


@pytest.mark.parametrize(
    ("kind", "match", "path"),
    [
        ("star", None, "generator.sides"),
        ("path", "trim", "stroke.trimEnd"),
        ("text", "font", "fontSize"),
        ("planarCamera", None, "position"),
        ("circleDistribution", "count", "generator.count"),
        ("comp", "fps", "fps"),
    ],
)
def test_a_type_is_described_and_the_scene_left_as_it_was(desk, kind, match, path):
    desk.prepare('api.select([api.create("group")])')
    before = desk.dump()
    described = desk.ok("cavalry_describe_layer", type=kind, match=match)
    assert path in [attribute["path"] for attribute in described.data["attributes"]]
    for bad in ({"type": "stra"}, {"type": "star", "match": "zzz"}, {"type": "cameraGuide"}, {}):
        desk.refused("cavalry_describe_layer", **bad)
    assert desk.dump() == before


def test_a_flat_stroke_replaces_the_stroke_s_own_gradient(desk):
    desk.edit(SMALL, card(**{"stroke.colorMode": "Gradient"}), put("Card", {"stroke": "red"}))
    assert picture(desk)(0, 40) == RED
