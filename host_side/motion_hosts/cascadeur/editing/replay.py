"""Working out from the journal what a subject was like at a snapshot, and how we last left it."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from ..recording.capture import Capture, Values, difference
from ..recording.journal import Record, is_joint_tree
from ..recording.spans import Spans, frames_in, spans_of
from ..recording.subjects import Subject, structure_changed
from ..tracks import Section


class Collage:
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


class Strand:
    """One subject through the journal: the state to go back to, and the one that we last left."""

    def __init__(self, subject: Subject, start: Capture, first: Record) -> None:
        """`start` is this subject's part of `first.before`."""
        self.subject = subject
        self.target, self.expected = Collage(subject), Collage(subject)
        self.foreign_change: str | None = None
        # A tree comes back with its parents, and so in world space too.
        self._start = start if is_joint_tree(first.about) else self._own_part(start)
        self._is_saved = not first.after
        if self._is_saved:
            self.expected.lay_over(self._start)

    def follow(self, before: Capture, after: Capture) -> None:
        if before.layout != self.subject.layout:
            raise structure_changed()
        self.notice(before)
        self.target.lay_under(self._own_part(before))
        self.expected.lay_over(self._own_part(after))

    def notice(self, found: Capture) -> None:
        if self.foreign_change is None:
            self.foreign_change = difference(self.subject, self.expected.part(found.spans), found)

    def goal(self) -> Capture:
        # A character's edits hold in-betweens as well, which count unless another hand was at work.
        if self._is_saved and self.subject.character and not self.foreign_change:
            self.target.lay_under(self._start)
        else:
            self.target.lay_over(self._start)
        return self.target.part(self.target.spans)

    def _own_part(self, found: Capture) -> Capture:
        """A plain object's world values follow its parent, which others may have moved."""
        if self.subject.character:
            return found
        return replace(found, values=np.where(self.subject.is_source, found.values, np.nan))


def replay(strands: dict[str, Strand], records: Iterable[Record]) -> int:
    """Gives the number of edits that concerned these strands."""
    followed = 0
    for record in records:
        pairs = zip(record.before, record.after, strict=False)
        ours = [(before, after) for before, after in pairs if before.key in strands]
        followed += bool(ours)
        for before, after in ours:
            strands[before.key].follow(before, after)
    return followed
