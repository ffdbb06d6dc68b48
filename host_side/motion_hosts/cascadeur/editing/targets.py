"""Giving a character's Points and fingers new values, on keys that keep the authored motion."""

from collections import defaultdict
from typing import Any

from ..failures import Refusal
from ..native import interpolate
from ..nodes import Node
from ..recording.subjects import Subject
from ..scene_objects import native_value
from ..tracks import Section, plan_keys
from .key_plans import apply_plan, verify_plan
from .transaction import Edit
from .writing import write_values

Targets = dict[int, dict[Node, list[float]]]
"""By frame: a Point's world position, or a finger's local rotation, which has four numbers."""


def frames_by_track(subject: Subject, targets: Targets, code: str) -> dict[str, list[int]]:
    """Only the tracks that are written get keys: a key on another would bend its curve."""
    frames = defaultdict(list)
    for frame, own in targets.items():
        for key, node in {subject.track_of.get(node): node for node in own}.items():
            if key is None:
                raise Refusal(code, f"{node.name} is on no track. Add it to one in Cascadeur.")
            frames[key].append(frame)
    return dict(frames)


class Keying:
    def __init__(
        self, edit: Edit, targets: Targets, frames: dict[str, list[int]], mode: str | None
    ) -> None:
        self._edit, self._targets = edit, targets
        self._plans = {}
        for key, own in frames.items():
            track = edit.tracks[key]
            if mode is None:  # A baked interval keeps a value without a key.
                own = [frame for frame in own if not track.stores_value_at(frame)]
            self._plans[key] = plan_keys(track, own, mode)

    def apply(self, model: Any, updater: Any) -> None:
        apply_plan(self._edit, model, self._plans)
        writes = {
            frame: {_data_id(node, numbers): native_value(numbers) for node, numbers in own.items()}
            for frame, own in self._targets.items()
        }
        write_values(self._edit.scene, model, updater, self._edit.subjects[0], writes)
        interpolate(updater)

    def verify(self) -> None:
        for key in self._edit.tracks:
            planned = self._edit.before[0].sections[key] | self._plans.get(key, {})
            verify_sections(self._edit, key, planned)


def verify_sections(edit: Edit, key: str, planned: dict[int, Section]) -> None:
    """That a character's track has these sections, and no others, within the edit's reach."""
    unplanned: dict[int, Section | None] = dict.fromkeys(edit.after[0].sections[key])
    verify_plan(edit, {key: unplanned | planned})


def _data_id(node: Node, numbers: list[float]) -> Any:
    return node.data_id("global_position" if len(numbers) == 3 else "local_rotation")
