"""Looks at one Cavalry, and takes the broker's steps in the table of presence.py.

`presence` and `wake` run on the event loop, so all that is slow is done in `__init__`.
"""

import math
import time
from contextlib import suppress

import anyio
import msgspec

from motion_broker.base import files
from motion_broker.base.errors import Refusal
from motion_broker.base.home import Home
from motion_broker.base.messages import Descriptor, ErrorInfo
from motion_broker.hosts.link import Link, Obstacle, Presence
from motion_cavalry import scripts
from motion_cavalry.doorbell import Doorbell, place_script
from motion_cavalry.presence import (
    SILENCE_MS,
    TABLE,
    BrokerStep,
    Notes,
    Observations,
    PresenceState,
    Reach,
    age_ms,
    reach_of,
    state_of,
)
from motion_cavalry.stallion import Stallion
from motion_cavalry.trust import TRUST_ADVICE, TrustWatch

_STALLION_PATIENCE_S = 2.5
_PLACE_TOOLS_EVERY_S = 0.25
_TRUST_A_BEAT_S = 0.05
"""Spares a call's `wake` from reading again what its `presence` has just read."""
_FILE_TIME_LAG_S = 0.02
_OUTDATED = (
    "Cavalry's motion-broker window runs the code of another version. Close it; if you open it "
    "from the Scripts menu, run `motion-broker install-host cavalry --apply` and open it again."
)
_IF_NEVER_HEARD = f"If it is busy, call again or raise timeout_s. {TRUST_ADVICE}"


def _too_old(announced: Descriptor | None, beat_age_ms: float) -> Obstacle | None:
    version = announced and announced.notes.get("unsupported_version")
    if not version or beat_age_ms >= SILENCE_MS:
        return None
    message = (
        f"This is Cavalry {version}, whose scripts cannot list a folder or copy a scene. Install "
        f"Cavalry {scripts.OLDEST_CAVALRY} or later, then call again."
    )
    seen_at = time.monotonic() - beat_age_ms / 1000
    return Obstacle(ErrorInfo("UNSUPPORTED_VERSION", message), seen_at)


