"""Notes of a character's in-betweens, taken when one of our writes has just refreshed the clip.

A note pairs a frame's pose with a digest of the keys that shape it. The pose is there because keys
can change and change back, leaving behind the frames that the playhead reached meanwhile.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ..failures import Refusal
from ..frames import frame_count
from ..recording.capture import capture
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


class _Note(NamedTuple):
    keys: int | None
    pose: Any


def note_refresh(subject: Subject, reach: Spans) -> None:
    """Call it inside a transaction that has just interpolated: its commit may change keys again."""
    if (character := subject.character) is None or not reach:
        return
    with suppress(RuntimeError, Refusal):  # The edit goes on, and its frames are merely marked.
        tracks = subject.read_tracks(character.scene)
        frames = _frames_to_note(character, list(tracks.values()), reach)
        _notes(character).update(zip(frames, _observe(subject, tracks, frames), strict=True))


def unproven_character_frames(
    character: Character, tracks: Mapping[str, Track], frames: list[int]
) -> list[int]:
    notes = _notes(character)
    noted = [frame for frame in frames if frame in notes]
    if noted:
        now = _observe(character_subject(character), tracks, noted)
        for frame, seen in zip(noted, now, strict=True):
            if not _agree(notes[frame], seen):
                del notes[frame]  # The next write nearby takes it anew.
    return [frame for frame in frames if frame not in notes]


@once_per_rig
def _notes(character: Character) -> dict[int, _Note]:
    return {}


@once_per_rig
def _pose_data(character: Character) -> list[Any]:
    """A part's outer Points show its move, and the skeleton's ends show that of free joints."""
    centres = {binding["main_point"] for binding in character.bindings}
    parents = {joint.parent_key for joint in character.joints.values()}
    nodes = character.points | character.joints
    found = (
        nodes[key].data_id("global_position") for key in sorted(nodes.keys() - centres - parents)
    )
    return [data_id for data_id in found if data_id is not None]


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


def _observe(subject: Subject, tracks: Mapping[str, Track], frames: list[int]) -> Iterable[_Note]:
    if not frames:
        return []
    character = subject.character
    assert character is not None
    shaping = [
        [(key, tuple(shaping_keys(tracks[key], frame))) for key in subject.track_ids]
        for frame in frames
    ]
    key_frames = {frame for own in shaping for _, keys in own for frame in keys}
    found = capture(character.scene, subject, spans_of(key_frames), tracks=dict(tracks))
    columns: dict[str | None, list[int]] = {key: [] for key in (*subject.track_ids, None)}
    for attribute, own in subject.attribute_columns():
        if attribute.is_source:
            columns[subject.track_of[attribute.node]] += range(own.start, own.stop)

    @cache
    def digest(key: str, keys: tuple[int, ...]) -> int | None:
        if not is_readable(tracks[key], list(keys)):
            return None
        values = found.at(keys)[:, columns[key]].tobytes()
        return hash((key, keys, values, *map(tracks[key].section, keys)))

    digests = (tuple(digest(*each) for each in own) for own in shaping)
    read, data_ids = character.scene.data_viewer().get_data_value, _pose_data(character)
    poses = np.array([[read(each, frame) for each in data_ids] for frame in frames], np.float32)
    return map(_Note, (None if None in own else hash(own) for own in digests), poses)


def _agree(note: _Note, now: _Note) -> bool:
    has_same_keys = now.keys is not None and now.keys == note.keys
    return has_same_keys and bool(np.abs(now.pose - note.pose).max() <= _TOLERANCE)
