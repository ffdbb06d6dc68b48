"""Carrying a change of a track's sections over to the track as it is now."""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from ..tracks import CONTINUOUS_TANGENTS, LINEAR, STEP, Section, Track

Mode = tuple[int, str]
"""An interval's interpolation, and its description."""

_FORCED: Mode = (STEP, "")


class _Clash(Exception):
    pass


class Sections:
    """Some of a track's sections, as a record has them."""

    def __init__(self, own: Mapping[int, Section]) -> None:
        self.own, self._starts = own, sorted(own)

    def mode(self, start: int) -> Mode | None:
        """None where the app forces STEP, which then says nothing of what anyone wanted."""
        section = self.own[start]
        is_forced = start + 1 in self.own or start == self._starts[-1]
        return None if is_forced and section.interpolation == STEP else _mode_of(section)

    def mode_over(self, frame: int) -> Mode | None:
        index = bisect_right(self._starts, frame)
        return self.mode(self._starts[index - 1]) if index else None


class SectionMerge:
    """Gives `now` what leads from `base` to `goal`, and keeps all else that it has."""

    def __init__(self, now: Track, base: Mapping[int, Section], goal: Mapping[int, Section]):
        self._now, self._base, self._goal = now, Sections(base), Sections(goal)
        self._plan: dict[int, Section | None] = {}
        self._modes: dict[int, Mode | None] = {}
        self.clashes: dict[int, str] = {}
        """By frame, what has happened there since."""
        self.in_use: list[int] = []
        """Keys that were to go, and stay because they hold later work."""
        self.without_tangents: list[int] = []
        """Keys whose hand-set tangents cannot be brought back."""

    def merged(self, reposed: Collection[int], skipped: Collection[int]) -> Track:
        """The values on the frames in `reposed` are no longer those of `base`."""
        for frame in sorted(self._base.own.keys() | self._goal.own.keys()):
            if frame not in skipped and self._base.own.get(frame) != self._goal.own.get(frame):
                try:
                    self._merge(frame, frame in reposed)
                except _Clash as clash:
                    self.clashes[frame] = str(clash)
        keyed = self._now.planned(self._plan)
        return keyed.planned(dict(self._with_modes(keyed)))

    def _merge(self, frame: int, is_reposed: bool) -> None:
        base, goal = self._base.own.get(frame), self._goal.own.get(frame)
        now = self._now.section(frame) if frame in self._now.native_sections else None
        old, new = base and self._base.mode(frame), goal and self._goal.mode(frame)
        found = now and self._mode_now(frame)
        is_remoded = bool(old and found and old != found)
        if goal is None:
            if base and now and (is_reposed or is_remoded or _rest(base) != _rest(now)):
                self.in_use.append(frame)
                self._modes[frame] = found if is_remoded else self._goal.mode_over(frame) or found
            elif now:
                self._plan[frame] = None
        elif base is None:
            if now is None:
                self._put(frame, goal, new)
            elif _rest(now) != _rest(goal) or (new and found and new != found):
                raise _Clash("has been keyed")
        elif now is None:
            if _rest(base) != _rest(goal) or (old and new and old != new):
                raise _Clash("has lost its key")
        else:
            if old and new and found:
                found = _three_way(old, new, found)
            self._put(frame, _three_way(_rest(base), _rest(goal), _rest(now)), found or new)

    def _put(self, frame: int, section: Section, mode: Mode | None) -> None:
        now = self._now
        is_there = now.is_key(frame) and now.section(frame).has_custom_tangents
        if section.key and section.has_custom_tangents and not is_there:
            self.without_tangents.append(frame)
            section = section._replace(key=section.key._replace(tangents=CONTINUOUS_TANGENTS))
        self._plan[frame], self._modes[frame] = section, mode

    def _with_modes(self, keyed: Track) -> Iterator[tuple[int, Section]]:
        """A key that comes or goes can give the one before it an interval, or take it away."""
        nearby = {keyed.start_of(frame - 1) for frame in self._plan}
        for frame in nearby | self._modes.keys():
            mode = _FORCED
            if keyed.has_interval(frame):
                mode = (
                    (self._modes[frame] if frame in self._modes else self._mode_now(frame))
                    or self._goal.mode_over(frame)
                    or self._mode_now(self._now.start_of(frame + 1))
                    or (LINEAR, "")
                )
            yield frame, keyed.section(frame)._replace(interpolation=mode[0], description=mode[1])

    def _mode_now(self, start: int) -> Mode | None:
        return _mode_of(self._now.section(start)) if self._now.has_interval(start) else None


def _mode_of(section: Section) -> Mode:
    return section.interpolation, section.description


def _rest(section: Section) -> Section:
    return section._replace(interpolation=STEP, description="")


def _three_way(base: Any, goal: Any, now: Any) -> Any:
    """Field by field."""
    if goal in (base, now):
        return now
    if now == base:
        return goal
    if not all(hasattr(each, "_fields") for each in (base, goal, now)):
        raise _Clash("has another interpolation, easing or kind of key")
    return type(now)(*map(_three_way, base, goal, now))
