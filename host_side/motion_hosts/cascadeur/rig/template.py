"""The Quick Rigging template that a rig was made from, which says what each joint is."""

import json
from collections import defaultdict
from typing import Any

from .bones import Bone, Parts
from .names import unprefixed

BODY = "Body"
HANDS = {"l": "Left hand", "r": "Right hand"}
"""The titles of its pages. That of the twist bones gives the limbs' names to other joints."""


def read_template(text: str, title: str, bones: list[Bone]) -> Parts:
    """One page's joints by their standard names. Empty if it is missing, damaged or outdated."""
    by_name = defaultdict(list)
    for bone in bones:
        by_name[unprefixed(bone.name)].append(bone)
    try:
        return {
            str(entry["Bone name"]): _joint(entry, by_name[unprefixed(entry["Joint name"])])
            for page in json.loads(text)["Document"]
            if page["Title"] == title
            for section in page["Sections"]
            for entry in section["Names"]
            if entry["Joint name"]
        }
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}


def _joint(entry: dict[str, Any], namesakes: list[Bone]) -> Bone:
    if len(namesakes) > 1:
        path = [unprefixed(name) for name in entry["Joint path"]]
        namesakes = [b for b in namesakes if [unprefixed(a.name) for a in b.ancestors] == path]
    [joint] = namesakes
    return joint
