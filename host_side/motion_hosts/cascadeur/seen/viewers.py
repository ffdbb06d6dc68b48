"""What one agent has seen of a tab, kept as the ways in which the tab differs from that."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from ..recording.attributes import Attribute
from ..replies import Result
from .changes import HOLDS, Change

_REPLIES_OUT = 64
_NEWS_PER_PLACE = 8
_IN_BETWEENS = 128


@dataclass
class Sighting:
    """What one reply shows."""

    changes: list[Change] = field(default_factory=list)
    news: list[Change] = field(default_factory=list)
    names: dict[str, Any] = field(default_factory=dict)


class Viewer:
    def __init__(self) -> None:
        self.tracks: set[str] = set()
        """Those that a read has listed, or that it made."""
        self.wrote: dict[int, frozenset[Any]] = {}
        """Of other tracks, by frame: ids of data, and pairs of a track and a channel."""
        self.unseen: dict[str, dict[int, dict[Any, Change]]] = {}
        """By track, frame and channel. `old` is what it saw last."""
        self.names: dict[str, Any] = {}
        """What each object's name meant when a read showed it."""
        self.in_betweens: dict[tuple[str, int], list[tuple[Attribute, list[float]]]] = {}
        """By track and frame, the latest that reads showed. They are never grounds to refuse."""
        self.news: dict[Any, list[Change]] | None = None
        """By place, others' changes since it last asked. None until it starts watching."""
        self.may_lack_news = False
        """Whether the artist took a step before all of its baseline had been copied."""
        self.listing: list[tuple[Result, list[Change]]] = []
        """The entries that get_changes pages through, each with what it sums up."""
        self.listed_to = 0
        """The serial up to which news is in a listing, and so must stay as it is."""
        self._out: dict[str, Sighting] = {}
        """By attempt, replies that it may not have had."""

    def sighting(self, attempt: str) -> Sighting:
        if attempt not in self._out and len(self._out) >= _REPLIES_OUT:
            del self._out[min(self._out)]
        return self._out.setdefault(attempt, Sighting())

    def settle(self, unheard: str | None, was_missed: Callable[[str], bool]) -> None:
        """Count the replies that it had received when its present call arrived."""
        for attempt in sorted(self._out):
            if unheard is not None and attempt >= unheard:
                break
            sighting = self._out.pop(attempt)
            if not was_missed(attempt):
                self._count(sighting)

    def tell(self, attempt: str, news: list[Change]) -> None:
        """A reply lists this news. A change counts as seen once its outcome has been listed."""
        if news:
            (sighting := self.sighting(attempt)).news += news
            for listed in news:
                if (now := self.unseen_at(*listed.place)) and now.agree(now.new, listed.new):
                    sighting.changes.append(now)

    def unseen_on(self, tracks: Iterable[str]) -> list[Change]:
        frames = (own for key in tracks for own in self.unseen.get(key, {}).values())
        return [change for own in frames for change in own.values()]

    def unseen_at(self, track: str, frame: int, channel: Any) -> Change | None:
        return self.unseen.get(track, {}).get(frame, {}).get(channel)

    def hear_of(self, change: Change) -> None:
        """Someone else's."""
        if earlier := self.unseen_at(*change.place):
            self._keep(earlier._replace(new=change.new, by=change.by))
            if change.channel == HOLDS and earlier.old is change.new is None:
                self._forget_with_key(change)
        elif change.track in self.tracks or self._has_written(change):
            self._keep(change)
        if self.news is not None:
            self._add_news(self.news.setdefault(change.place, []), change)
            if not self.news[change.place]:
                del self.news[change.place]

    def make(self, change: Change) -> None:
        """Its own. If only the solver made it, another's change beneath it is still unseen."""
        if earlier := self.unseen_at(*change.place):
            if earlier.is_void:
                self.forget(earlier)
            else:
                self._keep(earlier._replace(new=change.new))

    def note_written(self, written: Iterable[tuple[int, set[Any]]]) -> None:
        shared: dict[frozenset[Any], frozenset[Any]] = {}  # A long edit's frames are mostly alike.
        for frame, channels in written:
            own = self.wrote.get(frame, frozenset()) | channels
            self.wrote[frame] = shared.setdefault(own, own)

    def note_in_between(self, track: str, frame: int, pose: list[tuple[Attribute, Any]]) -> None:
        self.in_betweens.pop((track, frame), None)
        self.in_betweens[track, frame] = pose
        if len(self.in_betweens) > _IN_BETWEENS:
            del self.in_betweens[next(iter(self.in_betweens))]

    def forget(self, change: Change) -> None:
        frames = self.unseen[change.track]
        del frames[change.frame][change.channel]
        if not frames[change.frame]:
            del frames[change.frame]
        if not frames:
            del self.unseen[change.track]

    def forget_track(self, key: str) -> None:
        self.tracks.discard(key)
        self.unseen.pop(key, None)
        if self.news:
            self.news = {place: own for place, own in self.news.items() if place[0] != key}

    def _forget_with_key(self, gone: Change) -> None:
        """A key that it never saw has gone again, and with it all that was changed on it."""
        for change in list(self.unseen[gone.track][gone.frame].values()):
            if change.channel != HOLDS:
                self.forget(change)

    def _has_written(self, change: Change) -> bool:
        channel = change.attribute.id if change.attribute else (change.track, change.channel)
        return channel in self.wrote.get(change.frame, ())

    def _keep(self, change: Change) -> None:
        frames = self.unseen.setdefault(change.track, {})
        frames.setdefault(change.frame, {})[change.channel] = change

    def _add_news(self, own: list[Change], change: Change) -> None:
        last = own[-1] if own and own[-1].serial > self.listed_to else None
        if last and last.by == change.by and change.agree(last.new, change.old):
            change = own.pop()._replace(new=change.new)
        if not change.is_void:
            own.append(change)
        if len(own) > _NEWS_PER_PLACE:
            own[:2] = [own[1]._replace(old=own[0].old)]

    def _count(self, sighting: Sighting) -> None:
        self.names |= sighting.names
        for shown in sighting.changes:
            if (now := self.unseen_at(*shown.place)) and now.serial == shown.serial:
                self._keep(now := now._replace(old=shown.new))
                # A later reply that is still out may have shown yet another value.
                if now.is_void and not self._out:
                    self.forget(now)
        for listed in sighting.news if self.news else ():
            assert self.news is not None
            if left := [each for each in self.news.pop(listed.place, ()) if each is not listed]:
                self.news[listed.place] = left
