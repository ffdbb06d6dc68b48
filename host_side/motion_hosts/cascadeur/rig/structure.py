"""A humanoid's parts from how its joints branch and what their Boxes bind.

Only joints with a Point count. An elbow or knee shows by its binding, and gives a limb. The limbs
with heels are the legs. The trunk runs from where they meet, past where the arms meet, to the head.
"""

from collections.abc import Iterable

from .bones import Bone, Parts, Places, Unclear, tie
from .names import side_named, stem_named
from .sides import leftward, side_of
from .slots import AIM, EXTRA, HEEL, MAIN, POLE
from .vectors import Vector


def parts_by_structure(bones: list[Bone], rest: Places) -> Parts:
    """Raises Unclear. One arm may be missing, and so may waist, neck, clavicles and toes."""
    found: Parts = {}
    try:
        _find(bones, rest, found)
    except Unclear as unclear:
        unclear.found = found
        raise
    return found


def _find(bones: list[Bone], rest: Places, found: Parts) -> None:
    hinges = [bone for bone in bones if _is_hinge(bone)]
    hinges = [hinge for hinge in hinges if set(hinge.ancestors).isdisjoint(hinges)]
    knees = _knees(hinges)
    legs = [_leg(knee) for knee in knees]
    elbows = [hinge for hinge in hinges if hinge not in knees]
    if not elbows or not (hips := _shared_line(hinges)):
        raise Unclear("It has no arms on the same trunk as its legs.")
    found["pelvis"] = pelvis = _named(hips, "pelvis") or hips[-1]
    left = leftward(legs, elbows[0].line[-3], rest)
    found |= _sided(legs, "thigh", pelvis, left, rest)
    if len(elbows) > 2:
        named = [elbow for elbow in elbows if _named(_below(elbow), "hand")]
        if len(named) != 2:
            raise tie(elbows, "an elbow")
        elbows = named
    fork = _fork(elbows)
    if fork in hips:
        raise Unclear("Its arms and legs hang from one joint, so it has no chest.")
    found |= _sided([_arm(elbow, fork) for elbow in elbows], "arm", fork, left, rest)
    found |= _spine(fork.line[len(pelvis.line) :])
    found["head"] = head = _head(pelvis, fork, hinges, rest)
    if necks := head.line[len(found["chest"].line) : -1]:
        found["neck"] = _named(necks, "neck") or necks[0]


def _is_hinge(bone: Bone) -> bool:
    if not bone.has_point or len(bone.line) < 3 or not _below(bone):
        return False
    if EXTRA not in bone.controls or bone.controls.keys() & {AIM, HEEL}:
        return False
    # With no Limb Direction: the bone above a hinge takes its roll from it, and needs no Point.
    return POLE in bone.controls or (EXTRA not in bone.line[-2].controls and len(_below(bone)) == 1)


def _knees(hinges: list[Bone]) -> list[Bone]:
    knees = [
        hinge
        for hinge in hinges
        if any(HEEL in end.controls and AIM not in end.controls for end in _below(hinge))
    ]
    if len(knees) < 2 < len(hinges):  # Without heels, the limbs that branch off first.
        depth = min(len(hinge.line) for hinge in hinges)
        knees = [hinge for hinge in hinges if len(hinge.line) == depth]
    if len(knees) == 3:
        raise tie(knees, "a knee")
    if len(knees) != 2:
        raise Unclear(f"Of its {len(hinges)} limbs with a hinge, {len(knees)} are legs, not two.")
    return knees


def _leg(knee: Bone) -> Parts:
    foot = _one(_with(_below(knee), HEEL), "foot")
    toes = _with(_below(foot), AIM)
    leg = {"thigh": knee.line[-2], "calf": knee, "foot": foot}
    return leg | ({"toe": _one(toes, "toe")} if toes else {})


