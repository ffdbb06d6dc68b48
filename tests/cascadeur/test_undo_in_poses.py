"""Edits of different body parts on one frame come off one by one, in any order."""

import random

import pytest

from tests.cascadeur.actor import OFFSET
from tests.cascadeur.animator import Animator, apart, pose
from tests.cascadeur.test_undo import conflict, undo
from tests.sampling import sampled

MOVES = {
    "right_hand": [0, 6, 4],
    "left_hand": [0, 5, 3],
    "left_foot": [0, 5, 5],
    "head": [2, 0, 2],
    "pelvis": [0, -5, 0],
}
KEYED, BETWEEN = 10, 15


@pytest.fixture
def animator(shot):
    return Animator(shot)


def by_operation(animator, role, frame):
    return animator.edit(pose(frame, **{role: {"by": MOVES[role]}}))


def by_offset(animator, role, frame):
    return animator.ok(OFFSET, frames=[frame], offsets={role: MOVES[role]})


CASES = [
    (move, frame, *roles)
    for move in (by_operation, by_offset)
    for frame in (KEYED, BETWEEN)
    for limb in ("right_hand", "left_foot")
    for trunk in ("head", "pelvis")
    for roles in ((limb, trunk), (trunk, limb))
]
QUICK = [(by_operation, BETWEEN, "head", "right_hand"), (by_offset, BETWEEN, "left_foot", "pelvis")]


@pytest.mark.parametrize(("move", "frame", "first", "second"), sampled(CASES, QUICK))
def test_the_first_goes_and_the_second_stays(animator, shot, move, frame, first, second):
    shot.mark()
    start = animator.centres(frame)
    edit, between = move(animator, first, frame), animator.centres(frame)
    later, both = move(animator, second, frame), animator.centres(frame)
    undone = undo(shot, edit)
    left = animator.centres(frame)
    assert apart(left[second], both[second]) < 0.02
    carried = both[first] - between[first]
    assert apart(left[first], start[first] + carried) < 0.5

    undo(shot, undone)
    assert apart(animator.centres(frame)[first], both[first]) < 0.02
    undo(shot, edit)
    undo(shot, later)
    assert shot.changes() == {}


@pytest.mark.rigs
def test_the_artist_s_move_of_the_head_stays(animator, shot):
    edit = by_offset(animator, "right_hand", KEYED)
    shot.artist("edit", "head_MainPoint", KEYED, [2, 0, 0])
    both = animator.centres(KEYED)
    undo(shot, edit)
    left = animator.centres(KEYED)
    assert apart(left["right_hand"], both["right_hand"] - MOVES["right_hand"]) < 0.05
    assert all(apart(left[role], both[role]) < 0.02 for role in both if "right" not in role)


def test_two_edits_of_one_limb_or_of_the_pelvis_s_place_overlap(animator, shot):
    hand = by_operation(animator, "right_hand", KEYED)
    pelvis = by_operation(animator, "pelvis", KEYED)
    animator.edit(pose(KEYED, right_hand={"by": [0, 1, 0]}, pelvis={"by": [0, -1, 0]}))
    conflict(shot, hand)
    conflict(shot, pelvis)


def test_a_pose_that_later_work_could_not_keep_is_an_overlap(animator, shot):
    crouch = animator.edit(pose(KEYED, pelvis={"by": [0, -30, 0]}))
    animator.edit(pose(KEYED, right_hand={"by": [0, -8, 0]}))
    conflict(shot, crouch)


@pytest.mark.rigs
@pytest.mark.parametrize("seed", sampled(range(4), [0]))
def test_four_parts_come_off_in_random_order(animator, shot, seed):
    pick, start = random.Random(seed), animator.points([KEYED])
    roles = pick.sample(["right_hand", "left_hand", "left_foot", "pelvis"], 4)
    edits = [by_offset(animator, role, KEYED) for role in roles]
    for edit in pick.sample(edits, 4):
        undo(shot, edit)
    assert apart(animator.points([KEYED]), start) < 0.5
