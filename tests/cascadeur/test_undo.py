"""undo_edit takes one edit back, and keeps all later work."""

import pytest

from tests.cascadeur.actor import CURLED, OFFSET, PRESERVING, UP, Actor, retimed, shifted
from tests.sampling import sampled

JOINT = {"root": "prop_root", "object": "prop_mid"}
FINGER = {"poses": [{"frame": 15, "hands": {"left": {"ring1": CURLED}}}]}
EDITS = {
    "set_keyframe": lambda a: a.shot.ok("set_keyframe", object="Cube", frame=9),
    "set_transform": lambda a: a.shot.ok("set_transform", object="Cone", frame=0, position=[1] * 3),
    "joint": lambda a: a.shot.ok("set_global_transform", **JOINT, frame=7, rotation_wxyz=CURLED),
    "delete keys": lambda a: a.ok("edit_keys", action="delete", frames=[10, 30]),
    "ease keys": lambda a: a.ok("edit_keys", action="change", frames=[10], left_weight=0.8),
    "extend": lambda a: a.shot.ok("extend_timeline", last_frame=50),
    "crouch": lambda a: a.ok(OFFSET, frames=[11, 30], offsets={"pelvis": [0, -8, 0]}),
    "preserving": lambda a: a.ok(PRESERVING, frames=[10], offsets=UP),
    "pose": lambda a: a.ok(
        "set_semantic_pose", frame=5, pose={"head": shifted(a.pose(5)["head"], [1, 0, 0])}
    ),
    "finger": lambda a: a.ok("set_hand_pose_sequence", **FINGER),
    "operations": lambda a: a.ok("cascadeur_edit", ops=[lift("right", 15), lift("left", 44)]),
    "trim": lambda a: a.ok("cascadeur_edit", ops=[{"op": "trim", "start": 4, "end": 22}]),
    "cut": lambda a: a.ok("cascadeur_edit", ops=[{"op": "trim", "end": 22, "all": True}]),
    "stretch": lambda a: a.ok("cascadeur_edit", ops=[{"op": "retime", "scale": 1.5}]),
    "cycle": lambda a: a.ok("cascadeur_edit", ops=[{"op": "loop"}, {"op": "repeat", "times": 2}]),
    "attach": lambda a: a.ok(
        "cascadeur_edit", ops=[{"op": "attach", "object": "Cube", "role": "right_hand", "start": 5}]
    ),
    "mirror": lambda a: a.ok("mirror_pose", frame=15),
    "retime": lambda a: a.ok(
        "retime_character_motion", keys=retimed((0, 0), (10, 7), (20, 24), (30, 30))
    ),
}


def lift(side, frame):
    return {"op": "pose", "frame": frame, "roles": {f"{side}_hand": {"by": [0, 6, 4]}}}


def undo(shot, edit):
    return shot.ok("undo_edit", edit=edit["request_id"])


def conflict(shot, edit):
    return shot.refused("UNDO_CONFLICT", "undo_edit", edit=edit["request_id"])


@pytest.mark.rigs
@pytest.mark.parametrize("kind", sampled(EDITS, ["joint", "extend", "crouch", "operations", "cut"]))
def test_each_kind_of_edit_is_undone_and_redone_around_the_artist_s_work(actor, shot, kind):
    shot.artist("edit", "prop_tip", 0)
    shot.mark()
    shot.artist("undo")
    edit = EDITS[kind](actor)
    shot.artist("edit", "prop_tip", 0)
    shot.cascadeur.artist("edited = sim.checkpoint()")
    steps = shot.artist("history")
    undone = undo(shot, edit)
    assert shot.changes() == {}
    assert shot.artist("history") == [*steps, "motion-broker: Undo edit"]
    undo(shot, undone)
    assert shot.cascadeur.artist("sim.changes_since(edited)") == {}
    undo(shot, edit)
    assert shot.changes() == {}


def test_the_default_is_the_latest_edit_even_if_it_changed_nothing(actor, shot):
    shot.mark()
    first = actor.ok(OFFSET, frames=[15], offsets=UP)
    idle = shot.ok("set_keyframe", object="Cube", frame=0)
    actor.ok("save_pose_snapshot")
    assert shot.ok("undo_edit")["undone"] == idle["request_id"] and shot.changes()
    assert shot.ok("undo_edit")["undone"] == first["request_id"] and not shot.changes()


