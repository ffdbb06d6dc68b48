"""Drawing and structure operations are guarded, and can be taken back, like all others."""

from random import Random

import pytest

from tests.cavalry.drawing_ops import DRAWING_SCENE, random_drawing_op
from tests.cavalry.test_edit import key, put
from tests.cavalry.test_structure import order, precompose
from tests.cavalry.test_undo import by_name
from tests.sampling import sampled

pytestmark = pytest.mark.parametrize("shared_desk", ["resident"], indirect=True)
SCENE = 'api.newScene(); for (var name of "ABC") api.primitive("star", name);' + DRAWING_SCENE
STAGGER = {"op": "stagger", "layer": "Words", "values": {"scale": 0}}
MASK = {"op": "mask", "layer": "Line", "from": "A"}
BLUR = 'api.set("blurFilter#1", {amount: [1, 1]})'
STOP = 'api.set("gradientShader#1", {"generator.gradient.0.color": "#123456"})'
OVERLAPS = {
    "path": (put("Line", {"d": "M0 0h9"}), "api.setEditablePath(line, false, [])"),
    "gradient": (put("Words", {"fill": "linear-gradient(red, tan)"}), STOP),
    "flat colour": (put("Words", {"fill": "red"}), STOP),
    "filter": (put("Words", {"filter": "blur(4px)"}), BLUR),
    "keyed filter": (key("Words", 0, {"filter": "blur(4px)"}), BLUR),
    "no filter": (put("Words", {"filter": "none"}), BLUR),
    "trim": (put("Line", {"trim": 50}), 'api.set(line, {"stroke.trimEnd": 9})'),
    "mask": (MASK, 'api.set(line, {"masks.0.mode": 0})'),
    "order": (order("A", to="front"), 'api.reorder("basicShape#1", words)'),
    "precompose": (precompose("P", "Line"), "api.parent(line, words)"),
    "loop": (
        {"op": "loop", "layer": "Words"},
        'api.set(api.getInConnection(words, "position.y").split(".")[0], {postInfinity: 4})',
    ),
    "marker": (
        {"op": "marker", "frame": 5, "name": "New"},
        'api.set(api.getTimeMarkers()[0], {label: "Mine"})',
    ),
    "stagger": (STAGGER, 'api.set("stagger#1", {maximum: 1})'),
}


@pytest.mark.parametrize("case", OVERLAPS)
def test_unseen_work_and_locked_layers_are_left_alone(desk, case):
    op, overlap = OVERLAPS[case]
    desk.prepare(SCENE)
    desk.edit(STAGGER, MASK, put("Line", {"stroke": True}))
    desk.artist(overlap)
    assert desk.refused("cavalry_edit", ops=[op])["code"] == "STALE_READ"
    assert {change["by"] for change in desk.ok("get_changes").data["changes"]} == {"artist"}
    if case != "marker":
        layer = op.get("layer", "Line")
        desk.edit(put(layer, {"locked": True}))
        assert desk.refused("cavalry_edit", ops=[op])["code"] == "LAYER_LOCKED"
        desk.edit(put(layer, {"locked": False}))
    desk.artist("api.set(words, {opacity: 9}); api.set(line, {opacity: 9})")
    desk.edit(op)


def scene_of(desk):
    dump = desk.dump()
    for layer in dump["layers"].values():
        layer["name"] += f" {layer['type']}"  # A precomp has its reference's name.
        layer.get("markers", []).sort(key=str)  # They are listed as made, which nothing shows.
    return by_name(dump)


@pytest.mark.parametrize("seed", sampled(range(20), [15]))
def test_edits_are_undone_from_last_to_first_and_none_is_stale(desk, seed):
    desk.prepare(SCENE)
    random, layers, history = Random(seed), list("ABC"), []
    for step in range(8):
        ops = [random_drawing_op(random, layers, f"New {step} {n}") for n in range(1 + step % 2)]
        before = scene_of(desk)
        desk.ok("cavalry_describe_layer", type="star")
        result = desk.call("cavalry_edit", ops=ops)
        if result.is_error:
            assert result.state in ("not_started", "rolled_back"), (result.text, ops)
            assert result.error["code"] in ("INVALID_VALUE", "ATTRIBUTE_KEYED", "KEY_NOT_FOUND")
        else:
            assert "Side effect:" not in result.text, ops
            history.append((result.data["request_id"], ops, before))
            layers += [op["name"] for op in ops if op["op"] in ("create", "precompose")]
    assert history
    assert desk.ok("get_changes").data["changes"] == []
    for edit, ops, before in reversed(history):
        result = desk.call("undo_edit", edit=edit)
        assert not result.is_error, (result.text, ops)
        assert scene_of(desk) == before, ops
