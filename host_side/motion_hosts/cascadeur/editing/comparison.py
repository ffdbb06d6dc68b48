"""What an edit changed besides what it meant to. Harm fails it; the rest becomes its notes."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..failures import Mismatch
from ..recording.capture import Capture, Cells, beyond_tolerance, shared_frames
from ..recording.subjects import Subject
from ..tracks import Section, Track

_LISTED = 3
_NAME_LENGTH = 40


@dataclass
class Intent:
    """All that an edit may change."""

    frames: set[int]
    sections: dict[str, dict[int, Section | None]] = field(default_factory=dict)
    """By track id, then frame: the section to be there."""
    values: dict[int, set[Any]] = field(default_factory=dict)
    """By frame: the ids of the data and settings that it sets."""
    written: dict[int, set[Any]] = field(default_factory=dict)
    """Those of `values` that it is sure to set, and which its caller has then seen."""
    replaced: dict[int, set[Any]] = field(default_factory=dict)
    """Those of `written` whose new values do not build on the present ones."""

    def add_values(
        self, frames: Collection[int], ids: Collection[Any], *, is_relative: bool = False
    ) -> None:
        self.allow_values(frames, ids)
        for table in (self.written,) if is_relative else (self.written, self.replaced):
            _add(table, frames, ids)

    def allow_values(self, frames: Collection[int], ids: Collection[Any]) -> None:
        """They may change, but the edit does not set them."""
        _add(self.values, frames, ids)


def _add(table: dict[int, set[Any]], frames: Collection[int], ids: Collection[Any]) -> None:
    new = set(ids)
    for frame in frames:
        table[frame] = table[frame] | new if frame in table else new


def check_sections(
    intent: Intent, before: Capture, after: Capture, tracks: Mapping[str, Track]
) -> None:
    """After the commit, which is when the app finishes sections. `tracks` are as they are now."""
    for key, old in before.sections.items():
        track, planned = tracks[key], intent.sections.get(key, {})
        expected: dict[int, Section | None] = {
            **dict.fromkeys(after.sections[key]),
            **old,
            **planned,
        }
        for frame, section in expected.items():
            if track.holds(frame, section):
                continue
            where = f"at frame {frame} of track {track.name}"
            if frame in planned:
                raise Mismatch("KEY_READBACK_FAILED", f"Cascadeur did not keep the change {where}.")
            raise Mismatch("CURVE_METADATA_CHANGED", f"The key {where} changed as well.")


class SideEffects:
    """Authored values that changed unasked, on keys and baked frames."""

    def __init__(self, intent: Intent, protected: Collection[str]) -> None:
        self._intent, self._protected = intent, protected
        self._followed: dict[str, float] = {}
        """By track name, how far the solver moved its Points on the edited frames."""
        self._others: list[str] = []

    def add(
        self, subject: Subject, before: Capture, after: Capture, tracks: Mapping[str, Track]
    ) -> None:
        frames = shared_frames(before, after)
        old, new = before.at(frames), after.at(frames)
        changed = beyond_tolerance(subject, old, new) & subject.is_source
        for row, index in self._unasked(subject, frames, changed):
            attribute, frame = subject.attributes[index], frames[row]
            track = tracks.get(subject.track_of[attribute.node] or "")
            if track and not track.stores_value_at(frame):
                continue
            name, is_pose = attribute.node.name, attribute.kind.width > 1
            if (is_pose and frame not in self._intent.frames) or (
                track and track.key in self._protected
            ):
                message = f"The keyed or baked {name} at frame {frame} changed as well."
                raise Mismatch("UNEDITED_KEY_CHANGED", message)
            if attribute.is_point and track:
                own = subject.columns[index]
                distance = float(np.linalg.norm(new[row, own] - old[row, own]))
                self._followed[track.name] = max(distance, self._followed.get(track.name, 0))
            else:
                self._others.append(f"{attribute.name} of {name[:_NAME_LENGTH]} at frame {frame}")

    def _unasked(
        self, subject: Subject, frames: list[int], changed: Cells
    ) -> Iterator[tuple[int, int]]:
        """The rows and attributes among `changed` that the intent does not name."""
        unnamed: dict[frozenset[Any], Cells] = {}
        for row in np.flatnonzero(changed.any(axis=1)).tolist():
            if (ids := frozenset(self._intent.values.get(frames[row], ()))) not in unnamed:
                unnamed[ids] = subject.by_column([a.id not in ids for a in subject.attributes])
            indices = subject.attribute_at[changed[row] & unnamed[ids]].tolist()
            yield from ((row, index) for index in dict.fromkeys(indices))

    def notes(self) -> list[str]:
        farthest = sorted(self._followed.items(), key=lambda item: -item[1])
        followed = [f"{name[:_NAME_LENGTH]} ({distance:.2f} cm)" for name, distance in farthest]
        return [
            f"{opening} {', '.join(items[:most])}"
            + (f" and {len(items) - most} more." if len(items) > most else ".")
            for opening, items, most in (
                ("The solver also moved keys of", followed, 4 * _LISTED),
                ("Cascadeur also changed", self._others, _LISTED),
            )
            if items
        ]
