"""Timeline tracks, which the API calls layers: their sections as plain data, and changing them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping
from copy import copy
from functools import cached_property
from typing import Any, NamedTuple

import csc

from .failures import Refusal
from .values import plain

MODES = (
    *("BEZIER", "LOW_AMPLITUDE_BEZIER", "LINEAR", "STEP"),
    *("FIXED", "NONE", "CLAMPED_BEZIER", "AI"),
)
BEZIER, LOW_AMPLITUDE_BEZIER, LINEAR, STEP, FIXED, NONE, CLAMPED_BEZIER, AI = range(len(MODES))
IK = 0
CONTINUOUS_TANGENTS = 0


class Key(NamedTuple):
    ik_fk: int
    fixation: int
    label: int | str | None
    tangents: int
    left_weight_velocity: float
    right_weight_velocity: float


class Section(NamedTuple):
    """A key, and the interval from it to the next section."""

    interpolation: int
    ik_fk: int
    fixation: int
    key: Key | None
    description: str = ""
    """What an AI interval is asked to show."""

    @property
    def is_ik(self) -> bool:
        return self.ik_fk == IK and (self.key is None or self.key.ik_fk == IK)

    @property
    def has_custom_tangents(self) -> bool:
        return self.key is not None and self.key.tangents != CONTINUOUS_TANGENTS

    def describe(self) -> dict[str, Any]:
        fields = dict(zip(self._fields[:3], self, strict=False))
        return fields | {"key": self.key and self.key._asdict()}


class Track:
    """A track as it is when first read. Make a new one after an edit."""

    def __init__(self, scene: Any, track_id: Any, given: Mapping[int, Section] = {}) -> None:
        """The sections that are `given` are not read."""
        self.id = track_id
        self._scene = scene
        self._sections = dict(given)
        self.plan: dict[int, Section | None] = {}
        """How it differs from the app's track, if it comes from `planned`."""

    def planned(self, plan: Mapping[int, Section | None]) -> "Track":
        """The track as it would be with these sections set or, for None, removed."""
        track = copy(self)
        track.plan = {**self.plan, **plan}
        track._sections = self._sections | {f: own for f, own in plan.items() if own}
        starts = (self.native_sections | dict.fromkeys(plan)).items()
        track.native_sections = {f: own for f, own in starts if plan.get(f, True)}
        track.starts = sorted(track.native_sections)
        return track

    @cached_property
    def key(self) -> str:
        """Its id as text."""
        return str(self.id.to_string())

    @cached_property
    def layer(self) -> Any:
        return self._scene.layers_viewer().layer(self.id)

    @cached_property
    def name(self) -> str:
        return str(self.layer.header.name)

    @cached_property
    def native_sections(self) -> dict[int, Any]:
        return dict(self.layer.sections)

    @cached_property
    def starts(self) -> list[int]:
        """The frames at which sections start, ascending."""
        return sorted(self.native_sections)

    def section(self, start: int) -> Section:
        if start not in self._sections:
            self._sections[start] = _read(self.native_sections[start])
        return self._sections[start]

    def starts_within(self, first: int, last: int) -> list[int]:
        return self.starts[bisect_left(self.starts, first) : bisect_right(self.starts, last)]

    def sections_within(self, spans: Iterable[tuple[int, int]]) -> dict[int, Section]:
        return {start: self.section(start) for span in spans for start in self.starts_within(*span)}

    def start_of(self, frame: int) -> int:
        return self.starts[max(bisect_right(self.starts, frame) - 1, 0)]

    def section_over(self, frame: int) -> Section:
        return self.section(self.start_of(frame))

    def is_key(self, frame: int) -> bool:
        return frame in self.native_sections and self.section(frame).key is not None

    def stores_value_at(self, frame: int) -> bool:
        """Whether a value written here lasts: on a key, or in a baked interval."""
        return self.is_key(frame) or self.section_over(frame).interpolation == FIXED

    def has_interval(self, start: int) -> bool:
        """Whether frames lie between this key and the next. If not, the app forces STEP on it."""
        return start != self.starts[-1] and start + 1 not in self.native_sections

    def reach(self, frame: int, count: int) -> tuple[int, int]:
        """The frames that a change here can alter. Curves take their slope from the next key."""
        index = bisect_right(self.starts, frame) - 1
        first = self.starts[max(index - (2 if frame in self.native_sections else 1), 0)]
        last = self.starts[index + 2] if index + 2 < len(self.starts) else count - 1
        return min(first, frame), max(last, frame)

    def describe_sections(self, starts: Iterable[int]) -> dict[str, Any]:
        return {str(start): self.section(start).describe() for start in starts}

    def holds(self, frame: int, wanted: Section | None) -> bool:
        """Whether it has that section there, or none. A mode counts only if it has an interval."""
        if wanted is None or frame not in self.native_sections:
            return wanted is None and frame not in self.native_sections
        found = self.section(frame)
        if not self.has_interval(frame):
            found = found._replace(interpolation=wanted.interpolation)
        return same_section(found, wanted)

    def require_unlocked(self) -> None:
        if self.layer.is_locked:  # The API itself ignores the lock.
            raise self.lock_refusal()

    def lock_refusal(self, code: str = "LOCKED_TRACK") -> Refusal:
        message = f"Track {self.name} is locked, and this edit would change it."
        return Refusal(code, f"{message} Unlock it in Cascadeur.")


