"""The rules behind the recorded builds, and the other calls that authoring uses."""

import os

import pytest

SVG = "<svg width='100' height='100'>{}</svg>"
RECT = "<rect width='20' height='10' x='40' y='45'/>"
TWO_KEYS = """
var first = api.keyframe(box, 0, {'position.x': 0}); api.keyframe(box, 10, {'position.x': 100});
var bend = (change) => api.modifyKeyframeTangent(box, {'position.x': {frame: 0, ...change}});
"""


def names(sim):
    return "".join(sim.js("api.getCompLayers(true).map((id) => api.getNiceName(id)[0])"))


def test_later_layers_land_just_above_the_last_primitive(sim):
    sim.js("api.primitive('star', 'S'); api.create('null', '1'); api.create('value', '2')")
    assert names(sim) == "12SB"


@pytest.mark.parametrize(
    ("call", "order"),
    [
        ("bringToFront", "31420B"),
        ("bringForward", "34120B"),
        ("moveBackward", "42301B"),
        ("moveToBack", "420B31"),
    ],
)
def test_the_selection_moves_through_the_stack(sim, call, order):
    sim.js("var made = [...'01234'].map((name) => api.create('null', name))")
    sim.js(f"api.select([made[1], made[3]]); api.{call}()")
    assert names(sim) == order


def test_the_playback_range_follows_the_comp_s(sim):
    sim.js("var comp = api.getActiveComp(), end = () => api.get(comp, 'playbackEnd')")
    assert sim.js("[90, 300].map((endFrame) => (api.set(comp, {endFrame}), end()))") == [90, 300]
    sim.js("api.set(comp, {playbackEnd: 50})")
    assert sim.js("[90, 40].map((endFrame) => (api.set(comp, {endFrame}), end()))") == [50, 40]


def test_a_pre_comp_takes_its_parent_s_format_and_the_place_of_its_layers(sim):
    sim.js("api.create('null', 'Top'); api.set(api.getActiveComp(), {fps: 30, endFrame: 60})")
    sim.js(
        "api.select([box]); var ref = api.preCompose('Pre'), inner = api.getCompFromReference(ref)"
    )
    assert names(sim) == "TP"
    assert sim.js("[api.getNiceName(inner), api.get(inner, 'fps'), api.getOutFrame(ref)]") == [
        *("Composition 2", 30, 61)
    ]
    assert sim.js("[api.getParentComp(box), api.get(inner, 'backgroundColor.a')]") == [
        "compNode#2",
        0,
    ]


def test_a_copy_of_a_comp_has_its_own_layers(sim):
    sim.js("api.create('oscillator', 'Wave'); api.duplicate(api.getActiveComp(), false)")
    sim.js("api.setActiveComp(api.getComps()[1])")
    assert (sim.js("api.getNiceName(api.getActiveComp())"), names(sim)) == ("Composition 1 1", "WB")
    assert sim.js("api.getInConnection('oscillator#2', 'time')") == "compNode#2.time"


@pytest.mark.parametrize(("with_inputs", "source"), [("true", "value#1.id"), ("false", "")])
def test_a_copy_keeps_inputs_if_asked(sim, with_inputs, source):
    sim.js(
        f"api.connect(api.create('value'), 'id', box, 'opacity'); api.duplicate(box, {with_inputs})"
    )
    assert sim.js("api.getInConnection('basicShape#2', 'opacity')") == source
    assert sim.js("api.getNiceName('basicShape#2')") == "Box 1"


def test_markers_are_listed_newest_first_and_know_their_share_of_the_comp(sim):
    sim.js("api.set(api.getActiveComp(), {endFrame: 80})")
    early, late = sim.js("[20, 60].map((frame) => api.createTimeMarker(frame))")
    assert sim.js("api.getTimeMarkers()") == [late, early]
    assert sim.js(f"api.set('{late}', {{absTime: 40}}); api.get('{late}', 'relTime')") == 0.5
    assert sim.js(f"api.removeTimeMarker('{late}'); api.getTimeMarkers()") == [early]
    assert names(sim) == "B"


