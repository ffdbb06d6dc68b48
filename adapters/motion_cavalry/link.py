"""Whether one Cavalry is there, and by which route.

Cavalry's scripts can neither lock a file nor learn their process id. That leaves two signs of
life: the resident script's beat, which a busy app misses too, and Stallion's open port.
"""

import os
import time
from contextlib import suppress

import msgspec

from motion_broker.base import files
from motion_broker.base.errors import Refusal
from motion_broker.base.home import Home
from motion_broker.base.messages import Descriptor
from motion_broker.hosts.link import Link, Presence
from motion_cavalry import scripts
from motion_cavalry.doorbell import Doorbell, place_script
from motion_cavalry.stallion import Stallion

_DOUBT_S = 0.3
"""How long a resident script has to beat, once a doorbell has shown that the app is not busy."""
_LONE_SILENCE_S = 10.0
_LONE_WRITE_SILENCE_S = 600.0
"""Without Stallion, only time tells a busy app from a dead one."""
_STALLION_PATIENCE_S = 2.5
_PLACE_TOOLS_EVERY_S = 0.25
_JUST_NOW_S = 0.05
_OUTDATED = (
    "Cavalry's motion-broker window runs the code of another version. Close it; if you open it "
    "from the Scripts menu, run `motion-broker install-host cavalry --apply` and open it again."
)


class CavalryLink(Link):
    first_route = "stallion"

    def __init__(self, home: Home, address: str, port: int) -> None:
        super().__init__(home, f"cavalry:{port}", scripts.build())
        self._stallion = Stallion(address, port)
        self._doorbell = Doorbell(self._stallion, self.mailbox, self.name)
        self._signs_when_port_closed: set[object] | None = None
        self._outlives_stallion = False
        self._tools = self.mailbox.folder / f"tools-{self.build}.js"
        self._tools_placed_at = self._seen_beating_at = float("-inf")
        self._last_announced: Descriptor | None = None

    def presence(self) -> Presence:
        announced = self._announced()
        is_resident = announced is not None and announced.route == "mailbox"
        port_is_open = self._stallion.may_be_listening()
        self._note_port(announced, port_is_open)
        if announced is not None and is_resident:
            if _is_fresh(announced):
                self._seen_beating_at = time.monotonic()
                notice = None if announced.build in (None, scripts.resident_build()) else _OUTDATED
                return Presence(announced, launch=announced.launch, notice=notice)
            if not port_is_open and self._may_be_busy_alone(announced):
                return Presence(announced, stalled=True)
        if not port_is_open or self._doorbell.failure:
            return self._down(announced)
        return Presence(
            announced,
            launch=announced.launch if announced and _is_fresh(announced) else None,
            stalled=self._doorbell.is_unanswered or self._write_is_running(announced),
            patience_s=_STALLION_PATIENCE_S,
        )

    def wake(self, *, overdue: bool) -> None:
        if not overdue and time.monotonic() - self._seen_beating_at < _JUST_NOW_S:
            return
        announced = self._announced()
        self._place_tools()
        if announced is not None and announced.route == "mailbox":
            if _is_fresh(announced):
                return
            if (doubted_ms := announced.notes.get("doubted_ms")) is not None:
                if _age_s(doubted_ms) < _DOUBT_S:
                    return
                files.remove(self.mailbox.descriptor)
                self._doorbell.reset()
        if self._stallion.may_be_listening():
            self._doorbell.ring()

    async def run(self) -> None:
        self._place_tools()
        await self._doorbell.run()

    def _announced(self) -> Descriptor | None:
        """Puts back a descriptor that went with its whole folder.

        Without one, the next doorbell would start a second resident script beside the first.
        """
        announced = self.mailbox.announced()
        if announced is None and self._last_announced and not os.path.exists(self._tools):
            announced = self._last_announced
            with suppress(OSError, Refusal):
                self.mailbox.put(self.mailbox.descriptor, msgspec.json.encode(announced))
        self._last_announced = announced
        return announced

    def _place_tools(self) -> None:
        if time.monotonic() - self._tools_placed_at > _PLACE_TOOLS_EVERY_S:
            self._tools_placed_at = time.monotonic()
            with suppress(OSError, Refusal):  # Cavalry waits a moment for them; we come again.
                place_script(self.mailbox, self._tools, scripts.tools_script())

    def _down(self, announced: Descriptor | None) -> Presence:
        if announced is not None:
            files.remove(self.mailbox.descriptor)
        self._last_announced = None
        self._doorbell.reset()
        cause = self._doorbell.failure or "nothing listens there"
        return Presence(
            announced,
            down_because=f"Cannot reach Cavalry at {self._stallion}: {cause}. Start Cavalry and "
            "open Scripts > Stallion (or Scripts > motion-broker), then call again.",
        )

    def _note_port(self, announced: Descriptor | None, port_is_open: bool) -> None:
        """A sign of life after the port has closed shows that only Stallion's window did."""
        if port_is_open or announced is None:
            self._signs_when_port_closed, self._outlives_stallion = None, False
        elif not self._outlives_stallion:
            latest = self.mailbox.announced() or announced
            signs: set[object] = {latest.beat_ms, *self._start_times()}
            if self._signs_when_port_closed is None:
                self._signs_when_port_closed = signs
            self._outlives_stallion = not signs <= self._signs_when_port_closed

    def _may_be_busy_alone(self, announced: Descriptor) -> bool:
        if announced.notes.get("via_stallion") and not self._outlives_stallion:
            return False
        limit_s = _LONE_WRITE_SILENCE_S if self._write_is_running(announced) else _LONE_SILENCE_S
        return _age_s(announced.beat_ms) < limit_s

    def _write_is_running(self, announced: Descriptor | None) -> bool:
        if announced is None:
            return False
        since = announced.beat_ms / 1000 - 0.02  # File times lag the clock by a tick.
        return any(started >= since for started in self._start_times())

    def _start_times(self) -> list[float]:
        times = []
        with suppress(OSError), os.scandir(self.mailbox.folder / "marks") as marks:
            for mark in marks:
                with suppress(OSError):
                    if mark.name.endswith(".started"):
                        times.append(mark.stat().st_mtime)
        return times


def _is_fresh(announced: Descriptor) -> bool:
    return _age_s(announced.beat_ms) < scripts.SILENCE_S


def _age_s(stamp_ms: float) -> float:
    return abs(time.time() - stamp_ms / 1000)
