"""The scene model, through the calls that scripts make."""

import pytest

LIGATURES = {"calt": 1, "clig": 1, "liga": 1}


def at(sim, frames, path):
    return sim.js(f"{frames}.map((f) => (api.setFrame(f), api.get(box, '{path}')))")


def test_values_take_each_documented_form(sim):
    sim.js("""var text = api.create('textShape');
        api.set(text, {text: 'a"\\n', position: [1, 2], scale: {y: 3},
                       'material.materialColor': '#ff8000'})""")
    paths = ["text", "position", "scale", "material.materialColor", "deformers"]
    assert sim.js(f"{paths}.map((path) => api.get(text, path))") == [
        {"text": 'a"\n', "overrides": [{"start": 0, "end": 3, "features": LIGATURES}]},
        {"x": 1, "y": 2, "z": 0},
        {"x": 1, "y": 3},
        {"r": 255, "g": 128, "b": 0, "a": 255},
        None,
    ]


def test_a_new_generator_starts_from_its_defaults(sim):
    sim.js("api.keyframe(box, 0, {'generator.dimensions.x': 5})")
    sim.js("api.setGenerator(box, 'generator', 'starShape')")
    assert sim.js("api.get(api.getCurrentGenerator(box, 'generator'), 'radius')") == 100
    assert sim.js("api.getAnimatedAttributes(box)") == []


def test_interpolation_and_easing(sim):
    sim.js("api.keyframe(box, 10, {opacity: 100}); var key = api.keyframe(box, 0, {opacity: 0})")
    assert at(sim, [0, 5, 20], "opacity") == [0, 50, 100]
    sim.js("api.magicEasing(box, 'opacity', 0, 'SlowOut')")
    assert at(sim, [5], "opacity") == [75]
    sim.js("var eased = api.get(key, 'data'); api.magicEasing(box, 'opacity', 0, 'Custom', 'x^3')")
    assert at(sim, [5], "opacity") == [12.5]
    assert sim.js("api.get(key, 'data')") == {"numValue": 0, "easing": 34, "exprEasing": "x^3"}
    sim.js("api.magicEasing(box, 'opacity', 0, 'None')")
    sim.js("api.modifyKeyframe(box, {opacity: {frame: 0, type: 2}})")
    assert at(sim, [9, 10], "opacity") == [0, 100]
    sim.js("for (const frame of [0, 10]) api.modifyKeyframe(box, {opacity: {frame, type: 0}})")
    assert at(sim, [2, 5], "opacity") == pytest.approx([10.4, 50])
    sim.js("api.set(key, {data: eased})")
    assert at(sim, [5], "opacity") == [75]


def test_an_expression_acts_only_on_an_incoming_value(sim):
    sim.js("api.set(box, {rotation: 10}); api.setAttributeExpression(box, 'rotation.z', '*2')")
    assert at(sim, [4], "rotation.z") == [10]
    sim.js("api.connect(api.create('frame'), 'id', box, 'rotation.z')")
    assert at(sim, [4], "rotation.z") == [8]
    sim.js("api.setAttributeExpression(box, 'rotation.z', 'clamp(-45, value, 45)')")
    assert at(sim, [90], "rotation.z") == [45]


def test_an_oscillator_swings_between_its_limits(sim):
    sim.js("var wave = api.create('oscillator'); api.set(wave, {frequency: 25 / 4})")
    sim.js("api.connect(wave, 'id', box, 'position.y')")
    assert at(sim, [0, 1, 3], "position.y") == pytest.approx([0, 10, -10])


def test_a_loop_of_connections_ends(sim):
    sim.js("""var other = api.create('null');
        api.connect(box, 'opacity', other, 'opacity');
        api.connect(other, 'opacity', box, 'opacity')""")
    assert sim.js("api.get(box, 'opacity')") == 100


def test_a_loop_that_branches_ends_too(sim):
    sim.js("""var sum = api.create('math');
        for (const input of ['first', 'second']) api.connect(sum, 'id', sum, input)""")
    assert sim.js("typeof api.get(sum, 'first')") == "number"


