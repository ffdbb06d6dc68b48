"""The answers to recent writes, for a broker that finds a result file missing or damaged."""

import os

from .mailbox import Mailbox

_ANSWERS_KEPT = 256
_UNCOLLECTED_ANSWERS_KEPT = 8192


class RecentAnswers:
    def __init__(self, mailbox: Mailbox) -> None:
        self.by_attempt: dict[str, str] = {}
        self._mailbox = mailbox
        self._newest_forgotten = ""

    def keep(self, attempt: str, text: str) -> None:
        self.by_attempt[attempt] = text
        # Two at a time, so that a backlog shrinks without a long pause.
        for _ in range(min(2, len(self.by_attempt) - _ANSWERS_KEPT)):
            oldest = next(iter(self.by_attempt))
            answer = self.by_attempt.pop(oldest)
            # A broker removes the start mark once it has stored the answer.
            uncollected = os.path.exists(self._mailbox.mark(oldest, "started"))
            if uncollected and len(self.by_attempt) < _UNCOLLECTED_ANSWERS_KEPT:
                self.by_attempt[oldest] = answer
            else:
                self._newest_forgotten = max(self._newest_forgotten, oldest)

    def never_saw(self, attempt: str) -> bool:
        """Attempts sort by time, so one that is newer than all forgotten ones would be here."""
        return attempt not in self.by_attempt and attempt > self._newest_forgotten
