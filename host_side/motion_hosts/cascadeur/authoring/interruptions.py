"""What the artist has changed between two turns of a long edit. Neither side's work may undo it."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace

import numpy as np

from ..failures import Refusal
from ..recording.capture import Capture, beyond_tolerance, first_marked
from ..recording.spans import Spans
from ..tracks import Section, Track
from .clip import Clip


def as_left(clip: Clip) -> Clip:
    """A copy of what is known of it, for when a transaction has been committed."""
    left = copy(clip)
    left.tracks, left.known = dict(clip.tracks), dict(clip.known)
    return left


def require_uninterrupted(clip: Clip, first: int, last: int) -> None:
    """Before those frames are written."""
    frames = np.arange(first, min(last + 1, clip.count))
    known = np.where(clip.held(frames), clip.recall(frames), np.nan)
    changed = beyond_tolerance(clip.subject, known, clip.now(frames, ~np.isnan(known)))
    where = first_marked(clip.subject, frames, changed)
    for key, sections in _rekeyed(
        clip, clip.subject.read_tracks(clip.scene), [(first, last)]
    ).items():
        where = where or f"the key at frame {min(sections)} of track {clip.tracks[key].name}"
    if where:
        raise interrupted(where)


def interrupted(where: str) -> Refusal:
    message = (
        f"The artist changed {where} during this edit, and that stays. Read it, and call again."
    )
    return Refusal("EXTERNAL_EDIT_DETECTED", message)


def with_later_work(left: Clip, before: Capture) -> tuple[Capture, str | None]:
    """The state to roll back to, with all that differs from `left`, and where that first is."""
    subject, tracks = left.subject, left.subject.read_tracks(left.scene)
    known = left.recall(before.frames)
    known = np.where(
        left.held(before.frames), np.where(np.isnan(known), before.values, known), np.nan
    )
    now = left.now(before.frames, ~np.isnan(known))
    changed = subject.whole_channels(beyond_tolerance(subject, known, now))
    values, sections = np.where(changed, now, before.values), dict(before.sections)
    where = first_marked(subject, before.frames, changed)
    for key, own in _rekeyed(left, tracks, before.spans).items():
        sections[key] = {frame: s for frame, s in (sections[key] | own).items() if s}
        removed = [frame for frame, section in own.items() if not section]
        values[np.ix_(np.isin(before.frames, removed), subject.columns_on(key))] = np.nan
        where = where or f"the key at frame {min(own)} of track {tracks[key].name}"
    return replace(before, values=values, sections=sections), where


def _rekeyed(
    clip: Clip, tracks: Mapping[str, Track], spans: Spans
) -> dict[str, dict[int, Section | None]]:
    """The sections of `tracks` that are not as the clip knows them."""
    found = {}
    for key, old in clip.tracks.items():
        now = dict.fromkeys(old.sections_within(spans)) | tracks[key].sections_within(spans)
        if own := {
            frame: section for frame, section in now.items() if not old.holds(frame, section)
        }:
            found[key] = own
    return found
