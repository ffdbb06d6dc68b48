"""The three forms of snapshot."""

import hashlib
import json
import random

import psutil
import pytest

from tests.cascadeur.actor import CURLED, OFFSET, PRESERVING, UP, Actor, retimed
from tests.sampling import sampled

pytestmark = pytest.mark.rigs


@pytest.mark.slow
def test_after_a_thousand_edits_memory_is_flat_and_the_first_snapshot_restores(own_cascadeur):
    app = own_cascadeur()
    actor = Actor(shot := app.shot(frames=11))
    host = psutil.Process(app.simulator.process.pid)
    shot.mark()
    first = actor.ok("save_pose_snapshot")
    for number in range(1000):
        if number == 200:
            settled = host.memory_info().rss
        offsets = {"right_hand": [0.002, 0.003, 0]}
        actor.ok(OFFSET, frames=[5 if number == 500 else number % 2 * 10], offsets=offsets)
    # The simulator's own Undo history is part of this, at about 3 KB a step.
    assert host.memory_info().rss - settled < 8 << 20
    assert shot.changes()
    restored = actor.restore(first)
    assert (restored["transactions_undone"], restored["frames_verified"]) == (1000, 11)
    assert shot.changes() == {}


@pytest.mark.slow
def test_the_journal_grows_by_what_changed_and_keeps_every_snapshot(cascadeur):
    actor, edits = Actor(shot := cascadeur.shot(frames=61)), []
    for number in range(70):  # More than one chapter of the journal holds.
        cascadeur.artist(f"state{number} = sim.checkpoint()")
        edits.append(actor.ok(OFFSET, frames=[30], offsets={"right_hand": [0.02, 0.05, 0]}))
    # A snapshot_id ends in the offset of its chapter.
    offsets = [int(edit["snapshot_id"][-12:], 16) for edit in edits]
    assert 0 < offsets[-1] / offsets.index(offsets[-1]) < 12_000
    for number in (69, 20, offsets.index(offsets[-1]), 0):
        actor.restore(edits[number])
        assert cascadeur.artist(f"sim.changes_since(state{number})") == {}
    real = edits[20]["snapshot_id"]
    for made_up in (real[:8] + "0" * 24, real[:-1] + "1", real[:20] + "f" * 12):
        shot.refused("SNAPSHOT_NOT_FOUND", "restore_pose_snapshot", snapshot_id=made_up)


def test_snapshots_restore_in_any_order_and_a_restore_can_be_taken_back(actor, shot):
    shot.mark()
    first = actor.ok(OFFSET, frames=[11], offsets=UP)
    raised = actor.pose(13)["right_hand"]["center"]
    second = actor.ok(OFFSET, frames=[12, 20], offsets=UP)
    last = actor.pose(13)["right_hand"]["center"]
    back = actor.restore(first)
    assert (shot.changes(), back["character_id"]) == ({}, actor.id)
    actor.restore(second)
    assert actor.pose(13)["right_hand"]["center"] == pytest.approx(raised, abs=1e-3)
    shot.ok("restore_pose_snapshot", snapshot_id=back["recovery_snapshot_id"])
    assert actor.pose(13)["right_hand"]["center"] == pytest.approx(last, abs=1e-3)


@pytest.mark.parametrize("seed", sampled(range(3), [0]))
def test_any_earlier_state_comes_back_after_random_edits(cascadeur, seed):
    actor, pick = Actor(shot := cascadeur.shot(frames=41)), random.Random(seed)
    shot.artist("set_interpolation", pick.choice(["Leg_L", "Hand_R", "Torso"]), "FIXED", [10])
    roles = ["pelvis", "head", "right_hand", "right_elbow", "left_foot", "left_knee"]
    snapshots = []
    for number in range(8):
        cascadeur.artist(f"state{number} = sim.checkpoint()")
        frames = pick.sample([0, 9, 10, 11, 12, 15, 20, 33, 39, 40], 2)
        mode = {"interpolation": pick.choice([None, None, "LINEAR", "STEP"])}
        if number == 5:
            keys = sorted(set().union(*actor.sections().values()))
            pairs = zip(
                keys, [0, *sorted(pick.sample(range(1, 40), len(keys) - 2)), 40], strict=True
            )
            edit = actor.ok("retime_character_motion", keys=retimed(*pairs, mode="BEZIER"))
        elif number % 4 == 2:
            poses = [{"frame": frame, "hands": {"left": {"ring1": CURLED}}} for frame in frames]
            edit = actor.ok("set_hand_pose_sequence", poses=poses, **mode)
        else:
            offsets = {pick.choice(roles): [pick.uniform(-1, 1) for _ in range(3)]}
            edit = actor.ok(OFFSET, frames=frames, offsets=offsets, **mode)
        snapshots.append((number, edit))
    for number, edit in pick.sample(snapshots, 5):
        actor.restore(edit)
        assert cascadeur.artist(f"sim.changes_since(state{number}, tolerance=0.01)") == {}


