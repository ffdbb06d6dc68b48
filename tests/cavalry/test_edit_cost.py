"""A long edit does not list a whole curve, list, comp or scene again for each operation."""

import pytest

COUNT = 60
# Taken of eight layers, before and after, and each checked by its name.
SNAPSHOTS = 16
# What each doorbell or beat calls, of which any number may fall within an edit.
PER_TURN = {"getNextPost", "getSceneFilePath", "getComps", "getCavalryVersion"}
# Refused only once the operations before it have run.
LAST_STRAW = {"op": "expression", "layer": "compNode#1", "attr": "shutterAngle", "expression": "*2"}


def repeat(code):
    return f"for (var i = 0; i < {COUNT}; i++) {{ {code} }}"


def calls_of(desk, ops, state="completed"):
    before = desk.native_calls()
    result = desk.call("cavalry_edit", ops=ops)
    assert result.state == state, result.text
    return desk.native_calls() - before


@pytest.fixture
def curve(desk):
    keys = repeat('api.keyframe(id, 2 * i, {"position.x": i})')
    return desk.prepare(f'var id = api.create("null"); {keys} id')


def moves(layer, *between):
    unkey = {"op": "unkey", "layer": layer, "attr": "position"}
    key = {"op": "key", "layer": layer, "values": {"position.x": 1}}
    return [
        op
        for i in range(COUNT)
        for op in (unkey | {"frame": 2 * i}, *between, key | {"frame": 2 * i + 1})
    ]


def test_moving_every_key_among_other_operations_lists_the_curve_a_few_times(desk, curve):
    ops = moves(curve, {"op": "set", "layer": curve, "values": {"opacity": 5}})
    assert calls_of(desk, ops)["getKeyframeTimes"] < 10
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


def test_unkey_knows_that_keys_went_with_their_stroke(desk):
    desk.switch("unused_paint_stays", False)
    desk.prepare('api.primitive("star", "Star")')
    ops = [
        {"op": "key", "layer": "Star", "frame": 0, "values": {"stroke.width": 1}},
        *({"op": "set", "layer": "Star", "values": {"stroke": on}} for on in (False, True)),
        {"op": "unkey", "layer": "Star", "attr": "stroke.width"},
    ]
    assert desk.call("cavalry_edit", ops=ops).error["code"] == "KEY_NOT_FOUND"


def test_emptying_a_list_slot_by_slot_searches_the_scene_once_at_most(desk):
    fill = repeat('api.connect(api.create("group"), "id", id, "shapes")')
    clones = desk.prepare(f'var id = api.create("duplicator"); {fill} id')
    ops = [{"op": "disconnect", "to": clones, "toAttr": f"shapes.{i}"} for i in range(COUNT)]
    ops.reverse()
    assert calls_of(desk, ops)["getAllSceneLayers"] <= 1
    assert desk.artist(f"api.getInConnectedAttributes({clones!r})") == []


@pytest.mark.parametrize("attr", ["shapes", "shapes.0"])
def test_a_source_that_feeds_many_lists_is_not_asked_about_each(desk, attr):
    desk.prepare('api.create("group", "Dot");' + repeat('api.create("duplicator", `D${i}`)'))
    ends = [{"from": "Dot", "to": f"D{i}", "toAttr": attr} for i in range(COUNT)]
    connect, disconnect = ([{"op": op, **end} for end in ends] for op in ("connect", "disconnect"))
    for ops in (connect, [*connect, *disconnect]):
        before = desk.dump()
        assert calls_of(desk, [*ops, LAST_STRAW], "rolled_back")["getOutConnections"] <= 1
        assert desk.dump() == before
        assert calls_of(desk, ops)["getOutConnections"] <= 1


def test_undoing_many_appends_shortens_the_list_once(desk):
    desk.prepare('api.create("duplicator", "Clones");' + repeat('api.create("group", `G${i}`)'))
    before = desk.dump()
    ops = [
        {"op": "connect", "from": f"G{i}", "to": "Clones", "toAttr": "shapes"} for i in range(COUNT)
    ]
    calls = calls_of(desk, [*ops, LAST_STRAW], "rolled_back")
    assert (calls["disconnect"], calls["connect"], desk.dump()) == (COUNT, COUNT, before)


