"""Where any native call may change its layers at random, a reply still tells the truth."""

from collections import Counter
from random import Random

import pytest

from motion_cavalry import scripts
from tests.cavalry.drawing_ops import DRAWING_SCENE, random_drawing_op
from tests.cavalry.revision_ops import REVISION_SCENE, random_revision_op
from tests.cavalry.test_edit import connect, put
from tests.cavalry.test_edit_rollback import LAST_STRAW, OTHER_SIDES
from tests.sampling import sampled

KINDS = {
    "Shape": ["rectangle", "ellipse", "star"],
    "Holder": ["group", "group", "duplicator"],
    "Filter": ["blurFilter", "glowFilter", "dropShadowFilter"],
    "Shader": ["gradientShader", "noiseShader"],
    "Driver": ["oscillator", "random", "value"],
}
NAMES = {role: [f"{role} {n}" for n in range(len(kinds))] for role, kinds in KINDS.items()}
DRAWN = NAMES["Shape"] + NAMES["Holder"]
LEAVES = ["position.x", "opacity", "rotation.z", "material.alpha", "stroke.width"]
LISTS = {
    "filters": "Filter",
    "masks": "Shape",
    "trackMattes": "Shape",
    "material.colorShaders": "Shader",
    "deformers": "Driver",
}
SIDES = [
    {},
    OTHER_SIDES,
    {
        "part_names": "part",
        "loose_plugs": True,
        "connect_adds_slot": True,
        "every_list_closes_gap": False,
        "disconnect_unhides": True,
        "unused_paint_stays": False,
        "primitive_selects": False,
        "saved_order": "fixed",
    },
    {"locks_stop_scripts": True, "curve_outlives_keys": True, "out_frames_follow_comp": True},
    {"key_data": False, "curve_is_named": False, "remove_array_index_arguments": 3},
]
# Of these, only the last keeps some scenes from being put back, or from being compared.
ABLE_SIDES = len(SIDES) - 1


def random_scene(random):
    """The artist's script."""
    pick = random.choice
    lines = ["api.newScene(); var L = {};"]
    for role, kinds in KINDS.items():
        for name, kind in zip(NAMES[role], kinds, strict=True):
            maker = "primitive" if role == "Shape" else "create"
            lines.append(f"api.select([]); L[{name!r}] = api.{maker}({kind!r}, {name!r});")
    for layer in (f"L[{name!r}]" for name in DRAWN):
        lines.append(f"api.setFill({layer}, true); api.setStroke({layer}, {pick([0, 1, 1])} > 0);")
        lines.append(f"api.set({layer}, {{position: [{pick([0, 30])}, 9], scale: [1, 2]}});")
        for leaf in random.sample(LEAVES[:4], 2):
            for frame in random.sample([0, 10, 20], pick([1, 2, 3])):
                lines.append(f"api.keyframe({layer}, {frame}, {{{leaf!r}: {pick([5, 50])}}});")
            easing = pick(["'SlowIn'", "'Custom', 'x*x'", "'None'"])
            curve = f"api.getInConnection({layer}, {leaf!r}).split('.')[0]"
            lines += [
                f"api.magicEasing({layer}, {leaf!r}, 0, {easing});",
                f"api.modifyKeyframeTangent({layer}, {{{leaf!r}: {{frame: 10, angle: 20}}}});",
                f"api.set({curve}, {{postInfinity: {pick([0, 1, 4])}}});",
                pick(["", f"api.connect(L['Driver 2'], 'id', {curve}, 'percent');"]),
            ]
        for attr, role in random.sample(sorted(LISTS.items()), 2):
            for source in random.sample(NAMES[role], 2):
                lines.append(f"api.connect(L[{source!r}], 'id', {layer}, {attr!r}, true);")
        lines += random.sample(
            [
                f"api.connect({layer}, 'scale.x', {layer}, 'scale.y', true);",
                f"api.connect(L['Shape 1'], 'generator.radius.x', {layer}, 'pivot.x', true);",
                f"api.connect(L['Driver 0'], 'id', {layer}, 'skew', true);"
                f"api.setAttributeExpression({layer}, 'skew', '*2');",
                f"api.parent({layer}, L[{pick(NAMES['Holder'])!r}]);",
                f"api.set({layer}, {{'masks.0.mode': 1}});",
                f"api.set({layer}, {{hidden: false}}); api.setInFrame({layer}, 3);",
            ],
            3,
        )
    return "\n".join([*lines, "api.setFrame(7); api.select([L['Shape 0']]);"])


