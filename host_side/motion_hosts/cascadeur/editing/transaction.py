"""One edit: capture what it can reach, commit it once, verify it, and roll it back if that fails.

    @edit_handler
    def tool(context, ...):
        ...                                     # raise Refusal freely up to `commit`
        edit = Edit(context, "Label", subjects_of(context.tab.rigs, object_ids), frames)
        edit.commit(apply, verify)              # apply(model, updater); verify()
        return {"snapshot_id": edit.snapshot_id}

Frames between keys can be stale until the transaction has refreshed them, so read them in `apply`.
A Refusal raised there aborts it, which leaves the artist's Undo and Redo alone. Otherwise `apply`
and `verify` fail by raising, best with a Mismatch that names the cause. The edit then ends as
`rolled_back` or, behind the recovery gate, as `recovery_required`.

`verify` checks that the edit did what it was meant to. That it did nothing else is checked here,
against `intent`, as is that it overwrites no change that its caller has not seen. A character is
read once more in a later turn, before the result is given.
"""

import functools
import traceback
import uuid
from collections.abc import Callable, Collection, Generator, Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise, product
from typing import Any, TypeVar

import numpy as np

from ..context import EditPhase, TabContext
from ..failures import Failure, Mismatch, Refusal, State
from ..frames import frame_count
from ..native import Apply, modify, peek
from ..recording.capture import Capture, beyond_tolerance, capture, held_cells, reread
from ..recording.records import Record
from ..recording.recovery import Gate
from ..recording.spans import Spans, joined, spans_of
from ..recording.subjects import Subject
from ..registry import handler
from ..replies import Result, size
from ..staleness.characters import Refresh
from ..tracks import Track
from .comparison import Intent, SideEffects, check_sections
from .gate import close_gate
from .guard import Guard
from .journaling import add_record
from .rollback import Rollback
from .second_look import change_in_next_turn

T = TypeVar("T")

_TURN_OFF = "Have the artist turn AutoPosing off"
_NO_RECORD = "The home folder took no record of this edit, so it cannot be undone or recovered."