def test_tangents_are_given_by_angle_or_by_place_and_locked_ones_move_together(sim):
    sim.js(TWO_KEYS + "bend({angle: 0, weight: 4, angleLocked: false})")
    locked = {"numValue": 0, "interpolation": 0, "locked": True, "weightLocked": True}
    assert sim.js("api.get(first, 'data')") == {
        **locked,
        "leftBez": {"x": -4, "y": 0},
        "rightBez": {"x": 4, "y": 0},
    }
    sim.js("bend({outHandle: true, xValue: 2, yValue: 50})")
    assert sim.js("api.get(first, 'data').leftBez") == {"x": -2, "y": -50}
    sim.js("bend({outHandle: true, angleLocked: false, weightLocked: false, xValue: 3, yValue: 0})")
    data = sim.js("api.get(first, 'data')")
    assert (data["leftBez"]["x"], data["rightBez"]["x"], "locked" in data) == (-2, 3, False)


def test_a_bezier_key_bends_the_move_before_it_too(sim):
    halfway = "api.setFrame(5); api.get(box, 'position.x')"
    assert sim.js(TWO_KEYS + "bend({frame: 10, angle: 0, weight: 5});" + halfway) > 60
    assert sim.js("bend({frame: 10, weight: 0});" + halfway) == pytest.approx(50)


def test_a_key_keeps_its_velocity_until_that_is_cleared(sim):
    sim.js(TWO_KEYS + "api.setKeyframeVelocity(box, {'position.x': {frame: 0, rightSpeed: 2}})")
    assert sim.js("api.get(first, 'data')") == {"numValue": 0, "rightSpeed": 2}
    sim.js("api.clearKeyframeVelocity(box, {'position.x': {frame: 0}})")
    assert sim.js("api.get(first, 'data')") == {"numValue": 0}


def test_any_fifth_argument_makes_an_easing_custom(sim):
    sim.js(TWO_KEYS + "api.magicEasing(box, 'position.x', 0, 'SlowOut', '')")
    assert sim.js("api.get(first, 'data').easing") == 34


def test_a_moved_key_has_a_new_id(sim):
    sim.js(TWO_KEYS + "api.modifyKeyframe(box, {'position.x': {frame: 0, newFrame: 2}})")
    assert sim.js("[api.layerExists(first), api.getKeyframeTimes(box, 'position.x')]") == [
        False,
        [2, 10],
    ]


def test_a_layer_s_time_shifts_with_its_keys(sim):
    sim.js(TWO_KEYS + "api.offsetLayerTime(box, 5)")
    assert sim.js("api.getKeyframeTimes(box, 'position.x')") == [5, 15]
    assert sim.js("[4, 5].map((f) => (api.setFrame(f), api.isVisible(box, true)))") == [False, True]


def test_a_sub_mesh_on_text_works_on_characters(sim):
    sim.js(
        "var on = (shape) => { const sub = api.create('subMesh');"
        "api.connect(sub, 'id', shape, 'deformers'); return api.get(sub, 'levelMode') }"
    )
    assert sim.js("[on(api.create('textShape')), on(box)]") == [3, 0]


def test_a_point_constraint_follows_its_target_s_points(sim):
    sim.js("""var disc = api.primitive('ellipse', 'Disc'), pin = api.create('pointConstraint');
        api.set(disc, {position: [10, 0]}); api.set(pin, {index: 1});
        api.connect(disc, 'id', pin, 'target'); api.connect(pin, 'out', box, 'position')""")
    assert sim.js("api.get(box, 'position')") == {"x": -90, "y": 0, "z": 0}


def test_an_ellipse_made_editable_has_four_points_with_handles(sim):
    sim.js("var made = api.makeEditable(api.primitive('ellipse', 'Disc'), false)")
    top, *others = sim.js("api.getEditablePath(made, false)[0].points")
    assert (len(others), sim.js("api.getNiceName(made)")) == (3, "Disc [Editable]")
    assert top["inHandle"] == pytest.approx({"x": 55.2285, "y": 100}, abs=1e-4)


