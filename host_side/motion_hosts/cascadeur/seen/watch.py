"""One tab's last known state, and its agents. It calls nothing of the app's."""

from collections.abc import Iterable, Mapping
from typing import Any

from ..recording.capture import Capture
from ..recording.spans import Spans
from ..recording.subjects import Subject
from ..tracks import Track
from .changes import ARTIST, HOLDS, SCENE, Author, Change
from .known import Difference, KnownTrack
from .viewers import Viewer

_VIEWERS = 256


class Watch:
    def __init__(self) -> None:
        self.tracks: dict[str, KnownTrack] = {}
        self.outline: dict[tuple[str, str], Any] = {}
        """By trait and id, as `survey` reads it."""
        self.backlog: dict[str, Spans] = {}
        """By track, the frames that a read had no time for."""
        self.owes_baseline = False
        """Whether `backlog` holds part of what an agent's get_changes is to compare with."""
        self.serial = 0
        self._viewers: dict[str, Viewer] = {}

    def viewer(self, key: str) -> Viewer:
        """The one that has been away longest makes room."""
        self._viewers[key] = viewer = self._viewers.pop(key, None) or Viewer()
        if len(self._viewers) > _VIEWERS:
            del self._viewers[next(iter(self._viewers))]
        return viewer

    def note_step(self) -> None:
        """The app has logged one of the artist's. It may miss any."""
        for known in self.tracks.values():
            known.fresh = []
        for viewer in self._viewers.values() if self.owes_baseline else ():
            viewer.may_lack_news |= viewer.news is not None

    def known(self, track: Track) -> KnownTrack:
        if track.key not in self.tracks:
            self.tracks[track.key] = KnownTrack(track)
        return self.tracks[track.key]

    def take(
        self,
        subject: Subject,
        found: Capture,
        tracks: Mapping[str, Track],
        count: int,
        by: Author = ARTIST,
    ) -> None:
        """Whatever differs from the known state is a change `by` that author."""
        for key in subject.track_ids:
            self._spread(key, self.known(tracks[key]).take(tracks[key], subject, found, count), by)

    def take_outline(self, entries: Mapping[tuple[str, str], Any], by: Author = ARTIST) -> None:
        """None is for an entry that has gone."""
        differences = []
        for entry, new in entries.items():
            if (old := self.outline.get(entry)) != new:
                differences.append(Difference(0, entry, old, new))
                self.outline[entry] = new
            if new is None:
                self.outline.pop(entry, None)
        self._spread(SCENE, differences, by)

    def news_for(self, viewer: Viewer) -> list[Change]:
        """Without what was changed on keys that came and went."""
        news = viewer.news or {}
        for track, frame, channel in list(news):
            is_gone = track != SCENE and frame not in self.tracks[track].holds
            if is_gone and (track, frame, HOLDS) not in news:
                del news[track, frame, channel]
        return [change for own in news.values() for change in own]

    def forget_track(self, key: str) -> None:
        del self.tracks[key]
        self.backlog.pop(key, None)
        for viewer in self._viewers.values():
            viewer.forget_track(key)

    def _spread(self, track: str, differences: Iterable[Difference], by: Author) -> None:
        for frame, channel, old, new, attribute, tolerance in differences:
            self.serial += 1
            change = Change(track, frame, channel, old, new, by, self.serial, attribute, tolerance)
            for key, viewer in self._viewers.items():
                if key == by.viewer:
                    viewer.make(change)
                else:
                    viewer.hear_of(change)
