"""Recompute in-betweens and derived values from keys and baked frames."""

from collections.abc import Collection, Iterator

import numpy as np

from .document import Document, Unit
from .geometry import Array
from .tracks import Track

_BATCH = 512


def batches(frames: Array) -> Iterator[Array]:
    """Pieces small enough that the working arrays stay in cache."""
    return (frames[start : start + _BATCH] for start in range(0, len(frames), _BATCH))


def held_frames(unit: Unit, frames: Array) -> dict[Track | None, Array]:
    return {
        track: track.curve.held(frames) if track else np.ones(len(frames), bool)
        for track in unit.sources
    }


def wholly_held(unit: Unit, frames: Array) -> Array:
    held: Array = np.logical_and.reduce(list(held_frames(unit, frames).values()))
    return held


def affected(
    document: Document, tracks: Collection[Track | None], frames: Array
) -> Iterator[tuple[Unit, Array]]:
    """Each unit on `tracks`, with the frames that changes at `frames` can reach."""
    for unit in document.units_on(tracks):
        mask = np.zeros(document.count, bool)
        for track in unit.sources.keys() & tracks:
            if track:
                mask |= track.curve.reach(frames, document.count)
            mask[frames[frames < document.count]] = True
        if mask.any():
            yield unit, np.flatnonzero(mask)


def regenerate(unit: Unit, frames: Array) -> None:
    values = unit.values
    for batch in batches(frames):
        rows = values[batch]
        held = held_frames(unit, batch)
        for track, sources in unit.sources.items():
            free = np.flatnonzero(~held[track])
            if track is None or not len(free):
                continue
            blend = track.curve.blend(batch[free], len(values))
            if len(sources.vectors):
                rows[free[:, None], sources.vectors] = blend.vectors(values, sources.vectors)
            if len(sources.rotations):
                rotations = blend.rotations(values, sources.rotations)
                rows[free[:, None, None], sources.rotations] = rotations
            if len(sources.steps):
                rows[free[:, None], sources.steps] = blend.steps(values, sources.steps)
        unit.derive(rows, held)
        values[batch] = rows
