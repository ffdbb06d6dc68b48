"""An animator's session, through an MCP client, on the simulator as it starts."""

import math

import pytest

from bench.harness.studio import until

KEYS = [10, 20, 30, 40, 50, 60, 70, 80]
FIST = [math.cos(0.6), 0, math.sin(0.6), 0]
FINGERS = [f"{finger}{n}" for finger in ("index", "middle", "ring", "pinky") for n in (1, 2, 3)]


def test_raise_a_hand_close_it_play_look_and_export(studio, tmp_path):
    cascadeur, broker = studio.cascadeur(), studio.broker()
    listed = broker.ok("list_characters").data
    scene = {"scene_id": listed["scene_id"]}
    ids = scene | {"character_id": listed["characters"][0]["character_id"]}
    offset = "offset_semantic_pose_sequence_preserving_curves"
    cascadeur.artist("start = sim.checkpoint()")
    tracks = cascadeur.artist("sim.dump()['tracks']")

    def hand_heights():
        return [cascadeur.artist(f"sim.value('hand_r', {frame})")[1] for frame in [0, *KEYS, 90]]

    asked = {"frames": KEYS, "operation": offset, "roles": ["right_hand"]}
    ready = broker.ok("get_character_edit_readiness", **ids, **asked).data
    assert ready["status"] == "PREFLIGHT_PASSED"
    copy = broker.ok("save_scene_copy", **scene, destination=str(tmp_path / "before.casc")).data
    assert copy["tab_rebound"]

    heights, picture = hand_heights(), broker.ok("capture_viewport", frame=40).picture
    raised = broker.ok(offset, **ids, frames=KEYS, offsets={"right_hand": [0, 6, 0]}).data
    assert raised["curve_preservation"]["verified"]
    lifts = [now - earlier for now, earlier in zip(hand_heights(), heights, strict=True)]
    assert lifts == pytest.approx([0, *[6] * 8, 0], abs=0.03)

    cascadeur.artist("raised = sim.checkpoint()")
    error = broker.call(offset, **ids, frames=KEYS, offsets={"right_hand": [-300, 0, 0]}).error
    assert (error["execution_state"], error["rollback_verified"]) == ("rolled_back", True)
    assert "RIG_TARGET_MISMATCH" in error["message"]
    assert cascadeur.artist("sim.changes_since(raised)") == {}

    fist = {"right": dict.fromkeys(FINGERS, FIST)}
    broker.ok("set_hand_pose_sequence", **ids, poses=[{"frame": f, "hands": fist} for f in KEYS])
    closed = broker.ok("get_hand_pose", **ids, frame=40).data["hands"]["right"]
    assert closed["index2"] == pytest.approx(FIST, abs=1e-4)

    broker.ok("play_animation", **scene, start_frame=10, end_frame=25)
    until(lambda: broker.ok("get_current_frame").data["playback"] == "stopped")
    assert broker.ok("stop_animation", **scene).data["stop_verified"]

    assert broker.ok("capture_viewport", frame=40).picture != picture
    assert broker.ok("draw_pose_sheet", frames=KEYS).picture.startswith(b"\x89PNG")
    assert not any(broker.ok("inspect_character_motion", **ids).data["findings"]["counts"].values())

    paths = {"output_path": f"{tmp_path}/fist.fbx", "source_copy_path": f"{tmp_path}/fist.casc"}
    broker.ok("export_fbx", **ids, **paths)
    assert (tmp_path / "fist.fbx").read_text().startswith("; FBX")

    # The right arm and the centre of mass moved. The feet, the rest and every curve did not.
    assert cascadeur.artist("sim.dump()['tracks']") == tracks
    moved = set(cascadeur.artist("sim.changes_since(start)")["objects"]) - {"Center of Mass"}
    assert "hand_r" in moved
    for name in moved:
        assert name.startswith(("arm_", "forearm_", "hand_", "f_", "weapon_")) and name.endswith(
            "_r"
        ), name

    reopened = broker.ok("open_scene", path=copy["path"], again=True).data["scene_id"]
    earlier = broker.ok("get_transform", scene_id=reopened, object="hand_r", frame=10).data
    assert earlier["position"][1] == heights[1]
