"""get_changes tells an agent what others did, in an artist's terms."""

import json
from os.path import getmtime

import pytest

from bench.harness.studio import until

SCENE = """
var group = api.create("group", "Group"), dot = api.primitive("ellipse", "Dot");
var box = api.primitive("rectangle", "Box"), value = api.create("value", "Value");
api.keyframe(box, 0, {"position.x": 0}); api.keyframe(box, 10, {"position.x": 50});
"""


def changes(desk, **arguments):
    return desk.ok("get_changes", **arguments).data["changes"]


def brief(desk, **arguments):
    hidden = ("layer", "parent", "type")
    return [
        tuple(value for field, value in change.items() if field not in hidden)
        for change in changes(desk, **arguments)
    ]


@pytest.fixture
def watched(desk):
    desk.artist(SCENE)
    changes(desk)
    desk.artist("0")  # The record is written after the reply, in the same turn.
    return desk


def test_each_kind_of_change_is_told_once(watched):
    cases = {
        "api.setFrame(5); api.select([dot])": [],
        "api.set(dot, {opacity: 30})": [("Dot", "value", "opacity", 100, 30)],
        "api.set(dot, {'material.materialColor': '#ff8800'})": [
            ("Dot", "value", "material.materialColor", "#646464", "#ff8800")
        ],
        "api.rename(dot, 'Spot')": [("Spot", "renamed", "Dot", "Spot")],
        "api.keyframe(box, 10, {'position.x': 7})": [("Box", "key", "position.x", 10, 50, 7)],
        "api.keyframe(box, 3, {opacity: 9})": [("Box", "key", "opacity", 3, None, 9)],
        "api.magicEasing(box, 'position.x', 0, 'BounceOut')": [
            ("Box", "easing", "position.x", 0, "Linear", "BounceOut")
        ],
        "api.setOutFrame(box, 99)": [("Box", "range", "outFrame", 249, 99)],
        "api.connect(value, 'id', dot, 'opacity', true)": [
            ("Spot", "connection", "opacity", None, "value#1.id")
        ],
        "api.reorder(value, group)": [("Value", "order", 0, 3)],
        "api.parent(box, group)": [("Box", "parent", "compNode#1", "group#1")],
        "api.set('compNode#1', {fps: 60})": [("Composition 1", "value", "fps", 25, 60)],
        "api.set(api.createTimeMarker(7), {label: 'Beat'})": [
            ("Composition 1", "marker", 7, None, ["Beat"])
        ],
        "api.setFrame(9); api.set(box, {'position.y': 4})": [("Box", "value", "position.y", 0, 4)],
        "api.disconnect(value, 'id', dot, 'opacity')": [
            ("Spot", "connection", "opacity", "value#1.id", None)
        ],
        "api.createComp('Intro')": [("Intro", "added")],
        "api.deleteLayer(box)": [("Box", "deleted")],
    }
    for code, expected in cases.items():
        watched.artist(code)
        assert brief(watched) == [(*change, "artist") for change in expected], code
    assert changes(watched) == []


def test_watching_starts_at_the_first_read_of_the_scene_or_else_at_the_first_call(desk):
    desk.artist(SCENE)
    desk.ok("cavalry_get_scene", agent="reader", limit=1)
    first = desk.ok("get_changes", agent="asker").data
    assert (first["changes"], "Watching" in first["note"]) == ([], True)
    desk.artist("api.set(dot, {opacity: 30})")
    desk.ok("cavalry_get_scene", agent="reader")
    assert len(changes(desk, agent="reader")) == len(changes(desk, agent="asker")) == 1


def test_only_others_changes_are_told_and_each_by_its_author(watched):
    def set_dot(agent, **values):
        watched.edit({"op": "set", "layer": "Dot", "values": values}, agent=agent)

    changes(watched, agent="ida")
    set_dot("ida", opacity=5, **{"scale.x": 2})
    set_dot("jo", **{"scale.y": 3})
    watched.edit({"op": "create", "type": "null", "name": "Mine"}, agent="ida")
    watched.artist("api.set(dot, {opacity: 100}); api.deleteLayer('null#1')")
    assert sorted(brief(watched, agent="ida"), key=str) == [
        ("Dot", "value", "opacity", 5, 100, "artist"),
        ("Dot", "value", "scale.y", 1, 3, "jo"),
        ("Mine", "deleted", "artist"),
    ]


@pytest.mark.slow
def test_what_it_lists_counts_as_seen_and_the_rest_comes_again(watched):
    ids = watched.artist("var ids = Array.from({length: 400}, () => api.create('null')); ids")
    while "next_offset" in watched.ok("get_changes").data:
        pass
    watched.artist("for (var id of ids) api.set(id, {opacity: 5})")
    first = watched.ok("get_changes").data
    listed = [change["layer"] for change in first["changes"]]
    assert (first["total"], first["next_offset"]) == (400, len(listed))
    unlisted = next(id for id in reversed(ids) if id not in listed)
    watched.edit({"op": "set", "layer": listed[0], "values": {"opacity": 1}})
    ops = [{"op": "set", "layer": unlisted, "values": {"opacity": 1}}]
    assert watched.refused("cavalry_edit", ops=ops)["code"] == "STALE_READ"
    offset = 0
    while offset is not None:
        page = watched.ok("get_changes", offset=offset).data
        listed += [change["layer"] for change in page["changes"]]
        offset = page.get("next_offset")
    assert sorted(listed) == sorted(ids)
    assert changes(watched) == []


def test_a_reply_that_was_missed_does_not_swallow_its_changes(watched):
    marks = lambda: set(watched.studio.home.glob("mailbox/hosts/*/missed/*"))  # noqa: E731
    before = marks()
    watched.artist("api.set(dot, {opacity: 30})")
    call = watched.broker.start("get_changes")
    call.result()
    watched.broker.cancel(call)
    until(lambda: marks() - before)
    watched.artist("api.set(dot, {opacity: 40})")
    assert brief(watched) == [("Dot", "value", "opacity", 100, 40, "artist")]


def test_a_scene_that_is_saved_in_another_layout_is_compared_too(watched):
    [copy] = sorted(watched.studio.home.glob("seen-cavalry-*/*.cv"), key=getmtime)[-1:]
    scene = json.loads(copy.read_bytes(), object_pairs_hook=lambda fields: dict(fields[::-1]))
    copy.write_text(json.dumps(scene, indent=2))
    watched.artist("api.set(dot, {opacity: 30})")
    assert brief(watched) == [("Dot", "value", "opacity", 100, 30, "artist")]


@pytest.mark.parametrize("damage", ["", '{"viewers": {"x": 5}, "nodes": ['])
def test_a_damaged_record_stops_no_call(watched, damage):
    for path in watched.studio.home.glob("seen-cavalry-*/*"):
        path.write_text(damage)
    watched.edit({"op": "set", "layer": "Dot", "values": {"opacity": 5}})
    assert "note" in watched.ok("get_changes").data
    watched.artist("api.set(dot, {opacity: 30})")
    assert brief(watched) == [("Dot", "value", "opacity", 5, 30, "artist")]
