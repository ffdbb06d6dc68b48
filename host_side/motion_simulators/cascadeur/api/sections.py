"""`csc.layers.layer`: sections. Those that a layer hands out are copies."""

from collections.abc import Callable
from typing import Any

from ..model import tracks
from .native import Struct, enumeration, expect, field, number_of, of_type, single

_MODULE = "csc.layers.layer"
Interpolation = enumeration(
    f"{_MODULE}.Interpolation",
    BEZIER=0,
    LOW_AMPLITUDE_BEZIER=1,
    LINEAR=2,
    STEP=3,
    FIXED=4,
    NONE=5,
    CLAMPED_BEZIER=6,
    AI=7,
)
IkFk = enumeration(f"{_MODULE}.IkFk", IK=0, FK=1, GR=2)
Tangents = enumeration(f"{_MODULE}.Tangents", Continuous=0, UserDefined=1)
Fixation = enumeration(f"{_MODULE}.Fixation", Free=0, Fulcrum=2)


def _choice(key: str, kind: Any) -> Any:
    return field(key, number_of(kind), kind)


class _Part(Struct):
    """A section's parts share its values, so a change to one changes the section."""

    __slots__ = ()

    def __init__(self) -> None:
        self._values = tracks.Section()._asdict()


def _shared(name: str, kind: Any) -> Any:
    def write(common: "Common", value: object) -> None:
        common._values[f"{common._side}_{name}"] = number_of(kind)(value)

    return property(lambda common: kind(common._values[f"{common._side}_{name}"]), write)


class Common(_Part, module=_MODULE):
    __slots__ = ("_side",)
    ik_fk = _shared("ik_fk", IkFk)
    fixation = _shared("fixation", Fixation)

    def __init__(self) -> None:
        super().__init__()
        self._side = "key"


def _common(side: str) -> Any:
    def read(part: _Part) -> Common:
        common = Common._over(part._values)
        common._side = side
        return common

    def write(part: _Part, value: object) -> None:
        given = expect(value, Common)
        for name in ("ik_fk", "fixation"):
            part._values[f"{side}_{name}"] = given._values[f"{given._side}_{name}"]

    return property(read, write)


class Interval(_Part, module=_MODULE):
    __slots__ = ()
    common = _common("interval")
    interpolation = _choice("interpolation", Interpolation)
    description_for_ai_interpolation = field("description", of_type(str))


class Key(_Part, module=_MODULE):
    __slots__ = ()
    common = _common("key")
    tangents = _choice("tangents", Tangents)
    left_weight_velocity = field("left_weight", single)
    right_weight_velocity = field("right_weight", single)
    label = field("label", lambda label: None if label is None else expect(label, int))


def _part(kind: type[_Part], owns: Callable[[str], bool]) -> Any:
    def write(section: _Part, value: object) -> None:
        section._values.update({k: v for k, v in expect(value, kind)._values.items() if owns(k)})

    return property(lambda section: kind._over(section._values), write)


def _of_interval(key: str) -> bool:
    return key in ("interval_ik_fk", "interval_fixation", "interpolation", "description")


class Section(_Part, module=_MODULE):
    __slots__ = ()
    interval = _part(Interval, _of_interval)
    key = _part(Key, lambda key: not _of_interval(key))


def offer(record: tracks.Section) -> Section:
    return Section._over(record._asdict())


def record(section: object) -> tracks.Section:
    return tracks.Section(**expect(section, Section)._values)
