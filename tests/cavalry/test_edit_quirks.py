"""Edits amid Cavalry's known quirks: hidden sources, closing lists, loops and links."""

import pytest

from tests.cavalry.test_edit import connect, create, key, keys_of, put
from tests.cavalry.test_edit_rollback import LAST_STRAW

SCENE = """
var box = api.primitive("rectangle", "Box");
var disc = api.primitive("ellipse", "Disc");
api.primitive("star", "Logo");
api.create("duplicator", "Clones");
api.create("value", "Five");
api.create("animationControl", "Rig");
api.setStroke(box, true);
api.connect(disc, "generator.radius.x", disc, "generator.radius.y");
api.connect(disc, "scale.x", disc, "scale.y");
for (var frame of [0, 10]) api.keyframe(box, frame, {"rotation.z": frame});
var curve = api.getInConnection(box, "rotation.z").split(".")[0];
api.set(curve, {preInfinity: 4, postInfinity: 1});
api.connect("animationControl#1", "out", curve, "percent");
"""
OTHER_SIDES = (
    "connection_names=out",
    "part_names=part",
    "every_list_closes_gap=false",
    "disconnect_unhides=true",
    "driven_get=null",
    "keys_show_as_input=true",
    "one_sided_limits_clamp=false",
    "unknown_attribute=crash",
    "unknown_type=throw",
    "unused_paint_stays=false",
    "out_frames_follow_comp=true",
)
SETUPS = {"as recorded": (), "other sides": tuple(f"--switch={side}" for side in OTHER_SIDES)}
# The layer, its list, what goes into that, and the slot's plug.
LISTS = [
    ("Box", "filters", "sceneGroup::gaussianBlurFilter", ""),
    ("Box", "deformers", "bend", ""),
    ("Box", "masks", "ellipse", ".id"),
    ("Box", "trackMattes", "ellipse", ".id"),
    ("Box", "multiStroke", "strokeMaterial", ""),
    ("Box", "material.colorShaders", "gradientShader", ".shader"),
    ("Box", "stroke.colorShaders", "gradientShader", ".shader"),
    ("Clones", "shapes", "ellipse", ""),
    ("Five", "falloffs", "falloff", ".id"),
    ("Glow", "mattes", "ellipse", ".matteLayer"),
]


@pytest.fixture(scope="module", params=SETUPS)
def shared_desk(request, lasting_desk):
    with lasting_desk(*SETUPS[request.param]) as desk:
        yield desk


@pytest.fixture
def desk(desk):
    desk.prepare(SCENE + 'api.create("glowFilter", "Glow")')
    return desk


def assert_rolls_back(desk, *ops):
    before = desk.dump()
    result = desk.call("cavalry_edit", ops=[*ops, LAST_STRAW])
    assert (result.state, result.error["op_index"]) == ("rolled_back", len(ops)), result.text
    assert desk.dump() == before


def disconnect(target, attr, source=None):
    return {"op": "disconnect", "to": target, "toAttr": attr, "from": source}


def unkey(layer, attr, frame=None):
    return {"op": "unkey", "layer": layer, "attr": attr, "frame": frame}


def value_at(desk, layer, attr, frame):
    return desk.ok("cavalry_get_values", layer=layer, attrs=[attr], frame=frame).data["values"][
        attr
    ]


@pytest.mark.parametrize(
    ("target", "attr"), [("New", "shapes"), ("Box", "masks"), ("Box", "trackMattes.0")]
)
def test_a_source_that_connecting_hid_shows_again_or_is_said_to_be_hidden(desk, target, attr):
    ops = [create("duplicator", "New"), connect("Logo", target, attr)]
    assert_rolls_back(desk, *ops)
    [note] = desk.edit(*ops)["notes"]
    assert note.startswith(f"Connecting hid {desk.layer('Logo')['id']}.")
    assert desk.layer("Logo")["values"]["hidden"] is True


def test_a_new_source_is_said_to_be_hidden_unless_it_was_asked_to_show(desk):
    result = desk.edit(
        create("star", "Mask"),
        create("star", "Matte", values={"hidden": False}),
        connect("Mask", "Box", "masks"),
        connect("Matte", "Box", "trackMattes"),
    )
    [note] = result["notes"]
    assert note.startswith(f"Connecting hid {desk.layer('Mask')['id']}.")
    assert "hidden" not in desk.layer("Matte").get("values", {})


