"""One launch of the app: what it announces, and the checks that stand before every handler."""

import hashlib
import importlib
import os
import pkgutil
import time
import uuid
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import csc

from . import tools
from .context import AppContext, TabContext
from .failures import Failure, Refusal, State
from .mailbox import Entry, Mailbox, read_json
from .registry import HANDLERS, run_guards
from .seen.changes import Author
from .tab import Tab
from .tabs import Tabs
from .watching.showing import record_shown

Steps = Generator[None, None, dict[str, Any]]

_READ_AGAIN = "Read the scene with get_scene_info, then call again."


def _digest_own_sources() -> str:
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parent.rglob("*.py"), key=Path.as_posix):
        digest.update(path.read_text(encoding="utf-8").encode())
    return digest.hexdigest()


def _load_handlers() -> None:
    for module in pkgutil.iter_modules(tools.__path__, f"{tools.__name__}."):
        importlib.import_module(module.name)


class Host:
    def __init__(self, mailbox: Mailbox) -> None:
        self.mailbox = mailbox
        self.launch = uuid.uuid4().hex
        self.build = _digest_own_sources()
        self.simulated = getattr(csc, "__simulated__", False) is True
        self.tabs = Tabs()
        self._announced: dict[str, Any] | None = None
        _load_handlers()
        with suppress(OSError):  # An earlier launch's descriptor must not be taken for ours.
            os.unlink(mailbox.descriptor)

    def announce(self, *, check_file: bool = False) -> None:
        """Write the descriptor if it has changed, or has been damaged or deleted."""
        self.tabs.refresh()
        descriptor = {
            "launch": self.launch,
            "route": "mailbox",
            "simulated": self.simulated,
            "build": self.build,
            "scenes": self.tabs.describe(),
        }
        if descriptor != (read_json(self.mailbox.descriptor) if check_file else self._announced):
            with suppress(OSError):  # The pump's timer comes here again.
                self.mailbox.announce(descriptor)
                self._announced = descriptor

    def perform(self, entry: Entry, request: dict[str, Any] | None) -> Steps:
        """The steps of one request, which end in its answer."""
        answer: dict[str, Any] = {}
        try:
            request = self._require_runnable(entry, request)
        except Failure as failure:
            return failure.as_answer()
        try:
            if request["tool"] == "hello":
                self.announce(check_file=True)
                return {"state": "completed"}
            handler, tab = HANDLERS[request["tool"]], None
            viewer = str(request.get("viewer") or entry.lane)
            context = AppContext(
                tabs=self.tabs,
                home=self.mailbox.home,
                attempt=entry.attempt,
                author=Author(viewer, str(request.get("agent") or viewer)),
                arguments=request["args"],
                build=self.build,
                result_limit=request["result_limit"],
                announce=self.announce,
            )
            if handler.needs_tab:
                with _before_the_handler():
                    tab = self._find_tab(entry, request)
                    answer["scene_id"], tab.was_used = tab.scene_id, True
                    context = context.in_tab(tab)
                    was_missed = partial(self.mailbox.was_missed, asker=entry.attempt)
                    context.viewer.settle(request.get("unheard"), was_missed)
                    if entry.kind == "write":
                        run_guards(context, request["tool"])
            result = yield from _as_steps(handler.function(context, **request["args"]))
            if isinstance(context, TabContext) and context.shown:
                result |= yield from record_shown(context)
        except Failure as failure:
            # Reads share the checks of writes, which say `not_started`.
            if entry.kind == "read" and failure.code != "READ_ONLY":
                failure.state = "read_failed"
            return answer | failure.as_answer()
        if context.opened or (tab and entry.kind == "write"):
            self._announce_after_edit()
        if used := context.opened or tab:
            answer = {"scene_id": used.scene_id, "focus": {"scene_id": used.scene_id}}
        return answer | {"state": "completed", "result": result}

    def _announce_after_edit(self) -> None:
        """Before the answer, so that a scene_id in it can be routed at once."""
        with suppress(RuntimeError):  # The edit stands all the same, and the timer tries again.
            self.announce()

    def _require_runnable(self, entry: Entry, request: dict[str, Any] | None) -> dict[str, Any]:
        if request is None or not _is_well_formed(request):
            raise Refusal("INVALID_REQUEST", "Its mailbox file was damaged. Call again.")
        writes = entry.kind == "write"
        if time.time() * 1000 > request["deadline_ms"]:
            state: State = "not_started" if writes else "read_failed"
            raise Failure(state, "BRIDGE_TIMEOUT", "Timeout: its deadline had passed.")
        if writes and request.get("launch") not in (None, self.launch):
            raise Refusal("SCENE_MISMATCH", f"Cascadeur was restarted. {_READ_AGAIN}")
        # Any broker may say hello. One that sends no result_limit is of an older version.
        can_run = request["tool"] == "hello" or (
            request["tool"] in HANDLERS and "result_limit" in request
        )
        if not can_run or (writes and request["build"] != self.build):
            raise Refusal(
                "INCOMPATIBLE_CLIENT",
                "Cascadeur runs the host code of another motion-broker version. Run "
                "`motion-broker install-host cascadeur --apply`, then restart Cascadeur.",
            )
        return request

    def _find_tab(self, entry: Entry, request: dict[str, Any]) -> Tab:
        """The request's tab. A write is refused if that is not the one expected, or is leased."""
        if self.tabs.refresh():
            self.announce()
        scene_id, name = request.get("scene_id"), request["args"].pop("scene", None)
        tab = self.tabs.find(scene_id, name)
        if entry.kind != "write":
            return tab
        expect = request.get("expect")
        if scene_id is None and name is None and expect and expect["scene_id"] != tab.scene_id:
            raise Refusal(
                "SCENE_MISMATCH",
                f"The active tab, {tab.name}, is not the scene you last used. {_READ_AGAIN} Or "
                "pass scene_id to name the one you mean.",
            )
        try:
            lease = self.mailbox.rival_lease(tab.scene_id, entry.lane)
        except OSError as error:
            raise Refusal(
                "FILESYSTEM_ERROR", f"Cannot check leases: {error}. Call again."
            ) from error
        if lease is not None:
            holder, left_s = lease
            message = (
                f"The scene is leased to {holder} for another {left_s} s. If that is you, pass it "
                "as agent; if not, wait."
            )
            raise Refusal("SCENE_LEASED", message, holder=holder)
        return tab


@contextmanager
def _before_the_handler() -> Iterator[None]:
    """If one of the app's own calls fails this early, nothing has been changed."""
    try:
        yield
    except RuntimeError as error:
        message = f"Cascadeur failed before this call began: {error}. Call again."
        raise Refusal("HOST_ERROR", message) from error


def _is_well_formed(request: dict[str, Any]) -> bool:
    required = {"tool": str, "args": dict, "deadline_ms": int, "build": str}
    expect = request.get("expect", {"scene_id": ""})
    return (
        all(isinstance(request.get(name), kind) for name, kind in required.items())
        and isinstance(request.get("result_limit", 0), int)
        and isinstance(request.get("unheard") or "", str)
        and isinstance(expect, dict)
        and isinstance(expect.get("scene_id"), str)
    )


def _as_steps(result: dict[str, Any] | Steps) -> Steps:
    if isinstance(result, dict):
        return result
    return (yield from result)
