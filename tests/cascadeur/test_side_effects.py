"""Random edits of every kind, in an app whose own edits have random side effects."""

import random
from collections import Counter

import pytest

from tests.cascadeur.actor import CURLED, OFFSET, PRESERVING, Actor, shifted
from tests.cascadeur.sabotage import fail_after_commit
from tests.sampling import sampled

TRACKS = ["Pelvis", "Torso", "Head", "Arm_R", "Hand_R", "Fingers_L", "Leg_L", "Foot_L", "Cube"]
ROLES = ["pelvis", "chest", "head", "right_hand", "right_elbow", "left_foot"]
SWITCHES = [
    ("history", "vanishes"),
    ("abort", "keeps_values"),
    ("clamped_undo", "fails"),
    ("residual", "every_write"),
    ("winding_path", "follows"),
    ("ankle_track", "leg"),
    ("change_section", "first_only"),
]


def varied_actor(cascadeur, pick):
    for switch in pick.sample(SWITCHES, 2):
        cascadeur.switch(*switch)
    shot = cascadeur.shot(frames=61, rig=pick.choice(["cascy", "quinn", "manny"]))
    for track in pick.sample(TRACKS, 3):
        mode = pick.choice(["FIXED", "CLAMPED_BEZIER", "STEP", "LINEAR"])
        shot.artist("set_interpolation", track, mode, [0, 30])
    shot.artist("set_sections", pick.choice(TRACKS), key_ik_fk=1, interval_ik_fk=1)
    shot.ok("edit_keys", action="add", frames=[*range(2, 60, 3)], tracks=[pick.choice(TRACKS)])
    shot.artist("set_value", "Center of Mass", 20, "priority_frame", True)
    shot.artist("edit", "hand_MainPoint_l", pick.randrange(61), [0, 2, 0])
    return Actor(shot)


def random_edit(actor, pick, snapshots, pose_file):
    """A tool and its arguments."""
    ours, frame = {"character_id": actor.id}, pick.randrange(61)
    frames, by = pick.sample(range(61), 2), [pick.uniform(-2, 2) for _ in range(3)]
    role, tracks = pick.choice(ROLES), pick.sample(TRACKS, 2)

    def retime():
        keys = sorted(set().union(*actor.sections().values()))
        inner = sorted(pick.sample(range(1, keys[-1]), len(keys) - 2))
        pairs = zip(keys, [0, *inner, keys[-1]], strict=True)
        return ours | {"keys": [{"source": a, "target": b} for a, b in pairs]}

    def fingers():
        return [{"frame": f, "hands": {"left": {"ring1": CURLED}}} for f in frames]

    def pose():
        return {role: shifted(actor.pose(frame)[role], by)}

    key, stepped = pick.choice([10, 60]), {"interpolation": "STEP"}
    joints = {"prop_mid": {"position": by, "rotation_wxyz": CURLED}}
    makers = [
        (OFFSET, lambda: ours | {"frames": frames, "offsets": {role: by}}),
        (OFFSET, lambda: ours | {"frames": frames, "offsets": {role: by, "left_hand": [0, 99, 0]}}),
        (PRESERVING, lambda: ours | {"frames": [0], "offsets": {role: by}}),
        ("set_semantic_pose", lambda: ours | {"frame": frame, "pose": pose()} | stepped),
        ("set_hand_pose_sequence", lambda: ours | {"poses": fingers()}),
        ("mirror_pose", lambda: ours | {"frame": frame}),
        ("retime_character_motion", retime),
        ("edit_keys", lambda: {"action": "add", "frames": frames, "tracks": tracks}),
        ("edit_keys", lambda: {"action": "delete", "frames": [key], "tracks": tracks}),
        ("set_keyframe", lambda: {"object": "Sphere", "frame": frame}),
        ("set_transform", lambda: {"object": "Cone", "frame": 30, "position": by}),
        ("set_pose", lambda: {"root": "prop_root", "frame": frame, "pose_data": joints}),
        ("extend_timeline", lambda: {"last_frame": 61 + frame}),
        ("restore_pose_snapshot", lambda: {"snapshot_id": pick.choice(snapshots)}),
        ("restore_pose_snapshot", lambda: ours | {"path": pose_file}),
    ]
    tool, make = pick.choice(makers)
    return tool, make()


def run_edits(cascadeur, seed, folder, count):
    """Gives how often each state came with and without a side effect, and the untrue replies."""
    pick, tally, untrue = random.Random(seed), Counter(), []
    shot = (actor := varied_actor(cascadeur, pick)).shot
    snapshots = [actor.ok("save_pose_snapshot")["snapshot_id"]]
    actor.ok("save_pose_snapshot", path=(path := str(folder / "pose.json")), frame=15)
    cascadeur.switch("side_effects", str(seed + 1))
    for _ in range(count):
        tool, arguments = random_edit(actor, pick, snapshots, path)
        shot.mark()
        earlier = len(cascadeur.artist("sim.side_effects()"))
        if pick.random() < 0.6:
            fail_after_commit(cascadeur)
        result = shot.call(tool, **arguments)
        cascadeur.artist("""
from motion_simulators.cascadeur.studio import studio
studio().before_next_commit.clear(), sim.fail_native_call(0)
""")
        effects = cascadeur.artist("sim.side_effects()")[earlier:]
        tally[result.state, bool(effects)] += 1
        if result.state in ("rolled_back", "not_started") and (changes := shot.changes()):
            untrue.append((tool, result.text, effects, changes))
        elif result.state == "recovery_required":
            shot.ok("accept_scene_state")
        elif result.state == "completed" and result.data.get("snapshot_id"):
            snapshots.append(result.data["snapshot_id"])
    return tally, untrue


@pytest.mark.parametrize("seed", sampled(range(24), [3]))
def test_no_reply_says_rolled_back_unless_the_scene_is_as_it_was(cascadeur, tmp_path, seed):
    tally, untrue = run_edits(cascadeur, seed, tmp_path, 24)
    assert untrue == []
    assert tally["rolled_back", True] >= 3
    assert tally["recovery_required", True] + tally["recovery_required", False] <= 2


@pytest.mark.slow
def test_that_property_fails_once_the_comparison_is_blind_to_sections(cascadeur, tmp_path):
    cascadeur.artist("""
from motion_broker_host.recording import capture
honest, capture.same_section = capture.same_section, lambda *_: True
""")
    try:
        runs = (run_edits(cascadeur, seed, tmp_path / str(seed), 24)[1] for seed in range(5))
        assert any(runs)
    finally:
        cascadeur.artist("capture.same_section = honest")


def test_a_completed_edit_names_each_side_effect_that_it_let_stand(cascadeur, actor, shot):
    cascadeur.switch("side_effects", "7")
    noted = 0
    for step in range(40):
        earlier = len(cascadeur.artist("sim.side_effects()"))
        result = actor.call(OFFSET, frames=[10], offsets={"right_hand": [0, (-1) ** step, 0]})
        for effect in [] if result.is_error else cascadeur.artist("sim.side_effects()")[earlier:]:
            name, _, channel = effect["what"].partition(".")
            if (channel, effect["frame"]) != ("global_position", 10):  # That is solver_adjustments.
                assert f"{channel} of {name} at frame {effect['frame']}" in result.data["notes"][-1]
                noted += 1
    assert noted
