"""Motion as data: for a drawn sheet of poses, and for finding flaws."""

from collections.abc import Callable, Generator
from functools import partial
from typing import Any

import numpy as np

from .. import findings
from ..context import TabContext
from ..failures import Refusal
from ..frames import frame_count, frame_rate, stored_frame
from ..joint_trees import Subtree
from ..motion.contacts import feet_of
from ..nodes import Node
from ..registry import handler
from ..replies import Result, note_omitted, page_marks, take_fitting
from ..rig.bones import Parts
from ..rig.character import Character, rig_infos
from ..rig.connections import connection_gaps
from ..rig.humanoid import body_of
from ..rig.mass import Masses
from ..rig.names import SIDES, part_named
from ..rig.roles import roles_of
from ..staleness.marks import MARK_ROOM, mark, stale_in_character, stale_in_objects
from ..tracks import Track
from ..viewing.puppet import Puppet, cast_of, drawn_props, roles_if_any, stance_of
from ..viewing.sampling import Marker, places_of, read_in_turns
from ..watching.showing import show

_SHEET_POSES = 6
_TRAIL_SAMPLES = 240
_USUAL_TRAILS = ("pelvis", "left_hand", "right_hand", "left_foot", "right_foot")
_KEYS_LISTED = 20
_FRAMES_A_TURN = 1000
_SIDE_OF_SUFFIX = {f"_{letter}": side for side, letter in SIDES.items()}


@handler
def draw_pose_sheet(
    context: TabContext,
    path: str,
    character_id: str | None = None,
    root: str | None = None,
    frames: list[int] | None = None,
    trajectories: list[str] | None = None,
) -> Result:
    scene = context.tab.scene
    last = frame_count(scene) - 1
    frames = sorted(set(frames or np.linspace(0, last, _SHEET_POSES).round().astype(int).tolist()))
    stored_frame(scene, frames[-1])
    if root is None:
        character = _chosen_character(context, character_id)
        joints, by_role = character.joints, _role_joints(character)
        usual = [role for role in _USUAL_TRAILS if role in by_role]
    else:
        nodes = list(Subtree(scene, root).joints.values())
        joints, by_role, usual = {node.key: node for node in nodes}, {}, [nodes[-1].name]
    named = {joint.name: joint for joint in joints.values()} | by_role
    trails = usual if trajectories is None else trajectories
    if unknown := [name for name in trails if name not in named]:
        raise Refusal(
            "INVALID_PARAMS",
            f"`trajectories` names {unknown[0][:200]}, which is no joint or role here. Use a "
            f"joint's name, or one of: {', '.join(by_role or list(named)[:20])}.",
        )
    # With a single pose, the trajectories cover the whole clip.
    first, last = (frames[0], frames[-1]) if len(frames) > 1 else (0, last)
    step = (last - first) // _TRAIL_SAMPLES + 1
    trailed = [*range(first, last, step), last]
    if "pelvis" in by_role:  # A root and its helper joints would be drawn as limbs.
        pelvis = roles_of(character).parts["pelvis"]
        body = {bone.key for bone in (pelvis, *pelvis.descendants())}
        if all(joint.key in body for joint in by_role.values()):
            joints = {key: joint for key, joint in joints.items() if key in body}
    numbers = {key: number for number, key in enumerate(joints)}
    poses = places_of(list(map(Marker, joints.values())), frames).round(2).tolist()
    trailing = [named[name] for name in trails]
    paths = places_of(list(map(Marker, trailing)), trailed).round(2)
    boxes, props = _prop_boxes(context, frames)
    stance = stance_of(character, frames) if root is None else None
    show(context, [*joints.values(), *(character.points.values() if root is None else ())], frames)
    stale = stale_in_objects(context.tab, [*joints.values(), *props], frames)
    stale |= stale_in_objects(context.tab, trailing, trailed)
    return {
        "path": path,
        "scene_name": context.tab.name,
        "subject": root or context.tab.name,
        "frames": frames,
        "trajectories": trails,
        "trajectory_frames": {"first": first, "last": last, "step": step},
        **mark(stale),
        "drawing": {
            "parents": [numbers.get(joint.parent_key or "") for joint in joints.values()],
            "sides": _sides(joints, roles_of(character).parts if by_role else {}),
            "poses": [
                {"frame": frame, "positions": positions, "may_be_stale": frame in stale}
                for frame, positions in zip(frames, poses, strict=True)
            ],
            "props": [prop.name for prop in props],
            "boxes": boxes.round(1).tolist(),
            "stances": stance and np.column_stack(stance).round(3).tolist(),
            "trails": {name: paths[:, number].tolist() for number, name in enumerate(trails)},
        },
    }


