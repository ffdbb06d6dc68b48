"""Whatever fails, and wherever, an edit leaves the scene as it was or as it was meant to be."""

from random import Random

import pytest

from tests.cavalry.drawing_ops import DRAWING_SCENE, random_drawing_op
from tests.cavalry.revision_ops import REVISION_SCENE, random_revision_op
from tests.sampling import sampled

SCENE = """
api.newScene();
var group = api.create("group", "Group");
api.set(group, {position: [120, -40], rotation: 30, scale: [2, 0.5]});
var inner = api.create("group", "Inner");
api.parent(inner, group);
api.set(inner, {position: [10, 10]});
var box = api.primitive("rectangle", "Box");
var disc = api.primitive("ellipse", "Disc");
var star = api.primitive("star", "Star");
api.parent(disc, inner);
api.parent(star, inner);
api.setStroke(box, true);
api.set(box, {"stroke.width": 9, "generator.dimensions": [50, 70]});
api.select([]);
api.set(api.create("textShape", "Title"), {text: "Hello"});
var clones = api.create("duplicator", "Clones");
var noise = api.create("random", "Noise");
var wave = api.create("oscillator", "Wave");
api.create("valueArray", "List");
api.connect(star, "id", clones, "shapes");
api.connect(noise, "id", clones, "shapePosition");
api.connect(wave, "id", clones, "generator.size");
api.connect(wave, "id", disc, "opacity");
api.connect(box, "generator.cornerRadius", star, "generator.radius");
api.connect(disc, "id", box, "masks");
api.setAttributeExpression(disc, "opacity", "*2");
for (var [frame, value] of [[0, 5], [10, 50], [20, 9]]) {
  api.keyframe(box, frame, {"position.x": value, "stroke.width": value});
  api.keyframe(clones, frame, {"generator.count.x": value});
}
api.keyframe(box, 400, {"position.x": 1});
api.magicEasing(box, "position.x", 0, "BounceOut");
api.magicEasing(clones, "generator.count.x", 10, "Custom", "x*x");
api.modifyKeyframeTangent(box, {"position.x": {frame: 10, angle: 20, weight: 3}});
api.createComp("Other");
api.setFrame(7);
api.select([star]);
"""
SHAPES = ["Box", "Disc", "Star", "Title", "Group", "Inner", "Clones"]
VALUES = [
    {"position": [3, 4], "rotation": 15},
    {"scale": 3, "opacity": 40},
    {"position.x": 77},
    {"fill": "#12345678"},
    {"stroke.width": 2, "stroke": "#f00"},
    {"generator.radius": 33},
]
SETTINGS = [
    *VALUES,
    {"stroke": False},
    {"fill": False},
    {"inFrame": 3, "outFrame": 30, "blendMode": "Screen", "hidden": True},
    {"text": 'a "b"\n', "font": "Arial Bold"},
    {"masks.1.mode": "Subtract"},
]
INPUTS = ["position", "opacity", "shapePosition", "generator.radius", "deformers", "deformers.2"]
# Refused only once the operations before it have run.
LAST_STRAW = {"op": "expression", "layer": "compNode#1", "attr": "shutterAngle", "expression": "*2"}
OTHER_SIDES = {
    "connection_names": "out",
    "disconnect_keeps_value": False,
    "driven_get": "null",
    "keys_show_as_input": True,
    "position_channels": 2,
    "reuse_ids": False,
    "shape_rotation_channels": 3,
    "unknown_attribute": "crash",
    "unknown_type": "throw",
}


