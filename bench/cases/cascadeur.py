"""Cascadeur's tools, on clips of 31, 121 and 1,201 frames, with edits of 1, 10 and 100 keys."""

import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bench.cases.stage import Arguments, Cases, Stage
from bench.harness.captures import Walk
from bench.harness.studio import Studio

_KEY_SPACING = 10
_CROWD = {"scene": "Crowd", "agent": "crowd"}
"""With an agent of its own, so that the other calls need not name their tab."""


class CascadeurStage(Stage):
    """A second, short tab grows in objects instead: 1, 1 and 10 characters, and an FK chain."""

    app = "cascadeur"

    def __init__(self, studio: Studio, scale: int, seed: int) -> None:
        for variable in ("LOCALAPPDATA", "XDG_DATA_HOME"):  # They would lead to real settings.
            studio.environ[variable] = str(studio.root / "user" / "data")
        self.last_frame = max(30, 12 * scale)
        super().__init__(studio, studio.cascadeur("--frames", self.last_frame + 1), scale, seed)
        self.keys = [_KEY_SPACING * (index + 1) for index in range(scale)]
        self.chain = [f"link{index}" for index in range(max(1, scale // 2))]
        self.artist(f"sim.new_tab('Crowd', frames=31, characters={max(1, scale // 10)})")
        for parent, name in zip([None, *self.chain], self.chain, strict=False):
            self.artist(f"sim.add_object({name!r}, 'Joint', {parent!r})")
        self.artist("sim.switch_tab(0)")
        [character] = self.ok("list_characters")["characters"]
        self.character = {"character_id": character["character_id"]}

    def artist(self, code: str) -> Any:
        return self.simulator.artist(code)

    def any_key(self) -> int:
        return self.chance.choice(self.keys)

    def nudge(self) -> list[float]:
        return [self.chance.uniform(-1, 1) for _ in range(3)]

    def turn(self) -> list[float]:
        half = self.chance.uniform(0, 0.5)
        return [math.cos(half), 0, math.sin(half), 0]

    def hand_near(self, frame: int) -> Arguments:
        role = {"roles": ["right_hand"], "include_joint_state": False}
        pose = self.ok("get_semantic_pose", frame=frame, **role, **self.character)["pose"]
        by = self.nudge()
        moved = {slot: _shifted(at, by) for slot, at in pose["right_hand"].items()}
        return {"right_hand": moved}

    def undo_afterwards(self) -> None:
        self.afterwards.callback(self.artist, "sim.undo()")


def _shifted(position: list[float], by: list[float]) -> list[float]:
    return [start + step for start, step in zip(position, by, strict=True)]


CASES = Cases[CascadeurStage]()


def _undone(*labels: str) -> Callable[[Callable[[CascadeurStage], Arguments]], None]:
    """Adds a case for a character's write, which the artist then takes back."""

    def register(arguments: Callable[[CascadeurStage], Arguments]) -> None:
        @CASES.add(*labels)
        def case(stage: CascadeurStage) -> Arguments:
            stage.undo_afterwards()
            return stage.character | arguments(stage)

    return register


CASES.add(
    "ping_cascadeur",
    "get_bridge_capabilities",
    "get_current_frame",
    "get_recovery_status",
    "accept_scene_state",
    "get_fbx_export_status",
    "get_keys",
    "cascadeur_get_scene",
    "cascadeur_get_motion",
)(lambda stage: {})
CASES.add("get_scene_info", "get_objects", "list_characters")(lambda stage: _CROWD)
CASES.add("get_transform", "get_local_transform", "get_global_transform")(
    lambda stage: {"object": "Cone", "frame": stage.any_key()}
)
CASES.add(
    "get_character_skeleton", "get_rig_semantics", "inspect_character_motion", "draw_pose_sheet"
)(lambda stage: stage.character)
CASES.add("get_character_pose", "get_hand_pose", "get_semantic_pose")(
    lambda stage: stage.character | {"frame": stage.any_key()}
)
CASES |= {
    "get_pose": lambda stage: {**_CROWD, "root": stage.chain[0], "frame": 0},
    "get_semantic_pose_sequence": lambda stage: stage.character | {"frames": stage.keys},
    "get_character_edit_readiness": lambda stage: {
        **stage.character,
        "frames": stage.keys,
        "operation": "offset_semantic_pose_sequence",
        "roles": ["right_hand"],
    },
    "capture_viewport": lambda stage: {"frame": stage.any_key(), "camera": "front"},
    "set_current_frame": lambda stage: {"frame": stage.chance.randint(0, stage.last_frame)},
    "set_transform": lambda stage: {"object": "Cube", "frame": 0, "position": stage.nudge()},
    "set_pose": lambda stage: {
        **_CROWD,
        "root": stage.chain[0],
        "frame": 0,
        "pose_data": {name: {"rotation_wxyz": stage.turn()} for name in stage.chain},
    },
    "save_pose_snapshot": lambda stage: stage.character,
    "save_pose_snapshot: to a file": lambda stage: {
        **stage.character,
        "path": str(stage.new_path(".json")),
    },
    "cascadeur_playblast": lambda stage: {"path": str(stage.new_path(".gif")), "end": 11},
    "export_fbx": lambda stage: {"output_path": str(stage.new_path(".fbx"))},
    "export_glb": lambda stage: {"output_path": str(stage.new_path(".glb"))},
    "cascadeur_save_scene": lambda stage: {},
    "save_scene_copy": lambda stage: {"destination": str(stage.new_path(".casc"))},
}


@CASES.add("set_local_transform", "set_global_transform")
def _one_joint(stage: CascadeurStage) -> Arguments:
    return {"root": "prop_root", "object": "prop_mid", "frame": 0, "rotation_wxyz": stage.turn()}


@CASES.add("set_keyframe")
def _new_key(stage: CascadeurStage) -> Arguments:
    stage.undo_afterwards()
    return {"object": "Cube", "frame": stage.any_key() + 1}


@CASES.add("extend_timeline")
def _extend(stage: CascadeurStage) -> Arguments:
    stage.undo_afterwards()
    return {"last_frame": 2 * stage.last_frame}


@_undone("set_character_pose")
def _whole_pose(stage: CascadeurStage) -> Arguments:
    frame = stage.any_key()
    pose = stage.ok("get_character_pose", frame=frame - 5, **stage.character)["pose"]
    return {"frame": frame, "pose": pose}


@_undone("set_semantic_pose")
def _semantic_pose(stage: CascadeurStage) -> Arguments:
    return {"frame": (frame := stage.any_key()), "pose": stage.hand_near(frame)}


@_undone("set_pose_sequence")
def _sequence(stage: CascadeurStage) -> Arguments:
    return {"poses": [{"frame": frame, "pose": stage.hand_near(frame)} for frame in stage.keys]}


@_undone("offset_semantic_pose_sequence", "offset_semantic_pose_sequence_preserving_curves")
def _offset(stage: CascadeurStage) -> Arguments:
    return {"frames": stage.keys, "offsets": {"right_hand": stage.nudge()}}


@_undone("set_hand_pose_sequence")
def _fingers(stage: CascadeurStage) -> Arguments:
    poses = [{"frame": f, "hands": {"right": {"index1": stage.turn()}}} for f in stage.keys]
    return {"poses": poses}


@_undone("cascadeur_edit")
def _poses_by_intent(stage: CascadeurStage) -> Arguments:
    hand = {"right_hand": {"by": stage.nudge()}}
    return {"ops": [{"op": "pose", "frame": frame, "roles": hand} for frame in stage.keys]}


@_undone("cascadeur_import")
def _import(stage: CascadeurStage) -> Arguments:
    path = stage.studio.root / "walk.bvh"
    path.write_text(Walk(seconds=len(stage.keys) / 30).text())
    return {"path": str(path)}


@_undone("mirror_pose")
def _mirror(stage: CascadeurStage) -> Arguments:
    return {"frame": stage.any_key()}


@_undone("edit_keys")
def _add_keys(stage: CascadeurStage) -> Arguments:
    return {"action": "add", "frames": [frame + 5 for frame in stage.keys]}


@_undone("retime_character_motion")
def _retime(stage: CascadeurStage) -> Arguments:
    shifts = {frame: stage.chance.randint(1, 3) for frame in stage.keys}
    easing = {"interpolation": "BEZIER", "left_weight": 0.3, "right_weight": 0.4}
    frames = range(0, stage.last_frame + 1, _KEY_SPACING)
    return {"keys": [{"source": f, "target": f + shifts.get(f, 0), **easing} for f in frames]}


@CASES.add("restore_pose_snapshot")
def _restore(stage: CascadeurStage) -> Arguments:
    offsets = {"frames": stage.keys, "offsets": {"right_hand": stage.nudge()}}
    edit = stage.ok("offset_semantic_pose_sequence", **offsets, **stage.character)
    return {"snapshot_id": edit["snapshot_id"]}


@CASES.add("play_animation")
def _play(stage: CascadeurStage) -> Arguments:
    stage.afterwards.callback(stage.ok, "stop_animation")
    return {"start_frame": 0, "end_frame": stage.last_frame}


@CASES.add("stop_animation")
def _stop(stage: CascadeurStage) -> Arguments:
    stage.ok("play_animation", start_frame=0, end_frame=stage.last_frame)
    return {}


@CASES.add("open_scene")
def _open(stage: CascadeurStage) -> Arguments:
    stage.afterwards.callback(stage.artist, "sim.close_tab(2)")
    return {"path": stage.artist("sim.tabs()[0]['path']"), "again": True}


@CASES.add("install_cascadeur_hook: preview")
def _preview_install(stage: CascadeurStage) -> Arguments:
    settings = Path(json.loads(stage.studio.run("uninstall-host", "cascadeur").stdout)["path"])
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_text(json.dumps({"Python": {"Path": []}}))
    return {}


@CASES.add("get_changes: Cascadeur")
def _changes(stage: CascadeurStage) -> Arguments:
    stage.ok("get_changes", agent="watcher")
    stage.artist(f"sim.edit('Cube', 30, {stage.nudge()})")
    return {"agent": "watcher"}


@CASES.add("undo_edit: Cascadeur")
def _undo(stage: CascadeurStage) -> Arguments:
    poses = [{"frame": frame, "pose": stage.hand_near(frame)} for frame in stage.keys]
    stage.ok("set_pose_sequence", poses=poses, **stage.character)
    return {}
