"""The `copy` and `attach` operations of cascadeur_edit."""

import numpy as np
import pytest

from tests.cascadeur.actor import BEZIER, FIXED, STEP
from tests.cascadeur.animator import Animator, apart, copy, op, pose, steps
from tests.sampling import sampled

WAVE = {"right_hand": {"by": [-10, 50, 10]}, "hands": {"right": 1}}


@pytest.fixture
def actor(shot):
    return Animator(shot)


def around_pelvis(actor, frame):
    """Each role's centre as left, up and ahead of the place beneath the pelvis."""
    centres, ahead = actor.centres(frame), actor.facing(frame)
    axes = np.array([np.cross([0, 1, 0], ahead), [0, 1, 0], ahead])
    return {role: axes @ (at - centres["pelvis"] * [1, 0, 1]) for role, at in centres.items()}


def test_a_pose_goes_to_where_the_other_character_stands(cascadeur):
    shot = cascadeur.shot(characters=2)
    shot.artist("stand", (300, 0, 80), 70, 1)
    one, other = Animator(shot), Animator(shot, 1)
    one.edit(pose(10, **WAVE))
    stood, facing = other.centres(15)["left_foot"], other.facing(15)
    other.edit(copy(10, 15, source={"character_id": one.id}))
    assert apart(other.centres(15)["left_foot"][::2], stood[::2]) < 0.01
    assert apart(other.facing(15), facing) < 1e-3 and other.fingers(15) == one.fingers(10)
    assert apart([*around_pelvis(other, 15).values()], [*around_pelvis(one, 10).values()]) < 0.02


@pytest.mark.parametrize("rig", sampled(["cascy", "quinn", "manny", "mixamo"], ["quinn"]))
def test_a_mirrored_pose_stays_in_place_and_mirrors_back(cascadeur, rig):
    actor = Animator(cascadeur.shot(rig=rig))
    actor.shot.artist("stand", (123, 0, 40), 35)
    actor.edit(pose(10, **WAVE))
    points, fingers, before = actor.points([10]), actor.fingers(10), around_pelvis(actor, 10)
    actor.edit(pose(20, hands={"left": 1}), copy(10, 10, mirror=True))
    after = around_pelvis(actor, 10)
    assert apart(after["left_hand"], before["right_hand"] * [-1, 1, 1]) < 0.02
    fist = [*actor.fingers(20)["left"].values()]
    assert apart([*actor.fingers(10)["left"].values()], fist) < 1e-3
    actor.edit(copy(10, 10, mirror=True))
    assert apart(actor.points([10]), points) < 0.02
    assert apart(*([*own["right"].values()] for own in (actor.fingers(10), fingers))) < 1e-4


@pytest.mark.slow
def test_a_mirrored_range_swaps_the_sides_with_their_modes(actor, shot):
    shot.artist("set_interpolation", "Hand_R", "FIXED", [0])
    shot.artist("set_value", "toe_MainPoint_r", 10, "fulcrum_state", 1)
    heights = actor.poses(range(11))["right_hand"]["center"][:, 1]
    assert actor.edit(copy(0, 40, end=20, mirror=True))["frame_count"] == 61
    assert abs(actor.poses(range(40, 51))["left_hand"]["center"][:, 1] - heights).max() < 0.01
    assert [actor.modes("Hand_L")[frame] for frame in (40, 50, 60)] == [FIXED, BEZIER, STEP]
    assert shot.artist("value", "toe_MainPoint_l", 50, "fulcrum_state") == [1]


@pytest.mark.slow
def test_an_overlapping_copy_reads_before_it_writes(actor):
    before = actor.points([0, 10, 20])
    actor.edit(copy(0, 10, end=20))
    assert apart(actor.points([10, 20, 30]), before) < 0.01


@pytest.mark.slow
def test_only_the_named_roles_are_copied(actor):
    actor.edit(pose(10, chest={"turn": [0, 30, 0]}, **WAVE))
    before, keys = actor.centres(25), actor.sections()
    actor.edit(copy(10, 25, mirror=True, only=["left_hand"]))
    after = actor.centres(25)
    assert after["left_hand"][1] == pytest.approx(actor.centres(10)["right_hand"][1], abs=2)
    assert apart(after["right_hand"], before["right_hand"]) < 0.01
    changed = {track for track, own in actor.sections().items() if own != keys[track]}
    assert changed == {"Arm_L", "Hand_L", "Fingers_L"}


