"""Wakes Cavalry through Stallion: starts the resident script, or runs one drain."""

import json
import logging
import time
from collections.abc import Callable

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
_REMEMBER_ERROR_S = 1.0
_RESIDENT_AGAIN_S = 30.0
"""Each post of the resident script opens a window, so one that did not start gets a rest."""


class Doorbell:
    """At most one ring is outstanding among all brokers: the `bell` file, which Cavalry removes."""

    def __init__(
        self, stallion: Stallion, mailbox: Mailbox, host: str, on_post: Callable[[], None]
    ) -> None:
        self._on_post = on_post
        self._stallion = stallion
        self._mailbox = mailbox
        self._host = host
        self._bell = str(mailbox.folder / "bell")
        self._resident = scripts.resident_script(mailbox.home, host, via_stallion=True).encode()
        self._resident_path = (mailbox.folder / "motion-broker.js").as_posix()
        self._doorbell = scripts.doorbell_script(mailbox.home, host).encode()
        self._doorbell_path = (mailbox.folder / "doorbell.js").as_posix()
        self._wanted = Wakeup()
        self._patience_s = _FIRST_PATIENCE_S
        self._resident_posted_at: float | None = None
        self._posting_since: float | None = None
        self._post_error: tuple[float, str] | None = None

    def ring(self) -> None:
        self._wanted.set()
        if self.is_unanswered:
            self._on_post()  # The post that hangs stands for this one.

    def give_up_ring(self) -> None:
        """Lets the next call ring at once."""
        files.remove(self._bell)

    def reset(self) -> None:
        """The app has gone, and Stallion's queue with it."""
        self.give_up_ring()
        self._resident_posted_at = None

    @property
    def post_error(self) -> str | None:
        """Why the last post failed, if it has just done so."""
        if self._post_error and time.monotonic() - self._post_error[0] < _REMEMBER_ERROR_S:
            return self._post_error[1]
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
                self._post_error = (time.monotonic(), str(error))
                self.reset()
            except TimeoutError:
                log.info("%s left a post unanswered", self._host)
            except (OSError, Refusal) as error:
                log.info("cannot ring %s: %s", self._host, error)
                self.give_up_ring()
            finally:
                self._posting_since = None

    def _claim_bell(self) -> bool:
        """Whether to post: no ring is outstanding, or the one that is seems lost."""
        try:
            files.mark(self._bell, only_first=True)
            self._patience_s = _FIRST_PATIENCE_S
        except FileNotFoundError:
            self._mailbox.put(self._bell)
        except FileExistsError:
            # A ring is lost if Stallion is closed. Each needless one costs a tick, so back off.
            rung_at = files.modified_at(self._bell)
            if rung_at is not None and abs(time.time() - rung_at) < self._patience_s:
                return False
            self._patience_s = min(self._patience_s * 2, _LONGEST_PATIENCE_S)
            self._mailbox.put(self._bell)
        return True

    async def _post(self) -> None:
        now = time.monotonic()
        await self._stallion.prepare()
        self._posting_since = time.monotonic()
        self._on_post()
        if files.modified_at(self._mailbox.descriptor) is not None:
            self._resident_posted_at = None
        elif self._resident_posted_at is None or now - self._resident_posted_at > _RESIDENT_AGAIN_S:
            self._resident_posted_at = now
            place_script(self._mailbox, self._resident_path, self._resident)
            await self._stallion.post({"type": "script", "code": "", "path": self._resident_path})
        # It follows the resident script at once, to serve the call if that does not stay up.
        place_script(self._mailbox, self._doorbell_path, self._doorbell)
        loader = f"new Function(api.readFromFile({json.dumps(self._doorbell_path)}))();"
        await self._stallion.post({"type": "script", "code": loader})


def place_script(mailbox: Mailbox, path: str, content: bytes) -> None:
    if files.read(path) != content:
        mailbox.put(path, content)
