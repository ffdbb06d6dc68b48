"""The watched `api`: checkpoints, refusals, warnings and lines."""

import json
import re
import shutil
import subprocess

import pytest
from PIL import Image

from motion_cavalry import scripts
from motion_cavalry.tools.search import signatures

SCRIPT = "cavalry_execute_script"
BOX = "const box = api.primitive('rectangle', 'Box');"
KEYED = BOX + "api.keyframe(box, 0, {'position.x': 1}); api.keyframe(box, 9, {'position.x': 2});"
WAVE = BOX + "const wave = api.create('oscillator');"


def literal(path):
    return json.dumps(path.as_posix())


def kept_scene(desk, checkpoint):
    return (desk.studio.home / "checkpoints" / f"{checkpoint}.cv").read_text(encoding="utf-8")


def warnings(desk, code):
    return desk.script(code).data.get("warnings", [])


def test_a_helper_files_delete_of_the_artists_new_layer_can_be_taken_back(desk, tmp_path):
    helper = tmp_path / "helper.js"
    helper.write_text("api.deleteLayer(api.getCompLayers(true)[0])")
    read = f"api.readFromFile({literal(helper)})"
    ways = [
        f"eval({read})",
        f"new Function({read})()",
        f"api.exec('helper', {read})",
        f"ui.runFileScript({literal(helper)})",
        "const {['delete' + 'Layer']: drop} = api; drop('ID')",
        "({get late() { api['delete' + 'Layer']('ID') }})",
    ]
    desk.script("1")
    for number, way in enumerate(ways):
        layer = desk.prepare(f"api.create('group', 'Fresh {number}')")
        checkpoint = desk.script(way.replace("ID", layer)).data["checkpoint"]
        assert desk.names() == [] and f"Fresh {number}" in kept_scene(desk, checkpoint), way
    desk.ok("cavalry_restore_checkpoint", checkpoint=checkpoint)
    assert desk.names() == [f"Fresh {number}"]


def test_the_checkpoint_is_of_the_moment_before_the_first_destructive_call(desk):
    code = """const made = ['Early', 'Also'].map((name) => api.create('group', name));
        api.deleteLayer(made[0]); api.create('group', 'Late'); api.deleteLayer(made[1])"""
    scene = kept_scene(desk, desk.script(code).data["checkpoint"])
    assert ("Early" in scene, "Also" in scene, "Late" in scene) == (True, True, False)


def test_only_calls_that_can_lose_work_take_a_checkpoint(desk):
    box = desk.prepare(
        f"{{ {BOX} for (const f of [0, 9]) api.keyframe(box, f, {{opacity: f}}); box }}"
    )
    desk.script("1")
    harmless = [
        "// api.deleteLayer(id)\nif (false) api.newScene()",
        "api.setGenerator(api.create('duplicator'), 'generator', 'circleDistribution')",
        f"api.connect(api.create('random'), 'id', '{box}', 'rotation.z', true)",
        f"api.modifyKeyframe('{box}', {{opacity: {{frame: 9, newFrame: 5}}}})",
    ]
    harmful = [
        f"api.modifyKeyframe('{box}', {{opacity: {{frame: 5, newFrame: 0}}}})",
        f"api.connect(api.create('random'), 'id', '{box}', 'opacity', true)",
        f"api.setGenerator('{box}', 'generator', 'ellipseShape')",
        f"api.setFill('{box}', false)",
        "try { api.load('/no/such.js') } catch {}",
        "(async () => { await 0 })(); 1",
        "new api.Timer({}) instanceof api.Timer || null.x",
    ]
    assert [
        code for code in harmless + harmful if "checkpoint" in desk.script(code).data
    ] == harmful


