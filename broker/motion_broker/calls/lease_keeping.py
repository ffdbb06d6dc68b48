"""What a write does to its agent's lease, inside the transaction that admits it."""

import math
from sqlite3 import Connection

from motion_broker.base import files
from motion_broker.base.errors import Refusal
from motion_broker.hosts import leases
from motion_broker.hosts.mailbox import Mailbox
from motion_broker.ledger import records
from motion_broker.ledger.records import WriteRecord


def renew_or_refuse(db: Connection, mailbox: Mailbox, write: WriteRecord) -> Refusal | None:
    """A holder whose lease ran out, and let another writer in, is told so once."""
    assert write.seq is not None
    for lease in leases.of_agent(mailbox, write.agent):
        if write.scene_id not in (None, lease.scene_id):
            continue
        if lease.expires > write.sent_at:
            leases.renew(mailbox, write.scene_id, write.agent, write.sent_at)
            continue
        latest = records.latest_in_scene(db, lease.scene_id, write.seq)
        if latest and latest.agent != write.agent and (latest.ended_at or math.inf) > lease.expires:
            files.remove(lease.path)
            return Refusal(
                "LEASE_LOST",
                f"Your lease ran out, and {latest.agent} has written to the scene since. Read "
                "what you rely on again, then call lease_scene, or go on without a lease.",
                writer=latest.agent,
            )
    return None
