"""Which joints beneath a hand are the segments of which finger."""

from .bones import Bone, Parts, Places, Unclear, tie
from .names import FINGERS, stem_named
from .vectors import Vector, length

Fingers = dict[str, list[Bone]]
"""By finger, thumb first: up to three segments, from the knuckle on."""

_SEGMENTS = 3
_THUMB_REACH = 0.8
"""A thumb starts nearer to the wrist than this share of the way to the next knuckle."""


def find_fingers(hand: Bone, template: Parts, rest: Places) -> Fingers:
    """`template` is this hand's page of the rig's template, or empty. Raises Unclear."""
    if listed := _listed(hand, template):
        return listed
    chains = _chains(hand)
    labels = [_label(chain) for chain in chains]
    if set(labels) >= set(FINGERS):  # Anything more is a helper.
        chains = [chain for chain, label in zip(chains, labels, strict=True) if label]
        labels = [label for label in labels if label]
    if None in labels or len(set(labels)) < len(labels):
        return _by_place(hand, chains, rest)
    named = dict(zip(labels, chains, strict=True))
    return {f: _segments(hand, f, named[f], rest) for f in FINGERS if f in named}


def _listed(hand: Bone, template: Parts) -> Fingers:
    """Empty unless each segment hangs from the one before it."""
    joints = {stem_named(name): bone for name, bone in template.items()}
    fingers: Fingers = {}
    for finger in FINGERS:
        above = hand
        for number in range(1, _SEGMENTS + 1):
            if (bone := joints.get(f"{finger}{number}")) is None:
                break
            if above not in bone.ancestors:
                return {}
            fingers.setdefault(finger, []).append(above := bone)
    return fingers


def _chains(hand: Bone) -> list[list[Bone]]:
    """Runs of joints that may be fingers. A rig gives Boxes to segments, and seldom to helpers."""
    has_boxes = any(bone.has_box for bone in hand.descendants())

    def counts(bone: Bone) -> bool:
        return not bone.has_point and (bone.has_box or not has_boxes or bool(_label([bone])))

    def runs(bone: Bone) -> list[list[Bone]]:
        below = [run for each in bone.next_below(counts) for run in runs(each)]
        if len(long := [run for run in below if len(run) > 1]) > 1:
            return long  # A joint of the palm that several fingers share.
        return [[bone, *max(below, key=lambda run: (len(run), bool(_label(run))), default=[])]]

    found = (run for bone in hand.next_below(counts) for run in runs(bone))
    return [run for run in found if len(run) > 1 or _label(run)]


def _label(chain: list[Bone]) -> str | None:
    named = {stem[:-1] for bone in chain if (stem := stem_named(bone.name))} & set(FINGERS)
    return named.pop() if len(named) == 1 else None


def _by_place(hand: Bone, chains: list[list[Bone]], rest: Places) -> Fingers:
    """Counted from the thumb. Only a name can show that a finger in between is missing."""
    firsts = [chain[0] for chain in chains]
    if len(chains) > len(FINGERS):
        raise tie(firsts, "one of five fingers")
    wrist = _place(hand, rest)
    knuckles = {chain[0]: _place(_segments(hand, "", chain, rest)[0], rest) for chain in chains}
    # Taken for any other finger, a thumb would lose its first segment as a metacarpal.
    thumb, *others = sorted(chains, key=lambda chain: length(knuckles[chain[0]] - wrist))
    root = _place(thumb[0], rest)
    reach = min((length(knuckles[chain[0]] - wrist) for chain in others), default=0)
    if _label(thumb) != "thumb" and length(root - wrist) >= _THUMB_REACH * reach:
        raise tie(firsts, "the thumb")
    if len(others) > 1:
        ends = max(
            ((knuckles[a[0]], knuckles[b[0]]) for a in others for b in others),
            key=lambda pair: length(pair[0] - pair[1]),
        )
        index = min(ends, key=lambda end: length(end - _place(thumb[1 % len(thumb)], rest)))
        others.sort(key=lambda chain: length(knuckles[chain[0]] - index))
    fingers, free = {}, list(FINGERS)
    for placed, chain in enumerate([thumb, *others]):
        spare = len(free) - (len(chains) - placed)
        skipped = free.index(label) if (label := _label(chain)) in free[: spare + 1] else 0
        finger, free = free[skipped], free[skipped + 1 :]
        fingers[finger] = _segments(hand, finger, chain, rest)
    return fingers


def _segments(hand: Bone, finger: str, chain: list[Bone], rest: Places) -> list[Bone]:
    """Without a metacarpal before them, or a tip after them."""
    if len(chain) > _SEGMENTS:
        stems = [stem_named(bone.name) for bone in chain]
        if f"{finger}1" in stems:
            chain = chain[stems.index(f"{finger}1") :]
        elif finger != "thumb":
            wrist, first, second = (_place(bone, rest) for bone in (hand, *chain[:2]))
            # A knuckle is farther from the wrist than from the next joint. A metacarpal is not.
            chain = chain[1:] if length(first - wrist) < length(second - first) else chain
    return chain[:_SEGMENTS]


def _place(bone: Bone, rest: Places) -> Vector:
    if (place := rest(bone.key)) is None:
        raise Unclear(f"{bone.name} has no position.")
    return place
