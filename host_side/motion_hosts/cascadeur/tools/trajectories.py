"""Where roles and objects go: in the world, or as a camera sees them."""

import csv
import io
import math
from collections.abc import Generator
from pathlib import Path

import numpy as np

from ..context import TabContext
from ..failures import Refusal
from ..files import refuse_to_replace, write_whole
from ..frames import frame_rate
from ..motion.rotations import Array
from ..nodes import Node
from ..registry import handler
from ..replies import Result, take_fitting
from ..rig.roles import roles_of
from ..rig.slots import FEET, HANDS
from ..scene_objects import object_named
from ..staleness.marks import MARK_ROOM, mark
from ..viewing.camera import camera_for
from ..viewing.sampling import Marker, frames_between, sample
from ..watching.showing import show

_USUAL_ROLES = ("pelvis", "head", *HANDS, *FEET)
_USUAL_PLACES = 130
"""In a reply, unless `step` is given."""


@handler
def cascadeur_get_motion(
    context: TabContext,
    start: int,
    overwrite: bool,
    roles: list[str] | None = None,
    objects: list[str] | None = None,
    character_id: str | None = None,
    end: int | None = None,
    step: int | None = None,
    direction: list[float] | None = None,
    size: list[int] | None = None,
    path: str | None = None,
    read_only: bool = False,
) -> Generator[None, None, Result]:
    if path and read_only:
        message = "This server was started with --read-only, and writes no file. Leave `path` out."
        raise Refusal("READ_ONLY", message)
    tab, named = context.tab, _named(context, roles, objects or [], character_id)
    whole = frames_between(tab.scene, start, end)
    usual = max(_USUAL_PLACES // len(named), 2)
    step = step or (1 if path else max(math.ceil((len(whole) - 1) / (usual - 1)), 1))
    wanted = sorted({*whole[::step], whole[-1]})
    # No place takes fewer characters than this, so the rest could not be listed.
    frames = wanted if path else wanted[: context.result_limit // (10 * len(named))]
    camera = camera_for(tab, direction, size) if size else None
    markers = list(map(Marker, named.values()))
    refresh = bool(path or camera) and not read_only
    places, stale, history = yield from sample(context, markers, frames, refresh=refresh)
    result: Result = {"fps": frame_rate(tab.view), "step": step, "space": "world"}
    if refresh:
        result["history"] = history
    if camera:
        places = camera.project(places)[..., :2]
        result |= {"space": "comp", **camera.describe()}
    if path:
        columns = [f"{name}.{axis}" for name in named for axis in "xyz"[: places.shape[2]]]
        _write_table(path, columns, frames, places, stale, overwrite)
        result |= {"path": path, "start": start, "end": frames[-1], "rows": len(frames)}
        result["columns"] = ["frame", *take_fitting(columns, context.result_limit // 2)]
    else:
        room = context.room_in([result, list(named)]) - MARK_ROOM
        rows = take_fitting(zip(frames, _listed(places, 1), strict=True), room)
        if len(rows) < len(wanted):
            result["next_start"] = wanted[len(rows)]
        result["frames"] = frames = frames[: len(rows)]
        result["motion"] = {name: [row[n] for _, row in rows] for n, name in enumerate(named)}
    show(context, named.values(), frames if len(frames) <= _USUAL_PLACES else ())
    return result | mark(stale.intersection(frames))


def _named(
    context: TabContext, roles: list[str] | None, objects: list[str], character_id: str | None
) -> dict[str, Node]:
    named: dict[str, Node] = {}
    if roles or not objects:
        found = roles_of(context.tab.only_character(character_id))
        roles = roles or [role for role in _USUAL_ROLES if role in found.points]
        named = {role: found.point(role, "center") for role in roles}
    return named | {name: object_named(context.tab.scene, name) for name in objects}


def _listed(values: Array, digits: int) -> list[list[object]]:
    """None is for what is behind the camera."""
    cells = (values.round(digits) + 0.0).astype(object)
    cells[np.isnan(values)] = None
    listed: list[list[object]] = cells.tolist()
    return listed


def _write_table(
    path: str,
    columns: list[str],
    frames: list[int],
    places: Array,
    stale: set[int],
    overwrite: bool,
) -> None:
    table = csv.writer(text := io.StringIO(), lineterminator="\n")
    table.writerow(["frame", *columns, *["may_be_stale"] * bool(stale)])
    for frame, row in zip(frames, _listed(places.reshape(len(frames), -1), 3), strict=True):
        table.writerow([frame, *row, *[int(frame in stale)] * bool(stale)])
    content = text.getvalue().encode()
    if not _holds(Path(path), content):  # Or else a retry would be refused.
        refuse_to_replace([path], overwrite)
        write_whole(path, content)


def _holds(path: Path, content: bytes) -> bool:
    try:
        return path.stat().st_size == len(content) and path.read_bytes() == content
    except (OSError, UnicodeEncodeError):
        return False
