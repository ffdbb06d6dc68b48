"""Leases on scenes.

A lease is a file whose name says scene, lane and expiry, so a host checks it with one listing
as an edit starts. Brokers change leases only inside a ledger transaction, which is their mutex.
"""

import os
import time
from contextlib import suppress

import msgspec
from msgspec import Struct

from motion_broker.base import files
from motion_broker.base.errors import Refusal
from motion_broker.hosts.mailbox import Mailbox, lane_of

_HELD_OPEN_S = 0.5
"""What a lease has left, at the least, while its holder's call runs. Checks come more often."""


class _Terms(Struct):
    agent: str
    ttl_s: float


class Lease(Struct):
    path: str
    scene_id: str
    lane: str
    expires: float

    def terms(self) -> _Terms:
        try:
            return msgspec.json.decode(files.read(self.path) or b"", type=_Terms)
        except ValueError:
            return _Terms("another agent", 0)

    def describe(self) -> dict[str, object]:
        left_s = round(self.expires - time.time(), 3)
        return {"scene_id": self.scene_id, "agent": self.terms().agent, "expires_in_s": left_s}


def _on_disk(mailbox: Mailbox) -> list[Lease]:
    found = []
    for name in files.names_in(mailbox.leases):
        with suppress(ValueError):
            scene_id, lane, expires_ms = name.split(".")
            found.append(Lease(mailbox.leases + name, scene_id, lane, int(expires_ms) / 1000))
    return found


def _path(mailbox: Mailbox, scene_id: str, agent: str, expires: float) -> str:
    return f"{mailbox.leases}{scene_id}.{lane_of(agent)}.{int(expires * 1000)}"


def current(mailbox: Mailbox) -> list[Lease]:
    now = time.time()
    return [lease for lease in _on_disk(mailbox) if lease.expires > now]


def grant(mailbox: Mailbox, scene_id: str, agent: str, ttl_s: float) -> dict[str, object]:
    earlier = _own_unless_held_by_another(mailbox, scene_id, agent)
    expires = time.time() + ttl_s
    path = _path(mailbox, scene_id, agent, expires)
    mailbox.put(path, msgspec.json.encode(_Terms(agent, ttl_s)))
    for lease in earlier:
        if lease.path != path:
            files.remove(lease.path)
    return Lease(path, scene_id, lane_of(agent), expires).describe()


def release(mailbox: Mailbox, scene_id: str, agent: str) -> bool:
    """Whether the agent still held the lease."""
    earlier = _own_unless_held_by_another(mailbox, scene_id, agent)
    for lease in earlier:
        os.unlink(lease.path)
    return any(lease.expires > time.time() for lease in earlier)


def renew(
    mailbox: Mailbox, scene_id: str | None, agent: str, sent_at: float, new_id: str | None = None
) -> None:
    """Extend the lease that an agent held when it sent a write, unless it has a successor.

    It moves to `new_id` if the write, such as a save under another name, gave the scene one.
    """
    with suppress(OSError):
        leases = [lease for lease in _on_disk(mailbox) if lease.scene_id == scene_id]
        newest = max(leases, key=_expiry, default=None)
        if newest is not None and newest.lane == lane_of(agent) and newest.expires > sent_at:
            expires = max(newest.expires, time.time() + newest.terms().ttl_s)
            os.replace(newest.path, _path(mailbox, new_id or newest.scene_id, agent, expires))


def ending_soon(mailbox: Mailbox, agent: str) -> list[Lease]:
    """The agent's leases that end about now, and have no successor."""
    now, lane = time.time(), lane_of(agent)
    newest = {lease.scene_id: lease for lease in sorted(_on_disk(mailbox), key=_expiry)}
    return [
        lease
        for lease in newest.values()
        if lease.lane == lane and abs(lease.expires - now) < _HELD_OPEN_S
    ]


def hold_open(mailbox: Mailbox, agent: str) -> None:
    with suppress(OSError):
        for lease in ending_soon(mailbox, agent):
            os.replace(
                lease.path, _path(mailbox, lease.scene_id, agent, time.time() + _HELD_OPEN_S)
            )


def of_agent(mailbox: Mailbox, agent: str) -> list[Lease]:
    """Expired ones too, which stay until their holder has learnt of their loss."""
    return [lease for lease in _on_disk(mailbox) if lease.lane == lane_of(agent)]


def _expiry(lease: Lease) -> float:
    return lease.expires


def _own_unless_held_by_another(mailbox: Mailbox, scene_id: str, agent: str) -> list[Lease]:
    leases = [lease for lease in _on_disk(mailbox) if lease.scene_id == scene_id]
    for lease in leases:
        if lease.lane != lane_of(agent) and lease.expires > time.time():
            held = lease.describe()
            raise Refusal(
                "SCENE_LEASED",
                f"The scene is leased to {held['agent']} for another {held['expires_in_s']} s. "
                "Wait for it to be released or to expire.",
                holder=held["agent"],
            )
    return [lease for lease in leases if lease.lane == lane_of(agent)]
