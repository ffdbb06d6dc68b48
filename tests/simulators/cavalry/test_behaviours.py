"""The app's reported quirks, one numbered test for each."""

import pytest

from bench.harness.studio import until

CRASHED = 70
DRIVE = """
var driver = api.create('value'); api.set(driver, {value: 40});
api.connect(driver, 'id', box, 'position.x');
"""
ITEM = """
var item = api.addRenderQueueItem(api.getActiveComp());
api.set(item, {filePath: api.getHomeFolder() + '/out', fileName: 'shot', resolutionScale: 2});
"""


def thrown(sim, code):
    return sim.js(f"try {{ {code}; null }} catch (error) {{ [typeof error, error] }}")


@pytest.mark.parametrize("call", ["api.get(box)", "api.getFrame(1)", "new api.Timer()"])
def test_01_wrong_argument_count_throws_a_string(sim, call):
    assert thrown(sim, call) == ["string", "Argument count does not match function definition"]


@pytest.mark.parametrize("call", ["api.set(box, {notes: ['a']})", "api.select(box)"])
def test_02_some_wrong_types_throw(sim, call):
    assert thrown(sim, call)[0] == "string"


def test_03_edits_before_a_throw_stay(sim):
    assert thrown(sim, "api.set(box, {opacity: 5, notes: [], hidden: true})")
    assert sim.js("[api.get(box, 'opacity'), api.get(box, 'hidden')]") == [5, False]


def test_04_unknown_path(sim):
    before = sim.do("dump")
    assert sim.js("api.set(box, {opacty: 5}); api.get(box, 'opacty')") is None
    assert sim.do("dump") == before
    assert sim.log()[-1] == "Attribute not found: basicShape#1.opacty"


def test_05_set_bends_values(sim):
    sim.js("api.set(box, {scale: 2, rotation: 30, blendMode: 'Screen', opacity: 250})")
    read = sim.js("['scale', 'rotation', 'blendMode', 'opacity'].map((a) => api.get(box, a))")
    assert read == [{"x": 0, "y": 0}, {"x": 0, "y": 0, "z": 30}, 3, 100]


def test_06_set_keys_a_keyed_value_and_reset_keeps_keys_and_connections(sim):
    sim.js(
        DRIVE + "api.keyframe(box, 0, {opacity: 0}); api.setFrame(7); api.set(box, {opacity: 9})"
    )
    sim.js("api.resetAttribute(box, 'opacity'); api.resetAttribute(box, 'position.x')")
    assert sim.js("api.getKeyframeTimes(box, 'opacity')") == [0, 7]
    assert sim.js("[api.get(box, 'opacity'), api.get(box, 'position.x')]") == [9, 40]


def test_07_only_leaves_can_be_keyed(sim):
    sim.js("""api.keyframe(box, 0, {position: [1, 2], scale: {x: 1, y: 2}, rotation: 5, notes: 'a',
        'material.materialColor': '#ff0000', 'rotation.z': 5})""")
    assert sim.js("api.getAnimatedAttributes(box)") == ["rotation.z"]


def test_08_compound_paths_and_missing_keys(sim):
    assert sim.js("api.keyframe(box, 0, {'position.x': 1})") == "keyframe#3"
    before = sim.do("dump")
    assert sim.js("""
        api.magicEasing(box, 'position.x', 5, 'SlowIn');
        api.modifyKeyframe(box, {'position.x': {frame: 5, newValue: 3}});
        [api.isAnimatedAttribute(box, 'position'), api.getKeyframeTimes(box, 'position'),
         api.getKeyframeIdsForAttribute(box, 'position')]
    """) == [True, [], []]
    assert sim.do("dump") == before


def test_09_connect_ignores_a_missing_slot_or_a_taken_input(sim):
    sim.js(DRIVE + "var dup = api.create('duplicator'), other = api.create('random')")
    sim.js("api.connect(box, 'id', dup, 'shapes.0'); api.connect(other, 'id', box, 'position.x')")
    assert sim.js("api.getInConnectedAttributes(dup)") == []
    assert sim.js("api.getInConnection(box, 'position.x')") == "value#1.id"
    sim.js("api.connect(other, 'id', box, 'position.x', true)")
    assert sim.js("api.getInConnection(box, 'position.x')") == "random#1.id"


@pytest.mark.parametrize(("deletes", "times"), [(True, []), (False, [3])])
def test_10_disconnect_input_can_delete_keys(sim, deletes, times):
    sim.switch(disconnect_deletes_keys=deletes)
    sim.js("api.keyframe(box, 3, {opacity: 1}); api.disconnectInput(box, 'opacity')")
    assert sim.js("api.getKeyframeTimes(box, 'opacity')") == times


