"""The frames that a clip stores."""

from typing import Any

from .failures import Refusal


def frame_count(scene: Any) -> int:
    return int(scene.data_viewer().get_animation_size())


def stored_frame(scene: Any, frame: int | None) -> int:
    """A frame that holds data, the playhead by default. Keying any other aborts the app."""
    if frame is None:
        return int(scene.get_current_frame())
    count = frame_count(scene)
    if frame >= count:
        raise Refusal(
            "FRAME_OUT_OF_RANGE",
            f"Frame {frame} is not stored. Use a `frame` from 0 to {count - 1}, or "
            "lengthen the clip first: a `pose` of cascadeur_edit does, as does extend_timeline.",
        )
    return frame


def frame_rate(view: Any) -> float:
    return float(view.get_setting_handler().get_float_value("Scene", "Fps"))