def test_restores_work_across_our_other_kinds_of_edit(actor, shot):
    saved, sections, pose = actor.ok("save_pose_snapshot"), actor.sections(), actor.pose(17)
    actor.ok(OFFSET, frames=[15], offsets=UP)
    shot.ok("set_transform", object="Cube", frame=0, position=[1, 2, 3])
    actor.ok("mirror_pose", frame=20)
    shot.ok("extend_timeline", last_frame=50)
    actor.ok(OFFSET, frames=[45], offsets=UP)
    actor.restore(saved)
    assert actor.sections() == sections
    for role in ("left_hand", "right_hand"):
        assert actor.pose(17)[role]["center"] == pytest.approx(pose[role]["center"], abs=0.01)


@pytest.mark.parametrize("ours", ["none", "before", "after"])
def test_an_artist_s_change_to_the_character_is_never_overwritten(actor, shot, ours):
    saved = actor.ok("save_pose_snapshot")["snapshot_id"]
    if ours == "before":
        actor.ok(PRESERVING, frames=[10], offsets=UP)
    shot.artist("edit", "hand_MainPoint_l", 20, [0, 2, 0])
    if ours == "after":
        actor.ok(PRESERVING, frames=[20], offsets=UP)
    message = shot.refused("EXTERNAL_EDIT_DETECTED", "restore_pose_snapshot", snapshot_id=saved)
    assert "_l at frame" in message
    assert not shot.ok("get_recovery_status")["writes_blocked"]


def test_an_edit_s_snapshot_restores_around_an_artist_s_key_nearby(cascadeur):
    actor = Actor(shot := cascadeur.shot(frames=61))
    shot.artist("edit", "hand_MainPoint_r", 40, [0, 2, 0])
    shot.mark()
    shot.artist("undo")
    edit = actor.ok(PRESERVING, frames=[10], offsets=UP)
    shot.artist("edit", "hand_MainPoint_r", 40, [0, 2, 0])
    actor.restore(edit)
    assert shot.changes() == {}


def test_a_snapshot_is_refused_elsewhere_and_after_a_change_of_tracks(cascadeur, actor, shot):
    saved = {"snapshot_id": actor.ok("save_pose_snapshot")["snapshot_id"]}
    other = cascadeur.shot()
    assert shot.scene_id in other.refused(
        "SNAPSHOT_SCENE_MISMATCH", "restore_pose_snapshot", **saved
    )
    shot.refused("SNAPSHOT_NOT_FOUND", "restore_pose_snapshot", snapshot_id="f" * 32)
    shot.artist("move_to_track", "head_MainPoint", "Pelvis")
    shot.refused("SNAPSHOT_STRUCTURE_CHANGED", "restore_pose_snapshot", **saved)


def test_a_joint_snapshot_restores_and_keeps_what_it_replaced(shot):
    shot.mark()
    saved = shot.ok("save_pose_snapshot", root="prop_root")
    assert (saved["joint_count"], saved["frame_count"]) == (3, 31)
    pose = {"prop_mid": {"rotation_wxyz": CURLED}}
    edit = shot.ok("set_pose", root="prop_root", frame=30, pose_data=pose)
    assert shot.ok("restore_pose_snapshot", snapshot_id=edit["snapshot_id"])["joint_count"] == 3
    assert shot.changes() == {}
    shot.ok("set_global_transform", root="prop_root", object="prop_tip", frame=12, position=[1] * 3)
    moved = shot.artist("value", "prop_tip", 12)
    restored = shot.ok("restore_pose_snapshot", snapshot_id=saved["snapshot_id"])
    assert (shot.changes(), restored["spaces_verified"]) == ({}, ["local", "global"])
    shot.ok("restore_pose_snapshot", snapshot_id=restored["recovery_snapshot_id"])
    assert shot.artist("value", "prop_tip", 12) == pytest.approx(moved, abs=1e-4)


