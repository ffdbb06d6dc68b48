"""Node types and their attributes, built from the tables on first use."""

import re
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from ..facts import rows

CHANNELS = {"double2": "xy", "int2": "xy", "double3": "xyz", "color": "rgba"}
NUMBERS = {"double", "int", "enum", "bool"}
TEXTS = {"string", "richText"}
PATH = "editablePath2"
_TOKEN = re.compile(
    r"(?P<name>\w+):(?P<type>\w+)(?:/(?P<slot>\w+))?(?:=(?P<default>[^@#<^!~*%+]*))?"
    r"(?:@(?P<low>[-\d.,]*?)\.\.(?P<high>[-\d.,]*))?(?:#(?P<enum>[-\d,]+))?"
    r"(?:<(?P<accepts>[\w,]+))?(?:\^(?P<from_comp>\w+))?(?P<flags>[!~*%+]*)"
)
_TYPES: dict[str, tuple[str, list[str]]] = {
    kind: (parent, []) for parent, *kinds in rows("supertypes") for kind in kinds
}
for _kinds, _parent, *_tokens in (*rows("node_types"), *rows("partial_types"), *rows("guesses")):
    for _kind in _kinds.split(","):
        _TYPES.setdefault(_kind, (_parent, []))[1].extend(_tokens)
_COMPOUNDS = {name: tokens for name, *tokens in rows("compounds")}
_ENUMS = {(kind, name): " ".join(words) for kind, name, *words in rows("enums")}
_FIRST_SLOTS = {kind: fields for kinds, *fields in rows("first_slots") for kind in kinds.split(",")}


@dataclass(frozen=True)
class Attr:
    type: str
    default: Any = None
    low: float | None = None
    high: float | None = None
    keyable: bool = True
    connectable: bool = True
    read_only: bool = False
    labels: dict[int, str] = field(default_factory=dict)  # of an enum; empty where unknown
    children: dict[str, "Attr"] = field(default_factory=dict)
    accepts: frozenset[str] = frozenset()
    part: str = ""  # the type of the hidden node that a new layer gets here
    from_comp: str = ""
    item: "Attr | None" = None  # set on lists
    first_slots: int = 0
    closes_gap: bool = False

    def fit(self, number: float) -> Any:
        """The number as this attribute would hold it."""
        if self.type == "bool":
            return bool(number)
        if self.low is not None:
            number = max(number, self.low)
        if self.high is not None:
            number = min(number, self.high)
        return float(number) if self.type == "double" else int(number)

    def plug(self, path: str) -> str:
        """Where a connection to this attribute lands: on a compound, at the field for one."""
        fields = (f"{path}.{name}" for name, child in self.children.items() if child.accepts)
        return next(fields, path)


def _limit(text: str, channel: int = 0) -> float | None:
    limit = text.split(",")[channel if "," in text else 0]
    return float(limit) if limit else None


def _enum_values(text: str) -> list[int]:
    spans = (span.split("-") for span in text.split(",") if span)
    return [value for ends in spans for value in range(int(ends[0]), int(ends[-1]) + 1)]


def _parse(owner: str, token: str) -> tuple[str, Attr]:
    match = _TOKEN.fullmatch(token)
    assert match, token
    given = match.groupdict("")
    flags = given["flags"]
    common = Attr(
        given["type"],
        keyable="~" not in flags,
        connectable="*" not in flags,
        read_only="!" in flags,
        from_comp=given["from_comp"],
    )
    if given["type"] not in ("list", "dynamic"):
        return given["name"], _holding(owner, common, given)
    slot = given["slot"] or ("double" if given["type"] == "dynamic" else "nodeId")
    item = _holding(owner, Attr("compound" if slot in _COMPOUNDS else slot), given)
    listed = replace(common, item=item, first_slots=flags.count("+"), closes_gap="%" in flags)
    return given["name"], listed


