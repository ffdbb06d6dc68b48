"""Retiming, snapshots and pose files carry all that is authored."""

import hashlib
import json
import math
import shutil
from pathlib import Path

import pytest

from tests.cascadeur.actor import CURLED, FIXED, OFFSET, UP, Actor, retimed
from tests.sampling import sampled

pytestmark = pytest.mark.rigs

RETIME = "retime_character_motion"
WOUND = [2 * math.pi + 0.25, 0.1, 0]
AUTHORED = [
    ("Center of Mass", "priority_frame", [1]),
    ("foot_MainPoint_l", "fulcrum_state", [1]),
    ("hand_MainPoint_r", "flag", [1]),
    ("calf_LimbDir_l", "choice", [2]),
    ("weapon_r", "local_position", [1, 2, 3]),
    ("weapon_l", "local_rotation", WOUND),
    ("f_index1_r", "local_rotation", WOUND),
]
ON_UE5 = {"weapon_r": "ik_hand_r", "weapon_l": "ik_hand_l", "f_index1_r": "index_01_r"}


def channels(shot):
    names = {} if shot.cascadeur.rig == "cascy" else ON_UE5
    return [(names.get(name, name), data, value) for name, data, value in AUTHORED]


def author(shot, frame):
    for name, data, value in channels(shot):
        shot.artist("set_value", name, frame, data, value)


def authored(shot, frame):
    names = [(name, data.replace("local_rotation", "angles")) for name, data, _ in channels(shot)]
    return [pytest.approx(shot.artist("value", n, frame, d), abs=1e-4) for n, d in names]


def moves(*pairs):
    return [{"source": source, "target": target} for source, target in pairs]


@pytest.mark.parametrize("rig", sampled(["cascy", "quinn", "manny", "mixamo"], ["cascy", "quinn"]))
def test_every_channel_that_the_simulator_authors_is_found(cascadeur, rig):
    Actor(cascadeur.shot(rig=rig)).pose(0)
    missed = cascadeur.artist("""
from motion_broker_host.recording.subjects import subjects_of
from motion_broker_host.rig.character import Rigs
from motion_simulators.cascadeur.studio import studio
scene, document = app.current_scene().domain_scene(), studio().active.document
subjects = subjects_of(Rigs(scene), scene.model_viewer().get_objects())
found = {a.key for subject in subjects for a in subject.attributes if a.is_source}
[a.name for a in (document.data | document.settings).values() if a.source and a.id not in found]
""")
    assert missed == []


@pytest.mark.parametrize("kind", ["setting", "data"])
def test_every_channel_moves_with_its_key(cascadeur, kind):
    cascadeur.switch("priority_frame", kind)
    cascadeur.switch("set_sections", "crash")
    actor = Actor(shot := cascadeur.shot())
    plain = authored(shot, 10)
    author(shot, 20)
    shot.mark()
    edit = actor.ok(RETIME, keys=retimed((0, 0), (10, 10), (20, 16), (30, 30)))
    assert [value for *_, value in AUTHORED] == authored(shot, 16)
    assert [each.expected for each in authored(shot, 10)] == plain
    actor.restore(edit)
    assert shot.changes() == {}


def test_each_track_keeps_its_own_modes_and_keys(actor, shot):
    shot.artist("set_interpolation", "Head", "STEP", [10])
    shot.artist("set_interpolation", "Torso", "CLAMPED_BEZIER")
    shot.artist("set_sections", "Arm_L", [20], key_ik_fk=1, interval_ik_fk=2, left_weight=0.75)
    shot.artist("set_sections", "Foot_L", [20], key_fixation=2, interval_fixation=2, label=3)
    shot.artist("edit", "hand_MainPoint_r", 5)
    shot.ok("edit_keys", action="delete", frames=[10, 20, 30], tracks=["Fingers_L"])
    shot.artist("lock_track", "Fingers_L")
    before, where = actor.sections(), {0: 0, 5: 5, 10: 10, 20: 16, 30: 30}
    actor.ok(RETIME, keys=moves(*where.items()))
    assert actor.sections() == {
        track: {where[frame]: section for frame, section in own.items()}
        for track, own in before.items()
    }


