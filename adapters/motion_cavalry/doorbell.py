"""Wakes Cavalry through Stallion: starts the resident script, or runs one drain."""

import json
import logging
import os
import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import anyio.to_thread

from motion_broker.base import files
from motion_broker.base.errors import Refusal
from motion_broker.base.wakeup import Wakeup
from motion_broker.hosts.mailbox import Mailbox
from motion_cavalry import scripts
from motion_cavalry.stallion import NotStallion, Stallion

log = logging.getLogger(__name__)

_FIRST_PATIENCE_S = 3.0
_LONGEST_PATIENCE_S = 30.0
_STALLED_POST_S = 0.5
_REMEMBER_FAILURE_S = 1.0
_INVITE_AGAIN_S = 30.0


class Doorbell:
    """At most one ring is outstanding among all brokers: the `bell` file, which Cavalry removes."""

    def __init__(self, stallion: Stallion, mailbox: Mailbox, host: str) -> None:
        self._stallion = stallion
        self._mailbox = mailbox
        self._host = host
        self._bell = str(mailbox.folder / "bell")
        self._wanted = Wakeup()
        self._patience_s = _FIRST_PATIENCE_S
        self._invited_at: float | None = None
        self._posting_since: float | None = None
        self._failure: tuple[float, str] | None = None

    def ring(self) -> None:
        self._wanted.set()

    def reset(self) -> None:
        """The app has gone, and Stallion's queue with it."""
        files.remove(self._bell)
        self._invited_at = None

    @property
    def failure(self) -> str | None:
        """Why the last post failed, if it has just done so."""
        if self._failure and time.monotonic() - self._failure[0] < _REMEMBER_FAILURE_S:
            return self._failure[1]
        return None

    @property
    def is_unanswered(self) -> bool:
        since = self._posting_since
        return since is not None and time.monotonic() - since > _STALLED_POST_S

    async def run(self) -> None:
        while True:
            await self._wanted.wait()
            try:
                if self._claim_bell():
                    await self._post()
            except NotStallion as error:
                self._failure = (time.monotonic(), str(error))
                self.reset()
            except TimeoutError:
                log.info("%s left a post unanswered", self._host)
            except (OSError, Refusal) as error:
                log.info("cannot ring %s: %s", self._host, error)
                files.remove(self._bell)
            finally:
                self._posting_since = None

    def _claim_bell(self) -> bool:
        try:
            os.close(os.open(self._bell, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
            self._patience_s = _FIRST_PATIENCE_S
        except FileNotFoundError:
            self._mailbox.put(self._bell)
        except FileExistsError:
            # A ring is lost if Stallion is closed. Each needless one costs a tick, so back off.
            with suppress(FileNotFoundError):
                if abs(time.time() - os.stat(self._bell).st_mtime) < self._patience_s:
                    return False
            self._patience_s = min(self._patience_s * 2, _LONGEST_PATIENCE_S)
            self._mailbox.put(self._bell)
        return True

    async def _post(self) -> None:
        home, now = self._mailbox.home, time.monotonic()
        # Loading it takes 0.2 s, which must hold up neither the server's start nor another host.
        await anyio.to_thread.run_sync(import_module, "aiohttp")
        self._posting_since = time.monotonic()
        if os.path.exists(self._mailbox.descriptor):
            self._invited_at = None
        elif self._invited_at is None or now - self._invited_at > _INVITE_AGAIN_S:
            self._invited_at = now
            resident = scripts.resident_script(home, self._host, via_stallion=True)
            path = self._place("motion-broker.js", resident)
            await self._stallion.post({"type": "script", "code": "", "path": path})
        # It follows the resident script at once, to serve the call if that does not stay up.
        path = self._place("doorbell.js", scripts.doorbell_script(home, self._host))
        loader = f"new Function(api.readFromFile({json.dumps(path)}))();"
        await self._stallion.post({"type": "script", "code": loader})

    def _place(self, name: str, source: str) -> str:
        path = self._mailbox.folder / name
        place_script(self._mailbox, path, source)
        return path.as_posix()


def place_script(mailbox: Mailbox, path: Path, source: str) -> None:
    content = source.encode()
    if files.read(str(path)) != content:
        mailbox.put(str(path), content)
