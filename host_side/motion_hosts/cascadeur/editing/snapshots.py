"""Snapshots. A restore is one more verified edit, which writes back what our later edits changed.

It never walks the Undo history, so it cannot take back a step of the artist's.
"""

from collections.abc import Callable
from itertools import chain
from typing import Any

import numpy as np

from ..context import TabContext
from ..failures import Mismatch, Refusal
from ..frames import frame_count
from ..native import peek
from ..recording.capture import (
    NOTICEABLE,
    Capture,
    beyond_tolerance,
    capture,
    difference,
    shared_frames,
)
from ..recording.layouts import find_subjects
from ..recording.records import Record, is_joint_tree
from ..recording.recovery import Gate
from ..recording.spans import frames_in
from ..recording.subjects import Subject
from ..replies import Result
from ..tracks import same_section
from .gate import lift_gate
from .journaling import add_record, records_since
from .key_plans import apply_captures
from .policy import custom_tangents_refusal
from .replay import SubjectHistory, replay
from .transaction import Edit


def save_snapshot(context: TabContext, subjects: list[Subject], about: Result) -> Result:
    """The subjects' keys, sections and baked frames over the whole clip."""
    scene = context.tab.scene
    count = frame_count(scene)

    def whole_clip(with_output: bool) -> list[Capture]:
        found = []
        for subject in subjects:
            tracks = subject.read_tracks(scene)
            keys = [f for own in tracks.values() for f in own.starts] if with_output else []
            found.append(capture(scene, subject, [(0, count - 1)], set(keys), tracks))
        return found

    # Keys are never stale. A joint tree's world values can be, since they follow from other frames.
    saved = peek(scene, lambda: whole_clip(True)) if is_joint_tree(about) else whole_clip(False)
    if (snapshot_id := add_record(context, Record(about, saved))) is None:
        home = context.home
        raise Refusal("FILESYSTEM_ERROR", f"Cannot write in {home}. Free some space there.")
    for subject, found in zip(subjects, saved, strict=True):  # A restore builds on this state.
        context.tab.watch.take(subject, found, subject.read_tracks(scene), count)
        context.viewer.tracks.update(subject.track_ids)
    storage = "Kept on disk until the tab closes."
    return {**about, "snapshot_id": snapshot_id, "frame_count": count, "storage": storage}


def restore_snapshot(context: TabContext, snapshot_id: str) -> Result:
    scene = context.tab.scene
    first, later = records_since(context, snapshot_id)
    histories = {
        subject.key: SubjectHistory(subject, before, first)
        for subject, before in zip(
            find_subjects(context.tab.rigs, first.before), first.before, strict=True
        )
    }
    undone = replay(histories, chain([first], later))
    is_tree = is_joint_tree(first.about)
    frames: set[int] = set()
    targets = []
    for history in histories.values():
        now = capture(scene, history.subject, history.expected.spans)
        history.check_for_foreign_change(now)
        targets.append((history.subject, goal := history.goal()))
        frames |= (changed := _changed_frames(history.subject, now, goal))
        if changed and history.foreign_change:
            raise Refusal(
                "EXTERNAL_EDIT_DETECTED",
                f"Since that snapshot, {history.foreign_change} was changed in Cascadeur, and "
                "restoring would lose that work. undo_edit takes single edits back and keeps it.",
            )
    about = first.about | ({"joint_count": len(histories)} if is_tree else {})
    result = _restore(context, targets, frames, about)
    if is_tree:
        result["spaces_verified"] = ["local", "global"]
    return result | {"snapshot_id": snapshot_id, "transactions_undone": undone}


def restore_behind_gate(context: TabContext, gate: Gate) -> Result:
    """From the recovery record, which outlasts the journal."""
    targets = list(zip(find_subjects(context.tab.rigs, gate.before), gate.before, strict=True))
    frames = frames_in(span for earlier in gate.before for span in earlier.spans)
    result = _restore(context, targets, frames, gate.about, gate.count, lambda: lift_gate(context))
    return result | {"snapshot_id": gate.snapshot_id, "transactions_undone": 1}


def _restore(
    context: TabContext,
    targets: list[tuple[Subject, Capture]],
    frames: set[int],
    about: Result,
    count: int | None = None,
    finish: Callable[[], object] = lambda: None,
) -> Result:
    """To repair a scene, pass the clip's earlier frame `count`."""
    subjects = [subject for subject, _ in targets]
    is_repair = count is not None
    edit = Edit(
        context,
        "Restore snapshot",
        subjects,
        frames,
        code="RESTORE_FAILED",
        about=about,
        resizes=True,
    )
    if not is_repair and any(goal.frames.max(initial=0) >= edit.frame_count for _, goal in targets):
        raise Refusal("SNAPSHOT_STRUCTURE_CHANGED", "The clip has been shortened. Extend it first.")
    edit.once_completed.append(finish)
    if frames:
        _require_restorable(edit, [goal for _, goal in targets])
        reached = [(subject, goal.within(edit.spans)) for subject, goal in targets]

        def apply(model: Any, updater: Any) -> None:
            apply_captures(edit, model, updater, reached, count or edit.frame_count)

        def verify() -> None:
            for (subject, goal), after in zip(reached, edit.after, strict=True):
                if where := difference(subject, goal, after):
                    raise Mismatch(
                        "SNAPSHOT_STATE_MISMATCH", f"Cascadeur did not bring back {where}."
                    )

        edit.commit(apply, verify)
    covered = frames_in(span for _, goal in targets for span in goal.spans)
    undo_id = edit.snapshot_id or save_snapshot(context, subjects, about)["snapshot_id"]
    return {
        **about,
        "scene_name": context.tab.name,
        "restored": True,
        "recovery_snapshot_id": undo_id,
        "native_undo_actions": 0,
        "frames_verified": sum(frame < edit.frame_count for frame in covered),
    }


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
            for frame, section in sections.items():
                is_there = track.is_key(frame) and track.section(frame).has_custom_tangents
                if section.has_custom_tangents and not is_there:
                    raise custom_tangents_refusal(track, frame)