@pytest.mark.parametrize("joint", ["prop_mid", "prop_tip"])
def test_a_joint_snapshot_never_wipes_the_artist_s_key(shot, joint):
    saved = shot.ok("save_pose_snapshot", root="prop_root")
    edit = shot.ok(
        "set_pose", root="prop_root", frame=5, pose_data={"prop_mid": {"position": [1] * 3}}
    )
    shot.artist("edit", joint, 25)
    for earlier in (saved, edit):
        restore = {"snapshot_id": earlier["snapshot_id"]}
        message = shot.refused("EXTERNAL_EDIT_DETECTED", "restore_pose_snapshot", **restore)
        assert f"frame 25 of the track of {joint}" in message
    shot.ok("undo_edit", edit=edit["request_id"])
    assert (25 in shot.keys(joint), 5 in shot.keys("prop_mid")) == (True, False)


def test_a_prop_s_snapshot_restores_after_its_parent_has_moved(shot):
    local = shot.artist("value", "Cone", 30, "local_position")
    edit = shot.ok("set_transform", object="Cone", frame=30, position=[1, 2, 3])
    shot.ok("set_transform", object="Sphere", frame=30, position=[4, 5, 6])
    shot.ok("restore_pose_snapshot", snapshot_id=edit["snapshot_id"])
    assert shot.artist("value", "Cone", 30, "local_position") == local
    assert shot.artist("value", "Sphere", 30) == [4, 5, 6]

    edit = shot.ok("set_transform", object="Cone", frame=30, position=[1, 2, 3])
    shot.artist("edit", "Cone", 30)
    shot.refused("EXTERNAL_EDIT_DETECTED", "restore_pose_snapshot", snapshot_id=edit["snapshot_id"])


def test_a_prop_s_snapshot_takes_back_a_later_key_on_the_path_that_it_bent(shot):
    shot.mark()
    edit = shot.ok("set_transform", object="Cube", frame=0, position=[1, 2, 3])
    shot.ok("set_keyframe", object="Cube", frame=8)
    shot.ok("restore_pose_snapshot", snapshot_id=edit["snapshot_id"])
    assert shot.changes() == {}


def test_a_joint_edit_s_snapshot_restores_across_a_move_of_the_root_alone(shot):
    joints = ["prop_root", "prop_mid", "prop_tip"]
    shot.ok("edit_keys", action="add", frames=[*range(2, 30, 2)], tracks=joints)
    shot.mark()
    turn = {"root": "prop_root", "object": "prop_mid", "rotation_wxyz": CURLED}
    first = shot.ok("set_local_transform", frame=2, **turn)
    shot.ok("set_transform", object="prop_root", frame=20, position=[1, 2, 3])
    shot.ok("set_local_transform", frame=20, **turn)
    shot.ok("restore_pose_snapshot", snapshot_id=first["snapshot_id"])
    assert shot.changes() == {}


@pytest.mark.parametrize("seed", range(3))
def test_any_earlier_state_of_a_joint_tree_comes_back_after_random_edits(cascadeur, seed):
    shot, pick = cascadeur.shot(frames=41, characters=0), random.Random(seed)
    joints, snapshots = ["prop_root", "prop_mid", "prop_tip"], []
    for joint in joints:
        keys = {"frames": pick.sample(range(1, 40), pick.choice([1, 12])), "tracks": [joint]}
        shot.ok("edit_keys", action="add", interpolation=pick.choice(["LINEAR", "BEZIER"]), **keys)
    for number in range(12):
        cascadeur.artist(f"state{number} = sim.checkpoint()")
        joint, place = pick.choice(joints), [pick.uniform(-9, 9) for _ in range(3)]
        at = {"object": joint, "frame": pick.randrange(41)}
        match pick.choice(["save", "local", "global", "alone"]):
            case "save":
                snapshots.append((number, shot.ok("save_pose_snapshot", root="prop_root")))
            case "alone":
                shot.ok("set_keyframe", **at)
                shot.ok("set_transform", **at, position=place, rotation_wxyz=CURLED)
            case space:
                edit = shot.ok(f"set_{space}_transform", root="prop_root", **at, position=place)
                snapshots.append((number, edit))
    for number, result in pick.sample(snapshots, len(snapshots)):
        shot.ok("restore_pose_snapshot", snapshot_id=result["snapshot_id"])
        assert cascadeur.artist(f"sim.changes_since(state{number})") == {}


@pytest.fixture
def pose_file(actor, tmp_path):
    path = tmp_path / "pose é.json"
    actor.ok("save_pose_snapshot", path=str(path), frame=10)
    return path


