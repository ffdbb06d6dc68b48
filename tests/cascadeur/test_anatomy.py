"""Finding parts, fingers and axes on skeletons that the simulator does not build."""

import itertools
import random

import numpy as np
import pytest

from motion_hosts.cascadeur.rig.axes import Finger, curl_axes, hinge
from motion_hosts.cascadeur.rig.bones import Unclear
from motion_hosts.cascadeur.rig.fingers import find_fingers
from motion_hosts.cascadeur.rig.names import FINGERS, part_named
from motion_hosts.cascadeur.rig.parts import find_parts, roles_among
from motion_hosts.cascadeur.rig.slots import AIM, EXTRA, HEEL, POLE
from motion_hosts.cascadeur.rig.template import read_template
from tests.cascadeur.skeletons import Skeleton, turned


def found(skeleton, template="", seed=0):
    parts, source = find_parts(list(skeleton.bones(seed).values()), template, skeleton.places.get)
    return {part: bone.key for part, bone in parts.items()}, source


def right(skeleton, source="structure"):
    return {part: part for part in skeleton.parts}, source


def unclear(skeleton):
    with pytest.raises(Unclear) as raised:
        found(skeleton)
    return raised.value


def random_turn(chance):
    return turned([chance.gauss(0, 1) for _ in range(3)], chance.uniform(0, 7))


@pytest.mark.parametrize("seed", range(40))
def test_names_helpers_facing_and_size_do_not_matter(seed):
    chance = random.Random(seed)
    skeleton = Skeleton(chance.sample(["stomach", "neck", "clavicle", "toe"], chance.randrange(5)))
    for number in range(chance.randrange(12)):
        skeleton.insert(f"twist{number}", chance.choice(skeleton.parts))
        skeleton.add(f"helper{number}", chance.choice(skeleton.parts), (0, 0, 0))
    if chance.random() < 0.5:
        skeleton.insert("root", "pelvis", {})
    if "stomach" in skeleton.parts and chance.random() < 0.5:
        skeleton.insert("ribs", "chest", {EXTRA: (0, 0, 5)})
    if chance.random() < 0.5:
        skeleton.add("tail", "pelvis", (0, 90, -10), {EXTRA: (0, 5, 0)})
        skeleton.add("tail_end", "tail", (0, 80, -40), {EXTRA: (0, 5, 0), AIM: (0, 0, -9)})
        skeleton.add("cape", "chest", (0, 100, -20), {EXTRA: (5, 0, 0), AIM: (0, -9, 0)})
        skeleton.add("hair", "head", (0, 170, -9), {EXTRA: (5, 0, 0), AIM: (0, -9, 0)})
    missing = chance.choice([HEEL, POLE, None])
    for controls in skeleton.controls.values():
        controls.pop(missing, None)
    if missing == HEEL and "stomach" not in skeleton.parts:
        skeleton.controls["foot_l"][HEEL] = "a heel with no rest pose"
    skeleton.scramble_names(seed).move(random_turn(chance), (300, 0, -70), chance.uniform(0.01, 9))
    assert found(skeleton, seed=seed) == right(skeleton)


def test_misleading_names_lose_to_structure_and_rest_pose():
    skeleton = Skeleton()
    skeleton.names |= {"hand_l": "foot_r", "chest": "stomach", "stomach": "chest"}
    assert found(skeleton) == right(skeleton)
    other = {"_l": "_r", "_r": "_l"}
    skeleton.names = {key: key[:-2] + other.get(key[-2:], key[-2:]) for key in skeleton.parts}
    assert found(skeleton) == right(skeleton)


def test_thighs_may_hang_from_the_spine_and_clavicles_from_the_neck():
    skeleton = Skeleton()
    skeleton.parents |= {"thigh_l": "stomach", "thigh_r": "stomach"}
    skeleton.parents |= {"clavicle_l": "neck", "clavicle_r": "neck"}
    assert found(skeleton) == right(skeleton)


def test_one_arm_may_be_missing():
    skeleton = Skeleton(["clavicle_l", "arm_l", "forearm_l", "hand_l"]).scramble_names()
    assert found(skeleton) == right(skeleton)


