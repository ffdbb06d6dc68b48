"""Both sides of each point on which reports of the real app disagree."""

import pytest

THROWS = "throws"
WIRED = """
var driver = api.create('value'), dup = api.create('duplicator'); api.set(driver, {value: 40});
api.connect(driver, 'id', box, 'opacity'); api.connect(box, 'id', dup, 'shapes');
var key = api.keyframe(box, 0, {'position.x': 7}), comp = api.getActiveComp();
var home = api.getHomeFolder(), array = api.create('valueArray');
"""
SIDES = {
    "connection_names": (
        "[api.getInConnection(box, 'opacity'), api.getInConnection(dup, 'shapes.0')]",
        {"id": ["value#1.id", "basicShape#1.id"], "out": ["value#1.out", ""]},
    ),
    "driven_get": ("api.get(box, 'opacity')", {"value": 40, "null": None}),
    "unknown_attribute": ("api.set(box, {nothing: 1})", {"silent": None, "throw": THROWS}),
    "unknown_type": ("api.create('nothing')", {"logged": "", "throw": THROWS}),
    "png_suffix": (
        "api.renderPNGFrame(home + '/x.png', 1);"
        "['/x.png', '/x.png.png'].map((name) => api.deleteFilePath(home + name))",
        {"always": [False, True], "if_missing": [True, False]},
    ),
    "comps_by_script": ("api.createComp('B')", {True: "compNode#2", False: ""}),
    "key_data": ("api.get(key, 'data')", {True: {"numValue": 7}, False: None}),
    "remove_array_index_arguments": (
        "api.removeArrayIndex(array, 'array', 0); api.getArrayCount(array, 'array')",
        {2: THROWS, 3: 0},
    ),
    "position_channels": ("Object.keys(api.get(box, 'position')).join('')", {2: "xy", 3: "xyz"}),
    "shape_rotation_channels": (
        "api.getAttrType(dup, 'shapeRotation')",
        {1: "double", 3: "double3"},
    ),
    "comp_frame_range": (
        "api.set(comp, {frameRange: [5, 9]}); api.get(comp, 'frameRange')",
        {"readable": {"x": 0, "y": 249}, "null": None},
    ),
    "disputed_arguments": (
        "api.getSelectionBoundingBox().width",
        {"either": 0, "none": 0, "one": THROWS},
    ),
    "colour_aliases": (
        "api.set(box, {'fill.color': '#ff0000'}); api.get(box, 'material.materialColor.r')",
        {False: 100, True: 255},
    ),
    "disconnect_keeps_value": (
        "api.disconnectInput(box, 'opacity'); api.get(box, 'opacity')",
        {True: 40, False: 100},
    ),
    "keys_show_as_input": (
        "api.getInConnectedAttributes(box)",
        {False: ["opacity"], True: ["opacity", "position.x"]},
    ),
    "curve_is_named": (
        "api.getInConnection(box, 'position.x').split('#')[0]",
        {False: "", True: "animationCurve"},
    ),
    "reuse_ids": (
        "api.deleteLayer(driver); api.create('value')",
        {True: "value#1", False: "value#2"},
    ),
    "missing_font": (
        "var t = api.create('textShape'); api.set(t, {font: {font: 'No', style: 'Bold'}});"
        "api.get(t, 'font').font",
        {"kept": "No", "replaced": "Lato"},
    ),
    "open_rebinds_path": (
        "api.saveSceneAs(home + '/own.cv'); api.exportSceneAs(home + '/copy');"
        "api.openScene(home + '/copy.cv', true); api.getSceneFilePath().slice(home.length)",
        {True: "/copy.cv", False: "/own.cv"},
    ),
    "easing_power": (
        "api.keyframe(box, 2, {'position.x': 15}); api.magicEasing(box, 'position.x', 0, 'SlowIn');"
        "api.setFrame(1); api.get(box, 'position.x')",
        {2: 9, 3: 8},
    ),
    "primitive_selects": (
        "api.primitive('star', 'a'); api.getSelection()",
        {True: ["basicShape#2"], False: []},
    ),
    "unused_paint_stays": (
        "api.set(box, {'material.alpha': 5}); api.setFill(box, false); api.setFill(box, true);"
        "api.get(box, 'material.alpha')",
        {True: 5, False: 100},
    ),
    "locks_stop_scripts": (
        "api.set(box, {locked: true}); api.set(box, {notes: 'a'}); api.get(box, 'notes')",
        {False: "a", True: ""},
    ),
    "one_sided_limits_clamp": (
        "api.set(comp, {fps: 0}); api.get(comp, 'fps')",
        {True: 1, False: 0},
    ),
    "string_keeps_runs": (
        "var t = api.create('textShape'); api.set(t, {text: {text: 'a', overrides: [{end: 9}]}});"
        "api.set(t, {text: 'bc'}); api.get(t, 'text').overrides[0].end",
        {False: 2, True: 9},
    ),
    "out_frames_follow_comp": (
        "api.set(comp, {endFrame: 300}); api.getOutFrame(box)",
        {False: 250, True: 301},
    ),
    "offset_moves_children": (
        "api.parent(dup, box); api.offsetLayerTime(box, 5); api.getInFrame(dup)",
        {False: 0, True: 5},
    ),
    "loose_plugs": (
        "api.disconnect(driver, 'out', box, 'opacity'); api.disconnect(box, 'id', dup, 'shapes');"
        "[box, dup].flatMap((id) => api.getInConnectedAttributes(id))",
        {False: ["opacity", "shapes.0"], True: []},
    ),
    "part_names": (
        "api.connect(box, 'material.alpha', dup, 'opacity'); api.getInConnection(dup, 'opacity')",
        {"layer": "basicShape#1.material.alpha", "part": "colorMaterial#1.alpha"},
    ),
    "connect_adds_slot": (
        "api.connect(api.create('colorShader'), 'id', box, 'material.colorShaders.0.shader');"
        "api.getArrayCount(box, 'material.colorShaders')",
        {False: 0, True: 1},
    ),
    "every_list_closes_gap": (
        "api.disconnectOutputs(box, 'id'); api.getArrayCount(dup, 'shapes')",
        {True: 0, False: 1},
    ),
    "disconnect_unhides": (
        "api.disconnectInput(dup, 'shapes.0'); api.get(box, 'hidden')",
        {False: True, True: False},
    ),
    "curve_outlives_keys": (
        "var curve = () => api.getInConnection(box, 'position.x').split('.')[0];"
        "api.set(curve(), {postInfinity: 1}); api.deleteAnimation(box, 'position.x');"
        "api.keyframe(box, 0, {'position.x': 7}); api.get(curve(), 'postInfinity')",
        {False: 0, True: 1},
    ),
    "moved_key_replaces": (
        "api.keyframe(box, 2, {'position.x': 1});"
        "api.modifyKeyframe(box, {'position.x': {frame: 0, newFrame: 2}});"
        "api.getKeyframeTimes(box, 'position.x')",
        {True: [2], False: [0, 2]},
    ),
    "make_existing_folder": ("api.makeFolder(home)", {True: True, False: False}),
    "empty_pop": ("new api.WebServer().getNextPost().result", {"empty": "", "throw": THROWS}),
}


