"""Moving a character's keys in time, with their poses."""

import itertools
from typing import Any

import numpy as np

from ..context import TabContext
from ..editing.body import BodyEdit
from ..editing.key_plans import apply_captures, apply_plan, declare_plan
from ..editing.key_poses import is_key_pose
from ..editing.time_maps import retimed_capture, retimed_sections
from ..editing.transaction import edit_handler
from ..editing.writing import write_values
from ..failures import Mismatch, Refusal
from ..recording.capture import Capture, beyond_tolerance, first_marked, held_cells
from ..recording.subjects import character_subject
from ..replies import Result, note_omitted, rounded, take_fitting
from ..rig.roles import roles_of
from ..tracks import FIXED, Section, Track

_PLANTED = {
    "left_foot": ("center", "heel", "toe", "toe_direction", "toe_orientation"),
    "right_foot": ("toe", "toe_direction", "toe_orientation"),
}
_PLANTED_BEFORE, _PLANTED_AFTER = 0.02, 0.03
_SOLVED_SHARE = 40
"""For solver output, so 0.4 cm: that far can a straight knee move when its ankle moves 0.002."""
_KEY_LISTS = ("frames_written", "source_frames", "target_frames")


@edit_handler
def retime_character_motion(
    context: TabContext, character_id: str, keys: list[Result], stabilize_contacts: bool
) -> Result:
    character = context.tab.character(character_id)
    sources, targets = ([key[end] for key in keys] for end in ("source", "target"))
    _require_layout(context, character.tracks(), sources)
    subject = character_subject(character)
    touched = range(sources[0], sources[-1]) if stabilize_contacts else sources
    edit = BodyEdit(context, "Retime", subject, targets, touched)
    by_source = dict(zip(sources, keys, strict=True))
    sections = {key: retimed_sections(track, by_source) for key, track in edit.tracks.items()}
    for key, own in sections.items():
        declare_plan(edit, {key: {**dict.fromkeys(edit.tracks[key].starts), **own}})
    contacts = _Contacts(edit) if stabilize_contacts else None
    goals: list[Capture] = []
    report: Result = {}

    def apply(model: Any, updater: Any) -> None:
        goals.append(goal := retimed_capture(subject, edit.before[0], by_source, sections))
        if contacts:
            contacts.require_planted(sources)
        apply_captures(edit, model, updater, [(subject, goal)], edit.frame_count)
        if contacts:
            contacts.pin(model, updater, sections)

    def verify() -> None:
        [goal], [after] = goals, edit.after
        found = after.at(goal.frames)
        moved = beyond_tolerance(subject, goal.values, found) & subject.is_source
        moved |= beyond_tolerance(subject, goal.values, found, _SOLVED_SHARE)
        moved &= held_cells(subject, goal, edit.tracks_after)
        if contacts:
            moved[np.isin(goal.frames, targets, invert=True)] = False
        if where := first_marked(subject, goal.frames, moved):
            raise Mismatch("KEY_POSE_CHANGED", f"The solver changed the pose of {where}.")
        gaps = {gap["frame"]: gap for gap in edit.check_connections(edit.frames_in_reach())}
        edit.gaps = [gaps[frame] for frame in targets]
        report.update(contacts.verify() if contacts else {})

    edit.commit(apply, verify)
    wanted = edit.positions(edit.before[0], sources)
    result = edit.report(wanted, len(edit.points) * len(keys))
    result.update(source_frames=sources, target_frames=targets, contacts=rounded(report))
    for field in _KEY_LISTS:
        result[field] = take_fitting(result[field], context.result_limit // 5)
        if (shown := len(result[field])) < len(keys):
            note_omitted(result, field, f"Only the first {shown} of those that you gave.")
    errors = np.abs(edit.positions(edit.after[0], targets) - wanted).max(axis=(1, 2)).tolist()
    listed = take_fitting(
        zip(map(str, targets), rounded(errors), strict=True), context.room_in(result)
    )
    if len(listed) < len(keys):
        note_omitted(result, "key_pose_point_errors", "max_target_adjustment is the largest.")
    return result | {"key_pose_point_errors": dict(listed)}


def _require_layout(context: TabContext, tracks: list[Track], sources: list[int]) -> None:
    posed = {frame for frame in sources if is_key_pose(context.tab, tracks, frame)}
    keyed = sorted(posed.union(*(track.starts for track in tracks)))
    if keyed != sources:
        odd = min(set(keyed) ^ set(sources))
        problem = f"lacks {odd}" if odd in keyed else f"has {odd}, where there is no key"
        shown = ", ".join(map(str, keyed[:200])) + (", …" if len(keyed) > 200 else "")
        raise Refusal(
            "KEY_LAYOUT_MISMATCH",
            f"`keys` {problem}. Give each of the character's {len(keyed)} keyed frames as a "
            f"source: {shown}.",
        )


class _Contacts:
    """The left foot and the right toes, held still by baking their tracks."""

    def __init__(self, edit: BodyEdit) -> None:
        roles = roles_of(edit.character)
        self._edit = edit
        self._points = [roles.point(r, slot) for r, slots in _PLANTED.items() for slot in slots]
        self._indices = [edit.points.index(point) for point in self._points]
        self._tracks = {edit.subject.track_of[point] or "" for point in self._points} - {""}
        self._between = [f for a, b in itertools.pairwise(edit.posed) for f in range(a + 1, b)]
        self._anchors = np.empty((0, 3))

    def require_planted(self, sources: list[int]) -> None:
        keyed = self._edit.positions(self._edit.before[0], sources)[:, self._indices]
        self._anchors = keyed[0]
        drift = np.linalg.norm(keyed - self._anchors, axis=2)
        if drift.max() > _PLANTED_BEFORE:
            row, index = np.unravel_index(drift.argmax(), drift.shape)
            raise Refusal(
                "MOVING_CONTACT",
                f"{self._points[index].name} has moved by frame {sources[row]}, and "
                "stabilize_contacts needs a still left foot and right toes. Leave it out.",
            )

    def pin(self, model: Any, updater: Any, sections: dict[str, dict[int, Section]]) -> None:
        edit = self._edit
        for key in self._tracks:
            baked = {frame: s._replace(interpolation=FIXED) for frame, s in sections[key].items()}
            declare_plan(edit, {key: baked})
        apply_plan(edit, model)
        edit.intent.add_values(self._between, [each.id for each in edit.subject.attributes])
        data_ids = [point.data_id("global_position") for point in self._points]
        values = dict(zip(data_ids, self._anchors.astype(np.float32), strict=True))
        write_values(edit.scene, model, updater, edit.subject, dict.fromkeys(self._between, values))
        updater.get_interpolator().reload()  # Interpolating here has never been tried in the app.
        edit.ends_interpolated = False

    def verify(self) -> Result:
        edit = self._edit
        frames = [*self._between, *edit.posed]
        solved = edit.positions(edit.after[0], frames)[:, self._indices]
        worst = float(np.linalg.norm(solved - self._anchors, axis=2).max())
        if worst > _PLANTED_AFTER:
            raise Mismatch(
                "CONTACT_STABILITY_FAILED", f"A planted Point slid by {worst:.2f} units."
            )
        writes = len(self._between) * len(self._points)
        return {
            "max_planted_error": worst,
            "baked_tracks": len(self._tracks),
            "point_writes": writes,
        }