def test_without_a_checkpoint_nothing_is_destroyed_and_the_state_is_true(desk):
    delete = f"api.deleteLayer('{desk.prepare('''api.create('group', 'Mine')''')}')"
    desk.script("1")
    desk.cavalry.control("limit_disk", folder=str(desk.studio.home / "checkpoints"), free=0)
    try:
        untouched = desk.refused(SCRIPT, code=f"api.getCompLayers(true); {delete}")
        touched = desk.call(SCRIPT, code=f"api.create('group', 'New');\n{delete}")
        [caught] = warnings(desk, f"try {{ {delete} }} catch {{}}")
    finally:
        desk.cavalry.control("limit_disk")
    assert untouched["code"] == touched.error["code"] == "CHECKPOINT_FAILED"
    assert (touched.state, touched.error["line"]) == ("failed", 2)
    assert "could not write a checkpoint" in caught and desk.names() == ["Mine", "New"]


def test_calls_that_crash_or_block_are_refused_with_a_way_round(desk, tmp_path):
    Image.new("RGB", (4, 4)).save(tmp_path / "dot.png")
    asset, camera, box, drawn = desk.prepare(
        f"""[api.loadAsset({literal(tmp_path / "dot.png")}, false), api.create('planarCamera'),
        api.primitive('star', 'S'), api.makeEditable(api.primitive('star', 'E'), false)]"""
    )
    before = desk.dump()
    for code, way_round in {
        f"api.deleteLayer('{asset}')": "Ask the artist",
        "api.deleteLayer(api.getActiveComp())": "another one active",
        "api.create('camera' + 'Guide')": "Ask the artist",
        f"api.set('{camera}', {{zoom: 2, cameraType: 1}})": "Ask the artist",
        f"api.keyframe('{drawn}', 0, {{path: {{}}}})": "inputPath",
        f"api.resyncPathKeyframes('{drawn}', 'path')": "inputPath",
        f"api.setEditablePath('{box}', false, [])": "makeEditable",
        "api.saveScene()": "cavalry_save_scene",
        f"api.openScene({literal(tmp_path / 'a.cv')})": "cavalry_open_scene",
        "api.play()": "cavalry_contact_sheet",
        "api.cancelRender()": "Let the render end",
        "api.runProcess('true', [])": "outside Cavalry",
        "api.presentChooseFolder('', '')": "Ask the user",
        "new ui.Modal().showMessage('Hello')": "Ask the user",
    }.items():
        error = desk.refused(SCRIPT, code=f"\n{code}")
        assert (error["code"], error["line"], "warnings" in error) == ("UNSAFE_CALL", 2, False)
        assert way_round in error["message"]
    assert desk.dump() == before

    code = f"try {{ api.deleteLayer('{asset}') }} catch {{}}\napi.create('sparkle');"
    refusal, unknown = warnings(desk, code)
    assert refusal.startswith("line 1: api.deleteLayer was refused") and "went on" in refusal
    assert unknown.startswith("line 2: api.create") and "sparkle" in unknown
    result = desk.call(SCRIPT, code=code + "\n" * 55 + "throw new Error('late')")
    assert all(part in result.text for part in (refusal, unknown, "late (line 57)"))
    assert desk.call(SCRIPT, code=f"{BOX} api.deleteLayer('{asset}')").state == "failed"