@pytest.mark.parametrize(
    ("name", "side"), [(name, side) for name, (_, sides) in SIDES.items() for side in sides]
)
def test_each_side(sim, name, side):
    code, expected = SIDES[name]
    sim.js(WIRED)
    sim.switch(**{name: side})
    assert sim.js(f"try {{ {code} }} catch {{ '{THROWS}' }}") == expected[side]


@pytest.mark.parametrize(("known", "kind"), [(True, "string"), (False, "undefined")])
def test_script_location(sim, known, kind):
    sim.switch(script_location=known)
    sim.do("open_script", path=sim.file("where.js", "console.log(typeof ui.scriptLocation)"))
    assert sim.log()[-1] == kind


@pytest.mark.parametrize(
    ("switches", "served"),
    [
        ({}, 2),
        ({"realtime": "broken"}, 0),
        ({"realtime": "lossy"}, 1),
        ({"backlog_refires": False}, 1),
    ],
)
def test_how_much_of_a_backlog_is_served(start, tmp_path, switches, served):
    (tmp_path / "server.js").write_text("""
        var server = new api.WebServer(); server.listen('127.0.0.1', 8080);
        server.addCallbackObject({onPost() { console.log(server.getNextPost().result) }});
        server.setRealtime();
        var polls = 0;
        var clock = new api.Timer({onTimeout() { if (++polls == 5) console.log('end') }});
        clock.setInterval(17); clock.start();
    """)
    sim = start("--script", str(tmp_path / "server.js"), background="stalls", **switches)
    for body in "ab":
        sim.http("POST", "/post", body)
    sim.switch(background="runs")
    sim.logs("end")
    assert sim.log() == [*"ab"[:served], "end"]


@pytest.mark.parametrize(("version", "kind"), [("2.7.2", "undefined"), ("2.8.0", "function")])
def test_get_magic_easing_arrives_with_2_8(start, version, kind):
    assert start(version=version).js("typeof api.getMagicEasing") == kind


@pytest.mark.parametrize(("mode", "running"), [("silent", False), ("throw", THROWS)])
def test_listening_on_a_taken_port(sim, mode, running):
    sim.switch(taken_port=mode)
    listen = f"var second = new api.WebServer(); second.listen('127.0.0.1', {sim.port})"
    assert sim.js(f"try {{ {listen}; second.isRunning() }} catch {{ '{THROWS}' }}") == running


def test_what_blocks_or_crashes_can_be_switched_off(sim):
    sim.switch(play_blocks=False, delete_asset_crashes=False)
    sim.js(f"api.play(); api.deleteLayer(api.loadAsset('{sim.file('a.png', '')}', false))")
    assert sim.js("api.getAssetWindowLayers(false)") == ["compNode#1"]


def test_a_limit_on_posts(sim):
    sim.switch(max_post_bytes=4)
    assert [sim.http("POST", "/post", body)[0] for body in ("1234", "12345")] == [200, 413]
