"""Rollback, the recovery gate, and every write under each of the simulator's switches."""

import pytest

from motion_simulators.cascadeur.switches import CHOICES
from tests.cascadeur.actor import CURLED, OFFSET, PRESERVING, UP, Actor, retimed, shifted
from tests.cascadeur.sabotage import fail_after_commit
from tests.sampling import sampled

pytestmark = pytest.mark.rigs

FAR = {"right_hand": [0, 300, 0]}
AT_LAUNCH = ("file_watcher", "first_idle", "user_events")
SWITCHED = [
    (name, value)
    for name, values in CHOICES.items()
    for value in values[1:]
    if name not in (*AT_LAUNCH, "side_effects")  # That one has tests of its own.
]
# These change how an edit of a character is made, checked or taken back.
QUICK = [
    ("abort", "keeps_values"),
    ("change_section", "first_only"),
    ("solve_last_frame", "no"),
    ("fk_points", "ignored"),
    ("connections", "gap"),
    ("history", "vanishes"),
]


def gate(cascadeur, shot):
    """An edit fails after commit, Undo is gone, and the edit that would mend it fails too."""
    cascadeur.switch("history", "vanishes")
    later = "from PySide6.QtCore import QTimer; "
    later += "studio().transact = lambda *_: False; "
    later += "QTimer.singleShot(0, lambda: vars(studio()).pop('transact'))"
    fail_after_commit(cascadeur, later)
    error = Actor(shot).call(OFFSET, frames=[15], offsets=UP).error
    assert (error["execution_state"], error["rollback_verified"]) == ("recovery_required", False)
    cascadeur.switch("history", "kept")
    return error["recovery_snapshot_id"]


@pytest.mark.parametrize(("name", "value"), sampled(SWITCHED, QUICK))
def test_writes_hold_under_each_switch_with_an_artist_at_work(cascadeur, tmp_path, name, value):
    cascadeur.switch(name, value)
    actor = Actor(shot := cascadeur.shot())
    if name == "connections":  # From here on the gap is part of the scene.
        for frame in range(0, 31, 10):
            shot.artist("edit", "hand_MainPoint_l", frame, [0, 0, 0])
    shot.mark()

    def step(tool, **arguments):
        shot.artist("edit", "Cube", 0)
        shot.artist("set_frame", len(steps) + 1)
        steps.append(result := actor.ok(tool, **arguments))
        return result

    steps = []
    saved = step("save_pose_snapshot")
    step("save_pose_snapshot", path=(path := str(tmp_path / "pose.json")), frame=20)
    hand = shifted(actor.pose(30)["right_hand"], [0, 3, 0])
    step("set_pose_sequence", poses=[{"frame": f, "pose": {"right_hand": hand}} for f in (5, 30)])
    assert shot.artist("value", "hand_r", 30) == pytest.approx(hand["center"], abs=1e-3)
    step(OFFSET, frames=[15, 25], offsets=UP | {"head": [0, 0, 0.5]}, interpolation="LINEAR")
    assert [actor.modes("Hand_R")[frame] for frame in (5, 15, 20, 25)] == [0, 2, 0, 2]
    if name != "cycles_viewer":  # Keeping curves needs the one query that this switch forbids.
        step(PRESERVING, frames=[0, 20], offsets=UP)
    step("set_hand_pose_sequence", poses=[{"frame": 30, "hands": {"left": {"ring1": CURLED}}}])
    step("restore_pose_snapshot", path=path)
    pairs = [(f, f) for f in (0, 5, 10)] + [(15, 13), (20, 21), (25, 27), (30, 30)]
    step("retime_character_motion", keys=retimed(*pairs))

    cube = shot.artist("value", "Cube", 0)
    assert actor.call(OFFSET, frames=[8], offsets=FAR).state == "rolled_back"
    fail_after_commit(cascadeur)
    assert actor.call(OFFSET, frames=[8], offsets=UP).state == "rolled_back"
    actor.restore(saved)
    assert shot.artist("value", "Cube", 0) == cube
    changes = shot.changes()
    assert (list(changes), list(changes["objects"])) == (["objects"], ["Cube"])


@pytest.mark.parametrize("offsets", [FAR, {"pelvis": [0, 60, 0]}])
def test_a_pose_out_of_reach_rolls_back_and_names_its_cause(shot, offsets):
    shot.artist("edit")
    before = shot.artist("dump")
    error = Actor(shot).call(OFFSET, frames=[10, 15], offsets=offsets).error
    assert (error["code"], error["cause"]) == ("CHARACTER_POSE_FAILED", "RIG_TARGET_MISMATCH")
    assert (error["execution_state"], error["rollback_verified"]) == ("rolled_back", True)
    assert "RIG_TARGET_MISMATCH" in error["message"] and "Point" in error["message"]
    assert (shot.artist("dump"), shot.artist("history")) == (before, ["Artist's edit"])


