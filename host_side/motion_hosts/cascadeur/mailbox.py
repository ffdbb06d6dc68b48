"""The host's side of the mailbox files; docs/mailbox.md defines them."""

import json
import math
import os
import re
import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

_ENTRY = re.compile(r"([0-9]{16}-([0-9a-f]{12})-[0-9a-f]{8})\.(read|write|recall)")
_LEASE = re.compile(r"([0-9a-f]{32})\.([0-9a-f]{12})\.([0-9]+)")


class Entry(NamedTuple):
    name: str
    attempt: str
    lane: str
    kind: str


@lru_cache(maxsize=1024)
def _parse_entry(name: str) -> Entry | None:
    """Cached, because a waiting request is listed again before each one ahead of it."""
    found = _ENTRY.fullmatch(name)
    return Entry(name, *found.groups()) if found else None


def read_json(path: str) -> dict[str, Any] | None:
    try:
        with open(path, "rb", buffering=0) as file:
            value = json.loads(file.readall())
    except (OSError, ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def exists(path: str) -> bool:
    """Unlike os.path.exists, raises when it cannot tell."""
    try:
        os.stat(path)
    except FileNotFoundError:
        return False
    return True


class Mailbox:
    def __init__(self, home: Path, name: str) -> None:
        self.home = home
        self._folder = home / "mailbox" / "hosts" / name
        self.descriptor = str(self._folder / "host.json")
        self.inbox = f"{self._folder / 'inbox'}{os.sep}"
        self._marks = f"{self._folder / 'marks'}{os.sep}"
        self._missed = f"{self._folder / 'missed'}{os.sep}"
        self._leases = f"{self._folder / 'leases'}{os.sep}"
        self._results = f"{home / 'mailbox' / 'results'}{os.sep}"

    def prepare(self) -> None:
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        for folder in (self.inbox, self._marks, self._leases, self._results):
            os.makedirs(folder, mode=0o700, exist_ok=True)

    def entries(self) -> set[Entry]:
        return set(filter(None, map(_parse_entry, os.listdir(self.inbox))))

    def mark(self, attempt: str, kind: str) -> str:
        return f"{self._marks}{attempt}.{kind}"

    def was_missed(self, attempt: str, asker: str) -> bool:
        """Whether its reply never reached its caller. A broker that was killed leaves no mark."""
        is_foreign = attempt.rpartition("-")[2] != asker.rpartition("-")[2]
        with suppress(OSError):
            is_uncollected = is_foreign and exists(f"{self._results}{attempt}.json")
            return is_uncollected or exists(f"{self._missed}{attempt}")
        return True

    def mark_started(self, attempt: str) -> bool:
        """False if the attempt has been taken before."""
        try:
            os.close(self._create(self.mark(attempt, "started"), os.O_EXCL))
        except FileExistsError:
            return False
        return True

    def deliver(self, attempt: str, kind: str, text: str) -> None:
        # A broker that finds no whole answer asks for it again.
        with suppress(OSError):
            self._write(f"{self._results}{attempt}.{kind}", text)

    def announce(self, descriptor: dict[str, Any]) -> None:
        self._write(f"{self.descriptor}.tmp", json.dumps(descriptor))
        # On Windows this fails for as long as a broker is reading the old one.
        for _ in range(5):
            with suppress(PermissionError):
                os.replace(f"{self.descriptor}.tmp", self.descriptor)
                return
            time.sleep(0.001)
        raise PermissionError(self.descriptor)

    def rival_lease(self, scene_id: str, lane: str) -> tuple[str, int] | None:
        """Who, other than this lane, holds a lease on the scene, and for how many more seconds."""
        with suppress(FileNotFoundError):
            for found in map(_LEASE.fullmatch, os.listdir(self._leases)):
                is_rival = found and found[1] == scene_id and found[2] != lane
                if found and is_rival and (left_s := int(found[3]) / 1000 - time.time()) > 0:
                    terms = read_json(self._leases + found[0]) or {}
                    return str(terms.get("agent", "another agent")), math.ceil(left_s)
        return None

    def _write(self, path: str, text: str) -> None:
        with open(self._create(path, os.O_TRUNC), "wb") as file:
            file.write(text.encode())

    def _create(self, path: str, flags: int) -> int:
        flags |= os.O_WRONLY | os.O_CREAT | getattr(os, "O_BINARY", 0)
        try:
            return os.open(path, flags, 0o600)
        except FileNotFoundError:
            self.prepare()
            return os.open(path, flags, 0o600)
