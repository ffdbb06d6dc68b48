"""The `clean` operation, and the findings that it is there to remove."""

import numpy as np
import pytest

from bench.harness.captures import Walk
from tests.cascadeur.animator import Animator, op, pose
from tests.cascadeur.joint_names import MAPS
from tests.cascadeur.motion_measures import Motion, imported
from tests.sampling import sampled

FLAWED = Walk(slide_cm=5, uneven_cm=2, noise_degrees=0.3)
NOTHING = {"pin_feet": False, "ground": False, "smooth": False}


def performer(cascadeur, folder, walk, **content):
    shot = cascadeur.shot(props=False, **content)
    imported(shot, folder, walk)
    return Animator(shot)


def found(actor, **arguments):
    findings = actor.ok("inspect_character_motion", findings_only=True, **arguments)["findings"]
    return {kind: findings[kind] for kind, count in findings["counts"].items() if count}


def require_clean(before, after, keys_gone):
    assert after.slide_in_plants() <= 0.5
    assert after.slide_found_afresh() <= 3
    assert after.slide_below(2) <= 3
    assert after.sunk() <= 0.3
    assert after.distance_to(before) <= 12
    assert after.knee_acceleration() <= max(2 * before.knee_acceleration(), 6)
    assert after.keys <= (1 - keys_gone) * before.keys


@pytest.mark.parametrize("rig", sampled(["quinn", "cascy", "mixamo"], ["quinn"]))
def test_a_flawed_walk_is_cleaned_to_the_tolerances(cascadeur, tmp_path, rig):
    actor = performer(cascadeur, tmp_path, FLAWED, rig=rig)
    before = Motion(cascadeur)
    assert before.slide_found_afresh() > 4 and before.sunk() > 1
    assert found(actor).keys() == {"foot_sliding", "ground_penetration", "jitter"}
    actor.shot.mark()
    [figures] = actor.edit(op("clean", reduce_cm=1))["ops"]
    after = Motion(cascadeur)
    require_clean(before, after, 0.65)
    assert found(actor) == {}
    for said, motion in ((figures["before"], before), (figures["after"], after)):
        assert said["keys"] == motion.keys
        assert said["knee_cm"] == pytest.approx(motion.knee_acceleration(), abs=0.01)
        assert said["sunk_cm"] == pytest.approx(motion.sunk(), abs=0.01)
    assert figures["before"]["slide_cm"] > 4 and figures["after"]["slide_cm"] < 0.5
    assert figures["most_moved_cm"] == pytest.approx(after.distance_to(before), abs=0.01)
    actor.shot.ok("undo_edit")
    assert actor.shot.changes() == {}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "keys_gone", "rig"),
    [
        ("cmu_12_01_walk.bvh", 0.65, "quinn"),
        ("Male1_B15_WalkTurnAround.bvh", 0.65, "quinn"),
        ("Male1_C20_Run2Jump2Walk.bvh", 0.3, "quinn"),
        ("10_03.bvh", 0.3, "quinn"),
        ("10_03.bvh", 0.3, "cascy"),
        ("jumping.bvh", 0.3, "quinn"),
    ],
)
def test_real_captures_are_cleaned_to_the_tolerances(cascadeur, oracle, name, keys_gone, rig):
    shot = cascadeur.shot(rig=rig)
    shot.ok("cascadeur_import", path=str(oracle(name).resolve()), timeout_s=600)
    before = Motion(cascadeur)
    [figures] = Animator(shot).edit(op("clean", reduce_cm=1))["ops"]
    after = Motion(cascadeur)
    print(
        f"\n{name} on {rig}: slide {after.slide_in_plants():.2f} in plants,",
        f"{before.slide_found_afresh():.1f} to {after.slide_found_afresh():.1f} found afresh,",
        f"{before.slide_below(2):.1f} to {after.slide_below(2):.1f} below 2 cm;",
        f"sunk {before.sunk():.1f} to {after.sunk():.2f}; moved {after.distance_to(before):.1f};",
        f"knee {before.knee_acceleration():.1f} to {after.knee_acceleration():.1f};",
        f"keys {before.keys} to {after.keys}",
    )
    require_clean(before, after, keys_gone)
    assert ("limits_exceeded" in figures) == (figures["after"]["slide_cm"] > 0.5)


@pytest.mark.slow
def test_a_limit_that_the_ground_rules_out_is_named_and_the_body_rises_whole(cascadeur, tmp_path):
    actor = performer(cascadeur, tmp_path, Walk(seconds=1))
    before = Motion(cascadeur)
    [figures] = actor.edit(op("clean", ground_height=20))["ops"]
    assert figures["limits_exceeded"] == {"most_moved_cm": 12} and figures["after"]["sunk_cm"] < 0.3
    assert (Motion(cascadeur)["pelvis"] - before["pelvis"])[:, 1].min() > 17


@pytest.mark.slow
def test_a_rig_with_no_toes_is_cleaned_too(cascadeur, tmp_path):
    actor = performer(cascadeur, tmp_path, FLAWED, joint_names=MAPS["bare"])
    assert "foot_sliding" in found(actor)
    actor.edit(op("clean", reduce_cm=1))
    assert found(actor) == {}


