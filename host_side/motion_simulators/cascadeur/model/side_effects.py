"""Changes that nobody asked for: those of the `side_effects` switch, and AutoPosing's."""

from bisect import bisect_right
from collections import defaultdict
from typing import Any

import numpy as np

from ..rigs.posing import autoposed
from ..switches import chance
from .document import Attribute
from .rig import Rig
from .tracks import BEZIER, CLAMPED_BEZIER, FULCRUM, LINEAR, LOW_AMPLITUDE_BEZIER, STEP, Track
from .transaction import Transaction

_LIKELIHOOD = 0.3
_KEYS_EACH_WAY = 2
_MODES = (BEZIER, LOW_AMPLITUDE_BEZIER, LINEAR, STEP, CLAMPED_BEZIER)


def by_chance(transaction: Transaction, touched: dict[Track, set[int]]) -> dict[str, Any] | None:
    """Perhaps change one thing at a key near the `touched` frames, and say what."""
    if not touched or chance.random() > _LIKELIHOOD:
        return None
    track = chance.choice(sorted(touched, key=lambda each: each.id))
    frame = chance.choice(sorted(touched[track]))
    after = bisect_right(track.keys, frame)
    first = max(after - _KEYS_EACH_WAY - (frame in track.sections), 0)
    near = track.keys[first : after + _KEYS_EACH_WAY]
    if not (stored := [key for key in near if key < transaction.document.count]):
        return None
    key = chance.choice(stored)
    # By name first, so that the many Points do not crowd out the one `priority_frame`.
    channels = defaultdict(list)
    for node in transaction.document.members(track):
        for attribute in node.attributes:
            if attribute.source:
                channels[attribute.name].append(attribute)
    if channels and chance.random() < 2 / 3:
        attribute = chance.choice(channels[chance.choice(sorted(channels))])
        transaction.disturb(attribute, key, _other_value(attribute, key))
        what = f"{attribute.owner.name}.{attribute.name}"
    else:
        what = _change_section(transaction, track, key)
    return {"track": track.name, "frame": key, "what": what}


def _other_value(attribute: Attribute, frame: int) -> Any:
    value = attribute.read(frame)
    if attribute.kind in ("bool", "int"):
        return (value + 1) % (2 if attribute.kind == "bool" else 3)
    size = chance.uniform(0.5, 2) if attribute.name.endswith("position") else 0.2
    if attribute.kind == "angles" and chance.random() < 1 / 4:
        size = 2 * np.pi
    return value + size * np.eye(3)[chance.randrange(3)]


def _change_section(transaction: Transaction, track: Track, frame: int) -> str:
    section = track.sections[frame]
    others: dict[str, Any] = {
        "left_weight": float(np.float32((section.left_weight + 0.25) % 1)),
        "right_weight": float(np.float32((section.right_weight + 0.25) % 1)),
        "key_fixation": FULCRUM - section.key_fixation,
        "interval_fixation": FULCRUM - section.interval_fixation,
    }
    if track.has_interval(frame):
        others["interpolation"] = chance.choice([m for m in _MODES if m != section.interpolation])
    name = chance.choice(sorted(others))
    transaction.put_section(track, frame, section._replace(**{name: others[name]}))
    return name


def posed_frames(transaction: Transaction) -> dict[Rig, set[int]]:
    """Where it wrote controllers that have an `AutoPosingLink`."""
    posed = defaultdict(set)
    for attribute, frame, _ in transaction.writes:
        node = attribute.owner
        linked = "AutoPosingLink" in node.behaviours and attribute.name == "global_position"
        if linked and isinstance(node.unit, Rig) and frame is not None:
            posed[node.unit].add(frame)
    return posed


def pose_again(transaction: Transaction, posed: dict[Rig, set[int]]) -> None:
    transaction.needs_spare_frame = False
    for rig, every in posed.items():
        if frames := [frame for frame in sorted(every) if frame < transaction.document.count]:
            points = autoposed(rig.body, rig.values[frames][:, rig.point_columns].astype(float))
            for frame, pose in zip(frames, points, strict=True):
                for attribute, place in zip(rig.point_attributes, pose, strict=True):
                    transaction.write(attribute, frame, place)
            transaction.run_update(rig.point_attributes, frames)
