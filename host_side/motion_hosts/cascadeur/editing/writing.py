"""Writing a subject's values inside a transaction."""

from collections.abc import Mapping
from typing import Any

import csc
import numpy as np

from ..frames import frame_count
from ..native import interpolate, set_values
from ..recording.capture import Capture, Values, beyond_tolerance, capture, shared_frames
from ..recording.subjects import ROTATION, VECTOR, Attribute, Subject
from ..tracks import Section, Track, write_sections
from ..values import plain

Writes = Mapping[int, Mapping[Any, Any]]
"""Frame, then data id, then the value as the app takes it."""

NOTICEABLE = 0.05
"""The share of the tolerance past which a value is written back: just above Undo's roundoff."""


def _native_value(attribute: Attribute, numbers: Values) -> Any:
    if attribute.kind == VECTOR:
        return np.array(numbers, np.float32)
    if attribute.kind == ROTATION:
        return csc.math.Rotation.from_quaternion(*_quaternion(numbers.reshape(3, 3)))
    return int(numbers[0])


def source_values(subject: Subject, row: Values) -> dict[Any, Any]:
    """The authored part of a captured row."""
    return {
        attribute.data_id: _native_value(attribute, row[columns])
        for attribute, columns in subject.attribute_columns()
        if attribute.is_source and not np.isnan(row[columns.start])
    }


def write_values(scene: Any, model: Any, updater: Any, subject: Subject, writes: Writes) -> None:
    """Set values and let the app work out the rest of those frames. Then `interpolate`."""
    viewer, last = scene.data_viewer(), frame_count(scene) - 1
    moves_last = subject.character and any(
        not np.allclose(plain(viewer.get_data_value(data_id, last)), plain(value), 0, 1e-3)
        for data_id, value in writes.get(last, {}).items()
    )
    derived = [a.data_id for a in subject.attributes if not a.is_source] if moves_last else []
    unsolved = [viewer.get_data_value(data_id, last) for data_id in derived]
    for frame, values in writes.items():
        set_values(model, updater, frame, values)
    if derived and np.array_equal(unsolved, [viewer.get_data_value(d, last) for d in derived]):
        # Not solved: the solver reportedly needs a further frame, so add one for a moment.
        layers, track_id = model.layers_editor(), next(iter(subject.track_ids.values()))
        layers.set_section(csc.layers.layer.Section(), last + 1, track_id)
        _fit_length(model, updater)
        updater.run_update(set(writes[last]), last)
        layers.unset_section(last + 1, track_id)
        _fit_length(model, updater)


def rewrite(
    scene: Any,
    model: Any,
    updater: Any,
    targets: list[tuple[Subject, Capture]],
    count: int,
    every_key: bool = False,
) -> None:
    """Bring sections and authored values to those captured, on a clip of `count` frames.

    `every_key` also writes the keys that are right, so that stale in-betweens are made anew.
    """
    for subject, target in targets:
        for key, track in subject.read_tracks(scene).items():
            present = (start for span in target.spans for start in track.starts_within(*span))
            wanted: dict[int, Section | None] = dict.fromkeys(present)
            write_sections(scene, model.layers_editor(), track.id, wanted | target.sections[key])
    if frame_count(scene) != count:
        _fit_length(model, updater)
    for subject, target in targets:
        tracks = subject.read_tracks(scene)
        frames, cells = _stale_cells(scene, subject, target, tracks)
        stale = (frames if every_key else frames[cells.any(axis=1)]).tolist()
        rows = zip(stale, target.at(stale), strict=True)
        writes = {frame: values for frame, row in rows if (values := source_values(subject, row))}
        write_values(scene, model, updater, subject, writes)
        if writes and subject.character:
            # Where only some tracks have a key, the solver may have moved a keyed Point.
            frames, cells = _stale_cells(scene, subject, target, tracks)
            for frame in frames[(cells & subject.is_source).any(axis=1)].tolist():
                for data_id, value in writes.get(frame, {}).items():
                    model.data_editor().set_data_value(data_id, frame, value)
    model.layers_editor().normalize_sections(scene)
    interpolate(updater)


def _stale_cells(
    scene: Any, subject: Subject, target: Capture, tracks: dict[str, Track]
) -> tuple[Any, Any]:
    """The keys and baked frames, and which of their values are not those of `target`."""
    now = capture(scene, subject, target.spans, tracks=tracks, in_betweens=False)
    frames = np.array(shared_frames(now, target), np.intp)
    return frames, beyond_tolerance(subject, now.at(frames), target.at(frames), NOTICEABLE)


def _fit_length(model: Any, updater: Any) -> None:
    model.fit_animation_size_by_layers()
    updater.generate_update()


def _quaternion(m: Values) -> list[float]:
    """Of a rotation matrix, w first. The best-conditioned of four equivalent formulas is taken."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = m.tolist()
    candidates = np.array(
        [
            [1 + xx + yy + zz, zy - yz, xz - zx, yx - xy],
            [zy - yz, 1 + xx - yy - zz, xy + yx, xz + zx],
            [xz - zx, xy + yx, 1 - xx + yy - zz, yz + zy],
            [yx - xy, xz + zx, yz + zy, 1 - xx - yy + zz],
        ]
    )
    best = candidates[candidates.diagonal().argmax()]
    return [float(part) for part in best / np.linalg.norm(best)]
