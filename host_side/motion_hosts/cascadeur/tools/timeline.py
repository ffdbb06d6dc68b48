"""Making a clip longer."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..bounds import Bounds, read_bounds, write_bounds
from ..context import TabContext
from ..editing.key_plans import apply_plan, declare_plan
from ..editing.transaction import Edit, edit_handler
from ..editing.writing import write_back
from ..failures import Mismatch, Refusal
from ..frames import frame_count
from ..native import interpolate
from ..recording.capture import Capture, beyond_tolerance, first_marked, reread
from ..recording.records import LENGTH_ONLY
from ..recording.spans import Spans, frames_in, joined, spans_of
from ..recording.subjects import Subject, subjects_of
from ..replies import Result
from ..tracks import LINEAR, STEP, Track
from ..watching.showing import locks_named


@edit_handler
def extend_timeline(context: TabContext, last_frame: int) -> Result:
    scene = context.tab.scene
    old_last = frame_count(scene) - 1
    result = {"scene_name": context.tab.name, "previous_frame_count": old_last + 1}
    if last_frame <= old_last:
        return result | {"extended": False, "frame_count": old_last + 1}
    layers = scene.layers_viewer().layers_map()
    tracks = [
        Track(scene, k) for k, layer in layers.items() if layer.obj_ids and not layer.is_locked
    ]
    if not tracks:
        raise Refusal("NO_TRACK", "The scene has no unlocked track to key. Unlock or add one.")
    subjects = subjects_of(
        context.tab.rigs, (each for track in tracks for each in track.layer.obj_ids)
    )
    frames = [old_last, last_frame]
    spans = _reach(scene, subjects, frames)
    edit = Edit(
        context, "Extend timeline", subjects, frames, spans=spans, about=LENGTH_ONLY, resizes=True
    )
    # The pose is the same at both ends, so LINEAR holds it, and later keys in between will move.
    plan = {}
    for track in tracks:
        final = track.section(end := track.starts[-1])
        plan[track.key] = {
            end: final._replace(interpolation=LINEAR),
            last_frame: final._replace(interpolation=STEP),
        }
    declare_plan(edit, plan)
    bendable: list[tuple[Subject, Capture]] = []

    def apply(model: Any, updater: Any) -> None:
        bendable.extend((s, _points_in_reach(edit, s)) for s in subjects if s.character)
        # Keying a frame that is not yet stored aborts the app; placing a section there is safe.
        for track in tracks:
            final = track.native_sections[track.starts[-1]]
            model.layers_editor().set_section(final, last_frame, track.id)
        model.fit_animation_size_by_layers()
        updater.generate_update()
        if (count := frame_count(scene)) <= last_frame:
            raise Mismatch("FRAME_OUT_OF_RANGE", f"Cascadeur kept the clip at {count} frames.")
        apply_plan(edit, model)
        for subject, before in zip(subjects, edit.before, strict=True):
            held = replace(before, frames=np.array([last_frame]), values=before.at([old_last]))
            write_back(scene, model, updater, subject, held.only(subject.is_source))
        interpolate(updater)

    def verify() -> None:
        for subject, before, after in zip(subjects, edit.before, edit.after, strict=True):
            moved = beyond_tolerance(subject, before.at([old_last]), after.at(frames))
            if where := first_marked(subject, frames, moved):
                raise Mismatch("READBACK_MISMATCH", f"The last pose is not held by {where}.")

    edit.commit(apply, verify)
    # Bounds do not grow by themselves. Leave any that the artist had set short of the old end.
    bounds = read_bounds(context.tab.view)._asdict()
    for name in ("last_frame", "last_visible_frame"):
        if old_last <= bounds[name] < last_frame:
            bounds[name] = last_frame
    edit.once_completed.append(lambda: write_bounds(context.tab.view, Bounds(**bounds)))
    shifts = (np.nanmax(np.abs(reread(scene, s, old) - old.values)) for s, old in bendable)
    result |= locks_named(Track(scene, k) for k, own in layers.items() if own.obj_ids)
    return result | {
        "extended": True,
        "frame_count": frame_count(scene),
        "tracks_keyed": len(tracks),
        "boundary": bounds,
        "max_character_shift": round(float(max(shifts, default=0)), 4),
    }


def _reach(scene: Any, subjects: list[Subject], frames: list[int]) -> Spans:
    """The new in-betweens had no earlier state, so reading them all would show nothing."""
    reached, count = [(frame, frame) for frame in frames], frame_count(scene)
    for subject in subjects:
        for track in subject.read_tracks(scene).values():
            span = track.reach(track.starts[-1], count)
            # Only a prop's keys count: all frames between them would be read on characters too.
            reached += [span] if subject.character else spans_of(track.starts_within(*span))
    return joined(reached)


def _points_in_reach(edit: Edit, subject: Subject) -> Capture:
    """A curve into the former last key gets a key after it, which can alter its slope."""
    frames = np.array(sorted(f for f in frames_in(edit.spans) if f < edit.frame_count))
    blank = np.zeros((len(frames), subject.width), np.float32)
    wanted = Capture(subject.key, subject.layout, [], frames, blank, {}).only(subject.is_point)
    return replace(wanted, values=reread(edit.scene, subject, wanted))
