"""The simulator's rigs as the host's motion maths takes them, with no app running."""

from collections.abc import Generator
from pathlib import Path
from typing import TypeVar

import numpy as np

from bench.harness.captures import Array, Walk
from motion_cascadeur.bvh_file import read_bvh
from motion_hosts.cascadeur.mocap.conversion import convert
from motion_hosts.cascadeur.mocap.take import Take
from motion_hosts.cascadeur.motion import body as parts
from motion_hosts.cascadeur.rig.slots import SLOTS
from motion_simulators.cascadeur.rigs import anatomy
from motion_simulators.cascadeur.rigs.blueprint import blueprint_of

T = TypeVar("T")

KINDS = {
    anatomy.MAIN: parts.MAIN,
    anatomy.ADDITIONAL: parts.EXTRA,
    anatomy.DIRECTION: parts.AIM,
    anatomy.HEEL: parts.HEEL,
}
CHAINS = {"hand": ("arm", "forearm", "hand"), "foot": ("thigh", "calf", "foot")}


def body_of(rig: str) -> parts.Body:
    plan = blueprint_of(rig, None, "")
    solver, rest, limbs = plan.body, plan.t_points, {}
    for side in ("left", "right"):
        for end, names in CHAINS.items():
            upper, lower, last = chain = [solver.parts.index(f"{n}_{side[0]}") for n in names]
            hinge = np.cross(*np.diff(rest[chain], axis=0))
            limbs[f"{side}_{end}"] = parts.Limb(upper, lower, last, hinge / np.linalg.norm(hinge))
    listed = [
        parts.Part(name, parent, {KINDS[k]: n for (p, k), n in solver.index.items() if p == name})
        for name, parent in zip(solver.parts, solver.parents.tolist(), strict=True)
    ]
    points = {part.name: part.points for part in listed}
    roles = {
        role: {slot: points[part][kind] for slot, (part, kind) in slots.items()}
        for role, slots in SLOTS.items()
    }
    return parts.Body(rest, listed, solver.owners, limbs, roles)


def finished(work: Generator[int, None, T]) -> T:
    """The result of work that would let the app have its turns."""
    try:
        while True:
            next(work)
    except StopIteration as end:
        result: T = end.value
        return result


def take_of(walk: Walk, folder: Path) -> Take:
    path = folder / "walk.bvh"
    path.write_text(walk.text())
    return Take(**read_bvh(path))


def retargeted(body: parts.Body, take: Take) -> Array:
    """At 30 fps."""
    return finished(convert(take, body, body.rest, 30))[0]
