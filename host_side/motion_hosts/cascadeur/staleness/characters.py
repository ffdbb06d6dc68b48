"""Notes of a character's in-betweens, taken when one of our writes has just refreshed the clip.

A note pairs a frame's pose with a digest of the keys that shape it. The pose is there because keys
can change and change back, leaving behind the frames that the playhead reached meanwhile.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from itertools import compress, groupby
from operator import itemgetter, ne
from typing import Any, NamedTuple

import numpy as np

from ..frames import frame_count
from ..nodes import Node
from ..recording.capture import NOTICEABLE, Capture, Values, beyond_tolerance, capture
from ..recording.spans import Spans, frames_in, spans_of
from ..recording.subjects import Subject, character_subject
from ..rig.character import Character, once_per_rig
from ..tracks import FIXED, Track
from .intervals import is_readable, shaping_keys

_NEARBY_FRAMES = 121
_NEARBY_KEYS = 15
"""Beyond its reach, a write notes no more than these, so that its cost is flat in clip size."""
_TOLERANCE = 1e-3
"""In cm. Undo and the solver do not repeat themselves to the bit."""


Shaping = tuple[tuple[int, ...], ...]
"""By track, the keys that a frame is made from."""
Digests = tuple[int | None, ...]
"""By track, of those keys. None if they cannot be read."""


class _Note(NamedTuple):
    keys: Digests
    pose: Values


class Refresh:
    """Make it inside a transaction that has just interpolated: its commit may change keys again.

    `untouched` is what the edit has read already and does not mean to change. It is not read
    again here, so nothing is noted until the edit's own readback has shown that it stayed.
    """

    def __init__(self, subject: Subject, reach: Spans, untouched: Capture) -> None:
        assert subject.character is not None
        self._subject, self._character, self._untouched = subject, subject.character, untouched
        scene = self._character.scene
        self._tracks = {
            key: Track(scene, track_id, untouched.sections.get(key, {}))
            for key, track_id in subject.track_ids.items()
        }
        self._frames = _frames_to_note(self._character, list(self._tracks.values()), reach)
        self._shaping = _shaping(self._tracks, self._frames)
        self._keys = _keys(subject, self._tracks, self._shaping, untouched)
        digests = _digests(subject, self._tracks, self._shaping, self._keys)
        self._poses = _poses_after_edit(subject, self._frames, self._shaping, digests)

    def note(self, after: Capture) -> None:
        frames = self._keys.frames
        assumed, found = self._untouched.rows(frames), after.rows(frames)
        if beyond_tolerance(self._subject, assumed, found, NOTICEABLE).any():
            return
        values = np.where(np.isnan(assumed + found), self._keys.values, found)
        keys = replace(self._keys, values=values)
        digests = _digests(self._subject, self._tracks, self._shaping, keys)
        notes = map(_Note, digests, self._poses)
        _notes(self._character).update(zip(self._frames, notes, strict=True))


def unproven_character_frames(
    character: Character, tracks: Mapping[str, Track], frames: list[int]
) -> list[int]:
    notes = _notes(character)
    if noted := [frame for frame in frames if frame in notes]:
        subject, witnesses = character_subject(character), _witnesses(character)
        data = character.scene.data_viewer()
        shaping = _shaping({key: tracks[key] for key in subject.track_ids}, noted)
        digests = _digests(subject, tracks, shaping, _keys(subject, tracks, shaping))
        for frame, keys in zip(noted, digests, strict=True):
            if not _agree(notes[frame], _Note(keys, _places(data, witnesses, frame))):
                del notes[frame]  # The next write nearby takes it anew.
    return [frame for frame in frames if frame not in notes]


@once_per_rig
def _notes(character: Character) -> dict[int, _Note]:
    return {}


@once_per_rig
def _witnesses(character: Character) -> list[Node]:
    """A part's outer Points show its move, and the skeleton's ends show that of free joints."""
    centres = {binding["main_point"] for binding in character.bindings}
    parents = {joint.parent_key for joint in character.joints.values()}
    nodes = character.points | character.joints
    found = (nodes[key] for key in sorted(nodes.keys() - centres - parents))
    return [node for node in found if node.data_id("global_position") is not None]


def _frames_to_note(character: Character, tracks: list[Track], reach: Spans) -> list[int]:
    count = frame_count(character.scene)
    wanted = {frame for frame in frames_in(reach) if frame < count}
    wanted |= set(_nearby(tracks, sum(reach[0]) // 2, count)) - _notes(character).keys()
    return sorted(frame for frame in wanted if any(_is_between(t, frame) for t in tracks))


def _nearby(tracks: list[Track], frame: int, count: int) -> range:
    """A stretch around `frame`, shorter where keys are dense."""
    length = min(_NEARBY_FRAMES, count)
    while True:
        first = max(min(frame - length // 2, count - length), 0)
        keys = sum(len(track.starts_within(first, first + length - 1)) for track in tracks)
        if keys <= _NEARBY_KEYS * len(tracks):
            return range(first, first + length)
        length = length * 3 // 4


def _is_between(track: Track, frame: int) -> bool:
    return frame not in track.native_sections and track.section_over(frame).interpolation != FIXED


def _shaping(tracks: Mapping[str, Track], frames: list[int]) -> list[Shaping]:
    return [tuple(tuple(shaping_keys(t, frame)) for t in tracks.values()) for frame in frames]


def _keys(
    subject: Subject,
    tracks: Mapping[str, Track],
    shaping: list[Shaping],
    given: Capture | None = None,
) -> Capture:
    assert subject.character is not None
    spans = spans_of({frame for own in set(shaping) for keys in own for frame in keys})
    return capture(subject.character.scene, subject, spans, tracks=tracks, given=given)


def _digests(
    subject: Subject, tracks: Mapping[str, Track], shaping: list[Shaping], found: Capture
) -> list[Digests]:
    columns = cache(subject.columns_on)

    def digest(key: str, keys: tuple[int, ...]) -> int | None:
        if not is_readable(tracks[key], list(keys)):
            return None
        values = found.at(keys)[:, columns(key)].tobytes()
        return hash((key, keys, values, *map(tracks[key].section, keys)))

    return list(map(cache(lambda own: tuple(map(digest, subject.track_ids, own))), shaping))


def _poses_after_edit(
    subject: Subject, frames: list[int], shaping: list[Shaping], digests: list[Digests]
) -> list[Values]:
    """Of each interval, the middle is read whole, and shows which witnesses have moved at all.

    The others keep their noted places, if their own tracks' keys are as noted. Should one have
    moved after all, its frame does not agree with the note, and is marked.
    """
    character = subject.character
    assert character is not None
    data, witnesses = character.scene.data_viewer(), _witnesses(character)
    notes, poses = _notes(character), []
    order = {key: index for index, key in enumerate(subject.track_ids)}
    track_at = [order.get(subject.track_of.get(node) or "", -1) for node in witnesses]
    for _, group in groupby(zip(frames, digests, shaping, strict=True), key=itemgetter(2)):
        interval = {frame: keys for frame, keys, _ in group}
        middle = list(interval)[len(interval) // 2]
        sample = _places(data, witnesses, middle)
        for frame, keys in interval.items():
            old = notes.get(frame)
            if frame == middle:
                poses.append(sample)
            elif old and middle in notes and len(old.keys) == len(keys):
                rekeyed = np.array([*map(ne, old.keys, keys), True])[track_at]
                anew = rekeyed | (sample != notes[middle].pose).any(axis=1)
                poses.append(old.pose.copy())
                poses[-1][anew] = _places(data, compress(witnesses, anew), frame)
            else:
                poses.append(_places(data, witnesses, frame))
    return poses


def _places(data: Any, witnesses: Iterable[Node], frame: int) -> Values:
    found = [data.get_data_value(node.data_id("global_position"), frame) for node in witnesses]
    return np.array(found, np.float32).reshape(-1, 3)


def _agree(note: _Note, now: _Note) -> bool:
    has_same_keys = None not in now.keys and now.keys == note.keys
    return has_same_keys and bool(np.abs(now.pose - note.pose).max() <= _TOLERANCE)
