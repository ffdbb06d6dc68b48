"""A character as it is to be once its keys have moved in time, each track with its own modes."""

from bisect import bisect_right
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..recording.attributes import ANGLES, Kind
from ..recording.capture import Capture, Values
from ..recording.subjects import Subject
from ..replies import Result
from ..tracks import FIXED, LINEAR, MODES, Section, Track, plan_keys
from .policy import custom_tangents_refusal

_SETTINGS = ("interpolation", "left_weight", "right_weight")

Keys = dict[int, Result]
"""By source frame, ascending: its `target`, and any of `_SETTINGS`."""


def retimed_sections(track: Track, keys: Keys) -> dict[int, Section]:
    """By target frame."""
    gained = [source for source in keys if _needs_key(track, keys, source)]
    added, sections = plan_keys(track, gained), {}
    for source in sorted({*track.starts, *gained}):
        key, section = keys[source], added.get(source) or track.section(source)
        if source != key["target"] and section.has_custom_tangents:
            raise custom_tangents_refusal(track, source)
        if section.interpolation == FIXED:
            pass  # Another mode would discard the baked motion.
        elif key.get("interpolation"):
            section = section._replace(interpolation=MODES.index(key["interpolation"]))
        elif source + 1 in track.native_sections:  # Its STEP was forced on it.
            section = section._replace(interpolation=LINEAR)
        weights = {f"{name}_velocity": key[name] for name in _SETTINGS[1:] if key.get(name)}
        sections[key["target"]] = section._replace(
            key=section.key and section.key._replace(**weights)
        )
    return sections


def retimed_capture(
    subject: Subject, before: Capture, keys: Keys, sections: dict[str, dict[int, Section]]
) -> Capture:
    """Each key's values on its target, and baked motion stretched between them."""
    sources, targets = list(keys), [key["target"] for key in keys.values()]
    baked = {key: _baked_between(own) for key, own in sections.items()}
    frames = np.array(sorted(set(targets).union(*baked.values())), np.intp)
    values = np.full((len(frames), subject.width), np.nan, np.float32)
    values[frames.searchsorted(targets)] = before.at(sources)
    for group in subject.groups:
        if group.attributes[0].is_source and (own := baked.get(group.track or "")):
            times = np.interp(own, targets, sources)
            low, high = (
                before.at(f.astype(int))[:, group.columns] for f in (times, np.ceil(times))
            )
            cells = frames.searchsorted(own)[:, None], group.columns
            values[cells] = blended(group.attributes[0].kind, low, high, times % 1)
    return replace(before, frames=frames, values=values, sections=sections)


def _needs_key(track: Track, keys: Keys, source: int) -> bool:
    """A track that lacks a key gains it where the pose would otherwise come out differently."""
    if source in track.native_sections or source > track.starts[-1]:  # There it stands still.
        return False
    around = track.start_of(source), source, track.starts[bisect_right(track.starts, source)]
    is_set = any(keys[source].get(name) for name in _SETTINGS)
    return is_set or any(keys[frame]["target"] != frame for frame in around)


def _baked_between(sections: dict[int, Section]) -> list[int]:
    intervals = (pair for pair in pairwise(sections) if sections[pair[0]].interpolation == FIXED)
    return [frame for start, end in intervals for frame in range(start + 1, end)]


def blended(kind: Kind, low: Values, high: Values, shares: NDArray[np.float64]) -> Values:
    """Between two frames' values of one kind. Flags, and angles that jump, take the nearer."""
    share, steps = shares[:, None], np.full(low.shape, not kind.tolerance)
    if kind is ANGLES:
        jumps = np.abs(high - low).reshape(len(low), -1, 3).max(axis=2) > np.pi / 2
        steps = jumps.repeat(3, axis=1)
    return np.where(steps, np.where(share < 0.5, low, high), low + (high - low) * share)
