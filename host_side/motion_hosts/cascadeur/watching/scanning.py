"""Reading tracks into a tab's watch. Authored data is never stale, so this takes no transaction."""

import math
import time
from bisect import bisect_left, bisect_right
from collections.abc import Generator
from functools import cache, cached_property
from itertools import pairwise
from typing import Any

from ..context import TabContext
from ..failures import Refusal
from ..frames import frame_count
from ..nodes import Node
from ..recording.attributes import plain_attributes
from ..recording.capture import capture
from ..recording.spans import Spans, joined
from ..recording.subjects import Subject, character_subject
from ..rig.character import Members, memberships, rig_infos
from ..seen.changes import ARTIST, Author
from ..tab import Tab
from ..tabs import Tabs
from ..tracks import FIXED, Track

END = 2**31
"""Past any clip's end, so that keys which come later are changes too."""
_PIECE_FRAMES = 32
_SLICE_S = 0.05
_IDLE_SLICE_S = 0.008


class Scanner:
    """For one turn of the app, in which no rig or track can change."""

    def __init__(self, tab: Tab, by: Author = ARTIST) -> None:
        self.values_read = 0
        self.unreadable: dict[str, str] = {}
        """By track name, why."""
        self._tab, self._by, self._count = tab, by, frame_count(tab.scene)
        self._subject_of = cache(self._authored_on)
        self._rig_subject = cache(
            lambda key: character_subject(tab.rigs.with_members(key, self._rigs[key]))
        )

    def read(self, track: Track, spans: Spans, *, with_values: bool = True) -> None:
        """A broken rig or a value that is not finite is noted, and stops no call."""
        tracks = {track.key: track}
        try:
            subject = self._subject_of(track) if with_values else _subject(track, [])
            found = capture(self._tab.scene, subject, spans, tracks=tracks)
        except Refusal as refusal:
            self.unreadable[track.name] = refusal.message
            return
        self.values_read += len(found.frames) * (len(subject.attributes) + 1)
        self._tab.watch.take(subject, found, tracks, self._count, self._by)
        if with_values:
            known = self._tab.watch.known(track)
            known.objects = [node.key for node in subject.track_of]
            known.fresh = joined([*known.fresh, *spans])

    def read_some(self, todo: dict[str, Spans], seconds: float, most: float = math.inf) -> None:
        """Work off `todo` until the time is up, or `most` values have been read."""
        until, watch = time.monotonic() + seconds, self._tab.watch
        present = self._tab.scene.layers_viewer().layers_map()
        for key, spans in list(todo.items()):
            known = watch.tracks.get(key)
            track = Track(self._tab.scene, known.id) if known and known.id in present else None
            while track and spans:
                first, last = spans[0]
                end = min(last, _frames_on(track, first, _PIECE_FRAMES))
                self.read(track, [(first, end)])
                spans[:1] = [(end + 1, last)] if end < last else []
                if time.monotonic() > until or self.values_read >= most:
                    return
            del todo[key]

    @cached_property
    def _rigs(self) -> dict[str, Members]:
        return memberships(self._tab.scene, rig_infos(self._tab.scene))

    def _authored_on(self, track: Track) -> Subject:
        ids = set(track.layer.obj_ids)
        for key, members in self._rigs.items():
            if not ids.isdisjoint(members.owned):
                rig = self._rig_subject(key)
                own = [a for a in rig.attributes if rig.track_of[a.node] == track.key]
                return _subject(track, own, rig.character)
        nodes = sorted((Node(self._tab.scene, each) for each in ids), key=lambda node: node.key)
        return _subject(track, [a for node in nodes for a in plain_attributes(node)])


def scan(
    context: TabContext, todo: dict[str, Spans], by: Author = ARTIST, most: float = math.inf
) -> Generator[None, None, dict[str, str]]:
    """Work off `todo`, or `most` values of it, between the app's turns. Gives `unreadable`."""
    unreadable: dict[str, str] = {}
    while todo and most > 0:
        (scanner := Scanner(context.tab, by)).read_some(todo, _SLICE_S, most)
        most -= scanner.values_read
        unreadable |= scanner.unreadable
        if any(todo.values()):
            yield from context.tabs.next_turn(context.tab)
    return unreadable


def work_off_backlog(tabs: Tabs) -> bool:
    """One slice, while no request waits. True if there was any."""
    tab = next((tab for tab in tabs.open if tab.watch.backlog), None)
    if tab and tabs.is_open(tab):
        backlog, tab.watch.backlog = tab.watch.backlog, {}  # An error ends it.
        Scanner(tab).read_some(backlog, _IDLE_SLICE_S)
        tab.watch.backlog = backlog
        tab.watch.owes_baseline &= bool(backlog)
    return tab is not None


def around(track: Track, frame: int, count: int) -> tuple[int, int]:
    """A stretch with `frame` in it, and about `count` keys or baked frames if there are so many."""
    index = min(bisect_right(track.starts, frame) - count // 2, len(track.starts) - count)
    first = track.starts[index] if index > 0 else 0
    last = _frames_on(track, first, count)
    return (first, last) if frame <= last else (max(frame - count // 2, 0), frame + count // 2)


def _frames_on(track: Track, first: int, count: int) -> int:
    """The end of the stretch from `first` that holds about `count` keys or baked frames."""
    index = bisect_left(track.starts, first)
    starts = sorted({first, *track.starts[index : index + count + 1]})
    for start, end in pairwise(starts):
        held = end - start if track.section_over(start).interpolation == FIXED else 1
        if held >= count:
            return start + count - 1 if held > 1 else end - 1
        count -= held
    return END


def _subject(track: Track, attributes: list[Any], character: Any = None) -> Subject:
    authored = [attribute for attribute in attributes if attribute.is_source]
    track_of: dict[Node, str | None] = {attribute.node: track.key for attribute in authored}
    return Subject(track.key, authored, {track.key: track.id}, track_of, character)