class CavalryLink(Link):
    first_route = "stallion"

    def __init__(self, home: Home, address: str, port: int) -> None:
        super().__init__(home, f"cavalry:{port}", scripts.build())
        self._stallion = Stallion(address, port)
        self._trust = TrustWatch(self._stallion, self.mailbox)
        self._doorbell = Doorbell(self._stallion, self.mailbox, self.name, self._trust.note_post)
        self._resident_build = scripts.resident_build()
        self._tools = scripts.tools_script().encode()
        self._tools_path = str(self.mailbox.folder / f"tools-{self.build}.js")
        self._marks = str(self.mailbox.folder / "marks")
        self._stamps_when_port_closed: set[float] | None = None
        self._outlives_stallion = False
        self._tools_placed_at = self._seen_beating_at = -math.inf
        self._last_announced: Descriptor | None = None

    def presence(self) -> Presence:
        announced = self._read_or_restore_descriptor()
        seen = self._observe(announced)
        launch = announced.launch if announced and seen.beat_age_ms < SILENCE_MS else None
        too_old = _too_old(announced, seen.beat_age_ms)
        match reach_of(seen):
            case Reach.RESIDENT:
                self._seen_beating_at = time.monotonic()
                is_outdated = announced and announced.build not in (None, self._resident_build)
                notice = _OUTDATED if is_outdated else None
                return Presence(announced, launch=launch, notice=notice, obstacle=too_old)
            case Reach.BUSY:
                return Presence(announced, stalled=True)
            case Reach.STALLION:
                return Presence(
                    announced,
                    launch=launch,
                    obstacle=too_old or self._trust.obstacle(announced),
                    if_silent=None if announced and announced.launch else _IF_NEVER_HEARD,
                    stalled=self._doorbell.is_unanswered or seen.write_is_running,
                    patience_s=_STALLION_PATIENCE_S,
                )
            case Reach.DOWN:
                return self._down(announced)

    def wake(self, *, overdue: bool) -> None:
        if not overdue and time.monotonic() - self._seen_beating_at < _TRUST_A_BEAT_S:
            return
        announced = self._read_or_restore_descriptor()
        self._place_tools()
        step = TABLE[state_of(announced, time.time() * 1000)].broker
        if step is BrokerStep.FORGET_AND_RING:
            files.remove(self.mailbox.descriptor)
            self._doorbell.reset()
        if step is not BrokerStep.WAIT and self._stallion.may_be_listening():
            self._doorbell.ring()

    async def run(self) -> None:
        self._place_tools()
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._trust.run, self._doorbell.give_up_ring)
            await self._doorbell.run()

    def close(self) -> None:
        self._stallion.close()

    def _observe(self, announced: Descriptor | None) -> Observations:
        port_is_open = self._stallion.may_be_listening()
        self._watch_for_life_without_stallion(announced, port_is_open)
        now_ms = time.time() * 1000
        state = state_of(announced, now_ms)
        ends_with_stallion = write_is_running = False
        # Neither matters beside a fresh beat, and that is the way of nearly every call.
        if announced is not None and state is not PresenceState.BEATING:
            ends_with_stallion = Notes.of(announced).via_stallion and not self._outlives_stallion
            since = announced.beat_ms / 1000 - _FILE_TIME_LAG_S
            write_is_running = any(started >= since for started in self._write_start_times())
        return Observations(
            state=state,
            beat_age_ms=age_ms(announced.beat_ms, now_ms) if announced else math.inf,
            port_is_open=port_is_open,
            post_just_failed=self._doorbell.post_error is not None,
            ends_with_stallion=ends_with_stallion,
            write_is_running=write_is_running,
        )

    def _read_or_restore_descriptor(self) -> Descriptor | None:
        """Puts back a descriptor that was deleted with its whole folder, tools and all.

        Without one, the next doorbell would start a second resident script beside the first.
        """
        announced = self.mailbox.announced()
        folder_is_gone = announced is None and files.modified_at(self._tools_path) is None
        if folder_is_gone and self._last_announced:
            announced = self._last_announced
            with suppress(OSError, Refusal):
                self.mailbox.put(self.mailbox.descriptor, msgspec.json.encode(announced))
        self._last_announced = announced
        return announced

    def _place_tools(self) -> None:
        if time.monotonic() - self._tools_placed_at > _PLACE_TOOLS_EVERY_S:
            self._tools_placed_at = time.monotonic()
            # Cavalry waits a second for missing tools, and the next `wake` tries again.
            with suppress(OSError, Refusal):
                place_script(self.mailbox, self._tools_path, self._tools)

    def _down(self, announced: Descriptor | None) -> Presence:
        if announced is not None:
            files.remove(self.mailbox.descriptor)
        self._last_announced = None
        self._doorbell.reset()
        cause = self._doorbell.post_error or "nothing listens there"
        return Presence(
            announced,
            down_because=f"Cannot reach Cavalry at {self._stallion}: {cause}. Start Cavalry and "
            "open Scripts > Stallion (or Scripts > motion-broker), accept its trust prompt if one "
            f"appears, then call again. It must be Cavalry {scripts.OLDEST_CAVALRY} or later. "
            "After a crash, cavalry_list_checkpoints shows the work that can be had back.",
        )

    def _watch_for_life_without_stallion(
        self, announced: Descriptor | None, port_is_open: bool
    ) -> None:
        """A new beat or write after the port has closed shows that only Stallion's window did."""
        if port_is_open or announced is None:
            self._stamps_when_port_closed, self._outlives_stallion = None, False
        elif not self._outlives_stallion:
            # Read again: the last beat of an app that has just quit may be newer than `announced`.
            latest = self.mailbox.announced() or announced
            stamps = {latest.beat_ms, *self._write_start_times()}
            if self._stamps_when_port_closed is None:
                self._stamps_when_port_closed = stamps
            self._outlives_stallion = not stamps <= self._stamps_when_port_closed

    def _write_start_times(self) -> list[float]:
        try:
            started = [name for name in files.names_in(self._marks) if name.endswith(".started")]
        except OSError:
            return []
        times = (files.modified_at(f"{self._marks}/{name}") for name in started)
        return [time_s for time_s in times if time_s is not None]
