"""Whole jobs with cascadeur_edit, in which the caller does no geometry."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from bench.harness.captures import Walk
from tests.cascadeur.animator import Animator, apart, copy, op, pose, steps
from tests.cascadeur.motion_measures import Motion, imported

pytestmark = [pytest.mark.slow, pytest.mark.rigs("cascy", "quinn", "mixamo", only=True)]


@pytest.fixture
def actor(cascadeur):
    return Animator(cascadeur.shot(frames=1))


def faults(actor):
    counts = actor.ok("inspect_character_motion", findings_only=True)["findings"]["counts"]
    return {kind for kind in ("ground_penetration", "bent_backwards") if counts[kind]}


def test_the_manuals_example_waves_with_each_hand_twice(actor):
    page = Path(__file__).parents[2] / "docs" / "cascadeur-animating.md"
    example = re.search(r"```json(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)[1]
    actor.edit(*json.loads(example)["ops"])
    found = actor.poses([12, 24, 48, 60])
    raised = [(found[f"{side}_hand"]["center"][:, 1] > 160).tolist() for side in ("right", "left")]
    assert raised == [[True, False] * 2, [False, True] * 2] and not faults(actor)


def test_a_walk_is_blocked_repeated_slowed_and_carries_a_prop(actor):
    carry = op("attach", object="Cube", role="left_hand")
    actor.edit(*steps(), op("loop"), op("repeat", times=2), op("retime", scale=1.5), carry)
    first, last = actor.centres(0), actor.centres(72)
    assert apart(last["pelvis"] - first["pelvis"], [0, 0, 100]) < 0.05 and not faults(actor)
    assert apart(actor.shot.artist("value", "Cube", 72), last["left_hand"]) < 6


def test_a_jump_crouches_leaves_the_floor_turns_and_lands(actor):
    actor.edit(
        pose(8, pelvis={"by": [0, -30, -10]}, chest={"turn": [25, 0, 0]}),
        pose(16, from_frame=0, body={"by": [0, 50, 40], "turn": [0, 45, 0]}),
        pose(24, from_frame=8, body={"by": [0, 0, 80], "turn": [0, 90, 0]}),
        copy(0, 32),
    )
    stood, flew, landed = (actor.centres(frame)["left_foot"][1] for frame in (0, 16, 32))
    assert (flew, landed) == pytest.approx((stood + 50, stood), abs=0.05)
    assert apart(*(actor.centres(frame)["left_foot"] for frame in (24, 32))) < 0.05
    assert actor.facing(32)[0] > 0.99 and actor.centres(32)["pelvis"][2] > 60 and not faults(actor)


def test_a_punch_is_mirrored_over_planted_feet(actor):
    punch = {"right_hand": {"at": [-10, 135, 45]}, "chest": {"turn": [0, 20, 0]}}
    actor.edit(
        pose(6, space="character", hands={"right": 1}, **punch),
        pose(12, from_frame=0),
        copy(0, 12, 12, mirror=True),
    )
    rest, right, left = (actor.centres(frame) for frame in (0, 6, 18))
    assert right["right_hand"][2] > rest["right_hand"][2] + 20
    assert apart(left["left_hand"], right["right_hand"] * [-1, 1, 1]) < 0.5
    assert apart(left["left_foot"], rest["left_foot"]) < 0.5 and not faults(actor)


def test_a_prop_is_looked_at_picked_up_and_held_up_to_the_eyes(actor):
    actor.shot.ok("set_transform", object="Cube", frame=0, position=[-25, 105, 30])
    actor.edit(
        pose(10, head={"look_at": "Cube"}, right_hand={"at": "Cube"}),
        pose(20, right_hand={"by": [5, 35, 0]}, hands={"right": 0.7}),
        pose(20, head={"look_at": "right_hand"}),
        op("attach", object="Cube", role="right_hand", start=10, keep_place=True),
    )
    lay, taken, held = (actor.shot.artist("value", "Cube", frame) for frame in (0, 10, 20))
    assert apart(lay, taken) < 0.01 and apart(held, actor.centres(20)["right_hand"]) < 0.5
    assert held[1] == pytest.approx(lay[1] + 35, abs=0.5) and not faults(actor)
    head = actor.pose(20)["head"]
    gaze, way = (np.subtract(end, head["center"])[::2] for end in (head["direction"], held))
    assert gaze @ way > 0.99 * np.linalg.norm(gaze) * np.linalg.norm(way)


def test_a_pose_goes_to_another_tab_and_on_to_the_character_beside(cascadeur):
    source = Animator(cascadeur.shot(frames=1, rig="manny"))
    source.edit(pose(5, pelvis={"by": [0, -25, 0]}, left_hand={"at": [35, 150, 10]}))
    shot = cascadeur.shot(frames=1, characters=2)
    first, second = Animator(shot), Animator(shot, 1)
    first.edit(copy(5, 10, source={"scene_id": source.shot.scene_id}))
    second.edit(copy(10, 10, source={"character_id": first.id}))
    for actor in (first, second):
        stood, posed = actor.centres(0), actor.centres(10)
        assert apart(posed["pelvis"][::2], stood["pelvis"][::2]) < 5
        assert posed["pelvis"][1] < stood["pelvis"][1] - 12
        assert posed["left_hand"][1] > posed["head"][1] and not faults(actor)


def test_a_captured_walk_is_cleaned_looped_repeated_and_exported(cascadeur, actor, tmp_path):
    imported(actor.shot, tmp_path, Walk(seconds=2, slide_cm=4, uneven_cm=1, noise_degrees=0.2))
    ops = op("clean", reduce_cm=1), op("loop", find=True), op("repeat", times=2)
    _, cycle, repeated = actor.edit(*ops)["ops"]
    assert (cycle["end"], repeated["end"]) == (36, 72) and repeated["seam_cm"] < 0.05
    walk = Motion(cascadeur)
    assert walk.slide_found_afresh() <= 3 and not faults(actor)
    assert apart(walk["pelvis"][0], walk["pelvis"][72]) == pytest.approx(
        2 * cycle["travel_cm"], abs=0.2
    )
    exported = actor.shot.ok("export_fbx", output_path=str(tmp_path / "walk.fbx"))
    assert exported["options"]["end_frame"] == 72 and exported["range_checked"]