# What comes before, the mistake, and a part of its fix.
MISTAKES = [
    ("", "api.create('textshape')", '"textShape"'),
    ("", "api.create('compNode')", "api.createComp"),
    ("", "api.create('starShape')", "api.primitive"),
    ("", "api.primitive('blob', 'B')", "rectangle"),
    (BOX, "api.set(box, {opacty: 5})", '"opacity"'),
    (BOX, "api.set('Box', {opacity: 5})", "not a name"),
    (BOX + "api.set(box, {opacity: 5});", "api.set('basicShape#999', {opacity: 5})", "No layer"),
    (BOX, "api.get(box, 'fill.color') === null || null.x", "material.materialColor"),
    (BOX, "api.set(box, {scale: 2})", "[2, 2]"),
    (BOX, "api.set(box, {blendMode: 'Multiply'})", "number of a choice"),
    (BOX, "api.set(box, {opacity: 150})", "100"),
    (BOX, "api.set(box, {opacity: 0 / 0})", "finite"),
    (BOX, "api.set(box, {'material.materialColor': 'red'})", "hex"),
    (BOX, "api.set(box, {'stroke.width': 3})", "api.setStroke"),
    (
        BOX + "api.set(box, {'generator.dimensions': [1, 1]});"
        "api.setGenerator(box, 'generator', 'starShape');",
        "api.set(box, {'generator.dimensions': [1, 1]})",
        "generator.radius",
    ),
    (
        "const text = api.create('textShape');",
        "api.set(text, {font: {font: 'Latto', style: 'Bold'}})",
        '"Lato"',
    ),
    (KEYED, "api.set(box, {position: [5, 5]})", "api.keyframe"),
    (KEYED, "api.resetAttribute(box, 'position.x')", "deleteAnimation"),
    (KEYED, "api.disconnectInput(box, 'position.x')", "had keys"),
    (BOX, "api.keyframe(box, 0, {position: [1, 2]})", "position.x"),
    (BOX, "api.keyframe(box, 0, {rotation: 90})", "rotation.z"),
    (BOX, "api.keyframe(box, 0, {opacity: '50'})", "finite number"),
    (KEYED, "api.getKeyframeTimes(box, 'position')", "position.x"),
    (KEYED, "api.magicEasing(box, 'position.x', 4, 'SlowIn')", "no key at 4"),
    (KEYED, "api.magicEasing(box, 'position.x', 0, 'SlowInn')", '"SlowIn"'),
    (KEYED, "api.magicEasing(box, 'position.x', 0, 'SlowIn', '')", "Leave it out"),
    (
        KEYED + "api.modifyKeyframe(box, {'position.x': {frame: 9, newFrame: 5}});",
        "api.modifyKeyframe(box, {'position.x': {frame: 9, type: 0}})",
        "no key at 9",
    ),
    (WAVE, "api.connect(wave, 'id', box, 'deformers.3')", "appends"),
    (WAVE, "api.connect(wave, 'id', box, 'opacty')", '"opacity"'),
    (WAVE, "api.connect(api.create('group'), 'id', box, 'opacity')", "does not fit"),
    (KEYED, "api.connect(api.create('random'), 'id', box, 'position.x')", "fifth argument"),
    (
        WAVE + "api.connect(wave, 'id', box, 'opacity');",
        "api.keyframe(box, 0, {opacity: 1})",
        "driver",
    ),
    (WAVE + "api.connect(wave, 'id', box, 'scale');", "api.getBoundingBox(box, true)", "next call"),
    (
        "const d = api.create('duplicator');",
        "api.setGenerator(d, 'generator', 'circle')",
        "circleDis",
    ),
    (BOX + "api.parent(box, api.create('group'));", "api.primitive('star', 'S')", "api.select([])"),
    ("", "api.setFrame(9000)", "stopped at 249"),
    ("", "api.renderPNGFrame(`${api.getTempFolder()}/tiny`, 0.5)", "give 50"),
    (
        "const item = api.addRenderQueueItem(api.getActiveComp());",
        "api.set(item, {frameRange: [0, 5]})",
        "frameRangeMode",
    ),
]


def test_a_silent_failure_is_one_warning_with_its_line_and_fix(desk):
    for before, mistake, fix in MISTAKES:
        found = warnings(desk, f"api.select([]); {before}\n\n{mistake}")
        assert len(found) == 1 and found[0].startswith("line 3: api.") and fix in found[0], mistake


def test_a_layer_that_the_artist_keyed_is_known_to_have_keys(desk):
    box = desk.prepare(f"{{ {KEYED} box }}")
    assert warnings(desk, f"api.set('{box}', {{position: {{y: 5}}, opacity: 5}})") == []
    assert "playhead" in warnings(desk, f"api.set('{box}', {{'position.x': 5}})")[0]


