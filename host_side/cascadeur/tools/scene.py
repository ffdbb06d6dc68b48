"""A tab's contents and playhead."""

import json
import os
from collections.abc import Generator

from ..faults import Failure
from ..frames import stored_frame
from ..registry import Call, Result, handler

_PAGE_CHARACTERS = 22_000


@handler
def get_scene_info(call: Call) -> Result:
    scene = call.tab.scene
    return {
        "scene_name": call.tab.name,
        "current_frame": scene.get_current_frame(),
        "object_count": len(scene.model_viewer().get_objects()),
        "pid": os.getpid(),
    }


@handler
def get_objects(call: Call, offset: int, limit: int) -> Result:
    model = call.tab.scene.model_viewer()
    ids = model.get_objects()
    objects: list[Result] = []
    room = _PAGE_CHARACTERS
    for object_id in ids[offset : offset + limit]:
        listed = {
            "name": model.get_object_name(object_id),
            "type": model.get_object_type_name(object_id),
        }
        room -= len(json.dumps(listed, ensure_ascii=False))
        if room < 0 and objects:
            break
        objects.append(listed)
    end = offset + len(objects)
    return {
        "scene_name": call.tab.name,
        "offset": offset,
        "total": len(ids),
        "next_offset": end if end < len(ids) else None,
        "objects": objects,
        "identity_note": "Names can repeat; tools that take a name need a unique one.",
    }


@handler
def get_current_frame(call: Call) -> Result:
    scene = call.tab.scene
    return {
        "scene_name": call.tab.name,
        "current_frame": scene.get_current_frame(),
        "frame_count": scene.data_viewer().get_animation_size(),
    }


@handler
def set_current_frame(call: Call, frame: int) -> Generator[None, None, Result]:
    scene = call.tab.scene
    stored_frame(scene, frame)
    previous = scene.get_current_frame()
    scene.set_current_frame(frame)
    if scene.get_current_frame() != frame:
        yield  # One report has the playhead move only after the script has ended.
    if (actual := scene.get_current_frame()) != frame:
        raise Failure(
            "rolled_back" if actual == previous else "failed",
            "FRAME_READBACK_MISMATCH",
            f"The playhead is at {actual}, not {frame}. Stop any playback, then call again.",
        )
    return get_current_frame(call) | {"previous_frame": previous}
