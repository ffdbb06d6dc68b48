"""The app's transactions and Undo, made safe to call."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import csc

from .bounds import read_bounds, write_bounds
from .failures import Refusal
from .frames import frame_count
from .tab import Tab

PEEK_LABEL = "Read refreshed frames"
T = TypeVar("T")
Apply = Callable[[Any, Any], None]
"""Takes the model editor and the scene updater."""


class _NothingToCommit(Exception):
    pass


def modify(scene: Any, label: str, apply: Apply) -> None:
    """One transaction, which first refreshes the frames that an earlier edit has left stale.

    Raises what `apply` raised, which the app may have swallowed.
    """
    errors: list[Exception] = []

    def guarded(model: Any, update: Any, updater: Any) -> None:
        try:
            interpolate(updater)
            apply(model, updater)
        except Exception as error:
            errors.append(error)
            raise

    try:
        committed = scene.modify_update(f"motion-broker: {label}", guarded) is True
    except Exception:
        if not errors:
            raise
    if errors:
        raise errors[0]
    if not committed:
        raise RuntimeError("Cascadeur turned the edit down, and gave no reason.")


def peek(scene: Any, read: Callable[[], T]) -> T:
    """Read with no frame stale. The transaction is aborted, so Undo and Redo stay as they are."""
    found: list[T] = []

    def read_and_abort(_model: Any, _updater: Any) -> None:
        found.append(read())
        raise _NothingToCommit("This was only a read.")

    with suppress(_NothingToCommit):
        modify(scene, PEEK_LABEL, read_and_abort)
    return found[0]


def set_values(model: Any, updater: Any, frame: int, values: Mapping[Any, Any]) -> None:
    """By data id. The app then works out the rest of that frame."""
    editor = model.data_editor()
    for data_id, value in values.items():
        editor.set_data_value(data_id, frame, value)
    updater.run_update(set(values), frame)


def interpolate(updater: Any) -> None:
    interpolator = updater.get_interpolator()
    interpolator.reload()
    interpolator.interpolate()


def run_action(name: str) -> None:
    """It acts on whichever tab is in front; see `in_front`."""
    csc.app.get_application().get_action_manager().call_action(name)


@contextmanager
def in_front(tab: Tab) -> Iterator[None]:
    """Bring a tab to the front and then go back. Never yield inside: the tab bar may switch."""
    manager = csc.app.get_application().get_scene_manager()
    earlier = manager.current_scene()
    if earlier == tab.view:
        yield
        return
    try:
        manager.set_current_scene(tab.view)
        if manager.current_scene() != tab.view:
            raise Refusal(
                "SCENE_MISMATCH", f"{tab.name} would not come to the front. Select it in Cascadeur."
            )
        yield
    finally:
        if earlier is not None:
            manager.set_current_scene(earlier)


@contextmanager
def whole_clip_visible(tab: Tab) -> Iterator[None]:
    """Undo leaves a character stale on frames outside the timeline's bounds."""
    earlier = read_bounds(tab.view)
    wide = earlier.widened_to(0, frame_count(tab.scene) - 1)
    if wide == earlier:
        yield
        return
    try:
        write_bounds(tab.view, wide)
        yield
    finally:
        write_bounds(tab.view, earlier)
