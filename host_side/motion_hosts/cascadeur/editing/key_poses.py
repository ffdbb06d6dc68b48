"""The frames that a caller has posed, and so takes for keys of the whole character.

Keying all its tracks at once would bend curves that nobody wrote. So each track gains its key only
when a later edit needs it.
"""

from collections.abc import Iterable

from ..tab import Tab
from ..tracks import Track


def note_posed(tab: Tab, frames_by_track: dict[str, list[int]]) -> None:
    for key, frames in frames_by_track.items():
        tab.posed.setdefault(key, set()).update(frames)


def is_key_pose(tab: Tab, tracks: Iterable[Track], frame: int) -> bool:
    """Not once the pose's own keys have been undone or deleted."""
    return any(frame in tab.posed.get(track.key, ()) and track.holds(frame) for track in tracks)