def test_a_restore_is_undone_like_any_edit(actor, shot):
    edit = actor.ok(OFFSET, frames=[15], offsets=UP)
    shot.mark()
    undo(shot, actor.restore(edit))
    assert shot.changes() == {}


@pytest.mark.rigs
@pytest.mark.parametrize(("point", "frame"), [("l", 10), ("r", 20), ("r", 11)])
def test_the_other_hand_and_other_frames_of_the_same_hand_stay(actor, shot, point, frame):
    earlier = actor.pose(10)["right_hand"]["center"]
    edit = actor.ok(OFFSET, frames=[10], offsets=UP)
    role = {"l": "left_hand", "r": "right_hand"}[point]
    actor.ok(OFFSET, frames=[frame], offsets={role: [0, 2, 1]}, agent="other")
    later = actor.pose(frame)[role]["center"]
    undo(shot, edit)
    assert actor.pose(10)["right_hand"]["center"] == pytest.approx(earlier, abs=0.01)
    assert actor.pose(frame)[role]["center"] == pytest.approx(later, abs=0.01)


def test_a_key_stays_for_another_channel_and_goes_with_the_last_edit_on_it(shot):
    shot.mark()
    place = shot.artist("value", "prop_mid", 12, "local_position")
    moved = shot.ok("set_local_transform", **JOINT, frame=12, position=[1, 2, 3])
    turned = shot.ok("set_local_transform", **JOINT, frame=12, rotation_wxyz=CURLED, agent="other")
    assert "at frame 12" in undo(shot, moved)["note"]
    now = shot.ok("get_local_transform", object="prop_mid", frame=12)
    assert now["position"] == pytest.approx(place, abs=1e-4)
    assert now["rotation_wxyz"] == pytest.approx(CURLED, abs=1e-4)
    undo(shot, turned)
    assert shot.changes() == {}


@pytest.mark.parametrize("frames", sampled([[15, 15], [40, 40], [40, 35], [40, 60]], [[40, 60]]))
def test_two_agents_operations_come_off_first_one_first(actor, shot, frames):
    shot.mark()
    first = actor.ok("cascadeur_edit", ops=[lift("right", frames[0])])
    second = actor.ok("cascadeur_edit", ops=[lift("left", frames[1])], agent="other")
    left, lifted = actor.pose(frames[1])["left_hand"], actor.pose(frames[0])["right_hand"]
    undo(shot, first)
    assert actor.pose(frames[1])["left_hand"]["center"] == pytest.approx(left["center"], abs=0.01)
    assert actor.pose(frames[0])["right_hand"]["center"][1] < lifted["center"][1] - 5
    undo(shot, second)
    assert shot.changes() == {}


def test_a_key_of_an_operation_stays_for_the_artist_s_flag_on_it(actor, shot):
    place = actor.pose(15)["right_hand"]["center"]
    edit = actor.ok("cascadeur_edit", ops=[lift("right", 15)])
    shot.artist("set_value", "hand_MainPoint_r", 15, "fulcrum_state", 1)
    undo(shot, edit)
    assert actor.pose(15)["right_hand"]["center"] == pytest.approx(place, abs=0.01)
    assert shot.artist("value", "hand_MainPoint_r", 15, "fulcrum_state") == [1]


@pytest.mark.parametrize("frames", [(15, 14), (15, 16), (14, 15)])
def test_a_key_on_the_next_frame_is_no_overlap_and_keeps_its_curve(shot, frames):
    shot.artist("set_interpolation", "Cube", "BEZIER")
    first, _ = (shot.ok("set_keyframe", object="Cube", frame=f) for f in frames)
    undo(shot, first)
    assert shot.modes("Cube") == {0: "BEZIER", frames[1]: "BEZIER", 30: "STEP"}


