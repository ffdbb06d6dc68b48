"""One verified edit made of many writes, each of which sees those before it.

    def operation(edit, ...):
        clip = edit.clip
        rows = yield from clip.read(frames)
        yield from edit.write(clip, Change(plan, frames, clip.with_points(rows, points)))
        return {...}                            # a few figures for the reply

Writes go to the app at once, inside a transaction that stays open, so that later reads get the
app's own in-betweens. What a write can reach is captured just before it. Only work on many hundreds
of frames is split over several transactions, between which the app has its turns.
"""

from collections.abc import Collection, Generator, Iterable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from ..bounds import Bounds, fit_bounds, write_bounds
from ..context import EditPhase, TabContext
from ..editing.key_plans import declare_differences, declare_plan
from ..editing.policy import ai_refusal, custom_tangents_refusal
from ..editing.second_look import commands_in
from ..editing.transaction import Edit
from ..editing.writing import resize
from ..failures import Failure, Mismatch, Refusal
from ..frames import frame_count
from ..motion.rotations import Array
from ..native import interpolate, modify
from ..recording.capture import Capture, Values, beyond_tolerance, capture, first_marked
from ..recording.spans import Spans, frames_in, joined, spans_of
from ..recording.subjects import Subject
from ..rig.connections import connection_gaps
from ..tab import Grip
from ..tracks import AI, FIXED, STEP, Track
from .changes import Change, Plan
from .clip import Clip
from .interruptions import as_left, interrupted, require_uninterrupted, with_later_work
from .storing import Storing
from .turns import OPEN_TRANSACTION, WINDOW, Work, windows

T = TypeVar("T")

LAST_FRAME = 20_000

_FRAMES_PER_TURN = 300
_FRAMES_PER_TRANSACTION = 1000
_FRAMES_AS_ONE_STEP = 10_000
"""Each transaction is an Undo step of the artist's, so the first gets more, on a short clip."""
_FRAMES_PER_WRITE = 15
"""What a write takes besides its frames."""
_LONG_WRITE = 500
_SAMPLES = 16
"""Of the written frames, so many are checked for rigid bodies that have come apart."""
_MOST_WINDOWS = 24
"""Of one write. The app gives a track's sections only whole, and each window needs them anew."""
_FRAMES_NOTED = 400
_GAP_LIMIT = 0.1
_IN_BETWEENS_KEPT = 300
"""On an edit's further new keys, any later work overlaps it."""


