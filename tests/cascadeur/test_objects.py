"""Plain objects and trees of FK joints."""

import json
import math

import pytest

QUARTER_TURN = [math.sqrt(0.5), 0, 0, math.sqrt(0.5)]
TREE = {"root": "prop_root"}


def test_a_transform_is_read_at_the_playhead_or_any_frame(shot):
    shot.artist("set_frame", 12)
    here, there = (shot.ok("get_transform", object="Cone", **at) for at in ({}, {"frame": 30}))
    assert (here["frame"], here["is_key"], there["is_key"]) == (12, False, True)
    assert here["position"] == shot.artist("value", "Cone", 12) != there["position"]
    assert shot.tab["frame"] == 12
    local = shot.ok("get_local_transform", object="Cone")
    assert local["position"] == shot.artist("value", "Cone", 12, "local_position")
    world = shot.ok("get_global_transform", object="Cone")
    assert (world["parent"], world["position"]) == ("Sphere", here["position"])


def test_a_point_has_a_position_and_no_rotation(shot):
    point = shot.ok("get_transform", object="hand_MainPoint_l")
    assert len(point["position"]) == 3 and point["rotation_wxyz"] is None


@pytest.mark.parametrize("mode", ["LINEAR", "BEZIER", "FIXED"])
def test_a_new_key_takes_the_mode_that_it_splits(shot, mode):
    shot.artist("set_interpolation", "Cube", mode, [0])
    keyed = shot.ok("set_keyframe", object="Cube", frame=12)
    assert keyed["after"] == keyed["before"] | {"is_key": True} and keyed["key_operation_return"]
    assert shot.modes("Cube") == {0: mode, 12: mode, 30: "STEP"}
    steps = shot.artist("history")
    assert not shot.ok("set_keyframe", object="Cube", frame=12)["key_operation_return"]
    assert shot.artist("history") == steps
    shot.ok("set_keyframe", object="Cube", frame=12, interpolation="STEP")
    assert shot.modes("Cube") == {0: mode, 12: "STEP", 30: "STEP"}


def test_a_move_is_one_undo_step_that_takes_the_children_along(shot):
    shot.mark()
    pose = {"position": [5, 6, 7], "rotation_wxyz": QUARTER_TURN}
    moved = shot.ok("set_transform", object="Sphere", frame=30, **pose)
    assert moved["after"]["rotation_wxyz"] == pytest.approx(QUARTER_TURN, abs=1e-6)
    assert shot.artist("value", "Sphere", 30) == pytest.approx([5, 6, 7])
    assert shot.changes() == {"objects": {name: [*range(1, 31)] for name in ("Sphere", "Cone")}}
    shot.artist("undo")
    assert shot.changes() == {}


def test_arguments_may_come_as_json_text(shot):
    shot.ok("set_transform", object="Cube", frame="30", position="[1, 2.5, 3]")
    assert shot.artist("value", "Cube", 30) == [1, 2.5, 3]
    shot.ok(
        "set_pose", **TREE, frame=0, pose_data=json.dumps({"prop_mid": {"position": [0, 9, 0]}})
    )
    assert shot.artist("value", "prop_mid", 0, "local_position") == [0, 9, 0]
    shot.artist("rename", "Cube", "[1]")
    assert shot.ok("get_pose", frame=0, objects='["[1]"]')["objects"][0]["object"] == "[1]"


