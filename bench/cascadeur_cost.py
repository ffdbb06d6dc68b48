"""Native calls, our measure of cost in the real Cascadeur: an 8-frame offset, and its baseline."""

from dataclasses import dataclass

from bench.harness.client import Client
from bench.harness.simulator import Simulator
from bench.harness.studio import Studio

FRAMES = list(range(20, 100, 10))
CAPTURES = 4
"""How often cascadeur-mcp copies the whole scene for one Point write, at the least."""

# Runs inside the simulator. It reads what one such copy holds, with one call for each fact.
_WHOLE_SCENE_CAPTURE = """
from motion_simulators.cascadeur.process import gate
from motion_broker_host.editing.scene_digest import scene_digests
from motion_broker_host.tracks import Track
from motion_broker_host.values import plain

def capture_whole_scene(scene):
    data = scene.data_viewer()
    frames = range(data.get_animation_size())
    stores = (
        (data.get_all_data_id, data.get_data, data.get_data_value),
        (data.get_all_settings_id, data.get_setting, data.get_setting_value),
    )
    animated = [
        (read, key)
        for object_id in scene.model_viewer().get_objects()
        for ids_of, describe, read in stores
        for key in ids_of(object_id)
        if int(describe(key).mode) == 1
    ]
    with gate.acting(artist=False):  # Only a script's calls are counted.
        scene_digests(scene)
        for read, key in animated:
            for frame in frames:
                plain(read(key, frame))
        for track_id, layer in scene.layers_viewer().layers_map().items():
            track = Track(scene, track_id)
            track.describe_sections(track.starts)
            plain([track.name, layer.obj_ids, layer.header.parent, layer.is_locked])

capture_whole_scene(app.current_scene().domain_scene())
"""


@dataclass(frozen=True)
class OffsetCost:
    baseline: int
    """Four whole-scene captures of the 121-frame clip."""
    offset: int
    offset_on_longer_clip: int
    """On 1,210 frames with the same key spacing."""


def baseline_calls(simulator: Simulator) -> int:
    """For the tab in front."""
    before = simulator.native_calls()
    simulator.artist(_WHOLE_SCENE_CAPTURE)
    return CAPTURES * (simulator.native_calls() - before)


def offset_calls(broker: Client, simulator: Simulator, tool: str) -> int:
    """For the tab in front. On a fresh tab, this includes finding the rig."""
    where = {"host": simulator.host}
    [character] = broker.ok("list_characters", **where).data["characters"]
    arguments = {"character_id": character["character_id"], "offsets": {"right_hand": [0, 2, 0]}}
    before = simulator.native_calls()
    broker.ok(tool, frames=FRAMES, **arguments, **where)
    return simulator.native_calls() - before


def pose_calls(broker: Client, simulator: Simulator) -> dict[str, int]:
    """By label, one-frame poses. The tab in front needs 400 frames, with keys 10 apart."""
    where = {"host": simulator.host}
    [character] = broker.ok("list_characters", **where).data["characters"]
    who = {"character_id": character["character_id"], **where}

    def calls(tool: str, **arguments: object) -> int:
        before = simulator.native_calls()
        broker.ok(tool, **arguments, **who)
        return simulator.native_calls() - before

    def pose(frame: int, role: str) -> int:
        roles = {role: {"by": [0, -2, 0]}}
        return calls("cascadeur_edit", ops=[{"op": "pose", "frame": frame, "roles": roles}])

    for frame in (60, 120):  # These find the rig, and note the in-betweens up to frame 180.
        pose(frame, "left_hand")
    hand = broker.ok("get_semantic_pose", frame=80, roles=["left_hand"], **who).data["pose"]
    lower = {slot: [x, y - 2, z] for slot, (x, y, z) in hand["left_hand"].items()}
    return {
        "a hand": pose(50, "right_hand"),
        "a hand, by set_semantic_pose": calls(
            "set_semantic_pose", frame=80, pose={"left_hand": lower}
        ),
        "a hand, by offset_semantic_pose_sequence": calls(
            "offset_semantic_pose_sequence", frames=[70], offsets={"right_hand": [0, -2, 0]}
        ),
        "a hand, between keys": pose(35, "right_hand"),
        "the pelvis": pose(60, "pelvis"),
        "the pelvis, between keys": pose(85, "pelvis"),
        "a hand, far from any earlier edit": pose(300, "right_hand"),
    }


def measure(
    studio: Studio, tool: str = "offset_semantic_pose_sequence_preserving_curves"
) -> OffsetCost:
    """Starts a simulator and a broker of its own, and ends both."""
    simulator = studio.cascadeur("--instance", "cost", "--frames", 121)
    broker = studio.broker("--app", "cascadeur")
    try:
        offset = offset_calls(broker, simulator, tool)
        baseline = baseline_calls(simulator)
        simulator.artist("sim.new_tab('Longer', frames=1210)")
        return OffsetCost(baseline, offset, offset_calls(broker, simulator, tool))
    finally:
        broker.kill()
        simulator.kill()
