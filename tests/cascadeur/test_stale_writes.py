"""Writes start from true values, though the app leaves frames past the playhead stale."""

import json

import pytest

from tests.cascadeur.actor import CURLED, OFFSET, UP, Actor

pytestmark = pytest.mark.rigs


@pytest.fixture
def lifted(cascadeur):
    """The artist has lifted a hand and moved a parent at key 30, with the playhead at 0."""
    shot = cascadeur.shot(frames=61)
    shot.artist("edit", "hand_MainPoint_r", 30, [0, 8, 0])
    shot.artist("edit", "Sphere", 30, [0, 20, 0])
    assert 35 in shot.artist("stale_frames")
    return Actor(shot)


def test_a_finger_is_keyed_beside_stale_frames(lifted):
    lifted.shot.mark()
    poses = [{"frame": frame, "hands": {"left": {"ring1": CURLED}}} for frame in (35, 40)]
    assert "notes" not in lifted.ok("set_hand_pose_sequence", poses=poses)
    assert all("ring" in name or "_l" in name for name in lifted.shot.changes()["objects"])
    assert lifted.shot.artist("stale_frames") == []


def test_an_offset_adds_to_the_true_pose(lifted):
    x, y, z = lifted.shot.artist("value", "hand_r", 35)
    lifted.ok(OFFSET, frames=[35], offsets=UP)
    assert lifted.shot.artist("value", "hand_r", 35) == pytest.approx([x, y + 3, z], abs=0.01)


def test_a_mirror_reflects_the_true_pose(lifted):
    height = lifted.shot.artist("value", "hand_r", 35)[1]
    lifted.ok("mirror_pose", frame=35)
    assert lifted.shot.artist("value", "hand_l", 35)[1] == pytest.approx(height, abs=0.05)


@pytest.mark.parametrize(
    ("tool", "name", "arguments"),
    [
        ("set_keyframe", "Sphere", {"object": "Sphere", "frame": 35}),
        ("edit_keys", "hand_r", {"action": "add", "frames": [35], "tracks": ["Hand_R"]}),
    ],
)
def test_a_new_key_holds_the_true_pose(lifted, tool, name, arguments):
    place = lifted.shot.artist("value", name, 35)
    result = lifted.shot.ok(tool, **arguments)
    assert lifted.shot.artist("value", name, 35) == pytest.approx(place, abs=0.01)
    assert result.get("before", {"position": place})["position"] == pytest.approx(place)


def test_a_world_pose_holds_under_a_stale_parent(cascadeur):
    shot = cascadeur.shot(characters=0)
    shot.ok("set_keyframe", object="Cone", frame=15)
    shot.artist("edit", "Sphere", 30, [0, 20, 0])
    shot.ok("set_transform", object="Cone", frame=15, position=[1, 2, 3])
    assert shot.artist("value", "Cone", 15) == pytest.approx([1, 2, 3], abs=1e-4)


def test_snapshots_and_pose_files_hold_true_values_and_leave_redo_alone(lifted, tmp_path):
    shot, path = lifted.shot, tmp_path / "pose.json"
    shot.ok("set_keyframe", object="prop_tip", frame=20)
    for name in ("prop_root", "hand_MainPoint_r", "Cube"):
        shot.artist("edit", name, 30, [0, 3, 0])
    shot.artist("undo")
    history = shot.artist("history"), shot.artist("history", undone=True)
    shot.mark()
    saved = [lifted.ok("save_pose_snapshot"), shot.ok("save_pose_snapshot", root="prop_root")]
    lifted.ok("save_pose_snapshot", path=str(path), frame=35)
    assert lifted.call(OFFSET, frames=[35], offsets={"head": [0, 300, 0]}).state == "rolled_back"
    assert (shot.artist("history"), shot.artist("history", undone=True)) == history
    hand = json.loads(path.read_text())["payload"]["pose"]["right_hand"]["center"]
    assert hand == pytest.approx(shot.artist("value", "hand_r", 35), abs=0.01)

    lifted.ok(OFFSET, frames=[35], offsets=UP)
    shot.ok(
        "set_local_transform", root="prop_root", object="prop_tip", frame=20, position=[1, 2, 3]
    )
    for each in saved:
        lifted.restore(each)
    assert shot.changes() == {}
