"""No write overwrites a change that its agent has not seen."""

import pytest

from tests.cascadeur.actor import CURLED, OFFSET, PRESERVING, UP, Actor, retimed, shifted
from tests.sampling import sampled

HAND = "hand_MainPoint_r"
TREE = {"root": "prop_root"}
CUBE = {"object": "Cube", "frame": 30}


def move(name, frame):
    return ("edit", name, frame, (0, 2, 0))


def hand_at(actor, frame, by=(0, -3, 0)):
    return {"right_hand": shifted(actor.pose(frame)["right_hand"], by)}


def finger_of(actor):
    joint = actor.ok("get_hand_pose", frame=0)["bindings"]["right"]["index1"]["joint_id"]
    return actor.shot.artist("dump")["objects"][joint]["name"]


def edit_with(actor, **op):
    return "cascadeur_edit", {"character_id": actor.id, "ops": [{"op": "pose", "frame": 10, **op}]}


def semantic_pose(actor):
    given = {"character_id": actor.id, "frame": 10, "pose": hand_at(actor, 10)}
    return move(HAND, 10), "set_semantic_pose", given


def pose_sequence(actor):
    poses = [{"frame": frame, "pose": hand_at(actor, frame)} for frame in (10, 20)]
    return move(HAND, 20), "set_pose_sequence", {"character_id": actor.id, "poses": poses}


def character_pose(actor):
    pose = actor.ok("get_character_pose", frame=10)["pose"]
    given = {"character_id": actor.id, "frame": 10, "pose": pose}
    return move(HAND, 10), "set_character_pose", given


def fingers(actor):
    poses = [{"frame": 10, "hands": {"right": {"index1": CURLED}}}]
    step = "set_value", finger_of(actor), 10, "local_rotation", (0.2, 0, 0)
    return step, "set_hand_pose_sequence", {"character_id": actor.id, "poses": poses}


def mirror(actor):
    actor.pose(0)
    return move(HAND, 10), "mirror_pose", {"character_id": actor.id, "frame": 10}


def retime(actor):
    actor.pose(0)
    keys = retimed((0, 0), (10, 14), (20, 20), (30, 30))
    return move(HAND, 10), "retime_character_motion", {"character_id": actor.id, "keys": keys}


def key_deletion(actor):
    actor.ok("get_keys")
    return move(HAND, 10), "edit_keys", {"action": "delete", "frames": [10], "tracks": [HAND]}


def deletion_of_a_new_key(actor):
    actor.shot.ok("get_transform", **CUBE)
    return move("Cube", 12), "edit_keys", {"action": "delete", "frames": [12], "tracks": ["Cube"]}


def interpolation(actor):
    actor.shot.keys("Cube")
    given = {"object": "Cube", "frame": 0, "interpolation": "BEZIER"}
    return ("set_interpolation", "Cube", "STEP", [0]), "set_keyframe", given


def transform(actor):
    actor.shot.ok("get_transform", object="Cube", frame=0)
    return move("Cube", 30), "set_transform", CUBE | {"position": [1, 2, 3]}


def joint_pose(actor):
    actor.shot.ok("get_pose", **TREE, frame=0)
    pose_data = {"prop_mid": {"position": [0, 9, 0]}}
    return move("prop_mid", 0), "set_pose", TREE | {"frame": 0, "pose_data": pose_data}


def joint_transform(actor):
    where = {"object": "prop_mid", "frame": 0}
    actor.shot.ok("get_global_transform", **where)
    return move("prop_mid", 0), "set_global_transform", TREE | where | {"position": [0, 9, 0]}


def pose_file(actor):
    file = {"path": str(actor.shot.cascadeur.studio.root / f"{actor.shot.name}.json")}
    actor.ok("save_pose_snapshot", frame=10, **file)
    return move(HAND, 10), "restore_pose_snapshot", {"character_id": actor.id, **file}


def pose_by_intent(actor):
    at = hand_at(actor, 10)["right_hand"]["center"]
    return move(HAND, 10), *edit_with(actor, roles={"right_hand": {"at": at}})


def pose_from_another_frame(actor):
    actor.pose(0)
    return move(HAND, 10), *edit_with(actor, from_frame=0)


def operation(name, step=None, **op):
    def write(actor):
        actor.shot.ok("get_keys")
        given = {"character_id": actor.id, "ops": [{"op": name, **op}]}
        return step or move(HAND, 10), "cascadeur_edit", given

    write.__name__ = f"{name}_operation"
    return write


