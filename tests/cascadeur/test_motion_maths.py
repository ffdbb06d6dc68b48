"""Properties of the maths behind cascadeur_edit, on seeded random poses of the simulator's rigs."""

import numpy as np
import pytest

from bench.harness.bodies import body_of
from motion_hosts.cascadeur.motion import body as parts
from motion_hosts.cascadeur.motion.cycles import closed, seam, travel_between
from motion_hosts.cascadeur.motion.rotations import UP, about, from_vectors, length, rotate
from motion_hosts.cascadeur.motion.time_warps import Warp
from motion_hosts.cascadeur.motion.transfer import combined, mirrored, parts_of, retargeted
from tests.cascadeur.animator import apart


def some_poses(body, seed, count=40):
    random = np.random.default_rng(seed)
    bends = from_vectors(random.normal(scale=0.2, size=(count, len(body.parts), 3)))
    turns = about(UP, random.uniform(-3, 3, (count, 1))) @ bends
    pose = parts.Pose(random.uniform([-99, 70, -99], [99, 99, 99], (count, 3)), turns)
    for limb in body.limbs.values():
        root, far = body.origins(pose)[:, limb.upper], body.bones(limb).sum()
        line = random.normal(size=(count, 3))
        body.reach_for(pose, limb, root + line / length(line) * random.uniform(0.4, 0.9) * far)
    return body.points_of(pose)


@pytest.fixture(params=["cascy", "quinn", "manny"])
def body(request):
    return body_of(request.param)


def lengths(body, points):
    return length(points[:, body.mains] - points[:, body.mains[body.parents]])


def test_mending_leaves_a_true_pose_and_gives_a_rough_one_its_lengths(body):
    points = some_poses(body, 1)
    assert apart(body.mended(points), points) < 1e-4
    rough = points + np.random.default_rng(2).normal(scale=0.5, size=points.shape)
    assert apart(lengths(body, body.mended(rough)), lengths(body, points)) < 1e-6


def test_mirroring_twice_changes_nothing(body):
    points = some_poses(body, 3)
    [place], [facing] = body.stance(points[:1])
    image = mirrored(body, points, place, facing)
    assert apart(image, points) > 10 and apart(lengths(body, image), lengths(body, points)) < 1e-4
    assert apart(mirrored(body, image, place, facing), points) < 1e-3


def test_retargeting_keeps_the_directions_of_arms_and_the_targets_lengths(body):
    source = body_of("mixamo")
    points = some_poses(source, 4)
    found = retargeted(source, points, body)
    assert apart(lengths(body, found), lengths(body, body.rest[None])) < 1e-4
    arm = list(body.limbs["left_hand"][:3])
    old, new = (np.diff(each[:, arm], axis=1) for each in (points, found))
    assert apart(old / length(old), new / length(new)) < 1e-4


def test_combining_all_parts_or_none_gives_one_side(body):
    one, other = some_poses(body, 5), some_poses(body, 6)
    assert apart(combined(body, one, other, list(range(len(body.parts)))), other) < 1e-4
    assert apart(combined(body, one, other, parts_of(body, [])), one) < 1e-4


def test_a_closed_cycle_has_no_seam_and_its_travel_does_not_depend_on_the_world(body):
    points, frames = some_poses(body, 7), np.arange(40)
    ends = closed(body, frames, points)[[0, -1]]
    assert apart(ends[0], points[0]) == 0 and seam(body, *ends) < 1e-4 < seam(body, *points[:2])
    elsewhere = rotate(about(UP, 1.0), ends) + np.array([50, 0, 9])
    assert apart(travel_between(body, *elsewhere).of(elsewhere[0]), elsewhere[1]) < 1e-4


@pytest.mark.parametrize("seed", range(20))
def test_scaling_keeps_the_order_and_shows_a_key_wherever_one_lands(seed):
    random = np.random.default_rng(seed)
    keys, scale = np.unique(random.integers(0, 200, 30)), random.uniform(0.1, 4)
    warp = Warp({40: 40, 140: 40 + round(100 * scale)}, keys.tolist())
    targets = warp.targets(keys)
    assert (np.diff(targets) >= 0).all() and (targets[keys <= 40] == keys[keys <= 40]).all()
    assert set(warp.sources(targets)) <= {40, 140, *keys}
    assert scale < 1 or (warp.sources(targets) == keys).all()
    assert (np.diff(warp.sources(np.arange(targets[-1]))) > 0).all()
