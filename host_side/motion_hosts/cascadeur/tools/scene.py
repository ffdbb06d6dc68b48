"""A tab's contents and playhead."""

import os
from collections.abc import Generator

from ..context import TabContext
from ..failures import Failure
from ..frames import frame_count, stored_frame
from ..playhead import move_playhead, playhead
from ..registry import handler
from ..replies import Result, page_marks, take_fitting
from ..staleness.marks import frames_in_doubt
from ..watching.showing import show_name


@handler
def get_scene_info(context: TabContext) -> Result:
    scene = context.tab.scene
    return {
        "scene_name": context.tab.name,
        "path": context.tab.view.get_path_name(),
        "current_frame": scene.get_current_frame(),
        "frame_count": frame_count(scene),
        "object_count": len(scene.model_viewer().get_objects()),
        "pid": os.getpid(),
    }


@handler
def get_objects(context: TabContext, offset: int, limit: int) -> Result:
    model = context.tab.scene.model_viewer()
    ids = model.get_objects()
    result = {
        "scene_name": context.tab.name,
        "identity_note": "Names can repeat; tools that take a name need a unique one.",
    }
    described = (
        {"name": model.get_object_name(each), "type": model.get_object_type_name(each)}
        for each in ids[offset : offset + limit]
    )
    objects = take_fitting(described, context.room_in(result))
    track_of = context.tab.scene.layers_viewer().layer_id_by_obj_id_or_null
    for each, listed in zip(ids[offset:], objects, strict=False):
        show_name(context, listed["name"], each, None if (own := track_of(each)).is_null() else own)
    return {**result, **page_marks(offset, len(objects), len(ids)), "objects": objects}


@handler
def get_current_frame(context: TabContext) -> Result:
    scene, run = context.tab.scene, context.tab.playback
    return {
        "scene_name": context.tab.name,
        "current_frame": scene.get_current_frame(),
        "frame_count": frame_count(scene),
        **({"playback": run.status} if run else {}),
    }


@handler
def set_current_frame(context: TabContext, frame: int) -> Generator[None, None, Result]:
    tab = context.tab
    stored_frame(tab.scene, frame)
    previous = tab.scene.get_current_frame()
    if frame == playhead(tab) and frames_in_doubt(tab, [0, frame]):
        tab.scene.set_current_frame(frame)  # It stays put, and the app catches up with it.
    if not move_playhead(tab, frame):
        yield from context.tabs.next_turn(tab)
    if (actual := playhead(tab)) != frame:
        raise Failure(
            "rolled_back" if actual == previous else "failed",
            "FRAME_READBACK_MISMATCH",
            f"The playhead is at {actual}, not {frame}. Stop any playback, then call again.",
        )
    tab.swept_to = frame
    return get_current_frame(context) | {"previous_frame": previous}
