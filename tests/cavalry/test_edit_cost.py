"""Long edits of one curve or list do not read all of it again for each operation."""

import pytest

COUNT = 60
LISTINGS = ("getKeyframeTimes", "getAllSceneLayers")


def listings(desk, ops):
    before = desk.cavalry.control("stats")["by_name"]
    desk.ok("cavalry_edit", ops=ops)
    after = desk.cavalry.control("stats")["by_name"]
    return {name: after.get(name, 0) - before.get(name, 0) for name in LISTINGS}


@pytest.fixture
def curve(desk):
    return desk.prepare(f"""
        var id = api.create("null");
        for (var i = 0; i < {COUNT}; i++) api.keyframe(id, 2 * i, {{"position.x": i}});
        id""")


def moves(layer):
    unkey = {"op": "unkey", "layer": layer, "attr": "position"}
    key = {"op": "key", "layer": layer, "values": {"position.x": 1}}
    return [
        op for i in range(COUNT) for op in (unkey | {"frame": 2 * i}, key | {"frame": 2 * i + 1})
    ]


def test_moving_every_key_lists_the_curve_a_few_times(desk, curve):
    assert listings(desk, moves(curve))["getKeyframeTimes"] < 10
    times = desk.artist(f"api.getKeyframeTimes({curve!r}, 'position.x')")
    assert times == list(range(1, 2 * COUNT, 2))


def test_a_key_that_stays_is_still_blamed_on_its_own_operation(desk, curve):
    desk.cavalry.control("fail_native", nth=21, mode="ignore", name="deleteKeyframe")
    result = desk.call("cavalry_edit", ops=moves(curve))
    assert (result.state, result.error["op_index"]) == ("rolled_back", 40)


def test_unkey_knows_what_earlier_operations_did(desk, curve):
    unkey = {"op": "unkey", "layer": curve, "attr": "position.x"}
    ops = [*moves(curve), unkey | {"frame": 1}, unkey | {"frame": 1}]
    error = desk.call("cavalry_edit", ops=ops).error
    assert (error["code"], error["op_index"]) == ("KEY_NOT_FOUND", len(ops) - 1)


def test_emptying_a_list_slot_by_slot_searches_the_scene_once_at_most(desk):
    clones = desk.prepare(f"""
        var id = api.create("duplicator");
        for (var i = 0; i < {COUNT}; i++) api.connect(api.create("group"), "id", id, "shapes");
        id""")
    ops = [{"op": "disconnect", "to": clones, "toAttr": f"shapes.{i}"} for i in range(COUNT)]
    assert listings(desk, ops)["getAllSceneLayers"] <= 1
    assert desk.artist(f"api.getInConnectedAttributes({clones!r})") == []