@pytest.mark.parametrize(("layer", "attr", "kind", "plug"), LISTS)
def test_a_list_comes_back_whole_and_in_order(desk, layer, attr, kind, plug):
    made = desk.edit(
        *(create(kind, name) for name in "ABCD"),
        *(connect(name, layer, attr) for name in "ABC"),
        *([put(layer, {f"{attr}.1.enabled": False})] if plug else []),
    )["created"]
    a, b, c, _ = (f"{source['id']}.id" for source in made)

    def slots():
        inputs = sorted(desk.layer(layer).get("inputs", {}).items())
        return {path: source for path, source in inputs if path.startswith(attr)}

    assert slots() == {f"{attr}.0{plug}": a, f"{attr}.1{plug}": b, f"{attr}.2{plug}": c}
    assert_rolls_back(desk, connect("D", layer, f"{attr}.0"))
    assert_rolls_back(desk, connect("D", layer, attr))
    assert_rolls_back(desk, disconnect(layer, f"{attr}.0{plug}"))
    assert_rolls_back(desk, disconnect(layer, attr), connect("C", layer, attr))

    desk.edit(connect("B", layer, attr), disconnect(layer, attr, "A"))
    assert list(slots().values()) == [b, c]
    desk.edit(disconnect(layer, attr))
    assert slots() == {}


def test_so_it_does_if_cavalry_makes_no_empty_slots(desk):
    desk.switch("every_list_closes_gap", True)
    desk.edit(*(connect(name, "Box", "masks") for name in ("Disc", "Logo", "Clones")))
    desk.cavalry.control("fail_native", nth=1, count=99, mode="ignore", name="addArrayIndex")
    assert_rolls_back(desk, disconnect("Box", "masks.0"))


def test_a_source_is_connected_and_disconnected_under_the_name_that_it_was_given(desk):
    desk.switch("connection_names", "id")
    desk.edit(
        create("pointConstraint", "Pin"),
        connect("Box", "Pin", "target"),
        connect("Pin", "Logo", "position") | {"fromAttr": "out"},
    )
    assert desk.layer("Logo")["inputs"] == {"position": "pointConstraint#1.out"}
    assert_rolls_back(desk, disconnect("Logo", "position"))
    desk.edit(disconnect("Logo", "position"))
    assert "inputs" not in desk.layer("Logo")


@pytest.mark.parametrize("frames", [[None], [0], [0, 10]])
def test_a_curve_keeps_its_loops_and_its_rig_control(desk, frames):
    settings = desk.layer("Box")["curves"]
    unkeys = [unkey("Box", "rotation", frame) for frame in frames]
    assert_rolls_back(desk, *unkeys)
    assert "notes" not in desk.edit(*unkeys, key("Box", 20, {"rotation": 7}))
    assert desk.layer("Box")["curves"] == settings
    [note] = desk.edit(unkey("Box", "rotation"))["notes"]
    assert "loop" in note


@pytest.mark.parametrize("children", [0, 1])
def test_path_keys_outlast_edits_and_rollbacks(desk, children):
    desk.prepare(f"""
        var path = new cavalry.Path();
        path.moveTo(0, 0);
        path.lineTo(9, 9);
        var line = api.createEditable(path, "Line");
        if ({children}) api.parent(api.create("null"), line);
        var corner = (x) => ({{points: [0, 1, 2].map(() => ({{x, y: 0}}))}});
        for (var frame of [0, 10]) {{
          var contours = [{{closed: false, points: [corner(0), corner(frame + 1)]}}];
          api.keyframe(line, frame, {{inputPath: {{contours, fillType: 0, version: 1}}}});
        }}""")
    keys = keys_of(desk, "Line")["inputPath"]
    ops = [put("Line", {"opacity": 5}), key("Line", 3, {"scale": 2})]
    assert_rolls_back(desk, *ops, unkey("Line", "inputPath"))
    desk.edit(*ops)
    assert (len(keys), keys_of(desk, "Line")["inputPath"]) == (2, keys)


