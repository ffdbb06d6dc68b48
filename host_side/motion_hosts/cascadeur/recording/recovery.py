"""The recovery record: the last good state of a scene whose rollback could not be verified."""

import base64
import hashlib
import json
import os
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from .capture import Capture

_FORMAT = {"format": "motion-broker.recovery", "version": 2}
_READABLE = (_FORMAT, _FORMAT | {"version": 1})
"""They differ only in a capture's columns, which its layout tells."""


@dataclass
class Gate:
    """While a tab has one, it takes no edits. `count` and `before` are the state to regain."""

    snapshot_id: str | None
    """None if the record on disk is damaged."""
    about: dict[str, Any] = field(default_factory=dict)
    count: int = 0
    before: list[Capture] = field(default_factory=list)
    files: set[Path] = field(default_factory=set)
    """Where it is stored: once for each path that the scene has had."""

    def way_out(self) -> str:
        accept = "call accept_scene_state once the artist has checked the scene as it is."
        if self.snapshot_id is None:
            return f"Its recovery record is damaged, so {accept}"
        return (
            f"Call restore_pose_snapshot with snapshot_id {self.snapshot_id}, or have the artist "
            f"undo or reopen the scene as it was before that edit, or {accept}"
        )


@lru_cache  # Every write looks for this file.
def gate_file(home: Path, scene_path: str) -> Path:
    name = hashlib.sha256(os.fsencode(os.path.normcase(os.path.normpath(scene_path)))).hexdigest()
    return home / "recovery" / f"{name[:32]}.json"


def store_gate(gate: Gate, file: Path) -> None:
    stored = _FORMAT | {"snapshot_id": gate.snapshot_id, "about": gate.about, "count": gate.count}
    stored["before"] = [_dump_capture(earlier) for earlier in gate.before]
    file.parent.mkdir(mode=0o700, exist_ok=True)
    with file.open("w", encoding="utf-8") as stream:
        json.dump(stored, stream)
        stream.flush()
        os.fsync(stream.fileno())
    gate.files.add(file)


def load_gate(file: Path) -> Gate:
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError, zlib.error):
        stored = json.loads(file.read_bytes())
        if any(known.items() <= stored.items() for known in _READABLE):
            before = [_load_capture(dumped) for dumped in stored["before"]]
            return Gate(stored["snapshot_id"], stored["about"], stored["count"], before, {file})
    return Gate(None, files={file})


def _dump_capture(earlier: Capture) -> dict[str, Any]:
    packed = zlib.compress(earlier.values.astype("<f4").tobytes(), 1)
    return earlier.outline() | {"values": base64.b64encode(packed).decode()}


def _load_capture(dumped: dict[str, Any]) -> Capture:
    values = np.frombuffer(zlib.decompress(base64.b64decode(dumped["values"])), "<f4")
    return Capture.from_outline(dumped, values.reshape(dumped["shape"]))
