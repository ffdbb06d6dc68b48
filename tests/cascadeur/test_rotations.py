"""Properties of the rotations and the two-bone solver, on seeded random input."""

import numpy as np
import pytest

from motion_hosts.cascadeur.motion import rotations as r
from motion_hosts.cascadeur.motion.two_bones import reach


@pytest.fixture
def random():
    return np.random.default_rng(15)


def some_turns(random):
    """With no turn and half turns among them, where formulas break down."""
    angles = np.concatenate([[0, np.pi, np.pi - 1e-7, 1e-8], random.uniform(0, np.pi, 196)])
    return r.about(random.normal(size=(200, 3)), angles)


def test_a_turn_is_right_handed():
    assert np.allclose(r.rotate(r.about([0, 1, 0], np.pi / 2), np.array([0, 0, 1])), [1, 0, 0])
    assert np.allclose(r.to_quaternions(r.about([0, 0, 1], 1)), [np.cos(0.5), 0, 0, np.sin(0.5)])


def test_rotation_vectors_give_the_rotation_back(random):
    turns = some_turns(random)
    assert np.allclose(r.from_vectors(r.to_vectors(turns)), turns)


def test_the_rotation_between_directions_joins_them_also_when_opposite(random):
    start, end = r.unit(random.normal(size=(2, 200, 3)))
    end[:2] = start[0], -start[1]
    assert np.allclose(r.rotate(r.between(start, end), start), end)


def test_two_half_blends_make_the_whole(random):
    start, end = some_turns(random), some_turns(random)
    half = r.blend(start, end, 0.5) @ r.inverse(start)
    assert np.allclose(half @ half @ start, end)


def test_the_best_fit_finds_the_turn_of_a_flat_shape(random):
    turns, shape = some_turns(random), random.normal(size=(200, 2, 3))
    assert np.allclose(r.best_fit(shape, r.rotate(turns[:, None], shape)), turns)


def test_a_heading_ignores_tilt(random):
    angles = random.uniform(-3, 3, 200)
    tilts = r.about(random.normal(size=(200, 3)) * r.LEVEL, random.uniform(0, 2.5, 200))
    assert np.allclose(r.heading(r.about(r.UP, angles) @ tilts), angles)


def test_a_limb_keeps_its_lengths_reaches_what_it_can_and_closes_about_its_hinge(random):
    root, target, hinge = random.normal(scale=30, size=(3, 500, 3))
    found = reach(root, target, hinge, (40, 35), (15, 74))
    upper, lower = found.middle - root, found.end - found.middle
    assert np.allclose(r.length(upper), 40) and np.allclose(r.length(lower), 35)
    distance = r.length(target - root)
    assert np.allclose(
        r.length(found.end - target), abs(distance - distance.clip(15, 74)), atol=1e-5
    )
    assert (r.dot(np.cross(upper, lower), hinge) > 0).all()
    assert np.allclose(found.lower[..., 0], r.unit(lower))