@pytest.mark.parametrize("attr", ["generator.radius", "scale"])
def test_y_follows_the_x_that_it_is_linked_to(desk, attr):
    links = desk.layer("Disc")["inputs"]
    assert_rolls_back(desk, put("Disc", {attr: 40}), key("Disc", 0, {attr: [3, 3]}))
    assert "notes" not in desk.edit(put("Disc", {attr: 40}))
    assert value_at(desk, "Disc", attr, 0) == {"x": 40, "y": 40}
    desk.edit(key("Disc", 0, {attr: 0}), key("Disc", 10, {attr: [8, 8]}))
    assert value_at(desk, "Disc", attr, 5) == {"x": 4, "y": 4}
    assert desk.layer("Disc")["inputs"] == links

    for values in ({attr: [1, 2]}, {f"{attr}.y": 2}):
        error = desk.refused("cavalry_edit", ops=[key("Disc", 0, values)])
        assert (error["code"], "linked" in error["message"]) == ("ATTRIBUTE_DRIVEN", True)


def test_a_link_inside_a_generator_comes_back_with_it(desk):
    desk.edit(connect("Disc", "Logo", "opacity") | {"fromAttr": "generator.radius.x"})
    assert_rolls_back(desk, {"op": "generator", "layer": "Disc", "type": "star"})


@pytest.mark.parametrize(
    ("layer", "values", "nearest"),
    [
        ("compNode#1", {"fps": 0}, 1),
        ("compNode#1", {"resolution": [100, 0]}, 1),
        ("compNode#1", {"startFrame": -5}, 0),
        ("Box", {"featherAmount": -1}, 0),
    ],
)
def test_a_limit_on_one_side_is_enough_for_an_early_refusal(desk, layer, values, nearest):
    error = desk.refused("cavalry_edit", ops=[create("star", "First"), put(layer, values)])
    assert (error["code"], error["candidates"]) == ("INVALID_VALUE", [nearest])


def test_a_type_that_cavalry_does_not_list_is_tried_and_a_typo_is_not(desk):
    for kind in ("pointConstraint", "boundingBoxConstraint"):
        desk.edit(create(kind, kind))
        assert desk.layer(kind)["type"] == kind
    error = desk.refused("cavalry_edit", ops=[create("pointConstrant", "Typo")])
    assert error["candidates"][0] == "pointConstraint"

    before = desk.dump()
    result = desk.call("cavalry_edit", ops=[create("sparkleFilter", "Sparkle")])
    assert (result.error["code"], desk.dump()) == ("TYPE_NOT_FOUND", before)
    assert "Did you mean" in result.text


def test_an_id_may_hold_colons(desk):
    [blur] = desk.edit(create("sceneGroup::gaussianBlurFilter", "Blur"))["created"]
    ops = [
        put(blur["id"], {"hidden": True}),
        {"op": "duplicate", "layer": blur["id"], "name": "Twin"},
    ]
    assert_rolls_back(desk, *ops)
    desk.edit(*ops, {"op": "delete", "layer": blur["id"]})
    assert desk.layer("Twin")["values"] == {"hidden": True}


def test_the_connections_that_a_layer_comes_with_are_not_taken_for_the_artist_s(desk):
    new = [create("planarCamera", "Camera"), create("oscillator", "Wave")]
    assert_rolls_back(desk, *new)
    assert "notes" not in desk.edit(*new)
    retime = connect("Five", "Wave", "time") | {"replace": False}
    assert_rolls_back(desk, retime)
    assert "notes" not in desk.edit(retime, {"op": "delete", "layer": "Camera"})


def test_a_write_that_lands_on_a_shared_material_is_taken_back_there(desk):
    desk.edit(create("colorMaterial", "Paint"))
    assert_rolls_back(desk, connect("Paint", "Logo", "material"))
    desk.edit(connect("Paint", "Logo", "material"))
    assert_rolls_back(desk, put("Logo", {"fill": "#f00"}))
    assert "notes" not in desk.edit(put("Logo", {"fill": "#f00"}))