def test_a_correct_script_gets_no_warning(desk):
    code = f"""{KEYED} const group = api.create('group'); api.parent(box, group);
        const star = api.primitive('star', 'S'); api.parent(star, group); api.select([]);
        api.set(star, {{rotation: 45, position: 0, hidden: false, 'generator.radius': 9}});
        api.setStroke(star, true); api.set(star, {{'stroke.width': 2}}); api.get(star, 'uuid');
        api.setFrame(5); api.set(box, {{'position.x': 3}});
        api.magicEasing(box, 'position.x', 5, 'Custom', 'x * x');
        api.get(api.getKeyframeIdsForAttribute(box, 'position.x')[0], 'data');
        api.getKeyframeTimes(star, 'opacity');
        const copies = api.create('duplicator'), wave = api.create('oscillator');
        for (const shape of [box, star]) api.connect(shape, 'id', copies, 'shapes');
        for (const again of [1, 2]) api.connect(wave, 'id', copies, 'opacity');
        api.connect(api.create('gradientShader'), 'id', star, 'material.colorShaders');
        api.connect(box, 'generator.dimensions.x', box, 'generator.dimensions.y');
        const item = api.addRenderQueueItem(api.getActiveComp());
        api.set(item, {{frameRange: [0, 5]}}); api.set(item, {{frameRangeMode: 2}});
        api.getArrayCount(copies, 'shapes')"""
    result = desk.script(code)
    assert (result.text, result.data.get("warnings")) == ("2", None)


def test_warnings_are_merged_and_capped_and_hide_no_refusal(desk):
    code = f"""{BOX} api.set(box, {{scale: 3}});
        for (let i = 1; i < 200; i++) api.set(box, {{scale: i}});
        for (let i = 0; i < 200; i++) api.set(box, {{['wrong'.repeat(99) + i]: 1}});
        try {{ api.play() }} catch {{}} 'x'.repeat(1e5)"""
    result = desk.script(code)
    refusal, scale, *others, cut = result.data["warnings"]
    assert "api.play" in refusal and re.fullmatch(r"line 1, 2: .*\(200 times\)", scale)
    assert cut == f"[cut {200 - len(others)} more warnings]"
    assert len("".join(result.texts)) <= 24_000


def test_checks_are_paid_for_once_for_each_type_and_attribute(desk):
    def checks(count):
        before = desk.native_calls()
        desk.script(
            f"""for (let i = 0; i < {count}; i++) {{ {KEYED} api.get(box, 'opacity');
            api.set(box, {{scale: [i, i], 'generator.dimensions': [9, 9], 'material.alpha': 5}});
            api.magicEasing(box, 'position.x', 0, 'SlowIn') }}"""
        )
        return {name for name, n in (desk.native_calls() - before).items() if n >= count}

    desk.script("1")  # A scene's first write looks through all checkpoints.
    own = {"primitive", "keyframe", "get", "set", "magicEasing"}
    # Each layer is read for the record of who changed what.
    recording = {"getChildren", "layerExists", "serialise"}
    assert {name.removeprefix("api.") for name in checks(300)} == own | recording
    before = desk.native_calls()
    desk.script("for (const id of api.getCompLayers(false)) api.set(id, {opacity: 9})")
    spent = desk.native_calls() - before
    assert {name.removeprefix("api.") for name, n in spent.items() if n >= 300} == {
        "set",
        "getParent",
        "getParentComp",
        *recording,
    }


# Each fails on its last line, and names this call.
ERRORS = [
    ("\nthrow new Error('no')", None),
    ("\nnull.x", None),
    ("\nJSON.parse('{')", None),
    ("\neval('\\n\\n\\n\\nnull.x')", None),
    ("\nnew Function('api.getFrame(1)')()", "api.getFrame"),
    ("\napi.getFrame(1)", "api.getFrame"),
    ("\nnew cavalry.Path().lineTo(1)", "cavalry.Path.lineTo"),
    ("[1].forEach(inner); function inner() {\napi.set('only one') }", "api.set"),
    ("if (!api) throw 'other'; // throw away\nthrow `plain ${1}`", None),
    ("if (!api) throw new Error('other');\nthrow {code: 1}", None),
    ("\napi.play()", "api.play"),
]
SYNTAX_ERRORS = ["let = = 1", "'unclosed", "let early", "f(1 2)"]
LATE = "let early = Math.max(1,\n2);" + "\n" * 54
RETURNS = ["", "if (!api) return;"]


