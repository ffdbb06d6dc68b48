"""The answers to recent writes, for a broker that finds a result file missing or damaged."""

import os

from .mailbox import Mailbox

_ANSWERS_KEPT = 256
_UNCLAIMED_ANSWERS_KEPT = 8192


class Memory:
    def __init__(self, mailbox: Mailbox) -> None:
        self.answers: dict[str, str] = {}
        self._mailbox = mailbox
        self._newest_forgotten = ""

    def keep(self, attempt: str, text: str) -> None:
        self.answers[attempt] = text
        for _ in range(min(2, len(self.answers) - _ANSWERS_KEPT)):
            oldest = next(iter(self.answers))
            answer = self.answers.pop(oldest)
            # A broker removes the start mark once it has stored the answer.
            unclaimed = os.path.exists(self._mailbox.mark(oldest, "started"))
            if unclaimed and len(self.answers) < _UNCLAIMED_ANSWERS_KEPT:
                self.answers[oldest] = answer
            else:
                self._newest_forgotten = max(self._newest_forgotten, oldest)

    def never_saw(self, attempt: str) -> bool:
        return attempt not in self.answers and attempt > self._newest_forgotten
