"""Frame numbers."""

from typing import Any

from .faults import Refusal


def stored_frame(scene: Any, frame: int | None) -> int:
    """A frame that holds data, the playhead by default. Keying any other aborts the app."""
    if frame is None:
        return int(scene.get_current_frame())
    count = scene.data_viewer().get_animation_size()
    if frame >= count:
        raise Refusal(
            "FRAME_OUT_OF_RANGE",
            f"`frame` {frame} is not stored. Use a frame from 0 to {count - 1}.",
        )
    return frame
