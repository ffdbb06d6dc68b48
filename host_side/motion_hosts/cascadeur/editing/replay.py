"""Working out from the journal what a subject was like at a snapshot, and how we last left it."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from ..recording.capture import Capture, Cells, Values, difference
from ..recording.records import Record, is_joint_tree
from ..recording.spans import Spans, frames_in, spans_of
from ..recording.subjects import Subject, structure_changed
from ..tracks import Section


class MergedCaptures:
    """Captures of one subject over different frames, merged into one."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._covered: set[int] = set()
        self._rows: dict[int, Values] = {}
        self._unread: dict[int, Cells] = {}
        """By frame, the columns that no capture has given yet."""
        self._sections: dict[str, dict[int, Section]] = {key: {} for key in subject.track_ids}

    @property
    def spans(self) -> Spans:
        return spans_of(self._covered)

    def overwrite_with(self, new: Capture) -> None:
        replaced, skipped = frames_in(new.spans), self._subject.skipped_columns(new.idle)
        earlier = {frame: self._rows.pop(frame) for frame in self._rows.keys() & replaced}
        for own in self._sections.values():
            for frame in own.keys() & replaced:
                del own[frame]
        self._covered -= replaced
        self.fill_gaps_from(new)
        for frame in earlier.keys() & self._rows.keys():
            self._rows[frame][skipped] = earlier[frame][skipped]

    def fill_gaps_from(self, new: Capture) -> None:
        skipped = self._subject.skipped_columns(new.idle)
        for frame, row in zip(new.frames.tolist(), new.values, strict=True):
            if frame not in self._covered:
                self._rows[frame], self._unread[frame] = row.copy(), skipped
            elif frame in self._rows:
                unread = self._unread[frame]
                self._rows[frame][unread], self._unread[frame] = row[unread], unread & skipped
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


class NetChanges:
    """What a run of records comes to, for those of its subjects that the scene still has."""

    def __init__(self, subjects: Mapping[str, Subject]) -> None:
        self._subjects = subjects
        self._states: dict[Subject, tuple[MergedCaptures, MergedCaptures]] = {}
        self.left_out: set[str] = set()
        """The keys of changed subjects that are gone, or no longer built the same way."""

    def add(self, record: Record) -> None:
        for before, after in zip(record.before, record.after, strict=False):
            subject = self._subjects.get(before.key)
            if subject is not None and subject.layout == before.layout:
                if subject not in self._states:
                    self._states[subject] = MergedCaptures(subject), MergedCaptures(subject)
                first, last = self._states[subject]
                first.fill_gaps_from(before)
                last.overwrite_with(after)
            elif before.sections != after.sections or not np.array_equal(
                before.values, after.values, equal_nan=True
            ):
                self.left_out.add(before.key)

    def states(self) -> Iterator[tuple[Subject, Capture, Capture]]:
        """Each subject, as it was before them all and after."""
        for subject, (first, last) in self._states.items():
            yield subject, first.part(first.spans), last.part(last.spans)


class SubjectHistory:
    """`target` is the state to go back to, and `expected` the one that our last edit left."""

    def __init__(self, subject: Subject, start: Capture, first: Record) -> None:
        """`start` is this subject's part of `first.before`."""
        self.subject = subject
        self.target, self.expected = MergedCaptures(subject), MergedCaptures(subject)
        self.foreign_change: str | None = None
        """Where someone else was first found to have changed the subject."""
        # A whole joint tree is restored with its parents, so its world values must match too.
        self._start = start if is_joint_tree(first.about) else self._without_inherited(start)
        if not first.after:  # A saved snapshot.
            self.expected.overwrite_with(self._without_inherited(start))

    def follow(self, before: Capture, after: Capture) -> None:
        if before.layout != self.subject.layout:
            raise structure_changed()
        self.check_for_foreign_change(before)
        self.target.fill_gaps_from(self._without_inherited(before))
        self.expected.overwrite_with(self._without_inherited(after))

    def check_for_foreign_change(self, found: Capture) -> None:
        if self.foreign_change is None:
            self.foreign_change = difference(self.subject, self.expected.part(found.spans), found)

    def goal(self) -> Capture:
        self.target.overwrite_with(self._start)
        return self.target.part(self.target.spans)

    def _without_inherited(self, found: Capture) -> Capture:
        """A plain object's world values follow its parent, which others may have moved."""
        return found if self.subject.character else found.only(self.subject.is_source)


def replay(histories: dict[str, SubjectHistory], records: Iterable[Record]) -> int:
    """Gives the number of edits that concerned these histories."""
    followed = 0
    for record in records:
        pairs = zip(record.before, record.after, strict=False)
        ours = [(before, after) for before, after in pairs if before.key in histories]
        followed += bool(ours)
        for before, after in ours:
            histories[before.key].follow(before, after)
    return followed