def test_a_stroke_that_was_off_keeps_its_old_settings(desk):
    desk.prepare("api.set(box, {'stroke.width': 9}); api.setStroke(box, false)")
    show = """api.setStroke(box, true);
    var width = api.get(box, "stroke.width");
    api.setStroke(box, false);
    width"""
    width = desk.artist(show)
    assert_rolls_back(desk, put("Box", {"stroke.width": 2}))
    assert_rolls_back(desk, key("Box", 0, {"stroke.width": 2}), put("Box", {"stroke": False}))
    assert desk.artist(show) == width


def test_layers_that_follow_a_longer_comp_come_back_with_it(desk):
    assert_rolls_back(desk, {"op": "comp", "values": {"endFrame": 400}})


def css_bezier(x1, y1, x2, y2, x):
    def along(a, b, t):
        return 3 * (1 - t) ** 2 * t * a + 3 * (1 - t) * t * t * b + t**3

    t = min((step / 10_000 for step in range(10_001)), key=lambda t: abs(along(x1, x2, t) - x))
    return along(y1, y2, t)


@pytest.mark.parametrize("leaf", ["position.x", "opacity"])
def test_cubic_bezier_shapes_one_move_as_css_does_and_no_other(desk, leaf):
    ops = [
        key("Logo", 10, {leaf: 20}, easing="cubic-bezier(0.8, -0.2, .1, 1.1)"),
        key("Logo", 0, {leaf: 0}),
        key("Logo", 30, {leaf: 80}),
        key("Logo", 40, {leaf: 0}),
    ]
    assert_rolls_back(desk, *ops)
    assert "notes" not in desk.edit(*ops)
    eased = {10 + n: 20 + 60 * css_bezier(0.8, -0.2, 0.1, 1.1, n / 20) for n in (3, 9, 16)}
    for frame, value in (eased | {3: 6, 33: 56}).items():
        assert value_at(desk, "Logo", leaf, frame) == pytest.approx(value, abs=0.05)
    data = desk.artist(
        f"api.get(api.getKeyframeIdsForAttribute('basicShape#3', {leaf!r})[1], 'data')"
    )
    assert data.get("rightSpeed") == (1 if leaf == "position.x" else None)


def test_keys_made_from_a_read_move_as_the_keys_that_were_read(desk):
    easings = ["cubic-bezier(0.7, 0, 0.3, 1.4)", None, "BounceOut", "Bezier", "Step", None]
    desk.edit(
        *(key("Logo", 10 * n, {"position.x": n * n}, easing=e) for n, e in enumerate(easings)),
        key("Logo", 50, {"position.x": 25}, expression="x^3"),
        key("Logo", 60, {"position.x": 0}),
    )
    read = desk.ok("cavalry_get_keyframes", layer="Logo", attr="position.x").data["keyframes"]
    desk.edit(
        *(
            key("Box", found["time"], {"position.x": found["value"]})
            | {field: found[field] for field in ("easing", "expression") if field in found}
            for found in read
        )
    )
    for frame in range(3, 60, 10):
        original, copy = (value_at(desk, name, "position.x", frame) for name in ("Logo", "Box"))
        assert copy == pytest.approx(original, abs=0.001)


def test_cubic_bezier_may_end_on_a_hold_or_be_given_to_every_key(desk):
    ease = "cubic-bezier(0.4, 0, 0.2, 1)"
    desk.edit(
        *(key("Logo", n, {"scale": n}, easing=ease) for n in (0, 10, 20)),
        key("Logo", 0, {"opacity": 0}, easing=ease),
        key("Logo", 10, {"opacity": 50}, easing="Step"),
        key("Logo", 20, {"opacity": 100}),
    )
    halfway = css_bezier(0.4, 0, 0.2, 1, 0.5)
    assert value_at(desk, "Logo", "scale.x", 15) == pytest.approx(10 + 10 * halfway, abs=0.01)
    assert value_at(desk, "Logo", "opacity", 5) == pytest.approx(50 * halfway, abs=0.05)
    assert value_at(desk, "Logo", "opacity", 19) == 50