def random_op(random):
    pick = random.choice
    layer, leaf, frame = pick(DRAWN), pick(LEAVES), pick([0, 10, 15])
    attr, role = pick(sorted(LISTS.items()))
    slot = pick([attr, attr, f"{attr}.0", f"{attr}.1"])
    easing = pick([None, "SlowOut", "Step", "cubic-bezier(0.4, 0, 0.2, 1)"])
    settings = [{"scale": 3}, {"fill": "#123"}, {"stroke": False}, {"stroke": "#f00"}]
    settings += [{"hidden": True, "outFrame": 99}, {"locked": True}, {"masks.1.mode": 0}]
    return pick(
        [
            put(layer, pick(settings)),
            put(layer, pick(settings)),
            {"op": "key", "layer": layer, "frame": frame, "values": {leaf: 9}, "easing": easing},
            {"op": "unkey", "layer": layer, "attr": leaf, "frame": pick([None, frame])},
            connect(pick(NAMES[role]), layer, slot),
            connect(pick(NAMES["Shape"]), "Holder 2", "shapes"),
            connect(pick(NAMES["Driver"]), layer, pick(["skew", "pivot.x", "scale.y"])),
            {"op": "disconnect", "to": layer, "toAttr": pick([slot, slot, "skew", "scale"])},
            {"op": "expression", "layer": layer, "attr": "skew", "expression": pick(["", "+1"])},
            {"op": "parent", "layer": layer, "parent": pick([None, *NAMES["Holder"]])},
            {"op": "parent", "layer": layer, "parent": pick(DRAWN), "keepLocal": True},
            {"op": "generator", "layer": pick(NAMES["Shape"]), "type": "ring"},
            {"op": "create", "type": pick(["star", "planarCamera"]), "parent": pick([None, layer])},
            {"op": "duplicate", "layer": layer},
            {"op": "comp", "values": pick([{"fps": 30}, {"endFrame": 300}])},
        ]
    )


class Trials:
    def __init__(self, studio):
        self.cavalry = studio.cavalry()
        self.broker = studio.local_broker("--app", "cavalry")

    def switch(self, **switches):
        for name, value in switches.items():
            self.cavalry.control("switch", name=name, value=value)

    def start(self, scene, **switches):
        self.cavalry.control("reset_switches")
        self.cavalry.artist(scene)
        self.broker.ok("cavalry_get_scene", limit=1)
        self.switch(**switches)
        return self.cavalry.control("dump")

    def edit(self, ops):
        """Gives the reply, the scene, and how many side effects there were."""
        earlier = self.cavalry.control("stats")["side_effects"]
        result = self.broker.call("cavalry_edit", ops=ops)
        struck = self.cavalry.control("stats")["side_effects"] - earlier
        return result, self.cavalry.control("dump"), struck

    def fail_late(self, seed, switches, extra="", draw=random_op):
        """Counts the outcomes of edits that grow by each operation that is not itself refused."""
        random, ops, outcomes = Random(seed), [], Counter()
        scene = random_scene(random) + extra
        before = self.start(scene, **switches)
        for attempt in range(12):
            self.switch(side_effects=1 + 100 * seed + attempt)
            tried = [*ops, draw(random)]
            result, after, struck = self.edit([*tried, LAST_STRAW])
            assert result.state in ("not_started", "rolled_back", "recovery_required"), result.text
            outcomes[result.state] += 1
            outcomes["despite side effects"] += result.state == "rolled_back" and struck > 0
            if result.state != "recovery_required" and after != before:
                outcomes["lies"] += 1
                print(f"untrue after {tried}: {result.text}")
            if result.error["op_index"] == len(tried):
                ops = tried
            if after != before:
                before = self.start(scene, **switches)
        return outcomes


@pytest.fixture(scope="module")
def trials(shared_studio):
    return Trials(shared_studio)


@pytest.mark.parametrize("seed", sampled(range(100), range(len(SIDES))))
def test_rolled_back_means_that_the_scene_is_as_it_was(trials, seed):
    side = seed % len(SIDES)
    outcomes = trials.fail_late(seed, SIDES[side])
    assert outcomes["lies"] == 0
    if side < ABLE_SIDES:
        assert outcomes["recovery_required"] == 0


@pytest.mark.parametrize("seed", sampled(range(24), [0, 1]))
def test_so_it_does_for_drawing_and_structure(trials, seed):
    def draw(random):
        if random.random() < 0.2:
            return random_op(random)
        return random_drawing_op(random, DRAWN, f"New {random.random()}")

    outcomes = trials.fail_late(seed, SIDES[seed % ABLE_SIDES], DRAWING_SCENE, draw)
    assert (outcomes["lies"], outcomes["recovery_required"]) == (0, 0)
    assert outcomes["rolled_back"] > 0


@pytest.mark.parametrize("seed", sampled(range(2), []))
def test_so_it_does_for_revisions(trials, seed):
    def draw(random):
        if random.random() < 0.6:
            return random_op(random)
        return random_revision_op(random, DRAWN, f"New {random.random()}")

    outcomes = trials.fail_late(seed, SIDES[seed % ABLE_SIDES], REVISION_SCENE, draw)
    assert (outcomes["lies"], outcomes["recovery_required"]) == (0, 0)
    assert outcomes["rolled_back"] > 0


