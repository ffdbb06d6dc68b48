"""Whether one Cascadeur is there. It holds a lock while it runs, and watches its own mailbox."""

from functools import cache
from pathlib import Path
from typing import Any

import motion_hosts
from motion_broker.apps import digest_sources
from motion_broker.base.home import Home
from motion_broker.base.locks import LockProbe
from motion_broker.hosts.link import Link, Presence
from motion_broker.hosts.outputs import Staged

SOURCES = Path(motion_hosts.__file__).with_name("cascadeur")

_OUTDATED = (
    "This Cascadeur runs the host code of another motion-broker version, and refuses writes. Run "
    "`motion-broker install-host cascadeur --apply`, then restart Cascadeur."
)


@cache
def build() -> str:
    return digest_sources(SOURCES.rglob("*.py"))


class CascadeurLink(Link):
    def __init__(self, home: Home, name: str) -> None:
        super().__init__(home, name, build())
        self._lock = LockProbe(home.locks / f"{self.mailbox.folder.name}.lock")

    def presence(self) -> Presence:
        if not self._lock.is_held():
            return Presence(
                None,
                down_because=f"{self.name} is not running. Start Cascadeur and call again. If it "
                "is open, run `motion-broker install-host cascadeur --apply` and restart it.",
            )
        announced = self.mailbox.announced()
        if announced is None:
            return Presence(None, patience_s=1.0)
        notice = None if announced.build == self.build else _OUTDATED
        return Presence(announced, launch=announced.launch, notice=notice)

    def make_files(self, staged: Staged, recipe: dict[str, Any]) -> None:
        from motion_cascadeur.playblast_files import make_playblast  # It would slow the start.

        make_playblast(staged, recipe)

    def close(self) -> None:
        self._lock.close()
