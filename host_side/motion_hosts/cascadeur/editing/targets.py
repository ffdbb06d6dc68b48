"""Giving a character's Points and fingers new values, on keys that keep the authored motion."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from ..failures import Refusal
from ..native import interpolate
from ..nodes import Node
from ..recording.subjects import Subject
from ..scene_objects import native_value
from ..tracks import plan_keys
from ..winding import wound_like
from .key_plans import apply_plan, declare_plan, guests_on
from .transaction import Edit
from .writing import write_values

Targets = dict[int, dict[Node, list[float]]]
"""By frame: a Point's world position, or a finger's local rotation, which has four numbers."""


def frames_by_track(
    subject: Subject, written: Mapping[int, Iterable[Node]], code: str
) -> dict[str, list[int]]:
    """Only the tracks that are written get keys: a key on another would bend its curve."""
    frames = defaultdict(list)
    for frame, own in written.items():
        for key, node in {subject.track_of.get(node): node for node in own}.items():
            if key is None:
                raise Refusal(code, f"{node.name} is on no track. Add it to one in Cascadeur.")
            frames[key].append(frame)
    return dict(frames)


def declare_keys(
    edit: Edit, frames: dict[str, list[int]], mode: str | None, unmoved: Collection[str] = ()
) -> None:
    """Plan these keys. A track that is `unmoved` goes without, if it may not be changed."""
    for key, own in frames.items():
        if key in unmoved and (key in edit.protected or guests_on(edit, key)):
            continue
        edit.require_unprotected([key])
        track = edit.tracks[key]
        if mode is None:  # A baked interval keeps a value without a key.
            own = [frame for frame in own if not track.stores_value_at(frame)]
        declare_plan(edit, {key: plan_keys(track, own, mode)})


def write_targets(
    edit: Edit,
    model: Any,
    updater: Any,
    targets: Targets,
    anchors: Targets | None = None,
    *,
    is_relative: bool = False,
) -> None:
    """Make the planned keys and set the values. `anchors` are written only to hold them."""
    writes = {frame: _native(own, frame) for frame, own in targets.items()}
    for frame, values in writes.items():
        edit.intent.add_values([frame], values, is_relative=is_relative)
        values.update(_native((anchors or {}).get(frame, {}), frame))
    apply_plan(edit, model)
    write_values(edit.scene, model, updater, edit.subjects[0], writes)
    interpolate(updater)


def _native(values: dict[Node, list[float]], frame: int) -> dict[Any, Any]:
    native = {}
    for node, own in values.items():
        if len(own) == 3:
            native[node.data_id("global_position")] = native_value(own)
        else:
            data_id = node.data_id("local_rotation")
            present = node.scene.data_viewer().get_data_value(data_id, frame)
            native[data_id] = wound_like(present, native_value(own))
    return native