def test_most_such_edits_do_roll_back_through_side_effects(trials):
    outcomes = trials.fail_late(100, {}) + trials.fail_late(101, {})
    assert outcomes["lies"] == 0
    assert outcomes["rolled_back"] >= 16
    assert outcomes["despite side effects"] >= 8


@pytest.mark.parametrize("section", sampled(["values", "inputs", "keys"], ["values"]))
def test_a_comparison_that_skips_a_section_is_caught(studio, monkeypatch, section):
    sections = (
        'const SECTIONS = ["parts", "lists", "curves", "keys", "inputs", "expressions", "values"'
    )
    source = scripts.tools_script()
    assert sections in source
    blind = source.replace(sections, sections.replace(f', "{section}"', ""))
    scripts.build()  # It is kept, so it must be that of the true tools.
    monkeypatch.setattr(scripts, "tools_script", lambda: blind)
    sabotaged = Trials(studio)
    assert any(sabotaged.fail_late(seed, {})["lies"] for seed in range(10))


SMALL_SCENE = """
api.newScene();
var box = api.primitive("rectangle", "Box");
for (var frame of [0, 10]) api.keyframe(box, frame, {"rotation.z": frame});
api.connect(api.create("blurFilter"), "id", box, "filters");
"""


@pytest.mark.parametrize("children", ["", "api.parent(api.create('null'), box)"])
def test_a_completed_edit_holds_what_was_asked_and_notes_the_rest(trials, children):
    asked = {"opacity": 5, "scale.x": 2, "hidden": True, "fill": "#010203", "inFrame": 4}
    ops = [put("Box", {path: value}) for path, value in asked.items()]
    trials.start(SMALL_SCENE + children)
    result, meant, _ = trials.edit(ops)
    meant = meant["layers"]["basicShape#1"] | {"uuid": ""}
    assert "notes" not in result.data

    noted = 0
    for seed in range(1, 21):
        trials.start(SMALL_SCENE + children, side_effects=seed)
        result, after, _ = trials.edit(ops)
        box = after["layers"]["basicShape#1"] | {"uuid": ""}
        assert result.state == "completed", result.text
        assert (box["values"] | meant["values"], box["in_frame"]) == (box["values"], 4)
        assert ("Side effect: " in result.text) == (box != meant), (result.text, box)
        noted += box != meant
    assert noted >= 4


def test_an_edit_whose_key_a_later_call_spoilt_is_not_completed(trials):
    ops = [{"op": "key", "layer": "Box", "frame": 0, "values": {"opacity": 5}}]
    ops += [put("Box", {"pivot": n}) for n in range(40)]
    spoilt = 0
    for seed in range(1, 16):
        before = trials.start(SMALL_SCENE, side_effects=seed)
        result, after, _ = trials.edit(ops)
        if result.is_error:
            assert (result.state, after) == ("rolled_back", before)
            spoilt += "did not last" in result.text and result.error["op_index"] == 0
        else:
            assert after["layers"]["basicShape#1"]["keys"]["opacity"][0]["value"] == 5
    assert spoilt > 0


ODD_SERIALISERS = {
    "missing": "undefined",
    "silent": "() => undefined",
    "no JSON": "() => 'nodes'",
    "empty": "() => '{}'",
    "no connections": "(ids) => JSON.stringify({...JSON.parse(real(ids, false)), connections: []})",
    "other names": "(ids) => real(ids, false).replaceAll('\"value\"', '\"val\"')",
}


@pytest.mark.parametrize("layers", [1, 12])
@pytest.mark.parametrize("odd", ODD_SERIALISERS)
def test_where_serialise_is_not_as_reported_the_getters_are_asked(trials, odd, layers):
    copies = f"for (var i = 1; i < {layers}; i++) api.duplicate(box, true)"
    before = trials.start(SMALL_SCENE + copies)
    ids = [f"basicShape#{n + 1}" for n in range(layers)]
    ops = [put(layer, {"opacity": 5}) for layer in ids]
    ops += [{"op": "disconnect", "to": layer, "toAttr": "filters"} for layer in ids]
    # `api` is put back when a script ends, so the swap comes after that.
    later = "Promise.resolve().then(() => {{ {} }}); 0".format
    swap = f"var real = globalThis.real = api.serialise; api.serialise = {ODD_SERIALISERS[odd]}"
    trials.broker.ok("cavalry_execute_script", code=later(swap))
    try:
        result, after, _ = trials.edit([*ops, LAST_STRAW])
    finally:
        trials.broker.ok("cavalry_execute_script", code=later("api.serialise = globalThis.real"))
    assert (result.state, after) == ("rolled_back", before), result.text