def random_op(random, shapes, name):
    pick = random.choice
    layer, other = pick(shapes), pick(shapes)
    kind, fields = pick(
        [
            ("create", {"type": pick(["star", "group", "duplicator"]), "name": name}),
            ("create", {"type": "ellipse", "name": name, "parent": other, "values": pick(VALUES)}),
            ("create", {"type": "compositionReference", "comp": "Other", "name": name}),
            ("set", {"layer": layer, "values": pick(SETTINGS)}),
            ("set", {"layer": pick(["Box", "Title"]), "values": pick(SETTINGS)}),
            ("set", {"layer": "List", "values": {"array": [1, 2, 3]}}),
            ("key", {"layer": layer, "frame": pick([0, 7, 10]), "values": pick(VALUES)}),
            (
                "key",
                {
                    "layer": pick([layer, "Box"]),
                    "frame": pick([0, 10]),
                    "values": {"position.x": 1},
                    "easing": pick(["SlowIn", "Step", "Linear", "None"]),
                },
            ),
            ("unkey", {"layer": pick([layer, "Box"]), "attr": "position"}),
            ("unkey", {"layer": pick([layer, "Box"]), "attr": "position.x", "frame": 0}),
            ("connect", {"from": pick(["Noise", "Wave"]), "to": layer, "toAttr": pick(INPUTS)}),
            ("connect", {"from": other, "to": "Clones", "toAttr": pick(["shapes", "shapes.0"])}),
            ("connect", {"from": other, "fromAttr": pick(INPUTS), "to": layer, "toAttr": "pivot"}),
            ("disconnect", {"to": "Clones", "toAttr": pick(["shapes", "shapePosition"])}),
            ("disconnect", {"to": pick([layer, "Disc"]), "toAttr": "opacity"}),
            ("disconnect", {"to": "Box", "toAttr": "masks.0"}),
            ("disconnect", {"from": pick([other, "Star"]), "to": "Clones", "toAttr": "shapes"}),
            ("parent", {"layer": layer, "parent": other, "keepLocal": pick([True, False])}),
            ("parent", {"layer": layer}),
            ("rename", {"layer": layer, "name": name}),
            ("duplicate", {"layer": layer, "name": name}),
            ("delete", {"layer": pick([layer, "Wave"])}),
            ("expression", {"layer": "Disc", "attr": "opacity", "expression": pick(["", "+1"])}),
            ("generator", {"layer": "Clones", "type": "circle", "values": {"generator.count": 4}}),
            ("generator", {"layer": pick([layer, "Box"]), "type": pick(["ring", "star"])}),
            ("comp", {**pick([{"name": name}, {"comp": "Other"}]), "values": {"fps": 30}}),
        ]
    )
    return {"op": kind, **fields}


# More inputs than an edit reads afresh, some of which go with Box's generator.
LONG_LIST = """
for (var slot = 0; slot < 24; slot++) {
  api.addArrayIndex("valueArray#1", "array");
  var [from, attr] = slot % 8 ? [[noise, wave][slot % 2], "id"] : [box, "generator.cornerRadius"];
  api.connect(from, attr, "valueArray#1", `array.${slot}`);
}
"""


def random_list_op(random):
    slot = f"array.{random.choice([0, 1, 2, 8, 24, 27])}"
    source = random.choice(["Noise", "Wave"])
    return random.choice(
        [
            {"op": "connect", "from": source, "to": "List", "toAttr": slot},
            {"op": "connect", "from": source, "to": "List", "toAttr": slot, "replace": False},
            {"op": "disconnect", "to": "List", "toAttr": slot},
            {"op": "disconnect", "from": source, "to": "List", "toAttr": slot},
            {"op": "set", "layer": "List", "values": {slot: 7}},
            {"op": "generator", "layer": "Box", "type": random.choice(["ring", "rectangle"])},
        ]
    )


