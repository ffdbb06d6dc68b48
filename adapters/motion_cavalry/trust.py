"""Infers that Cavalry is asking the artist whether to trust our script.

Until it is trusted a script can write no file, so it cannot say so. What a broker can see is that
Stallion was sent a post, that no script of ours has served in this run of the app, and that the
app's process is idle, as a busy one is not. Any other dialog at that time looks the same.
"""

import sys
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING

import anyio
import anyio.to_thread

from motion_broker.base.messages import Descriptor, ErrorInfo
from motion_broker.base.wakeup import Wakeup
from motion_broker.hosts.link import Obstacle
from motion_broker.hosts.mailbox import Mailbox
from motion_cavalry.stallion import Stallion

if TYPE_CHECKING:
    import psutil

_STALLION_TICK_S = 1.0
_WATCH_S = 2.0
_IDLE_CORE_SHARE = 0.05
TRUST_ADVICE = (
    "If Cavalry asks whether to trust the script (motion-broker.js, or Stallion's "
    "io.scenery.stallion), have the user accept, then call again. If that was declined, restart "
    "Cavalry; if it does not ask again, run `motion-broker install-host cavalry --apply` and open "
    "Scripts > motion-broker, which it asks about anew."
)
_AWAITING_TRUST = ErrorInfo(
    "AWAITING_TRUST",
    "Cavalry is idle, yet has not run the script sent to Stallion. The likely cause is its trust "
    f"prompt, though any open dialog has this effect, and a window in the background may. "
    f"{TRUST_ADVICE}",
)


class TrustWatch:
    def __init__(self, stallion: Stallion, mailbox: Mailbox) -> None:
        self._stallion = stallion
        self._mailbox = mailbox
        self._posted = Wakeup()
        self._app: psutil.Process | None = None
        self._found: tuple[Descriptor | None, Obstacle] | None = None

    def note_post(self) -> None:
        self._posted.set()

    def obstacle(self, announced: Descriptor | None) -> Obstacle | None:
        """The last finding, unless a script has written the descriptor since."""
        return self._found[1] if self._found and self._found[0] == announced else None

    async def run(self, on_finding: Callable[[], None]) -> None:
        while True:
            await self._posted.wait()
            announced = self._mailbox.announced()
            await anyio.sleep(_STALLION_TICK_S)
            if self._mailbox.announced() == announced and await self._stays_idle(announced):
                self._found = (announced, Obstacle(_AWAITING_TRUST, time.monotonic()))
                self._posted = Wakeup()  # The next call gets a whole watch of its own.
                on_finding()

    async def _stays_idle(self, announced: Descriptor | None) -> bool:
        before = await anyio.to_thread.run_sync(self._cpu_s_unless_served, announced)
        if before is None:
            return False
        await anyio.sleep(_WATCH_S)
        after = await anyio.to_thread.run_sync(self._cpu_s_unless_served, announced)
        is_idle = after is not None and abs(after - before) < _WATCH_S * _IDLE_CORE_SHARE
        return is_idle and self._mailbox.announced() == announced

    def _cpu_s_unless_served(self, announced: Descriptor | None) -> float | None:
        """None too if the app is suspended, or cannot be seen, as on another machine."""
        import psutil

        with suppress(psutil.Error, OSError):
            self._app = app = self._find_app()
            if app is None or app.status() == psutil.STATUS_STOPPED:
                return None
            if not (announced and announced.launch and announced.beat_ms / 1000 > _start_of(app)):
                return sum(app.cpu_times()[:2])
        return None

    def _find_app(self) -> "psutil.Process | None":
        """Asks each process, because macOS lists all sockets at once only for root."""
        import psutil

        address = (self._stallion.ip, self._stallion.port)
        for process in chain(filter(None, [self._app]), psutil.process_iter()):
            with suppress(psutil.Error, OSError):
                sockets = process.net_connections("tcp4")
                if any(s.laddr == address and s.status == psutil.CONN_LISTEN for s in sockets):
                    return process
        return None


def _start_of(process: "psutil.Process") -> float:
    import psutil

    started = process.create_time()
    if sys.platform == "linux":  # It counts from a boot time that is cut to whole seconds.
        started += time.time() - time.clock_gettime(time.CLOCK_BOOTTIME) - psutil.boot_time()
    return started
