"""Bringing back the edits that a crash took, by merging their journal into the reopened scene.

The artist's own unsaved work is lost too, so an edit may have started from values that the file
never had. Only the file as it was opened tells those from work done since, which must stay. Where
that was not seen, whatever differs from an edit's starting state counts as newer.
"""

import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import csc

from ..checksums import sha256_if_readable
from ..context import TabContext
from ..failures import Refusal
from ..frames import frame_count
from ..recording.capture import capture
from ..recording.journal import Save
from ..recording.lost_journals import LostJournal, lost_journals
from ..recording.subjects import Subject, subjects_by_key
from ..replies import Result
from ..rig.character import Rigs
from ..tabs import AsOpened, Tabs
from .drafts import Rewrite
from .merging import Change, Draft, Merge, Place
from .replay import NetChanges

_LISTED = 5


class Lost(NamedTuple):
    journal: LostJournal
    save: Save
    """The one whose later edits are missing."""

    def describe(self) -> Result:
        written = time.gmtime(self.journal.written_at)
        return {
            "snapshot_id": self.journal.id,
            "scene_name": self.journal.name,
            "path": self.save.path or None,
            "edits": self.journal.edit_count(self.save),
            "last_edit_at": time.strftime("%Y-%m-%dT%H:%M:%SZ", written),
        }


class _Replayed:
    """What a lost journal's edits come to in a scene."""

    def __init__(self, rigs: Rigs, lost: Lost) -> None:
        subjects: dict[str, Subject] = {}
        asked: set[str] = set()
        counts: list[int] = []
        self.net, self.is_whole = NetChanges(subjects), True
        for record in lost.journal.edits(lost.save):
            if record is None:
                self.is_whole = False
                continue
            if new := {each.key for each in record.before} - asked:
                subjects |= subjects_by_key(rigs, new)
                asked |= new
            self.net.add(record)
            counts += record.counts
        self.counts = (counts[0], counts[-1]) if counts else (0, 0)


@dataclass
class _Plan:
    rewrite: Rewrite
    mixed: dict[Subject, set[int]]
    left_out: list[str]
    """What cannot be brought back, and why."""
    has_all_objects: bool
    """If not, the journals are still of use once the rest are there."""

    def describe_left_out(self) -> Result:
        return {"left_out": self.left_out[:_LISTED], "left_out_count": len(self.left_out)}


def note_reopened(tabs: Tabs, home: Path, scene: Any) -> None:
    """For the app's event: read what lost work would change, before anyone can work on it."""
    views = csc.app.get_application().get_scene_manager().scenes()
    paths = [(view.domain_scene(), view.get_path_name()) for view in views]
    others = [each for each, _ in paths if each != scene]
    tabs.as_opened = [each for each in tabs.as_opened if each.scene in others]
    path = next((path for each, path in paths if each == scene), "")
    if not path or not (journals := lost_journals(home)[0]):
        return
    files = {path: sha256_if_readable(path)}
    opened, rigs = AsOpened(scene, files, frame_count(scene), {}), Rigs(scene)
    for lost in _behind(journals, files):
        if lost.save.sha256 == files[path]:
            for subject, _, after in _Replayed(rigs, lost).net.states():
                opened.captures[lost.journal.id, subject.layout] = capture(
                    scene, subject, after.spans
                )
    tabs.as_opened.append(opened)


def offer(context: TabContext) -> Result:
    """The fields of get_recovery_status that tell of crashes."""
    journals, unreadable = lost_journals(context.home)
    journals = _not_recovered(context, journals)
    own = _lost_from(context, journals)
    taken = [lost.journal for lost in own]
    others = (Lost(each, each.last_save).describe() for each in journals if each not in taken)
    result: Result = {"lost_work": None}
    if elsewhere := [each for each in others if each["edits"]][:_LISTED]:
        result["lost_elsewhere"] = elsewhere
    if unreadable:
        result["unreadable_journals"] = [folder.as_posix() for folder in unreadable[:_LISTED]]
    if own and ((plan := _plan(context, own)).rewrite.frames or plan.left_out):
        described = [lost.describe() for lost in own]
        arguments = {"snapshot_id": own[0].journal.id, "scene_id": context.tab.scene_id}
        call = {"tool": "restore_pose_snapshot", "arguments": arguments}
        result["lost_work"] = described[0] | {
            "edits": sum(each["edits"] for each in described),
            "call": call if plan.rewrite.frames else None,
            **plan.describe_left_out(),
        }
    return result


def has_lost_work(context: TabContext) -> bool:
    return bool(_lost_from(context, _not_recovered(context, lost_journals(context.home)[0])))


