"""What character edits change, what they keep, and what they refuse."""

import hashlib
import json

import pytest

from bench import cascadeur_cost
from tests.cascadeur.actor import (
    BEZIER,
    CURLED,
    FIXED,
    LINEAR,
    OFFSET,
    PRESERVING,
    RIGS,
    STEP,
    UP,
    Actor,
    retimed,
    shifted,
)
from tests.sampling import sampled

pytestmark = pytest.mark.rigs

STAY = [(0, 0), (10, 10), (20, 20), (30, 30)]


@pytest.mark.rigs(*RIGS)
def test_an_offset_on_eight_keys_keeps_every_curve(cascadeur):
    actor = Actor(shot := cascadeur.shot(frames=161))
    shot.artist("set_interpolation", "Foot_L", "FIXED")
    frames, steps = list(range(40, 120, 10)), shot.artist("history")
    earlier = actor.pose(70)["right_hand"]
    shot.mark()
    result = actor.ok(PRESERVING, frames=frames, offsets=UP)

    changes = shot.changes()
    assert "structure" not in changes
    assert not [name for name in changes["objects"] if name.startswith(("foot", "toe", "Cube"))]
    assert min(map(min, changes["objects"].values())) > 20
    assert max(map(max, changes["objects"].values())) < 130
    assert len(shot.artist("history")) == len(steps) + 1
    for slot, position in shifted(earlier, [0, 3, 0]).items():
        assert result["poses"][3]["pose"]["right_hand"][slot] == pytest.approx(position, abs=1e-3)
    assert "omitted" not in result and result["controls_written"] == 24
    assert result["curve_preservation"]["fixed_tracks_protected"] == 1
    impact = result["edit_impact"]["frames"][7]
    delta = impact["direct_roles"]["right_hand"]["slots"]["center"]["actual_delta"]
    assert delta == pytest.approx([0, 3, 0], abs=1e-3)
    assert list(impact["coupled_roles"]) == ["right_elbow"]


def test_a_new_key_takes_the_mode_that_it_splits_and_nothing_else_changes(actor, shot):
    shot.artist("set_interpolation", "Hand_R", "LOW_AMPLITUDE_BEZIER", [10])
    shot.artist("set_sections", "Hand_R", [10, 20], left_weight=0.1, right_weight=0.8)
    shot.artist("set_interpolation", "Foot_R", "FIXED")
    before = actor.sections()
    hand = shifted(actor.pose(15)["right_hand"], [1, 2, 0])
    result = actor.ok("set_semantic_pose", frame=15, pose={"right_hand": hand})
    after = actor.sections()
    assert after["Hand_R"].pop(15)["interpolation"] == 1
    assert after == before
    assert result["poses"][0]["pose"]["right_hand"]["center"] == pytest.approx(
        hand["center"], abs=1e-3
    )
    assert len(result["poses"][0]["joint_state"]) == 11


@pytest.mark.parametrize("is_baked", [False, True])
def test_a_posed_frame_counts_as_a_key_of_the_whole_character(actor, shot, is_baked):
    if is_baked:
        shot.artist("set_interpolation", "Head", "FIXED")
    head = shifted(actor.pose(15)["head"], [0, 0, 0.5])
    actor.ok("set_semantic_pose", frame=15, pose={"head": head})
    before, hand = actor.sections(), actor.pose(15)["right_hand"]
    asked = {"frames": [10, 15], "operation": PRESERVING, "roles": ["right_hand"]}
    assert actor.ok("get_character_edit_readiness", **asked)["status"] == "PREFLIGHT_PASSED"

    first, second = (actor.ok(PRESERVING, frames=[10, 15], offsets=UP) for _ in range(2))
    reports = first["curve_preservation"], second["curve_preservation"]
    assert [(own["keys_added"], own["key_layout_and_track_metadata"]) for own in reports] == [
        (1, "exact but for keys_added"),
        (0, "exact"),
    ]
    after = actor.sections()
    assert after["Hand_R"].pop(15)["interpolation"] == BEZIER and after == before
    raised = shifted(hand, [0, 6, 0])["center"]
    assert actor.pose(15)["right_hand"]["center"] == pytest.approx(raised, abs=1e-3)


def test_an_artist_s_lone_key_or_a_pose_taken_back_is_no_key_of_other_tracks(actor, shot):
    shot.artist("edit", "hand_MainPoint_l", 5)
    actor.ok(PRESERVING, frames=[5], offsets={"left_hand": [0, 1, 0]})
    actor.restore(actor.ok(OFFSET, frames=[15], offsets={"head": [0, 0, 0.5]}))
    for frame in (5, 15):
        actor.refused("CURVE_KEY_REQUIRED", PRESERVING, frames=[frame], offsets=UP)


