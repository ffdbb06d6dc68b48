"""Planned changes to the sections of several tracks: making them, and checking that they held."""

from collections.abc import Mapping
from typing import Any

from ..failures import Mismatch
from ..tracks import Section, same_section, write_sections
from .transaction import Edit

Plan = Mapping[str, Mapping[int, Section | None]]
"""Track id, then frame, then the section to be there."""


def apply_plan(edit: Edit, model: Any, plan: Plan) -> None:
    if any(plan.values()):
        editor = model.layers_editor()
        for key, sections in plan.items():
            write_sections(edit.scene, editor, edit.tracks[key].id, sections)
        editor.normalize_sections(edit.scene)


def verify_plan(edit: Edit, plan: Plan) -> None:
    """After the commit, which is when the app finishes sections."""
    for key, sections in plan.items():
        track = edit.tracks_after[key]
        for frame, wanted in sections.items():
            found = track.section(frame) if frame in track.native_sections else None
            if wanted is None or found is None:
                holds = wanted is found
            elif track.has_interval(frame):
                holds = same_section(found, wanted)
            else:
                holds = same_section(found._replace(interpolation=wanted.interpolation), wanted)
            if not holds:
                raise Mismatch(
                    "KEY_READBACK_FAILED",
                    f"Cascadeur did not keep the change at frame {frame} of track {track.name}.",
                )