def test_11_a_deleted_driver_leaves_its_value(sim):
    sim.js(DRIVE)
    sim.js("api.deleteLayer(driver)")
    assert sim.js("[api.get(box, 'position.x'), api.getInConnection(box, 'position.x')]") == [
        40,
        "",
    ]


def test_12_set_generator_ignores_what_it_does_not_know(sim):
    sim.js("api.setGenerator(box, 'generator', 'star'); api.setGenerator(box, 'gen', 'starShape')")
    assert sim.js("api.getCurrentGeneratorType(box, 'generator')") == "rectangleShape"


def test_13_types_that_create_cannot_make(sim):
    kinds = ["compNode", "footageShape", "compositionReference", "blob"]
    assert sim.js(f"{kinds}.map((kind) => api.create(kind))") == [""] * 4
    assert sim.log()[-1] == "Type does not exist: blob"
    assert sim.js(
        "var bare = api.create('starShape'); [bare, api.hasAttribute(bare, 'position')]"
    ) == [
        "starShape#1",
        False,
    ]


def test_14_new_layers_land_beside_the_selection(sim):
    sim.js("var group = api.create('group'); api.parent(box, group); api.select([box])")
    assert sim.js("api.create('null'); api.getChildren(group)") == ["null#1", "basicShape#1"]
    assert sim.js("api.select([]); api.getParent(api.create('null'))") == ""


def test_15_parent_keeps_the_world_transform(sim):
    sim.js("var group = api.create('group')")
    sim.js("api.set(group, {position: [100, 0], rotation: 90, scale: [2, 2]})")
    before = sim.js("api.getBoundingBox(box, true)")
    assert sim.js("api.parent(box, group); api.getBoundingBox(box, true)") == before
    read = sim.js("['position.y', 'rotation.z', 'scale.x'].map((a) => api.get(box, a))")
    assert read == [50, -90, 0.5]


def test_16_new_connections_wait_for_the_script_to_return(sim):
    assert sim.js(DRIVE + "api.getBoundingBox(box, true).centre.x") == 0
    assert sim.js("api.getBoundingBox(box, true).centre.x") == 40


def test_17_set_frame_clamps(sim):
    assert sim.js("[999, -5].map((f) => (api.setFrame(f), api.getFrame()))") == [249, 0]


def test_18_stroke_values_need_a_stroke(sim):
    sim.js("api.set(box, {'stroke.width': 9}); api.setStroke(box, true)")
    assert sim.js("api.get(box, 'stroke.width')") == 4


def test_19_out_frame_reads_one_more(sim):
    assert sim.js("api.setOutFrame(box, 10); api.getOutFrame(box)") == 11


def test_20_duplicate_copies_the_uuid(sim):
    assert sim.js("typeof api.duplicate(box, false)") == "undefined"
    first, second = sim.js("api.getCompLayers(true).map((id) => api.get(id, 'uuid'))")
    assert first == second != ""
    assert sim.js("api.hasAttribute(box, 'uuid')") is False


def test_21_missing_fonts_and_text_outside_its_range(sim):
    sim.js("api.deleteLayer(box); var text = api.create('textShape')")
    regular = sim.picture()
    sim.js("api.set(text, {font: {font: 'Lato', style: 'Bold'}})")
    assert sim.picture() != regular
    sim.js("api.set(text, {font: {font: 'Nowhere', style: 'Bold'}})")
    assert sim.picture() == regular
    assert sim.js("api.getBoundingBox(text, true).width") > 100
    assert sim.js("api.setInFrame(text, 5); api.getBoundingBox(text, true).width") == 0


def test_22_auto_animate_starts_with_keys(sim):
    assert sim.js("api.getKeyframeTimes(api.create('autoAnimate'), 'progress')") == [0, 24]


def test_23_frame_scale_is_a_percentage(sim):
    assert sim.picture(percent=0.5).size == (10, 5)


def test_24_range_mode_and_inherited_folder(sim):
    sim.switch(last_render_folder=(sim.home / "elsewhere").as_posix())
    sim.js("""
        api.set(api.getActiveComp(), {endFrame: 3});
        var item = api.addRenderQueueItem(api.getActiveComp());
        api.set(item, {frameRange: [1, 2], resolutionScale: 2}); api.render(item)""")
    assert sim.js("api.get(item, 'frameRange')") == {"x": 1, "y": 2}
    assert len(list((sim.home / "elsewhere").iterdir())) == 4


@pytest.mark.parametrize(
    ("kind", "suffix", "audio"),
    [("MP4", "mp4", True), ("HVEC", "mp4", False), ("ProRes", "mov", False)],
)
def test_24_hevc_and_prores_have_no_audio(sim, kind, suffix, audio):
    sim.js(f"api.addAssetToComp(api.loadAsset('{sim.file('tune.wav', '')}', false));" + ITEM)
    sim.js(f"api.setGenerator(item, 'generator', 'render{kind}')")
    sim.js("api.set(item, {frameRangeMode: 2, frameRange: [0, 1]}); api.render(item)")
    assert (b"soun" in (sim.home / f"out/shot.{suffix}").read_bytes()) is audio


