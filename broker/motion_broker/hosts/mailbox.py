"""The broker's side of one host's mailbox. docs/mailbox.md defines the files."""

import hashlib
import os
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial

import anyio
import msgspec

from motion_broker.base import files
from motion_broker.base.errors import Refusal
from motion_broker.base.home import Home
from motion_broker.base.messages import Answer, Descriptor
from motion_broker.hosts.lifecycle import Event, judge_fence

_decode_answer = msgspec.json.Decoder(Answer).decode
_decode_descriptor = msgspec.json.Decoder(Descriptor).decode
_REWRITE_S = 0.1
_MARK_TRIES = 10
"""Windows denies a file operation now and then."""


@lru_cache(maxsize=256)
def lane_of(agent: str) -> str:
    """An agent's name in a form that fits a file name. Hosts serve lanes in turn."""
    return hashlib.sha256(agent.encode()).hexdigest()[:12]


class AttemptIds:
    """Mints ids that sort in the order sent, from a clock that all processes share unstepped."""

    def __init__(self, broker_id: str) -> None:
        self._suffix = broker_id[:8]
        self._stamp = 0

    def mint(self, agent: str) -> str:
        self._stamp = max(self._stamp + 1, time.monotonic_ns() // 1000)
        return f"{self._stamp:016d}-{lane_of(agent)}-{self._suffix}"


class Mailbox:
    def __init__(self, home: Home, host: str) -> None:
        self.home = home
        self.folder = home.hosts / host.replace(":", "-")
        self.leases = f"{self.folder / 'leases'}{os.sep}"
        self.descriptor = str(self.folder / "host.json")
        # Plain strings, because building a Path costs more than the file operation does.
        self._inbox = f"{self.folder / 'inbox'}{os.sep}"
        self._marks = f"{self.folder / 'marks'}{os.sep}"
        # Apart from the marks, which calls list, since these stay for a week.
        self._missed = f"{self.folder / 'missed'}{os.sep}"
        self._results = f"{home.results}{os.sep}"
        self._last_descriptor: Descriptor | None = None
        self._spent_results: deque[str] = deque(maxlen=16)

    def prepare(self) -> None:
        self.home.prepare()
        for folder in (self._inbox, self._marks, self._missed, self.leases):
            os.makedirs(folder, mode=0o700, exist_ok=True)

    def put(self, path: str, content: bytes = b"") -> None:
        self._with_folders(partial(files.publish, path, content))

    def _with_folders(self, write: Callable[[], None]) -> None:
        """Makes the folders again if someone has deleted them."""
        try:
            write()
        except FileNotFoundError:
            self.prepare()
            write()

    def announced(self) -> Descriptor | None:
        """The host's descriptor. One caught half-written reads as the last whole one."""
        self._read_descriptor()
        return self._last_descriptor

    def is_announcing(self) -> bool:
        """Whether its descriptor is being rewritten now. One that stays torn is damaged."""
        if self._read_descriptor():
            return False
        return abs(time.time() - (files.modified_at(self.descriptor) or 0)) < _REWRITE_S

    async def wait_for_descriptor(self) -> None:
        """So that `announced` has no need to go by an old one."""
        while self.is_announcing():
            await anyio.sleep(0.001)

    def _read_descriptor(self) -> bool:
        """False if it is there, but not whole."""
        try:
            self._last_descriptor = _decode_descriptor(files.read(self.descriptor) or b"")
        except (ValueError, RecursionError):
            if os.path.exists(self.descriptor):
                return False
            self._last_descriptor = None
        return True

    def post(self, attempt: str, request: bytes, *, writes: bool) -> None:
        self.put(self._request(attempt, writes), request)

    def waiting(self) -> set[str]:
        """The attempts whose requests the host has not taken."""
        names = (name.partition(".") for name in files.names_in(self._inbox))
        return {attempt for attempt, _, kind in names if kind in ("read", "write")}

    def withdraw(self, attempt: str) -> Event:
        """Raise the fence against a write. The order of the three steps is the proof."""
        try:
            self._with_folders(partial(files.mark, f"{self._marks}{attempt}.withdrawn"))
            return judge_fence(
                found_start=files.exists(f"{self._marks}{attempt}.started"),
                found_request=files.exists(self._request(attempt, True)),
            )
        except (OSError, Refusal):
            return Event.FENCE_MISSED

    def recall(self, attempt: str, launch: str | None) -> None:
        """Ask the host what became of a request that has left no usable answer."""
        path = f"{self._inbox}{attempt}.recall"
        with suppress(OSError, Refusal):
            if not files.exists(path):
                self.put(path, msgspec.json.encode({"launch": launch}))

    def answer(self, attempt: str) -> Answer | None:
        """The host's answer, once one is whole. Its first word outranks a recalled one."""
        for kind in ("json", "recalled"):
            with suppress(ValueError, RecursionError):
                return _decode_answer(files.read(f"{self._results}{attempt}.{kind}") or b"")
        return None

    def mark_missed(self, attempt: str) -> None:
        self._mark(f"{self._missed}{attempt}")

    def mark_cancelled(self, attempt: str) -> None:
        self._mark(f"{self._marks}{attempt}.cancelled")

    def _mark(self, path: str) -> None:
        for _ in range(_MARK_TRIES):
            with suppress(OSError, Refusal):
                return self._with_folders(partial(files.mark, path))
        return None

    def unmark_missed(self, attempt: str) -> None:
        files.remove(f"{self._missed}{attempt}")

    def files_note(self, attempt: str) -> str:
        return f"{self._marks}{attempt}.files"

    def verified_mark(self, attempt: str) -> str:
        return f"{self._marks}{attempt}.verified"

    def clear(
        self, attempt: str, *, writes: bool, was_chased: bool, made_files: bool = False
    ) -> None:
        """Remove an attempt's files. The marks go last, and only once the request has gone.

        Only an attempt that was chased can have a withdrawal mark or a recall.
        """
        request_is_gone = files.remove(self._request(attempt, writes))
        # On Windows a result can be read whole before the host has closed it, but not deleted.
        self._spent_results.append(f"{self._results}{attempt}.json")
        for _ in range(len(self._spent_results)):
            if not files.remove(result := self._spent_results.popleft()):
                self._spent_results.append(result)
        if was_chased:
            files.remove(f"{self._inbox}{attempt}.recall")
            files.remove(f"{self._results}{attempt}.recalled")
            files.remove(f"{self._marks}{attempt}.cancelled")
        if made_files:
            files.remove(self.files_note(attempt))
            files.remove(self.verified_mark(attempt))
        if writes and request_is_gone:
            files.remove(f"{self._marks}{attempt}.started")
            if was_chased:
                files.remove(f"{self._marks}{attempt}.withdrawn")

    def _request(self, attempt: str, writes: bool) -> str:
        return f"{self._inbox}{attempt}.{'write' if writes else 'read'}"
