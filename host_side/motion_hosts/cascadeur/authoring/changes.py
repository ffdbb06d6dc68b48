"""What an operation asks to have written, and ways to plan its keys."""

from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..motion.rotations import Array
from ..recording.capture import Values
from ..tracks import FIXED, LINEAR, MODES, Section, Track, plan_keys

Sections = dict[int, Section]
Plan = dict[str, dict[int, Section | None]]
"""Track id, then frame: the section to be there, or None for none. Other frames keep theirs."""


class Change(NamedTuple):
    plan: Plan
    frames: Array
    """Ascending. Give each frame on which a track is to be keyed anew, or baked."""
    rows: Values
    """Whole poses. Only a track that is keyed or baked on a frame keeps its values there."""
    is_exact: bool = False
    """For rows that the scene had, on other frames: they must hold without the solver's say."""
    is_declared: bool = False
    """Whether the operation has told the intent what it sets, and the rest merely follows that."""


def keyed(
    track: Track, frames: Iterable[int], mode: str | None = None
) -> dict[int, Section | None]:
    """The plan by which a track keeps values on `frames`. A baked frame needs no key for that."""
    return dict(plan_keys(track, [f for f in frames if mode or not track.stores_value_at(f)], mode))


def cut(track: Track, first: int, last: int, also: Iterable[int] = ()) -> Sections:
    """Its sections from one frame to another, with keys on both and on `also`, in order."""
    added = plan_keys(track, sorted({first, last, *also}))
    sections = {start: track.section(start) for start in track.starts_within(first, last)}
    # The app has forced STEP on these, and they may get an interval now.
    for start in sections.keys() & {*(start - 1 for start in sections), track.starts[-1]}:
        sections[start] = sections[start]._replace(interpolation=LINEAR)
    return {f: own for f, own in sorted((sections | added).items()) if first <= f <= last}


def replaced(track: Track, first: int, last: int, sections: Sections) -> dict[int, Section | None]:
    """The plan by which a track has only `sections` from one frame to another."""
    joining = plan_keys(track, [first]) if first > track.starts[-1] else {}
    return {**joining, **dict.fromkeys(track.starts_within(first, last)), **sections}


def rekeyed(
    track: Track, first: int, last: int, keys: Iterable[int], mode: str
) -> dict[int, Section | None]:
    """As `replaced`, with keys on both ends and on `keys`, and `mode` between. FIXED bakes it."""
    sections = cut(track, first, last, inner := {first, *keys} - {last})
    number = MODES.index(mode)
    own = {frame: sections[frame]._replace(interpolation=number) for frame in inner}
    return replaced(track, first, last, own | {last: sections[last]})


def stored_frames(tracks: Iterable[Mapping[int, Section | None]]) -> Array:
    """Ascending, those on which any of these sections has a key or is baked."""
    frames: set[int] = set()
    for planned in tracks:
        sections = {frame: own for frame, own in sorted(planned.items()) if own}
        frames.update(sections)
        for start, end in pairwise(sections):
            if sections[start].interpolation == FIXED:
                frames.update(range(start, end))
    return np.array(sorted(frames), np.intp)
