"""Putting a change into the scene, a window of frames at a time."""

from bisect import bisect_left, bisect_right
from typing import Any

import numpy as np

from ..editing.transaction import Edit
from ..editing.writing import set_settings, write_back, write_values
from ..failures import Mismatch
from ..motion.rotations import Array, length
from ..recording.capture import NOTICEABLE, Values, beyond_tolerance
from ..tracks import Track, write_sections
from .changes import Change
from .clip import Clip

_HELD = 0.3
"""The share of the tolerance that the solver's roundoff may take."""
_SOLVER_LIMIT = 0.5
"""In cm. Operations give poses that the rig can hold, so the solver has little to correct."""


class Storing:
    def __init__(self, edit: Edit, clip: Clip, change: Change) -> None:
        self._edit, self._clip, self._change = edit, clip, change
        self._planned = {key: sorted(sections) for key, sections in change.plan.items()}

    def store(self, model: Any, updater: Any, first: int, last: int) -> None:
        """Call it for each window in order."""
        self._store_sections(model, updater, first, last)
        frames = self._change.frames
        window = slice(frames.searchsorted(first), frames.searchsorted(last, "right"))
        if window.stop > window.start:
            self._store_values(model, updater, frames[window], self._change.rows[window])

    def _store_sections(self, model: Any, updater: Any, first: int, last: int) -> None:
        clip, editor = self._clip, model.layers_editor()
        changed = []
        for key, frames in self._planned.items():
            planned, track = self._change.plan[key], clip.tracks[key]
            own = frames[bisect_left(frames, first) : bisect_right(frames, last)]
            # The app forces STEP on a last section, as the one before may have been so far.
            if (earlier := track.start_of(first - 1)) < first and planned.get(earlier):
                own.append(earlier)
            if own:
                write_sections(clip.scene, editor, track.id, {f: planned[f] for f in own})
                changed.append(key)
        if changed:
            editor.normalize_sections(clip.scene)
            updater.generate_update()
            updater.get_interpolator().reload()
            clip.tracks |= {key: Track(clip.scene, clip.tracks[key].id) for key in changed}

    def _store_values(self, model: Any, updater: Any, frames: Array, rows: Values) -> None:
        clip, subject = self._clip, self._clip.subject
        held = clip.held(frames) & ~np.isnan(rows)
        # A Point that is left out would be dragged along by the others.
        is_solved = subject.is_point & bool(subject.character)
        given = held | np.outer((held & is_solved).any(axis=1), is_solved)
        rows = np.where(given, rows, np.nan).astype(np.float32)
        present = clip.now(frames, given)
        moved = beyond_tolerance(subject, rows, present) & held
        self._edit.require_unprotected(np.unique(clip.column_tracks[moved.any(axis=0)]).tolist())
        off = subject.whole_channels(beyond_tolerance(subject, rows, present, NOTICEABLE)) & held
        cells = off | np.outer((off & is_solved).any(axis=1), is_solved)
        target = clip.as_capture(frames, np.where(cells, rows, np.nan))
        write_values(
            clip.scene, model, updater, subject, set_settings(model, subject, target, cells)
        )
        solved = cells & is_solved & held
        found = np.where(solved, clip.now(frames, solved), rows)
        if not self._change.is_exact:
            self._require_near(frames, rows, found)
            rows = found
        elif (missed := beyond_tolerance(subject, rows, found, _HELD)).any():
            write_back(
                clip.scene,
                model,
                updater,
                subject,
                target.only(cells & missed.any(axis=1, keepdims=True)),
            )
        changed = np.unique(subject.attribute_at[cells.any(axis=0)]).tolist()
        self._edit.intent.allow_values(frames.tolist(), [subject.attributes[n].id for n in changed])
        clip.known.update(zip(frames.tolist(), np.where(held, rows, np.nan), strict=True))

    def _require_near(self, frames: Array, rows: Values, found: Values) -> None:
        clip = self._clip
        misses = np.nan_to_num(length(clip.points(found) - clip.points(rows))[..., 0])
        if misses.max(initial=0) > _SOLVER_LIMIT:
            row, index = np.unravel_index(misses.argmax(), misses.shape)
            track = clip.tracks.get(clip.point_tracks[index])
            advice = "Ask for a pose nearer to the present one."
            if track and not track.section_over(frames[row]).is_ik:
                advice = f"Track {track.name} is not IK there. Switch it to IK in Cascadeur."
            name = list(clip.character.points.values())[index].name
            raise Mismatch(
                "RIG_TARGET_MISMATCH",
                f"At frame {frames[row]}, the solver left {name} {misses[row, index]:.1f} cm from "
                f"its place, and {_SOLVER_LIMIT} are allowed. {advice}",
            )
