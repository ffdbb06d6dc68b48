"""Keys, their modes, and the rotations that they hold."""

import math
from contextlib import suppress
from typing import Any

import csc
import numpy as np

from ..native import Apply, set_values
from ..nodes import Node
from ..rig.hands import segment_of
from ..tracks import (
    BEZIER,
    CLAMPED_BEZIER,
    LINEAR,
    MODES,
    STEP,
    Section,
    Track,
    same_section,
    write_sections,
)
from .stage import NotApplicable, Stage, is_near

_IK_FK = ("ik", "fk", "gr")
_FK = _IK_FK.index("fk")
_FULL_TURN = np.array([2 * math.pi, 0, 0])


def new_section(stage: Stage) -> str:
    interval = csc.layers.layer.Section().interval
    return f"{MODES[int(interval.interpolation)].lower()} {_IK_FK[int(interval.common.ik_fk)]}"


def prop_mode(stage: Stage) -> str:
    for track_id, layer in stage.scene.layers_viewer().layers_map().items():
        if layer.obj_ids and stage.character.owned.isdisjoint(layer.obj_ids):
            return _IK_FK[Track(stage.scene, track_id).section_over(0).ik_fk]
    raise NotApplicable("The sample has no track but its character's.")


def new_key(stage: Stage) -> str:
    stage.commit(_keying(stage, frame := stage.keys[-1] - 3))
    return "step" if stage.section(frame).interpolation == STEP else "inherit"


def new_key_pose(stage: Stage) -> str:
    """Whether a key in the middle of a move holds the pose that was there."""
    stage.commit(stage.nudging(stage.keys[5]))
    frame, points = stage.middle(5), stage.character.points.values()
    before = list(stage.positions(frame, points).values())
    stage.commit(_keying(stage, frame))
    return "kept" if is_near(before, list(stage.positions(frame, points).values())) else "moves"


def fk_points(stage: Stage) -> str:
    earlier = stage.section(frame := stage.keys[4])
    if earlier.key is None:
        raise NotApplicable("The hand's track took no key.")
    as_fk = earlier._replace(ik_fk=_FK, key=earlier.key._replace(ik_fk=_FK))
    with suppress(RuntimeError):
        stage.commit(_setting(stage, {frame: as_fk}))
    if stage.section(frame).ik_fk != _FK:
        raise NotApplicable("No key could be made FK.")
    before = stage.position(frame)
    stage.commit(stage.nudging(frame))
    is_ignored = is_near(before, stage.position(frame))
    stage.commit(_setting(stage, {frame: earlier}))
    return "ignored" if is_ignored else "written"


def change_section(stage: Stage) -> str:
    def set_weight(section: Any) -> None:
        section.key.right_weight_velocity = 0.25

    stage.commit(stage.changing(frames := stage.keys[:2], set_weight))
    keys = [stage.section(frame).key for frame in frames]
    changed = sum(key is not None and key.right_weight_velocity == 0.25 for key in keys)
    return ("none", "first_only", "all")[changed]


def ik_fk_rewrite(stage: Stage) -> str:
    """Whether a section can be given another kinematic mode, as a rollback may have to."""
    earlier = stage.section(frame := stage.keys[4])
    try:
        stage.commit(_setting(stage, {frame: earlier._replace(ik_fk=int(not earlier.ik_fk))}))
    except RuntimeError:
        return "refused"
    has_changed = stage.section(frame).ik_fk != earlier.ik_fk
    stage.commit(_setting(stage, {frame: earlier}))
    return "works" if has_changed else "ignored"


def clamped_rewrite(stage: Stage) -> str:
    """Whether writing sections and Points back restores a clamped curve."""
    frame, middles = stage.keys[2], (stage.middle(1), stage.middle(2))
    stage.commit(setting_mode(stage, CLAMPED_BEZIER), stage.nudging(frame))
    sections = {key: stage.section(key) for key in stage.keys[1:4]}
    pose = stage.positions(frame, stage.character.points.values())
    curve = list(map(stage.position, middles))
    stage.commit(setting_mode(stage, LINEAR), stage.nudging(frame))
    stage.commit(setting_mode(stage, CLAMPED_BEZIER), stage.placing(frame, pose))
    has_sections = all(same_section(stage.section(key), own) for key, own in sections.items())
    is_back = has_sections and is_near(curve, list(map(stage.position, middles)))
    stage.commit(setting_mode(stage, BEZIER))
    return "restores" if is_back else "differs"


def winding(stage: Stage) -> str:
    finger, frame = segment_of(stage.character, "left", "index1"), stage.keys[1]
    wound = _wind(stage, finger, frame)
    return "kept" if is_near(wound, _rotation(finger, frame).to_euler_angles()) else "lost"


def winding_path(stage: Stage) -> str:
    """Whether a finger turns between two keys that differ only by a full turn."""
    finger = segment_of(stage.character, "right", "index1")
    _wind(stage, finger, stage.keys[5])
    key, middle = (_rotation(finger, at) for at in (stage.keys[4], stage.middle(4)))
    is_still = is_near(key.to_rotation_matrix(), middle.to_rotation_matrix())
    return "shortest" if is_still else "follows"


def setting_mode(stage: Stage, mode: int) -> Apply:
    """On the three intervals from the second key."""
    keys = stage.keys[1:4]
    return _setting(stage, {key: stage.section(key)._replace(interpolation=mode) for key in keys})


def _keying(stage: Stage, frame: int) -> Apply:
    def apply(model: Any, updater: Any) -> None:
        editor = model.layers_editor()
        editor.set_fixed_interpolation_or_key_if_need(stage.track().id, frame, True)
        editor.normalize_sections(stage.scene)

    return apply


def _setting(stage: Stage, sections: dict[int, Section]) -> Apply:
    track_id = stage.track().id
    return lambda model, _: write_sections(stage.scene, model.layers_editor(), track_id, sections)


def _wind(stage: Stage, joint: Node, frame: int) -> Any:
    angles = np.array(_rotation(joint, frame).to_euler_angles()) + _FULL_TURN
    values = {joint.data_id("local_rotation"): csc.math.Rotation.from_euler(*angles.tolist())}
    stage.commit(lambda model, updater: set_values(model, updater, frame, values))
    return angles


def _rotation(joint: Node, frame: int) -> Any:
    return joint.scene.data_viewer().get_data_value(joint.data_id("local_rotation"), frame)


PROBES = (
    new_section,
    prop_mode,
    new_key,
    new_key_pose,
    fk_points,
    change_section,
    ik_fk_rewrite,
    clamped_rewrite,
    winding,
    winding_path,
)
