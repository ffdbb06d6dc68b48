"""Bringing back the state before a failed edit, by writing it back until it reads as equal.

Undo is tried first, for what no write can do: it leaves the artist's history without our steps,
and AutoPosing does not pose its result anew. It is kept only if it gives the whole earlier state.
"""

import traceback
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from ..frames import frame_count
from ..native import in_front, modify, peek, run_action, whole_clip_visible
from ..recording.capture import (
    NOTICEABLE,
    Capture,
    capture,
    difference,
    held_cells,
    recapture,
    reread,
)
from ..recording.spans import Spans, frames_in, joined, spans_of
from ..recording.subjects import Subject
from ..tab import Tab
from ..tracks import CLAMPED_BEZIER
from .writing import rewrite

_REWRITES = 6
"""Writing back is an edit too, and can have side effects of its own."""


@dataclass
class Rollback:
    tab: Tab
    label: str
    targets: list[tuple[Subject, Capture]]
    count: int
    """The clip's earlier length."""
    steps: int
    """How many Undo steps the edit has made."""
    is_autoposed: bool
    """Then no rewrite would hold, so Undo is worth trying on any clip."""
    is_verified: bool = False
    was_needed: bool = False

    def run(self) -> None:
        ways: list[Callable[[], bool]] = [self._is_untouched]
        if self.steps and (self.is_autoposed or not self._has_clamped_intervals()):
            ways.append(self._undo)
        for way in [*ways, *[self._rewrite] * _REWRITES]:
            try:
                if self.was_needed:
                    self._watch_margins()
                self.is_verified = way()
            except Exception:  # noqa: BLE001 - the next way may still work
                traceback.print_exc()
            if self.is_verified:
                return
            self.was_needed = True

    def _watch_margins(self) -> None:
        """Taking a change back is an edit as well, which reaches two keys farther than it did.

        It may also write Points on idle tracks. All that is still as it was, so it is read now.
        """
        scene, count = self.tab.scene, frame_count(self.tab.scene)
        covered: dict[Subject, Spans] = defaultdict(list)
        for index, (subject, before) in enumerate(self.targets):
            covered[subject] += before.spans
            if before.idle:
                self.targets[index] = subject, _with_idle_tracks(scene, subject, before)
        for subject, spans in covered.items():
            tracks, edges = subject.read_tracks(scene), set(chain(*joined(spans)))
            reached = frames_in(t.reach(edge, count) for t in tracks.values() for edge in edges)
            if margins := spans_of(f for f in reached - frames_in(spans) if f < self.count):
                self.targets.append((subject, capture(scene, subject, margins, tracks=tracks)))

    def _is_as_before(self, share: float = 1) -> bool:
        return is_as_captured(self.tab.scene, self.targets, self.count, share)

    def _is_untouched(self) -> bool:
        """An abort usually leaves nothing, but it brings stale frames back with the rest."""
        return self._is_as_before(NOTICEABLE) or (
            not self.steps and peek(self.tab.scene, lambda: self._is_as_before(NOTICEABLE))
        )

    def _has_clamped_intervals(self) -> bool:
        """Undo has been seen to miss the earlier state of such a clip."""
        tracks = (own for _, before in self.targets for own in before.sections.values())
        return any(s.interpolation == CLAMPED_BEZIER for own in tracks for s in own.values())

    def _undo(self) -> bool:
        """The app may have dropped our step, so one that does not help may be the artist's."""
        undone, is_back = 0, False
        with in_front(self.tab), whole_clip_visible(self.tab):
            try:
                while undone < self.steps and not is_back:
                    run_action("Scene.Undo")
                    undone += 1
                    is_back = self._is_as_before()
            finally:
                for _ in range(0 if is_back else undone):
                    run_action("Scene.Redo")
        return is_back

    def _rewrite(self) -> bool:
        def apply(model: Any, updater: Any) -> None:
            rewrite(self.tab.scene, model, updater, self.targets, self.count)

        modify(self.tab.scene, f"Roll back {self.label}", apply)
        return self._is_as_before()


def _with_idle_tracks(scene: Any, subject: Subject, before: Capture) -> Capture:
    held = held_cells(subject, before, subject.read_tracks(scene))
    skipped = held & subject.skipped_columns(before.idle)
    now = reread(scene, subject, replace(before, values=np.where(skipped, 0, np.nan)))
    return replace(before, values=np.where(skipped, now, before.values), idle=[])


def is_as_captured(
    scene: Any, targets: list[tuple[Subject, Capture]], count: int, share: float = 1
) -> bool:
    return frame_count(scene) == count and not any(
        difference(subject, old, recapture(scene, subject, old), share) for subject, old in targets
    )
