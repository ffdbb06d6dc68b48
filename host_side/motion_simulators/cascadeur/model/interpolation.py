"""Recompute in-betweens and derived values from keys and baked frames."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager

import numpy as np

from ..geometry import Array
from .document import Document, Sources, Unit
from .tracks import Curve, Track, held_on

_BATCH = 512


def batches(frames: Array) -> Iterator[Array]:
    """Pieces small enough that the working arrays stay in cache."""
    return (frames[start : start + _BATCH] for start in range(0, len(frames), _BATCH))


def wholly_held(unit: Unit, frames: Array) -> Array:
    held: Array = np.logical_and.reduce([held_on(track, frames) for track in unit.sources])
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


def _by_curve(unit: Unit) -> list[tuple[Curve, Sources]]:
    """Most of a character's tracks have the same sections, and so can share one numpy pass."""
    alike = defaultdict(list)
    for track in filter(None, unit.sources):
        alike[track.curve.signature].append(track)
    groups = []
    for tracks in alike.values():
        parts = zip(*(unit.sources[track] for track in tracks), strict=True)
        groups.append((tracks[0].curve, Sources(*map(np.concatenate, parts))))
    return groups


def regenerate(unit: Unit, frames: Array) -> None:
    values, groups = unit.values, _by_curve(unit)
    for batch in batches(frames):
        rows = values[batch]
        for curve, sources in groups:
            free = np.flatnonzero(~curve.held(batch))
            if not len(free):
                continue
            blend = curve.blend(batch[free], len(values))
            if len(sources.vectors):
                rows[free[:, None], sources.vectors] = blend.vectors(values, sources.vectors)
            if len(sources.angles):
                rows[free[:, None, None], sources.angles] = blend.angles(values, sources.angles)
            if len(sources.steps):
                rows[free[:, None], sources.steps] = blend.steps(values, sources.steps)
        unit.derive(rows, batch)
        values[batch] = rows


def catch_up(document: Document, last: int) -> None:
    """Regenerate the stale frames up to `last`."""
    for unit, frames in document.take_stale(last):
        regenerate(unit, frames)


@contextmanager
def refreshed(document: Document, only: int | None = None) -> Iterator[None]:
    """Show the true values of every frame, or `only` of one, and then the stale ones again."""
    shown = []
    try:
        for unit, stale in document.stale.items():
            frames = stale if only is None else stale[stale == only]
            shown.append((unit, frames, unit.values[frames]))
            regenerate(unit, frames)
        yield
    finally:
        for unit, frames, rows in shown:
            unit.values[frames] = rows
