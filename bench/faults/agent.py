"""An agent that edits, and reacts to trouble as real ones do: by calling again."""

import random
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any

from bench.faults.checker import NO_REPLY, Edit
from bench.faults.hosts import Host
from bench.harness.client import Client, Pending, Result, ServerGone

_UNSURE = ("outcome_unknown", NO_REPLY)
_BURST = 4


@dataclass
class _View:
    scene_id: str
    place: str


class Agent:
    def __init__(
        self,
        name: str | None,
        slot: int,
        brokers: Sequence[Client],
        hosts: Sequence[Host],
        seed: str,
    ) -> None:
        """A named agent moves between brokers; an unnamed one keeps to its slot's."""
        self.edits: list[Edit] = []
        self.cancels = 0
        self._name = name
        self._slot = slot
        self._brokers = brokers
        self._hosts = hosts
        self._chance = random.Random(seed)
        self._views: dict[Host, _View] = {}

    def work(self, numbers: Iterator[int]) -> None:
        while True:
            host = self._chance.choice(self._hosts)
            view = self._views.get(host) or self._look(host)
            if view is None:
                time.sleep(0.02)
                continue
            size = _BURST if self._chance.random() < 0.05 else 1
            edits = [Edit(number, view.place) for number in islice(numbers, size)]
            if not edits:
                return
            self.edits += edits
            self._make(edits, host, view)

    def _look(self, host: Host) -> _View | None:
        read = _reply(self._start(host.read, host=host.name, timeout_s=0.5))
        if read is None or read.is_error:
            return None
        listed = _reply(self._brokers[self._slot].start("list_hosts")) if host.needs_paths else None
        place = host.place_in(read.data, listed.data.get("hosts", []) if listed else [])
        if place is not None:
            self._views[host] = _View(read.data["scene_id"], place)
        return self._views.get(host)

    def _make(self, edits: list[Edit], host: Host, view: _View) -> None:
        """Sends them all before it waits for any."""
        client, launches = self._brokers[self._slot], host.launches
        for before, edit in pairwise(edits):
            edit.follows = before.number
        calls = [self._call_for(edit, host, view) for edit in edits]
        sent = [self._start(tool, **given, timeout_s=self._patience()) for tool, given in calls]
        if len(edits) == 1 and self._chance.random() < 0.03:
            self._cancel(client, edits[0], sent[0])
        else:
            for edit, pending in zip(edits, sent, strict=True):
                self._note(edit, _reply(pending))
        for edit, call in zip(edits, calls, strict=True):
            if edit.told[-1] in _UNSURE:
                self._recover(edit, *call)
                edit.app_died = host.has_died_since(launches)
                for other in edits:
                    other.follows = None  # A retry is sent later, so it may run later.
            if edit.told[-1] != "completed":
                self._views.pop(host, None)

    def _call_for(self, edit: Edit, host: Host, view: _View) -> tuple[str, dict[str, Any]]:
        """Half of the calls name their scene, and half carry an id."""
        tool, arguments = host.edit(edit.number)
        arguments["host"] = host.name
        if self._chance.random() < 0.5:
            arguments["scene_id"] = view.scene_id
        if self._chance.random() < 0.5:
            arguments["request_id"] = edit.request_id = f"edit {edit.number}"
        return tool, arguments

    def _cancel(self, client: Client, edit: Edit, pending: Pending) -> None:
        time.sleep(self._chance.uniform(0, 0.02))
        self.cancels += not pending.future.done()
        client.cancel(pending)
        # A reply that crossed the cancel is read by now. One that a client drops is not promised.
        _reply(client.request("ping"))
        self._note(edit, _reply(pending) if pending.future.done() else None)

    def _recover(self, edit: Edit, tool: str, arguments: dict[str, Any]) -> None:
        for _ in range(self._chance.randrange(4)):
            if self._name is not None:
                self._slot = self._chance.randrange(len(self._brokers))
            self._note(edit, _reply(self._start(tool, **arguments, timeout_s=self._patience())))
            if edit.told[-1] == "completed":
                return
            if edit.told[-1] == NO_REPLY and "request_id" not in arguments:
                edit.request_id = None  # That retry may have gone out under an id never heard.
        while edit.request_id is not None and edit.looked_up is None:
            result = _reply(self._start("get_outcome", request_id=edit.request_id, wait_s=60))
            if result is None:
                time.sleep(0.05)
            elif not result.is_error:
                edit.looked_up = result.data["execution_state"]
            elif result.error["code"] == "OUTCOME_NOT_FOUND":
                edit.looked_up = "not_started"

    def _note(self, edit: Edit, result: Result | None) -> None:
        edit.told.append(result.state if result else NO_REPLY)
        if result is None:
            time.sleep(0.05)
        elif result.state == "outcome_unknown":
            edit.request_id = result.error["request_id"]

    def _patience(self) -> float:
        """Some timeouts fall just as the app takes the request, where the fence is contested."""
        return self._chance.uniform(0.001, 0.03) if self._chance.random() < 0.15 else 0.5

    def _start(self, tool: str, **arguments: Any) -> Pending:
        return self._brokers[self._slot].start(tool, **arguments, agent=self._name)


def _reply(pending: Pending) -> Result | None:
    try:
        return pending.result()
    except ServerGone:
        return None
