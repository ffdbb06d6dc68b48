"""The app's reported side effects, hidden nodes and limits."""

import json

import pytest

PLUGS = {
    "masks": ("api.primitive('star', 'Source')", "masks.{}.id"),
    "trackMattes": ("api.primitive('star', 'Source')", "trackMattes.{}.id"),
    "deformers": ("api.create('wave')", "deformers.{}"),
    "filters": ("api.create('sceneGroup::gaussianBlurFilter')", "filters.{}"),
    "multiStroke": ("api.create('strokeMaterial')", "multiStroke.{}"),
    "material.colorShaders": ("api.create('colorShader')", "material.colorShaders.{}.shader"),
}
KEYED = """
api.keyframe(box, 10, {'position.x': 100}); api.keyframe(box, 20, {'position.x': 200});
var curve = api.getInConnection(box, 'position.x').split('.')[0];
"""


def fill_list(sim, name):
    return sim.js(f"""[0, 1, 2].map(() => {{
        const source = {PLUGS[name][0]}; api.connect(source, 'id', box, '{name}'); return source;
    }})""")


def sources(sim, name):
    count = sim.js(f"api.getArrayCount(box, '{name}')")
    plugs = [PLUGS[name][1].format(index) for index in range(count)]
    assert sorted(sim.js("api.getInConnectedAttributes(box)")) == plugs
    return sim.js(f"{plugs}.map((plug) => api.getInConnection(box, plug).split('.')[0])")


