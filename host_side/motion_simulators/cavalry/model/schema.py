"""Node types and their attributes, built from the tables on first use."""

import re
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from ..facts import LAYER_TYPES, rows

CHANNELS = {"double2": "xy", "int2": "xy", "double3": "xyz", "color": "rgba"}
NUMBERS = {"double", "int", "enum", "bool"}
TEXTS = {"string", "richText"}
_TOKEN = re.compile(r"(\w+):(\w+)(?:=([^@!~+]*))?(?:@(-?\d*)\.\.(-?\d*))?([!~+]*)")
_TYPES = {name: (parent, tokens) for name, parent, *tokens in rows("node_types")}
_ENUMS = {(kind, name): " ".join(words) for kind, name, *words in rows("enums")}

# Where the published schema is silent, these are the simulator's own guesses.
_ARRAY = ["autoIndex:bool=1", "reverse:bool", "arrayIndex:int", "array:list+"]
_GUESSED = {
    "backgroundShape": ["resolution:int2=1920,1080"],
    "basicLine": ["generator:nodeId=simpleLine"],
    "gradientShader": ["generator:nodeId=linearGradientShader"],
    "javaScriptShape": ["generator:nodeId=scriptedMesh"],
    "scriptedMesh": ["expression:string", "array:dynamic+"],
    "simpleLine": ["divisions:int=10"],
    **dict.fromkeys(["colorArray", "shapeArray", "stringArray", "value2Array"], _ARRAY),
    "valueArray": _ARRAY,
}
_SUPERTYPE_BY_ENDING = {"Filter": "filter", "Shader": "shader", "Shape": "shape"}
_ITEM_TYPES = {
    "arrayDistribution": "double2",
    "colorArray": "color",
    "stringArray": "string",
    "value2Array": "double2",
    "valueArray": "double",
}
_SLOT_FIELDS = {
    "falloffs": ["blendMode:enum"],
    "masks": ["mode:int=2"],
    "trackMattes": [],
}
ACCEPTS = {
    "deformers": {"behaviourBase"},
    "falloffs": {"falloff", "rangeFalloff"},
    "filters": {"filter"},
    "masks": {"shape"},
    "material": {"colorMaterial"},
    "shapes": {"drawable"},
    "stroke": {"strokeMaterial", "strokeDuplicator"},
    "trackMattes": {"shape"},
}


@dataclass(frozen=True)
class Attr:
    type: str
    default: Any = None
    low: float | None = None
    high: float | None = None
    keyable: bool = True
    read_only: bool = False
    labels: dict[int, str] = field(default_factory=dict)
    children: dict[str, "Attr"] = field(default_factory=dict)
    item: "Attr | None" = None  # set on lists
    first_slots: int = 0
    generator: str = ""

    def fit(self, number: float) -> Any:
        """The number as this attribute would hold it."""
        if self.type == "bool":
            return bool(number)
        if self.low is not None:
            number = max(number, self.low)
        if self.high is not None:
            number = min(number, self.high)
        return float(number) if self.type == "double" else int(number)


def _parse(owner: str, token: str) -> tuple[str, Attr]:
    match = _TOKEN.fullmatch(token)
    assert match, token
    name, kind, default, low, high, flags = match.groups("")
    attr = Attr(
        kind,
        low=float(low) if low else None,
        high=float(high) if high else None,
        keyable="~" not in flags,
        read_only="!" in flags,
    )
    if kind in CHANNELS:
        leaf = replace(attr, type="double" if kind.startswith("double") else "int")
        if kind == "color":
            leaf = replace(leaf, low=0, high=255)
        given = dict(zip(CHANNELS[kind], (default or "0").split(","), strict=False))
        values = {c: float(given.get(c, 255 if c == "a" else 0)) for c in CHANNELS[kind]}
        children = {c: replace(leaf, default=leaf.fit(value)) for c, value in values.items()}
        defaults = {c: child.default for c, child in children.items()}
        return name, replace(attr, children=children, default=defaults)
    if kind in NUMBERS:
        pairs = [pair.strip().partition("=") for pair in _ENUMS.get((owner, name), "").split("|")]
        labels = {int(value): label for value, _, label in pairs if value}
        return name, replace(attr, default=attr.fit(float(default or 0)), labels=labels)
    if kind in TEXTS:
        return name, replace(attr, default=default)
    if kind == "font":
        font = dict(zip(("font", "style"), default.split(","), strict=True))
        return name, replace(attr, default=font)
    if kind in ("list", "dynamic"):
        return name, replace(attr, item=_item(owner, name, kind), first_slots=flags.count("+"))
    return name, replace(attr, generator=default)


def _item(owner: str, name: str, kind: str) -> Attr:
    if name in _SLOT_FIELDS:
        tokens = ["id:nodeId", "enabled:bool=1", *_SLOT_FIELDS[name]]
        return Attr("compound", children=dict(_parse("", token) for token in tokens))
    if kind == "dynamic":
        return plain("double")
    return plain(_ITEM_TYPES.get(owner, "nodeId") if name == "array" else "nodeId")


@cache
def plain(kind: str) -> Attr:
    return _parse("", f"value:{kind}")[1]


def is_generator(kind: str) -> bool:
    """A type that is meant to sit in another node's slot."""
    return kind in _TYPES and kind not in LAYER_TYPES and _TYPES[kind][0] not in (*_TYPES, "-")


@cache
def supertypes(kind: str) -> tuple[str, ...]:
    """The type itself, then its ancestors."""
    if kind in _TYPES:
        parent = _TYPES[kind][0]
    elif kind in LAYER_TYPES:
        endings = _SUPERTYPE_BY_ENDING.items()
        parent = next((base for end, base in endings if kind.endswith(end)), "behaviourBase")
    else:
        parent = "element"
    return (kind,) if parent == "-" else (kind, *supertypes(parent))


@cache
def own_attributes(kind: str) -> dict[str, Attr]:
    tokens = [*_TYPES.get(kind, ("", []))[1], *_GUESSED.get(kind, [])]
    return dict(_parse(kind, token) for token in tokens)


@cache
def attributes(kind: str) -> dict[str, Attr]:
    table = {"id": Attr("nodeId", read_only=True)}
    for ancestor in reversed(supertypes(kind)):
        table |= own_attributes(ancestor)
    return table


def label(name: str) -> str:
    """`basicShape` as the app shows it: Basic Shape."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name.rpartition(":")[2])
    return words[:1].upper() + words[1:]


@cache
def furnished(kind: str) -> dict[str, Attr]:
    """The attributes that start with a generator or a slot."""
    return {n: a for n, a in own_attributes(kind).items() if a.generator or a.first_slots}
