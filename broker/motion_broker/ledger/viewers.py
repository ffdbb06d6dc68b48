"""The name under which the hosts keep what an unnamed agent has seen.

Such an agent gets a new name with each broker, and goes on from where an ended one left off.
"""

import time
from sqlite3 import Connection

from motion_broker.ledger.identity import Identity
from motion_broker.ledger.records import Sender


def inheritance(db: Connection, identity: Identity, sender: Sender) -> str | None:
    """The viewer of this client's latest broker that has ended."""
    rows = db.execute(
        "SELECT viewer, broker FROM viewers WHERE client = ? ORDER BY rowid DESC LIMIT 64",
        (sender.client,),
    )
    return next((viewer for viewer, broker in rows if not identity.is_alive(broker)), None)


def claim(db: Connection, sender: Sender, viewer: str) -> None:
    db.execute(
        "INSERT OR REPLACE INTO viewers VALUES (?, ?, ?, ?)",
        (viewer, sender.client, sender.broker, time.time()),
    )
