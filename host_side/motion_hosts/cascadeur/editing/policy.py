"""The states of a scene in which a character is not edited, each for a reason in the app."""

from collections.abc import Collection, Iterator
from typing import Any

import csc

from ..failures import Refusal
from ..rig.character import Character
from ..tracks import (
    AI,
    CLAMPED_BEZIER,
    CONTINUOUS_TANGENTS,
    FIXED,
    IK,
    MODES,
    NONE,
    Section,
    Track,
    nearest_keys,
)
from .transaction import Edit


def refuse_clamped(scene: Any) -> None:
    """Undo was seen to miss the earlier state of a clip with such an interval."""
    for layer in scene.layers_viewer().layers_map().values():
        for frame, section in layer.sections.items():
            if int(section.interval.interpolation) == CLAMPED_BEZIER:
                raise Refusal(
                    "UNSUPPORTED_CLAMPED_RECOVERY",
                    f"Track {layer.header.name} is CLAMPED_BEZIER at frame {frame}, and Cascadeur "
                    "cannot reliably undo edits of such a clip. Give it another mode.",
                )


def require_own_unlocked(character: Character, track: Track, code: str = "UNSAFE_TRACK") -> None:
    track.require_unlocked(code)
    if others := set(track.layer.obj_ids) - character.owned:
        name = min(map(character.scene.model_viewer().get_object_name, others))
        raise Refusal(
            code,
            f"Track {track.name} also holds {name}, which is not part of the character. Move that "
            "to another track in Cascadeur.",
        )


def require_body_tracks(edit: Edit, character: Character) -> None:
    """The solver can move any Point, so this concerns all of the character's tracks."""
    [subject] = edit.subjects
    with_points = {subject.track_of.get(point) for point in character.points.values()}
    for key, track in edit.tracks.items():
        require_own_unlocked(character, track)
        refuse_ai(edit, key)
        for frame, section in sections_in_reach(edit, key) if key in with_points else ():
            if section.ik_fk != IK or (section.key and section.key.ik_fk != IK):
                raise Refusal(
                    "UNSUPPORTED_RIG_MODE",
                    f"Track {track.name} is not IK at frame {frame}, so its Points do not lead. "
                    "Switch it to IK in Cascadeur.",
                )


def refuse_ai(edit: Edit, key: str) -> None:
    for frame, section in sections_in_reach(edit, key):
        if section.interpolation == AI:
            raise Refusal(
                "UNSUPPORTED_AI_INTERPOLATION",
                f"Track {edit.tracks[key].name} has AI interpolation at frame {frame}, which an "
                "edit would regenerate. Give it another mode.",
            )


def require_plain_curves(edit: Edit, written: Collection[str]) -> None:
    """An edit that promises to keep every curve must be able to read them all."""
    if csc.additive_layers.get_manager(edit.scene).get_stacked_layers_count():
        raise Refusal(
            "UNSUPPORTED_ADDITIVE_LAYERS",
            "The scene has additive layers, which cannot be read. Merge them in Cascadeur.",
        )
    for key, track in edit.tracks.items():
        # Only this query: reading a Cycle object corrupts the app's heap.
        if csc.layers.CyclesViewer(track.layer).any_cycles_exist_in_frames(0, edit.frame_count - 1):
            raise Refusal(
                "UNSUPPORTED_CYCLES", f"Track {track.name} has a cycle. Remove it in Cascadeur."
            )
        for frame, section in sections_in_reach(edit, key):
            refuse_custom_tangents(track, frame, section)
            if key in written and section.interpolation in (FIXED, NONE):
                raise Refusal(
                    "UNSUPPORTED_EDIT_TRACK",
                    f"Track {track.name} is {MODES[section.interpolation]} at frame {frame}, so it "
                    "has no curve there. Use offset_semantic_pose_sequence on each frame.",
                )


def require_keys(track: Track, frames: Collection[int]) -> None:
    for frame in frames:
        if not track.is_key(frame):
            nearest = nearest_keys([track], frame)
            raise Refusal(
                "CURVE_KEY_REQUIRED",
                f"Track {track.name} has no key at frame {frame}; the nearest are {nearest}. Use "
                "those, or offset_semantic_pose_sequence, which adds keys.",
            )


def refuse_custom_tangents(track: Track, frame: int, section: Section) -> None:
    if section.key and section.key.tangents != CONTINUOUS_TANGENTS:
        raise Refusal(
            "UNSUPPORTED_CUSTOM_TANGENTS",
            f"The key at frame {frame} of track {track.name} has hand-set tangents, which cannot "
            "be read and so cannot be kept. Do this in Cascadeur, or reset them.",
        )


def sections_in_reach(edit: Edit, key: str) -> Iterator[tuple[int, Section]]:
    track = edit.tracks[key]
    for start in {track.start_of(first) for first, _ in edit.spans}:
        yield start, track.section(start)
    yield from edit.before[0].sections[key].items()
