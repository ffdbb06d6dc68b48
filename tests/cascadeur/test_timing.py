"""The operations of cascadeur_edit on time: retime, trim, loop, repeat and keys."""

import numpy as np
import pytest

from tests.cascadeur.actor import BEZIER, FIXED, LINEAR, STEP
from tests.cascadeur.animator import Animator, apart, op, pose, steps
from tests.sampling import sampled

KEYS = [0, 10, 20, 30]


@pytest.fixture
def actor(shot):
    return Animator(shot)


@pytest.fixture
def walker(cascadeur):
    actor = Animator(cascadeur.shot(frames=1, props=False))
    actor.edit(*steps())
    return actor


RETIMED = [
    ({"scale": 2}, [0, 20, 40, 60]),
    ({"scale": 0.45}, [0, 5, 9, 14]),
    ({"start": 10, "end": 20, "scale": 1.5}, [0, 10, 25, 35]),
    ({"by": 7}, [7, 17, 27, 37]),
    ({"start": 10, "end": 20, "by": -4}, [0, 6, 16, 30]),
    ({"start": 10, "end": 20, "by": 12}, [0, 22, 32, 42]),
]


@pytest.mark.parametrize(("fields", "moved"), sampled(RETIMED, RETIMED[2:3]))
def test_keys_move_with_their_poses_modes_and_flags(actor, shot, fields, moved):
    shot.artist("set_interpolation", "Hand_R", "STEP", [10])
    shot.artist("set_value", "Center of Mass", 20, "priority_frame", True)
    before, fingers = actor.points(KEYS), actor.fingers(20)
    actor.edit(op("retime", **fields))
    assert apart(actor.points(moved), before) < 0.01 and actor.fingers(moved[2]) == fingers
    modes = actor.modes("Hand_R")
    assert list(modes) == sorted({0, *moved})
    assert [modes[frame] for frame in moved] == [BEZIER, STEP, BEZIER, STEP]
    assert shot.artist("value", "Center of Mass", moved[2], "priority_frame") == [1]


@pytest.mark.slow
def test_scaling_keeps_the_in_betweens_and_baked_motion(actor, shot):
    shot.artist("set_interpolation", "Hand_L", "FIXED")
    before = actor.points(range(31))
    actor.edit(op("retime", scale=3))
    assert apart(actor.points(range(0, 91, 3)), before) < 0.02
    assert actor.modes("Hand_L") == {0: FIXED, 30: FIXED, 60: FIXED, 90: STEP}
    hand = actor.poses(range(91))["left_hand"]["center"]
    assert apart(hand[1::3], hand[:-1:3] * 2 / 3 + hand[3::3] / 3) < 0.02


@pytest.mark.slow
def test_keys_that_fall_together_are_counted_and_the_clip_shrinks(cascadeur):
    actor = Animator(cascadeur.shot(props=False))
    ends = actor.points([0, 30])
    done = actor.edit(op("retime", scale=0.07))
    assert done["frame_count"] == 3 and done["ops"][0]["keys_merged"] == 13
    assert apart(actor.points([0, 2]), ends) < 0.01


@pytest.mark.parametrize("everything", sampled([False, True], [True]))
def test_trim_keeps_a_range_from_frame_0_and_cuts_props_only_if_asked(actor, shot, everything):
    shot.artist("set_interpolation", "Hand_L", "FIXED")
    before, cube = actor.points([5, 10, 20, 24]), shot.artist("value", "Cube", 24)
    done = actor.edit(op("trim", start=5, end=24, all=everything))
    assert apart(actor.points([0, 5, 15, 19]), before) < 0.01
    assert actor.modes("Hand_L") == {0: FIXED, 5: FIXED, 15: FIXED, 19: STEP}
    assert done["frame_count"] == (20 if everything else 31) and shot.tab["last_frame"] == 19
    assert list(shot.modes("Cube")) == [0, 19 if everything else 30]
    assert apart(shot.artist("value", "Cube", 19 if everything else 24), cube) < 1e-3


@pytest.mark.slow
def test_a_loop_on_the_spot_ends_as_it_begins_on_planted_feet(actor):
    before = actor.poses(range(31))
    [done] = actor.edit(op("loop", end=25))["ops"]
    after = actor.poses(range(31))
    assert done["seam_cm"][0] > 3 and done["seam_cm"][1] <= 0.01 and done["travel_cm"] == 0
    assert apart(*actor.points([0, 25])) < 0.01
    assert apart(after["head"]["center"][[0, 30]], before["head"]["center"][[0, 30]]) < 0.01
    assert apart(after["left_foot"]["toe"], before["left_foot"]["toe"]) < 0.02
    first, last = actor.fingers(0)["left"], actor.fingers(25)["left"]
    assert apart([*first.values()], [*last.values()]) < 1e-4


@pytest.mark.rigs
def test_a_walk_is_closed_while_its_feet_swing_and_repeats_with_its_travel(walker):
    walker.edit(pose(24, right_foot={"by": [3, 0, 4]}, left_hand={"by": [-9, -9, 0]}))
    planted = walker.poses([0, 12])["right_foot"]["toe"]
    closed, repeated = walker.edit(op("loop"), op("repeat", times=3))["ops"]
    assert closed["seam_cm"][0] > 8 and repeated["seam_cm"] <= 0.01 and repeated["end"] == 72
    assert apart(walker.poses([0, 12])["right_foot"]["toe"], planted) < 0.01
    cycle = walker.points(range(0, 25, 3))
    assert apart(walker.points(range(48, 73, 3)), cycle + np.array([0, 0, 100])) < 0.02