@pytest.mark.parametrize(
    ("easing", "state", "words"),
    [
        ("cubic-bezier(0, 0, 1)", "not_started", "four numbers"),
        ("cubic-bezier(0, 0, 1.5, 1)", "not_started", "from 0 to 1"),
        ("cubic-bezier(0, , 1, x)", "not_started", "four numbers"),
        ("cubic-bezier(0, 0, 1, 1)", "rolled_back", "none after frame 0"),
    ],
)
def test_a_cubic_bezier_that_cannot_be_made_is_refused(desk, easing, state, words):
    result = desk.call("cavalry_edit", ops=[key("Logo", 0, {"opacity": 1}, easing=easing)])
    assert (result.state, result.error["op_index"], words in result.text) == (state, 0, True)


def run(start, end, size):
    return {"start": start, "end": end, "fontSize": size}


@pytest.mark.parametrize("string_keeps_runs", [False, True])
@pytest.mark.parametrize(
    ("text", "runs"),
    [
        ("Big summer sale", [run(0, 3, 90), run(11, 15, 30)]),
        ("Huge red sale", [run(0, 4, 90), run(9, 13, 30)]),
        ("Big red offer", [run(0, 3, 90), run(8, 13, 30)]),
        ("Big red sale now", [run(0, 3, 90), run(8, 16, 30)]),
        ("Big", [run(0, 3, 90)]),
        ("Bye", [run(0, 3, 90)]),
        ({"text": "Own", "overrides": [run(1, 2, 5)]}, [run(1, 2, 5)]),
        ({"text": "Plain", "overrides": []}, []),
    ],
)
def test_new_words_keep_the_artists_styling(desk, text, runs, string_keeps_runs):
    desk.switch("string_keeps_runs", string_keeps_runs)
    styled = {"text": "Big red sale", "overrides": [run(0, 3, 90), run(8, 12, 30)]}
    desk.artist(f"api.set(api.create('textShape', 'Title'), {{text: {styled}}})")
    assert_rolls_back(desk, put("Title", {"text": text}))
    assert "notes" not in desk.edit(put("Title", {"text": text}))
    words = text if isinstance(text, str) else text["text"]
    assert value_at(desk, "Title", "text", 0) == {"text": words, "overrides": runs}


def test_a_comp_cannot_end_before_it_starts(desk):
    error = desk.refused("cavalry_edit", ops=[{"op": "comp", "values": {"startFrame": 300}}])
    assert "from frame 300 to 249" in error["message"]
    desk.edit({"op": "comp", "values": {"startFrame": 300, "endFrame": 400}})


def test_only_a_playback_range_of_the_artists_is_noted_when_a_comp_moves_it(desk):
    assert "notes" not in desk.edit({"op": "comp", "values": {"startFrame": 5, "endFrame": 99}})
    desk.artist("api.set(api.getActiveComp(), {playbackEnd: 80})")
    [note] = desk.edit({"op": "comp", "values": {"endFrame": 50}})["notes"]
    assert "playbackEnd is 50 (was 80)" in note


def test_the_scene_shows_a_slot_that_is_off_or_subtracts(desk):
    desk.edit(connect("Logo", "Box", "masks"), connect("Disc", "Box", "masks"))
    desk.artist("api.set(box, {'masks.0.enabled': false, 'masks.1.mode': 1})")
    [box] = desk.ok("cavalry_get_scene", name="Box").data["layers"]
    assert box["nonDefault"] == {"masks.0.enabled": False, "masks.1.mode": 1}


def test_a_refused_connection_names_the_path_that_works(desk):
    error = desk.refused("cavalry_edit", ops=[connect("Five", "Disc", "scale")])
    assert "connect to scale.x alone" in error["message"]
    desk.edit(connect("Five", "Disc", "scale.x"))
    error = desk.refused("cavalry_edit", ops=[connect("Five", "Box", "fillColor")])
    assert error["candidates"] == ["material.materialColor"]


def test_a_deleted_source_is_said_to_leave_a_value_only_where_it_drove_one(desk):
    desk.edit(connect("Logo", "Box", "masks"), connect("Five", "Box", "opacity"))
    for name, leaves_value in (("Logo", False), ("Five", True)):
        [note] = desk.edit({"op": "delete", "layer": name})["notes"]
        assert ("stays as it last was" in note) == leaves_value
