"""What `cavalry_edit` does with what a person would write, and what it refuses."""

import pytest

from bench.cavalry_scenes import animated_build

SCENE = """
var group = api.create("group", "Group");
api.set(group, {position: [100, 0]});
var box = api.primitive("rectangle", "Box");
api.create("textShape", "Title");
api.create("null", "Twin");
api.create("null", "Twin");
api.create("planarCamera", "Camera");
api.connect(api.create("oscillator", "Wave"), "id", box, "opacity");
api.keyframe(box, 10, {"position.x": 5});
var path = new cavalry.Path();
path.moveTo(0, 0);
path.lineTo(9, 9);
api.createEditable(path, "Line");
var child = api.create("null", "Child");
api.parent(child, group);
api.select([child]);
"""
BOX = "basicShape#1"
HARD_TEXT = "\"q\" 'r' \\n \\ \n\r\t`${api.newScene()}` </script> \u2028 日本語 שלום 🎬"
SETUPS = {
    "resident": (),
    "stallion, other sides": (
        "--no-resident",
        *(
            f"--switch={switch}"
            for switch in (
                "connection_names=out",
                "driven_get=null",
                "keys_show_as_input=true",
                "position_channels=2",
                "shape_rotation_channels=3",
                "unknown_attribute=crash",
                "unknown_type=throw",
                "missing_font=replaced",
                "comp_frame_range=null",
                "version=2.8.0",
            )
        ),
    ),
}


@pytest.fixture(scope="module", params=SETUPS)
def shared_desk(request, lasting_desk):
    with lasting_desk(*SETUPS[request.param]) as desk:
        yield desk


@pytest.fixture
def desk(desk):
    desk.prepare(SCENE)
    return desk


def keys_of(desk, name):
    curves = desk.layer(name).get("keys", {}).items()
    return {leaf: [(key["frame"], key["value"]) for key in keys] for leaf, keys in curves}


def create(kind, name, **fields):
    return {"op": "create", "type": kind, "name": name, **fields}


def put(layer, values):
    return {"op": "set", "layer": layer, "values": values}


def key(layer, frame, values, **fields):
    return {"op": "key", "layer": layer, "frame": frame, "values": values, **fields}


def connect(source, target, attr):
    return {"op": "connect", "from": source, "to": target, "toAttr": attr}


def test_plain_values_become_what_cavalry_needs(desk):
    values = {
        "fill": "#f80",
        "scale": 2,
        "rotation": 45,
        "position": [3, 4],
        "pivot": {"y": 7},
        "blendMode": "colour dodge",
        "stroke.width": 3,
        "generator.radius": 40,
        "masks.0.mode": "subtract",
        "inFrame": 5,
        "outFrame": 20,
    }
    result = desk.edit(create("ellipse", "Disc", values=values))

    disc = desk.layer("Disc")
    assert result["created"] == [{"id": disc["id"], "name": "Disc"}]
    assert (disc["in_frame"], disc["out_frame"]) == (5, 20)
    assert disc["values"] == {
        **{f"material.materialColor.{c}": n for c, n in zip("rgb", (255, 136, 0), strict=True)},
        **{"scale.x": 2, "scale.y": 2, "rotation.z": 45, "position.x": 3, "position.y": 4},
        **{"generator.radius.x": 40, "generator.radius.y": 40, "masks.0.mode": 1},
        **{"pivot.y": 7, "blendMode": 18, "stroke.width": 3},
    }


def test_a_new_layer_ignores_the_selection_and_leaves_it_alone(desk):
    selection = desk.dump()["selection"]
    desk.edit(create("starShape", "Star"))
    assert "parent" not in desk.layer("Star")
    assert desk.layer("Star")["type"] == "basicShape"
    assert desk.dump()["selection"] == selection


def test_vectors_colours_and_easing_are_keyed_channel_by_channel(desk):
    desk.edit(
        key("Title", 0, {"scale": 0, "rotation": 90, "fill": "#01020304"}, easing="bounce out"),
        key("Title", 300, {"scale": [1, 2]}, easing="Step"),
        key("Title", 5, {"opacity": 1}, easing="Custom", expression="x^2"),
    )
    assert keys_of(desk, "Title") == {
        **{"scale.x": [(0, 0), (300, 1)], "scale.y": [(0, 0), (300, 2)], "rotation.z": [(0, 90)]},
        **{f"material.materialColor.{c}": [(0, n)] for n, c in enumerate("rgba", 1)},
        "opacity": [(5, 1)],
    }
    keys = desk.layer("Title")["keys"]
    assert (keys["scale.y"][0]["easing"], keys["scale.y"][1]["interpolation"]) == ("BounceOut", 2)
    assert keys["opacity"][0]["formula"] == "x^2"


