"""An agent that reads, edits, undoes and saves, and reacts to trouble by calling again."""

import math
import random
import time
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, pairwise
from typing import Any

from bench.faults.files import is_whole
from bench.faults.hosts import Call, Host, View
from bench.faults.record import INTERRUPTED, NO_REPLY, Edit, Sighting
from bench.harness.client import Client, Pending, Result, ServerGone

_UNSURE = ("outcome_unknown", NO_REPLY)
_BURST = 4
_OTHER_KINDS = {"read": 16, "changes": 1, "undo": 12}
_STILL_THERE = {"STALE_READ", "BRIDGE_TIMEOUT", "UNDO_CONFLICT", "ALREADY_UNDONE"}
"""After any other refusal, the agent looks at the scene again."""

Undoable = deque[tuple[Host, Edit]]


class Agent:
    def __init__(
        self,
        index: int,
        brokers: Sequence[Client],
        hosts: Sequence[Host],
        anyones: Undoable,
        seed: str,
        file_weight: int,
    ) -> None:
        """The first agent on each broker gives no name and keeps to it; the others move about."""
        self.edits: list[Edit] = []
        self.sightings: list[Sighting] = []
        self.torn_files: list[str] = []
        self.operations: Counter[str] = Counter()
        self.refusals: Counter[str] = Counter()
        self.cancels = 0
        self._index = index
        self._name = f"agent {index}" if index >= len(brokers) else None
        self._slot = index % len(brokers)
        self._brokers = brokers
        self._hosts = hosts
        self._anyones = anyones
        self._file_weight = file_weight
        self._chance = random.Random(seed)
        self._views: dict[Host, View] = {}
        self._latest: tuple[Host, Edit] | None = None
        """Its last edit, if that completed and nobody else will undo it."""

    def work(self, numbers: Iterator[int]) -> None:
        while True:
            host = self._chance.choice(self._hosts)
            view = self._views.get(host) or self._look(host)
            if view is None:
                time.sleep(0.02)
                continue
            kinds = host.edit_kinds | _OTHER_KINDS | {"file": self._file_weight}
            [kind] = self._chance.choices([*kinds], [*kinds.values()])
            size = _BURST if kind in host.edit_kinds and self._chance.random() < 0.05 else 1
            if not (batch := list(islice(numbers, size))):
                return
            if kind == "undo" and not (self._latest or self._anyones):
                kind = "read"
            self.operations[kind] += len(batch)
            match kind:
                case "read":
                    self._read(host, view)
                case "changes":
                    self._ask(host, view, None, "get_changes", scene_id=view.scene_id)
                    self._views.pop(host, None)
                case "undo":
                    self._undo(*batch)
                case "file":
                    self._write_file(host, view, *batch)
                case _:
                    self._edit(kind, host, view, batch)

    def _look(self, host: Host) -> View | None:
        sent = time.monotonic()
        ask = partial(self._ask, host, self._views.get(host), None)
        view = host.look(ask, lambda: _data(self._brokers[self._slot].start("list_hosts")))
        if view is not None:
            self._views[host], now = view, time.monotonic()
            self.sightings.append(Sighting(view.place, None, sent, now))
            self.sightings += [Sighting(view.place, name, sent, now, True) for name in view.listed]
        return view

    def _read(self, host: Host, view: View) -> None:
        layer = self._chance.choice([*view.layers])
        if host.read(partial(self._ask, host, view, layer, scene_id=view.scene_id), view, layer):
            self.sightings[-1] = self.sightings[-1]._replace(is_sure=True)
        else:
            self._views.pop(host, None)

    def _ask(
        self, host: Host, view: View | None, layer: str | None, tool: str, /, **arguments: Any
    ) -> dict[str, Any] | None:
        sent = time.monotonic()
        data = _data(self._start(tool, **arguments, host=host.name, timeout_s=self._patience()))
        if data is not None and view is not None:
            self.sightings.append(Sighting(view.place, layer, sent, time.monotonic()))
        return data

    def _edit(self, kind: str, host: Host, view: View, numbers: list[int]) -> None:
        """Half of the calls name their scene."""
        work = []
        for number in numbers:
            (tool, arguments), cells = host.edit(kind, number, view, self._chance)
            arguments["host"] = host.name
            if self._chance.random() < 0.5:
                arguments["scene_id"] = view.scene_id
            edit = Edit(kind, self._index, view.place, cells)
            work.append(self._plan(edit, number, tool, arguments))
        self._make(host, work)
        self._latest = None
        for edit, _ in work:
            if kind != "script" and edit.told[-1] == "completed":
                if len(work) == 1 and self._chance.random() < 0.5:
                    self._latest = host, edit
                else:
                    self._anyones.append((host, edit))

    def _undo(self, number: int) -> None:
        if self._latest is not None:
            (host, target), arguments, self._latest = self._latest, {}, None
        else:
            host, target = self._chance.choice(self._anyones)
            arguments = {"edit": target.request_id}
        undo = Edit("undo", self._index, target.place, undoes=target)
        self._make(host, [self._plan(undo, number, "undo_edit", arguments)])
        if undo.told[-1] == "completed":
            self._anyones.append((host, undo))
        if not undo.never_started:  # What it put back is this agent's own doing.
            ended = time.monotonic() if "completed" in undo.heard else math.inf
            self.sightings.append(Sighting(undo.place, None, undo.sent, ended))

    def _write_file(self, host: Host, view: View, number: int) -> None:
        (tool, arguments), path = host.file(self._index, number, self._chance)
        edit = Edit("file", self._index, view.place, request_id=f"file {number}")
        was_there = path is not None and path.exists()
        arguments |= {"host": host.name, "request_id": edit.request_id}
        self._make(host, [(edit, (tool, arguments))])
        must_exist = was_there or "completed" in edit.heard
        if path is not None and (must_exist or path.exists()) and not is_whole(path):
            self.torn_files.append(f"{path.name} after {edit}")

    def _plan(self, edit: Edit, number: int, tool: str, given: dict[str, Any]) -> tuple[Edit, Call]:
        """Half of the calls carry an id."""
        if self._chance.random() < 0.5:
            given["request_id"] = edit.request_id = f"edit {number}"
        return edit, (tool, given)

    def _make(self, host: Host, work: list[tuple[Edit, Call]]) -> None:
        """Sends them all before it waits for any."""
        client, launches = self._brokers[self._slot], host.launches
        edits = [edit for edit, _ in work]
        self.edits += edits
        for before, edit in pairwise(edits):
            edit.follows = before
        for edit in edits:
            edit.sent = time.monotonic()
        sent = [self._send(call) for _, call in work]
        if len(edits) == 1 and self._chance.random() < 0.03:
            self._cancel(client, host, edits[0], sent[0])
        else:
            for edit, pending in zip(edits, sent, strict=True):
                self._note(host, edit, _reply(pending))
        for edit, call in work:
            if edit.told[-1] == "not_started" and host in self._views and len(edits) == 1:
                self._note(host, edit, _reply(self._send(call)))  # A stale one may now pass.
            if edit.told[-1] in _UNSURE:
                self._recover(host, edit, call)
                edit.app_died = host.has_died_since(launches)
                for other in edits:
                    other.follows = None  # A retry is sent later, so it may run later.

    def _cancel(self, client: Client, host: Host, edit: Edit, pending: Pending) -> None:
        time.sleep(self._chance.uniform(0, 0.02))
        self.cancels += not pending.future.done()
        client.cancel(pending)
        # A reply that crossed the cancel is read by now, and dropped.
        _reply(client.request("ping"))
        self._note(host, edit, None)

    def _recover(self, host: Host, edit: Edit, call: Call) -> None:
        for _ in range(self._chance.randrange(4)):
            if self._name is not None:
                self._slot = self._chance.randrange(len(self._brokers))
            self._note(host, edit, _reply(self._send(call)))
            if edit.told[-1] not in (*_UNSURE, "not_started"):
                return
        while edit.request_id is not None and edit.looked_up is None:
            result = _reply(self._start("get_outcome", request_id=edit.request_id, wait_s=60))
            if result is None:
                time.sleep(0.05)
            elif not result.is_error:
                state, code = result.data["execution_state"], result.data.get("code")
                edit.looked_up = INTERRUPTED if code == "EXTERNAL_EDIT_DETECTED" else state
                self._note_refusal(host, edit, code)
            elif result.error["code"] == "OUTCOME_NOT_FOUND":
                edit.looked_up = "not_started"

    def _note(self, host: Host, edit: Edit, result: Result | None) -> None:
        if result is None:
            edit.told.append(NO_REPLY)
            if edit.request_id is not None and " " not in edit.request_id:
                edit.request_id = None  # That call may have gone out under an id never heard.
            time.sleep(0.05)
            return
        code = result.error["code"] if result.is_error else None
        state = result.state
        if code == "ALREADY_APPLIED" and edit.undoes:
            state = "not_started"  # It was taken for the retry of an undo that was given up.
        edit.told.append(INTERRUPTED if code == "EXTERNAL_EDIT_DETECTED" else state)
        if result.state in ("outcome_unknown", "completed"):
            edit.request_id = _request_id_in(result) or edit.request_id
        self._note_refusal(host, edit, code)

    def _note_refusal(self, host: Host, edit: Edit, code: str | None) -> None:
        if code is None:
            return
        self.refusals[code] += 1
        for cell in edit.cells if code == "STALE_READ" else ():
            self.sightings.append(Sighting(edit.place, cell.layer, edit.sent, time.monotonic()))
        if code not in _STILL_THERE or (code == "STALE_READ" and len(edit.told) > 1):
            self._views.pop(host, None)

    def _send(self, call: Call) -> Pending:
        return self._start(call[0], **call[1], timeout_s=self._patience())

    def _patience(self) -> float:
        """Some timeouts fall just as the app takes the request, where the fence is contested."""
        return self._chance.uniform(0.001, 0.03) if self._chance.random() < 0.15 else 0.5

    def _start(self, tool: str, **arguments: Any) -> Pending:
        return self._brokers[self._slot].start(tool, **arguments, agent=self._name)


def _request_id_in(result: Result) -> str | None:
    found: str | None = (result.error if result.is_error else result.data or {}).get("request_id")
    return found


def _data(pending: Pending) -> dict[str, Any] | None:
    result = _reply(pending)
    return None if result is None or result.is_error else result.data


def _reply(pending: Pending) -> Result | None:
    try:
        return pending.result()
    except ServerGone:
        return None
