"""Decides, in one ledger transaction, whether a write is new or repeats an earlier one."""

import os
from collections.abc import Container
from enum import Enum, auto
from sqlite3 import Connection

from msgspec import Struct

from motion_broker.base.errors import Refusal
from motion_broker.base.messages import Focus, State
from motion_broker.ledger import records
from motion_broker.ledger.identity import Identity
from motion_broker.ledger.records import Caller, WriteRecord

JOIN_WINDOW_S = 600
"""How long after a write settles its blind retry is still recognised."""
TWINS_WITHIN_S = 5
"""Identical calls further apart are one edit, since some clients give up on a call silently."""


class Verdict(Enum):
    NEW = auto()
    SAME_ID = auto()
    REUSED_ID = auto()
    BLIND_RETRY = auto()


class Admission(Struct):
    verdict: Verdict
    record: WriteRecord
    """The new write's record, or the earlier one that it repeats."""
    expect: Focus | None = None
    refusal: Refusal | None = None
    """Why a new write, though on record, is not to be sent."""
    newest_seq: int = 0
    """For a blind retry, the last write that was sent before it."""


class Intent(Struct, kw_only=True):
    """What the caller said about a write, beyond what its record holds."""

    gave_id: bool
    chose_host: bool
    named_scene: bool
    host_is_up: bool
    arrived_at: float
    outdated: Container[str]
    """Earlier attempts that it was found to repeat, but that were cancelled, or whose files no
    longer show the scene."""


def admit(
    db: Connection, identity: Identity, write: WriteRecord, intent: Intent, joined: Container[str]
) -> Admission:
    expect = identity.focus(db, write.sender, write.host, chosen=intent.chose_host)
    scene_id = write.scene_id
    if scene_id is None and expect is not None and not intent.named_scene:
        scene_id = expect.scene_id

    if intent.gave_id:
        earlier = records.by_request_id(db, write.request_id)
        is_spent = earlier is not None and earlier.attempt in intent.outdated
        if earlier is not None and earlier.state != State.NOT_STARTED and not is_spent:
            repeats = (
                earlier.fingerprint == write.fingerprint
                and _same_scene(earlier, write, scene_id)
                and (earlier.launch in (None, write.last_launch) or not intent.host_is_up)
            )
            return Admission(Verdict.SAME_ID if repeats else Verdict.REUSED_ID, earlier)
    elif earlier := _retried_by(db, identity, write, scene_id, intent, joined):
        return Admission(Verdict.BLIND_RETRY, earlier, newest_seq=records.newest_seq(db))

    write.scene_id = scene_id
    records.add_write(db, write)
    return Admission(Verdict.NEW, write, expect)


def _retried_by(
    db: Connection,
    identity: Identity,
    write: WriteRecord,
    scene_id: str | None,
    intent: Intent,
    joined: Container[str],
) -> WriteRecord | None:
    """The earlier write that one with no id repeats. Identical writes get one retry each."""
    unheard = [
        earlier
        for earlier in records.unreceived(db, write.fingerprint, JOIN_WINDOW_S)
        if (
            intent.arrived_at - earlier.sent_at > TWINS_WITHIN_S
            or not is_awaited(identity, earlier, write.sent_at)
        )
        and earlier.attempt not in intent.outdated
        and identity.answers_for(write.sender, earlier.sender)
        and _same_scene(earlier, write, scene_id)
    ]
    if free := [earlier for earlier in unheard if earlier.attempt not in joined]:
        return free[0]
    # All have their retry. A further one is a second retry, unless a twin still needs its first.
    return unheard[0] if unheard and not records.has_unsent_twin(db, unheard[0]) else None


def is_awaited(identity: Identity, write: WriteRecord, now: float) -> bool:
    """Whether the call that sent a write is still waiting for it."""
    if write.caller != Caller.WAITING:
        return False
    if write.broker == identity.broker:
        return True
    # A frozen broker cannot say that its caller has timed out, but the deadline does.
    in_time = now < write.deadline and not os.path.exists(identity.missed_mark(write.attempt))
    return in_time and identity.is_alive(write.broker)


def _same_scene(earlier: WriteRecord, write: WriteRecord, scene_id: str | None) -> bool:
    if scene_id is not None and earlier.scene_id is not None:
        # A script can replace the scene, and its retry then comes from the new one.
        return scene_id in (earlier.scene_id, earlier.scene_after)
    same_launch = write.launch is None or earlier.launch in (None, write.launch)
    return earlier.host == write.host and same_launch