class ClipEdit(Edit):
    """`clip` is the character's, which is the first subject."""

    def __init__(
        self,
        context: TabContext,
        label: str,
        subjects: list[Subject],
        keyed: Collection[str] | None = None,
    ) -> None:
        about = {"character_id": subjects[0].key}
        super().__init__(context, label, subjects, [], keyed=keyed, about=about, resizes=True)
        self.clips = {s.key: Clip(self.scene, s, self.tracks, self._idle_in(s)) for s in subjects}
        self.clip = self.clips[subjects[0].key]
        self.before = self._capture(self.tracks)
        self.trimmed: tuple[int, int] | None = None
        """After a trim or an import: the last frame, and the character's last key then."""
        self.posed: set[int] = set()
        """The frames that this edit has posed so far."""
        self.last_foreseen = 0
        """If the clip has to grow, it grows to this frame at once, as each time costs all of it."""
        self.grips: dict[str, Grip] = {}
        """By id, the props that the character holds."""
        self.reshaped: Spans = []
        """For each write of the character, the frames whose poses it can have changed."""
        self._gap_limit, is_short = _GAP_LIMIT, self.frame_count <= _LONG_WRITE
        self._budget = _FRAMES_AS_ONE_STEP if is_short else _FRAMES_PER_TRANSACTION
        self._editors: tuple[Any, Any] = (None, None)
        self._left: list[Clip] = []
        """Once the artist has taken a step between our turns: the clips as of our last commit."""
        self._has_paused = False
        self._in_betweens: dict[Subject, dict[int, Values]] = {}

    def run(self, work: Work[T]) -> Generator[None, None, T]:
        """Do the work, verify it and record it, or else roll it back."""
        self.context.look_again = self._look_again
        try:
            result = yield from self._in_turns(self._finished(work))
            yield from self._in_turns(self._checked())
        except Exception as cause:
            if self.context.edit_phase is EditPhase.PREPARING:
                raise
            if not self.context.tabs.is_open(self.context.tab):
                self.context.look_again = tuple
                raise
            raise self._roll_back(cause) from cause
        self._record_verified()
        if len(self.frames) > _LONG_WRITE:  # AutoPosing shows on a few, and those are read again.
            self.frames = {*_sample(sorted(self.frames)), self.scene.get_current_frame()}
        self.once_completed.append(self._fit_bounds)
        return result

    def write(self, clip: Clip, change: Change) -> Work[None]:
        """Set sections and values, growing the clip as needed, and see that they have held."""
        plan = _only_changes(clip, change.plan)
        if not (frames := sorted(set(change.frames.tolist()).union(*plan.values()))):
            return
        if frames[-1] >= clip.count:
            require_within_limit(frames[-1])
        self.frames.update(frames)
        self._protect_ai_intervals(clip, frames[0], frames[-1])
        declare_plan(self, plan)
        yield from self._cover(self._reach_of(clip, plan, frames), frames)
        if not change.is_declared:
            declare_differences(self, clip.subject, clip.as_capture(change.frames, change.rows))
        if len(frames) > _LONG_WRITE:
            self._budget = _FRAMES_PER_TRANSACTION
            self.guard.require_seen()
        yield OPEN_TRANSACTION
        self.context.edit_phase = EditPhase.BEGUN
        if frames[-1] >= clip.count:
            self._resize(max(frames[-1], min(self.last_foreseen, LAST_FRAME)) + 1)
        self._note_in_betweens(clip, plan, frames)
        storing = Storing(self, clip, change._replace(plan=plan))
        for window in windows(len(frames), max(WINDOW, len(frames) // _MOST_WINDOWS)):
            yield OPEN_TRANSACTION
            first, last = frames[window.start], frames[window.stop - 1]
            if self._left:
                require_uninterrupted(clip, first, last)
            storing.store(*self._editors, first, last)
            yield 3 * (window.stop - window.start)
        yield OPEN_TRANSACTION
        interpolate(self._editors[1])
        self._accept_forced_steps(clip, plan)
        for other in self.clips.values():
            other.tracks |= {key: clip.tracks[key] for key in other.tracks.keys() & plan}
        yield _FRAMES_PER_WRITE

    def shorten(self, count: int) -> Work[None]:
        """Drop the frames from `count` on, as far as no track has a key there."""
        yield from self._cover([(self.frame_count - 1,) * 2], [])
        yield OPEN_TRANSACTION
        self.context.edit_phase = EditPhase.BEGUN
        self._resize(count)

    def _accept_forced_steps(self, clip: Clip, plan: Plan) -> None:
        """A key with no interval has STEP whatever was planned, and may get an interval later."""
        for key, sections in plan.items():
            for frame, section in sections.items():
                if section and not clip.tracks[key].has_interval(frame):
                    self.intent.sections[key][frame] = section._replace(interpolation=STEP)

    def _protect_ai_intervals(self, clip: Clip, first: int, last: int) -> None:
        count = clip.count
        for key, track in clip.tracks.items():
            low, high = track.reach(first, count)[0], track.reach(last, count)[1]
            for start in track.starts_within(low, max(high - 1, last)):
                if track.section(start).interpolation == AI:
                    self.protected.setdefault(key, ai_refusal(track, start))

    def _note_in_betweens(self, clip: Clip, plan: Plan, written: list[int]) -> None:
        shown = self._in_betweens.setdefault(clip.subject, {})
        new = {key: own.keys() - clip.tracks[key].starts for key, own in plan.items()}
        is_short = len(written) <= _IN_BETWEENS_KEPT
        posed = self._partly_keyed(clip.subject, clip.tracks, written if is_short else ())
        frames = np.array(sorted(posed.union(*new.values())), np.intp)
        if len(frames) + len(shown) > _IN_BETWEENS_KEPT:
            return
        cells = np.tile(clip.subject.is_point, (len(frames), 1))
        for key, own in new.items():
            cells |= np.outer(np.isin(frames, list(own)), clip.subject.columns_on(key))
        for frame, row in zip(frames.tolist(), clip.now(frames, cells), strict=True):
            shown[frame] = np.where(np.isnan(earlier := shown.get(frame, row)), row, earlier)

    def _shown_before_keys(self) -> list[Capture]:
        found = []
        for subject, rows in self._in_betweens.items():
            if frames := sorted(rows):
                values = np.array([rows[frame] for frame in frames])
                shown = self.clips[subject.key].as_capture(np.array(frames), values)
                found.append(replace(shown, spans=spans_of(frames)))
        return found

    def _followers(self) -> list[Capture]:
        """None, as it keys whatever it moves."""
        return []

    def _resize(self, count: int) -> None:
        model, updater = self._editors
        resize(self.scene, model, updater, next(iter(self.clip.subject.track_ids.values())), count)
        if (stored := frame_count(self.scene)) < count:
            raise Mismatch("FRAME_OUT_OF_RANGE", f"Cascadeur kept the clip at {stored} frames.")
        interpolate(updater)

    def _in_turns(self, work: Work[T]) -> Generator[None, None, T]:
        result: list[T] = []

        def advance(is_open: bool) -> bool:
            """Gives whether it has stopped for want of a transaction."""
            spent = 0
            try:
                while spent < (self._budget if is_open else _FRAMES_PER_TURN):
                    if (done := next(work)) == OPEN_TRANSACTION and not is_open:
                        return True
                    spent += max(done, 0)
            except StopIteration as end:
                result.append(end.value)
            return False

        def inside(model: Any, updater: Any) -> None:
            self._editors = model, updater
            advance(is_open=True)
            self._budget = _FRAMES_PER_TRANSACTION
            self.guard.require_seen()

        while True:
            if advance(is_open=False):
                modify(self.scene, self.label, inside)
                self._steps_made += 1
                self._left = [as_left(clip) for clip in self.clips.values() if self._left]
            if result:
                return result[0]
            yield from self._next_turn()

    def _next_turn(self) -> Generator[None, None, None]:
        self._has_paused = True
        with commands_in(self.scene) as commands:
            yield from self.context.tabs.next_turn(self.context.tab)
        if commands and not self._left:
            self._left = list(map(as_left, self.clips.values()))

    def _roll_back(self, cause: Exception, *, is_autoposed: bool = False) -> Failure:
        for index, left in enumerate(self._left):
            self._steps_made = 0  # Undo would come to the artist's steps too.
            self.before[index], where = with_later_work(left, self.before[index])
            cause = interrupted(where) if where else cause
        return super()._roll_back(cause, is_autoposed=is_autoposed)

    def _finished(self, work: Work[T]) -> Work[T]:
        result = yield from work
        if self.context.edit_phase is EditPhase.BEGUN:
            yield OPEN_TRANSACTION
            self._require_protected_unmoved()
            self._observe_refresh(spans_of(sorted(frames_in(self.reshaped))[:_FRAMES_NOTED]))
        return result

    def _reach_of(self, clip: Clip, plan: Plan, frames: list[int]) -> Spans:
        """The frames written, the keys near them, and intervals that are baked or cease to be."""
        first, last = frames[0], frames[-1]
        reached, count = [(first, last)], clip.count
        for key, track in clip.tracks.items():
            low, high = track.reach(first, count)[0], track.reach(last, count)[1]
            reached += ((start, start) for start in track.starts_within(low, high))
            is_curve = key in plan or track.starts_within(first, last)
            if clip is self.clip:
                self.reshaped.append((low, high) if is_curve else (first, last))
            if plan.get(key) and track.section_over(first).interpolation == FIXED:
                reached.append((track.start_of(first), first))
            if plan.get(key) and track.section_over(last).interpolation == FIXED:
                reached.append((last, min(track.starts_within(last + 1, high), default=high)))
        return joined(reached)

    def _cover(self, spans: Spans, written: list[int]) -> Work[None]:
        """Capture those frames that no earlier write could reach, and so are as they were."""
        new = sorted(frames_in(spans) - frames_in(self.spans))
        parts = yield from self._captured(new, self.tracks, self.frame_count)
        for part in zip(*parts, strict=True):
            self.guard.note_before(list(part), self.frame_count)
            for clip, found in zip(self.clips.values(), part, strict=True):
                clip.note(found.frames, found.values)
            yield len(part[0].frames) // 4
        if self.context.edit_phase is EditPhase.PREPARING:
            yield OPEN_TRANSACTION
            stored = {min(frame, self.frame_count - 1) for frame in _sample(written)}
            self._gap_limit += self._widest_gap(stored)
        self.spans = joined([*self.spans, *spans])
        self.before = [_merged([old, *own]) for old, own in zip(self.before, parts, strict=True)]

    def _captured(
        self, frames: list[int], tracks: dict[str, Track], count: int
    ) -> Work[list[list[Capture]]]:
        """For each subject, in parts, with values on the first `count` frames."""
        parts: list[list[Capture]] = [[] for _ in self.subjects]
        for window in windows(len(frames)):
            spans = spans_of(frames[window])
            for clip, own in zip(self.clips.values(), parts, strict=True):
                given = self._just_read(clip, np.array(frames[window]))
                idle = self._idle_in(clip.subject)
                found = capture(
                    self.scene, clip.subject, spans, tracks=tracks, idle=idle, given=given
                )
                rows = found.frames < count
                own.append(replace(found, frames=found.frames[rows], values=found.values[rows]))
                yield int(rows.sum())
        return parts

    def _just_read(self, clip: Clip, frames: Array) -> Capture | None:
        """What is known of those frames, while neither the edit nor the artist can have acted."""
        if self._has_paused or self.context.edit_phase is not EditPhase.PREPARING:
            return None
        return clip.as_capture(frames, clip.recall(frames))

    def _read_all_back(self) -> Work[None]:
        tracks = self.tracks_after = self._tracks_now()
        frames = sorted(frames_in(self.spans))
        empty = [
            capture(self.scene, own, [], tracks=tracks, idle=self._idle_in(own))
            for own in self.subjects
        ]
        parts = yield from self._captured(frames, tracks, frame_count(self.scene))
        if len(frames) > _LONG_WRITE and not self._left:
            for part in zip(*parts, strict=True):
                self.guard.note_own(list(part), tracks)
                yield len(part[0].frames)
        self.after = [_merged([one, *own]) for one, own in zip(empty, parts, strict=True)]

    def _checked(self) -> Work[None]:
        yield from self._read_all_back()
        yield (share := len(self.frames) // 8)
        if self._left:  # The artist may have changed a key since the readback began.
            self.tracks_after = self._tracks_now()
        self._compare()
        yield share
        self._verify()
        self.guard.note_after(self.after, self.tracks_after)
        yield share

    def _verify(self) -> None:
        for clip, after in zip(self.clips.values(), self.after, strict=True):
            written = np.isin(after.frames, list(self.intent.values))[:, None]
            moved = beyond_tolerance(clip.subject, clip.recall(after.frames), after.values)
            if where := first_marked(clip.subject, after.frames, moved & written):
                raise Mismatch("READBACK_MISMATCH", f"Cascadeur did not keep {where}.")
        stored = _sample(sorted(frame for frame in self.frames if frame < self.clip.count))
        if (gap := self._widest_gap(stored)) > self._gap_limit:
            raise Mismatch("RIG_CONNECTION_ERROR", f"The rig's bodies came {gap:.2f} cm apart.")

    def _widest_gap(self, frames: Iterable[int]) -> float:
        gaps = connection_gaps(self.clip.character, frames)
        return max((float(gap["max_connection_anchor_error"]) for gap in gaps), default=0.0)

    def _fit_bounds(self) -> None:
        if self.trimmed:
            last, last_key = self.trimmed
            last = last if last_key == self.clip.last_key else self.clip.last_key
            write_bounds(self.context.tab.view, Bounds(0, last, 0, last))
        elif self.clip.count != self.frame_count:
            fit_bounds(self.context.tab.view, self.frame_count, self.clip.count)


def require_within_limit(frame: int) -> None:
    if frame > LAST_FRAME:
        message = f"That would reach frame {frame}, and a clip may end at {LAST_FRAME}."
        raise Refusal("FRAME_OUT_OF_RANGE", message)


def _only_changes(clip: Clip, plan: Plan) -> Plan:
    """Without the tracks that stay as they are. Refuses to move or drop hand-set tangents."""
    changes = {}
    for key, sections in plan.items():
        track = clip.tracks[key]
        if changed := [frame for frame, own in sections.items() if not track.holds(frame, own)]:
            changes[key] = sections
        for frame in changed:
            old, new = track.section(frame) if track.is_key(frame) else None, sections[frame]
            if bool(old and old.has_custom_tangents) != bool(new and new.has_custom_tangents):
                raise custom_tangents_refusal(track, frame)
    return changes


def _sample(frames: list[int]) -> list[int]:
    return frames[:: len(frames) // _SAMPLES + 1]


def _merged(parts: list[Capture]) -> Capture:
    """Of one subject, over frames that do not overlap."""
    frames = np.concatenate([part.frames for part in parts])
    order = frames.argsort()
    return replace(
        parts[0],
        spans=joined(span for part in parts for span in part.spans),
        frames=frames[order],
        values=np.concatenate([part.values for part in parts])[order],
        sections={
            key: dict(sorted(item for part in parts for item in part.sections[key].items()))
            for key in parts[0].sections
        },
    )