@pytest.mark.parametrize(
    ("code", "change", "hint"),
    [
        ("INVALID_PARAMS", {"position": None}, "position"),
        ("INVALID_PARAMS", {"position": [1, 2]}, "position"),
        ("INVALID_PARAMS", {"position": [1, True, 3]}, "position"),
        ("INVALID_PARAMS", {"position": [1, 2e6, 3]}, "position"),
        ("INVALID_PARAMS", {"rotation_wxyz": [1, 1, 0, 0]}, "unit"),
        ("INVALID_PARAMS", {"frame": 1.0}, "frame"),
        ("INVALID_PARAMS", {"frame": -1}, "frame"),
        ("INVALID_PARAMS", {"object": " "}, "blank"),
        ("INVALID_PARAMS", {"rotation": [1, 0, 0, 0]}, "rotation_wxyz"),
        ("OBJECT_NOT_UNIQUE", {"object": "cube"}, "Cube"),
        ("FRAME_OUT_OF_RANGE", {"frame": 31}, "0 to 30"),
        ("KEY_REQUIRED", {"frame": 5}, "set_keyframe"),
        ("SHARED_TRACK", {"object": "hand_MainPoint_l"}, "set_semantic_pose"),
        ("NO_TRANSFORM", {"object": "Cascy"}, "Cascy"),
    ],
)
def test_a_bad_move_is_refused_with_its_cause(shot, code, change, hint):
    move = {"object": "Cube", "frame": 0, "position": [1, 2, 3]} | change
    assert hint in shot.refused(code, "set_transform", **move)


@pytest.mark.parametrize(
    ("code", "lever"),
    [
        ("LOCKED_TRACK", ("lock_track", "Cube")),
        ("NO_TRACK", ("move_to_track", "Cube", None)),
        ("SHARED_TRACK", ("move_to_track", "Sphere", "Cube")),
        ("OBJECT_NOT_UNIQUE", ("rename", "Sphere", "Cube")),
    ],
)
def test_an_object_that_cannot_be_keyed_alone_is_refused(shot, code, lever):
    shot.artist(*lever)
    shot.refused(code, "set_keyframe", object="Cube", frame=5)
    shot.refused(code, "set_transform", object="Cube", frame=0, position=[1, 2, 3])


def test_a_joint_tree_is_read_with_its_sections(shot):
    pose = shot.ok("get_pose", **TREE, frame=30)
    assert list(pose["joints"]) == ["prop_root", "prop_mid", "prop_tip"]
    tip = pose["joints"]["prop_tip"]
    assert tip["parent"] == "prop_mid" and tip["local"]["position"] == [0, 20, 10]
    assert tip["global"]["position"] == shot.artist("value", "prop_tip", 30)
    assert tip["track_sections"]["0"] == {"interpolation": 2, "interval_ik_fk": 0, "key_ik_fk": 0}


def test_a_whole_skeleton_is_read_in_pages(shot):
    pages = shot.pages("get_pose", root="pelvis", frame=10)
    joints = [name for page in pages for name in page["joints"]]
    assert len(set(joints)) == len(joints) == 66


def test_a_pose_between_keys_keys_only_the_joints_given(shot):
    shot.mark()
    pose = {"prop_mid": {"rotation_wxyz": QUARTER_TURN}}
    posed = shot.ok("set_pose", **TREE, frame=12, pose_data=pose)
    assert posed["joints_changed"] == ["prop_mid"] and len(shot.artist("history")) == 1
    assert [posed[when]["joints"]["prop_mid"]["is_key"] for when in ("before", "after")] == [0, 1]
    assert shot.artist("value", "prop_mid", 12, "local_rotation") == pytest.approx(QUARTER_TURN)
    assert shot.modes("prop_mid") == {0: "LINEAR", 12: "LINEAR", 30: "STEP"}
    assert list(shot.modes("prop_tip")) == [0, 30]
    assert shot.changes()["objects"] == {n: [*range(1, 30)] for n in ("prop_mid", "prop_tip")}


def test_global_values_hold_for_a_child_listed_before_its_parent(shot):
    pose = {"prop_tip": {"position": [1, 2, 3]}, "prop_root": {"rotation_wxyz": QUARTER_TURN}}
    shot.ok("set_pose", **TREE, frame=30, pose_data=pose, space="global")
    assert shot.artist("value", "prop_tip", 30) == pytest.approx([1, 2, 3], abs=1e-4)


