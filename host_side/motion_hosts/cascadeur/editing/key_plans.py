"""Planned changes to the sections of several tracks. The edit checks that they held."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..failures import Refusal
from ..recording.capture import Capture, beyond_tolerance
from ..recording.subjects import Subject
from ..tracks import Section, write_sections
from .transaction import Edit
from .writing import rewrite, sections_to_regain

Plan = Mapping[str, Mapping[int, Section | None]]
"""Track id, then frame, then the section to be there."""


def declare_plan(edit: Edit, plan: Plan) -> None:
    """Make it the edit's intent, or refuse it for a track that it would change and may not."""
    for key, sections in plan.items():
        track = edit.tracks[key]
        if not all(track.holds(frame, section) for frame, section in sections.items()):
            edit.require_unprotected([key])
            require_unshared(edit, key)
        edit.intent.sections.setdefault(key, {}).update(sections)


def apply_plan(edit: Edit, model: Any) -> None:
    edit.guard.require_seen()
    if any((plan := edit.intent.sections).values()):
        editor = model.layers_editor()
        for key, sections in plan.items():
            write_sections(edit.scene, editor, edit.tracks[key].id, sections)
        editor.normalize_sections(edit.scene)


def apply_captures(
    edit: Edit, model: Any, updater: Any, targets: list[tuple[Subject, Capture]], count: int
) -> None:
    """Make the subjects as captured. The caller verifies their values on the captures' frames."""
    for subject, target in targets:
        plan = {key: sections_to_regain(edit.tracks[key], target) for key in subject.track_ids}
        declare_plan(edit, plan)
        edit.intent.allow_values(target.frames.tolist(), [a.id for a in subject.attributes])
        declare_differences(edit, subject, target)
    edit.guard.require_seen()
    rewrite(edit.scene, model, updater, targets, count)


def declare_differences(edit: Edit, subject: Subject, target: Capture) -> None:
    """A value that is already as captured is not overwritten."""
    before = edit.before[edit.subjects.index(subject)]
    present = np.full(target.values.shape, np.nan, np.float32)
    rows = np.isin(target.frames, before.frames)
    present[rows] = before.at(target.frames[rows])
    is_new = np.isnan(present) & ~np.isnan(target.values)
    cells = (is_new | beyond_tolerance(subject, target.values, present)) & subject.is_source
    alike = defaultdict(list)  # A long edit's frames mostly are.
    for frame, marked in zip(target.frames.tolist(), subject.whole_channels(cells), strict=True):
        alike[marked.tobytes()].append(frame)
    for marks, frames in alike.items():
        if indices := set(subject.attribute_at[np.frombuffer(marks, bool)].tolist()):
            edit.intent.add_values(frames, [subject.attributes[index].id for index in indices])


def guests_on(edit: Edit, key: str) -> set[Any]:
    """The ids of a track's objects that the edit is not about."""
    return set(edit.tracks[key].layer.obj_ids) - edit.object_ids


def require_unshared(edit: Edit, key: str, code: str | None = None) -> None:
    """Keys belong to a track, so one more or less would bend the curves of all its objects."""
    if guests := guests_on(edit, key):
        name = min(map(edit.scene.model_viewer().get_object_name, guests))
        raise Refusal(
            code or ("UNSAFE_TRACK" if edit.has_character else "SHARED_TRACK"),
            f"Track {edit.tracks[key].name} also holds {name}, whose keys this edit would change. "
            "Move that to another track in Cascadeur, or edit only the keys that are there.",
        )
