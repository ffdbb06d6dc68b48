"""Snapshots. A restore is one more verified edit, which writes back what our later edits changed.

It never walks the Undo history, so it cannot take back a step of the artist's.
"""

from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np

from ..faults import Refusal
from ..frames import frame_count
from ..registry import Call, Result
from ..tracks import Section, same_section
from .capture import Capture, Values, beyond_tolerance, capture, difference, shared_frames
from .gate import Gate, lift_gate
from .journal import Record, add_record, records_since
from .policy import refuse_custom_tangents
from .spans import Spans, frames_in, spans_of
from .subjects import Subject, find_subjects, structure_changed
from .transaction import Edit
from .writing import NOTICEABLE, rewrite


class _Collage:
    """Captures of one subject, laid over or under one another."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._covered: set[int] = set()
        self._rows: dict[int, Values] = {}
        self._sections: dict[str, dict[int, Section]] = {key: {} for key in subject.track_ids}

    @property
    def spans(self) -> Spans:
        return spans_of(self._covered)

    def lay_over(self, new: Capture) -> None:
        hidden = frames_in(new.spans)
        tables: list[dict[int, Any]] = [self._rows, *self._sections.values()]
        for table in tables:
            for frame in table.keys() & hidden:
                del table[frame]
        self._covered -= hidden
        self.lay_under(new)

    def lay_under(self, new: Capture) -> None:
        for frame, row in zip(new.frames.tolist(), new.values, strict=True):
            if frame not in self._covered:
                self._rows[frame] = row.copy()
        for key, own in new.sections.items():
            self._sections[key].update((f, s) for f, s in own.items() if f not in self._covered)
        self._covered |= frames_in(new.spans)

    def part(self, spans: Spans) -> Capture:
        subject, shown = self._subject, frames_in(spans) & self._covered
        frames = np.array(sorted(self._rows.keys() & shown), np.intp)
        rows = [self._rows[frame] for frame in frames.tolist()]
        values = np.array(rows, np.float32).reshape(len(frames), subject.width)
        sections = {k: {f: own[f] for f in own.keys() & shown} for k, own in self._sections.items()}
        return Capture(subject.key, subject.layout, spans_of(shown), frames, values, sections)


class _Strand:
    """One subject through the journal: the state to go back to, and the one that we last left."""

    def __init__(self, subject: Subject, saved: Capture | None) -> None:
        self.subject, self.saved = subject, saved
        self.target, self.expected = _Collage(subject), _Collage(subject)
        self.foreign_change: str | None = None
        if saved:
            self.expected.lay_over(saved)

    def follow(self, before: Capture, after: Capture) -> None:
        if before.layout != self.subject.layout:
            raise structure_changed()
        self.notice(before)
        self.target.lay_under(before)
        self.expected.lay_over(after)

    def notice(self, found: Capture) -> None:
        if self.foreign_change is None:
            self.foreign_change = difference(self.subject, self.expected.part(found.spans), found)

    def goal(self) -> Capture:
        if self.saved:
            # Edits hold in-betweens as well, so they go on top unless another hand was at work.
            (self.target.lay_over if self.foreign_change else self.target.lay_under)(self.saved)
        return self.target.part(self.target.spans)


def save_snapshot(call: Call, subjects: list[Subject], about: Result) -> Result:
    """The subjects' keys, sections and baked frames over the whole clip."""
    scene = call.tab.scene
    count = frame_count(scene)
    saved = [capture(scene, s, [(0, count - 1)], in_betweens=False) for s in subjects]
    if (snapshot_id := add_record(call, Record(about, saved, []))) is None:
        home = call.host.mailbox.home
        raise Refusal("FILESYSTEM_ERROR", f"Cannot write in {home}. Free some space there.")
    storage = "Kept on disk until the tab closes."
    return {**about, "snapshot_id": snapshot_id, "frame_count": count, "storage": storage}


def restore_snapshot(call: Call, snapshot_id: str) -> Result:
    scene = call.tab.scene
    first, later = records_since(call, snapshot_id)
    strands = {
        subject.key: _Strand(subject, None if first.after else before)
        for subject, before in zip(find_subjects(call.tab, first.before), first.before, strict=True)
    }
    undone = _follow(strands, chain([first], later))
    is_joint_tree = "root" in first.about
    frames: set[int] = set()
    targets = []
    for strand in strands.values():
        now = capture(scene, strand.subject, strand.expected.spans, in_betweens=False)
        strand.notice(now)
        targets.append((strand.subject, goal := strand.goal()))
        frames |= (changed := _changed_frames(strand.subject, now, goal))
        # A joint snapshot has always been restored over whatever came after it.
        if changed and strand.foreign_change and not is_joint_tree:
            raise Refusal(
                "EXTERNAL_EDIT_DETECTED",
                f"Since that snapshot, {strand.foreign_change} was changed in Cascadeur, and "
                "restoring would lose that work. Have the artist undo it, or set the poses anew.",
            )
    expected = [strand.expected for strand in strands.values()]
    about = first.about | ({"joint_count": len(strands)} if is_joint_tree else {})
    result = _restore(call, targets, frames, about, expected)
    return result | {"snapshot_id": snapshot_id, "transactions_undone": undone}