def recover(context: TabContext, snapshot_id: str) -> Result | None:
    """None if the id is not that of a lost journal."""
    journals = lost_journals(context.home)[0]
    if (named := next((each for each in journals if each.id == snapshot_id), None)) is None:
        return None
    own = _lost_from(context, _not_recovered(context, journals))
    if not own or own[0].journal is not named:
        own = [_named_for(context, named)]
    plan, made = _plan(context, own), None
    if plan.left_out and not plan.rewrite.frames:
        raise Refusal(
            "EXTERNAL_EDIT_DETECTED",
            f"None of the lost work that {context.tab.name} lacks can be brought back: "
            f"{'; '.join(plan.left_out[:_LISTED])}. Set those poses anew, or open the file as it "
            "was last saved before the crash.",
        )
    result = {"snapshot_id": snapshot_id, "restored": True, **plan.rewrite.describe(context)}
    result["edits_recovered"] = sum(lost.journal.edit_count(lost.save) for lost in own)
    if plan.rewrite.frames:
        torn: list[int] = []
        made = plan.rewrite.commit(
            context, "Recover lost work", "RESTORE_FAILED", plan.mixed, torn.append
        )
        if torn:
            made.notes.append(f"Lost and newer poses fit badly at frames {torn[:_LISTED]}.")
        if made.snapshot_id and (journal := context.tab.journal) and plan.has_all_objects:
            ids = {each for lost in own for each in (lost.journal.id, *lost.journal.recovered)}
            made.once_completed.append(lambda: journal.note_recovered(ids))
    return result | plan.describe_left_out() | {"recovery_snapshot_id": made and made.snapshot_id}


def _not_recovered(context: TabContext, journals: list[LostJournal]) -> list[LostJournal]:
    """Without those whose work is in this tab, or in a later lost journal."""
    holders = filter(None, [context.tab.journal, *journals])
    recovered = {each for holder in holders for each in holder.recovered}
    return [journal for journal in journals if journal.id not in recovered]


def _as_opened(context: TabContext) -> AsOpened | None:
    return next((each for each in context.tabs.as_opened if each.scene == context.tab.scene), None)


def _files_of(context: TabContext) -> Mapping[str, str | None]:
    opened = _as_opened(context)
    return context.tab.checksums | (opened.files if opened else {})


def _behind(journals: list[LostJournal], files: Mapping[str, str | None]) -> Iterator[Lost]:
    for journal in journals:
        if save := journal.save_behind(files):
            if any(True for _ in journal.edits(save)):
                yield Lost(journal, save)
            elif save.sha256 in files.values():  # The file is whole, and has all of it.
                journal.discard()


def _lost_from(context: TabContext, journals: list[LostJournal]) -> list[Lost]:
    """Newest first. An untitled scene has no identity, so any that has its objects may be it."""
    if files := _files_of(context):
        return list(_behind(journals, files))
    for lost in (Lost(each, each.last_save) for each in journals if not each.last_save.path):
        net = _Replayed(context.tab.rigs, lost).net
        if not net.left_out and any(net.states()):
            return [lost]
    return []


def _named_for(context: TabContext, journal: LostJournal) -> Lost:
    """A scene also takes the work done after it was saved under another name, or before any."""
    files = _files_of(context)
    earlier = (save for save in reversed(journal.saves) if save.sha256 in files.values())
    save = journal.save_behind(files) or next(earlier, None)
    if save is None and journal.last_save.path:
        raise Refusal(
            "SNAPSHOT_SCENE_MISMATCH",
            f"That work was done in {journal.last_save.path}. Open it with open_scene, and pass "
            "its scene_id.",
        )
    return Lost(journal, save or journal.last_save)


def _plan(context: TabContext, losses: list[Lost]) -> _Plan:
    opened, left_out = _as_opened(context), []
    subjects: dict[str, Subject] = {}
    steps, has_all_objects = [], True
    for lost in losses:
        replayed, changes = _Replayed(context.tab.rigs, lost), []
        counts = replayed.counts
        for subject, before, after in replayed.net.states():
            seen = opened.captures.get((lost.journal.id, subject.layout)) if opened else None
            if opened and seen:
                counts = opened.frame_count, counts[1]
            changes.append(Change(subjects.setdefault(subject.key, subject), seen or before, after))
        if changes:
            steps.append((changes, counts))
        if not replayed.is_whole:
            left_out.append("some records are damaged or were not kept")
        if count := len(replayed.net.left_out):
            left_out.append(f"{count} of the edited objects are gone, or on other tracks")
            has_all_objects = False
    now = draft = Draft.read(context.tab.scene, (c for changes, _ in steps for c in changes))
    mixed: dict[Subject, set[int]] = {}
    for changes, counts in steps:
        merge = _merge_around_overlaps(draft, changes, counts, left_out)
        draft = merge.result
        for subject, frames in merge.mixed.items():
            mixed.setdefault(subject, set()).update(frames)
    return _Plan(Rewrite(now, draft), mixed, left_out, has_all_objects)


def _merge_around_overlaps(
    draft: Draft, changes: list[Change], counts: tuple[int, int], left_out: list[str]
) -> Merge:
    skipped: set[Place] = set()
    while (merge := Merge(draft, changes, counts, skipped)).overlaps:
        left_out += (f"newer work stays: {what}" for what in merge.overlaps.values())
        # What still overlaps once its frame is left out comes from elsewhere on its track.
        skipped |= merge.overlaps.keys() - skipped or {(key, None) for key, _ in merge.overlaps}
    for key, frame in merge.without_tangents:
        left_out.append(f"the hand-set tangents of track {draft.tracks[key].name} at frame {frame}")
    return merge
