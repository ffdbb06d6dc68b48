"""What tests compare to tell whether a scene has changed. It reads the values as they stand."""

import hashlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..geometry import Array
from ..model.document import Document
from ..model.rig import Rig
from ..model.storage import describe

_TOLERANCE = 1e-3
# The solver leaves 0.002 on a key, which a near-straight limb magnifies.
_SOLVED_TOLERANCE_CM = 0.01


class Checkpoint(NamedTuple):
    structure: dict[str, Any]
    values: dict[str, Array]  # by attribute id


def dump(document: Document, frames: Sequence[int]) -> dict[str, Any]:
    """Exact to the bit: the structure, a hash of each object's animation, and `frames`."""
    described = describe(document)
    for node in document.nodes.values():
        attributes = [attribute for attribute in node.attributes if attribute.animated]
        digest = hashlib.sha256()
        for attribute in attributes:
            digest.update((attribute.values + 0).tobytes())  # Adding zero turns -0.0 into 0.0.
        described["objects"][node.id] |= {
            "animation": digest.hexdigest()[:16],
            "values": {a.name: [a.listed(a.read(f)) for f in frames] for a in attributes if frames},
        }
        if frames and (wound := node.data.get("local_rotation")) and wound.kind == "angles":
            described["objects"][node.id]["values"]["angles"] = wound.values[list(frames)].tolist()
    return described


def checkpoint(document: Document) -> Checkpoint:
    attributes = document.data | document.settings
    return Checkpoint(describe(document), {key: a.values.copy() for key, a in attributes.items()})


def changes_since(earlier: Checkpoint, document: Document, limit: float | None) -> dict[str, Any]:
    """Changed parts of the structure, and each moved object's frames. Empty if none."""
    now = describe(document)
    parts = [part for part in now if now[part] != earlier.structure[part]]
    count = min(document.count, earlier.structure["count"])
    moved: dict[str, set[int]] = {}
    for key, attribute in (document.data | document.settings).items():
        old, new = earlier.values.get(key, attribute.values)[:count], attribute.values[:count]
        error = np.abs(old - new).max(axis=1, initial=0)
        if attribute.kind == "rotation":
            error = np.minimum(error, np.abs(old + new).max(axis=1, initial=0))
        solved = attribute.kind == "vector" and isinstance(attribute.owner.unit, Rig)
        tolerance = (_SOLVED_TOLERANCE_CM if solved else _TOLERANCE) if limit is None else limit
        if frames := np.flatnonzero(~(error <= tolerance)).tolist():
            moved.setdefault(attribute.owner.name, set()).update(frames)
    changes = {"structure": parts, "objects": {name: sorted(f) for name, f in moved.items()}}
    return {name: found for name, found in changes.items() if found}
