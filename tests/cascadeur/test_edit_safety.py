"""Every operation of cascadeur_edit is all or nothing, guarded and undoable, also when long."""

import random

import pytest

from bench.harness.captures import Walk
from tests.cascadeur.animator import Animator, apart, copy, op, pose
from tests.cascadeur.sabotage import after_next_commit, fail_after_commit
from tests.cascadeur.test_side_effects import varied_actor
from tests.sampling import sampled

ROLES = ["chest", "head", "right_hand", "left_foot"]
TOO_FAR = pose(0, left_hand={"by": [0, 500, 0]})


def _pose(pick, start, end):
    role = pick.choice(ROLES)
    lift = pick.uniform(3, 6) * (1 if "_" in role else -1)
    goal = {"by": [pick.uniform(-2, 2), lift, 0], "turn": [0, pick.uniform(-9, 9), 0]}
    return pose(end + pick.choice([0, 40]), **{role: goal}, hands={"left": 0.5})


def _retime(pick, start, end):
    how = pick.choice([{"by": pick.randint(1, 9)}, {"scale": pick.uniform(0.3, 2)}])
    return op("retime", start=start, end=end, **how)


def _copy(pick, start, end):
    only = pick.choice([{}, {"only": [pick.choice(ROLES)]}])
    return copy(start, pick.randrange(70), pick.choice([start, end]), mirror=True, **only)


def _clean(pick, start, end):
    how = pick.choice([{}, {"reduce_cm": pick.uniform(0.5, 2)}])
    return op("clean", start=start, end=end, ground_height=pick.uniform(1, 3), **how)


MAKERS = {
    "pose": _pose,
    "retime": _retime,
    "trim": lambda pick, start, end: op("trim", start=start, end=end, all=pick.random() < 0.5),
    "loop": lambda pick, start, end: op("loop", start=start, end=end),
    "repeat": lambda pick, start, end: op("repeat", start=start, end=end, times=2),
    "copy": _copy,
    "attach": lambda pick, start, end: op("attach", object="Cube", role="head", start=start),
    "keys": lambda pick, start, end: op("keys", action="add", frames=[end], interpolation="STEP"),
    "clean": _clean,
    "find": lambda pick, start, end: op("loop", start=start, end=end, find=True),
}
CASES = [(name, seed) for seed in range(2) for name in MAKERS]


def made(name, pick):
    return MAKERS[name](pick, pick.randrange(10), pick.randrange(15, 30))


@pytest.mark.parametrize(("name", "seed"), sampled(CASES, [("pose", 0), ("trim", 0)]))
def test_an_operation_is_rolled_back_and_undone_exactly(cascadeur, name, seed):
    pick = random.Random(f"{name} {seed}")
    shot = varied_actor(cascadeur, pick).shot if seed else cascadeur.shot()
    actor, operation = Animator(shot), made(name, pick)
    shot.mark()
    error = actor.call("cascadeur_edit", ops=[operation, TOO_FAR], timeout_s=600).error
    assert error["code"] == "OUT_OF_REACH" and not shot.changes(), error
    fail_after_commit(cascadeur)
    error = actor.call("cascadeur_edit", ops=[operation], timeout_s=600).error
    assert error["execution_state"] == "rolled_back" and not shot.changes(), error
    actor.edit(operation)
    assert shot.changes()
    shot.ok("undo_edit")
    assert not shot.changes()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_an_import_and_its_clean_are_rolled_back_and_undone_exactly(cascadeur, tmp_path, seed):
    pick = random.Random(seed)
    shot = varied_actor(cascadeur, pick).shot if seed else cascadeur.shot(rig="quinn")
    walk = Walk(seconds=pick.uniform(0.5, 1.5), slide_cm=pick.uniform(2, 6), noise_degrees=0.3)
    (path := tmp_path / "walk.bvh").write_bytes(walk.text().encode())
    calls = {
        "cascadeur_import": {"path": str(path)},
        "cascadeur_edit": {"ops": [op("clean", reduce_cm=pick.uniform(0.5, 2))]},
    }
    marks = []
    for tool, arguments in calls.items():
        marks.append(f"before_{tool}")
        shot.mark()
        cascadeur.artist(f"{marks[-1]} = mark")
        fail_after_commit(cascadeur)
        error = shot.call(tool, timeout_s=600, **arguments).error
        assert error["execution_state"] == "rolled_back" and not shot.changes(), error
        shot.ok(tool, timeout_s=600, **arguments)
        assert shot.changes()
    for mark in reversed(marks):
        shot.ok("undo_edit")
        assert not cascadeur.artist(f"sim.changes_since({mark})")


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(1, 4))
def test_with_side_effects_an_edit_is_whole_or_gone(cascadeur, seed):
    pick = random.Random(seed)
    actor = Animator(shot := cascadeur.shot(frames=61))
    cascadeur.switch("side_effects", str(seed))
    for name in pick.sample(sorted(MAKERS.keys() - {"trim", "find"}), 4):
        shot.mark()
        reply = actor.call("cascadeur_edit", ops=[made(name, pick)])
        if reply.is_error:
            assert reply.error["execution_state"] == "rolled_back", reply.text
            assert not shot.changes()


