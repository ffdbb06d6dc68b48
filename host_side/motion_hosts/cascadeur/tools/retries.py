"""Whether a scene has changed since a save or export whose caller never heard how it ended.

If not, a retry gets that outcome. Otherwise, and in any doubt, it runs again. The app has no flag
for unsaved changes, so its log must be silent and all that can be read must be the same.
"""

import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import csc

from ..bounds import read_bounds
from ..checksums import sha256_if_readable
from ..context import AppContext, TabContext
from ..editing.scene_digest import scene_digests
from ..failures import Refusal
from ..frames import frame_count
from ..recording.capture import capture
from ..recording.subjects import subjects_of
from ..registry import app_handler
from ..replies import Result
from ..tab import Tab
from ..tracks import FIXED, Track

_LONG_S = 1.0
"""A caller can go without a sign. What was quicker than this is simply done again."""
_MOST_VALUES = 500_000
"""Reading more would cost a save more than doing it again does."""


@contextmanager
def remembering_scene(context: TabContext, note: str) -> Iterator[None]:
    """Around a save or export. Reading the whole scene is worth it only if a retry may come."""
    tabs, tab, began = context.tabs, context.tab, time.monotonic()
    yield
    has_caller_left = os.path.exists(note.removesuffix("files") + "withdrawn")
    if tabs.hears_saves and (has_caller_left or time.monotonic() - began > _LONG_S):
        tab.last_written = note, _fingerprint(tab)


@app_handler
def is_as_written(context: AppContext, note: str, earlier: Result) -> Result:
    context.tabs.refresh()
    files = filter(None, (*earlier.get("clips", [earlier]), earlier.get("saved_scene")))
    for tab in context.tabs.open:
        own_note, fingerprint = tab.last_written or ("", None)
        if own_note == note and fingerprint and fingerprint == _fingerprint(tab):
            return {"unchanged": all(sha256_if_readable(f["path"]) == f["sha256"] for f in files)}
    return {"unchanged": False}


def _fingerprint(tab: Tab) -> str | None:
    """None if the scene is too large, or has parts that cannot be read."""
    scene = tab.scene
    with suppress(RuntimeError, Refusal):
        count = frame_count(scene)
        tracks = {t.key: t for t in (Track(scene, k) for k in scene.layers_viewer().layers_map())}
        subjects = subjects_of(tab.rigs, scene.model_viewer().get_objects())
        size = sum(len(s.attributes) for s in subjects) * _frames_held(tracks, count)
        if size > _MOST_VALUES or _has_unreadable_parts(tab, tracks):
            return None
        layout = [
            (t.key, t.name, t.layer.is_locked, sorted(o.to_string() for o in t.layer.obj_ids))
            for t in tracks.values()
        ]
        fps = tab.view.get_setting_handler().get_float_value("Scene", "Fps")
        view = tab.view.get_path_name(), read_bounds(tab.view), fps
        digest = hashlib.sha256(repr((count, layout, view, scene_digests(scene))).encode())
        for subject in sorted(subjects, key=lambda subject: subject.key):
            everywhere = range(count) if None in subject.track_of.values() else ()
            found = capture(scene, subject, [(0, count - 1)], everywhere, tracks)
            digest.update(repr(found.sections).encode() + found.values.tobytes())
        return digest.hexdigest()
    return None


def _frames_held(tracks: dict[str, Track], count: int) -> int:
    if any(t.section(start).interpolation == FIXED for t in tracks.values() for start in t.starts):
        return count
    return max((len(track.starts) for track in tracks.values()), default=count)


def _has_unreadable_parts(tab: Tab, tracks: dict[str, Track]) -> bool:
    return bool(csc.additive_layers.get_manager(tab.scene).get_stacked_layers_count()) or any(
        track.section(start).has_custom_tangents
        for track in tracks.values()
        for start in track.starts
    )
