"""The single-purpose tools, with the arguments, results and messages that their callers know."""

import json

import pytest

from tests.cavalry_names import DISTRIBUTIONS

SCENE = """
var outer = api.create("group", "Outer");
var inner = api.create("group", "Inner");
var box = api.primitive("rectangle", "Box");
api.parent(inner, outer);
api.parent(box, inner);
api.primitive("star", "Star");
var clones = api.create("duplicator", "Clones");
api.connect(api.create("value", "Five"), "id", box, "opacity");
api.set("value#1", {value: 5});
api.create("random", "Noise");
api.keyframe(box, 0, {"position.x": 0, "position.y": 7});
api.keyframe(box, 20, {"position.x": 200});
api.magicEasing(box, "position.y", 0, "SlowIn");
api.setFrame(3);
"""
BOX, STAR, CLONES = "basicShape#1", "basicShape#2", "duplicator#1"
OTHER_SIDES = ("connection_names=out", "key_data=false", "unknown_attribute=crash")
SETUPS = {
    "resident": (),
    "stallion, other sides": ("--no-resident", *(f"--switch={side}" for side in OTHER_SIDES)),
}


@pytest.fixture(scope="module", params=SETUPS)
def shared_desk(request, lasting_desk):
    with lasting_desk(*SETUPS[request.param]) as desk:
        yield desk


@pytest.fixture
def desk(desk):
    desk.prepare(SCENE)
    return desk


def fields(result, *names):
    return [json.loads(result.text)[name] for name in names]


def inputs(desk, layer):
    return desk.dump()["layers"][layer].get("inputs")


def output_of(desk, layer):
    """As this Cavalry names it."""
    return layer + "." + desk.artist("api.getOutConnectedAttributes('value#1')[0]")


def test_connect_grows_a_list_replaces_and_notices_a_repeat(desk):
    def connect(source, **arguments):
        ends = {"from": source, "to": CLONES, "toAttr": "shapes.2"}
        return desk.call("cavalry_connect", **ends, **arguments)

    shape = ("ok", "connection", "replaced", "addedSlots")
    connection = f"{BOX}.id -> {CLONES}.shapes.2"
    assert fields(connect(BOX), *shape) == [True, connection, None, 3]
    assert fields(connect(BOX), "note", "connection") == ["already connected", connection]
    assert f"already connected to {output_of(desk, BOX)}" in connect(STAR, replace=False).text
    assert fields(connect("Star"), "replaced", "addedSlots") == [output_of(desk, BOX), 0]
    assert inputs(desk, CLONES) == {"shapes.2": f"{STAR}.id"}


def test_a_failed_connect_keeps_the_old_input(desk):
    result = desk.call("cavalry_connect", **{"from": STAR, "to": BOX, "toAttr": "opacity"})
    assert (result.state, "connection was not created" in result.text) == ("rolled_back", True)
    assert inputs(desk, BOX) == {"opacity": "value#1.id"}


def test_set_distribution_gives_the_new_attributes(desk):
    result = desk.ok("cavalry_set_distribution", layer=CLONES, type="fibonacci").data
    assert (result["before"], result["after"]) == ("gridDistribution", "fibonacciDistribution")
    assert result["node"].startswith("fibonacciDistribution#")
    assert (result["ok"], result["attributes"]["count"]) == (True, 50)


def test_every_distribution_is_offered(desk):
    for name in DISTRIBUTIONS:
        assert desk.ok("cavalry_set_distribution", layer=CLONES, type=name).data["after"] == name


def test_parent_with_no_target_reaches_the_top(desk):
    assert fields(desk.ok("cavalry_parent", child=BOX), "ok", "parent") == [True, None]
    assert desk.artist(f"api.getParent('{BOX}')") == ""
    assert desk.ok("cavalry_parent", child="Box", target="Outer").data["parent"] == "group#1"


def test_keyframes_of_a_leaf_and_of_a_vector(desk):
    def keys(attr):
        return desk.ok("cavalry_get_keyframes", layer=BOX, attr=attr).data

    leaf = keys("position.x")
    assert leaf["animated"] is True
    assert [(key["time"], key["value"]) for key in leaf["keyframes"]] == [(0, 0), (20, 200)]
    assert all(key["id"].startswith("keyframe#") for key in leaf["keyframes"])
    channels = [(key["attr"], key["value"]) for key in keys("position")["keyframes"]]
    assert channels == [("position.x", 0), ("position.x", 200), ("position.y", 7)]
    assert (keys("scale")["animated"], keys("scale")["keyframes"]) == (False, [])
    assert desk.artist("api.getFrame()") == 3


def test_many_keyframes_come_in_pages(desk):
    desk.artist(f"for (var f = 0; f < 900; f++) api.keyframe('{STAR}', f, {{'scale.x': f}})")
    times, offset = [], 0
    while offset is not None:
        page = desk.ok("cavalry_get_keyframes", layer=STAR, attr="scale", offset=offset)
        assert len(page.text) < 24_000
        times += [key["time"] for key in page.data["keyframes"]]
        offset = page.data.get("next_offset")
    assert times == list(range(900))


