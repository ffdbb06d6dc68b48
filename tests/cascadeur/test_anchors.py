"""Hands and feet stay where they are while the body moves."""

import math
from itertools import cycle, product

import pytest

from tests.cascadeur.actor import OFFSET, PRESERVING, Actor, shifted
from tests.sampling import sampled

pytestmark = pytest.mark.rigs

DOWN = [0, -10, 0]
ENDS = ("foot_l", "foot_r", "hand_l", "hand_r")
RIGS = ["cascy", "quinn", "manny"]
WAYS = [(OFFSET, 10), (OFFSET, 15), (PRESERVING, 10), ("set_semantic_pose", 15)]
WAYS += [("set_pose_sequence", 30), ("set_character_pose", 10)]


def crouch(actor, tool, frame):
    if tool in (OFFSET, PRESERVING):
        return actor.ok(tool, frames=[frame], offsets={"pelvis": DOWN})
    if tool == "set_character_pose":  # It takes every Point, so let an offset work them out.
        trial = actor.ok(OFFSET, frames=[frame], offsets={"pelvis": DOWN})
        points = actor.ok("get_character_pose", frame=frame)["pose"]
        actor.restore(trial)
        return actor.ok(tool, frame=frame, pose=points)
    pose = actor.pose(frame)
    entry = {"frame": frame, "pose": {"pelvis": shifted(pose["pelvis"], DOWN)}}
    return actor.ok(tool, **(entry if tool == "set_semantic_pose" else {"poses": [entry]}))


@pytest.mark.parametrize(("way", "rig"), sampled(product(WAYS, RIGS), zip(WAYS[:5], cycle(RIGS))))
def test_a_lowered_pelvis_is_a_crouch_on_planted_feet(cascadeur, way, rig):
    actor, (tool, frame) = Actor(shot := cascadeur.shot(rig=rig)), way
    before = {name: shot.artist("value", name, frame) for name in ("pelvis", *ENDS)}
    feet = actor.sections()["Foot_L"]
    crouch(actor, tool, frame)
    assert shot.artist("value", "pelvis", frame)[1] == pytest.approx(
        before["pelvis"][1] - 10, abs=0.05
    )
    assert max(math.dist(shot.artist("value", name, frame), before[name]) for name in ENDS) <= 0.4
    assert actor.sections()["Foot_L"] == feet


@pytest.mark.parametrize(("tool", "state"), [(OFFSET, "locked"), (PRESERVING, "baked")])
def test_feet_that_may_not_change_do_not_even_drift(actor, shot, tool, state):
    for track in ("Foot_L", "Foot_R"):
        if state == "locked":
            shot.artist("lock_track", track)
        else:
            shot.artist("set_interpolation", track, "FIXED")
    shot.mark()
    crouch(actor, tool, 10)
    assert not [name for name in shot.changes()["objects"] if "foot_" in name and "Point" in name]


def test_a_hand_on_an_fk_interval_gets_the_key_that_holds_it(actor, shot):
    for track in ("Arm_L", "Hand_L"):
        shot.artist("set_sections", track, key_ik_fk=1, interval_ik_fk=1)
    hand = shot.artist("value", "hand_l", 15)
    crouch(actor, OFFSET, 15)
    assert math.dist(shot.artist("value", "hand_l", 15), hand) <= 0.5


def test_feet_that_would_leave_the_floor_by_a_centimetre_or_two_roll_back(actor, shot):
    foot, lifts = shot.artist("value", "foot_l", 0), []
    for rise in range(1, 13):
        result = actor.call(OFFSET, frames=[0], offsets={"pelvis": [0, rise, 0]})
        lifts.append(result.state)
        assert math.dist(shot.artist("value", "foot_l", 0), foot) <= 0.5
        if not result.is_error:
            actor.restore(result.data)
    assert (lifts[0], lifts[-1]) == ("completed", "rolled_back")
    assert "_foot" in result.text and "dragged" in result.text


def test_notes_name_the_keys_that_the_solver_moved(actor):
    [note] = actor.ok(PRESERVING, frames=[10], offsets={"right_hand": [0, 3, 0]})["notes"]
    assert note.startswith("The solver also moved keys of Arm_R (") and "Hand" not in note
