"""Joint names, by a rig's style or by a map from body parts, and the names of their controllers."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

from .anatomy import OPTIONAL, SIDES, TWIN, humanoid, split_side, stem
from .rest_poses import OWN
from .styles import FINGERS, Style

SEGMENT = re.compile(rf"({'|'.join(FINGERS)})(\d)")
_MAPPED = (*humanoid(OWN), "index1_l", "index1_r")
_SIDE_SUFFIX = re.compile(r"([_.][lr])?\Z", re.IGNORECASE)
_FIRST_INDEX = re.compile(r"(.*)(index)(\D*0*)1(\D*)", re.IGNORECASE)


def check_map(names: object) -> dict[str, str]:
    if not isinstance(names, dict) or not names:
        raise ValueError('give one flat map from body part to joint name, as in {"pelvis": "Hips"}')
    for part, name in names.items():
        if part not in _MAPPED:
            raise ValueError(f"{part!r} is no body part; the parts are {', '.join(_MAPPED)}")
        if not isinstance(name, str) or not name.strip():
            raise ValueError(f"the joint name of {part} must be a text, not {name!r}")
    return names


def read_map(path: Path) -> dict[str, str]:
    try:
        return check_map(json.loads(path.read_bytes()))  # From bytes, `json` allows for a BOM.
    except (OSError, ValueError, RecursionError) as error:
        raise ValueError(f"cannot use the joint names in {path}: {error}") from None


def lacking(names: dict[str, str]) -> set[str]:
    """The parts that a humanoid can do without, and that a map names on neither side."""
    return set(OPTIONAL) - set(map(stem, names))


def joint_names(parts: Iterable[str], style: Style, given: dict[str, str] | None) -> dict[str, str]:
    """By part. A joint that a `given` map does not cover gets a name that tells nothing."""
    names: dict[str, str] = {}
    known = given and _fingers_like_index(given) | given
    for number, part in enumerate(parts, 1):
        if part.startswith(TWIN):
            names[part] = names[part.removeprefix(TWIN)]
        elif known:
            names[part] = known.get(part, f"bone{number:03}")
        else:
            names[part] = _styled(part, style)
    return names


def controller_name(joint: str, kind: str) -> str:
    """The kind goes before a side suffix, as in `lowerarm_MainPoint_l`."""
    return _SIDE_SUFFIX.sub(rf"_{kind}\g<0>", joint, count=1)


def _styled(part: str, style: Style) -> str:
    name, side = split_side(part)
    if found := SEGMENT.fullmatch(name):
        name = style.finger.format(finger=found[1], Finger=found[1].title(), segment=found[2])
    word = {"l": "Left", "r": "Right", "": ""}[side]
    return style.pattern.format(name=style.names.get(name, name), _s=side and f"_{side}", Side=word)


def _fingers_like_index(given: dict[str, str]) -> dict[str, str]:
    names = {}
    for side in SIDES:
        if found := _FIRST_INDEX.fullmatch(given.get(f"index1_{side}", "")):
            start, index, middle, end = found.groups()
            for finger in FINGERS:
                word = finger if index.islower() else finger.title()
                for segment in range(1, 5):
                    names[f"{finger}{segment}_{side}"] = f"{start}{word}{middle}{segment}{end}"
    return names