def test_a_track_without_motion_becomes_linear(actor, cascadeur):
    cascadeur.artist("""
scene = app.current_scene().domain_scene()
track = scene.layers_viewer().layer_id_by_obj_id(scene.model_viewer().get_objects("hand_r")[0])
keys = (10, 20, 30)
scene.modify("Clear", lambda m, *_: [m.layers_editor().unset_section(f, track) for f in keys])
""")
    actor.ok(OFFSET, frames=[20, 8], offsets=UP)
    assert actor.modes("Hand_R") == {0: LINEAR, 8: LINEAR, 20: STEP}


def test_interpolation_sets_the_intervals_written(actor):
    actor.ok(OFFSET, frames=[10, 25, 30], offsets=UP, interpolation="LINEAR")
    assert actor.modes("Hand_R") == {0: BEZIER, 10: LINEAR, 20: BEZIER, 25: LINEAR, 30: STEP}


def test_a_baked_frame_is_written_in_place(actor, shot):
    shot.artist("set_interpolation", "Hand_R", "FIXED")
    shot.mark()
    actor.ok(OFFSET, frames=[15], offsets=UP)
    changes = shot.changes()
    assert "structure" not in changes and changes["objects"]["hand_MainPoint_r"] == [15]


def test_a_pose_by_point_id_can_be_copied_between_frames(actor):
    source = actor.ok("get_character_pose", frame=30)
    result = actor.ok("set_character_pose", frame=4, pose=source["pose"])
    assert (result["controls_written"], result["solver_adjustments"]) == (43, {})
    assert result["rig_metrics"]["connection_count"] == 24
    assert len(result["joints"]) == result.get("next_offset", actor.joint_count)
    assert actor.pose(4)["head"]["center"] == pytest.approx(
        actor.pose(30)["head"]["center"], abs=1e-3
    )
    source["pose"].popitem()
    actor.refused("INCOMPLETE_CHARACTER_POSE", "set_character_pose", frame=4, pose=source["pose"])


@pytest.mark.parametrize("count", sampled([200, 1000], [200]))
def test_many_sampled_poses_go_in_one_step(cascadeur, count):
    actor = Actor(shot := cascadeur.shot(frames=count + 1))
    pose = actor.pose(0)
    poses = [
        {"frame": f, "pose": pose | {"left_hand": shifted(pose["left_hand"], [0, f / count, 0])}}
        for f in range(count)
    ]
    shot.mark()
    result = actor.ok("set_pose_sequence", poses=poses, sampled_motion=True, timeout_s=110)
    assert (result["sample_count"], len(shot.artist("history"))) == (count, 1)
    wanted = poses[-1]["pose"]["left_hand"]["center"]
    assert shot.artist("value", "hand_l", count - 1) == pytest.approx(wanted, abs=1e-3)
    points = json.dumps(actor.ok("get_character_pose", frame=63)["pose"], sort_keys=True)
    assert result["actual_point_hashes"][63] == {
        "frame": 63,
        "native_point_sha256": hashlib.sha256(points.encode()).hexdigest(),
    }
    shot.ok("restore_pose_snapshot", snapshot_id=result["snapshot_id"], timeout_s=110)
    assert shot.changes() == {}


def test_a_large_report_is_cut_to_fit_and_says_so(cascadeur):
    actor = Actor(cascadeur.shot(frames=121))
    result = actor.ok(OFFSET, frames=list(range(120)), offsets={"pelvis": [0, -1, 0]})
    assert result["frames_written"] == list(range(120))
    assert result["poses"] and result["edit_impact"]["frames"]
    assert {"poses", "rig_metrics", "solver_adjustments"} <= result["omitted"].keys()


def test_a_report_that_fits_is_not_cut(cascadeur):
    actor = Actor(cascadeur.shot(frames=64))
    lowered = {"pelvis": shifted(actor.pose(0)["pelvis"], [0, -3, 0])}
    few = actor.ok("set_pose_sequence", poses=[{"frame": f, "pose": lowered} for f in (0, 10, 20)])
    assert len(few["solver_adjustments"]) > 64 and "omitted" not in few
    pose = actor.pose(0)
    samples = [{"frame": frame, "pose": pose} for frame in range(64)]
    sampled = actor.ok("set_pose_sequence", poses=samples, sampled_motion=True)
    assert [each["frame"] for each in sampled["rig_metrics"]] == [*range(64)]
    assert "omitted" not in sampled


