"""Each agent's attempt to change scene, for as long as it has not completed.

An agent whose new, open or restore was refused may still believe that it is in the other scene.
"""

from sqlite3 import Connection

from msgspec import Struct

from motion_broker.ledger.identity import Identity
from motion_broker.ledger.records import Sender


class Switch(Struct, frozen=True):
    sender: Sender
    app: str
    tool: str
    began_at: float


def begin(db: Connection, switch: Switch) -> None:
    sender = switch.sender
    db.execute(
        "INSERT OR REPLACE INTO switches VALUES (?, ?, ?, ?, ?, ?)",
        (sender.agent, sender.broker, sender.client, switch.app, switch.tool, switch.began_at),
    )


def unfinished(db: Connection, identity: Identity, sender: Sender, app: str) -> list[Switch]:
    """The sender's own, and those that it inherits."""
    rows = db.execute(
        "SELECT agent, broker, client, app, tool, began_at FROM switches "
        "WHERE app = ? AND (agent = ? OR client = ?)",
        (app, sender.agent, sender.client),
    )
    found = (Switch(Sender(*row[:3]), *row[3:]) for row in rows)
    return [switch for switch in found if identity.answers_for(sender, switch.sender)]


def forget(db: Connection, earlier: list[Switch]) -> None:
    """One that the same agent has begun since stays."""
    db.executemany(
        "DELETE FROM switches WHERE agent = ? AND app = ? AND began_at = ?",
        [(switch.sender.agent, switch.app, switch.began_at) for switch in earlier],
    )


def note_completed(db: Connection, agent: str, tool: str, sent_at: float) -> None:
    """For any write, since a switch may complete after its call has ended."""
    db.execute(
        "DELETE FROM switches WHERE agent = ? AND tool = ? AND began_at <= ?",
        (agent, tool, sent_at),
    )
