"""Keeps an agent's scene record true to what the agent has seen. The hosts enforce it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

import anyio

from motion_broker.base.errors import Refusal
from motion_broker.base.messages import Focus
from motion_broker.ledger import records, switches
from motion_broker.ledger.identity import Identity
from motion_broker.ledger.records import Sender
from motion_broker.ledger.store import Ledger
from motion_broker.ledger.switches import Switch


@dataclass(eq=False)
class Switching:
    """A new, open or restore whose call is still running."""

    tool: str
    ended: anyio.Event = field(default_factory=anyio.Event)
    reached: Focus | None = None
    """Only if it completed."""
    behind: "Switching | None" = None
    """The agent's one before it, if that was still running when this one began."""


class SceneGuard:
    def __init__(self, ledger: Ledger, identity: Identity) -> None:
        self._ledger = ledger
        self._identity = identity
        self._running: dict[tuple[str, str], Switching] = {}

    @contextmanager
    def switching(self, sender: Sender, app: str, tool: str) -> Iterator[Switching]:
        """Around the whole call, since one with bad arguments is refused too."""
        key = sender.agent, app
        self._ledger.write_soon(
            partial(switches.begin, switch=Switch(sender, app, tool, time.time()))
        )
        superseded = self.unfinished(sender, app)
        switching = self._running[key] = Switching(tool, behind=self._running.get(key))
        try:
            yield switching
        finally:
            if switching.reached is not None:
                self._forget(superseded)
            switching.behind = None
            switching.ended.set()
            if self._running.get(key) is switching:
                del self._running[key]

    def running(self, sender: Sender, app: str) -> Switching | None:
        return self._running.get((sender.agent, app))

    def unfinished(self, sender: Sender, app: str) -> list[Switch]:
        find = partial(switches.unfinished, identity=self._identity, sender=sender, app=app)
        return self._ledger.peek(find) or []

    def note_read(self, sender: Sender, host: str, focus: Focus, before: list[Switch]) -> None:
        """`before` are the switches that were unfinished when the read was sent."""
        self._forget(before)
        known = self._ledger.peek(partial(records.own_focus, agent=sender.agent))
        if known is None or known.get(host) != focus:
            self._ledger.write_soon(lambda db: records.set_focus(db, sender, host, focus))
            self._ledger.catch_up()

    def _forget(self, settled: list[Switch]) -> None:
        if settled:
            self._ledger.write_soon(partial(switches.forget, earlier=settled))
            self._ledger.catch_up()  # The agent's next call may use another broker.


def still_in_earlier_scene(tool: str) -> Refusal:
    return Refusal(
        "SCENE_MISMATCH",
        f"Your {tool} did not complete, so this may not be the scene that you mean to edit. Call "
        f"{tool} again; or, to edit the scene that is open, read it first or pass its scene_id.",
    )