class Stage:
    def __init__(self, studio, *options, **settings):
        self.cavalry = studio.cavalry(*options, **settings)
        self.broker = studio.local_broker("--app", "cavalry")

    def reset(self, switches=None, extra=""):
        if switches is not None:
            self.cavalry.control("reset_switches")
            for name, value in switches.items():
                self.cavalry.control("switch", name=name, value=value)
        self.cavalry.control("fail_native", nth=0)
        self.cavalry.artist(SCENE + extra)
        self.broker.ok("cavalry_get_scene")
        return self.dump()

    def dump(self):
        scene = self.cavalry.control("dump")
        for layer in scene["layers"].values():
            del layer["uuid"]
        return scene

    def edit(self, ops, **fault):
        self.cavalry.control("fail_native", **(fault or {"nth": 0}))
        return self.broker.call("cavalry_edit", ops=ops)

    def changes_made_by(self, ops):
        """Applies them, and counts the native calls that change the scene."""
        earlier = self.cavalry.control("stats")["edit_calls"]
        self.broker.ok("cavalry_edit", ops=ops)
        return self.cavalry.control("stats")["edit_calls"] - earlier

    def valid_ops(self, seed, count, before, draw=random_op):
        """Draws operations until `count` fit together. Each try is itself a rollback."""
        random, ops, shapes = Random(seed), [], list(SHAPES)
        while len(ops) < count:
            op = draw(random, shapes, f"New {len(ops)}")
            deletes = any(earlier["op"] == "delete" for earlier in ops)
            if op["op"] == "precompose" and any(earlier["op"] == "precompose" for earlier in ops):
                continue  # They might share a layer, which shows only at the very end.
            if deletes and (op["op"] == "duplicate" or "parent" in op):
                continue  # It might go inside what is deleted, which shows only at the very end.
            result = self.edit([*ops, op, LAST_STRAW])
            assert result.state in ("not_started", "rolled_back"), (result.text, ops, op)
            assert self.dump() == before, (ops, op)
            if result.error["op_index"] > len(ops):
                ops.append(op)
                shapes += (
                    [op["name"]] * 3 if "name" in op and op["op"] not in ("comp", "marker") else []
                )
        return ops


@pytest.fixture(scope="module")
def stage(shared_studio):
    return Stage(shared_studio)


def fail_each_call_in_turn(stage, seed, switches, extra="", draw=random_op, count=8):
    before = stage.reset(switches, extra)
    ops = stage.valid_ops(seed, count, before, draw)
    stage.reset(extra=extra)
    # Handles are set after the last operation, so `valid_ops` cannot see one that has no next key.
    while (tried := stage.edit(ops)).is_error:
        assert tried.error["code"] == "KEY_NOT_FOUND" and stage.dump() == before
        del ops[tried.error["op_index"]]["easing"]
    stage.reset(extra=extra)
    calls = stage.changes_made_by(ops)
    meant = stage.dump()
    assert meant != before
    stage.reset(extra=extra)

    for nth in range(1, calls + 1):
        for mode in ("throw", "ignore"):
            result = stage.edit(ops, nth=nth, mode=mode)
            if result.is_error:
                assert result.state in ("not_started", "rolled_back"), (result.text, ops, nth)
                assert stage.dump() == before, (ops, nth, mode)
            else:
                # The spoilt call was needless, or was a later delete, which is tried again.
                stage.reset(extra=extra)  # Failed tries may have used up ids.
                stage.edit(ops, nth=nth, mode=mode)
                assert stage.dump() == meant, (ops, nth, mode)
                stage.reset(extra=extra)


@pytest.mark.parametrize("seed", sampled(range(12), [0, 1, 2, 3]))
def test_a_native_failure_at_any_call_leaves_the_scene_as_it_was(stage, seed):
    fail_each_call_in_turn(stage, seed, OTHER_SIDES if seed % 2 else {})


@pytest.mark.parametrize("seed", sampled(range(24), [0]))
def test_so_it_does_for_drawing_and_structure(stage, seed):
    switches = OTHER_SIDES if seed % 2 else {}
    fail_each_call_in_turn(stage, seed, switches, DRAWING_SCENE, random_drawing_op, count=3)


@pytest.mark.parametrize("seed", sampled(range(4), [3]))
def test_so_it_does_for_revisions(stage, seed):
    switches = OTHER_SIDES if seed % 2 else {"out_frames_follow_comp": True, "time_offset_sign": -1}
    fail_each_call_in_turn(stage, seed, switches, REVISION_SCENE, random_revision_op, count=1)


@pytest.mark.parametrize("frame", [10, 11])
def test_so_it_does_where_key_data_cannot_be_read(stage, frame):
    before = stage.reset({"key_data": False})
    ops = [{"op": "key", "layer": "Box", "frame": frame, "values": {"position": 3}}]
    for nth in (1, 2):
        assert stage.edit(ops, nth=nth, mode="ignore").state == "rolled_back"
        assert stage.dump() == before


def test_so_it_does_with_stallion_alone(studio):
    fail_each_call_in_turn(Stage(studio, "--no-resident", tick_ms=2), 100, {})


@pytest.mark.parametrize("seed", sampled(range(200, 204), [201]))
def test_long_edits_roll_back(stage, seed):
    stage.valid_ops(seed, 30, stage.reset(OTHER_SIDES if seed % 2 else {}))