@pytest.mark.slow
def test_loop_finds_the_cycle_in_a_walk_that_stands_before_and_after(walker):
    walker.edit(op("repeat", times=3), op("retime", by=15), pose(110, from_frame=87))
    [found] = walker.edit(op("loop", find=True))["ops"]
    assert np.diff(found["found"]) == found["end"] == 24
    assert found["travel_cm"] == pytest.approx(50, abs=0.5)


@pytest.mark.slow
def test_a_loop_whose_ends_are_out_of_step_keeps_the_feet_above_the_floor(walker):
    walker.edit(op("repeat", times=2), op("keys", action="add", frames=[*range(49)]))
    before = walker.points(range(6, 49))
    walker.edit(op("loop", start=6))
    after = walker.points(range(6, 49))
    assert after[..., 1].min() > before[..., 1].min() - 0.01
    assert np.ptp(after[-1] - after[0], axis=0).max() < 0.02


@pytest.mark.slow
def test_a_key_after_a_trimmed_end_can_hold_it(actor):
    actor.edit(op("trim", end=15), op("keys", action="add", frames=[18], interpolation="STEP"))
    assert actor.modes("Head") == {0: BEZIER, 10: BEZIER, 15: STEP, 18: STEP}


@pytest.mark.slow
def test_the_bounds_follow_what_is_done_after_a_trim(actor, shot):
    actor.edit(op("trim", end=10), op("repeat", times=2))
    assert shot.tab["last_frame"] == 20


@pytest.mark.slow
def test_a_turning_cycle_goes_round_and_later_motion_goes_along(walker):
    walker.edit(pose(24, body={"turn": [0, 90, 0]}), pose(30, head={"turn": [20, 0, 0]}))
    first, later = walker.points([0, 30])
    walker.edit(op("repeat", end=24, times=5))
    assert apart(walker.points([96]), first) < 0.05 and apart(walker.points([126]), later) < 0.05


@pytest.mark.slow
def test_a_baked_loop_leaves_at_the_speed_at_which_it_comes_in(actor, shot):
    for track in ("Pelvis", "Torso", "Arm_L", "Hand_L"):
        shot.artist("set_interpolation", track, "FIXED")
    actor.edit(op("loop"))
    hand = actor.poses([0, 1, 29, 30])["left_hand"]["center"]
    assert apart(hand[1] - hand[0], hand[3] - hand[2]) < 0.02


def test_keys_are_edited_by_role_and_by_track(actor, shot):
    before = actor.points([5])
    added = op("keys", action="add", frames=[5], only=["left_hand"], tracks=["Cube"])
    stepped = op("keys", action="change", end=10, only=["left_hand"], interpolation="LINEAR")
    done = actor.edit(added, stepped, op("keys", action="delete", start=15, end=25))
    assert [own["keys_changed"] for own in done["ops"]] == [2, 3, 13]
    assert actor.modes("Hand_L") == {0: LINEAR, 5: LINEAR, 10: LINEAR, 30: STEP}
    assert list(actor.modes("Head")) == [0, 10, 30] and list(shot.modes("Cube")) == [0, 5, 30]
    assert apart(actor.points([5]), before) < 0.5


REFUSED = [
    ("KEY_COLLISION", op("retime", start=20, by=-10), "9 frames earlier at most"),
    ("FRAME_OUT_OF_RANGE", op("repeat", times=20_000), "20000"),
    ("FRAME_OUT_OF_RANGE", op("trim", end=31), "ends at frame 30"),
    ("FRAME_OUT_OF_RANGE", op("loop", start=29), "too few"),
    ("KEY_REQUIRED", op("keys", action="delete", frames=[5]), "nearest"),
    ("NO_TRACK", op("keys", action="add", frames=[5], tracks=["Tail"]), "Pelvis"),
    ("INVALID_PARAMS", op("retime", by=1, scale=2), "either"),
    ("INVALID_PARAMS", op("trim", start=9, end=3), "before"),
    ("INVALID_PARAMS", op("trim", frame=3), "takes no `frame`"),
    ("INVALID_PARAMS", op("repeat"), "needs `times`"),
    ("INVALID_PARAMS", op("keys", action="delete", frames=[0]), "frame 0"),
]


def test_a_refusal_says_why(actor):
    for code, operation, said in REFUSED:
        assert said in actor.turned_down(code, operation), operation


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "lever"),
    [
        ("LOCKED_TRACK", ("lock_track", "Head", True)),
        ("UNSAFE_TRACK", ("move_to_track", "Cube", "Head")),
        ("UNSUPPORTED_AI_INTERPOLATION", ("set_interpolation", "Head", "AI", [10])),
    ],
)
def test_a_track_whose_keys_may_not_move_refuses(actor, shot, code, lever):
    shot.artist(*lever)
    assert "Head" in actor.turned_down(code, op("retime", scale=2))


@pytest.mark.slow
def test_hand_set_tangents_are_neither_moved_nor_dropped(actor, shot):
    shot.artist("set_sections", "Head", [20], tangents=1)
    for operation in (op("retime", scale=2), op("trim", end=15)):
        actor.turned_down("UNSUPPORTED_CUSTOM_TANGENTS", operation)


@pytest.mark.slow
def test_a_rig_with_no_roles_is_retimed_and_trimmed(cascadeur):
    actor = Animator(cascadeur.shot(rig="snake", props=False))
    actor.shot.artist("set_interpolation", "Body", "FIXED")
    assert actor.edit(op("retime", scale=1.5), op("trim", start=5))["frame_count"] == 41
