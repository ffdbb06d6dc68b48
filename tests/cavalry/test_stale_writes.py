"""No write overwrites what someone else changed since its agent saw it, or a locked layer."""

import pytest

from bench.harness.studio import until
from tests.sampling import sampled


def set_to(layer, **values):
    return {"op": "set", "layer": layer, "values": values}


def key(layer, frame, **values):
    return {"op": "key", "layer": layer, "frame": frame, "values": values}


def delete(layer):
    return {"op": "delete", "layer": layer}


def refusal(desk, *ops, code="STALE_READ", **arguments):
    before = desk.dump()
    error = desk.refused("cavalry_edit", ops=ops, **arguments)
    assert error["code"] == code, error
    assert desk.dump() == before
    return error


@pytest.fixture
def box(desk):
    made = desk.prepare(
        'var box = api.primitive("rectangle", "Box"); api.set(box, {position: [10, 20]}); box'
    )
    desk.ok("get_changes")
    return made


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("cavalry_get_scene", {"brief": True}),
        ("cavalry_get_values", {"layer": "Box", "attrs": ["opacity"]}),
        ("cavalry_describe_layer", {"layer": "Box"}),
        ("cavalry_get_keyframes", {"layer": "Box", "attr": "opacity"}),
    ],
)
def test_a_moved_layer_is_refused_with_both_values_until_the_agent_is_told(desk, tool, arguments):
    box = desk.artist('api.primitive("rectangle", "Box")')
    desk.ok(tool, **arguments)
    desk.artist(f"api.set({box!r}, {{'position.x': 333}})")
    error = refusal(desk, set_to(box, position=[1, 2]))
    assert "the artist changed position.x" in error["message"]
    assert [(c["old"], c["new"], c["by"]) for c in error["changes"]] == [(0, 333, "artist")]
    desk.edit(set_to(box, position=[1, 2]))


def test_a_write_refreshes_only_what_it_wrote(desk, box):
    desk.artist("api.set(box, {'position.y': 7, opacity: 40})")
    desk.edit(set_to(box, **{"position.x": 5}), key(box, 3, rotation=9))
    refusal(desk, set_to(box, **{"position.y": 5}))


def test_what_was_never_seen_is_not_refused_but_what_was_written_is(desk):
    desk.artist('var box = api.primitive("rectangle", "Box"); api.set(box, {opacity: 40})')
    desk.edit(set_to("Box", opacity=10))
    desk.artist("api.set(box, {opacity: 100, 'scale.x': 3})")
    desk.edit(set_to("Box", scale=2))
    refusal(desk, set_to("Box", opacity=20))


def test_a_reused_id_stays_refused_until_a_read_shows_the_new_layer(desk):
    desk.switch("reuse_ids", True)
    [made] = desk.edit({"op": "create", "type": "star", "name": "Mine"})["created"]
    new = desk.artist(f"api.deleteLayer({made['id']!r}); api.primitive('star', 'Theirs')")
    assert new == made["id"]
    for _ in range(2):
        assert '"Theirs"' in refusal(desk, delete(new))["message"]
    refusal(desk, {"op": "duplicate", "layer": new})
    desk.edit(set_to("Theirs", opacity=5))
    desk.ok("cavalry_get_scene")
    desk.edit(delete(new))
    assert desk.artist("api.primitive('star', 'Again')") == new
    refusal(desk, set_to(new, opacity=5))


@pytest.mark.parametrize(
    ("change", "op"),
    [
        ("api.rename(box, 'Theirs')", {"op": "rename", "name": "Mine"}),
        ("api.setInFrame(box, 9)", {"op": "set", "values": {"inFrame": 2}}),
        ("api.set(box, {'material.alpha': 9})", {"op": "set", "values": {"fill": False}}),
        ("api.set(box, {'generator.cornerRadius': 9})", {"op": "generator", "type": "star"}),
        ("api.parent(box, api.create('group'))", {"op": "parent"}),
        ("api.keyframe(box, 30, {opacity: 1})", {"op": "unkey", "attr": "opacity"}),
        ("api.keyframe(box, 30, {opacity: 1})", {"op": "delete"}),
        ("api.parent(api.create('null'), box)", {"op": "delete"}),
        ("api.keyframe(box, 0, {opacity: 1})", {"op": "key", "frame": 0, "values": {"opacity": 2}}),
        (
            "api.magicEasing(box, 'opacity', 0, 'BounceOut')",
            {"op": "key", "frame": 0, "values": {"opacity": 2}, "easing": "Linear"},
        ),
    ],
)
def test_each_operation_is_guarded(desk, box, change, op):
    desk.edit(key(box, 0, opacity=50), key(box, 9, opacity=60))
    desk.artist(change)
    refusal(desk, op | {"layer": box})
    desk.edit(op | {"layer": box})


def test_changes_elsewhere_on_a_curve_are_not_refused(desk, box):
    desk.edit(key(box, 0, opacity=50), key(box, 9, opacity=60))
    desk.artist("api.keyframe(box, 30, {opacity: 1}); api.magicEasing(box, 'opacity', 0, 'SlowIn')")
    desk.edit(key(box, 0, opacity=5), {"op": "unkey", "layer": box, "attr": "opacity", "frame": 9})


