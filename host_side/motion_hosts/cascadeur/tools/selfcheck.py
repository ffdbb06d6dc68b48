"""The scratch tab of `motion-broker selfcheck`. These handlers are not offered as MCP tools.

Each works only on a tab that `selfcheck_open` made.
"""

import os
from collections.abc import Callable, Generator
from dataclasses import dataclass
from functools import partial

import csc

from .. import probes
from ..failures import Failure, Refusal
from ..frames import frame_count, is_playing
from ..host import Host
from ..playback import require_no_playback
from ..registry import Call, Result, app_handler, handler
from ..rig.character import find_character
from ..tabs import Tab, Tabs
from .opening import new_tab, open_scene

Steps = Generator[None, None, Result]


@dataclass
class _Scratch:
    earlier: Tab | None
    """The tab that was in front."""


@app_handler
def selfcheck_open(host: Host, path: str | None = None) -> Steps:
    """A new tab: of the file at `path`, or else empty."""
    tabs = host.tabs
    tabs.refresh()
    earlier, seen, before = tabs.active, set(tabs.open), len(tabs.open)
    if path is None:
        tab, probed = (yield from _open_empty(host)), {"skipped": "No file was opened."}
    else:
        opening = open_scene(host, path, False, True)
        try:
            while True:
                next(opening)
                seen.update(tabs.open)
                yield
        except StopIteration as opened:
            tab = tabs.find(opened.value["scene_id"], None)
        probed = {"observed": "current_tab" if len(seen) == before + 1 else "new_tab"}
    tab.state["selfcheck"] = _Scratch(earlier)
    return {"scene_id": tab.scene_id, "probes": {"load_scene": probed}}


def _open_empty(host: Host) -> Generator[None, None, Tab]:
    tabs = host.tabs
    require_no_playback(host)
    if (yield from is_playing(tabs)):
        raise Refusal("PLAYBACK_ACTIVE", "A scene is playing. Stop it, then run this again.")
    earlier = tabs.active
    tab = new_tab(tabs)
    yield from probes.settle(tabs, tab)
    tabs.hand_back(tab, earlier)
    return tab


@handler
def selfcheck_probe_app(call: Call, folder: str) -> Steps:
    tabs, tab, scratch = call.host.tabs, call.tab, _scratch(call)
    asked: dict[str, Callable[[], str | probes.Steps]] = {
        "licence": probes.licence,
        "quaternion_sign": probes.quaternion_sign,
        "file_watcher": partial(probes.file_watcher, tabs, tab, folder),
        "callback_error": partial(probes.callback_error, tab),
        "playhead": partial(probes.playhead_move, tabs, tab),
        "tab_switch": partial(probes.tab_switch, tabs, tab),
    }
    answers = yield from _ask(asked)
    tabs.hand_back(tab, scratch.earlier)
    return {"probes": answers}


@handler
def selfcheck_probe_point(call: Call, character_id: str, point_id: str) -> Steps:
    tabs, tab, scratch = call.host.tabs, call.tab, _scratch(call)
    last = frame_count(tab.scene) - 1
    point = probes.PointProbes(tab, find_character(tab, character_id), point_id, last)
    edits = (point.new_key, point.change_section, point.abort, point.solve_last_frame)
    undos = (point.history, point.playhead_history)
    answers = yield from _ask({probe.__name__: probe for probe in edits})
    # Undo hits the tab in front, which must be ours beyond doubt.
    if (yield from probes.tab_switch(tabs, tab)) == "stays":
        answers |= yield from _ask({probe.__name__: probe for probe in undos})
    else:
        reason = {"skipped": "The scratch tab does not stay in front, so Undo was not tried."}
        answers |= {probe.__name__: reason for probe in undos}
    tabs.hand_back(tab, scratch.earlier)
    return {"probes": answers}


def _ask(asked: dict[str, Callable[[], str | probes.Steps]]) -> Steps:
    answers = {}
    for name, probe in asked.items():
        try:
            answer = probe()
            answers[name] = {"observed": answer if isinstance(answer, str) else (yield from answer)}
        except Failure:
            raise  # The tab may be closed, and any use of it then crashes the app.
        except Exception as error:  # noqa: BLE001 - whatever the app raises is the finding
            answers[name] = {"error": repr(error)}
    return answers


@app_handler
def selfcheck_close(host: Host, scratch_id: str, path: str) -> Steps:
    """Not a tab's handler, so that a scratch tab behind a recovery gate can be closed too."""
    tabs = host.tabs
    tabs.refresh()
    tab = tabs.find(scratch_id, None)
    earlier = _scratch(Call(host, tab)).earlier
    require_no_playback(host)
    _send_back(tabs, tab, earlier)
    # Closing an unsaved tab opens a dialog, and closing the one in front crashes the app.
    tab.view.save(path)
    tab.path = tab.view.get_path_name()
    if not (os.path.isfile(path) and os.path.getsize(path)):
        raise Failure("failed", "NATIVE_SAVE_FAILED", "Cascadeur did not save the scratch tab.")
    yield from probes.settle(tabs, tab)
    if tabs.active is tab:
        raise Failure("failed", "TAB_IN_FRONT", "The scratch tab is in front, or the only one.")
    csc.app.get_application().get_scene_manager().remove_application_scene(tab.view)
    host.announce()
    if tabs.is_open(tab):
        raise Failure("failed", "HOST_ERROR", "Cascadeur did not close the scratch tab.")
    return {}


def _send_back(tabs: Tabs, tab: Tab, earlier: Tab | None) -> None:
    others = [other for other in tabs.open if other is not tab]
    tabs.hand_back(tab, earlier if earlier in others else next(iter(others), None))


def _scratch(call: Call) -> _Scratch:
    scratch: _Scratch | None = call.tab.state.get("selfcheck")
    if scratch is None:
        raise Refusal("SCENE_MISMATCH", "That tab is not the self-check's own, and is left alone.")
    return scratch
