"""The keys that an in-between is made from."""

from bisect import bisect_right
from typing import Any

import csc

from ..tracks import AI, FIXED, Track


def holds(track: Track, frame: int) -> bool:
    """As `Track.stores_value_at`, but on a key it does not copy all the track's sections."""
    return bool(track.layer.is_key(frame)) or track.section_over(frame).interpolation == FIXED


def shaping_keys(track: Track, frame: int) -> list[int]:
    """The interval's two keys, and the one beyond each, from which a curve takes its slope."""
    after = bisect_right(track.starts, frame)
    return track.starts[max(after - 2, 0) : after + 2]


def is_readable(track: Track, keys: list[int]) -> bool:
    """Hand-set tangents and AI intervals can change with nothing to show for it."""
    return not any(s.interpolation == AI or s.has_custom_tangents for s in map(track.section, keys))


def has_additive_layers(scene: Any) -> bool:
    """Their keys cannot be read."""
    return bool(csc.additive_layers.get_manager(scene).get_stacked_layers_count())
