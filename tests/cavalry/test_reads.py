"""Reads show what Cavalry keeps outside a layer's attributes, and leave out what it adds itself."""

from random import Random

import pytest

from motion_simulators.cavalry.model.curves import CURVES
from tests.sampling import sampled

BOX = "basicShape#1"


def scene(desk):
    return {layer["name"]: layer for layer in desk.ok("cavalry_get_scene").data["layers"]}


def keys(desk, layer=BOX, attr="position.x"):
    return desk.ok("cavalry_get_keyframes", layer=layer, attr=attr).data


def picked(found, *names):
    return {name: found[name] for name in names if name in found}


TRAITS = ("comp", "locked", "inFrame", "outFrame", "fill", "stroke")


def test_ranges_paints_and_locks_show_where_they_are_unusual(desk):
    desk.artist(
        """var box = api.primitive("rectangle", "Box"); api.primitive("star", "Plain");
        api.create("group", "Group"); api.create("basicLine", "Line"); api.create("random", "Dice");
        api.setInFrame(box, 10); api.setOutFrame(box, 40);
        api.setFill(box, false); api.setStroke(box, true); api.set(box, {locked: true})"""
    )
    unusual = {"locked": True, "inFrame": 10, "outFrame": 40, "fill": False, "stroke": True}
    shown = {name: picked(layer, *TRAITS) for name, layer in scene(desk).items()}
    assert {name: traits for name, traits in shown.items() if traits} == {"Box": unusual}
    usual = {"inFrame": 0, "outFrame": 249, "fill": True, "stroke": False}
    for tool in ("cavalry_get_values", "cavalry_describe_layer"):
        for name, traits in (("Box", unusual), ("Plain", usual)):
            assert picked(desk.ok(tool, layer=name).data, *TRAITS) == {
                "comp": "compNode#1",
                **traits,
            }


def test_a_nested_comp_shows_its_layers_and_an_opaque_background(desk):
    desk.artist(
        """var inner = api.createComp("Inner"); api.setActiveComp(inner);
        api.primitive("star", "Inside"); api.setActiveComp("compNode#1");
        api.rename(api.createCompReference(inner), "Nest")"""
    )
    layers = scene(desk)
    assert (layers["Inside"]["comp"], layers["Nest"]["comp"]) == ("compNode#2", "compNode#1")
    assert (layers["Nest"]["nestedComp"], layers["Nest"]["nestedBackground"]["a"]) == (
        "compNode#2",
        255,
    )
    assert "time" not in layers["Nest"].get("connectionsIn", {})
    desk.artist("api.set(inner, {'backgroundColor.a': 0})")
    assert "nestedBackground" not in scene(desk)["Nest"]


@pytest.mark.parametrize("keys_show_as_input", [False, True])
def test_only_the_artists_wiring_and_styling_is_shown(desk, keys_show_as_input):
    desk.switch("keys_show_as_input", keys_show_as_input)
    desk.artist(
        """var box = api.primitive("rectangle", "Box"), text = api.create("textShape", "Text");
        api.set(text, {text: "Hello"}); api.keyframe(box, 0, {opacity: 5}); api.setFrame(7);
        api.create("oscillator", "Wave"); api.create("imageShader", "Image");
        api.connect(api.create("gradientShader", "Ramp"), "id", box, "material.colorShaders");
        api.connect(api.primitive("star", "Mask"), "id", box, "masks");
        var blur = api.create("sceneGroup::gaussianBlurFilter", "Blur");
        api.connect(blur, "id", box, "filters")"""
    )
    layers = scene(desk)
    for name in ("Composition 1", "Wave", "Image"):
        assert picked(layers[name], "connectionsIn", "connectionsOut") == {}
    assert "nonDefault" not in layers["Wave"] and "connectionsIn" not in layers["Ramp"]
    assert layers["Text"]["nonDefault"]["text"] == {"text": "Hello", "overrides": []}
    plugs = {"material.colorShaders.0.shader": "Ramp", "masks.0.id": "Mask", "filters.0": "Blur"}
    assert layers["Box"]["connectionsIn"].keys() == plugs.keys()
    inputs = desk.ok("cavalry_get_values", layer="Box").data["inputs"]
    assert {plug: source.rpartition(".")[0] for plug, source in inputs.items()} == {
        plug.removesuffix(".id").removesuffix(".shader"): layers[name]["id"]
        for plug, name in plugs.items()
    }
    assert desk.ok("cavalry_get_values", layer="Wave").data["inputs"] == {}
    assert desk.ok("cavalry_get_values", layer=layers["Blur"]["id"]).data["name"] == "Blur"
    blurs = desk.ok("cavalry_get_scene", type="sceneGroup::gaussianBlurFilter").data["layers"]
    assert [layer["name"] for layer in blurs] == ["Blur"]
    run = {"start": 0, "end": 2, "fontSize": 9}
    desk.artist(f"api.set(text, {{text: {{text: 'Hello', overrides: [{run}]}}}})")
    assert scene(desk)["Text"]["nonDefault"]["text"]["overrides"] == [run]


def test_a_limit_on_one_side_is_described(desk):
    [fps] = desk.ok("cavalry_describe_layer", layer="compNode#1", match="fps").data["attributes"]
    assert picked(fps, "min", "max") == {"min": 1}