def test_keys_work_where_their_data_cannot_be_read(desk):
    desk.switch("key_data", False)
    result = desk.edit(key("Box", 20, {"position.x": 9}, easing="SlowIn"))
    assert keys_of(desk, "Box") == {"position.x": [(10, 5), (20, 9)]}
    assert "easing" in result["notes"][0]
    assert desk.dump()["frame"] == 0


def test_unkey_frees_an_attribute_for_set(desk):
    result = desk.edit(
        {"op": "unkey", "layer": "Box", "attr": "position"}, put("Box", {"position": 8})
    )
    assert keys_of(desk, "Box") == {}
    assert desk.layer("Box")["values"] == {"position.x": 8, "position.y": 8}
    assert result["checkpoint"]


def test_the_stock_keys_of_auto_animate_give_way(desk):
    result = desk.edit(
        create("autoAnimate", "Ours"),
        key("Ours", 50, {"progress": 100}),
        create("autoAnimate", "Stock"),
    )
    assert keys_of(desk, "Ours") == {"progress": [(50, 100)]}
    [note] = result["notes"]
    assert desk.layer("Stock")["id"] in note


def test_parenting_keeps_the_place_on_screen_unless_told_otherwise(desk):
    result = desk.edit(
        create("star", "Born inside", parent="Group"),
        {"op": "parent", "layer": "Title", "parent": "Group"},
        {"op": "parent", "layer": "Line", "parent": "Group", "keepLocal": True},
    )
    names = ("Born inside", "Title", "Line")
    assert {desk.layer(name)["parent"] for name in names} == {"group#1"}
    places = [desk.layer(name).get("values", {}).get("position.x") for name in names]
    assert places == [None, -100, None]
    assert "-100" in result["notes"][0]


def test_names_follow_the_edit(desk):
    desk.edit(
        {"op": "delete", "layer": "Title"},
        create("text", "Title"),
        put("Title", {"text": HARD_TEXT, "font": "Lato Bold Italic"}),
        {"op": "rename", "layer": "null#1", "name": HARD_TEXT},
        put("Twin", {"opacity": 2}),
        put(HARD_TEXT, {"opacity": 1}),
    )
    font = {"font": "Lato", "style": "Bold Italic"}
    assert desk.layer("Title")["values"] == {"text": HARD_TEXT, "font": font}
    assert [desk.layer(name)["values"]["opacity"] for name in (HARD_TEXT, "Twin")] == [1, 2]


def test_duplicates_are_told_from_their_children(desk):
    inner = create("group", "Inner", parent="Group")
    copies = [
        {"op": "duplicate", "layer": "Group", "name": f"Copy {n}", "values": {"opacity": n}}
        for n in range(3)
    ]
    desk.edit(inner, *copies)
    for n in range(3):
        copy = desk.layer(f"Copy {n}")
        assert (copy["values"]["opacity"], len(copy["children"]), "parent" in copy) == (n, 2, False)


def test_wiring(desk):
    desk.edit(
        create("duplicator", "Clones"),
        {"op": "generator", "layer": "Clones", "type": "circle", "values": {"generator.count": 7}},
        *(connect(name, "Clones", "shapes") for name in ("Box", "Title", "Box")),
        {"op": "disconnect", "from": "Box", "to": "Clones", "toAttr": "shapes"},
        connect("Wave", "Clones", "shapeRotation"),
        {"op": "expression", "layer": "Clones", "attr": "shapeRotation", "expression": "*2"},
        create("colorArray", "Palette", values={"array": ["#010101", "#020202"]}),
    )
    clones = desk.layer("Clones")
    assert clones["inputs"] == {"shapes.0": "textShape#1.id", "shapeRotation": "oscillator#1.id"}
    assert clones["expressions"] == {"shapeRotation": "*2"}
    assert clones["parts"] == {"generator": "circleDistribution"}
    assert clones["values"] == {"generator.count": 7}
    assert desk.layer("Palette")["values"]["array.1.g"] == 2


@pytest.mark.parametrize("paths", [("scale", "scale.x"), ("scale.x", "scale")])
def test_a_vector_and_its_channel_do_not_both_get_an_input(desk, paths):
    result = desk.call("cavalry_edit", ops=[connect("Wave", "Title", path) for path in paths])
    assert f"{paths[0]} is already connected to oscillator#1." in result.text
    assert "inputs" not in desk.layer("Title")


