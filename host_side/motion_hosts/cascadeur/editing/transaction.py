"""One edit: capture what it can reach, commit it once, verify it, and roll it back if that fails.

    @edit_handler
    def tool(context, ...):
        ...                                     # raise Refusal freely up to `commit`
        edit = Edit(context, "Label", subjects_of(context.tab.rigs, object_ids), frames)
        edit.commit(apply, verify)              # apply(model, updater); verify()
        return {"snapshot_id": edit.snapshot_id}

`apply` and `verify` fail by raising, best with a Mismatch that names the cause. The edit then ends
as `rolled_back` or, behind the recovery gate, as `recovery_required`. Keys and baked values on
frames other than `frames` are checked here; `verify` checks what the edit was meant to do.
"""

import functools
import traceback
import uuid
from collections.abc import Callable, Collection, Iterable
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any

import numpy as np

from ..context import EditPhase, TabContext
from ..failures import Failure, Mismatch, Refusal, State
from ..frames import frame_count
from ..native import Apply, in_front, modify, run_action, whole_clip_visible
from ..recording.capture import (
    Capture,
    beyond_tolerance,
    capture,
    difference,
    first_marked,
    shared_frames,
    track_label,
)
from ..recording.journal import Record
from ..recording.recovery import Gate
from ..recording.spans import Spans, joined
from ..recording.subjects import Subject
from ..registry import handler
from ..replies import Result
from ..staleness.characters import note_refresh
from ..tracks import Track, same_section
from .gate import close_gate
from .journaling import add_record
from .writing import rewrite


def edit_handler(function: Callable[..., Result]) -> Callable[..., Result]:
    """As `handler`, for one that never yields. Any error is given its execution state."""

    @functools.wraps(function)
    def with_true_state(context: TabContext, **arguments: Any) -> Result:
        try:
            return function(context, **arguments)
        except Exception as error:
            if context.edit_phase is EditPhase.VERIFIED:
                message = f"The edit was made and verified, but not reported: {error}"
                raise Failure("completed", "HOST_ERROR", message) from error
            if isinstance(error, Failure) or context.edit_phase is EditPhase.BEGUN:
                raise
            traceback.print_exc()
            raise Refusal("PREFLIGHT_FAILED", f"Cannot read the scene: {error!r}") from error

    return handler(with_true_state)