@pytest.mark.parametrize("seed", sampled(range(6), [0, 1]))
def test_an_edit_of_a_long_list_does_what_its_operations_do_one_by_one(stage, seed):
    # A value left behind would differ: a connection gives none until its edit has returned.
    before = stage.reset(OTHER_SIDES if seed % 2 else {"disconnect_keeps_value": False}, LONG_LIST)
    random = Random(seed)
    drawn = [random_list_op(random) for _ in range(30)]
    ops = [op for op in drawn if not stage.edit([op]).is_error]
    meant = stage.dump()
    stage.reset(extra=LONG_LIST)
    calls = stage.changes_made_by(ops)
    assert stage.dump() == meant

    stage.reset(extra=LONG_LIST)
    for nth in range(calls + 1):
        result = stage.edit([*ops, LAST_STRAW], nth=nth, mode="ignore")
        assert (result.state, stage.dump()) == ("rolled_back", before), (result.text, ops, nth)


@pytest.mark.parametrize("mode", ["throw", "ignore"])
def test_an_undo_that_fails_names_the_checkpoint_and_spares_old_layers(stage, mode):
    before = stage.reset({})
    ops = [
        {"op": "create", "type": "group", "name": "Shelter"},
        {"op": "parent", "layer": "Title", "parent": "Shelter"},
        LAST_STRAW,
    ]
    result = stage.edit(ops, nth=1, count=99, mode=mode, name="unParent")

    assert result.state == "recovery_required"
    assert "the parent of textShape#1 is group#3 (was compNode#1)" in result.text
    assert result.error["recovery_snapshot_id"] in result.text
    assert before["layers"].keys() < stage.dump()["layers"].keys()


def test_a_delete_that_fails_after_another_names_the_checkpoint_taken_before(stage, shared_studio):
    stage.reset({})
    stage.edit([{"op": "rename", "layer": "Box", "name": "Crate"}])
    before = stage.dump()
    result = stage.edit([{"op": "delete", "layer": n} for n in ("Crate", "Title")], nth=2, count=2)

    assert (result.state, result.error["op_index"]) == ("recovery_required", 1)
    [saved] = shared_studio.home.rglob(f"{result.error['recovery_snapshot_id']}.cv")
    stage.cavalry.artist(f"api.openScene({saved.as_posix()!r}, true)")
    assert stage.dump()["layers"] == before["layers"]


@pytest.mark.parametrize(
    "op",
    [
        {"op": "unkey", "layer": "Box", "attr": "position.x"},
        {"op": "key", "layer": "Box", "frame": 0, "values": {"position.x": 5}, "easing": "Step"},
        {"op": "key", "layer": "Box", "frame": 400, "values": {"position.x": 2}},
    ],
)
def test_keys_come_back_where_only_serialise_tells_their_data(stage, op):
    before = stage.reset({"key_data": False})
    assert (stage.edit([op, LAST_STRAW]).state, stage.dump()) == ("rolled_back", before)


@pytest.mark.parametrize(
    ("switches", "op", "words"),
    [
        ({"key_data": False}, {"op": "unkey", "layer": "Group", "attr": "opacity"}, "easing"),
        ({"curve_is_named": False}, {"op": "unkey", "layer": "Group", "attr": "opacity"}, "loops"),
        (
            {"remove_array_index_arguments": 3},
            {"op": "set", "layer": "List", "values": {"array": [1, 2, 3]}},
            "the length of valueArray#1.array is 3 (was 1)",
        ),
    ],
)
def test_what_this_cavalry_cannot_undo_is_not_called_rolled_back(stage, switches, op, words):
    keyed = """
    api.keyframe(group, 0, {opacity: 5});
    api.magicEasing(group, "opacity", 0, "SlowIn");
    api.set(api.getInConnection(group, "opacity").split(".")[0], {postInfinity: 1});
    """
    before = stage.reset({}, keyed)
    for name, value in switches.items():
        stage.cavalry.control("switch", name=name, value=value)
    result = stage.edit([op, LAST_STRAW])
    assert (result.state, words in result.text) == ("recovery_required", True), result.text
    assert stage.dump() != before
