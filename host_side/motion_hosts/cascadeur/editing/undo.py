"""Taking one edit back, by merging its reverse into the scene. The app's Undo is never used."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NoReturn

import numpy as np

from ..context import TabContext
from ..failures import Refusal
from ..recording.capture import Capture
from ..recording.journal import MOST_BYTES
from ..recording.records import LENGTH_ONLY, Record
from ..recording.subjects import subjects_by_key
from ..replies import Result
from .drafts import Rewrite
from .merging import CLIP_END, Change, Draft, Merge
from .policy import custom_tangents_refusal
from .replay import NetChanges
from .shared_poses import SharedPoses

_OVERLAPS_LISTED = 5
_SPARE_KEYS = 1000


def undo(context: TabContext, attempt: str, edit: str) -> Result:
    records = _records_of(context, attempt, edit)
    changes = _reverse_of(context, records, edit)
    counts = (records[-1].counts[1], records[0].counts[0]) if records else (0, 0)
    now = Draft.read(context.tab.scene, changes)
    poses = SharedPoses(context.tab)
    merge = Merge(now, changes, counts, merge_poses=poses.merged)
    # A clip that grew only to make room stays as long as later work needs it.
    keeps_length = CLIP_END in merge.overlaps and now.count >= counts[0]
    if keeps_length := keeps_length and records[0].about != LENGTH_ONLY:
        merge = Merge(now, changes, counts, [CLIP_END], poses.merged)
    if merge.overlaps:
        _refuse(edit, merge.overlaps.values())
    for key, frame in merge.without_tangents:
        raise custom_tangents_refusal(now.tracks[key], frame)
    draft = _without_spare_keys(context, now, merge.result)
    rewrite = Rewrite(now, draft if keeps_length else _without_spare_frames(context, now, draft))
    result = {"undone": edit, **rewrite.describe(context), "snapshot_id": None}
    if not rewrite.frames:
        return result | {"note": "The scene holds nothing of that edit, so nothing was changed."}

    def refuse_torn(frame: int) -> None:
        _refuse(edit, [f"the pose at frame {frame} builds on it, and the rig would come apart"])

    made = rewrite.commit(context, "Undo edit", "UNDO_FAILED", merge.mixed, refuse_torn)
    made.once_completed.append(poses.remember)
    if keeps_length and counts[0] > counts[1]:
        made.once_completed.append(lambda: context.tab.spare_frames.update([counts]))
    if merge.kept_keys:
        made.once_completed.append(lambda: _note_spare_keys(context, changes, merge))
        kept = [f"{now.tracks[key].name} at frame {frame}" for key, frame in merge.kept_keys]
        listed = ", ".join(kept[:_OVERLAPS_LISTED])
        result["note"] = f"{len(kept)} of its keys stay, as they hold later work: {listed}."
    return result | {"snapshot_id": made.snapshot_id}


def _records_of(context: TabContext, attempt: str, edit: str) -> list[Record]:
    """Those that changed something."""
    found = context.tab.journal.of_attempt(attempt) if context.tab.journal else []
    if not found or None in found:
        raise Refusal(
            "UNDO_EXPIRED",
            f"{context.tab.name} has no usable record of {edit}. If it imported objects, they "
            "stay until the artist deletes them or closes their tab. Otherwise the record is "
            f"damaged, could not be written, or lies over {MOST_BYTES >> 20} MB back; set the "
            "poses anew.",
        )
    return [record for record in found if record and record.after]


def _reverse_of(context: TabContext, records: list[Record], edit: str) -> list[Change]:
    keys = {each.key for record in records for each in record.before}
    net = NetChanges(subjects_by_key(context.tab.rigs, keys))
    for record in records:
        net.add(record)
    if net.left_out:
        _refuse(edit, ["objects that it changed have been deleted, or their tracks rearranged"])
    shown = {each.key: each for record in reversed(records) for each in record.in_betweens}
    left = {each.key: each for record in records for each in record.followers}
    return [
        Change(own, after, before, shown.get(own.key), left.get(own.key))
        for own, before, after in net.states()
    ]


def _note_spare_keys(context: TabContext, changes: list[Change], merge: Merge) -> None:
    """Remember each key that stayed, as it would be without the later work on it."""
    spare = context.tab.spare_keys
    for key, frame in merge.kept_keys:
        spare[key, frame] = []
        for subject, base, _, shown, _ in changes:
            if shown and key in subject.track_ids:
                mode = merge.result.tracks[key].section(frame).interpolation
                sections = {key: {frame: base.sections[key][frame]._replace(interpolation=mode)}}
                own = shown.within([(frame, frame)]).only(subject.columns_on(key))
                spare[key, frame].append(replace(own, sections=sections))
    for oldest in list(spare)[:-_SPARE_KEYS]:
        del spare[oldest]


def _without_spare_keys(context: TabContext, now: Draft, draft: Draft) -> Draft:
    """A key that stayed for later work goes with the last of that work."""
    subjects = {subject.layout: subject for subject in draft.values}
    changed = Rewrite(now, draft).tracks if context.tab.spare_keys else {}
    for (key, frame), captures in context.tab.spare_keys.items():
        if frame in changed.get(key, ()) and all(each.layout in subjects for each in captures):
            changes = [Change(subjects[each.layout], each, _unkeyed(each)) for each in captures]
            if not (merge := Merge(draft, changes, (0, 0))).overlaps:
                draft = merge.result
    return draft


def _without_spare_frames(context: TabContext, now: Draft, draft: Draft) -> Draft:
    """Likewise the frames that stayed."""
    spare = context.tab.spare_frames
    if spare and (changed := set().union(*Rewrite(now, draft).frames.values())):
        while (count := spare.get(draft.count)) and max(changed) >= count:
            if (merge := Merge(draft, [], (draft.count, count))).overlaps:
                break
            draft = merge.result
    return draft


def _unkeyed(keyed: Capture) -> Capture:
    return replace(keyed, values=np.full_like(keyed.values, np.nan), sections={})


def _refuse(edit: str, overlaps: Iterable[str]) -> NoReturn:
    found = list(overlaps)
    listed = found[:_OVERLAPS_LISTED]
    more = f"; and {len(found) - len(listed)} more" if len(found) > len(listed) else ""
    raise Refusal(
        "UNDO_CONFLICT",
        f"Later work overlaps {edit}: {'; '.join(listed)}{more}. Undo that work first, or set "
        "what you want with a new edit.",
        overlaps=listed,
        overlap_count=len(found),
    )
