"""A tab's contents and playhead."""

import os
from collections.abc import Generator

from ..failures import Failure
from ..frames import frame_count, move_playhead, next_turn, playhead, stored_frame
from ..paging import ROOM, page_marks
from ..playback import playback_of
from ..registry import Call, Result, handler
from ..replies import leading


@handler
def get_scene_info(call: Call) -> Result:
    scene = call.tab.scene
    return {
        "scene_name": call.tab.name,
        "path": call.tab.view.get_path_name(),
        "current_frame": scene.get_current_frame(),
        "frame_count": frame_count(scene),
        "object_count": len(scene.model_viewer().get_objects()),
        "pid": os.getpid(),
    }


@handler
def get_objects(call: Call, offset: int, limit: int) -> Result:
    model = call.tab.scene.model_viewer()
    ids = model.get_objects()
    objects = leading(
        (
            {"name": model.get_object_name(each), "type": model.get_object_type_name(each)}
            for each in ids[offset : offset + limit]
        ),
        ROOM,
    )
    return {
        "scene_name": call.tab.name,
        **page_marks(offset, len(objects), len(ids)),
        "objects": objects,
        "identity_note": "Names can repeat; tools that take a name need a unique one.",
    }


@handler
def get_current_frame(call: Call) -> Result:
    scene, run = call.tab.scene, playback_of(call.tab)
    return {
        "scene_name": call.tab.name,
        "current_frame": scene.get_current_frame(),
        "frame_count": frame_count(scene),
        **({"playback": run.status} if run else {}),
    }


@handler
def set_current_frame(call: Call, frame: int) -> Generator[None, None, Result]:
    tab = call.tab
    stored_frame(tab.scene, frame)
    previous = tab.scene.get_current_frame()
    if not move_playhead(tab, frame):
        yield from next_turn(call.host.tabs, tab)
    if (actual := playhead(tab)) != frame:
        raise Failure(
            "rolled_back" if actual == previous else "failed",
            "FRAME_READBACK_MISMATCH",
            f"The playhead is at {actual}, not {frame}. Stop any playback, then call again.",
        )
    return get_current_frame(call) | {"previous_frame": previous}