def test_25_new_scene_discards_and_open_can_return_early(sim):
    sim.js("var path = api.getHomeFolder() + '/early.cv'; api.exportSceneAs(path); api.newScene()")
    assert sim.do("dialogs") == []
    sim.switch(open_delay_ms=10)
    assert sim.js("api.openScene(path); api.layerExists(box)") is False
    until(lambda: sim.js("api.layerExists(box)"))


def test_26_a_long_script_holds_up_later_posts(sim):
    sim.script("while (!api.filePathExists(api.getHomeFolder() + '/go')); console.log('slow')")
    assert sim.script("console.log('late')") == (200, "Success")
    sim.file("go", "")
    sim.logs("late")
    assert sim.log()[-2:] == ["slow", "late"]


def test_26_http_can_go_unanswered_and_still_run(start):
    sim = start(http_while_blocked=False)
    sim.script("api.saveScene()")
    until(lambda: sim.do("dialogs"))
    with pytest.raises(TimeoutError):
        sim.http("POST", "/post", '{"type": "script", "code": "console.log(1)"}', timeout=0.1)
    sim.do("answer_dialog")
    sim.logs("1")


@pytest.mark.parametrize("call", ["api.processEvents()", "api.render(item)"])
def test_27_some_calls_re_enter_timers_and_posts(start, call):
    sim = start()
    sim.js(ITEM + "api.set(item, {frameRangeMode: 2, frameRange: [0, 0]})")
    sim.script(f"""
        const item = 'renderQueueItem#1';
        let ticked = false;
        new api.Timer({{onTimeout() {{ ticked = true }}}}).start();
        while (!(ticked && globalThis.posted)) {call};
        console.log('re-entered')""")
    sim.script("globalThis.posted = true")
    sim.logs("re-entered")


def test_28_a_cancelled_render_breaks_later_ones(start):
    sim = start()
    sim.js(ITEM + "api.backgroundRender(item); api.cancelRender(); api.render(item)")
    assert not (sim.home / "out").exists()


@pytest.mark.parametrize(
    ("kind", "call"),
    [
        ("playback", "api.play()"),
        ("save", "api.saveScene()"),
        ("open", "api.create('null'); api.openScene('other.cv')"),
        (
            "fonts",
            "api.set(api.create('textShape'), {font: {font: 'No', style: 'Bold'}});"
            "const cv = api.getHomeFolder() + '/a.cv'; api.saveSceneAs(cv); api.openScene(cv)",
        ),
        ("process", "api.runProcess('true', [])"),
        ("connect", "api.connect(api.create('textShape'), 'id', api.create('null'), 'opacity')"),
    ],
)
def test_28_29_calls_that_block(start, kind, call):
    sim = start()
    sim.script(f"{call}; console.log('first')")
    sim.script("console.log('second')")
    assert [(d["kind"], d["open"]) for d in until(lambda: sim.do("dialogs"))] == [(kind, True)]
    assert sim.log() == []
    sim.do("answer_dialog", accept=True)
    sim.logs("second")
    assert sim.log()[-2:] == ["first", "second"]


@pytest.mark.parametrize(
    ("call", "switches", "finishes"),
    [
        ("api.deleteLayer(api.loadAsset(home + '/a.png', false))", {}, False),
        ("api.deleteLayer(api.getActiveComp())", {}, False),
        ("api.create('cameraGuide')", {}, True),
        ("api.create('cameraGuide')", {"late_crash": False}, False),
        ("api.set(api.create('planarCamera'), {cameraType: 2})", {}, True),
        (
            "api.set(api.create('planarCamera'), {cameraType: 0})",
            {"new_camera_crashes": True},
            True,
        ),
        ("api.keyframe(api.create('editableShape'), 0, {path: {}})", {}, True),
        ("api.resyncPathKeyframes(api.create('editableShape'), 'path')", {}, True),
        ("api.get(api.getActiveComp(), 'nothing')", {"unknown_attribute": "crash"}, False),
        (
            "api.setEditablePath(api.primitive('star', 'a'), false, [])",
            {"primitive_path_crashes": True},
            False,
        ),
    ],
)
def test_30_31_32_crashes(start, call, switches, finishes):
    sim = start(**switches)
    sim.file("a.png", "")
    reply = "api.writeToFile(home + '/reply', '')"
    sim.send("eval", code=f"var home = api.getHomeFolder(); {call}; {reply}")
    assert sim.process.wait(30) == CRASHED
    assert (sim.home / "reply").exists() is finishes