def test_loops_are_named(desk):
    desk.artist(
        """var box = api.primitive("rectangle", "Box");
        for (const f of [0, 10]) api.keyframe(box, f, {"position.x": f, "position.y": f});
        var curve = api.getInConnection(box, "position.x").split(".")[0];
        api.set(curve, {preInfinity: 4, postInfinity: 2})"""
    )
    loops = {"position.x": {"preInfinity": "Oscillate", "postInfinity": "LoopWithOffset"}}
    values = desk.ok("cavalry_get_values", layer=BOX).data
    assert [
        read["loops"] for read in (scene(desk)["Box"], keys(desk, attr="position"), values)
    ] == [loops] * 3
    assert "loops" not in keys(desk, attr="position.y")


def test_an_animated_path_gives_its_keys(desk):
    path = desk.artist(
        """var shape = api.create("editableShape", "Blob");
        var vertex = (x, y) => (
          {points: Array(3).fill({x, y}), gradientLocked: false, weightLocked: false});
        var pathAt = (y) => ({
          fillType: 0, version: 1,
          contours: [{closed: false, points: [vertex(0, y), vertex(50, y)]}]});
        for (const f of [0, 12]) api.keyframe(shape, f, {inputPath: pathAt(f)});
        api.magicEasing(shape, "inputPath", 0, "BounceOut"); pathAt(12)"""
    )
    read = keys(desk, "Blob", "inputPath")
    first, last = read["keyframes"]
    assert (read["animated"], first["time"], first["easing"]) == (True, 0, "BounceOut")
    assert (last["time"], last["value"]) == (12, path)
    assert scene(desk)["Blob"]["animated"] == ["inputPath"]


TANGENT = """
var pull = (frame, side, xValue, yValue) => api.modifyKeyframeTangent(box, {[leaf]: {
  frame, [side]: true, angleLocked: false, weightLocked: false, xValue, yValue}});
"""
SHAPINGS = [
    *(f"api.magicEasing(box, leaf, at, '{name}')" for name in CURVES),
    "api.magicEasing(box, leaf, at, 'Custom', 'x * x * (3 - 2 * x)')",
    "api.modifyKeyframe(box, {[leaf]: {frame: at, type: 2}})",
    "",
    "pull(at, 'outHandle', at + 7, 30); pull(at + 10, 'inHandle', at + 9, -20)",
    "pull(at, 'outHandle', at + 2, 80)",
    "pull(at, 'outHandle', at + 1, 9); pull(at + 10, 'inHandle', at + 4, 50);"
    "api.modifyKeyframe(box, {[leaf]: {frame: at + 10, type: 2}})",
    "api.modifyKeyframe(box, {[leaf]: {frame: at, type: 0}})",
]


@pytest.mark.parametrize("seed", sampled(range(12), [0, 1]))
def test_keys_that_are_read_give_another_layer_the_same_motion(desk, seed):
    leaf = ["position.x", "rotation.z"][seed % 2]
    order = Random(seed).sample(SHAPINGS, len(SHAPINGS))
    shaping = "".join(f"at = {10 * n}; {code};" for n, code in enumerate(order))
    desk.prepare(
        f"""var box = api.primitive("rectangle", "Box"), leaf = "{leaf}", at; {TANGENT}
        for (let n = 0; n <= {len(SHAPINGS)}; n++)
          api.keyframe(box, 10 * n, {{[leaf]: n % 2 * 90 + n}});
        {shaping} api.create("null", "Copy"); api.setFrame(3)"""
    )
    before = desk.dump(), desk.cavalry.control("stats")["edit_calls"]
    read = keys(desk, attr=leaf)["keyframes"]
    assert (desk.dump(), desk.cavalry.control("stats")["edit_calls"]) == before
    assert desk.artist("api.getFrame()") == 3
    assert {key.get("easing") for key in read} >= {name for name in CURVES if "Slow" not in name}
    desk.edit(
        *(
            {"op": "key", "layer": "Copy", "frame": key["time"], "values": {leaf: key["value"]}}
            | picked(key, "easing", "expression")
            for key in read
        )
    )
    motion = "Array.from({{length: 250}}, (_, f) => (api.setFrame(f), api.get('{}', leaf)))"
    assert desk.artist(motion.format("null#1")) == pytest.approx(
        desk.artist(motion.format(BOX)), abs=1e-3
    )


def test_a_slow_easing_is_named_only_on_evidence(open_desk):
    move = """var box = api.primitive("rectangle", "Box");
        for (const f of [0, 10]) api.keyframe(box, f, {"position.x": f});
        api.magicEasing(box, "position.x", 0, "SlowOut")"""
    desk = open_desk()
    desk.prepare(move)

    def first():
        return picked(keys(desk)["keyframes"][0], "easing", "expression", "easing_unknown")

    assert first() == {"easing": "Custom", "expression": "1 - pow(1 - x, 2)"}
    desk.switch("easing_power", 2.5)
    assert first() == {"easing_unknown": True} and "easing_note" in keys(desk)
    desk.edit(
        {"op": "key", "layer": BOX, "frame": 0, "values": {"opacity": 1}, "easing": "SlowOut"}
    )
    assert first() == {"easing": "SlowOut"}
    desk.cavalry.kill()
    desk.studio.cavalry("--switch", "version=2.8.0").artist(move)
    assert first() == {"easing": "SlowOut"}


def test_a_pattern_that_would_fill_the_memory_is_refused_with_the_limit(desk):
    for repeat in ("+", "{1,}"):
        pattern = "(?:" * 20 + "a" + f"){repeat}" * 20
        assert "10,000" in desk.refused("cavalry_api_search", pattern=pattern)["message"]
    assert desk.ok("cavalry_api_search", pattern="^(get|set)+(Key\\w+)+$").data["functions"]