def test_the_scene_s_names_are_read_once_for_an_edit_and_not_at_all_for_ids(desk):
    desk.prepare(repeat("api.createComp(`C${i}`); api.create('null', `N${i}`)"))
    fade = {"op": "set", "values": {"opacity": 5}}
    by_id = [fade | {"layer": f"null#{i + 1}"} for i in range(COUNT)]
    assert calls_of(desk, by_id)["getNiceName"] == SNAPSHOTS
    by_name = [fade | {"layer": f"N{i}"} for i in range(COUNT)]
    assert calls_of(desk, by_name)["getNiceName"] == 2 * COUNT + 1 + SNAPSHOTS
    comps = [{"op": "comp", "comp": f"C{i}"} for i in range(COUNT)]
    assert calls_of(desk, comps)["getNiceName"] <= 2 * COUNT + 1 + SNAPSHOTS


def test_a_comp_that_is_shown_many_times_is_walked_once(desk):
    desk.prepare(
        f'api.setActiveComp(api.createComp("Logo")); {repeat("api.create(`null`)")}'
        'api.setActiveComp("compNode#1")'
    )
    ops = [{"op": "create", "type": "compositionReference", "comp": "Logo"}] * COUNT
    # The comp's layers once, and each new layer for the record of what the agent made.
    assert calls_of(desk, ops)["getChildren"] <= 2 * COUNT + 5


def test_a_deep_hierarchy_is_not_walked_again_for_each_level(desk):
    build = [
        {"op": "create", "type": "group", "name": f"G{i}", "parent": f"G{i - 1}" if i else None}
        for i in range(COUNT)
    ]
    # Three to place each layer, and one for the undo record.
    assert calls_of(desk, build)["getParent"] <= 4 * COUNT
    assert calls_of(desk, [{"op": "parent", "layer": f"G{COUNT - 1}"}])["unParent"] == 1
    deletes = [{"op": "delete", "layer": f"G{i}"} for i in reversed(range(COUNT))]
    assert calls_of(desk, deletes)["getChildren"] <= 4 * COUNT + 5
    assert desk.names() == []


def test_copies_of_nested_groups_are_found_without_listing_their_siblings(desk):
    desk.prepare(repeat('api.parent(api.create("group"), api.create("group", `G${i}`))'))
    ops = [{"op": "duplicate", "layer": f"G{i}"} for i in range(COUNT)]
    # Each original and each copy has two layers to walk, each original's order is read twice,
    # and each copy's once more for the record.
    assert calls_of(desk, ops)["getChildren"] <= 8 * COUNT + 5


def test_a_build_in_an_empty_comp_serialises_only_what_it_made_and_only_once(desk):
    before = desk.cavalry.control("stats")["serialised_bytes"]
    desk.edit({"op": "comp", "values": {"fps": 30}}, *[{"op": "create", "type": "star"}] * COUNT)
    once = desk.artist(
        "api.getCompLayers(true).map(id => api.serialise([id], false)).join('').length"
    )
    assert desk.cavalry.control("stats")["serialised_bytes"] == before + once


@pytest.mark.parametrize(
    "op",
    [
        {"op": "set", "layer": "group#1", "values": {"scale": 2}},
        {"op": "set", "layer": "basicShape#1", "values": {"scale": 2}},
        {"op": "comp", "values": {"fps": 30, "endFrame": 200}},
        {"op": "parent", "layer": "group#1", "parent": "group#2"},
    ],
)
def test_a_small_edit_costs_the_same_however_many_children_there_are(desk, op):
    costs = []
    for count in (5, 100):
        desk.prepare(
            'api.newScene(); api.create("group"); api.create("group");'
            f'for (var i = 0; i < {count}; i++) api.parent(api.primitive("star", "S"), "group#1")'
        )
        desk.ok("cavalry_take_checkpoint")
        before = desk.cavalry.control("stats")["serialised_bytes"]
        calls = calls_of(desk, [op])
        serialised = desk.cavalry.control("stats")["serialised_bytes"] - before
        reads = (n for name, n in calls.items() if name.startswith("get") and name not in PER_TURN)
        costs.append((sum(reads), serialised))
    (calls, serialised), (more_calls, more_serialised) = costs
    assert more_calls <= calls + 5
    assert more_serialised <= serialised * 1.1


def test_a_group_s_first_child_does_not_have_it_read_attribute_by_attribute(desk):
    desk.prepare('api.create("group", "Group"); api.primitive("star", "Star")')
    calls = calls_of(desk, [{"op": "parent", "layer": "Star", "parent": "Group"}])
    assert (calls["serialise"], calls["getAttributes"]) == (2, 0)


def test_keying_many_layers_does_not_ask_about_each_channel(desk):
    desk.prepare(repeat('api.create("group", `G${i}`)'))
    key = {"op": "key", "frame": 0, "values": {"position": [1, 2], "scale.x": 3}}
    calls = calls_of(desk, [key | {"layer": f"G{i}"} for i in range(COUNT)])
    assert calls["getInConnection"] + calls["hasAttribute"] < COUNT
