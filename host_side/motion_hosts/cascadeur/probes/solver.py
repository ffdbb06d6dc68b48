"""What a write to some Points does to the rest, at once and in later turns."""

from collections.abc import Generator
from functools import partial
from typing import Any

import numpy as np

from ..editing.writing import write_unsolved
from ..frames import frame_count
from ..recording.subjects import subjects_of
from ..rig.slots import FEET, HANDS
from .app import settle
from .stage import Stage, is_near

_CROUCH = np.array([0, -10, 0], np.float32)
_ROUNDOFF_CM = 0.01
_JOINT_CM = 0.4


def abort(stage: Stage) -> str:
    before = stage.position(frame := stage.keys[0])
    stage.abort(stage.nudging(frame))
    return "reverts" if is_near(before, stage.position(frame)) else "keeps_values"


def autoposing(stage: Stage) -> Generator[None, None, str]:
    """When, if at all, the pose changes again after a commit."""
    frame, points = stage.keys[0], stage.character.points.values()

    def pose() -> list[Any]:
        return list(stage.positions(frame, points).values())

    stage.commit(stage.nudging(frame))
    written = pose()
    yield from stage.tabs.next_turn(stage.tab)
    if not is_near(written, pose()):
        return "next_turn"
    yield from settle(stage.tabs, stage.tab)
    return "off" if is_near(written, pose()) else "slow"


def solve_last_frame(stage: Stage) -> str:
    """cascadeur-mcp wrote the last frame of its clips, and came to no harm."""
    last, joints = frame_count(stage.scene) - 1, stage.character.joints.values()
    before = list(stage.positions(last, joints).values())
    stage.commit(stage.nudging(last))
    return "no" if is_near(before, list(stage.positions(last, joints).values())) else "yes"


def residual_cm(stage: Stage) -> float:
    """How far from a pose that the rig has held its Points land, when it is written again."""
    stage.commit(stage.nudging(frame := stage.keys[4]))
    held = stage.positions(frame, stage.character.points.values())
    stage.commit(stage.nudging(frame))
    stage.commit(stage.placing(frame, held))
    return _farthest_from(stage, frame, held)


def unsolved_write(stage: Stage) -> str:
    """A restore's last resort: Points set with no solve, and the frame updated from a flag."""
    frame, points = stage.keys[1], stage.character.points.values()
    [subject] = subjects_of(stage.tab.rigs, [stage.hand.id])
    watched = [*points, *stage.character.joints.values()]
    held = stage.positions(frame, watched)
    stage.commit(stage.nudging(frame))
    writes = {frame: {point.data_id("global_position"): held[point] for point in points}}
    stage.commit(partial(write_unsolved, stage.scene, subject=subject, writes=writes))
    if _farthest_from(stage, frame, {point: held[point] for point in points}) > _ROUNDOFF_CM:
        return "points_move"
    return "holds" if _farthest_from(stage, frame, held) <= _JOINT_CM else "joints_lag"


def planted_drift_cm(stage: Stage) -> float:
    frame, roles = stage.keys[5], stage.roles
    feet = stage.positions(frame, (p for role in FEET for p in roles.slots(role).values()))
    pelvis = stage.positions(frame, roles.slots("pelvis").values())
    stage.commit(stage.placing(frame, feet | {p: at + _CROUCH for p, at in pelvis.items()}))
    return _farthest_from(stage, frame, feet)


def drag(stage: Stage) -> dict[str, float]:
    """The share of a lone pelvis Point's move that the unwritten feet and hands make."""
    frame, roles = stage.keys[6], stage.roles
    centres = {role: roles.point(role, "center") for role in ("pelvis", *FEET, *HANDS)}
    before = stage.positions(frame, centres.values())
    stage.commit(stage.placing(frame, {centres["pelvis"]: before[centres["pelvis"]] + _CROUCH}))
    drop = {role: (stage.position(frame, p) - before[p])[1] for role, p in centres.items()}
    return {
        name: round(float(np.mean([drop[role] for role in own]) / _CROUCH[1]), 1) + 0.0
        for name, own in (("feet", FEET), ("hands", HANDS))
    }


def _farthest_from(stage: Stage, frame: int, wanted: dict[Any, Any]) -> float:
    apart = (np.linalg.norm(stage.position(frame, node) - at) for node, at in wanted.items())
    return round(float(max(apart)), 4)


PROBES = (abort, autoposing, solve_last_frame, residual_cm, unsolved_write, planted_drift_cm, drag)
