"""A keyed value between its keys. The easing curves have the real names and guessed formulas."""

import math
from bisect import bisect_right
from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from ..switches import Switches
from .formula import calculate
from .nodes import BEZIER, STEP, Key, Node, frame_of
from .path_objects import blend, padded

HOLD, LOOP, LOOP_WITH_OFFSET, OSCILLATE, ZERO = 0, 1, 2, 4, 5  # beyond the first or last key
Curve = Callable[[float, float], float]  # progress, power


def _spring(size: float) -> Curve:
    return lambda x, _: x ** (4 / size) * math.cos((1 - x) * 5 * math.pi)


def _back(x: float, _: float) -> float:
    return x * x * (2.7 * x - 1.7)


def _bounce(x: float, _: float) -> float:
    return x * x * abs(math.cos((1 - x) * 3.5 * math.pi))


def _family(names: tuple[str, str], start: Curve) -> dict[str, Curve]:
    """A curve for the start of a move, its mirror for the end, and the two joined."""

    def end(x: float, power: float) -> float:
        return 1 - start(1 - x, power)

    def both(x: float, power: float) -> float:
        return start(2 * x, power) / 2 if x < 0.5 else 0.5 + end(2 * x - 1, power) / 2

    return {names[0]: start, names[1]: end, "".join(names): both}


CURVES = {
    **_family(("SlowIn", "SlowOut"), math.pow),
    **_family(("VerySlowIn", "VerySlowOut"), lambda x, power: math.pow(x, 2 * power)),
    **_family(("SpringIn", "SpringOut"), _spring(1)),
    **_family(("SmallSpringIn", "SmallSpringOut"), _spring(0.5)),
    **_family(("AnticipateIn", "OvershootOut"), _back),
    **_family(("BounceIn", "BounceOut"), _bounce),
}
# What a key's data calls each curve. The numbers of the two Slow families are guesses.
_FAMILY_NUMBERS = (1, 7, 22, 25, 28, 31)
EASINGS = {name: _FAMILY_NUMBERS[n // 3] + n % 3 for n, name in enumerate(CURVES)}
EASINGS |= {"Custom": 34, "None": 0}


def cubic(a: float, b: float, c: float, d: float, t: float) -> float:
    return (1 - t) ** 3 * a + 3 * (1 - t) ** 2 * t * b + 3 * (1 - t) * t * t * c + t**3 * d


def _handle(key: Key, other: Key, leaf: str, switches: Switches) -> tuple[float, float]:
    """The one that faces the other key. A key that is not Bezier has none on either side.

    A velocity overrules it, but for a speed of 1 on a position.
    """
    if key.interpolation != BEZIER:
        return 0, 0
    side, frames = "right" if key.frame < other.frame else "left", other.frame - key.frame
    speed, is_position = key.settings.get(f"{side}Speed"), leaf in ("position.x", "position.y")
    if speed is None and is_position and switches.position_handles_need_speed:
        return 0, 0
    if speed is None or (is_position and speed == 1) or isinstance(key.value, dict):
        return getattr(key, side) or (frames / 3, 0)
    influence = key.settings.get(f"{side}Influence", 1 / 3)
    return frames * influence, (other.value - key.value) * influence * speed


def _bezier(start: Key, end: Key, frame: float, leaf: str, switches: Switches) -> Any:
    out_x, out_y = _handle(start, end, leaf, switches)
    in_x, in_y = _handle(end, start, leaf, switches)
    low, high = 0.0, 1.0
    for _ in range(40):
        t = (low + high) / 2
        early = cubic(start.frame, start.frame + out_x, end.frame + in_x, end.frame, t) < frame
        low, high = (t, high) if early else (low, t)
    if isinstance(start.value, dict):
        return blend(start.value, end.value, cubic(0, 0, 1, 1, high))
    return cubic(start.value, start.value + out_y, end.value + in_y, end.value, high)


def _between_keys(curve: Node, frame: float, switches: Switches) -> Any:
    keys = curve.keys
    after = bisect_right(keys, frame, key=frame_of)
    start = keys[max(after - 1, 0)]
    if after in (0, len(keys)) or frame == start.frame:
        return start.value
    end = keys[after]
    if switches.unequal_paths_morph and isinstance(start.value, dict):
        start = replace(start, value=padded(start.value, end.value))
        end = replace(end, value=padded(end.value, start.value))
    progress = (frame - start.frame) / (end.frame - start.frame)
    if start.easing == "Custom":
        progress = calculate(start.formula, progress, x=progress)
    elif start.easing:
        progress = CURVES[start.easing](progress, switches.easing_power)
    elif start.interpolation == STEP:
        progress = 0
    elif BEZIER in (start.interpolation, end.interpolation):
        return _bezier(start, end, frame, curve.place, switches)
    return blend(start.value, end.value, progress)


def value_at(curve: Node, frame: float, switches: Switches) -> Any:
    first, last = curve.keys[0], curve.keys[-1]
    beyond = curve.values.get("preInfinity" if frame < first.frame else "postInfinity", HOLD)
    if beyond == HOLD or first.frame <= frame <= last.frame:
        return _between_keys(curve, frame, switches)
    is_number = not isinstance(first.value, dict)
    if beyond == ZERO and is_number:
        return 0.0
    if first is last or beyond not in (LOOP, LOOP_WITH_OFFSET, OSCILLATE):
        return _between_keys(curve, frame, switches)
    laps, into = divmod(frame - first.frame, last.frame - first.frame)
    backwards = beyond == OSCILLATE and laps % 2
    value = _between_keys(curve, last.frame - into if backwards else first.frame + into, switches)
    climbs = beyond == LOOP_WITH_OFFSET and is_number
    return value + laps * (last.value - first.value) if climbs else value