@pytest.mark.parametrize("space", ["local", "global"])
def test_one_joint_is_set_in_either_space(shot, space):
    shot.ok(f"set_{space}_transform", **TREE, object="prop_tip", frame=30, position=[4, 5, 6])
    found = shot.artist("value", "prop_tip", 30, f"{space}_position")
    assert found == pytest.approx([4, 5, 6], abs=1e-4)


def test_posing_a_densely_keyed_joint_reads_only_the_keys_nearby(cascadeur):
    shot = cascadeur.shot(frames=501, characters=0)
    shot.ok("edit_keys", action="add", frames=[*range(500)], tracks=["prop_mid"])

    def reads():
        counts = cascadeur.simulator.control("stats")["by_name"]
        return counts["csc.model.DataViewer.get_data_value"]

    before = reads()
    shot.ok("set_local_transform", **TREE, object="prop_mid", frame=0, position=[1, 2, 3])
    assert reads() - before < 200


def test_a_large_tree_is_posed_in_one_call_with_a_reply_that_fits(cascadeur, shot):
    cascadeur.artist("[sim.add_object(f'j{n}', 'Joint', n and f'j{n - 1}') for n in range(80)]")
    pose = {f"j{n}": {"position": [0, 1, 0]} for n in range(80)}
    posed = shot.call("set_pose", root="j0", frame=0, pose_data=pose)
    assert len(posed.text) <= 24_000 and "get_pose" in posed.data["note"]
    assert shot.artist("value", "j79", 0) == [0, 80, 0]


@pytest.mark.parametrize(
    ("code", "lever", "change"),
    [
        ("ROOT_NOT_UNIQUE", None, {"root": "absent"}),
        ("EXTERNAL_PARENT", None, {"root": "prop_mid"}),
        ("OUTSIDE_SUBTREE", None, {"object": "Cube"}),
        ("SHARED_TRACK", None, {"root": "pelvis", "object": "head"}),
        ("FRAME_OUT_OF_RANGE", None, {"frame": 31}),
        ("NON_JOINT_SUBTREE", ("add_object", "Hat", "Mesh Object", "prop_tip"), {}),
        ("AMBIGUOUS_JOINT", ("rename", "prop_mid", "prop_tip"), {}),
        ("LOCKED_TRACK", ("lock_track", "prop_tip"), {}),
    ],
)
def test_a_tree_that_cannot_be_posed_is_refused(shot, code, lever, change):
    if lever:
        shot.artist(*lever)
    call = TREE | {"object": "prop_tip", "frame": 0, "position": [1, 2, 3]} | change
    shot.refused(code, "set_local_transform", **call)


@pytest.mark.parametrize(
    "arguments", [{}, {"root": "prop_root", "objects": ["Cube"]}, {"objects": ["Cube", "Cube"]}]
)
def test_get_pose_takes_distinct_objects_or_a_root(shot, arguments):
    shot.refused("INVALID_PARAMS", "get_pose", frame=0, **arguments)


@pytest.mark.parametrize("pose", [{}, {"prop_mid": {}}, {"": {"position": [1, 2, 3]}}])
def test_an_empty_pose_is_refused(shot, pose):
    shot.refused("INVALID_PARAMS", "set_pose", **TREE, frame=0, pose_data=pose)


@pytest.mark.parametrize(
    ("tool", "name", "more"),
    [
        ("set_transform", "Cube", {}),
        ("set_transform", "Cone", {}),
        ("set_local_transform", "prop_mid", {"root": "prop_root"}),
        ("set_global_transform", "prop_mid", {"root": "prop_root"}),
    ],
)
def test_a_new_rotation_keeps_the_winding(shot, tool, name, more):
    shot.artist("set_value", name, 0, "local_rotation", [0, 2 * math.tau + 0.2, 0])
    turn = [math.cos(0.25), 0, math.sin(0.25), 0]
    assert "notes" not in shot.ok(tool, object=name, frame=0, rotation_wxyz=turn, **more)
    angles = shot.artist("value", name, 0, "angles")
    assert angles == pytest.approx([0, 2 * math.tau + 0.5, 0], abs=1e-4)
