"""Which request is next: lanes take turns, and each lane keeps the order in which it was sent."""

import os

from .mailbox import Entry, Mailbox

_LANES_REMEMBERED = 1024


class Inbox:
    def __init__(self, mailbox: Mailbox) -> None:
        self._mailbox = mailbox
        self._last_served: dict[str, int] = {}
        self._served = 0
        self._listed_before: set[Entry] = set()
        self._undeletable: set[Entry] = set()

    def next(self, blocked_lanes: set[str]) -> Entry | None:
        for entry in list(self._undeletable):
            self._delete_file(entry)
        while True:
            listed_before, self._listed_before = self._listed_before, self._mailbox.entries()
            waiting = self._listed_before - self._undeletable
            best = min(
                (entry for entry in waiting if entry.lane not in blocked_lanes),
                key=lambda entry: (self._last_served.get(entry.lane, 0), entry.name),
                default=None,
            )
            # A listing can miss a file made while it ran and show a later one. The next cannot.
            if best is None or best in listed_before:
                return best

    def take(self, entry: Entry) -> None:
        """Remove its file, and send its lane to the back of the queue."""
        self._served += 1
        self._last_served.pop(entry.lane, None)
        self._last_served[entry.lane] = self._served
        if len(self._last_served) > _LANES_REMEMBERED:
            del self._last_served[next(iter(self._last_served))]
        self._delete_file(entry)

    def _delete_file(self, entry: Entry) -> None:
        self._undeletable.discard(entry)
        try:
            os.unlink(self._mailbox.inbox + entry.name)
        except FileNotFoundError:
            pass
        except OSError:  # On Windows, while another process has it open.
            self._undeletable.add(entry)
