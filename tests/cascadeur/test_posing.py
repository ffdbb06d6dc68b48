"""The `pose` operation of cascadeur_edit."""

import re

import numpy as np
import pytest

from tests.cascadeur.animator import SIDES, Animator, apart, op, pose

FEET = [f"{side}_foot" for side in SIDES]


@pytest.fixture
def actor(shot):
    return Animator(shot)


def unit(vector):
    return np.asarray(vector) / np.linalg.norm(vector)


def gaze(actor, frame):
    """The head's `orientation` Point is in front of it."""
    head = actor.pose(frame)["head"]
    return np.array(head["center"]), unit(np.subtract(head["orientation"], head["center"]))


def assert_bent_rightly(actor, frame):
    now, hinges = actor.pose(frame), actor.ok("get_rig_semantics")["hinges"]
    for side in SIDES:
        roots = now["chest"][f"{side}_shoulder"], now["pelvis"][f"{side}_hip"]
        for root, middle, end in zip(roots, ("elbow", "knee"), ("hand", "foot"), strict=True):
            at, tip = np.array(now[role := f"{side}_{middle}"]["center"]), now[f"{side}_{end}"]
            axis = (now[role]["bend"] - at) * hinges[role]["bend_point_side"]
            assert np.cross(at - root, tip["center"] - at) @ axis > 0, role


@pytest.mark.rigs
def test_a_hand_lands_on_its_target_and_only_its_arm_is_keyed(actor, shot):
    before, keys = actor.centres(15), actor.sections()
    target = before["head"] + [-25, 25, 15]
    actor.edit(pose(15, right_hand={"at": target.tolist()}))
    after = actor.centres(15)
    assert apart(after["right_hand"], target) < 0.02
    assert all(apart(after[role], before[role]) < 0.01 for role in ("pelvis", "head", *FEET))
    changed = {track for track, own in actor.sections().items() if own != keys[track]}
    assert changed == {"Hand_R", "Arm_R"} and shot.artist("history") == ["motion-broker: Edit"]
    assert_bent_rightly(actor, 15)


@pytest.mark.rigs
def test_a_crouch_keeps_the_feet_bends_the_knees_ahead_and_takes_the_arms_along(actor):
    before, centres = actor.poses([10]), actor.centres(10)
    actor.edit(pose(10, pelvis={"by": [0, -35, -10]}))
    after, now = actor.poses([10]), actor.centres(10)
    for role in ("pelvis", "head", "left_hand"):
        assert apart(now[role] - centres[role], [0, -35, -10]) < 0.02
    assert all(apart(after[f][slot], before[f][slot]) < 0.01 for f in FEET for slot in before[f])
    assert all(now[f"{side}_knee"][2] > centres[f"{side}_knee"][2] + 5 for side in SIDES)
    assert_bent_rightly(actor, 10)


@pytest.mark.slow
@pytest.mark.rigs
def test_random_poses_are_met_or_refused_and_no_joint_bends_backwards(actor):
    random, met = np.random.default_rng(15), 0
    for _ in range(6):
        roles = {
            "pelvis": {"by": random.uniform([-9, -30, -9], [9, -8, 9]).tolist()},
            "chest": {"turn": random.uniform(-30, 30, 3).tolist()},
            "left_hand": {"at": random.uniform([0, 100, 5], [45, 150, 40]).tolist()},
            "right_foot": {"by": random.uniform([-20, 10, -30], [0, 30, 30]).tolist()},
        }
        reply = actor.call("cascadeur_edit", ops=[pose(20, from_frame=0, **roles)])
        if reply.is_error:
            assert reply.error["code"] == "OUT_OF_REACH", reply.text
            continue
        met += 1
        assert apart(actor.centres(20)["left_hand"], roles["left_hand"]["at"]) < 0.5
        assert_bent_rightly(actor, 20)
    assert met >= 3


@pytest.mark.rigs
def test_the_head_looks_at_a_point_or_an_object(actor, shot):
    shot.ok("set_transform", object="Cube", frame=30, position=[-120, 60, 40])
    actor.edit(pose(10, head={"look_at": [80, 190, 100]}), pose(30, head={"look_at": "Cube"}))
    for frame, target in ((10, [80, 190, 100]), (30, [-120, 60, 40])):
        centre, ahead = gaze(actor, frame)
        assert ahead @ unit(target - centre) > np.cos(np.radians(2.5))