def test_comps(desk):
    selection = desk.dump()["selection"]
    desk.edit(
        {"op": "comp", "name": "Logo", "values": {"resolution": 500, "endFrame": 49}},
        create("ring", "Ring"),
        {"op": "comp", "comp": "Composition 1"},
        create("compositionReference", "Logo here", comp="Logo"),
    )
    desk.edit(create("arc", "Arc"), comp="Logo")

    logo = desk.layer("Logo")
    ends = {"endFrame": 49, "playbackEnd": 49}
    assert logo["values"] == {"resolution.x": 500, "resolution.y": 500, **ends}
    assert desk.layer("Ring")["comp"] == desk.layer("Arc")["comp"] == logo["id"]
    assert desk.layer("Logo here")["inputs"]["composition"] == f"{logo['id']}.id"
    assert (desk.dump()["active_comp"], desk.dump()["selection"]) == ("compNode#1", selection)

    loop = create("compositionReference", "Loop", comp="Composition 1")
    assert "contain itself" in desk.call("cavalry_edit", ops=[loop], comp="Logo").text
    assert desk.dump()["active_comp"] == "compNode#1"


def test_a_delete_says_what_else_it_touched(desk):
    result = desk.edit(*({"op": "delete", "layer": name} for name in ("Group", "Wave")))
    assert result["deleted"] == ["group#1", "null#3", "oscillator#1"]
    assert not desk.dump()["layers"].keys() & set(result["deleted"])
    assert f"{BOX}.opacity" in result["notes"][0]
    assert "Wave" in next(desk.studio.home.rglob(f"{result['checkpoint']}.cv")).read_text()


@pytest.mark.parametrize(
    ("op", "words"),
    [
        (put("Titel", {"opacity": 1}), 'layer not found: "Titel". Did you mean "Title"'),
        (put("basicShape#9", {"opacity": 1}), BOX),
        (put("Twin", {"opacity": 1}), "null#1, null#2"),
        (put("Box", {"postion": 1}), '"position"'),
        (put("Box", {"cornerRadius": 1}), '"generator.cornerRadius"'),
        (put("Box", {"scale.z": 1}), '"scale.x"'),
        (put("Box", {"fill.color": "#fff"}), '"material.materialColor"'),
        (put("Box", {"color": "#ffffff"}), '"material.materialColor"'),
        (put("Box", {"color": "red"}), '"material.materialColor"'),
        (put("Box", {"width": 9}), 'Did you mean "generator.dimensions"?'),
        (put("Title", {"size": 9}), 'Did you mean "fontSize"?'),
        (put("Title", {"visible": False}), 'Did you mean "hidden"?'),
        (put("compNode#1", {"duration": 9}), 'Did you mean "endFrame"?'),
        (put("Title", {"fill": [1, 1, 1]}), "from 0 to 1"),
        (put("Title", {"fill": {"r": 255, "g": 0, "b": 0, "a": 1}}), "from 0 to 1"),
        (put("Title", {"fill": "rgb(300, 0, 0)"}), "hex colour"),
        (put("Title", {"font": "Zzz"}), "Installed are"),
        ({"op": "comp", "values": {"duration": 9}}, 'Did you mean "endFrame"?'),
        ({"op": "comp"}, "needs `comp`, `name` or `values`"),
        (put("Box", {"__proto__": 1}), "attribute not found"),
        (put("Title", {"opacity": 150}), "The nearest is 100"),
        (put("Title", {"fill": [1, 0.5, 0]}), "whole number"),
        (put("Title", {"fill": "reddish"}), "hex colour"),
        (put("Title", {"scale": [1, 2, 3]}), "[x, y]"),
        (put("Title", {"blendMode": "Scren"}), 'The nearest is "Screen"'),
        (put("Title", {"blendMode": 4}), "3 Normal"),
        (put("Title", {"text": ["a"]}), "a text"),
        (put("Title", {"fontSize": None}), "a number"),
        (put("Title", {"font": "Latto"}), '"Lato"'),
        (put("Title", {"fontScale": 2}), "read-only"),
        (put("Title", {"masks.999.mode": 0}), "slot masks.999: the list has 0"),
        (put("compNode#1", {"frameRange": [0, 9]}), "endFrame"),
        (put("Camera", {"cameraType": 0}), "crashes"),
        (key("Camera", 0, {"cameraType": 0}), "crashes"),
        (connect("Wave", "Camera", "cameraType"), "crashes"),
        (key("Line", 0, {"inputPath": 1}), "SVG path data"),
        (key("Title", 0, {"text": "a"}), "cannot be keyed"),
        (key("Title", 0, {"opacity": 1}, easing="BounceOutt"), 'Did you mean "BounceOut"'),
        (key("Title", 0, {"opacity": 1}, easing="Custom"), "formula"),
        (key("Title", 0, {"opacity": 1}, expression="Math.sin(x)"), "ExprTk"),
        (create("cameraGuide", "Guide"), "crashes"),
        (create("duplicater", "Typo"), 'Did you mean "duplicator"'),
        (create("compNode", "Comp"), "comp operation"),
        (create("gridDistribution", "Bare"), "generator operation"),
        ({"op": "generator", "layer": "Box", "type": "stra"}, "was not applied"),
        ({"op": "delete", "layer": "Composition 1"}, "crashes"),
        ({"op": "delete", "layer": "rectangleShape#1"}, "cannot be deleted"),
        ({"op": "delete", "layer": "Box", "attr": "opacity"}, "takes no `attr`"),
        ({"op": "key", "layer": "Box", "values": {"scale": 1}}, "needs `frame`"),
        ({"op": "comp", "comp": "Composition 2"}, '"Composition 1"'),
    ],
)
def test_bad_input_is_refused_before_any_operation_runs(desk, op, words):
    edits = desk.cavalry.control("stats")["edit_calls"]
    result = desk.call("cavalry_edit", ops=[create("star", "First"), op])
    assert (result.state, result.error["op_index"]) == ("not_started", 1)
    assert f"ops[1] ({op['op']})" in result.text
    assert words in result.text
    assert desk.cavalry.control("stats")["edit_calls"] == edits


