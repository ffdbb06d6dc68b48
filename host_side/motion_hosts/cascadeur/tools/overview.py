"""A scene's bearings in one reply."""

import math
from collections.abc import Generator
from typing import Any

import csc

from ..context import TabContext
from ..frames import frame_count, frame_rate, stored_frame
from ..nodes import Node
from ..registry import handler
from ..replies import Result, take_fitting
from ..rig.character import Character
from ..scene_objects import SceneObject
from ..staleness.marks import mark, stale_in_objects
from ..tracks import FIXED, Track
from ..viewing.puppet import JOINT, cast_of, roles_if_any, stance_of
from ..viewing.sampling import Marker, places_of
from ..watching.showing import MOST_VALUES, show, show_keys
from ..watching.survey import start_watching

_KEYS_LISTED, _PROPS_LISTED, _SELECTED_LISTED = 30, 24, 12


@handler
def cascadeur_get_scene(context: TabContext) -> Generator[None, None, Result]:
    yield from start_watching(context, MOST_VALUES)
    tab, scene, room = context.tab, context.tab.scene, context.result_limit
    frame, (characters, others) = stored_frame(scene, None), cast_of(tab)
    placed: list[Node] = []

    def place_of(node: Node) -> list[float]:
        placed.append(node)
        place: list[float] = (places_of([Marker(node)], [frame])[0, 0].round(1) + 0.0).tolist()
        return place

    def describe_character(character: Character) -> Result:
        [owner] = (each for each in character.owned if each.to_string() == character.key)
        name = scene.model_viewer().get_object_name(owner)
        told: Result = {"character_id": character.key, "name": name}
        if stance := stance_of(character, [frame]):
            told["facing"] = round(math.degrees(stance[1][0]))
        roles = roles_if_any(character)
        centres = {r: slots.get("center") for r, slots in (roles.points if roles else {}).items()}
        told["roles"] = {role: place_of(point) for role, point in centres.items() if point}
        return told | _keys_of(context, character.tracks())

    def describe_prop(node: Node) -> Result:
        prop = SceneObject(scene, node.id)
        told: Result = {"name": prop.name, "at": place_of(prop)}
        if others[prop.id] == JOINT:
            told["type"] = JOINT
        if prop.parent_key in ids:
            told["parent"] = scene.model_viewer().get_object_name(ids[prop.parent_key])
        return told | _keys_of(context, [prop.track] if prop.track else [])

    ids = {each.to_string(): each for each in others}
    meshes_first = sorted(others, key=lambda each: others[each] == JOINT)
    nodes = (Node(scene, each) for each in meshes_first[:_PROPS_LISTED])
    props = (node for node in nodes if node.values("global_position", [0]))
    result = {
        "scene_name": tab.name,
        "path": tab.view.get_path_name(),
        "fps": frame_rate(tab.view),
        "frame_count": frame_count(scene),
        "current_frame": frame,
        "characters": take_fitting(map(describe_character, characters), room // 2),
        "props": take_fitting(map(describe_prop, props), room // 4),
        "selection": _selection(scene, characters, room // 20),
    }
    for kind, every in (("characters", characters), ("props", others)):
        if more := len(every) - len(result[kind]):
            result[f"more_{kind}"] = more
    show(context, placed, [frame])
    return result | mark(stale_in_objects(tab, placed, [frame]))


def _keys_of(context: TabContext, tracks: list[Track]) -> Result:
    """The frames at which any of the tracks has a key."""
    keys = sorted({start for track in tracks for start in track.starts})
    told: Result = {"keys": keys[:_KEYS_LISTED]}
    if len(keys) > _KEYS_LISTED:
        told |= {"key_count": len(keys), "last_key": keys[-1]}
    for track in tracks:
        show_keys(context, track, track.starts_within(0, told["keys"][-1]))
        if any(track.section(s).interpolation == FIXED for s in track.starts[:_KEYS_LISTED]):
            told["baked"] = True
    return told


def _selection(scene: Any, characters: list[Character], room: int) -> Result:
    ids = [i for i in scene.selector().selected().ordered_ids if isinstance(i, csc.model.ObjectId)]
    keys, selector = {each.to_string() for each in ids}, scene.get_layers_selector()
    roles = {
        role: None
        for found in filter(None, map(roles_if_any, characters))
        for role, slots in found.points.items()
        if any(node.key in keys for node in (found.joints[role], *slots.values()))
    }
    names = map(scene.model_viewer().get_object_name, ids[:_SELECTED_LISTED])
    tracks = (Track(scene, each).name for each in selector.all_included_layer_ids())
    interval = selector.selection().frames_interval()
    told = {
        "objects": (listed := take_fitting(names, room)),
        "more_objects": len(ids) - len(listed),
        "roles": list(roles),
        "tracks": take_fitting(tracks, room),
        "frames": interval.valid() and [interval.first, interval.last],
    }
    return {name: value for name, value in told.items() if value}