def test_a_true_overlap_is_refused_and_named(actor, shot):
    hand = actor.ok(OFFSET, frames=[10], offsets=UP)
    shot.artist("edit", "hand_MainPoint_r", 10, [0, 2, 0])
    assert "_r has been changed at frame 10" in conflict(shot, hand)

    key = shot.ok("set_keyframe", object="Cube", frame=9)
    move = shot.ok("set_transform", object="Cube", frame=9, position=[1, 2, 3])
    assert "Cube has later work on its key at frame 9" in conflict(shot, key)
    shot.ok("edit_keys", action="delete", frames=[9], tracks=["Cube"])
    assert "has lost its key at frame 9" in conflict(shot, move)

    longer = shot.ok("extend_timeline", last_frame=50)
    shot.artist("edit", "Sphere", 45)
    assert "Sphere has a key at frame 45" in conflict(shot, longer)
    shot.artist("delete_object", "Cube")
    assert "deleted" in conflict(shot, move)


def test_a_pose_that_the_rig_could_not_hold_is_an_overlap(actor, shot):
    curl = {"pelvis": [0, -25, 0], "left_hand": [0, -25, 0], "right_hand": [0, -25, 0]}
    crouch = actor.ok(OFFSET, frames=[10], offsets=curl)
    actor.ok(OFFSET, frames=[10], offsets={"left_foot": [50, 0, 0]})
    conflict(shot, crouch)


def test_a_shortened_clip_takes_its_bounds_along_and_a_lock_is_respected(shot):
    bounds = "app.current_scene().animation_boundary().last_frame"
    longer = shot.ok("extend_timeline", last_frame=50)
    shot.artist("set_frame", 48)
    shot.artist("lock_track", "Cube")
    shot.refused("LOCKED_TRACK", "undo_edit", edit=longer["request_id"])
    shot.artist("lock_track", "Cube", False)
    assert (undo(shot, longer)["frame_count"], shot.cascadeur.artist(bounds)) == (31, 30)
    assert shot.ok("get_transform", object="Cube")["frame"] == 30


def test_an_undo_that_fails_is_rolled_back_and_can_be_tried_again(actor, shot):
    shot.cascadeur.artist("start = sim.checkpoint()")
    edit = actor.ok(OFFSET, frames=[10, 15], offsets=UP)
    shot.mark()
    shot.cascadeur.artist("sim.fail_native_call(2, 'set_data_value')")
    error = shot.call("undo_edit", edit=edit["request_id"]).error
    assert (error["code"], error["execution_state"]) == ("UNDO_FAILED", "rolled_back")
    assert shot.changes() == {}
    undo(shot, edit)
    assert shot.cascadeur.artist("sim.changes_since(start)") == {}


def test_a_damaged_record_stops_no_other_call(cascadeur, shot):
    def move(name):
        return shot.ok("set_transform", object=name, frame=0, position=[1, 2, 3])

    shot.mark()
    earlier, damaged, later = map(move, ("Cube", "prop_root", "Sphere"))
    [chapter] = (cascadeur.studio.home / "journals" / shot.scene_id).glob("*.chapter")
    content = bytearray(chapter.read_bytes())
    start = content.index(damaged["snapshot_id"].encode()) + 120
    content[start : start + 20] = b""
    chapter.write_bytes(content)
    newest = Actor(shot).ok(OFFSET, frames=[10], offsets=UP)
    shot.refused("UNDO_EXPIRED", "undo_edit", edit=damaged["request_id"])
    for edit in (earlier, later, newest):
        undo(shot, edit)
    assert shot.changes()["objects"].keys() == {"prop_root", "prop_mid", "prop_tip"}


@pytest.mark.slow
def test_the_oldest_records_go_at_the_limit(own_cascadeur):
    app = own_cascadeur()
    shot = app.shot(characters=0)
    journal = "__import__('sys').modules['motion_broker_host.recording.journal']"
    app.artist(f"{journal}.MOST_BYTES = 50_000")
    edits = [shot.ok("set_transform", object="Cube", frame=0, position=[n] * 3) for n in range(300)]
    chapters = (app.studio.home / "journals" / shot.scene_id).glob("*.chapter")
    assert sum(chapter.stat().st_size for chapter in chapters) < 100_000
    shot.refused("UNDO_EXPIRED", "undo_edit", edit=edits[0]["request_id"])
    for edit in reversed(edits[-40:]):
        undo(shot, edit)
    assert shot.artist("value", "Cube", 0) == [259] * 3
