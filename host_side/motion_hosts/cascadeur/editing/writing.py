"""Writing a subject's values inside a transaction."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

import csc
import numpy as np

from ..frames import frame_count
from ..native import interpolate, set_values
from ..recording.capture import NOTICEABLE, Capture, Cells, beyond_tolerance, reread
from ..recording.subjects import Subject
from ..tracks import Section, Track, write_sections

Writes = Mapping[int, Mapping[Any, Any]]
"""Frame, then data id, then the value as the app takes it."""

_SOLVES = 2


def write_values(scene: Any, model: Any, updater: Any, subject: Subject, writes: Writes) -> None:
    """Set values and let the app work out the rest of those frames. Then `interpolate`."""
    count = frame_count(scene)
    last = writes.get(count - 1, ()) if subject.character else ()
    # The solver needs a stored frame after the one that it works on, so add one for a moment.
    written = (subject.track_of[a.node] for a in subject.attributes if a.id in last)
    track_id = next((subject.track_ids[key] for key in written if key), None)
    if track_id is not None:
        resize(scene, model, updater, track_id, count + 1)
    for frame, values in writes.items():
        set_values(model, updater, frame, values)
    if track_id is not None:
        resize(scene, model, updater, track_id, count)


def rewrite(
    scene: Any, model: Any, updater: Any, targets: list[tuple[Subject, Capture]], count: int
) -> None:
    """Bring sections and authored values to those captured, on a clip of `count` frames."""
    editor = model.layers_editor()
    any_track = next((own for subject, _ in targets for own in subject.track_ids.values()), None)
    if frame_count(scene) < count:
        resize(scene, model, updater, any_track, count)
    for subject, target in targets:
        for track in subject.read_tracks(scene).values():
            write_sections(scene, editor, track.id, sections_to_regain(track, target))
    editor.normalize_sections(scene)
    if frame_count(scene) > count:
        resize(scene, model, updater, any_track, count)
    updater.generate_update()
    updater.get_interpolator().reload()
    for subject, target in targets:
        write_back(scene, model, updater, subject, target)
    interpolate(updater)


def sections_to_regain(track: Track, target: Capture) -> dict[int, Section | None]:
    present = (start for span in target.spans for start in track.starts_within(*span))
    return {**dict.fromkeys(present), **target.sections[track.key]}


def write_back(scene: Any, model: Any, updater: Any, subject: Subject, target: Capture) -> None:
    """Write those of a capture's values that the scene does not have. Then `interpolate`."""
    for attempt in range(_SOLVES + 1):
        off = beyond_tolerance(subject, target.values, reread(scene, subject, target), NOTICEABLE)
        cells = off & subject.is_source
        if attempt < _SOLVES:
            cells |= _to_solve_from(subject, off) & ~np.isnan(target.values)
        if not (rows := cells.any(axis=1)).any():
            return
        target = replace(target, frames=target.frames[rows], values=target.values[rows])
        writes = set_settings(model, subject, target, cells[rows])
        write = write_values if attempt < _SOLVES else write_unsolved
        write(scene, model, updater, subject, writes)


def write_unsolved(scene: Any, model: Any, updater: Any, subject: Subject, writes: Writes) -> None:
    """For Points that each solve moves anew, by its roundoff or where only some tracks have a key.

    The joints must still follow, so each frame is then updated from a written object's flag.
    """
    editor, read = model.data_editor(), scene.data_viewer().get_data_value
    flags = {a.node: a.id for a in subject.attributes if a.kind.width == 1 and not a.is_setting}
    flag_of = {a.id: flags[a.node] for a in subject.attributes if a.node in flags}
    updates = {}
    for frame, values in writes.items():
        for data_id, value in values.items():
            editor.set_data_value(data_id, frame, value)
        for flag in islice((flag_of[each] for each in values if each in flag_of), 1):
            updates[frame] = {flag: read(flag, frame)}
    write_values(scene, model, updater, subject, updates)


def _to_solve_from(subject: Subject, off: Cells) -> Cells:
    """What to write though it is right: a Point that is left out is dragged along by the others."""
    only_output_is_off = off.any(axis=1) & ~off[:, subject.is_source].any(axis=1)
    rows = only_output_is_off | off[:, subject.is_point].any(axis=1)
    return np.outer(rows, subject.is_point if subject.character else subject.is_source)


def set_settings(model: Any, subject: Subject, target: Capture, cells: Cells) -> Writes:
    """Write the settings among `cells`, which take no update, and give the data."""
    editor = model.data_editor()
    writes: dict[int, dict[Any, Any]] = {}
    for frame, row, marked in zip(target.frames.tolist(), target.values, cells, strict=True):
        for index in np.unique(subject.attribute_at[marked]).tolist():
            attribute = subject.attributes[index]
            value = attribute.kind.to_native(row[subject.columns[index]])
            if attribute.is_setting:
                editor.set_setting_value(attribute.id, frame, value)
            else:
                writes.setdefault(frame, {})[attribute.id] = value
    return writes


def resize(scene: Any, model: Any, updater: Any, track_id: Any, count: int) -> None:
    """The app fits a clip to its last section, so a track has one there for a moment."""
    editor, track = model.layers_editor(), Track(scene, track_id)
    if is_missing := count - 1 not in track.native_sections:
        editor.set_section(csc.layers.layer.Section(), count - 1, track.id)
    model.fit_animation_size_by_layers()
    if is_missing:
        editor.unset_section(count - 1, track.id)
    updater.generate_update()