@pytest.mark.slow
@pytest.mark.parametrize("role", ["chest", "head"])
def test_the_spine_leans_to_place_the_chest_or_head(actor, role):
    before = actor.centres(10)
    actor.edit(pose(10, **{role: {"by": [0, -6, 12]}}))
    after = actor.centres(10)
    assert apart(after[role] - before[role], [0, -6, 12]) < 0.02
    assert apart(after["pelvis"], before["pelvis"]) < 6
    assert all(apart(after[foot], before[foot]) < 0.01 for foot in FEET)


@pytest.mark.slow
def test_the_body_moves_and_turns_as_one_and_its_own_space_goes_with_it(actor):
    before = actor.points([10])[0]
    actor.edit(pose(10, body={"at": [200, 0, 50], "look_at": [500, 0, 50]}))
    after, centres = actor.points([10])[0], actor.centres(10)
    assert np.allclose(
        *(np.linalg.norm(p[:, None] - p, axis=2) for p in (before, after)), atol=0.02
    )
    assert apart(centres["pelvis"][::2], [200, 50]) < 0.01 and actor.facing(10)[0] > 0.999
    assert abs(after[:, 1] - before[:, 1]).max() < 0.05
    actor.edit(pose(10, space="character", left_hand={"at": [20, 130, 40]}))
    assert apart(actor.centres(10)["left_hand"], [240, 130, 30]) < 0.05


@pytest.mark.slow
def test_an_elbow_swings_to_its_target_and_leaves_the_hand(actor):
    before = actor.centres(10)
    [done] = actor.edit(pose(10, left_elbow={"by": [30, 10, 0]}))["ops"]
    after = actor.centres(10)
    assert apart(after["left_hand"], before["left_hand"]) < 0.01
    off = apart(after["left_elbow"], before["left_elbow"] + [30, 10, 0])
    assert off < 28 and done["off_cm"] == {"left_elbow": pytest.approx(off, abs=0.06)}


@pytest.mark.rigs
def test_fingers_curl_towards_the_palm_by_one_number(actor, shot):
    def reach(frame):
        """From each wrist to the last segment of its middle finger."""
        joints = actor.ok("get_character_pose", frame=frame)["joints"]
        bound = actor.ok("get_hand_pose", frame=frame)["bindings"]
        tips = [joints[bound[side]["middle3"]["joint_id"]]["global"]["position"] for side in SIDES]
        centres = actor.centres(frame)
        return [apart(tip, centres[f"{side}_hand"]) for side, tip in zip(SIDES, tips, strict=True)]

    curls = {0: 0, 10: 0.5, 20: 1}
    actor.edit(*(pose(f, hands={"left": curl, "right": curl}) for f, curl in curls.items()))
    (flat, _), (half, _), (fist, other) = map(reach, curls)
    assert flat > half + 1 > fist + 4 and other == pytest.approx(fist, abs=0.05)


@pytest.mark.slow
def test_a_pose_starts_from_another_frame_or_from_rest_where_the_character_stands(actor, shot):
    shot.artist("stand", (100, 0, -40), 90)
    stood = actor.centres(20)["pelvis"]
    actor.edit(pose(15, from_frame=30), pose(20, rest=True))
    assert apart(*actor.points([15, 30])) < 0.01 and actor.fingers(15) == actor.fingers(30)
    rested = actor.centres(20)
    assert apart(rested["pelvis"][::2], stood[::2]) < 0.01 and actor.facing(20)[0] > 0.99
    assert rested["left_hand"][2] < -100 and rested["right_hand"][2] > 20


def test_poses_on_a_one_frame_scene_grow_the_clip_and_keep_each_other(cascadeur):
    actor = Animator(cascadeur.shot(frames=1, props=False))
    first = actor.centres(0)
    wave, hop = pose(10, right_hand={"by": [0, 40, 10]}), pose(20, body={"by": [0, 0, 100]})
    assert actor.edit(wave)["frame_count"] == 11
    waved = actor.points([10])
    assert actor.edit(hop)["frame_count"] == 21
    assert apart(actor.points([10]), waved) < 0.01
    assert 30 < actor.centres(15)["pelvis"][2] - first["pelvis"][2] < 70
    assert actor.shot.tab["last_frame"] == 20