@pytest.mark.parametrize("lack", ["rest pose", "agreement"])
def test_a_side_is_never_guessed(lack):
    skeleton = Skeleton()
    if lack == "rest pose":
        skeleton.places.clear()
    else:  # Knees that point backwards, as a bird's seem to.
        for side in "lr":
            skeleton.places[f"calf_{side} {POLE}"][2] = -50
    assert found(skeleton) == right(skeleton)
    refusal = unclear(skeleton.scramble_names())
    assert refusal.is_tie and "side" in refusal.reason and roles_among(refusal.found) == ["pelvis"]
    assert found(skeleton, skeleton.template()) == right(skeleton, "template")


def test_two_heads_are_a_tie_until_one_is_named():
    skeleton = Skeleton()
    skeleton.add("other", "neck", (9, 160, 2), {EXTRA: (0, 0, 6), AIM: (0, 16, 0)})
    assert found(skeleton) == right(skeleton)
    skeleton.names["head"] = "one"
    refusal = unclear(skeleton)
    assert refusal.is_tie and refusal.reason == "The joints one and other could each be the head."
    assert len(roles_among(refusal.found)) == 10


def test_a_quadruped_and_a_snake_are_no_humanoids():
    quadruped = Skeleton().scramble_names()
    for side in "lr":
        quadruped.add(f"hand_{side}", f"forearm_{side}", (0, 0, 0), {HEEL: (0, -7, -3)})
    snake = Skeleton(["clavicle", "arm", "forearm", "hand", "thigh", "calf", "foot", "toe"])
    assert "4 are legs" in unclear(quadruped).reason and not unclear(snake).is_tie
    assert roles_among(unclear(snake).found) == ["pelvis", "chest", "head"]


def test_half_a_humanoid_maps_by_its_names():
    skeleton = Skeleton(["thigh", "calf", "foot", "toe"])
    assert found(skeleton) == right(skeleton, "names")


def test_a_template_chooses_among_spine_joints_whatever_the_prefix():
    skeleton = Skeleton()
    skeleton.insert("loins", "stomach", {EXTRA: (0, 0, 5)})
    skeleton.insert("twist", "forearm_l")
    skeleton.scramble_names().names["hand_r"] = skeleton.names["hand_l"]
    template = skeleton.template(**{"Twist bones": {"arm_l": "twist"}})
    skeleton.names = {key: f"character1:{name}" for key, name in skeleton.names.items()}
    assert found(skeleton, template) == right(skeleton, "template")
    assert found(skeleton)[0]["stomach"] == "loins"


@pytest.mark.parametrize(
    "spoil",
    [
        *(lambda text, bad=bad: bad for bad in ("", "{}", "[1]", "null", "[" * 100_000)),
        lambda text: text[:-9],
        lambda text: text.replace('"Joint name": "head"', '"Joint name": 7'),
        lambda text: text.replace('"Joint name": "head"', '"Joint name": "renamed"'),
        lambda text: text.replace('"Joint name": "head"', '"Joint name": ""'),
        lambda text: text.replace('"Joint name": "arm_l"', '"Joint name": "twist"'),
        lambda text: text.replace('"Joint name": "hand_l"', '"Joint name": "hand_r"'),
        lambda text: (
            text.replace('_l", "Joint n', '_x", "Joint n')
            .replace('_r", "Joint n', '_l", "Joint n')
            .replace("_x", "_r")
        ),
    ],
)
def test_an_empty_damaged_or_outdated_template_falls_back(spoil):
    skeleton = Skeleton()
    skeleton.insert("twist", "forearm_l")
    assert found(skeleton, spoil(skeleton.template())) == right(skeleton)


@pytest.mark.parametrize(
    ("name", "part"),
    [
        ("mixamorig_Hips", "pelvis"),
        ("Character1_LeftHand", "hand_l"),
        ("a:mixamorig:RightHandIndex2", "index2_r"),
        ("Bip01 L Forearm", "forearm_l"),
        ("DEF-f_ring.03.R", "ring3_r"),
        ("lMid1", "middle1_l"),
        ("leftupleg", "thigh_l"),
        ("lowerarm_twist_01_l", None),
        ("index_metacarpal_l", None),
    ],
)
def test_a_name_is_read_past_its_prefix(name, part):
    assert part_named(name) == part


def hand(side, fingers=FINGERS, **build):
    skeleton = Skeleton()
    for finger in fingers:
        skeleton.add_finger(finger, side, **build)
    skeleton.add("weapon", f"hand_{side}", skeleton.places[f"hand_{side}"] + (0, -2, 0))
    return skeleton