def restore_behind_gate(call: Call, gate: Gate) -> Result:
    """From the recovery record, which outlasts the journal."""
    targets = list(zip(find_subjects(call.tab, gate.before), gate.before, strict=True))
    frames = frames_in(span for earlier in gate.before for span in earlier.spans)
    result = _restore(call, targets, frames, gate.about, count=gate.count)
    lift_gate(call)
    return result | {"snapshot_id": gate.snapshot_id, "transactions_undone": 1}


def _follow(strands: dict[str, _Strand], records: Iterable[Record]) -> int:
    followed = 0
    for record in records:
        pairs = zip(record.before, record.after, strict=False)
        ours = [(before, after) for before, after in pairs if before.key in strands]
        followed += bool(ours)
        for before, after in ours:
            strands[before.key].follow(before, after)
    return followed


def _restore(
    call: Call,
    targets: list[tuple[Subject, Capture]],
    frames: set[int],
    about: Result,
    expected: list[_Collage] | None = None,
    count: int | None = None,
) -> Result:
    subjects = [subject for subject, _ in targets]
    is_repair = count is not None
    edit = Edit(
        call, "Restore snapshot", subjects, frames, code="RESTORE_FAILED", about=about, resizes=True
    )
    if not is_repair and any(goal.frames.max(initial=0) >= edit.count for _, goal in targets):
        raise Refusal("SNAPSHOT_STRUCTURE_CHANGED", "The clip has been shortened. Extend it first.")
    for (subject, goal), before, left in zip(targets, edit.before, expected or (), strict=False):
        _forget_reshaped(subject, goal, before, left.part(before.spans))
    if frames:
        _require_restorable(edit, [goal for _, goal in targets])
        reached = [(subject, goal.within(edit.spans)) for subject, goal in targets]

        def apply(model: Any, updater: Any) -> None:
            rewrite(edit.scene, model, updater, reached, count or edit.count, is_repair)

        def verify() -> None:
            for (subject, goal), after in zip(reached, edit.after, strict=True):
                if where := difference(subject, goal, after):
                    raise Refusal(
                        "SNAPSHOT_STATE_MISMATCH", f"Cascadeur did not bring back {where}."
                    )

        edit.commit(apply, verify)
    covered = frames_in(span for _, goal in targets for span in goal.spans)
    return {
        **about,
        "scene_name": call.tab.name,
        "restored": True,
        "recovery_snapshot_id": edit.snapshot_id
        or save_snapshot(call, subjects, about)["snapshot_id"],
        "native_undo_actions": 0,
        "frames_verified": sum(frame < edit.count for frame in covered),
    }


def _forget_reshaped(subject: Subject, goal: Capture, found: Capture, left: Capture) -> None:
    """An artist's key beyond our reach can reshape in-betweens within it. Those are theirs."""
    if subject.character:
        frames = np.intersect1d(np.intersect1d(found.frames, left.frames), goal.frames)
        reshaped = beyond_tolerance(subject, found.at(frames), left.at(frames), NOTICEABLE)
        between = np.isin(frames, [f for own in goal.sections.values() for f in own], invert=True)
        goal.values[goal.frames.searchsorted(frames[reshaped.any(axis=1) & between])] = np.nan


def _changed_frames(subject: Subject, now: Capture, goal: Capture) -> set[int]:
    frames = np.array(shared_frames(now, goal), np.intp)
    cells = beyond_tolerance(subject, now.at(frames), goal.at(frames), NOTICEABLE)
    changed = set(frames[cells.any(axis=1)].tolist())
    for key, wanted in goal.sections.items():
        actual = now.sections[key]
        changed |= wanted.keys() ^ actual.keys()
        changed |= {
            f for f in wanted.keys() & actual.keys() if not same_section(wanted[f], actual[f])
        }
    return changed


def _require_restorable(edit: Edit, goals: list[Capture]) -> None:
    for goal in goals:
        for key, sections in goal.sections.items():
            track = edit.tracks[key]
            track.require_unlocked()
            for frame in sections.keys() - track.native_sections.keys():
                refuse_custom_tangents(track, frame, sections[frame])
