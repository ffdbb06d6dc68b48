"""Borrowing the artist's selection, for the app's tools that act on it."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import csc

BORROWED = (
    "The selection was changed and put back, which may have added Undo steps and cleared Redo."
)


@contextmanager
def selecting(scene: Any, objects: Collection[Any] | None, frames: range | None) -> Iterator[None]:
    """None leaves that part of the selection alone. Frames are selected on every track."""
    with ExitStack() as restore:
        if objects is not None:
            restore.callback(_select, scene, list(scene.selector().selected().ordered_ids))
            _select(scene, list(objects))
        if frames is not None:
            selector = scene.get_layers_selector()
            earlier, select = selector.selection(), selector.set_full_selection_by_parts
            if (interval := earlier.frames_interval()).valid():
                tracks = selector.all_included_layer_ids()
                restore.callback(select, tracks, interval.first, interval.last)
            else:
                restore.callback(select, earlier)
            select(list(scene.layers_viewer().layers_map()), frames[0], frames[-1])
        yield


def _select(scene: Any, ids: list[Any]) -> None:
    objects = (each for each in ids if isinstance(each, csc.model.ObjectId))
    scene.selector().select(set(ids), next(objects, csc.model.ObjectId.null()))