def test_a_long_report_keeps_what_fits_and_says_how_to_get_the_rest(cascadeur):
    actor = Actor(cascadeur.shot(frames=64))
    poses = [
        {"frame": f, "pose": {"pelvis": shifted(actor.pose(f)["pelvis"], [0, -3, 0])}}
        for f in range(0, 40, 10)
    ]
    adjusted = actor.ok("set_pose_sequence", poses=poses)
    assert len(adjusted["solver_adjustments"]) > 100
    assert "solver_adjustments" not in adjusted.get("omitted", {})
    poses = [{"frame": f, "pose": {"head": actor.pose(f)["head"]}} for f in range(0, 70, 10)]
    result = actor.ok("set_pose_sequence", poses=poses)
    shown = sum("joint_state" in pose for pose in result["poses"])
    assert len(result["poses"]) == 7 and 2 <= shown < 7
    assert f"first {shown} poses" in result["omitted"]["joint_state"]


def test_a_miss_names_its_slot_and_tells_a_partial_hand_from_a_far_one(actor):
    hand = actor.pose(10)["right_hand"]
    partial = {"center": shifted(hand, [5, 14, 0])["center"]}
    far = shifted(hand, [0, 300, 0])
    for slots, advice in ((partial, "also give direction, orientation"), (far, "rig's reach")):
        error = actor.call("set_semantic_pose", frame=10, pose={"right_hand": slots}).error
        assert "right_hand." in error["message"] and advice in error["message"]
    wrong = {"right_hand": {"position": [0, 0, 0]}}
    assert "mean" not in actor.refused("INVALID_PARAMS", "set_semantic_pose", frame=0, pose=wrong)


@pytest.mark.rigs(*RIGS)
def test_fingers_move_and_the_body_does_not(actor, shot):
    shot.mark()
    poses = [{"frame": f, "hands": {"right": {"index1": CURLED}}} for f in range(3, 27, 3)]
    result = actor.ok("set_hand_pose_sequence", poses=poses)
    assert result["poses"][7]["hands"]["right"]["index1"] == pytest.approx(CURLED, abs=1e-5)
    assert all("index" in name for name in shot.changes()["objects"])
    assert set(actor.modes("Fingers_R").values()) == {BEZIER, STEP}
    assert actor.modes("Fingers_R")[15] == BEZIER


@pytest.mark.rigs(*RIGS)
def test_retiming_carries_body_and_fingers_also_from_a_lone_key(actor):
    actor.ok(OFFSET, frames=[15], offsets=UP)
    earlier = [(actor.pose(f), actor.ok("get_hand_pose", frame=f)["hands"]) for f in (10, 15, 20)]
    keys = retimed((0, 0), (10, 15), (15, 20), (20, 24), (30, 30))
    result = actor.ok("retime_character_motion", keys=keys)
    assert max(result["key_pose_point_errors"].values()) < 0.01
    for frame, (pose, hands) in zip((15, 20, 24), earlier, strict=True):
        now = actor.pose(frame)["right_hand"]["center"]
        assert now == pytest.approx(pose["right_hand"]["center"], abs=0.01)
        finger = actor.ok("get_hand_pose", frame=frame)["hands"]["left"]["index2"]
        assert finger == pytest.approx(hands["left"]["index2"], abs=1e-4)
    assert actor.modes("Torso") == {0: LINEAR, 15: LINEAR, 20: LINEAR, 24: LINEAR, 30: STEP}
    assert actor.sections()["Head"][24]["key"]["right_weight_velocity"] == pytest.approx(0.6)


def test_retiming_takes_a_posed_frame_of_a_baked_track_for_a_key(actor, shot):
    shot.artist("set_interpolation", "Hand_R", "FIXED")
    keys = retimed((0, 0), (10, 10), (15, 17), (20, 20), (30, 30))
    actor.refused("KEY_LAYOUT_MISMATCH", "retime_character_motion", keys=keys)
    actor.ok(OFFSET, frames=[15], offsets=UP)
    raised = actor.pose(15)["right_hand"]["center"]
    actor.ok("retime_character_motion", keys=keys)
    assert actor.pose(17)["right_hand"]["center"] == pytest.approx(raised, abs=0.01)


