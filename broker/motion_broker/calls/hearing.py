"""Tells the hosts which replies an agent has had, since it has seen only what those showed."""

from collections import defaultdict

from motion_broker.hosts.attempt import Attempt
from motion_broker.hosts.mailbox import Mailbox


class Hearing:
    def __init__(self) -> None:
        self._awaited: dict[str, dict[Mailbox, dict[str, None]]] = {}
        """By agent and host, the attempts whose calls have not ended, oldest first."""

    def unheard(self, agent: str) -> dict[Mailbox, str]:
        """The oldest of those on each host."""
        return {box: next(iter(ids)) for box, ids in self._awaited.get(agent, {}).items()}

    def expect(self, attempt: Attempt, mailbox: Mailbox) -> None:
        self._awaited.setdefault(attempt.agent, defaultdict(dict))[mailbox][attempt.id] = None

    def forget(self, attempt: Attempt, mailbox: Mailbox) -> None:
        hosts = self._awaited[attempt.agent]
        del hosts[mailbox][attempt.id]
        if not hosts[mailbox]:
            del hosts[mailbox]
        if not hosts:
            del self._awaited[attempt.agent]


def note_unheard(attempt: Attempt, mailbox: Mailbox) -> None:
    """For a request whose answer, if the host gives one, does not reach its caller."""
    if not attempt.posted_at:
        return
    error = attempt.answer and attempt.answer.error
    # An agent counts as having seen what it wrote, so of writes only this refusal matters.
    if not attempt.writes or attempt.answer is None or (error and error.code == "STALE_READ"):
        mailbox.mark_missed(attempt.id)
    else:
        mailbox.unmark_missed(attempt.id)