def test_a_moved_key_takes_its_place_in_time_and_replaces_one_there(sim):
    sim.js("for (const f of [0, 10, 20, 30]) api.keyframe(box, f, {opacity: f})")
    sim.js("api.modifyKeyframe(box, {opacity: {frame: 0, newFrame: 25}})")
    sim.js("api.modifyKeyframe(box, {opacity: {frame: 30, newFrame: 10}})")
    assert sim.js("api.getKeyframeTimes(box, 'opacity')") == [10, 20, 25]
    assert at(sim, [10, 20, 25], "opacity") == [30, 20, 0]


def test_later_entries_keep_their_values_keys_and_outputs(sim):
    sim.js("""var list = api.create('valueArray');
        api.addArrayIndex(list, 'array'); api.addArrayIndex(list, 'array');
        api.set(list, {'array.0': 1, 'array.1': 2}); api.keyframe(list, 5, {'array.2': 3});
        api.connect(list, 'array.2', box, 'opacity'); api.removeArrayIndex(list, 'array.0')""")
    assert sim.js("[api.get(list, 'array.0'), api.get(box, 'opacity')]") == [2, 3]
    assert sim.js("api.getInConnection(box, 'opacity')") == "valueArray#1.array.1"
    sim.js("api.deleteKeyframe(list, 'array.1', 5)")
    assert sim.js("api.getAnimatedAttributes(list)") == []


def test_a_dump_shows_the_settings_of_a_connected_mask(sim):
    sim.js("api.connect(api.primitive('star', 'Hole'), 'id', box, 'masks')")
    before = sim.do("dump")
    sim.js("api.set(box, {'masks.0.mode': 1})")
    assert sim.do("dump") != before


def test_removing_a_slot_moves_later_ones_down(sim):
    sim.js("""var dup = api.create('duplicator'), star = api.primitive('star', 'Star');
        for (const shape of [box, star]) api.connect(shape, 'id', dup, 'shapes');
        api.removeArrayIndex(dup, 'shapes.0')""")
    assert sim.js("[box, star].map((id) => api.getOutConnections(id, 'id'))") == [
        [],
        ["duplicator#1.shapes.0"],
    ]
    sim.js("api.disconnect(star, 'id', dup, 'shapes.0')")
    assert sim.js("api.getOutConnectedAttributes(star)") == []


def test_hierarchy(sim):
    sim.js("""var outer = api.create('group'), inner = api.create('group');
        api.parent(inner, outer); api.parent(box, inner); api.parent(outer, box)""")
    assert sim.js("api.getCompLayers(false)") == ["group#1", "group#2", "basicShape#1"]
    assert sim.js("api.unParent(box); api.getChildren(outer)") == ["basicShape#1", "group#2"]
    assert sim.js("api.reorder(box, inner); api.getChildren(outer)") == ["group#2", "basicShape#1"]
    assert sim.js("api.deleteLayer(outer); api.getAllSceneLayers()") == ["compNode#1"]


def test_undoing_edits_by_hand_gives_an_equal_dump(sim):
    before = sim.do("dump")
    sim.js("api.keyframe(box, 0, {opacity: 5}); api.setGenerator(box, 'generator', 'ringShape')")
    sim.js("api.deleteAnimation(box, 'opacity')")
    sim.js("api.setGenerator(box, 'generator', 'rectangleShape')")
    assert sim.do("dump") != before
    sim.js("api.set(box, {opacity: 100})")
    assert sim.do("dump") == before


def test_saving_clears_the_unsaved_mark(sim):
    dirty, path = "api.sceneHasUnsavedChanges()", "api.getHomeFolder() + '/saved.cv'"
    assert sim.js(f"[{dirty}, api.saveSceneAs({path}), {dirty}]") == [True, True, False]


@pytest.mark.parametrize(
    "source", ["throw Symbol()", "throw '\\ud800'", "(function f() { f() })()", "throw null"]
)
def test_any_failure_of_a_script_is_a_false_result(sim, source):
    assert sim.js(f"[api.exec('id', {source!r}), api.exec('id', 'Symbol()')]") == [False, True]