def failing_scripts():
    """Each fails on line 57."""
    return [
        *((f"{start}{LATE}{code}\n;1", call) for start in RETURNS for code, call in ERRORS),
        *((f"{start}{LATE}\n{code}\n;1\n", None) for start in RETURNS for code in SYNTAX_ERRORS),
    ]


def test_an_error_gives_its_line_and_a_native_one_its_call(desk):
    for code, call in failing_scripts():
        error = desk.call(SCRIPT, code=code).error
        assert (error.get("line"), error.get("call")) == (57, call), code
        assert "line 57)" in error["message"]


IN_NODE = """
const {tools, names, codes} = JSON.parse(require("fs").readFileSync(0, "utf8"));
const native = (count) => (...args) => { if (args.length !== count) throw "Wrong count"; };
globalThis.api = Object.fromEntries(names.map((name) => [name, () => ""]));
Object.assign(api, {getFrame: native(0), set: native(2), getAllLayerTypes: () => []});
globalThis.cavalry = {Path: class {}};
cavalry.Path.prototype.lineTo = native(2);
const toolbox = new Function(tools)();
const state = {checkpointed: {scene: "s", takenMs: Date.now()}};
const setting = {writes: true, sceneId: "s", attempt: "1-a-b", afterReply() {}, state};
const run = (code) => toolbox.perform("cavalry_execute_script", {code}, setting);
console.log(JSON.stringify(codes.map((code) => run(code).next().value)));
"""


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("node"), reason="needs Node, for its V8")
def test_the_lines_are_the_same_in_v8():
    codes, calls = zip(*failing_scripts(), strict=True)
    given = {
        "tools": scripts.tools_script(),
        "names": list(signatures()),
        "codes": [*codes, f"{LATE}\napi.create('sparkle')"],
    }
    ran = subprocess.run(
        ["node", "-e", IN_NODE], input=json.dumps(given), text=True, capture_output=True, check=True
    )
    *failures, warned = json.loads(ran.stdout)
    details = [failure["error"]["details"] for failure in failures]
    assert [(one.get("line"), one.get("call")) for one in details] == [(57, c) for c in calls]
    assert warned["result"]["warnings"][0].startswith("line 57: api.create")


def test_a_caught_native_error_is_cavalrys_own(desk):
    code = """[() => api.getFrame(undefined), () => api.set('group#1', null), () => api.get('a'),
        () => api.connect('a', 'b', 'c'), () => api.deleteLayer()]
        .map((call) => { try { call() } catch (error) { return error } })"""
    caught = json.loads(desk.script(code).text)
    assert caught == desk.artist(code) and all(isinstance(error, str) for error in caught)


def test_api_is_put_back_whatever_the_script_does_to_it(desk):
    code = "api.writeToFile = null; delete api.getActiveComp; api.create = () => 'fake'; null.x"
    assert desk.call(SCRIPT, code=code).state == "failed"
    desk.edit({"op": "create", "type": "group", "name": "Real"})
    assert desk.names() == ["Real"]


def test_what_runs_during_a_call_is_not_taken_for_the_script(desk):
    code = """let fired = false;
        const callbacks = {onTimeout() { api.create('sparkle'); fired = true }};
        const timer = new api.Timer(callbacks); timer.setInterval(1); timer.start();
        while (!fired) api.processEvents();
        timer.stop(); api.create('glitter')"""
    [warning] = warnings(desk, code)
    assert "glitter" in warning


def test_an_api_that_cannot_be_watched_gets_a_checkpoint_first(open_desk):
    desk = open_desk()
    desk.script("Promise.resolve().then(() => Object.freeze(api)); 1")
    layer = desk.prepare("api.create('group', 'Fresh')")
    data = desk.script(f"api.deleteLayer('{layer}')").data
    assert "Fresh" in kept_scene(desk, data["checkpoint"]) and "not checked" in data["warnings"][0]
