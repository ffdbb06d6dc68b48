"""`undo_edit` takes back one edit, and nothing else."""

import pytest

from bench.harness.studio import until
from tests.cavalry.setups import SETUPS
from tests.cavalry.test_edit import connect, put

UNDO = "undo_edit"
SCENE = """
var box = api.primitive("rectangle", "Box"), dot = api.primitive("ellipse", "Dot");
api.set(box, {opacity: 80});
api.select([]);
for (var name of ["Blur", "Glow", "Shadow"]) api.create("blurFilter", name);
api.create("group", "Group");
api.create("oscillator", "Wave");
"""


def create(kind, name, **fields):
    return {"op": "create", "type": kind, "name": name, **fields}


def delete(layer):
    return {"op": "delete", "layer": layer}


def key(layer, frame, values):
    return {"op": "key", "layer": layer, "frame": frame, "values": values}


def by_name(dump):
    """The scene's layers with names for ids, as those of rebuilt layers are new."""
    names = {layer_id: layer["name"] for layer_id, layer in dump["layers"].items()}
    assert len(set(names.values())) == len(names)

    def renamed(value):
        if isinstance(value, dict):
            return {field: renamed(inner) for field, inner in value.items()}
        if isinstance(value, list):
            return [renamed(inner) for inner in value]
        if isinstance(value, str) and (head := value.partition(".")[0]) in names:
            return names[head] + value[len(head) :]
        return value

    return {layer["name"]: renamed(layer) for layer in dump["layers"].values()}


@pytest.fixture
def stage(desk):
    desk.prepare(SCENE)
    return desk


def scene(desk):
    return by_name(desk.dump())


def edit(desk, *ops, **arguments):
    return desk.edit(*ops, **arguments)["request_id"]


def undo(desk, request_id, **arguments):
    return desk.ok(UNDO, edit=request_id, **arguments).data


def conflict(desk, request_id):
    before = desk.dump()
    error = desk.refused(UNDO, edit=request_id)
    assert (error["code"], desk.dump()) == ("UNDO_CONFLICT", before), error
    return error


def test_only_the_bad_edit_goes_and_the_good_one_and_the_artists_layer_stay(stage):
    edit(stage, put("Box", {"position.x": 10}), create("star", "Good"))
    good = scene(stage)
    edit(stage, put("Box", {"position.y": 5, "fill": "#f00"}), create("star", "Bad"), delete("Dot"))
    stage.artist("api.select([]); api.primitive('ring', 'Theirs')")
    theirs = scene(stage)["Theirs"]

    result = stage.ok(UNDO).data
    good["Composition 1"]["children"].insert(0, "Theirs")
    assert scene(stage) == good | {"Theirs": theirs}
    new_id = stage.layer("Dot")["id"]
    assert result["rebuilt"] == [{"id": new_id, "was": "basicShape#2", "name": "Dot"}]
    assert (result["changed"], result["deleted"]) == (["basicShape#1"], ["basicShape#4"])


def test_a_deleted_family_comes_back_whole_and_its_earlier_edits_can_still_be_undone(stage):
    start = scene(stage)
    built = edit(
        stage,
        {"op": "parent", "layer": "Box", "parent": "Group"},
        key("Box", 0, {"rotation": 5}) | {"easing": "SlowIn"},
        key("Box", 9, {"rotation": 50}),
        connect("Wave", "Box", "skew"),
        connect("Blur", "Box", "filters"),
        connect("Box", "Dot", "masks"),
        connect("Box", "Dot", "pivot.x") | {"fromAttr": "generator.dimensions.x"},
    )
    whole = scene(stage)
    deletion = edit(stage, delete("Group"), delete("Wave"))
    gone = scene(stage)
    assert "has been deleted" in conflict(stage, built)["message"]

    for _ in range(2):
        rebuilding = undo(stage, deletion)["request_id"]
        assert scene(stage) == whole
        undo(stage, rebuilding)
        assert scene(stage) == gone
        stage.artist("for (var n = 0; n < 2; n++) api.deleteLayer(api.create('group'))")
    undo(stage, deletion)
    undo(stage, built)
    assert scene(stage) == start


def test_slots_and_keys_that_came_later_stay_and_in_the_end_the_first_value_is_back(stage):
    start = scene(stage)
    first, second, third = (
        edit(stage, connect(name, "Box", "filters"), key("Box", frame, {"opacity": frame}))
        for frame, name in enumerate(["Blur", "Glow", "Shadow"])
    )
    undo(stage, first)
    box = scene(stage)["Box"]
    assert box["inputs"] == {"filters.0": "Glow.id", "filters.1": "Shadow.id"}
    assert [one["frame"] for one in box["keys"]["opacity"]] == [1, 2]
    undo(stage, third)
    undo(stage, second)
    assert scene(stage) == start


def test_neighbours_that_were_deleted_one_by_one_come_back_in_order(stage):
    start = scene(stage)
    for deletion in [edit(stage, delete(name)) for name in ("Shadow", "Glow", "Wave", "Group")]:
        undo(stage, deletion)
    assert scene(stage) == start


STAR = "basicShape#3"
OVERLAPS = {
    "the same value": ("api.set(box, {opacity: 7})", "opacity is 7 (was 50)"),
    "keys over it": ("api.keyframe(box, 3, {opacity: 50})", "opacity has got keys"),
    "a lock": ("api.set(box, {locked: true})", "basicShape#1 has been locked"),
    "the new layer": (f"api.set('{STAR}', {{scale: [2, 1]}})", f"{STAR}.scale.x is 2"),
    "a child in it": (f"api.parent(dot, '{STAR}')", f"basicShape#2 has been put inside {STAR}"),
    "a use of it": (f"api.connect('{STAR}', 'opacity', dot, 'opacity')", "feeds basicShape#2"),
    "its id": (f"api.deleteLayer('{STAR}'); api.primitive('star', 'Star')", "has been deleted"),
}