def edit_handler(function: Callable[..., T]) -> Callable[..., T]:
    """As `handler`. Any error is given its execution state."""

    @functools.wraps(function)
    def with_true_state(context: TabContext, **arguments: Any) -> Generator[None, None, Result]:
        try:
            try:
                made: Any = function(context, **arguments)
                result: Result = made if isinstance(made, dict) else (yield from made)
            except Exception:
                yield from context.look_again()
                raise
            if not context.has_record:  # Undoing a call that changed nothing must pass.
                add_record(context, Record({}))
            if notes := (yield from context.look_again()):
                result["notes"] = [*result.get("notes", ()), *notes]
            return result
        except Exception as error:
            if context.edit_phase is EditPhase.VERIFIED:
                message = f"The edit was made and verified, but not reported: {error}"
                raise Failure("completed", "HOST_ERROR", message) from error
            if isinstance(error, Failure) or context.edit_phase is EditPhase.BEGUN:
                raise
            traceback.print_exc()
            raise Refusal("PREFLIGHT_FAILED", f"Cannot read the scene: {error!r}") from error

    handler(with_true_state)
    return function  # For a handler that calls another.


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
        solves: bool = False,
    ) -> None:
        """An edit of `frames`, which may lie past the clip's end.

        `keyed` names the only tracks that it writes, which narrows the reach; if it `solves`, any
        track with a Point can move too. `spans` gives the frames in reach outright. A failure gets
        `code`, or else that of its cause. `about` is given back when the snapshot is restored.
        """
        self.context, self.scene, self.label = context, context.tab.scene, label
        self.subjects, self.frames = subjects, set(frames)
        self.has_character = any(subject.character for subject in subjects)
        self.object_ids = set().union(*(subject.object_ids for subject in subjects))
        self.frame_count = frame_count(self.scene)
        self.tracks = {k: t for s in subjects for k, t in s.read_tracks(self.scene).items()}
        """By id, as they were before the edit."""
        written = self.tracks.keys() if keyed is None else set(keyed)
        solved = {key for s in subjects if solves for key in s.point_tracks if key} - written
        self.spans = spans or self._reach(written, solved)
        self.intent = Intent(self.frames)
        self.guard = Guard(context, subjects, self.tracks, self.intent)
        self.protected = {k: t.lock_refusal() for k, t in self.tracks.items() if t.layer.is_locked}
        """By track id, the refusal that a change to that track meets."""
        self.before: list[Capture] = []
        """One for each subject. It is there by the time that `apply` runs."""
        self.after: list[Capture] = []
        """Likewise, by the time that `verify` runs."""
        self.tracks_after: dict[str, Track] = {}
        self.snapshot_id: str | None = None
        self.notes: list[str] = []
        self.ends_interpolated = True
        """Whether `apply` leaves no frame stale, so that reads may trust what it leaves."""
        self.once_completed: list[Callable[[], object]] = []
        self.once_ended: list[Callable[[], object]] = []
        """Work for after the last look: if the edit has held, and in any case."""
        self._code, self._about, self._resizes = code, about or {}, resizes
        self._between = {key: self._middles(key) for key in written}
        self._idle = self.tracks.keys() - written - solved
        self._steps_made, self._count_after = 0, self.frame_count
        self._rollback: Rollback | None = None
        self._cause: Exception | None = None
        self._record = Record(self._about)
        self._refreshes: dict[Subject, Refresh] = {}

    def require_unprotected(self, keys: Iterable[str | None]) -> None:
        for key in keys:
            if key in self.protected:
                raise self.protected[key]

    def commit(self, apply: Apply, verify: Callable[[], object] = lambda: None) -> None:
        def whole(model: Any, updater: Any) -> None:
            self.before = self._capture(self.tracks)
            self.guard.note_before(self.before, self.frame_count)
            if self.intent.written:
                self.guard.require_seen()
            self.context.edit_phase = EditPhase.BEGUN
            apply(model, updater)
            self.guard.require_seen()
            self._require_protected_unmoved()
            if self.ends_interpolated:
                self._observe_refresh(self.spans)

        self._run([lambda: modify(self.scene, self.label, whole)], verify)

    def read_before(self, read: Callable[[], T]) -> T:
        """Ahead of `commit_steps`, which has no `apply`: capture and `read` with no frame stale."""
        self.before, found = peek(self.scene, lambda: (self._capture(self.tracks), read()))
        poses = [a.id for s in self.subjects for a in s.attributes if a.kind.width > 1]
        self.intent.add_values(self.intent.frames, poses)
        self.guard.note_before(self.before, self.frame_count)
        self.guard.require_seen()
        return found

    def commit_steps(self, steps: list[Callable[[], object]], verify: Callable[[], object]) -> None:
        """For a tool of the app that makes its own Undo step and may set any pose, as Mirror."""
        assert self.before, "Call read_before first."
        self.context.edit_phase = EditPhase.BEGUN
        self._run(steps, verify)

    def _run(self, steps: list[Callable[[], object]], verify: Callable[[], object]) -> None:
        self.context.look_again = self._look_again
        try:
            for step in steps:
                step()
                self._steps_made += 1
            self.tracks_after = self._tracks_now()
            self.after = self._capture(self.tracks_after)
            self._compare()
            verify()
            self.guard.note_after(self.after, self.tracks_after)
        except Exception as cause:
            if self.context.edit_phase is EditPhase.PREPARING:
                raise
            raise self._roll_back(cause) from cause
        self._record_verified()

    def _record_verified(self) -> None:
        self.context.edit_phase = EditPhase.VERIFIED
        for subject, refresh in self._refreshes.items():
            refresh.note(self.after[self.subjects.index(subject)])
        self.context.result_limit -= size(self.notes)
        self._record = self._as_record()
        self.snapshot_id = add_record(self.context, self._record)
        if self.snapshot_id is None:
            self.notes.append(_NO_RECORD)

    def _observe_refresh(self, reach: Spans) -> None:
        for subject, before in zip(self.subjects, self.before, strict=True):
            if subject.character and reach:
                with suppress(RuntimeError, Refusal):  # Its frames are then merely marked.
                    untouched = self._untouched(subject, before)
                    self._refreshes[subject] = Refresh(subject, reach, untouched)

    def _untouched(self, subject: Subject, before: Capture) -> Capture:
        """Without the tracks whose keys it plans, nor what it or the solver may set."""
        planned = {key for key, own in self.intent.sections.items() if own}
        ids = set().union(*self.intent.values.values())
        columns = subject.is_point | subject.by_column([a.id in ids for a in subject.attributes])
        rows = np.isin(before.frames, [*self.frames, *self.intent.values])
        held = held_cells(subject, before, self.tracks) & subject.is_source
        kept = before.only(held & ~np.outer(rows, columns))
        return replace(kept, sections={k: s for k, s in kept.sections.items() if k not in planned})

    def _as_record(self) -> Record:
        before = self._without_in_betweens(self.before, self.tracks)
        after = self._without_in_betweens(self.after, self.tracks_after)
        counts = self.frame_count, self._count_after
        shown = self._shown_before_keys()
        return Record(self._about, before, after, counts, shown, self._followers())

    def _shown_before_keys(self) -> list[Capture]:
        """The in-betweens where it has made keys. They tell an undo which channels it set."""
        found = []
        for subject, old, new in zip(self.subjects, self.before, self.after, strict=True):
            added = (own.keys() - old.sections[key].keys() for key, own in new.sections.items())
            if frames := self._partly_keyed(subject, self.tracks, self.frames).union(*added):
                found.append(replace(old, sections={}).within(spans_of(frames)))
        return found

    def _followers(self) -> list[Capture]:
        found = []
        for subject, new in zip(self.subjects, self.after, strict=True):
            if frames := self._partly_keyed(subject, self.tracks_after, self.frames):
                points = new.within(spans_of(frames)).only(subject.is_point)
                found.append(replace(points, sections={}))
        return found

    @staticmethod
    def _partly_keyed(
        subject: Subject, tracks: dict[str, Track], frames: Iterable[int]
    ) -> set[int]:
        """An undo tells a body's parts apart by the whole pose, so it needs these in-betweens."""
        own = [tracks[key] for key in subject.point_tracks if key]
        return {frame for frame in frames if len({t.stores_value_at(frame) for t in own}) > 1}

    def _reach(self, written: Iterable[str], solved: Iterable[str]) -> Spans:
        """The frames whose values this edit can alter."""
        reached = [(frame, frame) for frame in self.frames]
        for track, frame in product(map(self.tracks.__getitem__, written), self.frames):
            reached.append(track.reach(frame, self.frame_count))
            # A key that comes or goes here can give the one before it an interval, or take it.
            if frame - 1 in track.native_sections or frame >= track.starts[-1]:
                reached.append(track.reach(track.start_of(frame - 1), self.frame_count))
        for track, frame in product(map(self.tracks.__getitem__, solved), self.frames):
            span = track.reach(frame, self.frame_count)
            if frame in track.native_sections:
                reached.append(span)
            else:  # Its curve stays, but a hand or foot is written there, and may need a key.
                reached += ((start, start) for start in track.starts_within(*span))
        return joined(reached)

    def _middles(self, key: str) -> set[int]:
        """An in-between of each interval in reach, to show that a rollback regained its curve."""
        starts = (self.tracks[key].starts_within(*span) for span in self.spans)
        return {(start + end) // 2 for own in starts for start, end in pairwise(own)}

    def _idle_in(self, subject: Subject) -> set[str]:
        return self._idle & subject.track_ids.keys() if subject.character else set()

    def _capture(self, tracks: dict[str, Track]) -> list[Capture]:
        def of(subject: Subject) -> Capture:
            idle = self._idle_in(subject)
            return capture(
                self.scene, subject, self.spans, self.frames, tracks, self._between, idle
            )

        return list(map(of, self.subjects))

    def _without_in_betweens(
        self, captures: list[Capture], tracks: dict[str, Track]
    ) -> list[Capture]:
        """For the record: any later key can reshape those, and they can be stale."""
        pairs = zip(self.subjects, captures, strict=True)
        return [own.only(held_cells(subject, own, tracks)) for subject, own in pairs]

    def _require_protected_unmoved(self) -> None:
        for subject, before in zip(self.subjects, self.before, strict=True):
            if self.protected.keys().isdisjoint(subject.track_ids):
                continue
            tracks = [subject.track_of[attribute.node] for attribute in subject.attributes]
            columns = subject.by_column([key in self.protected for key in tracks])
            kept = before.only(
                held_cells(subject, before, self.tracks) & columns & subject.is_source
            )
            moved = beyond_tolerance(subject, kept.values, reread(self.scene, subject, kept))
            self.require_unprotected(tracks[n] for n in subject.attribute_at[moved.any(axis=0)])

    def _tracks_now(self) -> dict[str, Track]:
        return {key: Track(self.scene, track.id) for key, track in self.tracks.items()}

    def _compare(self) -> None:
        self._count_after = frame_count(self.scene)
        if self._count_after != self.frame_count and not self._resizes:
            raise Mismatch("TRACK_STRUCTURE_CHANGED", "The clip's length changed.")
        effects = SideEffects(self.intent, self.protected)
        for subject, before, after in zip(self.subjects, self.before, self.after, strict=True):
            check_sections(self.intent, before, after, self.tracks_after)
            effects.add(subject, before, after, self.tracks_after)
        self.notes += effects.notes()

    def _look_again(self) -> Generator[None, None, list[str]]:
        """Gives the notes of an edit that has held. A rollback, too, has to hold."""
        context, failure = self.context, None
        is_made = context.edit_phase is EditPhase.VERIFIED
        if is_made and self.has_character:
            context.edit_phase = EditPhase.BEGUN
            failure = yield from self._failure_in_next_turn()
        if self.has_character and (done := self._rollback) and done.is_verified and done.was_needed:
            change = yield from change_in_next_turn(context, done.targets, self.frames)
            if change and not change.may_be_the_artists:
                reason = f"AutoPosing moved {change.where} again. {_TURN_OFF} first."
                failure = self._failure(False, reason)
        for finish in self.once_ended:
            with suppress(RuntimeError):  # The outcome stands.
                finish()
        if failure:
            raise failure
        if is_made:
            context.edit_phase = EditPhase.VERIFIED
            for finish in self.once_completed:
                finish()
        return self.notes

    def _failure_in_next_turn(self) -> Generator[None, None, Failure | None]:
        left = list(zip(self.subjects, self.after, strict=True))
        if not (change := (yield from change_in_next_turn(self.context, left, self.frames))):
            return None
        if change.may_be_the_artists:
            message = (
                f"The edit was made, but {change.where} changed right after it, while the artist "
                "was at work. That may be their edit or AutoPosing, so it stays. Read the pose."
            )
            return Failure("failed", "EXTERNAL_EDIT_DETECTED", message)
        message = f"AutoPosing moved {change.where} after the edit. {_TURN_OFF}, then call again."
        add_record(self.context, self._record.reversed())
        return self._roll_back(Mismatch("AUTOPOSING_ACTIVE", message), is_autoposed=True)

    def _roll_back(self, cause: Exception, *, is_autoposed: bool = False) -> Failure:
        targets = list(zip(self.subjects, self.before, strict=True))
        done = Rollback(
            self.context.tab, self.label, targets, self.frame_count, self._steps_made, is_autoposed
        )
        self._cause, self._rollback = cause, done
        done.run()
        if done.was_needed:
            self.guard.note_rollback(self.spans)
        if isinstance(cause, Refusal) and not (done.steps or done.was_needed):
            return Refusal(cause.code, cause.message, **cause.details)
        return self._failure(done.is_verified)

    def _failure(self, is_verified: bool, reason: str = "") -> Failure:
        if isinstance(cause := self._cause, Mismatch | Failure):
            cause_code, message = cause.code, cause.message
        else:
            cause_code, message = "MODIFY_FAILED", f"The edit failed: {cause!r}."
        if self._code:
            message = f"{cause_code}: {message}"
        held = self._without_in_betweens(self.before, self.tracks)
        snapshot_id = add_record(self.context, Record(self._about, held))
        if not is_verified:
            gate = Gate(snapshot_id or uuid.uuid4().hex, self._about, self.frame_count, held)
            snapshot_id = (gate := close_gate(self.context, gate)).snapshot_id
            lost = "The earlier state could not be brought back."
            message = " ".join(filter(None, (message, lost, reason, gate.way_out())))
        state: State = "rolled_back" if is_verified else "recovery_required"
        details = {"cause": cause_code, "recovery_snapshot_id": snapshot_id}
        return Failure(state, self._code or cause_code, message, **details)
