"""The tracks that an edit of a character may not change, each for a reason in the app.

Such a track is no reason to refuse an edit that leaves it alone. It is only marked as protected.
"""

from collections.abc import Collection, Iterator

import csc

from ..failures import Refusal
from ..tracks import AI, FIXED, MODES, NONE, Section, Track, nearest_keys
from .transaction import Edit


def protect_tracks(edit: Edit, lock_code: str = "UNSAFE_TRACK") -> None:
    """Those that are locked, or have an AI interval within reach."""
    for key, track in edit.tracks.items():
        if key in edit.protected:
            edit.protected[key] = track.lock_refusal(lock_code)
        elif (frame := ai_interval_in_reach(edit, track)) is not None:
            edit.protected[key] = ai_refusal(track, frame)


def ai_refusal(track: Track, frame: int) -> Refusal:
    return Refusal(
        "UNSUPPORTED_AI_INTERPOLATION",
        f"Track {track.name} has AI interpolation at frame {frame}, which this edit would "
        "regenerate. Give it another mode.",
    )


def ai_interval_in_reach(edit: Edit, track: Track) -> int | None:
    return next((f for f, own in _sections_in_reach(edit, track) if own.interpolation == AI), None)


def protect_curves(edit: Edit, written: Collection[str]) -> None:
    """An edit that promises to keep every curve must be able to read those that it moves."""
    if csc.additive_layers.get_manager(edit.scene).get_stacked_layers_count():
        raise Refusal(
            "UNSUPPORTED_ADDITIVE_LAYERS",
            "The scene has additive layers, which cannot be read. Merge them in Cascadeur.",
        )
    for key, track in edit.tracks.items():
        if refusal := next(_curve_refusals(edit, track, key in written), None):
            edit.protected.setdefault(key, refusal)


def require_keys(track: Track, frames: Collection[int]) -> None:
    for frame in frames:
        if not track.is_key(frame):
            nearest = nearest_keys([track], frame)
            raise Refusal(
                "CURVE_KEY_REQUIRED",
                f"Track {track.name} has no key at frame {frame}; the nearest are {nearest}. Use "
                "those, or offset_semantic_pose_sequence, which adds keys.",
            )


def custom_tangents_refusal(track: Track, frame: int) -> Refusal:
    return Refusal(
        "UNSUPPORTED_CUSTOM_TANGENTS",
        f"The key at frame {frame} of track {track.name} has hand-set tangents, which cannot "
        "be read and so cannot be kept. Do this in Cascadeur, or reset them.",
    )


def _curve_refusals(edit: Edit, track: Track, is_written: bool) -> Iterator[Refusal]:
    # Only this query: reading a Cycle object corrupts the app's heap.
    if csc.layers.CyclesViewer(track.layer).any_cycles_exist_in_frames(0, edit.frame_count - 1):
        message = f"Track {track.name}, which would move, has a cycle. Remove it in Cascadeur."
        yield Refusal("UNSUPPORTED_CYCLES", message)
    for frame, section in _sections_in_reach(edit, track):
        if section.has_custom_tangents:
            yield custom_tangents_refusal(track, frame)
    for frame in sorted(edit.frames):
        # The last key is always STEP, so there the interval before it tells.
        mode = track.section_over(frame - (frame == track.starts[-1])).interpolation
        if mode in (FIXED, NONE):
            yield Refusal(
                "UNSUPPORTED_EDIT_TRACK" if is_written else "PROTECTED_CURVE_DATA_CHANGED",
                f"Track {track.name}, which would move, is {MODES[mode]} at frame {frame}, so it "
                "has no curve there. Use offset_semantic_pose_sequence on each frame.",
            )


def _sections_in_reach(edit: Edit, track: Track) -> Iterator[tuple[int, Section]]:
    """Those of the intervals that a change on the edit's frames would reshape."""
    reaches = {track.reach(frame, edit.frame_count) for frame in edit.frames}
    starts = {start for first, last in reaches for start in track.starts_within(first, last - 1)}
    return (
        (start, track.section(start)) for start in sorted(starts | edit.frames & {*track.starts})
    )
