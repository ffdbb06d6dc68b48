"""The scratch tab of `motion-broker selfcheck`. These handlers are not offered as MCP tools.

Each works only on a tab that `selfcheck_open` made.
"""

import os
from collections.abc import Callable, Generator
from functools import partial
from inspect import isgenerator
from typing import Any

import csc
from events import scene_opened_manager

from ..context import AppContext, TabContext
from ..failures import Failure, Refusal
from ..frames import frame_count
from ..playback import require_no_playback
from ..playhead import is_playing
from ..probes import app, channels, frames, history, mirror, rig, sections, solver
from ..probes.stage import NotApplicable, Stage
from ..registry import app_handler, handler
from ..replies import Result
from ..tab import Scratch, Tab
from ..tabs import Tabs
from ..watching.survey import own_changes
from .opening import open_scene

Steps = Generator[None, None, Result]


@app_handler
def selfcheck_open(context: AppContext, folder_name: str, path: str | None = None) -> Steps:
    """A new tab: of the file at `path`, or else empty."""
    tabs = context.tabs
    tabs.refresh()
    earlier, seen, before = tabs.active, set(tabs.open), len(tabs.open)
    if path is None:
        tab, probed = (yield from _open_empty(tabs)), {"skipped": "No file was opened."}
        heard = probed
    else:
        opening = open_scene(context, path, activate=False, again=True)
        read: list[object] = []
        subscription = scene_opened_manager.subscribe(
            lambda scene, *_: read.append(_extent_of(scene))
        )
        try:
            while True:
                next(opening)
                seen.update(tabs.open)
                yield
        except StopIteration as opened:
            tab = tabs.find(opened.value["scene_id"], None)
        finally:
            scene_opened_manager.unsubscribe(subscription)
        is_whole = _extent_of(tab.scene) in read
        heard = {"observed": "whole" if is_whole else "too_early" if read else "never"}
        probed = {"observed": "current_tab" if len(seen) == before + 1 else "new_tab"}
    tab.scratch, context.opened = Scratch(earlier, folder_name), tab
    return {"scene_id": tab.scene_id, "probes": {"load_scene": probed, "open_event": heard}}


def _extent_of(scene: Any) -> tuple[int, int]:
    return frame_count(scene), len(scene.model_viewer().get_objects())


def _open_empty(tabs: Tabs) -> Generator[None, None, Tab]:
    require_no_playback(tabs)
    if (yield from is_playing(tabs)):
        raise Refusal("PLAYBACK_ACTIVE", "A scene is playing. Stop it, then run this again.")
    earlier = tabs.active
    tab = tabs.create()
    yield from app.settle(tabs, tab)
    tabs.restore_front(tab, earlier)
    return tab


@handler
def selfcheck_probe_app(context: TabContext, folder: str) -> Steps:
    tabs, tab, scratch = context.tabs, context.tab, _require_scratch(context.tab)
    asked: dict[str, Callable[[], Any]] = {
        "licence": app.licence,
        "quaternion_sign": app.quaternion_sign,
        "file_watcher": partial(app.file_watcher, tabs, tab, folder),
        "callback_error": partial(app.callback_error, tab),
        "step_messages": partial(app.step_messages, tabs, tab),
        "save_event": partial(app.save_event, tabs, tab, folder),
        "playhead": partial(app.playhead_move, tabs, tab),
        "tab_switch": partial(app.tab_switch, tabs, tab),
    }
    answers = yield from _run_probes(asked)
    tabs.restore_front(tab, scratch.earlier_front)
    return {"probes": answers}


@handler
def selfcheck_probe_character(context: TabContext, character_id: str, keys: list[int]) -> Steps:
    tabs, tab, scratch = context.tabs, context.tab, _require_scratch(context.tab)
    stage = Stage(tabs, tab, tab.character(character_id), keys)

    def on_stage(*probes: Callable[[Stage], Any]) -> dict[str, Callable[[], Any]]:
        return {probe.__name__: partial(probe, stage) for probe in probes}

    edits = on_stage(*rig.PROBES, *frames.PROBES, *sections.PROBES, *solver.PROBES)
    answers, in_front = (
        (yield from _run_probes(edits)),
        on_stage(*history.PROBES, mirror.oblique_mirror),
    )
    if (yield from app.tab_switch(tabs, tab)) == "stays":
        answers |= yield from _run_probes(in_front)
    else:
        reason = {
            "skipped": "The scratch tab does not stay in front, so Mirror or Undo was not tried."
        }
        answers |= dict.fromkeys(in_front, reason)
    tabs.restore_front(tab, scratch.earlier_front)
    return {"probes": answers}


@handler
def selfcheck_key(context: TabContext, character_id: str, frame: int, mark: bool) -> Steps:
    _require_scratch(context.tab)
    character = context.tab.character(character_id)
    if mark:
        yield from own_changes(context, partial(channels.mark_key, character, frame))
    return {"channels": channels.read_key(character, frame)}


def _run_probes(asked: dict[str, Callable[[], Any]]) -> Steps:
    answers = {}
    for name, probe in asked.items():
        try:
            found = probe()
            answers[name] = {"observed": (yield from found) if isgenerator(found) else found}
        except NotApplicable as reason:
            answers[name] = {"skipped": str(reason)}
        except Refusal as refusal:  # Its message could name the user's joints.
            answers[name] = {"skipped": f"The sample does not allow it: {refusal.code}."}
        except Failure:
            raise  # The tab may be closed, and any use of it then crashes the app.
        except Exception as error:  # noqa: BLE001 - whatever the app raises is the finding
            answers[name] = {"error": repr(error)}
    return answers


@app_handler
def selfcheck_close(context: AppContext, scratch_id: str, path: str) -> Steps:
    """An app_handler, so that no write guard keeps a scratch tab from being closed."""
    tabs = context.tabs
    tabs.refresh()
    tab = tabs.find(scratch_id, None)
    earlier = _require_scratch(tab).earlier_front
    require_no_playback(tabs)
    _move_from_front(tabs, tab, earlier)
    # Closing an unsaved tab opens a dialog, and closing the one in front crashes the app.
    tab.view.save(path)
    tab.path = tab.view.get_path_name()
    if not (os.path.isfile(path) and os.path.getsize(path)):
        raise Failure("failed", "NATIVE_SAVE_FAILED", "Cascadeur did not save the scratch tab.")
    yield from app.settle(tabs, tab)
    if tabs.active is tab:
        raise Failure("failed", "TAB_IN_FRONT", "The scratch tab is in front, or the only one.")
    csc.app.get_application().get_scene_manager().remove_application_scene(tab.view)
    context.announce()
    if tabs.is_open(tab):
        raise Failure("failed", "HOST_ERROR", "Cascadeur did not close the scratch tab.")
    return {}


def _move_from_front(tabs: Tabs, tab: Tab, earlier: Tab | None) -> None:
    others = [other for other in tabs.open if other is not tab]
    tabs.restore_front(tab, earlier if earlier in others else next(iter(others), None))


def _require_scratch(tab: Tab) -> Scratch:
    if tab.scratch is None:
        raise Refusal("SCENE_MISMATCH", "That tab is not the self-check's own, and is left alone.")
    return tab.scratch