@pytest.mark.parametrize(
    ("shapes", "made"), [(1, ["editableShape"]), (2, ["group", "editableShape"])]
)
def test_only_several_svg_shapes_get_a_group(sim, shapes, made):
    sim.js(f"var made = api.convertSVGToLayers('{sim.file('a.svg', SVG.format(RECT * shapes))}')")
    assert sim.js("made.slice(0, 2).map((id) => api.getLayerType(id))") == made
    assert sim.js("api.getEditablePath(made.at(-1), false)[0].points[0].position") == {
        "x": -10,
        "y": 5,
    }


def test_colours_make_even_stops(sim):
    sim.js("""var shader = api.create('gradientShader');
        var colours = ['#000000', '#ff0000', '#ffffff'];
        api.setGradientFromColors(shader, 'generator.gradient', colours)""")
    stop = sim.js("['position', 'color'].map((f) => api.get(shader, 'generator.gradient.1.' + f))")
    assert stop == [0.5, {"r": 255, "g": 0, "b": 0, "a": 255}]


def test_setting_the_generator_that_is_there_keeps_it(sim):
    ids = sim.js("""['rectangleShape', 'starShape', 'rectangleShape'].map((kind) =>
        (api.setGenerator(box, 'generator', kind), api.getCurrentGenerator(box, 'generator')))""")
    assert ids == ["rectangleShape#1", "starShape#1", "rectangleShape#2"]


def test_a_spreadsheet_gives_a_cell_of_its_file(sim):
    path = sim.file("rows.csv", 'name,age\nAda,36\n"Lee, Bo",7\n')
    sim.js(f"""var sheet = api.addAssetToComp(api.loadAsset('{path}', false));
        var text = api.create('textShape'); api.connect(sheet, 'id', text, 'text');
        api.set(sheet, {{useFixedRow: true, rowIndex: 1}})""")
    assert sim.js("[api.get(text, 'text').text, api.get(sheet, 'rowCount')]") == ["Lee, Bo", 2]


def test_a_falloff_is_named_as_left_out(sim):
    sim.js("""var driver = api.create('value'); api.connect(driver, 'id', box, 'opacity');
        api.connect(api.create('falloff'), 'id', driver, 'falloffs')""")
    sim.js("api.get(box, 'opacity')")
    assert sim.log()[-1] == "The effect of a falloff is not simulated"


def test_a_render_item_is_named_after_its_comp_and_fed_by_it(sim):
    sim.js("var item = api.addRenderQueueItem(api.getActiveComp())")
    assert sim.js("[api.getNiceName(item), api.getInConnection(item, 'targets.0.id')]") == [
        *("Composition 1 Render Item", "compNode#1.id")
    ]


def test_a_velocity_overrules_a_handle_unless_a_position_s_speed_is_one(sim):
    halfway = "api.setFrame(5); api.get(box, 'position.x')"
    speed = "api.setKeyframeVelocity(box, {'position.x': {frame: 0, rightSpeed: %s}});"
    by_handle = sim.js(TWO_KEYS + "bend({outHandle: true, xValue: 1, yValue: 90});" + halfway)
    assert sim.js(speed % 0 + halfway) < 50 < by_handle == sim.js(speed % 1 + halfway)
    sim.switch(position_handles_need_speed=True)
    assert sim.js(halfway) == by_handle
    sim.js("api.clearKeyframeVelocity(box, {'position.x': {frame: 0}})")
    assert sim.js(halfway) == pytest.approx(50)


@pytest.mark.parametrize(("morphs", "right"), [(False, 100), (True, 200)])
def test_paths_with_unequal_point_counts_may_morph(sim, morphs, right):
    sim.switch(unequal_paths_morph=morphs)
    sim.js("""var line = api.createEditable(new cavalry.Path(), 'Line');
        var key = (frame, xs) => api.keyframe(line, frame, {inputPath: {contours: [
            {points: xs.map((x) => ({points: Array(3).fill({x, y: 0})}))}]}});
        key(0, [0, 100]); key(10, [0, 100, 300]); api.setFrame(5)""")
    assert sim.js("api.getBoundingBox(line, false).right") == right