def square(size):
    corners = [{"x": x * size, "y": y * size} for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    return {"contours": [{"closed": True, "points": [{"points": [c] * 3} for c in corners]}]}


@pytest.mark.parametrize(
    ("target", "plug"),
    [("box", "masks.0.id"), ("box", "trackMattes.0.id"), ("api.create('duplicator')", "shapes.0")],
)
def test_connecting_a_shape_hides_it_for_good(sim, target, plug):
    sim.js(f"var logo = api.primitive('star', 'Logo'), target = {target}")
    sim.js(f"api.connect(logo, 'id', target, '{plug.partition('.')[0]}')")
    sim.js(f"api.disconnect(logo, 'id', target, '{plug}')")
    assert sim.js("[api.get(logo, 'hidden'), api.getOutConnections(logo, 'id')]") == [True, []]


@pytest.mark.parametrize("name", PLUGS)
def test_a_list_closes_the_gap(sim, name):
    first, second, third = fill_list(sim, name)
    assert sources(sim, name) == [first, second, third]
    sim.js(f"api.disconnect('{first}', 'id', box, '{PLUGS[name][1].format(0)}')")
    assert sources(sim, name) == [second, third]
    sim.js(f"api.deleteLayer('{second}')")
    assert sources(sim, name) == [third]


def test_a_forced_connection_takes_a_slot_in_place(sim):
    first, _, third = fill_list(sim, "masks")
    sim.js("api.set(box, {'masks.1.mode': 1}); var other = api.primitive('ring', 'Other')")
    sim.js("api.connect(other, 'id', box, 'masks.1.id', true)")
    assert sources(sim, "masks") == [first, sim.js("other"), third]
    assert sim.js("api.get(box, 'masks.1.mode')") == 1


def test_slots_move_with_their_fields(sim):
    first, second, third = fill_list(sim, "masks")
    sim.js("api.set(box, {'masks.2.enabled': false}); api.reorderArrayAttr(box, 'masks', 2, 0)")
    assert sources(sim, "masks") == [third, first, second]
    assert sim.js("[0, 2].map((n) => api.get(box, `masks.${n}.enabled`))") == [False, True]


def test_a_stop_that_loses_its_driver_stays(sim):
    sim.js("""var shader = api.create('gradientShader'), stop = 'generator.gradient.0.position';
        api.connect(api.create('value'), 'id', shader, stop); api.disconnectInput(shader, stop)""")
    assert sim.js("api.getArrayCount(shader, 'generator.gradient')") == 2


@pytest.mark.parametrize(
    ("mode", "before", "after"),
    [(0, 100, 200), (1, 180, 120), (2, 80, 220), (4, 120, 180), (5, 0, 0)],
)
def test_a_curve_goes_on_beyond_its_keys(sim, mode, before, after):
    sim.js(KEYED + f"api.set(curve, {{preInfinity: {mode}, postInfinity: {mode}}})")
    read = sim.js("[8, 15, 22].map((f) => (api.setFrame(f), api.get(box, 'position.x')))")
    assert read == pytest.approx([before, 150, after])


def test_a_curve_takes_its_loop_and_its_rig_with_it(sim):
    sim.js(KEYED)
    plain = sim.do("dump")["layers"]["basicShape#1"]
    sim.js("""api.set(curve, {postInfinity: 1});
        api.connect(api.create('rigControl'), 'id', curve, 'rigControlValues')""")
    assert sim.do("dump")["layers"]["basicShape#1"]["curves"] == {
        "position.x": {
            "values": {"postInfinity": 1},
            "inputs": {"rigControlValues": "rigControl#1.id"},
        }
    }
    assert sim.js("[api.getInConnectedAttributes(box), api.get(curve, 'uuid')]") == [[], None]
    sim.js("api.deleteAnimation(box, 'position.x');" + KEYED)
    assert sim.do("dump")["layers"]["basicShape#1"] == plain


def test_styled_runs_stay_until_a_plain_text_is_set(sim):
    styled = {"text": "ab", "overrides": [{"start": 1, "end": 2, "fontSize": 9}]}
    sim.js(f"var text = api.create('textShape'); api.set(text, {{text: {styled}}})")
    assert sim.js("api.get(text, 'text')") == styled
    sim.js("api.set(text, {text: 'abc'})")
    assert [run["end"] for run in sim.js("api.get(text, 'text').overrides")] == [3]


def test_a_limit_can_be_one_sided(sim):
    limits = sim.js("api.getAttributeDefinition(api.getActiveComp(), 'fps').numericInfo")
    assert limits == {"hardMin": 1, "hardMax": None, "step": 1, "isBound": False}


def test_y_follows_the_x_that_it_is_linked_to(sim):
    sim.js("api.connect(box, 'generator.dimensions.x', box, 'generator.dimensions.y')")
    sim.js("api.set(box, {'generator.dimensions.x': 40})")
    assert sim.js("api.get(box, 'generator.dimensions')") == {"x": 40, "y": 40}


def test_id_and_out_are_stored_apart(sim):
    sim.js("var wave = api.create('oscillator'); api.connect(wave, 'out', box, 'opacity')")
    sim.js("api.disconnect(wave, 'id', box, 'opacity')")
    assert sim.js("api.getInConnection(box, 'opacity')") == "oscillator#1.out"
    assert sim.js("api.getOutConnections(wave, 'id')") == []


def test_the_comp_feeds_new_layers_and_goes_on_doing_so_in_a_pre_comp(sim):
    sim.js("var noise = api.create('noise'); api.create('planarCamera')")
    assert sim.js("api.getInConnectedAttributes(noise)") == ["generator.time"]
    assert sim.js("api.getActiveCamera()") == "planarCamera#1"
    sim.js("api.select([noise]); api.preCompose()")
    assert sim.js("api.getInConnection(noise, 'generator.time')") == "compNode#2.time"


def test_a_lock_is_unlisted_and_stops_no_script(sim):
    sim.js("api.set(box, {locked: true}); api.set(box, {opacity: 5})")
    assert sim.js("[api.get(box, 'locked'), api.get(box, 'opacity')]") == [True, 5]
    assert "locked" not in sim.js("api.getAttributes(box)")


def test_a_path_can_be_keyed_and_morphs(sim):
    sim.js("var shape = api.create('editableShape')")
    for frame, size in ((0, 10), (10, 30)):
        path = json.dumps(square(size))
        sim.js(f"var key = api.keyframe(shape, {frame}, {{inputPath: {path}}})")
    assert sim.js("api.getKeyframeTimes(shape, 'inputPath')") == [0, 10]
    assert sim.js("api.get(key, 'data').pathValue.contours[0].points[2].points[2].x") == 30
    assert sim.js("api.setFrame(5); api.getBoundingBox(shape, true).width") == 40


def test_a_nested_comp_draws_its_background_unless_it_was_pre_composed(sim):
    grey, white = (100, 100, 100), (255, 255, 255)
    sim.js("var cover = api.createCompReference(api.createComp('Opaque'))")
    assert sim.picture().getpixel((240, 135)) == white
    sim.js("api.deleteLayer(cover); api.select([api.create('null')]); api.preCompose()")
    assert sim.picture().getpixel((240, 135)) == grey


def test_an_unused_stroke_comes_back_as_it_was(sim):
    sim.js("api.setStroke(box, true); api.set(box, {'stroke.width': 9}); api.setStroke(box, false)")
    assert sim.js("api.hasAttribute(box, 'stroke.width')") is False
    assert sim.js("api.setStroke(box, true); api.get(box, 'stroke.width')") == 9


def test_a_fill_layer_stands_in_for_a_shape_s_own(sim):
    sim.js("var paint = api.create('colorMaterial'); api.set(paint, {materialColor: '#ff0000'})")
    sim.js("api.connect(paint, 'id', box, 'material')")
    assert sim.js("api.getInConnection(box, 'material')") == "colorMaterial#1.id"
    sim.js("api.connect(paint, 'id', box, 'material', true)")
    assert sim.picture().getpixel((240, 135)) == (255, 0, 0)
    assert sim.js("api.deleteLayer(paint); api.hasFill(box)") is False