def test_the_older_tools_are_guarded(desk, box):
    copies, mine, group = desk.prepare(
        'var copies = api.create("duplicator"), group = api.create("group");'
        '[copies, api.create("value"), group]'
    )
    desk.artist("""api.connect(api.create("value"), "id", box, "opacity", true);
        api.set(copies, {"generator.count": [9, 9]}); api.parent(box, group)""")
    for tool, arguments in {
        "cavalry_set_distribution": {"layer": copies, "type": "circle"},
        "cavalry_connect": {"from": mine, "to": box, "toAttr": "opacity"},
    }.items():
        assert desk.refused(tool, **arguments)["code"] == "STALE_READ"
        desk.ok(tool, **arguments)
    desk.artist("api.unParent(box)")
    assert desk.refused("cavalry_parent", child=box, target=group)["code"] == "STALE_READ"


@pytest.mark.parametrize("children", [2, 12])
def test_deleting_a_group_is_refused_for_a_change_inside_it(desk, children):
    ops = [{"op": "create", "type": "null", "parent": "Group"}] * children
    made = desk.edit({"op": "create", "type": "group", "name": "Group"}, *ops)["created"]
    desk.artist(f"api.set({made[-1]['id']!r}, {{'position.x': 4}})")
    assert refusal(desk, delete("Group"))["changes"][0]["layer"] == made[-1]["id"]
    desk.artist(f"api.set({made[-1]['id']!r}, {{'position.x': 5}})")
    desk.edit({"op": "parent", "layer": made[-1]["id"]}, delete("Group"))


def test_another_agents_change_is_refused_by_name_across_brokers(desk, box):
    other = desk.studio.local_broker("--app", "cavalry")
    other.ok("cavalry_execute_script", code=f"api.set({box!r}, {{opacity: 7}})", agent="cleo")
    assert refusal(desk, set_to(box, opacity=1))["changes"][0]["by"] == "cleo"
    desk.edit(set_to(box, opacity=1))
    error = other.call("cavalry_edit", ops=[set_to(box, opacity=2)], agent="cleo").error
    assert error["code"] == "STALE_READ"


def test_a_refusal_counts_only_for_calls_that_arrive_after_it(desk, box):
    desk.artist("api.set(box, {opacity: 40})")
    with desk.broker.together():
        calls = [desk.broker.start("cavalry_edit", ops=[set_to(box, opacity=n)]) for n in (1, 2, 3)]
    assert [call.result().error["code"] for call in calls] == ["STALE_READ"] * 3
    desk.edit(set_to(box, opacity=1))


def test_a_read_that_was_cancelled_does_not_count(desk, box):
    desk.artist("api.set(box, {opacity: 40})")
    read = desk.broker.start("cavalry_get_values", layer=box)
    read.result()
    desk.broker.cancel(read)
    until(lambda: list(desk.studio.home.glob("mailbox/hosts/*/missed/*")))
    refusal(desk, set_to(box, opacity=1))


LONE_WORK = {
    "keys": "for (var at of [0, 9]) api.keyframe(box, at, {'position.x': at})",
    "a key's id": "api.set(api.keyframe(box, 4, {opacity: 3}), {data: {numValue: 8}})",
    "a part's id": "api.set(api.getCurrentGenerator(box, 'generator'), {cornerRadius: 4})",
    "a new generator": "api.setGenerator(box, 'generator', 'starShape')",
    "a driver": "var v = api.create('value'); api.connect(v, 'id', box, 'opacity', true)",
    "a new parent": "var g = api.create('group'); api.set(g, {rotation: 9}); api.parent(box, g)",
    "a copy inside": "var c = api.create('null'); api.parent(c, box); api.duplicate(c, true)",
    "a marker": "api.set(api.createTimeMarker(7), {label: 'Beat'})",
    "a throw": "api.set(box, {opacity: 3}); throw 1",
    "deferred work": "Promise.resolve().then(() => api.set(box, {opacity: 3}))",
    "the selection": "api.select([box]); api.move(5, 5)",
}


@pytest.mark.parametrize("work", sampled(LONE_WORK, ["a key's id", "a new parent", "a throw"]))
def test_what_an_agents_script_does_is_its_own(desk, box, work):
    desk.call("cavalry_execute_script", code=f"var box = {box!r}; {LONE_WORK[work]}")
    desk.artist("api.setFrame(5)")
    assert desk.ok("get_changes").data["changes"] == []
    desk.edit(delete(box))


@pytest.mark.parametrize("follows", [True, False])
def test_an_out_frame_that_follows_the_comp_is_the_agents_own(desk, box, follows):
    desk.switch("out_frames_follow_comp", follows)
    desk.script("api.set(api.getActiveComp(), {endFrame: 400})")
    desk.artist("api.setOutFrame(box, 400)")
    assert len(desk.ok("get_changes").data["changes"]) == (0 if follows else 1)


