"""Frames and assets. Positions are comp units, drawn at a quarter size."""

import pytest
from PIL import Image, ImageChops

WHITE, GREY, RED, BLUE = (255, 255, 255), (100, 100, 100), (255, 0, 0), (0, 0, 255)
MOVE = "api.keyframe(box, 0, {'position.x': -400}); api.keyframe(box, 10, {'position.x': 400});"
CLONES = """
var dup = api.create('duplicator'); api.connect(box, 'id', dup, 'shapes');
api.set(box, {hidden: true, 'generator.dimensions': [40, 40]});
"""
SVG = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 400 400">
<path d="M0 0h100v100H0z" fill="red"/>
<g transform="translate(300 300)"><circle r="60" style="fill:#00f"/></g></svg>"""


def colours(picture, *points):
    return [picture.getpixel((240 + x // 4, 135 - y // 4)) for x, y in points]


def test_y_is_up_and_later_layers_cover_earlier_ones(sim):
    sim.js("""var disc = api.primitive('ellipse', 'Disc');
        api.set(disc, {position: [0, 150], 'material.materialColor': '#ff0000'})""")
    assert colours(sim.picture(), (0, 80), (0, -80), (0, -200)) == [RED, GREY, WHITE]
    sim.js("api.soloLayers([box])")
    assert colours(sim.picture(), (0, 80), (0, 200)) == [GREY, WHITE]


def test_animation_opacity_and_range(sim):
    sim.js(MOVE + "api.setOutFrame(box, 10)")
    ends = [(-400, 0), (400, 0)]
    assert [colours(sim.picture(frame), *ends) for frame in (0, 10, 11)] == [
        [GREY, WHITE],
        [WHITE, GREY],
        [WHITE, WHITE],
    ]
    sim.js("api.set(box, {opacity: 20})")
    assert colours(sim.picture(), ends[0]) == [(224, 224, 224)]


def test_strokes_and_masks(sim):
    sim.js("""api.setStroke(box, true);
        api.set(box, {'stroke.width': 40, 'stroke.strokeColor': '#0000ff'});
        var hole = api.primitive('ellipse', 'Hole');
        api.set(hole, {hidden: true, 'generator.radius': [30, 30]});
        api.connect(hole, 'id', box, 'masks'); api.set(box, {'masks.0.mode': 1})""")
    assert colours(sim.picture(), (0, 0), (56, 0), (108, 0)) == [WHITE, GREY, BLUE]


def test_text_follows_its_content_and_alignment(sim):
    sim.js("api.deleteLayer(box); var text = api.create('textShape')")
    blank = Image.new("RGB", (480, 270), WHITE)
    left, top, right, _ = ImageChops.difference(sim.picture(), blank).getbbox()
    assert left >= 238 and top >= 135
    sim.js("api.set(text, {text: 'Cavalry Cavalry', horizontalAlignment: 1})")
    new_left, _, new_right, _ = ImageChops.difference(sim.picture(), blank).getbbox()
    assert new_left + new_right == pytest.approx(480, abs=4)
    assert new_right - new_left > 2 * (right - left)


def test_clones_take_their_own_values(sim):
    sim.js(CLONES)
    assert colours(sim.picture(), (-100, 100), (100, 0), (52, 52)) == [GREY, GREY, WHITE]
    sim.js("""var ramp = api.create('stagger'); api.set(ramp, {maximum: 100});
        api.connect(ramp, 'id', dup, 'shapeOpacity')""")
    assert colours(sim.picture(), (-100, 100), (100, -100)) == [WHITE, GREY]


def test_a_random_moves_fibonacci_clones_repeatably(sim):
    sim.js(CLONES + "api.setGenerator(dup, 'generator', 'fibonacciDistribution')")
    plain = sim.picture()
    sim.js("var noise = api.create('random'); api.connect(noise, 'id', dup, 'shapePosition')")
    shaken = sim.picture()
    assert plain != shaken == sim.picture()
    sim.js("api.set(noise, {seed: 2})")
    assert sim.picture() != shaken


def test_a_pre_comp_draws_what_it_took(sim):
    before = sim.picture()
    sim.js("api.select([box]); var inner = api.getCompFromReference(api.preCompose('Inner'))")
    assert sim.js("api.getParentComp(box) == inner")
    assert sim.picture() == before


def test_an_image_asset(sim):
    Image.new("RGB", (80, 40), RED).save(sim.home / "red.png")
    load = "api.loadAsset(api.getHomeFolder() + '/red.png', false)"
    assert sim.js(f"[{load}, {load}, api.getAssetType('asset#2')]") == [*["asset#2"] * 2, "image"]
    assert sim.js("api.getChildren(api.addAssetToComp('asset#2'))") == ["imageShader#1"]
    assert colours(sim.picture(), (28, 0), (0, 32)) == [RED, GREY]


@pytest.mark.parametrize(
    "call", ["api.convertSVGToLayers(path)", "api.addAssetToComp(api.loadAsset(path, false))"]
)
def test_svg_import(sim, call):
    sim.js(f"var path = '{sim.file('art.svg', SVG)}'; {call}")
    assert colours(sim.picture(), (-152, 152), (120, -120), (152, 152)) == [RED, BLUE, WHITE]


def test_an_svg_frame_holds_the_scene(sim):
    sim.js("""var path = api.getHomeFolder() + '/frame'; api.renderSVGFrame(path, 100);
        var [group] = api.convertSVGToLayers(path + '.svg')""")
    assert sim.js("api.getBoundingBox(group, true)") == sim.js("api.getBoundingBox(box, true)")


def test_editable_paths(sim):
    sim.js("""var path = new cavalry.Path();
        path.moveTo(0, 0); path.lineTo(400, 0); path.cubicTo(400, 0, 400, 400, 400, 400);
        path.close();
        var shape = api.createEditable(path, 'Wedge'); api.set(shape, {position: [100, 0]});
        api.setEditablePath(shape, true, api.getEditablePath(shape, true))""")
    assert sim.js("api.getEditablePath(shape, true)[0].points[0]") == {
        "position": {"x": 100, "y": 0}
    }
    assert colours(sim.picture(), (400, 100), (200, 300)) == [GREY, WHITE]
    before = sim.picture()
    assert sim.js("api.getLayerType(api.makeEditable(box, false))") == "editableShape"
    assert sim.picture() == before