@pytest.mark.parametrize("overlap", OVERLAPS)
def test_the_artists_overlapping_work_is_named_and_kept(stage, overlap):
    request_id = edit(stage, put("Box", {"opacity": 50}), create("star", "Star"))
    code, named = OVERLAPS[overlap]
    stage.artist(f"var box = 'basicShape#1', dot = 'basicShape#2'; {code}")
    assert named in conflict(stage, request_id)["message"]


def test_a_later_edit_overlaps_even_if_it_came_back_to_the_same_value(stage):
    start = scene(stage)
    edits = [edit(stage, put("Box", {"hidden": on})) for on in (True, False, True)]
    assert conflict(stage, edits[0])["later_edits"] == edits[:0:-1]
    for _ in edits:
        stage.ok(UNDO)
    assert scene(stage) == start


def test_an_undo_that_fails_is_rolled_back(stage):
    request_id = edit(stage, put("Box", {"opacity": 50}), create("star", "Star"), delete("Dot"))
    before = stage.dump()
    stage.cavalry.control("fail_native", nth=1, count=99, mode="ignore", name="set")
    result = stage.call(UNDO, edit=request_id)
    assert (result.state, stage.dump()) == ("rolled_back", before), result.text
    stage.cavalry.control("fail_native", nth=0)
    undo(stage, request_id)


def test_an_undo_repairs_the_side_effects_of_its_own_calls(stage):
    start, earlier = scene(stage), stage.cavalry.control("stats")["side_effects"]
    for seed in range(1, 7):
        ops = connect("Blur", "Box", "filters"), key("Box", 2, {"scale": 2}), create("star", "Star")
        request_id = edit(stage, *ops, delete("Dot"))
        stage.switch("side_effects", seed)
        undo(stage, request_id)
        stage.switch("side_effects", 0)
        assert scene(stage) == start
    assert stage.cavalry.control("stats")["side_effects"] > earlier


def test_a_new_comp_goes_and_a_deleted_one_comes_back(stage):
    start = scene(stage)
    making = edit(
        stage,
        {"op": "comp", "name": "Inner"},
        create("star", "Star"),
        {"op": "comp", "comp": "Composition 1"},
        create("compositionReference", "Nested", comp="Inner"),
        {"op": "comp", "comp": "Inner"},
    )
    made = scene(stage)
    removal = undo(stage, making)["request_id"]
    assert (scene(stage), stage.dump()["active_comp"]) == (start, "compNode#1")
    undo(stage, removal)
    assert scene(stage) == made


def test_work_on_a_precomposed_layer_stays_when_it_returns(stage):
    edit(stage, connect("Box", "Dot", "masks"))
    precomposing = edit(stage, {"op": "precompose", "layers": ["Box"], "name": "Inner"})
    later = "api.keyframe(id, 4, {'scale.x': 2}); api.set(id, {opacity: 9})"
    stage.artist(f"var id = 'basicShape#1'; {later}")
    worked = stage.layer("Box")
    undo(stage, precomposing)
    now = scene(stage)
    assert now["Box"] == worked | {"id": "Box", "comp": "Composition 1"}
    assert (now["Dot"]["inputs"], "Inner" in now) == ({"masks.0.id": "Box.id"}, False)


def test_the_oldest_records_go_beyond_the_limit(open_desk):
    desk = open_desk(*SETUPS["stallion-forgetful"])
    desk.prepare(SCENE)
    first = edit(desk, put("Box", {"opacity": 3}))
    [record] = (desk.studio.home / "cavalry-undo").iterdir()
    order, *_ = record.name.split("_")
    record.with_name(f"{int(order) + 1}_{'0' * 12}_0_0_0_{2**20}.json").touch()  # It counts 1 GB.
    second = edit(desk, put("Box", {"scale": 3}))
    until(lambda: not record.exists())
    assert desk.refused(UNDO, edit=first)["code"] == "UNDO_EXPIRED"
    undo(desk, second)


def test_a_large_edit_that_fills_the_disk_can_be_undone_and_the_next_tells_of_it(open_desk):
    desk = open_desk()
    desk.prepare(SCENE)
    edit(desk, put("Box", {"opacity": 3}))
    before, folder = scene(desk), desk.studio.home / "cavalry-undo"
    desk.cavalry.control("limit_disk", folder=str(folder), free=0)
    held, told = (
        desk.edit(*(create("star", f"{name} {number}") for number in range(12))) for name in "AB"
    )
    assert "notes" not in held and "no undo record" in told["notes"][0]
    assert desk.refused(UNDO, edit=told["request_id"])["code"] == "UNDO_EXPIRED"
    undo(desk, held["request_id"])
    assert scene(desk).keys() - before.keys() == {f"B {number}" for number in range(12)}

    desk.cavalry.control("limit_disk")
    edit(desk, put("Box", {"opacity": 4}))
    assert len(list(folder.iterdir())) == 3


def test_a_record_outlives_its_broker_and_a_damaged_one_stops_no_other(open_desk):
    desk = open_desk()
    desk.prepare(SCENE)
    first, second = (edit(desk, put("Box", {name: 3})) for name in ("opacity", "scale"))
    desk.broker.close()
    max((desk.studio.home / "cavalry-undo").iterdir()).write_text('{"format": 1, "before": {')

    other = desk.studio.local_broker("--app", "cavalry")
    error = other.call(UNDO, edit=second).error
    assert (error["code"], "is damaged" in error["message"]) == ("UNDO_EXPIRED", True)
    other.ok(UNDO, edit=first)
    assert desk.layer("Box")["values"] == {"opacity": 80, "scale.x": 3, "scale.y": 3}
