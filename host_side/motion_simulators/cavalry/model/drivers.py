"""The outputs of behaviours and utilities. They follow the attributes' meaning, not the app's
exact numbers."""

import math
import operator
import re
from collections.abc import Callable
from hashlib import blake2b
from typing import Any, Protocol

from . import sheets
from .nodes import Node
from .scene import Scene
from .schema import outfit


class Reader(Protocol):
    """What a driver needs of the `Moment` that asks for its output."""

    @property
    def scene(self) -> Scene: ...
    @property
    def frame(self) -> float: ...
    @property
    def index(self) -> int: ...
    @property
    def count(self) -> int: ...
    def get(self, node: Node, path: str) -> Any: ...
    def deeper(self, **changes: Any) -> "Reader": ...


Driver = Callable[[Reader, Node, str], Any]


def chance(*seeds: object) -> float:
    """A repeatable number from 0 to 1."""
    return int.from_bytes(blake2b(repr(seeds).encode(), digest_size=6).digest()) / 2**48


def _strength(at: Reader, node: Node) -> float:
    return float(at.get(node, "strength")) / 100


def _between(at: Reader, node: Node, share: float) -> float:
    low, high = at.get(node, "minimum"), at.get(node, "maximum")
    return float(low + (high - low) * share + at.get(node, "offset")) * _strength(at, node)


def _fps(at: Reader, node: Node) -> float:
    return float(at.get(at.scene.comp_of(node), "fps"))


def _random(at: Reader, node: Node, channel: str) -> float:
    index = at.index if at.get(node, "useIndex") else 0
    channel = channel if at.get(node, "separateChannels") else ""
    return _between(at, node, chance(at.get(node, "seed"), index, channel))


def _oscillator(at: Reader, node: Node, channel: str) -> float:
    seconds = (at.frame * at.get(node, "timeScale") + at.get(node, "timeOffset")) / _fps(at, node)
    turns = seconds * at.get(node, "frequency") / (60 if at.get(node, "timeMode") else 1)
    turns += at.index * at.get(node, "stagger") / 360
    if at.get(node, "trigType") == 1:
        turns += 0.25
    if channel == "y" and at.get(node, "separateChannels"):
        turns += 0.25
    sine = math.sin(turns * math.tau)
    waves = {1: math.copysign(1, sine), 2: math.asin(sine) * 2 / math.pi, 3: turns % 1 * 2 - 1}
    return _between(at, node, (waves.get(at.get(node, "waveType"), sine) + 1) / 2)


def _stagger(at: Reader, node: Node, channel: str) -> float:
    """It sorts its limits, so only a negative strength reverses the order."""
    first = outfit("stagger").values
    if {leaf: value for leaf, value in node.values.items() if leaf.startswith("graph.")} != first:
        at.scene.app.leave_out("The graph of a stagger")
    low, high = sorted((at.get(node, "minimum"), at.get(node, "maximum")))
    share = at.index / max(at.count - 1, 1)
    return float(low + (high - low) * share + at.get(node, "offset")) * _strength(at, node)


def _frame(at: Reader, node: Node, channel: str) -> float:
    elapsed = max(0, at.frame - at.get(node, "startFrame"))
    elapsed /= _fps(at, node) if at.get(node, "mode") else 1
    return float(elapsed * at.get(node, "value") + at.get(node, "offset")) * _strength(at, node)


def _modulate(at: Reader, node: Node, channel: str) -> float:
    rest = (at.index + at.get(node, "indexOffset")) % (at.get(node, "value") or 1)
    if at.get(node, "modulateMode") == 1:
        rest = at.get(node, "failValue" if rest else "passValue")
    return float(rest + at.get(node, "offset")) * _strength(at, node)


def _value(at: Reader, node: Node, channel: str) -> Any:
    then = at.deeper(frame=at.frame + at.get(node, "timeOffset"))
    value, offset = then.get(node, "value"), at.get(node, "offset")
    if isinstance(value, dict):
        return {axis: (value[axis] + offset[axis]) * _strength(at, node) for axis in value}
    return (value + offset) * _strength(at, node)


_OPERATIONS: dict[int, Callable[[float, float], float]] = {
    0: operator.add,
    1: operator.sub,
    2: operator.mul,
    3: lambda a, b: a / b if b else 0,
    4: lambda a, b: int(a) % int(b) if int(b) else 0,
    5: lambda a, b: math.fmod(a, b) if b else 0,
    6: max,
    7: min,
    8: lambda a, b: (a + b) / 2,
}


def _math(at: Reader, node: Node, channel: str) -> Any:
    first, second = at.get(node, "first"), at.get(node, "second")
    operation = _OPERATIONS.get(at.get(node, "operation"))
    if operation and isinstance(first, dict):
        return {axis: operation(first[axis], second[axis]) for axis in first}
    return operation(first, second) if operation else None


def _number_range(at: Reader, node: Node, channel: str) -> float:
    start, end = at.get(node, "sourceMin"), at.get(node, "sourceMax")
    share = (at.get(node, "value") - start) / (end - start or 1)
    if at.get(node, "clampValues"):
        share = max(0, min(share, 1))
    low, high = at.get(node, "min"), at.get(node, "max")
    return float(low + (high - low) * share + at.get(node, "offset"))


def _array(at: Reader, node: Node, channel: str) -> Any:
    count = len(node.slots.get("array", []))
    index = at.index if at.get(node, "autoIndex") else at.get(node, "arrayIndex")
    if at.get(node, "reverse"):
        index = -1 - index
    return at.get(node, f"array.{index % count}") if count else None


def _string_generator(at: Reader, node: Node, channel: str) -> str | None:
    if at.get(node, "generator.number") is None:
        return None
    number = at.get(node, "generator.number") * at.get(node, "generator.multiplier")
    digits = f"{number:.{max(0, at.get(node, 'generator.precision'))}f}"
    text = f"{at.get(node, 'prefix')}{digits}{at.get(node, 'suffix')}"
    return text.upper() if at.get(node, "allCaps") else text


def _spreadsheet(at: Reader, node: Node, channel: str) -> float | str | None:
    rows, column = sheets.table(at.scene, node)[1:], int(at.get(node, "column"))
    by_clone = at.index * at.get(node, "useEveryNth") + at.get(node, "rowOffset")
    index = at.get(node, "rowIndex") if at.get(node, "useFixedRow") else by_clone
    row = rows[index % len(rows)] if rows else []
    if not 0 <= column < len(row):
        return None
    return float(row[column]) if re.fullmatch(r"-?\d+(\.\d+)?", row[column]) else row[column]


DRIVERS: dict[str, Driver] = {
    "frame": _frame,
    "modulate": _modulate,
    "numberRange": _number_range,
    "oscillator": _oscillator,
    "random": _random,
    "spreadsheet": _spreadsheet,
    "stagger": _stagger,
    "stringGenerator": _string_generator,
    "timeMarker": lambda at, node, _: at.get(node, "absTime"),
    **dict.fromkeys(["math", "math2"], _math),
    **dict.fromkeys(["value", "value2", "value3"], _value),
    **dict.fromkeys(["colorArray", "stringArray", "value2Array", "valueArray"], _array),
}