WRITES = [
    *(semantic_pose, pose_sequence, character_pose, fingers, mirror, retime, key_deletion),
    *(deletion_of_a_new_key, interpolation, transform, joint_pose, joint_transform, pose_file),
    *(pose_by_intent, pose_from_another_frame),
    operation("retime", start=10, end=10, by=3),
    operation("copy", source={"start": 0, "end": 5}, frame=8),
    operation("keys", action="delete", frames=[10]),
]
WHOLE_CLIP_WRITES = [
    operation("trim", move(HAND, 30), start=0, end=20),
    operation("loop", move(HAND, 30)),
    operation("attach", move("Cube", 30), object="Cube", role="right_hand"),
]


@pytest.mark.parametrize("write", [*WRITES, *WHOLE_CLIP_WRITES])
def test_a_write_over_the_artists_change_is_refused_once(actor, write):
    step, tool, arguments = write(actor)
    actor.shot.artist(*step)
    assert "artist" in actor.shot.refused("STALE_READ", tool, **arguments)
    actor.shot.ok(tool, **arguments)


def some(*quick):
    """One of them needs the artist's step to have a key to delete."""
    return sampled([write for write in WRITES if write is not deletion_of_a_new_key], quick)


@pytest.mark.parametrize("write", some(semantic_pose, transform, retime, pose_by_intent))
def test_changes_elsewhere_are_not_refused(actor, write):
    _, tool, arguments = write(actor)
    actor.pose(30), actor.shot.ok("get_transform", object="Sphere")
    actor.shot.artist(*move(HAND, 30))
    actor.shot.artist(*move("Sphere", 30))
    actor.shot.ok(tool, **arguments)


@pytest.mark.parametrize("write", some(transform))
def test_things_never_seen_are_not_refused(actor, write):
    step, tool, arguments = write(actor)
    actor.shot.artist(*step)
    actor.shot.ok(tool, **arguments, agent="newcomer")


@pytest.mark.parametrize("write", some(pose_by_intent))
def test_a_locked_track_is_refused(actor, write):
    step, tool, arguments = write(actor)
    actor.shot.artist(*step)
    actor.shot.artist("lock_track", step[1])
    actor.shot.ok("get_keys")
    actor.shot.mark()
    error = actor.shot.call(tool, **arguments).error
    assert error["execution_state"] == "not_started" and "is locked" in error["message"]
    assert actor.shot.changes() == {}


def test_the_refusal_gives_both_values(actor):
    shot = actor.shot
    old = shot.ok("get_transform", **CUBE)["position"]
    shot.artist("edit", "Cube", 30, (3, 4, 0))
    error = shot.call("set_transform", **CUBE, position=[0, 0, 0]).error
    [told] = error["changes"]
    assert (told["object"], told["frames"], told["by"]) == ("Cube", [30], "artist")
    assert told["old"] == pytest.approx(old, abs=1e-3) and told["distance_cm"] == 5
    assert told["new"] == pytest.approx(shot.artist("value", "Cube", 30), abs=1e-3)
    assert f"by 5.0 cm, from {told['old']} to {told['new']}" in error["message"]
    pose = hand_at(actor, 10)
    shot.artist(*move(HAND, 10))
    message = actor.refused("STALE_READ", "set_semantic_pose", frame=10, pose=pose)
    assert "artist moved right_hand.center at frame 10 by" in message


def test_a_new_key_is_measured_from_the_in_between_that_was_read(actor):
    pose = hand_at(actor, 15)
    actor.shot.artist(*move(HAND, 15))
    moved, keyed = actor.call("set_semantic_pose", frame=15, pose=pose).error["changes"]
    assert (moved["role"], moved["frames"]) == ("right_hand", [15])
    assert moved["distance_cm"] == pytest.approx(2, abs=0.1) and keyed["what"] == "keys_added"


