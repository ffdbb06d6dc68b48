"""AutoPosing rewrites a pose after the commit, which only a later turn shows."""

import pytest

from tests.cascadeur.actor import CURLED, OFFSET, UP, retimed
from tests.cascadeur.sabotage import after_next_commit, fail_after_commit

pytestmark = pytest.mark.rigs

RAISE = {"frames": [10], "offsets": UP}


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        (OFFSET, {"frames": [10, 15], "offsets": UP}),
        ("mirror_pose", {"frame": 15}),
        ("retime_character_motion", {"keys": retimed((0, 0), (10, 12), (20, 20), (30, 30))}),
    ],
)
def test_a_pose_that_autoposing_rewrites_is_taken_back_and_says_why(actor, shot, tool, arguments):
    saved = actor.ok("save_pose_snapshot")
    shot.artist("set_autoposing", True)
    shot.mark()
    error = actor.call(tool, **arguments).error
    assert (error["execution_state"], error["cause"]) == ("rolled_back", "AUTOPOSING_ACTIVE")
    assert "turn AutoPosing off" in error["message"]
    assert (shot.changes(), shot.tab["frame"]) == ({}, 0)
    shot.artist("set_autoposing", False)
    actor.ok(tool, **arguments)
    actor.restore(saved)
    assert shot.changes() == {}


def test_fingers_are_posed_with_autoposing_on(actor, shot):
    shot.artist("set_autoposing", True)
    actor.ok("set_hand_pose_sequence", poses=[{"frame": 5, "hands": {"left": {"ring1": CURLED}}}])


@pytest.mark.parametrize("fails_first", [False, True])
def test_a_rollback_that_autoposing_rewrites_too_is_not_called_verified(
    cascadeur, actor, shot, fails_first
):
    cascadeur.switch("history", "vanishes")
    shot.artist("set_autoposing", True)
    shot.mark()
    if fails_first:
        fail_after_commit(cascadeur)
    error = actor.call(OFFSET, **RAISE).error
    assert error["execution_state"] == "recovery_required" and "AutoPosing off" in error["message"]
    way_back = {"snapshot_id": error["recovery_snapshot_id"]}
    assert shot.call("restore_pose_snapshot", **way_back).is_error
    assert shot.ok("get_recovery_status")["writes_blocked"]
    shot.artist("set_autoposing", False)
    shot.ok("restore_pose_snapshot", **way_back)
    assert shot.changes() == {}


@pytest.mark.parametrize(
    ("name", "frame", "is_on", "state"),
    [
        ("Cube", 30, False, "completed"),
        ("hand_MainPoint_l", 20, False, "completed"),
        ("hand_MainPoint_r", 10, False, "failed"),
        ("Cube", 30, True, "failed"),
    ],
)
def test_an_artist_s_edit_between_the_two_looks_stays(
    cascadeur, actor, shot, name, frame, is_on, state
):
    shot.artist("set_autoposing", is_on)
    z = shot.artist("value", name, frame)[2]
    after_next_commit(cascadeur, f"sim.edit({name!r}, {frame}, [0, 0, -4])")
    assert actor.call(OFFSET, **RAISE).state == state
    assert shot.artist("value", name, frame)[2] == pytest.approx(z - 4, abs=0.01)
    assert shot.artist("history")[-1] == "Artist's edit"


def test_no_other_call_writes_between_the_two_looks(cascadeur, actor, shot):
    shot.artist("set_autoposing", True)
    ids = {"scene_id": shot.scene_id}
    move = {"object": "Cube", "frame": 30, "position": [1, 2, 3]}
    cascadeur.artist("sim.stall_next_commit(0.1)")
    with cascadeur.broker.together():
        first = cascadeur.broker.start(OFFSET, character_id=actor.id, **RAISE, **ids)
        second = cascadeur.broker.start("set_transform", agent="other", **move, **ids)
    assert (first.result().state, second.result().state) == ("rolled_back", "completed")
    assert shot.artist("history") == ["motion-broker: Set transform"]


@pytest.mark.parametrize(("undo", "state"), [(None, "rolled_back"), ("fails", "recovery_required")])
def test_undo_takes_back_autoposing_on_a_clamped_clip_if_it_can(
    cascadeur, actor, shot, undo, state
):
    if undo:
        cascadeur.switch("clamped_undo", undo)
    shot.artist("set_interpolation", "Hand_R", "CLAMPED_BEZIER")
    shot.artist("set_autoposing", True)
    shot.mark()
    assert actor.call(OFFSET, **RAISE).state == state
    assert (shot.changes() == {}) == (state == "rolled_back")