@pytest.mark.slow
def test_operations_in_one_call_give_what_they_give_one_by_one(cascadeur):
    ops = [
        pose(12, right_hand={"by": [0, 20, 5]}),
        pose(15, right_hand={"by": [3, 0, 0]}, pelvis={"by": [0, -5, 0]}),
        op("trim", start=13, end=28),
    ]
    whole, piecemeal = Animator(cascadeur.shot()), Animator(cascadeur.shot())
    whole.edit(*ops)
    for each in ops:
        piecemeal.edit(each)
    assert apart(whole.points(range(16)), piecemeal.points(range(16))) < 0.01


def test_a_target_out_of_reach_is_refused_with_how_far_off_it_is(actor):
    now = actor.pose(10)
    shoulder, elbow = now["chest"]["left_shoulder"], now["left_elbow"]["center"]
    arm = apart(shoulder, elbow) + apart(elbow, now["left_hand"]["center"])
    target = np.add(shoulder, [0, 0, arm + 25]).tolist()
    ops = pose(20, head={"turn": [0, 20, 0]}), pose(10, left_hand={"at": target})
    message = actor.turned_down("OUT_OF_REACH", *ops)
    assert message.startswith("ops[1]")
    assert float(re.search(r"([\d.]+) cm", message)[1]) == pytest.approx(25, abs=0.4)


REFUSED = [
    ("OUT_OF_REACH", {"pelvis": {"by": [0, 40, 0]}}, "planted left_foot"),
    ("OUT_OF_REACH", {"left_knee": {"by": [0, 0, -80]}}, "degrees"),
    (
        "OUT_OF_REACH",
        {"head": {"look_at": [0, 150, -99]}, "chest": {"by": [0, 0, 0]}},
        "degrees",
    ),
    ("OBJECT_NOT_UNIQUE", {"head": {"look_at": "Cubee"}}, "Cube"),
    ("FRAME_OUT_OF_RANGE", {"from_frame": 99}, "ends at frame 30"),
    ("INVALID_PARAMS", {"hand_l": {"by": [0, 1, 0]}}, "left_hand"),
    ("INVALID_PARAMS", {"head": {"by": [0, 1, 0], "at": [0, 1, 0]}}, "not both"),
    ("INVALID_PARAMS", {"head": {"turn": [0, 1]}}, "turn"),
    ("INVALID_PARAMS", {"hands": {"left": 2}}, "hands"),
]


@pytest.mark.slow
def test_a_refusal_says_why(actor):
    for code, given, said in REFUSED:
        assert said in actor.turned_down(code, pose(10, **given)), given


@pytest.mark.slow
def test_only_a_track_that_would_change_refuses(actor, shot):
    shot.artist("lock_track", "Foot_L", True)
    actor.edit(pose(15, pelvis={"by": [0, -10, 0]}), pose(25, from_frame=0))
    assert list(actor.modes("Foot_L")) == [0, 10, 20, 30]
    assert "Foot_L" in actor.turned_down("LOCKED_TRACK", pose(10, left_foot={"by": [0, 9, 0]}))


@pytest.mark.slow
def test_the_only_character_needs_no_id(cascadeur, shot):
    ops = [pose(10, head={"turn": [0, 20, 0]})]
    assert shot.ok("cascadeur_edit", ops=ops)["character_id"] == shot.character_id
    crowd = cascadeur.shot(characters=2)
    assert crowd.character_id in crowd.refused("AMBIGUOUS_CHARACTER", "cascadeur_edit", ops=ops)
    cascadeur.shot(characters=0).refused("CHARACTER_NOT_FOUND", "cascadeur_edit", ops=ops)
    cascadeur.shot(rig="snake").refused("UNSUPPORTED_SEMANTIC_RIG", "cascadeur_edit", ops=ops)


@pytest.mark.slow
def test_many_operations_get_a_short_reply(actor):
    done = actor.edit(*(pose(frame, hands={"left": frame / 50}) for frame in range(40)))
    assert done["ops_done"] == {"pose": 40} and done["frame_count"] == 40


@pytest.mark.slow
def test_a_pose_costs_the_same_on_a_longer_clip(cascadeur):
    def calls(frames):
        actor = Animator(cascadeur.shot(frames=frames))
        nudge = pose(100, right_hand={"by": [0, 1, 0]})
        actor.edit(nudge)
        earlier = cascadeur.simulator.native_calls()
        actor.edit(nudge)
        return cascadeur.simulator.native_calls() - earlier

    assert calls(2001) < calls(201) + 200