def test_unbaking_does_not_drop_a_baked_frame_that_the_artist_changed(shot):
    shot.artist("set_interpolation", "Cube", "FIXED", [0])
    shot.ok("get_transform", **CUBE)
    shot.cascadeur.artist(
        "scene = app.current_scene().domain_scene(); data = scene.behaviour_viewer()\n"
        "[cube] = scene.model_viewer().get_objects('Cube')\n"
        "place = data.get_behaviour_data(data.get_behaviour_by_name(cube, 'Transform'), "
        "'local_position')\n"
        "new = scene.data_viewer().get_data_value(place, 20) + 1\n"
        "scene.modify('Move', lambda model, *_: model.data_editor().set_data_value(place, 20, new))"
    )
    key = {"object": "Cube", "interpolation": "LINEAR"}
    shot.ok("set_keyframe", **key, frame=25)
    assert "at frame 20" in shot.refused("STALE_READ", "set_keyframe", **key, frame=10)


def test_a_read_after_the_change_lets_the_write_pass_even_with_no_line_in_the_log(actor):
    pose = hand_at(actor, 10)
    actor.shot.artist("stand", (2, 0, 0))
    actor.pose(10)
    actor.ok("set_semantic_pose", frame=10, pose=pose)


def test_a_read_of_one_frame_counts_for_the_track(shot):
    shot.ok("get_transform", object="Cube", frame=0)
    shot.artist(*move("Cube", 30))
    shot.ok("get_transform", object="Cube", frame=0)
    shot.ok("set_transform", **CUBE, position=[0, 0, 0])


def test_a_write_refreshes_only_what_it_wrote(shot):
    shot.ok("get_transform", **CUBE)
    shot.artist(*move("Cube", 30))
    shot.ok("set_transform", **CUBE, rotation_wxyz=CURLED)
    shot.ok("set_transform", object="Cube", frame=0, position=[0, 0, 0])
    shot.refused("STALE_READ", "set_transform", **CUBE, position=[0, 0, 0])


def test_an_agent_that_never_read_has_seen_just_what_it_wrote(shot):
    shot.ok("set_transform", **CUBE, position=[0, 0, 0])
    shot.artist(*move("Cube", 0))
    shot.artist("set_value", "Cube", 30, "local_rotation", (0, 1, 0))
    shot.artist(*move("Cube", 30))
    shot.ok("set_transform", object="Cube", frame=0, position=[0, 0, 0])
    shot.ok("set_transform", **CUBE, rotation_wxyz=CURLED)
    shot.refused("STALE_READ", "set_transform", **CUBE, position=[1, 1, 1])


def test_the_solvers_moves_are_the_callers_own_and_hide_no_change(actor):
    pose = actor.pose(10)
    actor.shot.artist("edit", "head_MainPoint", 10, (1, 0, 0))
    actor.ok(OFFSET, frames=[10], offsets={"pelvis": [0, -1, 0]})
    knee = {"center": actor.shot.artist("value", "calf_MainPoint_l", 10)}
    assert knee["center"] != pytest.approx(pose["left_knee"]["center"], abs=0.1)
    actor.ok("set_semantic_pose", frame=10, pose={"left_knee": knee})
    actor.refused("STALE_READ", "set_semantic_pose", frame=10, pose={"head": pose["head"]})


def test_relative_edits_build_on_the_artists_change(actor):
    by = edit_with(actor, roles={"right_hand": {"by": [0, 3, 0]}})
    offset = {"character_id": actor.id, "frames": [10], "offsets": UP}
    actor.pose(10)
    for tool, arguments in [(OFFSET, offset), (PRESERVING, offset), by]:
        actor.shot.artist("edit", HAND, 10, (0, 0, 1))
        moved = actor.shot.artist("value", HAND, 10)
        actor.shot.ok(tool, **arguments)
        assert actor.shot.artist("value", HAND, 10)[2] == pytest.approx(moved[2], abs=0.3)


def test_evaluated_values_and_changes_that_were_undone_do_not_count(shot):
    shot.ok("get_pose", frame=30, objects=["Cone", "Cube"])
    shot.artist(*move("Sphere", 30))
    shot.artist(*move("Cube", 30))
    shot.ok("get_transform", **CUBE, agent="other")
    shot.artist("undo")
    shot.artist("set_frame", 20)
    for name in ("Cone", "Cube"):
        shot.ok("set_transform", object=name, frame=30, position=[0, 0, 0])


