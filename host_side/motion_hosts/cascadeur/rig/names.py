"""Which part of the body a joint's name means, on Cascy, UE, Mixamo and similar rigs."""

import re

FINGERS = ("thumb", "index", "middle", "ring", "pinky")
SIDES = {"left": "l", "right": "r"}

# The keys are the names on Cascy, Cascadeur's sample character.
_SYNONYMS = {
    "pelvis": ("hips", "hip", "lowertorso"),
    "stomach": ("waist", "abdomen"),
    "chest": ("uppertorso",),
    "neck": ("neck01", "neck1"),
    "head": (),
    "clavicle": ("shoulder", "collar"),
    "arm": ("upperarm",),
    "forearm": ("lowerarm",),
    "hand": ("wrist",),
    "thigh": ("upleg", "upperleg"),
    "calf": ("leg", "lowerleg", "shin"),
    "foot": ("ankle",),
    "toe": ("ball", "toebase", "toes"),
}
_PARTS = {name: part for part, others in _SYNONYMS.items() for name in (part, *others)}
_SIDE = re.compile(r"^(left|right)|^([lr])[_. ]|[_. ]([lr])$|(left|right)$")
_SEGMENT = re.compile(rf"(?:f|hand)?({'|'.join(FINGERS)})0?([123])")


def unprefixed(name: str) -> str:
    """Without the prefix that a second character or an import gets."""
    return name.rpartition(":")[2]


def part_named(name: str) -> str | None:
    """Such as `forearm_l`, `index2_r`, or `spine` for any numbered spine joint."""
    name = unprefixed(name).lower()
    found = _SIDE.search(name)
    side = f"_{next(filter(None, found.groups()))[0]}" if found else ""
    stem = re.sub(r"[^a-z0-9]", "", _SIDE.sub("", name, count=1))
    if segment := _SEGMENT.fullmatch(stem):
        return "".join(segment.groups()) + side
    if re.fullmatch(r"spine\d*", stem):
        return "spine" + side
    return _PARTS[stem] + side if stem in _PARTS else None