def test_a_scene_that_the_agent_opens_again_is_not_stale(desk, box, tmp_path):
    path = str(tmp_path / "scene.cv")
    desk.ok("cavalry_save_scene", path=path)
    desk.edit(set_to(box, opacity=5))
    desk.ok("cavalry_open_scene", path=path, discard_unsaved=True)
    desk.edit(set_to(box, opacity=6))


def test_a_locked_layer_is_shown_and_refused(desk, box):
    desk.artist("api.set(box, {locked: true})")
    assert desk.ok("cavalry_get_values", layer=box).data["locked"] is True
    for op in (
        set_to(box, opacity=1),
        set_to(box, opacity=1, locked=True),
        key(box, 1, opacity=1),
        {"op": "rename", "layer": box, "name": "Other"},
        {"op": "parent", "layer": box},
        delete(box),
    ):
        error = refusal(desk, {"op": "create", "type": "null"}, op, code="LAYER_LOCKED")
        assert error["op_index"] == 1
    desk.edit({"op": "duplicate", "layer": box})


def test_setting_locked_passes(desk, box):
    desk.artist("api.set(box, {locked: true})")
    desk.edit(set_to(box, locked=False, opacity=3), set_to(box, locked=True))
    desk.edit(set_to(box, locked=False), delete(box))


def test_a_locked_child_keeps_its_group(desk, box):
    group = desk.prepare(
        'var g = api.create("group"); api.parent(box, g); api.set(box, {locked: true}); g'
    )
    assert refusal(desk, delete(group), code="LAYER_LOCKED")["layer"] == box
    desk.edit(set_to(group, opacity=5))


@pytest.mark.slow
def test_an_agent_that_was_crowded_out_must_look_again(desk, box):
    for number in range(64):
        desk.ok("cavalry_get_values", layer=box, agent=f"agent {number}")
    assert "no longer known" in refusal(desk, set_to(box, opacity=1))["message"]
    desk.edit(set_to(box, opacity=1))


def test_what_was_seen_outlasts_the_window(open_desk):
    desk = open_desk()
    box = desk.prepare('var box = api.primitive("rectangle", "Box"); box')
    desk.cavalry.control("close_window", title="motion-broker")
    desk.artist("api.set(box, {opacity: 40})")
    refusal(desk, set_to(box, opacity=1))


@pytest.mark.parametrize("change", ["api.set(box, {opacity: 40})", "api.create('null', 'New')"])
def test_a_restore_is_refused_for_unseen_work_since_its_checkpoint(desk, box, change):
    desk.artist("api.set(box, {'scale.x': 2})")
    checkpoint = desk.ok("cavalry_take_checkpoint").data["checkpoint"]
    desk.script("api.create('group')")
    desk.artist(change)
    error = desk.refused("cavalry_restore_checkpoint", checkpoint=checkpoint)
    assert (error["code"], "scale" in error["message"]) == ("STALE_READ", False)
    desk.ok("cavalry_restore_checkpoint", checkpoint=checkpoint)
    desk.edit(delete(box))


@pytest.mark.slow
def test_a_lone_agent_is_never_stale_whatever_the_side_effects(desk, box):
    desk.switch("side_effects", 7)
    never = {"op": "expression", "layer": box, "attr": "skew.x", "expression": "*2"}
    states = set()
    for number in range(12):
        ops = [set_to(box, locked=False), key(box, number, rotation=number)]
        results = [
            desk.call("cavalry_edit", ops=ops),
            desk.call("cavalry_edit", ops=[*ops, key(box, 50, rotation=1), never]),
            desk.call("cavalry_execute_script", code=f"api.set({box!r}, {{opacity: {number}}})"),
            desk.call("undo_edit"),
        ]
        assert not any("STALE_READ" in result.text for result in results)
        states |= {result.state for result in results}
        desk.artist(f"api.setFrame({number})")
    assert {"completed", "rolled_back"} <= states
    assert desk.ok("get_changes").data["changes"] == []


@pytest.mark.slow
def test_what_no_longer_fits_in_memory_is_still_guarded(open_desk):
    desk = open_desk("--layers", 6000)
    offset = 0
    while offset is not None:
        offset = desk.ok("cavalry_get_scene", brief=True, offset=offset).data.get("next_offset")
    desk.artist("api.set('basicShape#1', {opacity: 40})")
    assert list(desk.studio.home.glob("seen-cavalry-*/layers-0.json"))
    refusal(desk, set_to("basicShape#1", opacity=1))
    desk.edit(set_to("basicShape#2", opacity=1))


def test_a_large_edit_of_unread_layers_guards_each_value_that_it_wrote(desk, box):
    layers = desk.artist('Array.from({length: 12}, () => api.primitive("star", "Star"))')
    desk.edit(set_to(box, opacity=1))
    for opacity in (10, 20):
        desk.edit(*(set_to(layer, opacity=opacity) for layer in layers))
    desk.artist(f"api.set({layers[-1]!r}, {{opacity: 21}})")
    error = refusal(desk, *(set_to(layer, opacity=30) for layer in layers))
    assert [(one["layer"], one["old"], one["new"]) for one in error["changes"]] == [
        (layers[-1], 20, 21)
    ]
