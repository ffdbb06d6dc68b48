"""Who a caller is, which brokers live, and what an unnamed agent inherits."""

import hashlib
import os
import uuid
from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection

from motion_broker.base import locks
from motion_broker.base.errors import Refusal
from motion_broker.base.home import Home
from motion_broker.base.messages import Focus
from motion_broker.ledger import records
from motion_broker.ledger.records import Sender


def conversation_agent(client: str, conversation: str) -> str:
    """It is the same in every broker, and short enough to be passed as `agent`."""
    return f"{client}@{hashlib.sha256(conversation.encode(errors='replace')).hexdigest()[:12]}"


def is_conversation_of(client: str, agent: str) -> bool:
    return agent.rpartition("@")[0] == client


class Identity:
    """This broker process."""

    def __init__(self, home: Home) -> None:
        self.broker = uuid.uuid4().hex
        self._home = home
        self._lock: int | None = None

    def announce(self) -> None:
        """Show other brokers that this one lives. It must come before any row that names it."""
        self.close()
        try:
            self._lock = locks.hold(self._lock_file(self.broker))
        except OSError as error:
            raise Refusal(
                "FILESYSTEM_ERROR",
                f"Cannot lock a file in {self._home.locks}: {error}. {self._home.if_full()}",
            ) from error

    def close(self) -> None:
        if self._lock is not None:
            os.close(self._lock)
            self._lock = None
            with suppress(OSError):
                self._lock_file(self.broker).unlink()

    def sender(self, agent: str | None, client: str) -> Sender:
        if agent is not None:
            return Sender(agent, self.broker, None)
        return Sender(f"{client}#{self.broker[:8]}", self.broker, client)

    def is_alive(self, broker: str) -> bool:
        return broker == self.broker or locks.is_held(self._lock_file(broker))

    def answers_for(self, sender: Sender, earlier: Sender) -> bool:
        """Whether an earlier sender's writes count as this sender's own."""
        if earlier.agent == sender.agent:
            return True
        same_client = sender.client is not None and earlier.client == sender.client
        return same_client and not self.is_alive(earlier.broker)

    def focus(self, db: Connection, sender: Sender, host: str, *, chosen: bool) -> Focus | None:
        """The scene that the sender believes itself to be in.

        Unless it has chosen the host, its scene on another host of the same app counts too:
        that host may have died and left this one as the only candidate.
        """
        known = records.own_focus(db, sender.agent)
        if host not in known and sender.client is not None:
            for broker, other_host, focus in records.client_focus(db, sender.client):
                if other_host not in known and not self.is_alive(broker):
                    known = {other_host: focus, **known}
        if host in known or chosen:
            return known.get(host)
        app = host.partition(":")[0]
        return next((known[name] for name in reversed(known) if name.startswith(f"{app}:")), None)

    def missed_mark(self, attempt: str) -> str:
        """A file that says a caller has stopped waiting, for as long as the ledger cannot."""
        return str(self._home.results / f"{attempt}-missed")

    def _lock_file(self, broker: str) -> Path:
        return self._home.locks / f"broker-{broker}.lock"