@pytest.mark.parametrize(
    ("op", "words"),
    [
        (put("First", {"generator.sidez": 3}), '"generator.sides"'),
        (put("Box", {"position": 1}), "has keys"),
        (put("Box", {"opacity": 1}), "driven by oscillator#1."),
        (put("Box", {"inFrame": 9, "outFrame": 8}), "never show"),
        (key("Box", 0, {"opacity": 1}), "driven by"),
        (key("Box", 0, {"hidden": True}), "made no key"),
        (connect("Wave", "Box", "position"), "delete the keys"),
        (connect("Title", "Box", "opacity"), "connection was not created"),
        (connect("Wave", "Box", "filters"), "connection was not created"),
        ({"op": "disconnect", "to": "Box", "toAttr": "position.x"}, "has no input"),
        ({"op": "unkey", "layer": "Box", "attr": "position", "frame": 9}, "only at 10"),
        ({"op": "expression", "layer": "Box", "attr": "scale", "expression": "*2"}, "Connect it"),
        ({"op": "parent", "layer": "Group", "parent": "Child"}, "inside itself"),
    ],
)
def test_what_cavalry_would_get_wrong_in_silence_is_rolled_back(desk, op, words):
    before = desk.dump()
    result = desk.call("cavalry_edit", ops=[create("star", "First"), op])
    assert (result.state, result.error["op_index"]) == ("rolled_back", 1)
    assert words in result.text
    assert desk.dump() == before
    assert desk.cavalry.control("dialogs") == []


def test_a_layer_moved_into_a_deleted_group_is_not_lost(desk):
    before = desk.dump()
    ops = [{"op": "delete", "layer": "Group"}, {"op": "parent", "layer": "Box", "parent": "Child"}]
    assert desk.call("cavalry_edit", ops=ops).state == "rolled_back"
    assert desk.dump() == before


def test_deleting_a_new_group_with_an_old_layer_in_it_takes_a_checkpoint(desk):
    move = {"op": "parent", "layer": "Title", "parent": "Bin"}
    result = desk.edit(create("group", "Bin"), move, {"op": "delete", "layer": "Bin"})
    assert "Title" in next(desk.studio.home.rglob(f"{result['checkpoint']}.cv")).read_text()


def test_a_long_list_takes_each_layer_once_and_gives_it_up(desk):
    names = [f"Dot {n}" for n in range(20)]
    desk.edit(
        create("duplicator", "Clones"),
        *(create("ellipse", name) for name in names),
        *(connect(name, "Clones", "shapes") for name in names * 2),
    )
    desk.edit({"op": "disconnect", "from": "Dot 10", "to": "Clones", "toAttr": "shapes"})
    left = [f"{desk.layer(name)['id']}.id" for name in names if name != "Dot 10"]
    assert desk.layer("Clones")["inputs"] == {f"shapes.{n}": dot for n, dot in enumerate(left)}