def fingers_found(skeleton, side, template=""):
    wrist = skeleton.bones()[f"hand_{side}"]
    listed = read_template(template, "Hand", list(wrist.descendants()))
    fingers = find_fingers(wrist, listed, skeleton.places.get)
    return {finger: [bone.key for bone in bones] for finger, bones in fingers.items()}


def segments(side, fingers=FINGERS):
    return {finger: [f"{finger}{n}_{side}" for n in (1, 2, 3)] for finger in fingers}


@pytest.mark.parametrize("side", "lr")
@pytest.mark.parametrize("count", [2, 4, 5])
def test_fingers_are_found_past_metacarpals_tips_and_helpers(side, count):
    for metacarpal, tip, boxes in itertools.product([False, True], repeat=3):
        skeleton = hand(side, FINGERS[:count], metacarpal=metacarpal, tip=tip, boxes=boxes)
        assert fingers_found(skeleton, side) == segments(side, FINGERS[:count])
        skeleton.scramble_names().move(turned((1, 2, 3), 2))
        assert fingers_found(skeleton, side) == segments(side, FINGERS[:count])


def test_a_name_or_the_template_shows_which_finger_is_missing():
    present = ("thumb", "index", "ring", "pinky")
    skeleton = hand("l", present).scramble_names()
    joints = {f"{f}_finger_l_{n}": f"{f}{n}_l" for f in present for n in (1, 2, 3)}
    assert fingers_found(skeleton, "l", skeleton.template(Hand=joints)) == segments("l", present)
    skeleton.names["ring2_l"] = "LeftHandRing2"
    assert fingers_found(skeleton, "l") == segments("l", present)


def test_nameless_fingers_with_no_thumb_to_count_from_are_a_tie():
    skeleton = hand("l", FINGERS[1:])
    assert fingers_found(skeleton, "l") == segments("l", FINGERS[1:])
    with pytest.raises(Unclear, match="the thumb"):
        fingers_found(skeleton.scramble_names(), "l")


@pytest.mark.parametrize("side", "lr")
@pytest.mark.parametrize("fingers", [FINGERS, FINGERS[:2], FINGERS[1:]])
@pytest.mark.parametrize("joints", [3, 4])
def test_a_flat_hand_curls_to_its_palm_however_its_joints_are_oriented(side, fingers, joints):
    chance, skeleton = random.Random(joints), hand(side, tip=True)
    skeleton.move(whole := random_turn(chance))
    shapes = {
        finger: Finger(
            [skeleton.places[f"{finger}{n + 1}_{side}"] for n in range(joints)],
            [random_turn(chance) for _ in range(3)],
        )
        for finger in fingers
    }
    axes = curl_axes(side, skeleton.places[f"hand_{side}"], shapes)
    for finger, (places, turns) in shapes.items():
        bone = (places[1] - places[0]) / np.linalg.norm(places[1] - places[0])
        for axis, turn in zip(axes[finger], turns, strict=True):
            _, up, to_thumb = whole.T @ np.cross(turn @ axis, bone)
            assert to_thumb < -0.5 and up < 0 if finger == "thumb" else up < -0.9


@pytest.mark.parametrize("bend", [0, 0.01, 1, 2.5])
@pytest.mark.parametrize("side", [1, -1])
def test_a_knee_bends_backwards_straight_or_not(bend, side):
    whole, own = turned((1, 2, 3), 1), turned((3, -1, 0), 2)
    calf = turned((1, 0, 0), bend)
    limb = [whole @ at for at in ((0, 45, 0), np.zeros(3), calf @ (0, -40, 0))]
    ahead = whole @ turned((1, 0, 0), bend / 2) @ (0, 0, 50)
    knee = hinge(limb, whole @ calf @ own, whole @ (14 * side, 0, 0), ahead, np.zeros(3))
    assert own @ knee.axis == pytest.approx([1, 0, 0], abs=1e-6) and knee.bend_point_side == side
    assert own @ knee.bend_direction == pytest.approx([0, 0, 1], abs=1e-6)
    bare = hinge(limb, whole @ calf @ own, None, None, whole @ (0, 0, 1))
    assert bare.axis == pytest.approx(knee.axis, abs=1e-6) and bare.bend_point_side == 0
    assert (hinge(limb, own, None, None, np.zeros(3)) is None) == (bend < 1)