def track_holding(scene: Any, object_id: Any) -> Track | None:
    track_id = scene.layers_viewer().layer_id_by_obj_id_or_null(object_id)
    return None if track_id.is_null() else Track(scene, track_id)


def nearest_keys(tracks: Iterable[Track], frame: int) -> list[int]:
    keys = {start for track in tracks for start in track.starts}
    return sorted(sorted(keys, key=lambda key: abs(key - frame))[:4])


def plan_keys(
    track: Track, frames: Iterable[int], interpolation: str | None = None
) -> dict[int, Section]:
    """The sections that key `frames` and keep the track's motion, unless `interpolation` is set."""
    plan = {}
    last = track.starts[-1]
    mode = None if interpolation is None else MODES.index(interpolation)
    for frame in frames:
        split = track.section_over(frame)
        if frame > last:
            # The track had no motion here: the last section is always STEP.
            split = split._replace(interpolation=LINEAR if mode is None else mode)
            plan[last] = split
        if not track.is_key(frame):
            key = Key(split.ik_fk, split.fixation, None, CONTINUOUS_TANGENTS, 1 / 3, 1 / 3)
            plan[frame] = split._replace(key=key)
        if mode is not None:
            plan[frame] = plan.get(frame, split)._replace(interpolation=mode)
    return plan


def write_sections(
    scene: Any, editor: Any, track_id: Any, wanted: Mapping[int, Section | None]
) -> None:
    """Inside a transaction, with the layers editor: add, change and (for None) remove sections."""
    if not wanted:
        return
    track = Track(scene, track_id)
    kept = {frame: section for frame, section in wanted.items() if section is not None}
    new_keys = [f for f, section in kept.items() if section.key is not None and not track.is_key(f)]
    removed = (wanted.keys() - kept.keys()) & track.native_sections.keys()
    # Unset, key, change: replacing a rigged character's sections in bulk has crashed the app.
    for frame in removed:
        editor.unset_section(frame, track_id)
    for frame in sorted(new_keys):
        editor.set_fixed_interpolation_or_key_if_need(track_id, frame, True)
    is_outdated = bool(new_keys or removed)
    for change in (_change, _replace):
        if is_outdated:
            track, is_outdated = Track(scene, track_id), False
        for frame, section in kept.items():
            if frame == track.starts[-1]:  # Changing its mode is said to crash the app.
                section = section._replace(interpolation=track.section(frame).interpolation)
            if not same_section(track.section(frame), section):
                change(editor, track, frame, section)
                is_outdated = True


def same_section(one: Section, other: Section) -> bool:
    """Easing weights are stored as float32."""
    if one == other or one.key is None or other.key is None:
        return one == other
    weights = zip(one.key[-2:], other.key[-2:], strict=True)
    same_text = one.interpolation != AI or one.description == other.description
    same_rest = one[:3] == other[:3] and one.key[:-2] == other.key[:-2]
    return same_text and same_rest and all(abs(a - b) < 1e-6 for a, b in weights)


def _change(editor: Any, track: Track, frame: int, section: Section) -> None:
    editor.change_section(frame, track.id, lambda native: _assign(native, section))


def _replace(editor: Any, track: Track, frame: int, section: Section) -> None:
    """For what `_change` left: IK or FK, and reportedly all but a transaction's first change."""
    _assign(native := track.native_sections[frame], section)
    native.interval.common.ik_fk = csc.layers.layer.IkFk(section.ik_fk)
    if section.key is not None:
        native.key.common.ik_fk = csc.layers.layer.IkFk(section.key.ik_fk)
    editor.set_section(native, frame, track.id)


def _read(native: Any) -> Section:
    interval, key = native.interval, native.key
    if key is not None:
        common = key.common
        key = Key(
            int(common.ik_fk),
            int(common.fixation),
            plain(key.label),
            int(key.tangents),
            plain(key.left_weight_velocity),
            plain(key.right_weight_velocity),
        )
    common, mode = interval.common, int(interval.interpolation)
    description = interval.description_for_ai_interpolation if mode == AI else ""
    return Section(mode, int(common.ik_fk), int(common.fixation), key, description)


def _assign(native: Any, section: Section) -> None:
    """IK and FK stay as they are: setting them aborts the transaction."""
    enums = csc.layers.layer
    native.interval.interpolation = enums.Interpolation(section.interpolation)
    native.interval.common.fixation = enums.Fixation(section.fixation)
    if section.interpolation == AI:
        native.interval.description_for_ai_interpolation = section.description
    if (key := section.key) is not None:
        if key.tangents == CONTINUOUS_TANGENTS:  # Hand-set ones cannot be read, so not put back.
            native.key.tangents = enums.Tangents(CONTINUOUS_TANGENTS)
        native.key.common.fixation = enums.Fixation(key.fixation)
        native.key.left_weight_velocity = key.left_weight_velocity
        native.key.right_weight_velocity = key.right_weight_velocity
        if plain(native.key.label) != key.label:
            native.key.label = csc.Guid(key.label) if isinstance(key.label, str) else key.label
