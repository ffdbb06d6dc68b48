"""Compares what each caller was told with what the apps really applied."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator

from bench.faults.record import INTERRUPTED, NO_REPLY, Applied, Cell, Edit, Record, Sighting

_CLEAN_STATES = {"completed", "not_started", "outcome_unknown", NO_REPLY, INTERRUPTED}
_Violations = Iterator[tuple[str, object]]


def find_violations(record: Record) -> dict[str, list[object]]:
    replay, found = _Replay(record), defaultdict(list)
    for check in (_strays, _outcomes, _undos, _overwrites, _files):
        for kind, example in check(record, replay):
            found[kind].append(example)
    return dict(found)


def _first_edit(undo: Edit) -> tuple[Edit, bool]:
    """The edit at the end of a chain of undos, and whether this one takes it away."""
    edit, removes = undo, False
    while edit.undoes is not None:
        edit, removes = edit.undoes, not removes
    return edit, removes


class _Replay:
    """Explains each applied value: as an edit's own, as an undo that was asked for, or not."""

    def __init__(self, record: Record) -> None:
        self.authors = {value: edit for edit in record.edits for value in edit.cells.values()}
        self.runs: dict[Edit, list[Applied]] = defaultdict(list)
        self.history: dict[Cell, list[Applied]] = defaultdict(list)
        self.reversals: Counter[tuple[Cell, Edit, bool]] = Counter()
        self.strays: list[Applied] = []
        self.undone_by_artist: set[Edit] = set()
        self._asked = Counter(
            _first_edit(edit) for edit in record.edits if edit.undoes and not edit.never_started
        )
        self._beneath: dict[tuple[Cell, Hashable], Hashable] = {}
        for step in record.applied:
            self.history[step.cell].append(step)
            self._explain(step)

    def _explain(self, step: Applied) -> None:
        cell, author = step.cell, self.authors.get(step.new)
        for top, below, removes in ((step.old, step.new, True), (step.new, step.old, False)):
            edit = self.authors.get(top)
            if edit is None or (cell, top) not in self._beneath:
                continue
            key = cell, edit, removes
            is_allowed = step.by_artist or self.reversals[key] < self._asked[edit, removes]
            if is_allowed and self._beneath[cell, top] == below:
                self.reversals[key] += 1
                if step.by_artist:
                    self._asked[edit, removes] += 1
                    self.undone_by_artist.add(edit)
                return
        if step.by_artist:
            return
        if author is None or (cell, step.new) in self._beneath:
            self.strays.append(step)
        else:
            self._beneath[cell, step.new] = step.old
            self.runs[author].append(step)

    def held(self, cell: Cell, since: float, until: float) -> set[Hashable]:
        """The values that a cell had at any moment between two times."""
        steps = self.history[cell]
        first = bisect_left(steps, since, key=lambda step: step.at)
        last = bisect_right(steps, until, key=lambda step: step.at)
        start = steps[first].old if first < len(steps) else steps[-1].new
        return {start, *(step.new for step in steps[first:last])}


def _strays(record: Record, replay: _Replay) -> _Violations:
    """A value that came back, though no undo accounts for it."""
    undone = {_first_edit(edit)[0].place for edit in record.edits if edit.undoes}
    for step in replay.strays:
        author = replay.authors.get(step.new)
        was_retried = author is not None and len(author.told) > 1
        yield "doubled" if was_retried or step.cell.place not in undone else "bad undo", step


def _outcomes(record: Record, replay: _Replay) -> _Violations:
    for edit in record.edits:
        runs = replay.runs.get(edit, [])
        earlier = replay.runs.get(edit.follows) if edit.follows else None
        is_partial = bool(runs) and len(runs) < len(edit.cells) and not edit.app_died
        broken = {
            "lost": is_partial or ("completed" in edit.heard and len(runs) < len(edit.cells)),
            "ghost": runs and edit.never_started,
            "misplaced": any(run.cell.place != edit.place for run in runs),
            "unsettled": edit.looked_up == "outcome_unknown" and not edit.app_died,
            "reordered": runs and earlier and earlier[0].at > runs[0].at,
            "failed": edit.kind != "file" and edit.heard - _CLEAN_STATES,
        }
        yield from ((kind, edit) for kind, is_broken in broken.items() if is_broken)


def _undos(record: Record, replay: _Replay) -> _Violations:
    for undo in record.edits:
        edit, removes = _first_edit(undo)
        is_whole = all(replay.reversals[cell, edit, removes] for cell in edit.cells)
        # After the artist's own Undo, an undo has nothing to do, and nor has the undo of that.
        had_work = undo.undoes and edit not in replay.undone_by_artist
        if had_work and "completed" in undo.heard and not is_whole:
            yield "bad undo", undo


def _overwrites(record: Record, replay: _Replay) -> _Violations:
    locks, sightings = defaultdict(list), defaultdict(list)
    for lock in record.locks:
        locks[lock.place, lock.layer].append(lock)
    for agent, seen in record.sightings.items():
        for sighting in sorted(seen, key=lambda each: each.sent):
            sightings[agent, sighting.place].append(sighting)
    for edit, runs in replay.runs.items():
        for run in runs if edit.kind != "script" else ():
            cell, author = run.cell, replay.authors.get(run.old)
            is_own = author is not None and author.agent == edit.agent
            if any(lock.since < run.at < lock.until for lock in locks[cell.place, cell.layer]):
                yield "overwritten locked", edit
            id_was_reused = cell.place == edit.place and cell not in edit.cells
            seen = sightings[edit.agent, cell.place]
            if id_was_reused or (not is_own and _is_unseen(run, edit, seen, replay)):
                yield "overwritten unseen", edit


def _is_unseen(run: Applied, edit: Edit, sightings: list[Sighting], replay: _Replay) -> bool:
    """Whether the agent surely knew the layer, and no reply since can have shown the old value."""
    for index in reversed(range(bisect_left(sightings, run.at, key=lambda seen: seen.sent))):
        seen = sightings[index]
        if seen.layer in (None, run.cell.layer):
            if run.old in replay.held(run.cell, seen.sent, seen.received):
                return False
            if seen.is_sure and seen.received < edit.sent:
                return True
    return False


def _files(record: Record, replay: _Replay) -> _Violations:
    return (("torn file", path) for path in record.torn_files)
