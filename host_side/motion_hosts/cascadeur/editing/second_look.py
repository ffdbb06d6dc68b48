"""Reading a pose again in a later turn, by which time AutoPosing may have posed it anew."""

from collections.abc import Collection, Generator, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import numpy as np

from ..app_log import listening
from ..context import TabContext
from ..failures import Failure
from ..recording.capture import (
    Capture,
    Cells,
    beyond_tolerance,
    difference,
    first_marked,
    recapture,
    reread,
)
from ..recording.subjects import Subject

_TRIES = 3


class Change(NamedTuple):
    where: str
    may_be_the_artists: bool


@contextmanager
def commands_in(scene: Any) -> Iterator[list[str]]:
    """Collects the steps and Undos that the app logs for a scene meanwhile."""
    commands: list[str] = []

    def on_message(source: Any, message: str, *_others: object) -> None:
        if source == scene and "command" in message.lower():
            commands.append(message)

    with listening(on_message):
        yield commands


def change_in_next_turn(
    context: TabContext, left: list[tuple[Subject, Capture]], frames: Collection[int]
) -> Generator[None, None, Change | None]:
    """Whether the Points on `frames` are no longer as `left`. No other request runs meanwhile."""
    with commands_in(scene := context.tab.scene) as commands:
        for _ in range(_TRIES):
            with suppress(RuntimeError):
                yield from context.tabs.next_turn(context.tab)
                return _change(scene, left, frames, bool(commands))
    raise Failure("failed", "HOST_ERROR", "The pose was written, but could not be read again.")


def _change(
    scene: Any, left: list[tuple[Subject, Capture]], frames: Collection[int], has_new_steps: bool
) -> Change | None:
    posed = [np.outer(np.isin(own.frames, list(frames)), s.is_point) for s, own in left]
    for (subject, own), cells in zip(left, posed, strict=True):
        now = reread(scene, subject, own.only(cells))
        if where := first_marked(subject, own.frames, beyond_tolerance(subject, own.values, now)):
            pairs = zip(left, posed, strict=True)
            others = (_differs_elsewhere(scene, *each, cells) for each, cells in pairs)
            return Change(where, has_new_steps or any(others))
    return None


def _differs_elsewhere(scene: Any, subject: Subject, left: Capture, posed: Cells) -> bool:
    """AutoPosing makes no keys, and moves only the pose that was written."""
    keyed = np.zeros(posed.shape, bool)
    for group in subject.groups:
        keys = list(left.sections.get(group.track or "", ()))
        keyed[:, group.columns] = np.isin(left.frames, keys)[:, None]
    rest = left.only(keyed & subject.is_source & ~posed)
    return difference(subject, rest, recapture(scene, subject, rest)) is not None
