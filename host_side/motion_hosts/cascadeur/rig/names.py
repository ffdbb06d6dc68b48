"""Which part of the body a joint's name suggests. Names only settle what structure leaves open."""

import re
from functools import lru_cache

FINGERS = ("thumb", "index", "middle", "ring", "pinky")
SIDES = {"left": "l", "right": "r"}

# The keys are the names on Cascy, Cascadeur's sample character, and in the app's rig templates.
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
_FINGERS = {finger: finger for finger in FINGERS} | {"mid": "middle", "little": "pinky"}
_SIDE_WORDS = {word: letter for side, letter in SIDES.items() for word in (side, letter)}
_CAPITAL = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_WORD = re.compile(r"left|right|(?:(?!left|right)[a-z])+|\d+")
_SEGMENT = re.compile(rf"(?:f|hand)?({'|'.join(_FINGERS)})(?:finger)?0?([123])")


def unprefixed(name: str) -> str:
    """Without the prefix that a second character or an import gets."""
    return name.rpartition(":")[2]


def side_named(name: str) -> str | None:
    """`l` or `r`."""
    sides = {_SIDE_WORDS[word] for word in _words(name) if word in _SIDE_WORDS}
    return sides.pop() if len(sides) == 1 else None


def stem_named(name: str) -> str | None:
    """Such as `forearm`, `index2`, or `spine` for any numbered spine joint."""
    words = [word for word in _words(name) if word not in _SIDE_WORDS]
    for stem in ("".join(words[first:]) for first in range(len(words))):  # Any prefix is skipped.
        if segment := _SEGMENT.fullmatch(stem):
            return _FINGERS[segment[1]] + segment[2]
        if re.fullmatch(r"spine\d*", stem):
            return "spine"
        if stem in _PARTS:
            return _PARTS[stem]
    return None


def part_named(name: str) -> str | None:
    """The stem with its side, if it has one: `forearm_l`, `index2_r`, `head`."""
    stem, side = stem_named(name), side_named(name)
    return f"{stem}_{side}" if stem and side else stem


@lru_cache(maxsize=4096)
def _words(name: str) -> list[str]:
    return _WORD.findall(_CAPITAL.sub(" ", unprefixed(name)).lower())
