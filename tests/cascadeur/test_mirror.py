"""Mirroring a pose: where the character ends up, and what other frames keep."""

import itertools

import numpy as np
import pytest

from tests.cascadeur.actor import OFFSET, RIGS, Actor
from tests.cascadeur.skeletons import turned
from tests.sampling import sampled

pytestmark = pytest.mark.rigs

OTHER = {"left": "right", "right": "left"}


def centres(actor, frame):
    return {role: np.array(slots["center"]) for role, slots in actor.pose(frame).items()}


def mirrored(actor, frame):
    """Each role's centre, as it should be after mirroring that frame."""
    hips, before = actor.pose(frame)["pelvis"], centres(actor, frame)
    normal = np.subtract(hips["left_hip"], hips["right_hip"]) * (1, 0, 1)
    normal /= np.linalg.norm(normal)
    wanted = {}
    for role, at in before.items():
        partner = "_".join(OTHER.get(word, word) for word in role.split("_"))
        wanted[partner] = at - 2 * ((at - before["pelvis"]) @ normal) * normal
    return wanted


def distance(pose, other):
    return max(np.linalg.norm(pose[role] - other[role]) for role in pose)


def stand(actor, frame, turn, by):
    pose = {
        role: {slot: (turn @ at + by).tolist() for slot, at in slots.items()}
        for role, slots in actor.pose(frame).items()
    }
    actor.ok("set_semantic_pose", frame=frame, pose=pose)


def keep_only_first_and_last_key(actor):
    frames, tracks = list(range(10, 120, 10)), list(actor.sections())
    actor.shot.ok("edit_keys", action="delete", frames=frames, tracks=tracks)


@pytest.mark.parametrize("frame", [20, 25])
def test_a_mirrored_pose_swaps_sides_and_leaves_the_artist_s_view(cascadeur, actor, shot, frame):
    front = cascadeur.shot(characters=0)
    shot.artist("set_frame", 3)
    wanted, keys = mirrored(actor, frame), {key: centres(actor, key) for key in (0, 10, 30)}
    assert distance(centres(actor, frame), wanted) > 3
    actor.ok("mirror_pose", frame=frame)
    assert distance(centres(actor, frame), wanted) < 0.05
    assert all(distance(centres(actor, key), pose) < 0.01 for key, pose in keys.items())
    assert shot.tab["frame"] == 3 and front.tab["active"]


@pytest.mark.parametrize("plane", [{}, {"plane_point": [0, 0, 0]}])
def test_mirroring_twice_changes_nothing(actor, shot, plane):
    shot.mark()
    first = actor.ok("mirror_pose", frame=20, **plane)
    assert "hand_l" in shot.changes()["objects"]
    assert not plane or first["plane"] == {"normal": [1, 0, 0], "point": [0, 0, 0]}
    actor.ok("mirror_pose", frame=20, **plane)
    assert shot.changes() == {}


@pytest.mark.rigs(*RIGS)
@pytest.mark.parametrize("heading", sampled([0, 0.7, 1.57, 3.14], [0.7]))
def test_a_character_stays_where_it_stands_and_faces(actor, heading):
    """Its root joint, if it has one, is left at the origin."""
    stand(actor, 20, turned((0, 1, 0), heading), (123, 0, -40))
    before, wanted = actor.pose(20)["pelvis"], mirrored(actor, 20)
    actor.ok("mirror_pose", frame=20)
    assert distance(centres(actor, 20), wanted) < 0.05
    for slot, at in actor.pose(20)["pelvis"].items():
        assert at == pytest.approx(before[slot], abs=0.05)


def test_a_character_on_its_side_rolls_over_in_place(actor):
    stand(actor, 0, turned((0, 1, 0), 0.7) @ turned((0, 0, 1), 1.57), (50, 20, 0))
    before = centres(actor, 0)
    actor.ok("mirror_pose", frame=0)
    after = centres(actor, 0)
    assert np.linalg.norm(after["chest"] - before["chest"]) < 8
    assert after["left_hand"][1] == pytest.approx(before["right_hand"][1], abs=0.05)


@pytest.mark.parametrize(
    ("order", "mode"),
    sampled(
        [
            (order, mode)
            for order in ((10, 20), (20, 10), (30, 10, 40, 20), (10, 11, 12))
            for mode in ("BEZIER", "LINEAR", "STEP", "FIXED")
        ],
        [((10, 20), "BEZIER"), ((30, 10, 40, 20), "LINEAR"), ((10, 20), "FIXED")],
    ),
)
def test_mirroring_one_frame_leaves_what_another_s_mirror_reads(cascadeur, order, mode):
    actor = Actor(shot := cascadeur.shot(frames=121))
    keep_only_first_and_last_key(actor)
    shot.artist("set_interpolation", "hand_MainPoint_r", mode, [0])
    actor.ok(OFFSET, frames=list(order), offsets={"right_hand": [0, 12, 5]})
    wanted = {frame: centres(actor, frame) for frame in (0, *order, 120)}
    reflections = {frame: mirrored(actor, frame) for frame in order}
    for frame in order:
        actor.ok("mirror_pose", frame=frame)
        wanted[frame] = reflections[frame]
        assert all(distance(centres(actor, each), pose) < 0.05 for each, pose in wanted.items())
        assert wanted[frame]["left_hand"][1] > wanted[frame]["right_hand"][1] + 8


def test_a_hand_that_the_artist_baked_does_not_lift_the_other_on_later_frames(cascadeur):
    actor = Actor(shot := cascadeur.shot(frames=121))
    keep_only_first_and_last_key(actor)
    actor.ok(OFFSET, frames=[0, 120], offsets={"right_hand": [0, 12, 5]})
    shot.artist("set_interpolation", "hand_MainPoint_r", "FIXED", [0])
    before = centres(actor, 20)
    actor.pose(10)
    assert actor.ok("mirror_pose", frame=10)["frames_held"] == [8, 9, 11, 12]
    assert centres(actor, 20)["left_hand"] == pytest.approx(before["left_hand"], abs=0.5)


def test_poses_that_the_artist_keyed_are_held_though_their_frames_are_stale(cascadeur):
    actor = Actor(shot := cascadeur.shot(frames=121))
    keep_only_first_and_last_key(actor)
    for frame, kind in itertools.product((10, 20), ("Main", "Direction", "Additional")):
        shot.artist("edit", f"hand_{kind}Point_r", frame, (0, 8, 3))
    for kind in ("Main", "Direction", "Additional"):
        shot.artist("edit", f"hand_{kind}Point_l", 120, (0, 0, 5))
    assert 20 in shot.artist("stale_frames")

    def heights(frame):
        return [shot.artist("value", f"hand_{side}", frame)[1] for side in "lr"]

    before = {frame: heights(frame) for frame in (10, 20)}
    actor.ok("get_keys")
    for frame in before:
        actor.ok("mirror_pose", frame=frame)
    for frame, (left, right) in before.items():
        assert heights(frame) == pytest.approx([right, left], abs=0.05) and right > left + 5


def test_a_rig_with_no_roles_is_mirrored_where_it_stands(cascadeur):
    actor = Actor(shot := cascadeur.shot(twin="head"))
    shot.artist("stand", (123, 0, 0), 0)
    pelvis, hand = (shot.artist("value", name, 20) for name in ("pelvis", "hand_l"))
    actor.ok("mirror_pose", frame=20)
    reflected = [2 * pelvis[0] - hand[0], *hand[1:]]
    assert shot.artist("value", "hand_r", 20) == pytest.approx(reflected, abs=0.05)
