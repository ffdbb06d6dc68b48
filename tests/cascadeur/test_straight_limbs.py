"""A straight limb magnifies the solver's roundoff, which must not fail a way back."""

from itertools import product

import pytest

from tests.cascadeur.actor import OFFSET, Actor
from tests.cascadeur.sabotage import fail_after_commit
from tests.sampling import sampled

CROUCH = {"frames": [0], "offsets": {"pelvis": [0, -10, 0]}}
CASES = product(["quinn", "manny"], [1, 31], ["new_poses", "every_write"])


@pytest.mark.parametrize(
    ("rig", "frames", "residual"), sampled(CASES, [("quinn", 1, "every_write")])
)
def test_a_crouch_from_straight_legs_is_taken_back(cascadeur, tmp_path, rig, frames, residual):
    cascadeur.switch("residual", residual)
    cascadeur.switch("history", "vanishes")
    actor = Actor(shot := cascadeur.shot(rig=rig, frames=frames))
    actor.ok("save_pose_snapshot", path=(path := str(tmp_path / "pose.json")), frame=0)
    shot.mark()
    fail_after_commit(cascadeur)
    assert (actor.call(OFFSET, **CROUCH).state, shot.changes()) == ("rolled_back", {})
    actor.restore(actor.ok(OFFSET, **CROUCH))
    assert shot.changes() == {}
    actor.ok(OFFSET, **CROUCH)
    actor.ok("restore_pose_snapshot", path=path)
    assert shot.changes() == {}
