"""Key poses: frames that a caller has posed, and will treat as keys of the whole character.

A pose keys only the tracks that it writes, since keying the others would bend their curves. Those
gain their key when a later edit needs it.
"""

from collections.abc import Iterable

from ..tab import Tab
from ..tracks import Track


def note_posed(tab: Tab, frames_by_track: dict[str, list[int]]) -> None:
    for key, frames in frames_by_track.items():
        tab.posed.setdefault(key, set()).update(frames)


def is_key_pose(tab: Tab, tracks: Iterable[Track], frame: int) -> bool:
    """False once the pose's own keys have been undone or deleted."""
    return any(
        frame in tab.posed.get(track.key, ()) and track.stores_value_at(frame) for track in tracks
    )