def _arm(elbow: Bone, fork: Bone) -> Parts:
    arm = {"arm": elbow.line[-2], "forearm": elbow, "hand": _one(_with(_below(elbow), AIM), "hand")}
    collar = elbow.line[len(fork.line) : -2]
    return arm | ({"clavicle": _named(collar, "clavicle") or collar[0]} if collar else {})


def _fork(elbows: list[Bone]) -> Bone:
    """Where the arms leave the trunk."""
    if len(elbows) == 2:
        return _shared_line(elbows)[-1]
    return next(bone for bone in reversed(elbows[0].line[:-2]) if len(_below(bone)) > 1)


def _spine(spine: list[Bone]) -> Parts:
    """Of the joints above the pelvis, up to the arms. Some skeletons hang those from the neck."""
    if len(spine) > 1 and stem_named(spine[-1].name) == "neck" and not _has_neck(spine[-1]):
        spine = spine[:-1]
    chest = _named(spine[1:], "chest") or spine[-1]
    waist = spine[: spine.index(chest)]
    return {"chest": chest} | ({"stomach": _named(waist, "stomach") or waist[0]} if waist else {})


def _has_neck(fork: Bone) -> bool:
    return not any(AIM in bone.controls for bone in _below(fork))


def _head(pelvis: Bone, fork: Bone, hinges: list[Bone], rest: Places) -> Bone:
    limbs = {hinge.line[len(fork.line)] for hinge in hinges if fork in hinge.line[:-1]}
    ends = [end for branch in _below(fork) if branch not in limbs for end in _ends(branch)]
    if not ends:
        raise Unclear(f"It has no head above {fork.name}.")
    if len(ends) > 1 and not _named(ends, "head"):  # A cape hangs down, and a head does not.
        low, high, *places = (rest(bone.controls[MAIN]) for bone in (pelvis, fork, *ends))
        if low is not None and high is not None:
            pairs = zip(ends, places, strict=True)
            ends = [b for b, at in pairs if at is None or (at - high) @ (high - low) > 0] or ends
    return _one(ends, "head")


def _ends(bone: Bone) -> list[Bone]:
    """A Direction Point ends a chain, whatever hair or jaw hangs from it."""
    below = [] if AIM in bone.controls else _below(bone)
    return [end for each in below for end in _ends(each)] or [bone]


def _sided(limbs: list[Parts], top: str, middle: Bone, left: Vector | None, rest: Places) -> Parts:
    by_place = [side_of(limb[top], middle, left, rest) for limb in limbs]
    for sides in (by_place, [_side_by_name(limb.values()) for limb in limbs]):
        if None not in sides and len(set(sides)) == len(limbs):
            pairs = zip(sides, limbs, strict=True)
            return {f"{part}_{side}": bone for side, limb in pairs for part, bone in limb.items()}
    names = " and ".join(sorted(limb[top].name for limb in limbs))
    raise Unclear(f"Neither the rest pose nor a name tells the side of {names}.", is_tie=True)


def _side_by_name(limb: Iterable[Bone]) -> str | None:
    sides = {side_named(bone.name) for bone in limb} - {None}
    return sides.pop() if len(sides) == 1 else None


def _below(bone: Bone) -> list[Bone]:
    return bone.next_below(lambda each: each.has_point)


def _shared_line(bones: list[Bone]) -> list[Bone]:
    return [each for each in bones[0].line if all(each in bone.line for bone in bones)]


def _with(bones: list[Bone], control: str) -> list[Bone]:
    """Those that have such a control, or else all."""
    return [bone for bone in bones if control in bone.controls] or bones


def _named(bones: list[Bone], part: str) -> Bone | None:
    named = [bone for bone in bones if stem_named(bone.name) == part]
    return named[0] if len(named) == 1 else None


def _one(bones: list[Bone], part: str) -> Bone:
    if found := bones[0] if len(bones) == 1 else _named(bones, part):
        return found
    raise tie(bones, f"the {part}")
