"""From a take to a character's Points on each frame of a scene."""

import numpy as np

from ..authoring.turns import WINDOW, Work, windows
from ..failures import Refusal
from ..motion.body import Body
from ..motion.retargeting import Performance, Retargeting, placed
from ..motion.rotations import Array, length
from ..replies import Result
from ..rig.bones import Unclear
from .humanoid import find_parts
from .take import Take

MOST_FRAMES = 20_000

_SAMPLES = 600
_LEAD_IN_S, _HELD_S = 0.2, 3.0
"""How long any bad first frames last, and a T-pose that is held."""


def convert(take: Take, body: Body, stance: Array, fps: float) -> Work[tuple[Array, Result]]:
    """The motion, and what was found out about the take."""
    try:
        parts = find_parts(take)
    except Unclear as unclear:
        message = f"The file's skeleton is no humanoid. {unclear.reason} Use another capture."
        raise Refusal("IMPORT_NOT_HUMANOID", message) from unclear
    yield WINDOW

    def performance(times: Array) -> Performance:
        found = (each.swapaxes(0, 1) for each in take.at(times, list(parts.values())))
        return Performance(*(dict(zip(parts, each, strict=True)) for each in found))

    first = _first_good_frame(take, performance(np.arange(min(take.frames, 1000.0))))
    step = 1 / (fps * take.frame_time)
    if abs(step - round(step)) < 1e-4 * step:  # Frame Time is written with few digits.
        step = round(step)
    count = int((take.frames - 1 - first) / step + 1e-3) + 1
    if count > MOST_FRAMES:
        raise Refusal(
            "IMPORT_TOO_LARGE",
            f"At {fps:g} fps the file takes {count:,} frames, and the limit is {MOST_FRAMES:,}. "
            "Export a part of it.",
        )
    times = (first + step * np.arange(count, dtype=float)).clip(max=take.frames - 1)
    # In short runs, so that the sample still shows when a foot is at rest.
    sample = times[np.arange(count) // 20 % -(-count // _SAMPLES) == 0]
    zero_pose = take.zero_pose()
    zero = Performance(
        {part: zero_pose[None, joint] for part, joint in parts.items()},
        dict.fromkeys(parts, np.eye(3)[None]),
    )
    retargeting, pieces = Retargeting(body, performance(sample), zero), []
    for window in windows(count):
        pieces.append(retargeting.points(performance(times[window])))
        yield WINDOW
    axis = int(np.abs(retargeting.up).argmax())
    return placed(body, np.concatenate(pieces), stance, fps), {
        "frames": take.frames,
        "fps": round(1 / take.frame_time, 2),
        "first_frames_dropped": first,
        "up_axis": "-" * bool(retargeting.up[axis] < 0) + "XYZ"[axis],
        "scale": float(f"{retargeting.scale:.4g}"),
        "joints": {part: take.names[parts[part]][:40] for part in ("pelvis", "hand_l", "foot_l")},
    }


def _first_good_frame(take: Take, opening: Performance) -> int:
    """Exporters put a T-pose first, or frames from before the tracking began. A leap ends those."""
    places = np.stack([*opening.places.values()], axis=1) / opening.leg_length()
    steps = length(np.diff(places, axis=0))[..., 0].max(axis=1)
    shapes = places - opening.places["pelvis"][:, None] / opening.leg_length()
    is_held = np.maximum.accumulate(length(shapes - shapes[0]).max(axis=(1, 2)))[:-1] < 1e-3
    seconds = np.arange(len(steps)) * take.frame_time
    for frame in np.flatnonzero(seconds < np.where(is_held, _HELD_S, _LEAD_IN_S))[::-1].tolist():
        usual = steps[frame + 1 : frame + 6]
        if len(usual) and steps[frame] > max(0.1, 10 * take.frame_time, 4 * np.median(usual)):
            return int(frame + 1)
    return 0
