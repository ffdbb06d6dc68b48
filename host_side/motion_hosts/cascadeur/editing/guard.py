"""No edit overwrites or deletes what someone else has changed since its caller last saw it."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import product
from typing import Any

from ..context import TabContext
from ..failures import Refusal
from ..frames import frame_count
from ..recording.capture import Capture, capture
from ..recording.spans import Spans
from ..recording.subjects import Subject
from ..replies import take_fitting
from ..seen.changes import ARTIST, BAKED, HOLDS, KEY, Author, Change
from ..seen.known import TRAITS, changed_traits
from ..tracks import FIXED, Section, Track
from ..watching.survey import LENGTH
from ..watching.wording import Wording, sentence
from .comparison import Intent

_SAID = 3


class Guard:
    """For one edit. `tracks` are as they were before it."""

    def __init__(
        self,
        context: TabContext,
        subjects: list[Subject],
        tracks: Mapping[str, Track],
        intent: Intent,
    ) -> None:
        self._context, self._viewer = context, context.viewer
        self._subjects, self._tracks, self._intent = subjects, tracks, intent
        self.refuses = True
        """An undo merges with later work, and finds its own conflicts."""

    def note_before(self, before: list[Capture], count: int) -> None:
        """One for each subject, of frames that the edit has not touched."""
        self._take(before, self._tracks, count, ARTIST)

    def require_seen(self) -> None:
        """Call it once the intent is whole, so that one refusal names every change."""
        if not self.refuses:
            return
        self._require_same_objects()
        under = self._unseen_under(self._intent.replaced)
        if overwritten := [each for each in under if not each.is_void]:
            raise self._refusal(overwritten)

    def _require_same_objects(self) -> None:
        """Tools find props and joints by name, and a name can pass to another object."""
        names, arguments = self._viewer.names, self._context.arguments
        for subject in self._subjects if names else ():
            for node, key in subject.track_of.items():
                if (meant := names.get(node.name)) is None:
                    continue
                is_same = meant == (node.id, subject.track_ids.get(key or ""))
                if not is_same and _mentions(arguments, node.name):
                    raise Refusal(
                        "STALE_READ",
                        f"Since you read {node.name}, that name has passed to another object, or "
                        "the object to another track. Read it with get_transform, then call again.",
                    )

    def note_own(self, after: list[Capture], tracks: Mapping[str, Track]) -> None:
        """All that differs now is the caller's change. A long edit notes its parts ahead."""
        self._take(after, tracks, frame_count(self._context.tab.scene), self._context.author)

    def note_after(self, after: list[Capture], tracks: Mapping[str, Track]) -> None:
        """As `note_own`, and the caller has seen what it wrote."""
        viewer = self._viewer
        self.note_own(after, tracks)
        written = self._unseen_under(self._intent.written, with_new_keys=True)
        for change in {each.place: each for each in written}.values():
            viewer.forget(change)
        if not viewer.tracks.issuperset(self._tracks):
            viewer.note_written(self._channels_written())

    def note_rollback(self, spans: Spans) -> None:
        """What a rollback has left or taken back is the caller's too."""
        scene, by = self._context.tab.scene, self._context.author
        for subject in self._subjects:
            with suppress(RuntimeError, Refusal):  # The edit's own failure is what counts.
                tracks = subject.read_tracks(scene)
                found = capture(scene, subject, spans, tracks=tracks)
                self._context.tab.watch.take(subject, found, tracks, frame_count(scene), by)

    def _take(
        self, captures: list[Capture], tracks: Mapping[str, Track], count: int, by: Author
    ) -> None:
        watch = self._context.tab.watch
        for subject, found in zip(self._subjects, captures, strict=True):
            watch.take(subject, found, tracks, count, by)
        watch.take_outline({LENGTH: count}, by)

    def _channels_written(self) -> Iterator[tuple[int, set[Any]]]:
        """By frame, as `Viewer.wrote` has them."""
        values, sections = self._intent.written, self._intent.sections
        ids = set().union(*values.values())
        keys = {s.track_of[a.node] for s in self._subjects for a in s.attributes if a.id in ids}
        for frame in set(values).union(*sections.values()):
            planned = (key for key, own in sections.items() if frame in own)
            channels: set[Any] = set(product(planned, [HOLDS, *TRAITS]))
            if frame in values:
                channels.update(values[frame], product(keys, [HOLDS]))
            yield frame, channels

    def _unseen_under(
        self, values: Mapping[int, set[Any]], *, with_new_keys: bool = False
    ) -> Iterator[Change]:
        for key in self._viewer.unseen.keys() & self._tracks.keys():
            unseen, track = self._viewer.unseen[key], self._tracks[key]
            own_ids = {
                a.id for s in self._subjects for a in s.attributes if s.track_of[a.node] == key
            }
            for frame in unseen.keys() & values.keys():
                is_set = not own_ids.isdisjoint(values[frame])
                for change in unseen[frame].values():
                    is_mine = change.attribute and change.attribute.id in values[frame]
                    if is_mine or (is_set and change.channel == HOLDS):
                        yield change
            for frame, section in self._intent.sections.get(key, {}).items():
                yield from _lost_with_baking(track, frame, section, unseen)
                if frame in track.native_sections:
                    yield from _lost_with_section(track, frame, section, unseen)
                elif section and (with_new_keys or frame not in self._intent.written):
                    yield from (c for c in unseen.get(frame, {}).values() if c.channel == HOLDS)

    def _against_in_betweens(self, changes: list[Change]) -> Iterator[Change]:
        """For the message alone: how far a new key is from the in-between that a read showed."""
        for key in (c for c in changes if c.channel == HOLDS and c.old is None):
            known = self._context.tab.watch.tracks[key.track]
            for attribute, old in self._viewer.in_betweens.get((key.track, key.frame), ()):
                [new] = known.values(key.frame, [attribute])
                if math.dist(old, new) > attribute.kind.tolerance:
                    yield key._replace(channel=attribute.key, old=old, new=new, attribute=attribute)

    def _refusal(self, changes: list[Change]) -> Refusal:
        context = self._context
        changes = list({change.place: change for change in changes}.values())
        self._viewer.sighting(context.attempt).changes += changes
        found = Wording(context.tab).entries([*self._against_in_betweens(changes), *changes])
        entries = [told for told, _ in found]
        said = "; ".join(map(sentence, entries[:_SAID]))
        more = f"; and {len(entries) - _SAID} more changes" if len(entries) > _SAID else ""
        return Refusal(
            "STALE_READ",
            f"Since you last saw it, {said}{more}. This edit would overwrite that, so nothing was "
            "changed. Adapt the edit, or call again to overwrite.",
            changes=take_fitting(entries, context.result_limit // 4),
        )


def _lost_with_section(
    track: Track, frame: int, section: Section | None, unseen: dict[int, dict[Any, Change]]
) -> Iterator[Change]:
    """What goes when the section at `frame` becomes this one, or is removed."""
    present, here = track.section(frame), unseen.get(frame, {}).values()
    if section is None:
        yield from here
    else:
        changed = {name for name, _, _ in changed_traits(present, section)}
        if not track.has_interval(frame):  # The app chose its mode.
            changed.discard("interpolation")
        yield from (c for c in here if c.channel in changed or (changed and c.new == KEY))


def _lost_with_baking(
    track: Track, frame: int, section: Section | None, unseen: dict[int, dict[Any, Change]]
) -> Iterator[Change]:
    """Baked frames keep their values only while their interval stays FIXED."""
    start, stays = track.start_of(frame), section and section.interpolation == FIXED
    if track.section(start).interpolation == FIXED and not stays and (section or frame == start):
        for baked in (f for f in unseen if f > frame and track.start_of(f) == start):
            yield from (c for c in unseen[baked].values() if c.attribute or c.new == BAKED)


def _mentions(value: Any, name: str) -> bool:
    if isinstance(value, dict):
        return name in value or _mentions(list(value.values()), name)
    if isinstance(value, list):
        return any(_mentions(item, name) for item in value)
    return bool(value == name)