class Edit:
    def __init__(
        self,
        context: TabContext,
        label: str,
        subjects: list[Subject],
        frames: Iterable[int],
        *,
        keyed: Collection[str] | None = None,
        spans: Spans | None = None,
        code: str | None = None,
        about: Result | None = None,
        resizes: bool = False,
    ) -> None:
        """Capture all that changes at `frames` can reach. They may lie past the clip's end.

        `keyed` names the only tracks that may gain keys, which narrows the reach; `spans` gives the
        reach outright. A failure gets `code`, or else that of its cause. `about` is given back
        when the snapshot is restored.
        """
        self.context, self.scene, self.label = context, context.tab.scene, label
        self.subjects, self.frames = subjects, set(frames)
        self.frame_count = frame_count(self.scene)
        self.tracks = {k: t for s in subjects for k, t in s.read_tracks(self.scene).items()}
        """By id, as they were before the edit."""
        self.spans = spans or self._reach(keyed)
        self.before = self._capture(self.tracks)
        self.after: list[Capture] = []
        """Like `before`, one for each subject. It is there by the time that `verify` runs."""
        self.tracks_after: dict[str, Track] = {}
        self.snapshot_id: str | None = None
        self._code, self._about, self._resizes = code, about or {}, resizes

    def commit(self, apply: Apply, verify: Callable[[], object] = lambda: None) -> None:
        self.commit_step(lambda: modify(self.scene, self.label, apply), verify)

    def commit_step(self, step: Callable[[], object], verify: Callable[[], object]) -> None:
        """For a tool of the app that makes its own Undo step, such as Mirror."""
        with self._bounds_widened():
            self.context.edit_phase, in_history = EditPhase.BEGUN, False
            try:
                step()
                in_history = True
                self._read_back()
                verify()
            except Exception as cause:  # noqa: BLE001 - any failure is judged by the scene's state
                failure = self._failure(cause, self._roll_back(in_history))
            else:
                self.context.edit_phase = EditPhase.VERIFIED
                record = Record(self._about, self.before, self.after)
                self.snapshot_id = add_record(self.context, record)
                for subject in self.subjects:
                    note_refresh(subject, self.tracks_after, self.spans)
                return
        raise failure

    def _reach(self, keyed: Collection[str] | None) -> Spans:
        """The frames whose values this edit can alter."""
        reached = [(frame, frame) for frame in self.frames]
        solved = {key for each in self.subjects if each.character for key in each.track_ids}
        for key, track in self.tracks.items():
            if keyed is None or key in keyed:
                reached += (track.reach(frame, self.frame_count) for frame in self.frames)
            elif key in solved:  # With no solver, a value written on one key cannot alter another.
                keys = self.frames & track.native_sections.keys()
                reached += (track.reach(frame, self.frame_count) for frame in keys)
        return joined(reached)

    def _capture(self, tracks: dict[str, Track] | None = None) -> list[Capture]:
        return [capture(self.scene, s, self.spans, self.frames, tracks) for s in self.subjects]

    def _bounds_widened(self) -> AbstractContextManager[None]:
        has_rig = any(subject.character for subject in self.subjects)
        return whole_clip_visible(self.context.tab) if has_rig else nullcontext()

    def _read_back(self) -> None:
        self.tracks_after = {key: Track(self.scene, track.id) for key, track in self.tracks.items()}
        self.after = self._capture(self.tracks_after)
        if self._is_resized() and not self._resizes:
            raise Mismatch("TRACK_STRUCTURE_CHANGED", "The clip's length changed.")
        for subject, before, after in zip(self.subjects, self.before, self.after, strict=True):
            self._check_other_sections(subject, before, after)
            self._check_other_values(subject, before, after)

    def _check_other_sections(self, subject: Subject, before: Capture, after: Capture) -> None:
        for key, old in before.sections.items():
            new = after.sections[key]
            for frame in (old.keys() | new.keys()) - self.frames:
                if not (frame in old and frame in new and self._is_section_kept(key, frame)):
                    raise Mismatch(
                        "CURVE_METADATA_CHANGED",
                        f"The key at frame {frame} of {track_label(subject, key)} changed as well.",
                    )

    def _is_section_kept(self, key: str, frame: int) -> bool:
        old, new = self.tracks[key], self.tracks_after[key]
        section = new.section(frame)
        # A key that comes or goes can give its neighbour an interval, or take it.
        if old.has_interval(frame) != new.has_interval(frame):
            section = section._replace(interpolation=old.section(frame).interpolation)
        return same_section(old.section(frame), section)

    def _check_other_values(self, subject: Subject, before: Capture, after: Capture) -> None:
        frames = [frame for frame in shared_frames(before, after) if frame not in self.frames]
        if not frames:
            return
        moved = beyond_tolerance(subject, before.at(frames), after.at(frames)) & subject.is_source
        if not moved.any():
            return
        stored: dict[str | None, Any] = {None: np.zeros(len(frames), bool)}
        for key in subject.track_ids:
            old, new = self.tracks[key], self.tracks_after[key]
            stored[key] = np.array(
                [old.stores_value_at(frame) and new.stores_value_at(frame) for frame in frames]
            )
        for attribute, columns in subject.attribute_columns():
            moved[:, columns] &= stored[subject.track_of[attribute.node]][:, None]
        if where := first_marked(subject, frames, moved):
            raise Mismatch("UNEDITED_KEY_CHANGED", f"The keyed or baked {where} moved as well.")

    def _is_resized(self) -> bool:
        return frame_count(self.scene) != self.frame_count

    def _differs(self, captures: list[Capture]) -> bool:
        return any(map(difference, self.subjects, captures, self._capture()))

    def _is_as_before(self) -> bool:
        return not self._is_resized() and not self._differs(self.before)

    def _roll_back(self, in_history: bool) -> bool:
        """True if the scene is as before. Undo is tried only if our step is in the history."""
        ways = [self._undo, self._rewrite] if in_history else [self._rewrite]
        for way in (None, *ways):  # An aborted edit has usually left nothing to take back.
            try:
                if way:
                    way()
                if self._is_as_before():
                    return True
            except Exception:  # noqa: BLE001 - the next way may still work
                traceback.print_exc()
        return False

    def _undo(self) -> None:
        """Only if the scene has changed. Otherwise the last step may be the artist's."""
        count, found = frame_count(self.scene), []
        with suppress(Refusal):  # Values that are not finite are a change too.
            found = self._capture()
            if count == self.frame_count and not any(
                map(difference, self.subjects, self.before, found)
            ):
                return
        with in_front(self.context.tab):
            run_action("Scene.Undo")
            same_length = frame_count(self.scene) == count
            if found and same_length and not self._differs(found):
                # The app had dropped our step. If Undo took another instead, this returns it.
                run_action("Scene.Redo")

    def _rewrite(self) -> None:
        """An aborted edit may leave values behind, and Undo may miss."""
        targets = list(zip(self.subjects, self.before, strict=True))
        modify(
            self.scene,
            f"Roll back {self.label}",
            lambda model, updater: rewrite(
                self.scene, model, updater, targets, self.frame_count, True
            ),
        )

    def _failure(self, cause: Exception, is_verified: bool) -> Failure:
        if isinstance(cause, Mismatch | Failure):
            cause_code, message = cause.code, cause.message
        else:
            cause_code, message = "MODIFY_FAILED", f"The edit failed: {cause!r}."
        if self._code:
            message = f"{cause_code}: {message}"
        snapshot_id = add_record(self.context, Record(self._about, self.before, []))
        if not is_verified:
            gate = Gate(snapshot_id or uuid.uuid4().hex, self._about, self.frame_count, self.before)
            snapshot_id = (gate := close_gate(self.context, gate)).snapshot_id
            message += f" The earlier state could not be brought back. {gate.way_out()}"
        state: State = "rolled_back" if is_verified else "recovery_required"
        details = {"cause": cause_code, "recovery_snapshot_id": snapshot_id}
        return Failure(state, self._code or cause_code, message, **details)