def test_a_rig_that_comes_apart_rolls_back(cascadeur, shot):
    shot.mark()
    cascadeur.switch("connections", "gap")
    error = Actor(shot).call(PRESERVING, frames=[10], offsets=UP).error
    assert (error["cause"], error["execution_state"]) == ("RIG_CONNECTION_ERROR", "rolled_back")
    assert shot.changes() == {}


def test_undo_in_a_background_tab_leaves_the_front_tab_and_short_bounds_alone(cascadeur):
    back = cascadeur.shot(frames=61)
    cascadeur.artist("app.current_scene().animation_boundary().last_visible_frame = 20")
    back.artist("edit")
    front = cascadeur.shot()
    front.artist("edit")
    tabs, dump = cascadeur.artist("sim.tabs()"), front.artist("dump")
    back.mark()
    fail_after_commit(cascadeur)
    assert Actor(back).call(OFFSET, frames=[45], offsets=UP).state == "rolled_back"
    assert "'Undo' of command 'motion-broker" in cascadeur.artist("sim.log()")[-1]
    assert (back.changes(), back.artist("history")) == ({}, ["Artist's edit"])
    assert (front.artist("dump"), front.artist("history")) == (dump, ["Artist's edit"])
    assert cascadeur.artist("sim.tabs()") == tabs


def test_whichever_native_call_fails_the_outcome_is_true(cascadeur, shot):
    actor, states = Actor(shot), set()
    before = cascadeur.simulator.native_calls()
    actor.restore(actor.ok(OFFSET, frames=[15], offsets=UP))
    calls = (cascadeur.simulator.native_calls() - before) // 2
    for nth in range(100, calls, calls // 12):
        shot.mark()
        cascadeur.artist(f"sim.fail_native_call({nth})")
        result = actor.call(OFFSET, frames=[15], offsets={"right_hand": [0, 0.1, 0]})
        cascadeur.artist("sim.fail_native_call(0)")
        assert bool(shot.changes()) == (result.state == "completed"), result.text
        states.add(result.state)
    assert {"not_started", "rolled_back"} <= states <= {"not_started", "rolled_back", "completed"}


def test_an_unverified_rollback_gates_that_scene_until_it_is_restored(cascadeur, shot):
    actor, other = Actor(shot), Actor(cascadeur.shot())
    shot.mark()
    snapshot_id = gate(cascadeur, shot)
    assert snapshot_id in actor.refused("RECOVERY_REQUIRED", OFFSET, frames=[0], offsets=UP)
    shot.refused("RECOVERY_REQUIRED", "set_keyframe", object="Cube", frame=3)
    status = shot.ok("get_recovery_status")
    assert (status["status"], status["writes_blocked"]) == ("RECOVERY_REQUIRED", True)
    other.ok(OFFSET, frames=[0], offsets=UP)

    shot.ok("restore_pose_snapshot", snapshot_id=snapshot_id)
    assert shot.changes() == {}
    assert shot.ok("get_recovery_status")["status"] == "NO_PERSISTENT_RECOVERY_LOCK"
    actor.ok(OFFSET, frames=[0], offsets=UP)


def test_the_gate_outlasts_a_restart_and_has_three_ways_out(own_cascadeur, tmp_path):
    first = own_cascadeur()
    shot = first.shot()
    good, *damaged = (tmp_path / f"{name}.casc" for name in ("good", "a", "b", "c"))
    shot.ok("save_scene_copy", destination=str(good))
    snapshot_id = gate(first, shot)
    for path in damaged:
        shot.ok("save_scene_copy", destination=str(path))
    first.simulator.kill()
    again = own_cascadeur()

    def reopen(path):
        return type(shot)(again, again.artist(f"sim.open_tab({str(path)!r})"))

    def takes_edits(opened):
        return not Actor(opened).call(OFFSET, frames=[0], offsets=UP).is_error

    restored, accepted, unreadable = map(reopen, damaged)
    assert not takes_edits(restored) and not takes_edits(accepted)
    restored.ok("restore_pose_snapshot", snapshot_id=snapshot_id)
    assert 15 not in Actor(restored).modes("Hand_R") and takes_edits(restored)
    assert accepted.ok("accept_scene_state")["gate_lifted"] and takes_edits(accepted)
    earlier = reopen(good)
    assert earlier.ok("get_recovery_status")["status"] == "VERIFIED_CHECKPOINT_READY"
    assert takes_edits(earlier)

    [record] = (again.studio.home / "recovery").iterdir()
    record.write_text("{")
    assert unreadable.ok("get_recovery_status")["status"] == "INVALID_RECOVERY_RECORD"
    assert not takes_edits(unreadable)
    unreadable.ok("accept_scene_state")
    assert takes_edits(unreadable) and not record.exists()