def test_a_list_of_any_length_is_set_whole_or_filled_in_order(desk):
    desk.prepare('api.create("valueArray", "Whole"); api.create("valueArray", "Wired")')
    desk.edit(
        put("Whole", {"array": list(range(1, 301))}),
        *(connect("Wave", "Wired", f"array.{n}") for n in range(0, 700, 100)),
    )
    assert desk.layer("Whole")["values"] == {f"array.{n}": n + 1 for n in range(300)}
    assert set(desk.layer("Wired")["inputs"]) == {f"array.{n}" for n in range(0, 700, 100)}


def test_a_comp_is_found_beside_a_layer_of_its_name_and_not_put_inside_itself(desk):
    ops = [
        {"op": "comp", "name": "Logo"},
        {"op": "comp", "comp": "Composition 1"},
        *(create("compositionReference", "Logo", comp="Logo") for _ in range(2)),
    ]
    loop = [{"op": "comp", "comp": "Logo"}, create("compositionReference", "Up", comp="compNode#1")]
    assert "contain itself" in desk.call("cavalry_edit", ops=ops + loop).text
    assert [layer["name"] for layer in desk.edit(*ops)["created"]] == ["Logo"] * 3


def test_an_asset_is_not_deleted(desk):
    sheet = desk.studio.root / "data.csv"
    sheet.write_text("a,b\n1,2\n")
    asset = desk.artist(f"api.loadAsset({sheet.as_posix()!r}, false)")
    result = desk.call("cavalry_edit", ops=[{"op": "delete", "layer": asset}])
    assert (result.state, result.error["code"]) == ("not_started", "UNSAFE_CALL")


def test_a_cavalry_that_makes_no_comps_says_so(desk):
    desk.switch("comps_by_script", False)
    result = desk.call("cavalry_edit", ops=[{"op": "comp", "name": "Logo"}])
    assert (result.state, "made no comp" in result.text) == ("rolled_back", True)


def test_a_large_build_costs_the_same_for_each_layer_and_fits_a_reply(desk):
    costs = []
    for layers in (50, 400):
        calls = desk.cavalry.native_calls()
        result = desk.ok("cavalry_edit", ops=animated_build(layers, seed=1))
        costs.append((desk.cavalry.native_calls() - calls) / layers)
    assert costs[1] < costs[0] * 1.1
    assert len(result.text) < 24_000
    assert result.data["created_total"] == 400
    assert len(keys_of(desk, "Shape 399")["position.y"]) == 2


def values_of(desk, layer, *attrs, **arguments):
    return desk.ok("cavalry_get_values", layer=layer, attrs=attrs, **arguments).data


@pytest.mark.parametrize(
    ("written", "channels"),
    [
        ("Navy", (0, 0, 128, 255)),
        ("rgba(10, 20, 30, 1)", (10, 20, 30, 255)),
        ("rgb(10 20 30 / 20%)", (10, 20, 30, 51)),
        ("hsla(120, 100%, 50%, .4)", (0, 255, 0, 102)),
        ("transparent", (0, 0, 0, 0)),
        ([1, 1, 1, 255], (1, 1, 1, 255)),
    ],
)
def test_a_colour_means_what_it_does_in_css_and_a_text_stays_text(desk, written, channels):
    desk.edit(put("Title", {"fill": written, "text": "navy"}))
    values = values_of(desk, "Title", "material.materialColor", "text")["values"]
    assert values["material.materialColor"] == dict(zip("rgba", channels, strict=True))
    assert "navy" in str(values["text"])


def test_first_guesses_at_comps_generators_easings_and_types_work(desk):
    desk.edit(
        {"op": "comp", "values": {"endFrame": 59}},
        create("duplicator", "Dots"),
        {"op": "generator", "layer": "Dots", "type": "circle", "values": {"count": 7, "scale": 2}},
        create("star", "Star"),
        key("Star", 0, {"opacity": 0}, easing="ease-out"),
        key("Star", 10, {"opacity": 100}),
    )
    assert values_of(desk, "Composition 1", "endFrame")["values"] == {"endFrame": 59}
    dots = values_of(desk, "Dots", "generator.count", "scale.x")["values"]
    assert dots == {"generator.count": 7, "scale.x": 2}
    assert values_of(desk, "Star", "opacity", frame=5)["values"]["opacity"] > 60
    for kind, name in (("rectangle", "Box"), ("text", "Title")):
        layers = desk.ok("cavalry_get_scene", type=kind).data["layers"]
        assert [layer["name"] for layer in layers] == [name]


def test_a_text_is_not_said_to_have_no_size_after_its_last_frame(desk):
    desk.edit(put("Title", {"text": "Hi", "outFrame": 9}))
    assert values_of(desk, "Title", "opacity", frame=9)["bounds"]["width"] > 0
    assert values_of(desk, "Title", "opacity", frame=10)["bounds"] is None