def _holding(owner: str, attr: Attr, given: dict[str, str]) -> Attr:
    """Add what an attribute of this type holds: its default, limits, labels or fields."""
    kind, default = attr.type, given["default"]
    if kind in CHANNELS:
        numbers = dict(zip(CHANNELS[kind], (default or "0").split(","), strict=False))
        low, high = ("0", "255") if kind == "color" else (given["low"], given["high"])
        children = {}
        for index, name in enumerate(CHANNELS[kind]):
            leaf = replace(attr, type="double" if "double" in kind else "int", from_comp="")
            leaf = replace(leaf, low=_limit(low, index), high=_limit(high, index))
            number = float(numbers.get(name, 255 if name == "a" else 0))
            children[name] = replace(leaf, default=leaf.fit(number))
        defaults = {name: child.default for name, child in children.items()}
        limits = (None if "," in given[side] else _limit(given[side]) for side in ("low", "high"))
        return replace(
            attr, children=children, default=defaults, low=next(limits), high=next(limits)
        )
    if kind in NUMBERS:
        pairs = (
            p.strip().partition("=") for p in _ENUMS.get((owner, given["name"]), "").split("|")
        )
        labels = dict.fromkeys(_enum_values(given["enum"]), "")
        labels |= {int(value): label for value, _, label in pairs if value}
        # Some defaults lie outside their own limits.
        attr = replace(attr, default=attr.fit(float(default or 0)), labels=labels)
        return replace(attr, low=_limit(given["low"]), high=_limit(given["high"]))
    if kind in TEXTS:
        return replace(attr, default=default)
    if kind == "font":
        return replace(attr, default=dict(zip(("font", "style"), default.split(","), strict=True)))
    if kind == "compound":
        fields = _COMPOUNDS.get(given["slot"], [])
        return replace(attr, children=dict(_parse("", token) for token in fields))
    accepts = frozenset(filter(None, given["accepts"].split(",")))
    return replace(attr, part=default, accepts=accepts)


@cache
def plain(kind: str) -> Attr:
    return _parse("", f"value:{kind}")[1]


@cache
def supertypes(kind: str) -> tuple[str, ...]:
    """The type itself, then its ancestors."""
    parent = _TYPES[kind][0] if kind in _TYPES else "element"
    return (kind,) if parent == "-" else (kind, *supertypes(parent))


@cache
def is_generator(kind: str) -> bool:
    """A type that is meant to sit in another node's `generator`."""
    if kind not in _TYPES or any(parent == kind for parent, _ in _TYPES.values()):
        return False
    slots = (t for _, tokens in _TYPES.values() for t in tokens if t.startswith("generator:"))
    return any(_parse("", token)[1].accepts.intersection(supertypes(kind)) for token in slots)


@cache
def own_attributes(kind: str) -> dict[str, Attr]:
    return dict(_parse(kind, token) for token in _TYPES.get(kind, ("", []))[1])


@cache
def attributes(kind: str) -> dict[str, Attr]:
    table = {"id": Attr("nodeId", read_only=True)}
    for ancestor in reversed(supertypes(kind)):
        table |= own_attributes(ancestor)
    return table


@cache
def fixed_paths(kind: str) -> dict[str, Attr]:
    """The paths that mean the same on every node of a type, whatever the switches."""
    table = {name: attr for name, attr in attributes(kind).items() if name != "shapeRotation"}
    return table | {
        f"{name}.{member}": child
        for name, attr in table.items()
        for member, child in attr.children.items()
    }


@cache
def label(name: str) -> str:
    """`basicShape` as the app shows it: Basic Shape."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name.rpartition(":")[2])
    return words[:1].upper() + words[1:]


@dataclass(frozen=True)
class Outfit:
    """What a new node of some type starts with."""

    parts: dict[str, str]
    slots: dict[str, list[str]]
    values: dict[str, Any]
    from_comp: dict[str, str]


@cache
def outfit(kind: str) -> Outfit:
    table = attributes(kind)
    values = {}
    for path, _, text in (entry.partition("=") for entry in _FIRST_SLOTS.get(kind, ())):
        name, _, member = path.split(".")
        item = table[name].item
        assert item, path
        attr = item.children[member]
        leaves = {f"{path}.{c}": leaf for c, leaf in attr.children.items()} or {path: attr}
        for (leaf, held), given in zip(leaves.items(), text.split(","), strict=True):
            value = given if held.type in TEXTS else held.fit(float(given))
            if value != held.default:
                values[leaf] = value
    return Outfit(
        {name: attr.part for name, attr in table.items() if attr.part},
        {name: [""] * attr.first_slots for name, attr in table.items() if attr.first_slots},
        values,
        {name: attr.from_comp for name, attr in table.items() if attr.from_comp},
    )
