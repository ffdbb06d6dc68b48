"""The owner-only folder in which brokers and hosts meet."""

import os
import stat
import sys
from collections.abc import Mapping
from pathlib import Path

from motion_broker.base.errors import Refusal
from motion_broker.base.messages import FORMAT

HOME_VARIABLE = "MOTION_BROKER_HOME"


class Home:
    def __init__(self, environ: Mapping[str, str] = os.environ) -> None:
        # Not AppData or a temp folder: desktop clients redirect those, so the app would not see it.
        self.root = Path(environ.get(HOME_VARIABLE) or "~/.motion-broker").expanduser().absolute()
        self.ledger = self.root / "ledger.sqlite3"
        self.locks = self.root / "locks"
        self.backups = self.root / "backups"
        self.previews = self.root / "previews"
        self.reserve = self.root / "reserve"
        self.mailbox = self.root / "mailbox"
        self.hosts = self.mailbox / "hosts"
        self.results = self.mailbox / "results"

    def prepare(self) -> None:
        """Create whatever is missing, and shut everyone else out: the mailbox runs scripts."""
        try:
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            _restrict_to_owner(self.root)
            self._refuse_other_formats()
            for folder in (self.locks, self.previews, self.mailbox, self.hosts, self.results):
                folder.mkdir(mode=0o700, exist_ok=True)
            (self.mailbox / f"format-{FORMAT}").touch()
        except OSError as error:
            raise Refusal(
                "FILESYSTEM_ERROR",
                f"Cannot use the folder {self.root}: {error}. Fix its permissions, or set "
                f"{HOME_VARIABLE} to another folder. {self.if_full()}",
            ) from error

    def if_full(self) -> str:
        return (
            f"If that disk is full, free 1 MB on it and call again: {self.previews} and "
            f"{self.reserve} are safe to delete. Meanwhile the artist can use Save As in the app."
        )

    def _refuse_other_formats(self) -> None:
        for marker in self.mailbox.glob("format-*"):
            if marker.name != f"format-{FORMAT}":
                raise Refusal(
                    "MAILBOX_TOO_NEW",
                    f"{self.mailbox} is in {marker.name}, and this motion-broker reads "
                    f"format-{FORMAT}. It was left untouched. Upgrade motion-broker.",
                )


def _restrict_to_owner(folder: Path) -> None:
    if sys.platform == "win32":
        from motion_broker.base.windows_acl import restrict_to_owner

        is_ours = restrict_to_owner(folder)
    else:
        status = folder.stat()
        is_ours = status.st_uid == os.getuid() and not status.st_mode & stat.S_ISVTX
        if is_ours and status.st_mode & 0o077:
            folder.chmod(0o700)
    if not is_ours:
        raise Refusal(
            "UNSAFE_PATH",
            f"{folder} is shared or belongs to another user, who could run scripts in your "
            f"apps through it. Set {HOME_VARIABLE} to a folder of your own.",
        )
