"""The Quick Rigging template that RigInfo keeps as `qrt_json`."""

import json
from collections import defaultdict
from collections.abc import Collection

from .anatomy import split_side
from .naming import SEGMENT
from .skeletons import Joint

_HANDS = {"l": "Left hand", "r": "Right hand"}


def template(joints: dict[str, Joint], names: dict[str, str], driven: Collection[str]) -> str:
    def path(part: str) -> list[str]:
        return [*path(joints[part].parent), names[part]] if part else []

    titles = defaultdict(list)
    for part, joint in joints.items():
        name, side = split_side(part)
        if part in driven:
            title, bone = "Body", part
        elif joint.curl is not None and (found := SEGMENT.fullmatch(name)):
            finger = "thumb" if found[1] == "thumb" else f"{found[1]}_finger"
            title, bone = _HANDS[side], f"{finger}_{side}_{found[2]}"
        elif "twist" in name.lower():
            # As in the app, a twist joint goes under the name of its limb's part.
            title, bone = "Twist bones", joint.parent
        else:
            continue
        entry = {"Bone name": bone, "Joint name": names[part], "Joint path": path(joint.parent)}
        titles[title].append(entry)
    order = [title for title in ("Body", *_HANDS.values(), "Twist bones") if title in titles]
    return json.dumps(
        {"Document": [{"Title": t, "Sections": [{"Names": titles[t]}]} for t in order]}
    )