def test_lookup_enum(desk):
    def look_up(layer, attr, value):
        result = desk.ok("cavalry_lookup_enum", layer=layer, attr=attr, value=value)
        return [result.data.get(name) for name in ("source", "typeKey", "label", "note")]

    desk.artist(f"api.connect('{STAR}', 'id', '{BOX}', 'masks')")
    assert look_up(BOX, "blendMode", 14) == ["live", "basicShape", "Screen", None]
    assert look_up(BOX, "masks.0.mode", 1) == ["static-db", "basicShape", "Subtract", None]
    *found, note = look_up(CLONES, "generator.direction", 99)
    assert found == ["live", "gridDistribution", None]
    assert "No label anywhere" in note


def test_api_search_adds_signatures(desk):
    found = desk.ok("cavalry_api_search", pattern="^DUPLICAT(?!x)").data
    assert found["functions"] == ["duplicate (function)"]
    assert found["layerTypes"] == ["duplicator = Duplicator"]
    assert found["signatures"] == ["duplicate(layerId, withInputConnections: boolean)"]

    everything = desk.ok("cavalry_api_search", pattern="")
    assert len(everything.text) < 24_000
    assert len(everything.data["functions"]) > 270
    assert "Narrow" in everything.data["note"]


@pytest.mark.parametrize("pattern", ["(", r"^(.|.|..|(.))*\2\d", "((a{999}){999}){999}"])
def test_a_bad_or_endless_pattern_is_refused(desk, pattern):
    assert desk.call("cavalry_api_search", pattern=pattern).error["code"] == "INVALID_PARAMS"


def test_values_at_a_frame(desk):
    result = desk.ok("cavalry_get_values", layer="Box", frame=10).data
    assert (result["frame"], result["values"]["position"]["x"]) == (10, 100)
    assert result["values"]["opacity"] == 5
    assert result["inputs"] == {"opacity": output_of(desk, "value#1")}
    assert (result["animated"], result["bounds"]["left"]) == (["position"], 0)
    assert desk.artist("api.getFrame()") == 3

    picked = desk.ok("cavalry_get_values", layer=BOX, attrs=["position.x"]).data
    assert picked["values"] == {"position.x": 30}


def test_values_follow_the_playhead_of_the_layer_s_own_comp(desk):
    desk.artist("api.setActiveComp(api.createComp('Other'))")
    before = desk.dump()
    result = desk.ok("cavalry_get_values", layer=BOX, frame=20, attrs=["position.x"])
    assert result.data["values"] == {"position.x": 200}
    assert desk.dump() == before


def test_a_huge_text_is_cut_with_a_mark(desk):
    desk.artist("api.set(api.create('textShape', 'Long'), {text: '\\n\"'.repeat(50000)})")
    for tool, arguments in [
        ("get_values", {"attrs": ["text"]}),
        ("describe_layer", {"match": "text"}),
    ]:
        text = desk.ok(f"cavalry_{tool}", layer="Long", **arguments).text
        assert (len(text) < 24_000, "[cut " in text) == (True, True)


def test_describe_gives_types_ranges_and_labels(desk):
    result = desk.ok("cavalry_describe_layer", layer="Box").data
    described = {entry.pop("path"): entry for entry in result["attributes"]}
    assert result["generator"] == "rectangleShape"
    assert described["opacity"] == {
        **{"type": "double", "value": 5, "default": 100, "min": 0, "max": 100},
        "inputs": {"opacity": output_of(desk, "value#1")},
    }
    assert described["blendMode"]["labels"]["14"] == "Screen"
    assert described["position"]["animated"] is True
    assert described["generator.dimensions"]["type"] == "double2"

    matched = desk.ok("cavalry_describe_layer", layer="Box", match="CORNER").data["attributes"]
    assert [entry["path"] for entry in matched] == ["generator.cornerRadius"]


@pytest.mark.parametrize(
    ("tool", "arguments", "words"),
    [
        ("connect", {"from": "x", "to": BOX, "toAttr": "scale"}, "source node not found"),
        ("connect", {"from": BOX, "to": "x", "toAttr": "scale"}, "target node not found"),
        (
            "connect",
            {"from": BOX, "to": CLONES, "toAttr": "shapez.0"},
            "could not create array slot",
        ),
        ("connect", {"from": BOX, "to": CLONES, "toAttr": "shapez"}, "connection was not created"),
        ("set_distribution", {"layer": "x", "type": "grid"}, "layer not found"),
        ("set_distribution", {"layer": BOX, "type": "grid"}, "not a duplicator"),
        ("set_distribution", {"layer": CLONES, "type": "fibonaci"}, "was not applied"),
        ("parent", {"child": "x"}, "child not found"),
        ("parent", {"child": BOX, "target": "x"}, "target not found"),
        ("parent", {"child": "Outer", "target": BOX}, "hierarchy was not updated"),
        ("get_keyframes", {"layer": BOX, "attr": "x"}, "attribute not found"),
        ("get_keyframes", {"layer": "x", "attr": "scale"}, "attribute not found"),
        ("lookup_enum", {"layer": BOX, "attr": "x", "value": 0}, "attribute not found"),
        ("get_values", {"layer": BOX, "attrs": ["opacty"]}, '"opacity"'),
        ("get_values", {"layer": BOX, "frame": 999}, "0 to 249"),
        ("describe_layer", {"layer": "Boxx"}, '"Box"'),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(desk, tool, arguments, words):
    before = desk.dump()
    result = desk.call(f"cavalry_{tool}", **arguments)
    assert (result.state, words in result.text) == ("not_started", True), result.text
    assert desk.dump() == before