@pytest.mark.slow
@pytest.mark.parametrize(("giver", "taker"), [("mixamo", "quinn"), ("manny", "cascy")])
def test_a_walk_from_another_tab_and_rig_keeps_its_feet_planted(cascadeur, giver, taker):
    source = Animator(cascadeur.shot(rig=giver, frames=1))
    source.edit(*steps(), pose(24, hands={"left": 1}))
    actor = Animator(cascadeur.shot(rig=taker, frames=1))
    actor.shot.artist("stand", (50, 0, 0), 90)
    sole = actor.pose(0)["right_foot"]["heel"][1]
    source.shot.mark()
    actor.edit(copy(0, 0, end=24, source={"scene_id": source.shot.scene_id}))
    walk = actor.poses([0, 6, 12, 24])
    heel, pelvis = walk["right_foot"]["heel"], walk["pelvis"]["center"]
    assert apart(heel[:3], heel[0]) < 0.05 and heel[0, 1] == pytest.approx(sole, abs=0.3)
    assert apart(pelvis[3] - pelvis[0], [50, 0, 0]) < 3 and not source.shot.changes()
    copied = actor.fingers(24)["left"]
    actor.edit(pose(24, hands={"left": 1}))
    assert apart([*copied.values()], [*actor.fingers(24)["left"].values()]) < 1e-3


@pytest.mark.slow
def test_a_source_that_is_not_there_is_refused(actor):
    assert "source.end" in actor.turned_down("FRAME_OUT_OF_RANGE", copy(10, 0, end=99))
    actor.turned_down("SCENE_MISMATCH", copy(0, 5, source={"scene_id": "0" * 32}))
    absent = {"character_id": "00000000-0000-0000-0000-000000000000"}
    actor.turned_down("CHARACTER_NOT_FOUND", copy(0, 5, source=absent))


def in_hand(actor, frames):
    """By frame, how far the Cube is from each of the right hand's Points."""
    hand = np.stack([*actor.poses(frames)["right_hand"].values()], axis=1)
    cube = np.array([actor.shot.artist("value", "Cube", frame) for frame in frames])
    return np.linalg.norm(hand - cube[:, None], axis=2)


@pytest.mark.rigs
def test_an_attached_prop_stays_in_the_hand_through_later_edits(actor, shot):
    actor.edit(op("attach", object="Cube", role="right_hand"))
    [grip] = in_hand(actor, [0])
    assert grip[0] < 6 and apart(in_hand(actor, range(0, 31, 3)), grip) < 0.05
    actor.edit(pose(15, right_hand={"by": [0, 30, 0]}), pose(40, body={"turn": [0, 40, 0]}))
    assert apart(in_hand(actor, [0, 10, 15, 20, 30, 40]), grip) < 0.05
    assert actor.edit(op("retime", scale=1.5), op("trim", start=15))["props_held"] == ["Cube"]
    assert apart(in_hand(actor, [0, 8, 15, 30, 45]), grip) < 0.05


@pytest.mark.slow
def test_a_prop_is_carried_for_a_range_and_left_where_it_is_let_go(actor, shot):
    def cube(*frames):
        return np.array([shot.artist("value", "Cube", frame) for frame in frames])

    before = cube(0, 5, 9, 10, 30)
    actor.edit(op("attach", object="Cube", role="right_hand", start=10, end=20, keep_place=True))
    assert apart(cube(0, 5, 9, 10, 30), before) < 1e-3
    assert apart(*in_hand(actor, [10, 20])) < 0.05 and apart(*cube(20, 29)) < 1e-3


@pytest.mark.slow
def test_a_prop_whose_attachment_was_undone_is_left_alone(actor, shot):
    actor.edit(op("attach", object="Cube", role="right_hand"))
    shot.ok("undo_edit")
    shot.mark()
    actor.edit(pose(10, **WAVE))
    assert "Cube" not in shot.changes()["objects"]


@pytest.mark.slow
def test_only_a_free_prop_is_attached(actor, shot):
    for name, said in (("Cone", "has a parent"), ("hand_MainPoint_l", "part of a character")):
        attach = op("attach", object=name, role="head")
        assert said in actor.turned_down("UNSUPPORTED_TRANSFORM", attach)
    shot.artist("lock_track", "Cube", True)
    actor.turned_down("LOCKED_TRACK", op("attach", object="Cube", role="head"))