def test_retiming_can_pin_planted_feet(actor):
    keys = retimed((0, 0), (10, 6), (20, 22), (30, 30), mode="BEZIER")
    contacts = actor.ok("retime_character_motion", keys=keys, stabilize_contacts=True)["contacts"]
    assert (contacts["baked_tracks"], contacts["point_writes"]) == (2, 27 * 8)
    assert actor.modes("Foot_L") == {0: FIXED, 6: FIXED, 22: FIXED, 30: STEP}
    actor.ok(OFFSET, frames=[6], offsets={"left_foot": [0, 2, 0]})
    keys = retimed((0, 0), (6, 6), (22, 22), (30, 30))
    actor.refused("MOVING_CONTACT", "retime_character_motion", keys=keys, stabilize_contacts=True)


def test_one_character_s_edit_and_restore_leave_another_alone(cascadeur):
    shot = cascadeur.shot(characters=2)
    first, second = Actor(shot, 0), Actor(shot, 1)
    shot.mark()
    edit = first.ok(OFFSET, frames=[15], offsets=UP)
    second.ok(PRESERVING, frames=[10], offsets=UP)
    first.restore(edit)
    changes = shot.changes()
    assert "structure" not in changes
    assert all(name.startswith("character1:") for name in changes["objects"])


def fingers(frame=0, **hands):
    return {"poses": [{"frame": frame, "hands": hands}]}


@pytest.mark.parametrize(
    ("code", "tool", "arguments", "says"),
    [
        ("FRAME_OUT_OF_RANGE", OFFSET, {"frames": [0, 31], "offsets": UP}, "0 to 30"),
        ("FRAME_OUT_OF_RANGE", "set_hand_pose_sequence", fingers(31, left={"ring1": CURLED}), "30"),
        ("CURVE_KEY_REQUIRED", PRESERVING, {"frames": [12], "offsets": UP}, "[0, 10, 20, 30]"),
        ("KEY_LAYOUT_MISMATCH", "retime_character_motion", {"keys": retimed(*STAY[::3])}, "10, 20"),
        ("INVALID_PARAMS", "retime_character_motion", {"keys": retimed((0, 1), (9, 9))}, "first"),
        ("INVALID_PARAMS", OFFSET, {"frames": [1, 1], "offsets": UP}, "more than once"),
        ("INVALID_PARAMS", "get_semantic_pose_sequence", {"frames": [1, 1]}, "more than once"),
        ("INVALID_PARAMS", "get_semantic_pose", {"frame": 0, "roles": ["tail"]}, "pelvis"),
        (
            "INVALID_PARAMS",
            OFFSET,
            {"frames": [0], "offsets": {"lefthand": [0, 0, 0]}},
            "left_hand",
        ),
        ("INVALID_PARAMS", "set_semantic_pose", {"frame": 0, "pose": {"head": {}}}, "neck"),
        ("INVALID_PARAMS", "set_hand_pose_sequence", fingers(left={"ring4": CURLED}), "ring3"),
        ("INVALID_PARAMS", "set_hand_pose_sequence", fingers(left={"ring1": [1, 1, 0, 0]}), "unit"),
    ],
)
def test_bad_input_is_refused_with_what_is_valid(actor, code, tool, arguments, says):
    assert says in actor.refused(code, tool, **arguments)


def test_sampled_motion_must_not_stretch_a_limb(actor):
    poses = [{"frame": frame, "pose": actor.pose(frame)} for frame in (0, 1)]
    poses[1]["pose"]["left_foot"]["heel"][1] -= 1
    arguments = {"poses": poses, "sampled_motion": True}
    assert "left_foot" in actor.refused("INVALID_PARAMS", "set_pose_sequence", **arguments)


def test_a_locked_finger_track_is_refused(actor, shot):
    shot.artist("lock_track", "Fingers_L")
    actor.refused(
        "UNSAFE_FINGER_TRACK", "set_hand_pose_sequence", **fingers(left={"ring1": CURLED})
    )


@pytest.mark.parametrize("tool", sampled([OFFSET, PRESERVING], [OFFSET]))
def test_an_offset_s_native_calls_follow_the_edit_and_not_the_clip(studio, tool):
    cost = cascadeur_cost.measure(studio, tool)
    assert cost.offset * 10 <= cost.baseline
    assert cost.offset_on_longer_clip <= 2 * cost.offset


def test_posing_a_hand_takes_at_most_seven_thousand_native_calls(studio):
    simulator = studio.cascadeur("--frames", 401)
    calls = cascadeur_cost.pose_calls(studio.local_broker("--app", "cascadeur"), simulator)
    assert calls["a hand"] <= 7000 and calls["a hand, between keys"] <= 7000, calls