# The last bits of these values differ between builds of numpy, so their hash cannot be pinned.
STATIC_VALUES = """
def as_stored(value):
    if not hasattr(value, "to_quaternion"):
        return value.tolist() if hasattr(value, "tolist") else value
    parts = [getattr(value.to_quaternion(), name)() for name in "wxyz"]
    return parts if next(p for p in parts if abs(p) > 1e-8) > 0 else [-p for p in parts]

scene = app.current_scene().domain_scene()
data, static = scene.data_viewer(), {}
for owner in scene.model_viewer().get_objects():
    for key in data.get_all_data_id(owner):
        if data.get_data(key).mode.name != "Animation":
            static["d:" + key.to_string()] = as_stored(data.get_data_value(key))
    for key in data.get_all_settings_id(owner):
        if data.get_setting(key).mode.name != "Animation":
            static["s:" + key.to_string()] = data.get_setting_value(key)
static
"""


@pytest.mark.rigs("cascy", only=True)
def test_a_pose_file_has_the_hashes_that_cascadeur_mcp_gives(cascadeur, actor, pose_file):
    payload = json.loads(pose_file.read_text())["payload"]
    static = json.dumps(cascadeur.artist(STATIC_VALUES), sort_keys=True, separators=(",", ":"))
    assert payload["static_sha256"] == hashlib.sha256(static.encode()).hexdigest()
    # Pinned for the simulator's sample scene, so that the method cannot drift.
    assert payload["objects_sha256"].startswith("d62343fee7e13785ddd6f74f1c62d974")

    roles = actor.ok("get_rig_semantics")["roles"]
    head = roles["head"]
    entries = head, head["controls"]["center"], head["joint_state"]
    shared = {"readable", "writable", "semantic_role", "control_type"}
    assert [(own["control_type"], own["writable"], own.keys() ^ shared) for own in entries] == [
        ("Point target group", True, {"controls", "joint_state"}),
        ("Point.global_position", True, {"control_id", "name"}),
        ("driven Joint", False, {"joint_id", "name"}),
    ]
    joints, bindings = (
        actor.ok("get_character_skeleton", parts=[part])[part] for part in ("joints", "bindings")
    )
    identity = {
        "character_id": actor.id,
        "roles": roles,
        "hierarchy": sorted((joint["id"], joint["parent_id"]) for joint in joints),
        "bindings": sorted(bindings, key=lambda binding: binding["box_id"]),
    }
    text = json.dumps(identity, sort_keys=True)
    assert payload["rig_fingerprint"] == hashlib.sha256(text.encode()).hexdigest()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_resaved_pose_file_restores_body_and_fingers_in_another_tab(
    cascadeur, pose_file, encoding
):
    text = json.dumps(json.loads(pose_file.read_text()), indent="\t", sort_keys=True)
    pose_file.write_text(text, encoding=encoding, newline="\r\n")
    actor = Actor(shot := cascadeur.shot())
    shot.mark()
    actor.ok(PRESERVING, frames=[10], offsets=UP)
    actor.ok("set_hand_pose_sequence", poses=[{"frame": 10, "hands": {"left": {"ring1": CURLED}}}])
    result = actor.ok("restore_pose_snapshot", path=str(pose_file))
    assert (result["joints_verified"], shot.changes()) == (actor.joint_count, {})


def test_a_pose_file_restores_with_whole_numbers_saved_as_javascript_does(actor, pose_file):
    def shortest(text):
        return int(number) if (number := float(text)).is_integer() else number

    resaved = json.dumps(json.loads(pose_file.read_text(), parse_float=shortest))
    assert resaved != json.dumps(json.loads(pose_file.read_text()))
    pose_file.write_text(resaved)
    assert actor.ok("restore_pose_snapshot", path=str(pose_file))["restored"]


def test_a_pose_file_is_never_overwritten_or_trusted_blindly(cascadeur, actor, shot, pose_file):
    path = str(pose_file)
    actor.refused("SNAPSHOT_EXISTS", "save_pose_snapshot", path=path)
    actor.refused("INVALID_PARAMS", "save_pose_snapshot", path="pose.json")
    Actor(cascadeur.shot(rig="ue")).refused(
        "SNAPSHOT_RIG_MISMATCH", "restore_pose_snapshot", path=path
    )
    shot.artist("add_object", "Lamp")
    actor.refused("SNAPSHOT_STRUCTURE_MISMATCH", "restore_pose_snapshot", path=path)
    tampered = json.loads(pose_file.read_text())
    tampered["payload"]["pose"]["head"]["center"][0] += 1
    pose_file.write_text(json.dumps(tampered))
    assert "checksum" in actor.refused("INVALID_SNAPSHOT", "restore_pose_snapshot", path=path)
    pose_file.write_text("[]")
    actor.refused("INVALID_SNAPSHOT", "restore_pose_snapshot", path=path)