def test_several_operations_are_one_step_for_the_artist(shot):
    shot.mark()
    Animator(shot).edit(pose(40, rest=True), op("retime", scale=0.5), op("loop"))
    shot.artist("undo")
    assert not shot.changes() and not shot.artist("history")


@pytest.mark.slow
@pytest.mark.parametrize(
    "operation", [pose(10, from_frame=0), copy(0, 10), op("trim", end=5), op("loop", end=10)]
)
def test_an_unseen_change_of_the_artists_is_not_overwritten(shot, operation):
    actor = Animator(shot)
    actor.pose(10)
    shot.artist("edit", "hand_MainPoint_l", 10, (0, 5, 0))
    actor.turned_down("STALE_READ", operation)
    actor.edit(operation)


@pytest.mark.slow
def test_autoposing_rolls_an_edit_back(shot):
    shot.artist("set_autoposing", True)
    shot.mark()
    error = Animator(shot).call("cascadeur_edit", ops=[pose(10, pelvis={"by": [0, -9, 0]})]).error
    assert (error["code"], error["execution_state"]) == ("AUTOPOSING_ACTIVE", "rolled_back")
    assert not shot.changes()


def long_actor(cascadeur):
    """Looping it takes more than one transaction."""
    actor = Animator(cascadeur.shot(frames=561, props=True))
    actor.shot.artist("set_interpolation", "Head", "FIXED")
    return actor


@pytest.mark.slow
def test_a_long_edit_gives_the_app_turns_and_is_undone_as_one(cascadeur):
    actor = long_actor(cascadeur)
    actor.shot.mark()
    after_next_commit(cascadeur, "sim.set_frame(3)")
    actor.edit(op("loop"))
    history = actor.shot.artist("history")
    assert history[-1] == history[1] == "motion-broker: Edit" and len(set(history[1:])) == 2
    assert apart(*actor.points([0, 560])) < 0.01
    actor.shot.ok("undo_edit")
    assert not actor.shot.changes()


@pytest.mark.slow
@pytest.mark.parametrize("frame", [0, 550])
def test_the_artists_change_during_a_long_edit_stays_and_the_edit_goes(cascadeur, frame):
    actor = long_actor(cascadeur)
    actor.shot.mark()
    # The first transaction only reads. The second writes frame 0, and does not get to 550.
    change = f"sim.set_value('head_MainPoint', {frame}, 'fulcrum_state', 1)"
    later = f"studio().before_next_commit.append(lambda: QTimer.singleShot(0, lambda: {change}))"
    after_next_commit(cascadeur, later)
    error = actor.call("cascadeur_edit", ops=[op("loop")]).error
    assert (error["code"], error["execution_state"]) == ("EXTERNAL_EDIT_DETECTED", "rolled_back")
    assert actor.shot.changes() == {"objects": {"head_MainPoint": [frame]}}