def test_another_agents_change_is_named_across_brokers(cascadeur, shot):
    shot.ok("get_transform", **CUBE, agent="layout")
    second = cascadeur.studio.local_broker("--app", "cascadeur")
    second.ok("set_transform", **CUBE, position=[1, 1, 1], scene_id=shot.scene_id, agent="polish")
    write = CUBE | {"position": [2, 2, 2], "agent": "layout"}
    assert "polish moved Cube" in shot.refused("STALE_READ", "set_transform", **write)
    second.ok("set_transform", **write, scene_id=shot.scene_id)


def test_a_restore_does_not_wipe_another_agents_edit_unseen(actor):
    saved = actor.ok("save_pose_snapshot")["snapshot_id"]
    actor.ok(OFFSET, frames=[10], offsets=UP, agent="polish")
    assert "polish" in actor.shot.refused("STALE_READ", "restore_pose_snapshot", snapshot_id=saved)
    actor.shot.ok("restore_pose_snapshot", snapshot_id=saved)


def test_one_refusal_names_what_all_of_a_batch_would_overwrite(actor):
    actor.pose(0)
    ops = [{"op": "pose", "frame": frame, "from_frame": 0} for frame in (10, 30)]
    actor.shot.artist(*move(HAND, 10))
    actor.shot.artist(*move(HAND, 30))
    assert "frames 10, 30" in actor.refused("STALE_READ", "cascadeur_edit", ops=ops)
    actor.ok("cascadeur_edit", ops=ops)


def test_a_refusal_or_read_counts_only_for_calls_that_came_after_it(cascadeur, shot):
    shot.ok("get_transform", **CUBE)
    shot.artist(*move("Cube", 30))
    broker, where = cascadeur.broker, CUBE | {"scene_id": shot.scene_id}
    with broker.together():
        first = broker.start("set_transform", **where, position=[1, 1, 1])
        read = broker.start("get_transform", **where)
        second = broker.start("set_transform", **where, position=[2, 2, 2])
    assert not read.result().is_error
    assert [each.result().error["code"] for each in (first, second)] == ["STALE_READ"] * 2
    shot.ok("set_transform", **CUBE, position=[3, 3, 3])


def test_a_refusal_that_never_reached_its_caller_does_not_count(cascadeur, shot):
    shot.ok("get_transform", **CUBE)
    shot.artist(*move("Cube", 30))
    write = CUBE | {"position": [1, 1, 1], "scene_id": shot.scene_id}
    refused = cascadeur.broker.start("set_transform", **write)
    assert refused.result().error["code"] == "STALE_READ"
    cascadeur.broker.cancel(refused)
    shot.refused("STALE_READ", "set_transform", **CUBE, position=[2, 2, 2])


@pytest.mark.parametrize("is_listed", [False, True])
def test_a_name_that_has_passed_to_another_object_is_refused_until_it_is_read(shot, is_listed):
    def read():
        return [*shot.pages("get_objects")] if is_listed else shot.ok("get_transform", **CUBE)

    read()
    shot.artist("delete_object", "Cube")
    shot.artist("add_object", "Cube")
    write = {"object": "Cube", "frame": 0, "position": [1, 1, 1]}
    for _ in range(2):
        assert "another object" in shot.refused("STALE_READ", "set_transform", **write)
    read()
    shot.ok("set_transform", **write)


def test_reads_and_whole_scene_edits_name_locked_tracks(actor):
    shot = actor.shot
    assert "locked_tracks" not in shot.ok("get_transform", **CUBE)
    shot.artist("lock_track", "Cube"), shot.artist("lock_track", HAND)
    assert shot.ok("get_transform", **CUBE)["locked_tracks"] == ["Cube"]
    assert actor.ok("get_semantic_pose", frame=0)["locked_tracks"] == ["Hand_R"]
    assert sorted(shot.ok("extend_timeline", last_frame=40)["locked_tracks"]) == ["Cube", "Hand_R"]


def test_far_keys_are_guarded_and_later_reads_cost_the_same_in_a_long_clip(cascadeur):
    def cost(frames):
        actor = Actor(shot := cascadeur.shot(frames=frames))
        actor.pose(0), shot.ok("get_transform", **CUBE)
        before = cascadeur.simulator.native_calls()
        pose = hand_at(actor, 10)
        shot.ok("get_transform", **CUBE)
        spent = cascadeur.simulator.native_calls() - before
        shot.artist(*move(HAND, frames - 1))
        actor.refused("STALE_READ", "set_semantic_pose", frame=frames - 1, pose=pose)
        return spent

    assert cost(601) < 1.05 * cost(31)
