"""Whole jobs with cascadeur_edit, in which the caller does no geometry."""

import json
import re
from pathlib import Path

import pytest

from tests.cascadeur.animator import Animator, apart, copy, op, pose, steps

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
    assert actor.facing(32)[0] > 0.99 and actor.centres(32)["pelvis"][2] > 60 and not faults(actor)