@pytest.mark.parametrize("keys", [moves, retimed])
def test_baked_motion_is_stretched_with_its_keys(actor, shot, keys):
    shot.artist("set_interpolation", "Hand_R", "FIXED")
    actor.ok(OFFSET, frames=[15], offsets=UP)
    shot.artist("clear_history")
    peak, between = (shot.artist("value", "hand_r", frame) for frame in (15, 14))
    shot.mark()
    edit = actor.ok(RETIME, keys=keys((0, 0), (10, 5), (20, 25), (30, 30)))
    assert actor.modes("Hand_R")[5] == FIXED
    assert shot.artist("value", "hand_r", 15) == pytest.approx(peak, abs=0.01)
    assert shot.artist("value", "hand_r", 13) == pytest.approx(between, abs=0.01)
    actor.restore(edit)
    assert shot.changes() == {}


def test_a_snapshot_brings_back_a_deleted_key_whole(actor, shot):
    author(shot, 20)
    shot.artist("set_sections", "Hand_L", [20], key_ik_fk=1, interval_ik_fk=1)
    shot.artist("set_sections", "Head", [20], interpolation=7, description="nods")
    shot.artist("set_value", "Cube", 30, "local_rotation", WOUND)
    shot.mark()
    body = actor.ok("edit_keys", action="delete", frames=[20])
    prop = shot.ok("set_transform", object="Cube", frame=30, rotation_wxyz=CURLED)
    for edit in (body, prop):
        actor.restore(edit)
    assert shot.changes() == {}


def test_a_longer_clip_holds_every_channel(shot):
    author(shot, 30)
    shot.ok("extend_timeline", last_frame=40)
    assert [value for *_, value in AUTHORED] == authored(shot, 40)


def test_a_pose_file_carries_every_channel_to_another_tab(cascadeur, actor, shot, tmp_path):
    author(shot, 20)
    actor.ok("save_pose_snapshot", path=(path := str(tmp_path / "pose.json")), frame=20)
    Actor(other := cascadeur.shot()).ok("restore_pose_snapshot", path=path)
    assert [value for *_, value in AUTHORED] == authored(other, 20)


def test_a_version_1_pose_file_restores_and_keeps_what_it_lacks(actor, shot, tmp_path):
    author(shot, 20)
    actor.ok("save_pose_snapshot", path=str(path := tmp_path / "pose.json"), frame=20)
    payload = json.loads(path.read_text())["payload"] | {"version": 1}
    del payload["channels"]
    text = json.dumps(payload, sort_keys=True, separators=(",", ":"))
    checksum = hashlib.sha256(text.encode()).hexdigest()
    path.write_text(json.dumps({"payload": payload, "sha256": checksum}))
    shot.mark()
    actor.ok(OFFSET, frames=[20], offsets={"pelvis": [0, -5, 0]})
    hands = {"left": {"ring1": CURLED}, "right": {"index1": [math.cos(0.3), math.sin(0.3), 0, 0]}}
    actor.ok("set_hand_pose_sequence", poses=[{"frame": 20, "hands": hands}])
    actor.ok("restore_pose_snapshot", path=str(path))
    assert shot.changes() == {}
    assert [value for *_, value in AUTHORED] == authored(shot, 20)


@pytest.mark.rigs("cascy", only=True)
def test_a_version_1_recovery_record_gates_its_scene_and_restores_it(cascadeur, tmp_path):
    """The record is of a new three-frame tab's character and Cube, as version 0.2.0 stored it."""
    shot, record = cascadeur.shot(frames=3), Path(__file__).with_name("recovery-version-1.json")
    shot.ok("save_scene_copy", destination=str(path := tmp_path / "shot.casc"))
    shot.name = path.name
    shot.mark()
    shot.artist("edit", "hand_MainPoint_r", 2, [0, 3, 0])
    shot.artist("set_value", "f_ring1_l", 1, "local_rotation", [0.5, 0, 0])
    shot.artist("set_value", "Cube", 2, "local_rotation", [0.5, 0, 0])
    stored = cascadeur.artist(f"""
from pathlib import Path
from motion_broker_host.recording.recovery import gate_file
gate_file(Path({str(cascadeur.studio.home)!r}), app.current_scene().get_path_name())
""")
    Path(stored).parent.mkdir(exist_ok=True)
    shutil.copy(record, stored)
    status = shot.ok("get_recovery_status")
    assert status["status"] == "RECOVERY_REQUIRED"
    shot.ok("restore_pose_snapshot", snapshot_id=status["recovery_snapshot_id"])
    assert shot.changes() == {} and not Path(stored).exists()
