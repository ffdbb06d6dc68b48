"""Paint, effects and text. Positions are comp units, drawn at a quarter size."""

import pytest
from PIL import Image, ImageChops

WHITE, GREY, RED, BLUE = (255, 255, 255), (100, 100, 100), (255, 0, 0), (0, 0, 255)
PURPLE = (128, 0, 128)
GRADIENT = """
api.set(box, {'generator.dimensions': [800, 400]}); var shader = api.create('gradientShader');
var stops = () => api.setGradientFromColors(shader, 'generator.gradient', ['#ff0000', '#0000ff']);
stops();
"""
FILL = GRADIENT + "api.connect(shader, 'id', box, 'material.colorShaders');"
STROKE = """api.setFill(box, false); api.setStroke(box, true);
api.set(box, {'stroke.width': 40, 'stroke.strokeColor': '#0000ff'});"""
DISC = "var disc = api.primitive('ellipse', 'Disc'); api.set(disc, {position: [100, 0]});"
TEXT = "api.deleteLayer(box); var text = api.create('textShape');"
SIDES = [(0, -100), (100, 0), (0, 100), (-100, 0)]  # in the order of a rectangle's path


def shows(sim, points, expected, frame=0, within=8):
    picture = sim.picture(frame)
    found = [picture.getpixel((240 + x // 4, 135 - y // 4)) for x, y in points]
    assert found == [pytest.approx(colour, abs=within) for colour in expected]


def ink(sim, frame=0):
    """The box of all that is not white, in pixels."""
    return ImageChops.difference(sim.picture(frame), Image.new("RGB", (480, 270), WHITE)).getbbox()


def test_a_linear_gradient_spans_the_width_and_turns(sim):
    sim.js(FILL)
    shows(sim, [(-396, 0), (0, 0), (392, 0)], [RED, PURPLE, BLUE])
    sim.js("api.set(shader, {'generator.rotation': 90, 'generator.scale': 0.5})")
    shows(sim, [(0, -192), (300, 0), (0, 196)], [RED, PURPLE, BLUE])
    sim.switch(gradient_zero="up")
    shows(sim, [(300, 0), (-300, 0)], [RED, BLUE])


def test_a_radial_gradient_fits_the_box_or_has_a_radius(sim):
    sim.js(FILL + "api.setGenerator(shader, 'generator', 'radialGradientShader'); stops()")
    shows(sim, [(0, 0), (200, 0), (0, 100), (380, 180)], [RED, PURPLE, PURPLE, BLUE])
    sim.js("api.set(shader, {'generator.radiusMode': 0, 'generator.radius': 200})")
    shows(sim, [(100, 0), (0, 100), (220, 0)], [PURPLE, PURPLE, BLUE])


def test_a_gradient_in_screen_space_spans_the_comp(sim):
    sim.js(FILL + "api.set(shader, {screenSpace: true}); api.set(box, {position: [380, 0]})")
    shows(sim, [(0, 0), (480, 0)], [PURPLE, (64, 0, 191)])


def test_the_base_colour_shows_through_a_clear_stop(sim):
    sim.js(FILL + "api.set(shader, {'generator.gradient.0.color.a': 0})")
    shows(sim, [(-396, 0)], [GREY])
    sim.js("api.set(box, {'material.materialColor.a': 0})")
    shows(sim, [(-396, 0), (392, 0)], [WHITE, BLUE])


def test_a_stroke_takes_a_gradient(sim):
    sim.js(GRADIENT + STROKE + "api.connect(shader, 'id', box, 'stroke.colorShaders')")
    shows(sim, [(-400, 0), (0, 200), (400, 0), (0, 0)], [RED, PURPLE, BLUE, WHITE])


@pytest.mark.parametrize(
    ("start", "end", "travel", "drawn"),
    [(0, 0, 0, ""), (0, 50, 0, "01"), (25, 100, 0, "123"), (0, 50, 75, "03"), (0, 100, 9, "0123")],
)
def test_trim_runs_from_the_first_point(sim, start, end, travel, drawn):
    sim.js(f"""{STROKE} api.set(box, {{'stroke.trim': true, 'stroke.trimStart': {start},
        'stroke.trimEnd': {end}, 'stroke.trimTravel': {travel}}})""")
    shows(sim, SIDES, [BLUE if side in drawn else WHITE for side in "0123"])


def test_a_matte_cuts_by_pixels_and_a_mask_by_outline(sim):
    sim.js(DISC + "api.set(disc, {opacity: 50}); api.connect(disc, 'id', box, 'trackMattes')")
    points, half = [(-50, 0), (50, 0), (150, 0)], (177, 177, 177)
    shows(sim, points, [WHITE, half, WHITE])
    sim.js("api.set(box, {matteMode: 5})")
    shows(sim, points, [GREY, half, WHITE])
    sim.js("api.disconnectInput(box, 'trackMattes.0.id'); api.connect(disc, 'id', box, 'masks')")
    shows(sim, points, [WHITE, GREY, WHITE])


def test_mattes_in_a_loop_and_a_boundless_mask_are_survived(sim):
    sim.js(f"""{DISC} var all = [box, disc, api.create('textShape')];
        for (const a of all) for (const b of all) api.connect(a, 'id', b, 'trackMattes');
        api.connect(disc, 'id', box, 'masks'); api.set(disc, {{scale: [1e38, 1e38]}});
        api.set(box, {{hidden: false}})""")
    shows(sim, [(400, 0)], [WHITE])


def test_a_group_ignores_a_matte_and_a_nested_comp_does_not(sim):
    sim.js(f"""var group = api.create('group'); api.parent(box, group); {DISC}
        api.connect(disc, 'id', group, 'trackMattes')""")
    shows(sim, [(-50, 0)], [GREY])
    sim.js("api.select([group]); api.connect(disc, 'id', api.preCompose('Pre'), 'trackMattes')")
    shows(sim, [(-50, 0), (50, 0)], [WHITE, GREY])


@pytest.mark.parametrize("kind", ["blurFilter", "sceneGroup::gaussianBlurFilter"])
def test_a_blur_spreads_along_its_axes(sim, kind):
    sim.js(f"""var blur = api.create('{kind}'); api.set(blur, {{amount: [40, 0]}});
        api.connect(blur, 'id', box, 'filters')""")
    shows(sim, [(0, 0), (100, 0), (0, 108)], [GREY, (180, 180, 180), WHITE], within=12)


def test_a_shadow_falls_by_its_offset(sim):
    sim.js("""var shadow = api.create('dropShadowFilter');
        api.connect(shadow, 'id', box, 'filters');
        api.set(shadow, {offset: [60, -60], shadowColor: '#ff0000'})""")
    shows(sim, [(0, 0), (130, -130), (130, 80)], [GREY, RED, WHITE])


@pytest.mark.parametrize(("each_child", "overlap"), [(True, RED), (False, GREY)])
def test_a_group_s_shadow_may_fall_from_one_child_on_another(sim, each_child, overlap):
    sim.switch(filters_each_child=each_child)
    sim.js(f"""var group = api.create('group'); api.parent(box, group); {DISC}
        api.parent(disc, group); var shadow = api.create('dropShadowFilter');
        api.set(shadow, {{offset: [-80, 0], shadowColor: '#ff0000'}});
        api.connect(shadow, 'id', group, 'filters')""")
    shows(sim, [(-40, 0), (-140, 0)], [overlap, RED])


def test_a_glow_lights_up_what_is_around(sim):
    sim.js("""api.set(api.getActiveComp(), {backgroundColor: '#000000'});
        api.connect(api.create('glowFilter'), 'id', box, 'filters')""")
    shows(sim, [(100, 0), (200, 0)], [(42, 42, 42), (0, 0, 0)])


def test_a_blend_mode_mixes_with_what_is_below(sim):
    sim.js(DISC + "api.set(disc, {'material.materialColor': '#ff0000', blendMode: 24})")
    shows(sim, [(50, 0), (150, 0)], [(100, 0, 0), RED])


@pytest.mark.parametrize(("level", "units"), [(1, 2), (2, 3), (3, 5)])
def test_a_stagger_shows_one_line_word_or_letter_after_another(sim, level, units):
    sim.js(f"""{TEXT} api.set(text, {{text: 'HH H\\nHH'}});
        var sub = api.create('subMesh'), lag = api.create('stagger');
        api.connect(sub, 'id', text, 'deformers'); api.set(sub, {{levelMode: {level}}});
        api.keyframe(sub, 0, {{shapeOpacity: 0}}); api.keyframe(sub, 1, {{shapeOpacity: 100}});
        api.set(lag, {{maximum: {units - 1}, strength: -100}});
        api.connect(lag, 'id', sub, 'shapeTimeOffset')""")
    assert len({sim.picture(frame).tobytes() for frame in range(7)}) == units + 1
    assert ink(sim, 0) is None
    assert ink(sim, 1)[:2] == ink(sim, 6)[:2] and ink(sim, 1)[3] < ink(sim, 6)[3]


@pytest.mark.parametrize(
    "pair", ["да но", "αβ γδ", "日本 中国", "한국 서울", "של לם", "سل عر", "कम नम"]
)
def test_other_scripts_have_their_own_glyphs(sim, pair):
    sim.js(TEXT + "__leftOut__()")
    pictures = [(sim.js(f"api.set(text, {{text: '{w}'}})"), sim.picture()) for w in pair.split()]
    assert pictures[0] != pictures[1]
    assert sim.js("__leftOut__()") == []


def test_hebrew_starts_on_the_right(sim):
    sim.js(f"""{TEXT} api.set(text, {{text: 'שלום עולם'}});
        var sub = api.create('subMesh'), lag = api.create('stagger');
        api.connect(sub, 'id', text, 'deformers');
        api.connect(lag, 'id', sub, 'shapeVisibility')""")
    without_first = ink(sim)
    sim.js("api.deleteLayer(sub)")
    assert without_first[0] == ink(sim)[0] and without_first[2] < ink(sim)[2]


def test_each_font_and_style_looks_different(sim):
    sim.js(TEXT)
    fonts = [("Lato", "Regular"), ("Lato", "Bold"), ("Arial", "Regular"), ("Helvetica", "Italic")]
    pictures = []
    for font, style in [*fonts, ("Missing", "Bold")]:
        sim.js(f"api.set(text, {{font: {{font: '{font}', style: '{style}'}}}})")
        pictures.append(sim.picture().tobytes())
    assert len(set(pictures)) == 4 and pictures[0] == pictures[-1]


def test_measured_text_is_as_large_as_its_layer(sim):
    box = sim.js(TEXT + "api.getBoundingBox(text, false)")
    measured = sim.js("cavalry.measureText('Cavalry', 'Lato', 'Regular', 72)")
    assert [measured["width"], measured["height"]] == pytest.approx([box["width"], box["height"]])
    assert (ink(sim)[2] - ink(sim)[0]) * 4 == pytest.approx(box["width"], abs=8)


def test_text_overflows_its_box_unless_it_shrinks_or_breaks(sim):
    size = "[api.getBoundingBox(text, false).width <= 100, api.get(text, 'fontScale') < 1]"
    assert sim.js(TEXT + "api.set(text, {textBoxSize: [100, 300]});" + size) == [False, False]
    assert sim.js("api.set(text, {autoScaleFontSize: true});" + size) == [True, True]
    sim.switch(long_words_break=True)
    assert sim.js("api.set(text, {autoScaleFontSize: false});" + size) == [True, False]


def test_a_text_s_bounds_may_be_those_of_its_box(sim):
    sim.switch(text_bounds="box")
    box = sim.js(TEXT + "api.set(text, {horizontalAlignment: 1}); api.getBoundingBox(text, false)")
    assert [box[side] for side in ("left", "right", "top", "bottom")] == [-300, 300, 0, -300]


def test_an_svg_frame_keeps_a_gradient_and_names_what_it_drops(sim):
    sim.js(FILL + "api.connect(api.create('blurFilter'), 'id', box, 'filters'); __leftOut__()")
    sim.js("api.renderSVGFrame(api.getHomeFolder() + '/frame', 100)")
    assert "<linearGradient" in (sim.home / "frame.svg").read_text()
    assert sim.js("__leftOut__()") == ["Writing filters and track mattes to SVG"]


def test_a_spreadsheet_s_text_is_drawn_as_last_loaded(sim):
    sim.js(TEXT + "api.set(text, {text: '你好'})")
    typed = sim.picture()
    path = sim.file("rows.csv", "word\n你好")
    sim.js(f"""var asset = api.loadAsset('{path}', false);
        api.set(text, {{text: ''}}); api.connect(api.addAssetToComp(asset), 'id', text, 'text')""")
    sim.file("rows.csv", "word\n再见")
    assert sim.picture() == typed
    sim.js("api.reloadAsset(asset)")
    assert sim.picture() != typed


def test_a_reloaded_image_has_its_new_pixels_and_size(sim):
    Image.new("RGB", (80, 40), RED).save(sim.home / "logo.png")
    sim.js("var asset = api.loadAsset(api.getHomeFolder() + '/logo.png', false)")
    sim.js("api.addAssetToComp(asset)")
    edited = Image.new("RGB", (80, 160), BLUE)
    edited.paste(WHITE, (0, 120, 80, 160))
    edited.save(sim.home / "logo.png")
    shows(sim, [(0, 0), (0, 60)], [RED, GREY])
    sim.js("api.reloadAsset(asset)")
    shows(sim, [(0, 60), (0, -60)], [BLUE, WHITE])
    sim.switch(assets_follow_files=True)
    Image.new("RGB", (80, 160), RED).save(sim.home / "logo.png")
    shows(sim, [(0, 60)], [RED])


@pytest.mark.parametrize("sign", [1, -1])
def test_a_nested_comp_is_offset_or_remapped(sim, sign):
    sim.switch(time_offset_sign=sign)
    sim.js("""api.keyframe(box, 0, {'position.x': 0}); api.keyframe(box, 10, {'position.x': 400});
        api.select([box]); var ref = api.preCompose('Pre'); api.offsetLayerTime(ref, 20)""")
    assert sim.js("api.get(ref, 'timeOffset')") == 20 * sign
    shows(sim, [(0, 0), (200, 0), (400, 0)], [WHITE, GREY, WHITE], frame=25)
    sim.js("api.keyframe(ref, 0, {timeRemapping: 100})")
    shows(sim, [(200, 0), (400, 0)], [WHITE, GREY], frame=25)