@handler
def inspect_character_motion(
    context: TabContext,
    start_frame: int,
    ground_height: float,
    offset: int,
    loop: bool,
    findings_only: bool,
    character_id: str | None = None,
    end_frame: int | None = None,
) -> Generator[None, None, Result]:
    scene, character = context.tab.scene, context.tab.only_character(character_id)
    last = frame_count(scene) - 1 if end_frame is None else end_frame
    if loop and end_frame is None:  # Other objects' keys may go on for longer.
        last = max(start_frame, *(track.starts[-1] for track in character.tracks()))
    frames = range(stored_frame(scene, start_frame), stored_frame(scene, last) + 1)
    result: Result = {"character_id": character.key, "start_frame": start_frame, "end_frame": last}
    stale: set[int] = set()
    if offset == 0:
        show(context, [*character.points.values(), *character.joints.values()])
        points = list(map(Marker, character.points.values()))
        judge = partial(stale_in_character, context.tab, character)
        places, stale = yield from read_in_turns(context, points, frames, judge)
        places[..., 1] -= ground_height
        result["findings"] = yield from _find_flaws(context, character, places, start_frame, loop)
    if findings_only:
        return result | mark(stale)
    masses = Masses(character)
    result |= {"rigid_body_count": masses.count, "total_mass": masses.total}
    if offset == 0:
        outlines = (_outline(character, track) for track in character.tracks())
        result["tracks"] = dict(take_fitting(outlines, context.result_limit // 5))
        how = f"get_character_skeleton gives objects, sections and keys past {_KEYS_LISTED}."
        note_omitted(result, "tracks", how)
    gaps = map(_rounded_gap, connection_gaps(character, frames[offset:]))
    described = (masses.describe(gap["frame"]) | gap for gap in gaps)
    page = take_fitting(described, context.room_in(result) - MARK_ROOM)
    if offset:
        stale = stale_in_character(context.tab, character, (each["frame"] for each in page))
    return result | mark(stale) | page_marks(offset, len(page), len(frames)) | {"frames": page}


def _find_flaws(
    context: TabContext, character: Character, places: Any, first: int, loop: bool
) -> Generator[None, None, Result]:
    names, fps = [point.name for point in character.points.values()], frame_rate(context.tab.view)
    body = body_of(character) if "pelvis" in _role_joints(character) else None
    rules: dict[str, Callable[[], list[Result]]] = {
        "foot_sliding": lambda: findings.foot_sliding(body, places, fps, first) if body else [],
        "ground_penetration": lambda: findings.ground_penetration(body, places, names, first),
        "sudden_jumps": lambda: findings.sudden_jumps(places, names, first),
        "jitter": lambda: findings.jitter(places, names, first),
        "bent_backwards": lambda: findings.bent_backwards(body, places, first) if body else [],
    }
    if loop:
        rules["loop_seam"] = lambda: findings.loop_seam(body, places, names, first)
    found = {}
    for kind, rule in rules.items():
        found[kind] = rule()
        if len(places) > _FRAMES_A_TURN:
            yield from context.tabs.next_turn(context.tab)
    report: Result = {"counts": {kind: len(each) for kind, each in found.items()}}
    for kind, each in found.items():
        worst = sorted(each, key=findings.size, reverse=True)
        listed = take_fitting(worst, context.result_limit // 10)
        report[kind] = sorted(listed, key=lambda finding: finding["start_frame"])
        if len(report[kind]) < len(each):
            report["note"] = "Only the worst are listed. Narrow start_frame and end_frame for more."
    feet = [foot.role for foot in feet_of(body)] if body else []
    return report | {"feet_checked": feet, "thresholds": findings.THRESHOLDS}


def _prop_boxes(context: TabContext, frames: list[int]) -> tuple[Any, list[Node]]:
    """By frame and prop, the corners of its box; and those props."""
    puppet, (meshes, _) = Puppet(), drawn_props(context.tab.scene, cast_of(context.tab)[1])
    for mesh in meshes:
        puppet.add_box(mesh)
    return places_of(puppet.markers, frames).reshape(len(frames), len(meshes), 8, 3), meshes


def _rounded_gap(gap: Result) -> Result:
    return gap | {"max_connection_anchor_error": round(gap["max_connection_anchor_error"], 4)}


def _outline(character: Character, track: Track) -> tuple[str, Result]:
    outline = {
        "name": track.name,
        "locked": bool(track.layer.is_locked),
        "contains_outside_character": not set(track.layer.obj_ids) <= character.owned,
        "key_count": len(track.starts),
        "keys": track.starts[:_KEYS_LISTED],
    }
    return track.key, outline


def _chosen_character(context: TabContext, character_id: str | None) -> Character:
    if character_id is None and len(known := list(rig_infos(context.tab.scene))) != 1:
        raise Refusal(
            "CHARACTER_NOT_FOUND",
            f"{context.tab.name} has {len(known)} characters. Pass a `character_id` from "
            "cascadeur_get_scene, or the `root` of a joint tree.",
        )
    return context.tab.character(character_id or known[0])


def _role_joints(character: Character) -> dict[str, Node]:
    return roles.joints if (roles := roles_if_any(character)) else {}


def _sides(joints: dict[str, Node], known: Parts) -> list[str | None]:
    """By the parts of a humanoid, or else by names. Any other joint is on its parent's side."""
    parts: dict[str, str | None] = {bone.key: part for part, bone in known.items()}
    parts = parts or {key: part_named(joint.name) for key, joint in joints.items()}
    sides = {key: _SIDE_OF_SUFFIX.get(part[-2:]) for key, part in parts.items() if part}
    for key in joints:
        unsided = []
        while key in joints and key not in sides:
            unsided.append(key)
            sides[key], key = None, joints[key].parent_key or ""
        sides.update(dict.fromkeys(unsided, sides.get(key)))
    return [sides[key] for key in joints]
