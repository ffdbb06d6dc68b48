"""A clip's frames from one fixed camera. The broker makes the files out of what is staged here."""

import os
import re
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path

import csc
import numpy as np

from ..context import TabContext
from ..failures import Failure, Refusal
from ..files import cannot_write, make_folder_for, refuse_to_replace, staging_file
from ..frames import frame_rate
from ..motion.rotations import LEVEL, Array
from ..playhead import move_playhead, playhead
from ..registry import handler
from ..replies import Result
from ..staleness.marks import mark
from ..viewing.camera import Camera, camera_for
from ..viewing.puppet import Puppet, cast_of, drawn_props
from ..viewing.sampling import frames_between, sample
from .viewport import MOVED, go_to_frame, looking_through, take_picture

_MOST_FRAMES, _MOST_PIXELS = 10_000, 8_000_000_000
_FASTEST_GIF = 50
_TILE_CM, _TILES_OUT = 50, 14


@handler
def cascadeur_playblast(
    context: TabContext,
    path: str,
    size: list[int],
    source: str,
    start: int,
    overwrite: bool,
    note: str,
    end: int | None = None,
    direction: list[float] | None = None,
    earlier: Result | None = None,
) -> Generator[None, None, Result]:
    tab, frames = context.tab, frames_between(context.tab.scene, start, end)
    if len(frames) > (most := min(_MOST_FRAMES, _MOST_PIXELS // (size[0] * size[1]))):
        message = f"At this size a playblast has up to {most:,} frames, not {len(frames):,}."
        raise Refusal("INVALID_PARAMS", f"{message} Narrow `start` and `end`.")
    targets, own = _files_of(path, frames), _own_output(path, earlier)
    refuse_to_replace([target for target in targets if target not in own], overwrite)
    camera, fps = camera_for(tab, direction, size), frame_rate(tab.view)
    make_folder_for(path)
    with staging_file(path, note) as staged:
        make = _photograph if source == "viewport" else _stage_drawing
        told, drawing = yield from make(context, camera, frames, staged.parent)
    result = {
        "path": targets[0],
        "file_count": len(targets),
        "start": frames[0],
        "end": frames[-1],
        "fps": fps,
        "source": source,
        **camera.describe(),
        **told,
    }
    if notes := _notes(path, frames, fps):
        result["note"] = " ".join(notes)
    moves = [(staged.with_name(Path(target).name).as_posix(), target) for target in targets]
    return result | {
        "staged": {
            "folder": staged.parent.as_posix(),
            "moves": moves,
            "replace": overwrite or bool(own),
            "code": "RENDER_FAILED",
            "recipe": {"first": start, "count": len(frames), "fps": fps, "drawing": drawing},
        }
    }


def _stage_drawing(
    context: TabContext, camera: Camera, frames: range, folder: Path
) -> Generator[None, None, tuple[Result, Result]]:
    puppet, (characters, others) = Puppet(), cast_of(context.tab)
    meshes, joints = drawn_props(context.tab.scene, others)
    for character in characters:
        puppet.add_character(character)
    puppet.add_joints(joints, "prop")
    for mesh in meshes:
        puppet.add_box(mesh)
    places, stale, history = yield from sample(context, puppet.markers, frames, refresh=True)
    tiles, fading = _floor(camera)
    arrays = {"spots": places, "shadows": places * LEVEL, "tiles": tiles}
    seen = {name: camera.project(own).astype(np.float32) for name, own in arrays.items()}
    try:
        np.savez(folder / "drawing.npz", allow_pickle=False, fading=fading, **seen)
    except OSError as error:
        raise cannot_write(folder.parent.as_posix(), error) from error
    told = {"history": history, **mark(stale)}
    if left_out := len(others) - len(meshes) - len(joints):
        told["objects_not_drawn"] = left_out
    shapes = {"limbs": puppet.limbs, "boxes": puppet.boxes}
    return told, {"size": camera.size, "stale": sorted(stale), **shapes}


def _floor(camera: Camera) -> tuple[Array, Array]:
    """The corners of its tiles, and for each: whether it is dark, and how far out it lies."""
    wide = np.linalg.norm(camera.target - camera.position) * max(camera.size) / camera.focal
    side = _TILE_CM * 2 ** np.ceil(np.log2(max(wide / (_TILE_CM * _TILES_OUT), 1)))
    steps = np.mgrid[-_TILES_OUT:_TILES_OUT, 0:1, -_TILES_OUT:_TILES_OUT].reshape(3, -1).T
    cells = steps + np.round(camera.target * LEVEL / side)
    corners = (cells[:, None] + [(0, 0, 0), (1, 0, 0), (1, 0, 1), (0, 0, 1)]) * side
    out = np.linalg.norm((steps + 0.5) * LEVEL, axis=1) / _TILES_OUT
    return corners, np.stack([cells.sum(axis=1) % 2, out], axis=1)


def _photograph(
    context: TabContext, camera: Camera, frames: range, folder: Path
) -> Generator[None, None, tuple[Result, None]]:
    tab, earlier = context.tab, playhead(context.tab)
    view, reached = (camera.position, camera.target, csc.view.CameraType.PERSPECTIVE), earlier
    try:
        with looking_through(context, view, controllers=False):
            for reached in frames:
                yield from go_to_frame(context, reached)
                picture = (folder / f"viewport-{reached}.png").as_posix()
                yield from take_picture(context, reached, picture, *camera.size)
    except Failure as failure:
        message = f"{failure.message} No file was replaced. {MOVED} Or leave `source` out."
        raise Failure("rolled_back", failure.code, message) from failure
    finally:
        if context.tabs.is_open(tab) and playhead(tab) == reached:
            move_playhead(tab, earlier)
    return {"history": MOVED}, None


def _files_of(path: str, frames: range) -> list[str]:
    stem, suffix = os.path.splitext(path)
    return [path] if suffix.lower() == ".gif" else [f"{stem}.{f:05}{suffix}" for f in frames]


def _own_output(path: str, earlier: Result | None) -> set[str]:
    """The files of the playblast that this one repeats, unless anyone has touched them."""
    if earlier is not None:
        files = _files_of(path, range(earlier["start"], earlier["end"] + 1))
        with suppress(OSError):
            found = list(map(os.stat, files))
            stamp = sum(s.st_size for s in found), max(s.st_mtime_ns for s in found) // 10**6
            if stamp == (earlier.get("bytes"), earlier.get("written_ms")):
                return set(files)
    return set()


def _notes(path: str, frames: range, fps: float) -> list[str]:
    notes, file = [], Path(path)
    if frames[0]:
        notes.append(f"To match a trajectory in Cavalry, set its timeOffset to {frames[0]}.")
    if file.suffix.lower() == ".gif":
        return notes + [f"A GIF plays at {_FASTEST_GIF} fps at most."] * (fps > _FASTEST_GIF)
    numbered = re.compile(rf"{re.escape(file.stem)}\.(\d+){re.escape(file.suffix)}")
    found = filter(None, map(numbered.fullmatch, os.listdir(file.parent)))
    if older := sum(int(each[1]) not in frames for each in found):
        notes.append(f"{older} older frames of this name are there too, and would be imported.")
    return notes