@pytest.mark.parametrize("tolerance", sampled([0.3, 0.05, 3], [0.3]))
def test_reduction_alone_keeps_every_point_within_the_tolerance(cascadeur, tmp_path, tolerance):
    actor = performer(cascadeur, tmp_path, Walk(seconds=1.5))
    before = Motion(cascadeur)
    actor.edit(op("clean", reduce_cm=tolerance, **NOTHING))
    after = Motion(cascadeur)
    assert after.distance_to(before) <= tolerance and after.keys < before.keys
    assert after.slide_in_plants() <= 0.5 and after.sunk() <= 0.3


@pytest.mark.slow
def test_each_switch_mends_its_own_flaw(cascadeur, tmp_path):
    actor = performer(cascadeur, tmp_path, Walk(seconds=1.5, slide_cm=5, noise_degrees=0.3))
    keys = Motion(cascadeur).keys
    actor.edit(op("clean", **NOTHING | {"smooth": True}))
    assert found(actor).keys() & {"jitter", "foot_sliding"} == {"foot_sliding"}
    assert "ground_penetration" in found(actor, ground_height=2)
    actor.edit(op("clean", **NOTHING | {"ground": True}, ground_height=2))
    assert found(actor, ground_height=2).keys() == {"foot_sliding"}
    actor.edit(op("clean", **NOTHING | {"pin_feet": True}, ground_height=2))
    assert found(actor, ground_height=2) == {} and Motion(cascadeur).keys == keys


@pytest.mark.slow
def test_a_range_is_cleaned_and_the_rest_stays(cascadeur, tmp_path):
    actor = performer(cascadeur, tmp_path, Walk(slide_cm=5))
    before = Motion(cascadeur)
    actor.edit(op("clean", start=14, end=46, reduce_cm=1))
    moved = np.linalg.norm(Motion(cascadeur).places - before.places, axis=-1).max(axis=1)
    assert max(*moved[:15], *moved[46:]) < 0.01 and moved.max() > 2
    assert found(actor, start_frame=18, end_frame=35) == {}


def test_a_motion_with_no_flaw_is_left_as_it_is(shot):
    shot.mark()
    Animator(shot).edit(op("clean"))
    assert shot.changes() == {}


@pytest.mark.slow
def test_a_keyed_foot_that_is_dragged_is_pinned_and_a_slow_step_is_not(cascadeur):
    def cleaned(*ops):
        actor = Animator(cascadeur.shot(frames=61))
        actor.edit(*ops, op("keys", action="change", interpolation="LINEAR"))
        before = Motion(cascadeur), found(actor)
        actor.edit(op("clean"))
        assert found(actor) == {}
        return *before, Motion(cascadeur)

    ahead = [pose(frame, left_foot={"by": [0, 0, 14]}) for frame in (40, 50, 60)]
    _, findings, after = cleaned(*ahead)
    assert [(s["start_frame"], s["end_frame"]) for s in findings["foot_sliding"]] == [(30, 40)]
    assert np.ptp(after["foot_l"], axis=0).max() < 0.3
    before, findings, after = cleaned(*ahead, pose(30, left_foot={"by": [0, 12, 7]}))
    assert findings == {} and after["foot_l"][-1] == pytest.approx(before["foot_l"][-1], abs=1)


@pytest.mark.slow
def test_a_failure_after_a_clean_takes_it_back(cascadeur, tmp_path):
    actor = performer(cascadeur, tmp_path, Walk(seconds=1, slide_cm=5))
    actor.shot.mark()
    ops = [op("clean", reduce_cm=1), pose(5, left_hand={"by": [0, 500, 0]})]
    assert actor.call("cascadeur_edit", ops=ops).error["code"] == "OUT_OF_REACH"
    assert actor.shot.changes() == {}
    assert "reduce_cm" in actor.call("cascadeur_edit", ops=[op("clean", reduce_cm=0)]).text


def test_a_seam_is_found_only_where_a_cycle_does_not_close(cascadeur, tmp_path):
    actor = performer(cascadeur, tmp_path, Walk(seconds=1.5))
    assert found(actor, end_frame=36, loop=True) == found(actor) == {}
    [seam] = found(actor, loop=True)["loop_seam"]
    assert (seam["start_frame"], seam["end_frame"]) == (0, 45) and seam["distance"] > 10
    reply = actor.call("inspect_character_motion", findings_only=True)
    assert len(reply.text) < 1000 and "frames" not in reply.data


def test_a_knee_that_bends_backwards_is_found(actor):
    points = actor.pose(10)
    hip, ankle = np.array(points["pelvis"]["left_hip"]), np.array(points["left_foot"]["center"])
    line, knee = (ankle - hip) / np.linalg.norm(ankle - hip), points["left_knee"]
    out = knee["center"] - hip - line * ((knee["center"] - hip) @ line)
    behind = {slot: (at - 2 * out).tolist() for slot, at in knee.items()}
    actor.ok("set_semantic_pose", frame=10, pose={"left_knee": behind})
    [bent] = found(actor)["bent_backwards"]
    assert bent["role"] == "left_knee" and bent["start_frame"] <= 10 <= bent["end_frame"]
    assert bent["degrees"] > 40