@pytest.mark.parametrize(("follows", "frame"), [(False, 0), (True, 5)])
def test_a_driver_s_keys_may_follow_its_layer_s_time(sim, follows, frame):
    sim.switch(offset_moves_drivers=follows)
    sim.js("""var driver = api.create('value'); api.keyframe(driver, 0, {value: 1});
        api.connect(driver, 'id', box, 'opacity'); api.offsetLayerTime(box, 5)""")
    assert sim.js("api.getKeyframeTimes(driver, 'value')") == [frame]


def test_a_marker_drives_a_value_and_moves_by_its_share_of_the_comp(sim):
    sim.js("""api.set(api.getActiveComp(), {endFrame: 80}); var marker = api.createTimeMarker(10);
        api.connect(marker, 'out', box, 'position.x'); api.set(marker, {relTime: 0.5})""")
    assert sim.js("api.get(box, 'position.x')") == 40


def test_a_file_s_date_may_be_coarse(sim):
    sim.switch(file_date_ms=2000)
    path = sim.file("dated.txt", "text")
    os.utime(path, (1_000_001.5, 1_000_001.5))
    assert sim.js(f"api.getFileModifiedDate('{path}')") == 1_000_000_000


def test_deleting_a_group_takes_its_layers_slots_and_keeps_the_others(sim):
    sim.js("""var group = api.create('group');
        var masks = [0, 1, 2, 3].map(() => api.create('basicShape'));
        masks.forEach((mask) => api.connect(mask, 'id', box, 'masks'));
        api.set(box, {'masks.3.mode': 1}); api.parent(masks[0], group); api.parent(masks[2], group);
        api.deleteLayer(group)""")
    left = "[0, 1].map((n) => api.getInConnection(box, `masks.${n}.id`))"
    assert sim.js(left) == sim.js("[masks[1] + '.id', masks[3] + '.id']")
    assert sim.js("[api.getArrayCount(box, 'masks'), api.get(box, 'masks.1.mode')]") == [2, 1]


def test_all_that_authoring_makes_survives_saving_and_copying_a_comp(sim):
    sim.js("""var plug = (kind, to, list) => {
            const made = api.create(kind); api.connect(made, 'id', to, list); return made };
        var shader = plug('gradientShader', box, 'material.colorShaders');
        api.setGenerator(shader, 'generator', 'radialGradientShader');
        api.setGradientFromColors(shader, 'generator.gradient', ['#ff0000', '#00ff00', '#0000ff']);
        api.setStroke(box, true); api.set(box, {'stroke.trim': true, 'stroke.trimEnd': 40});
        plug('basicShape', box, 'masks'); plug('dropShadowFilter', box, 'filters');
        api.set(plug('basicShape', box, 'trackMattes'), {position: [40, 0]});
        var sub = plug('subMesh', api.create('textShape'), 'deformers');
        plug('stagger', sub, 'shapeTimeOffset'); api.createTimeMarker(4);
        api.keyframe(sub, 0, {'shapePosition.y': 0}); api.keyframe(sub, 4, {'shapePosition.y': 90});
        api.set(api.getInConnection(sub, 'shapePosition.y').split('.')[0], {postInfinity: 4});
        api.select([api.create('basicLine')]); api.offsetLayerTime(api.preCompose('Pre'), 2)""")
    picture, before = sim.picture(6), sim.do("dump")["layers"]
    sim.reopen()
    assert (sim.picture(6), sim.do("dump")["layers"]) == (picture, before)
    sim.js("api.duplicate(api.getActiveComp(), false); api.setActiveComp(api.getComps().at(-1))")
    assert (sim.picture(6), sim.js("api.getTimeMarkers().length")) == (picture, 1)
