"""A file that holds back some of the home folder's disk, so that a save can still be recorded.

No write goes out without a ledger entry and a request file, and on a full disk the artist's work
may have nowhere else to go.
"""

import os
import shutil
from contextlib import suppress

from motion_broker.base import files
from motion_broker.base.home import Home

_BYTES = 1 << 20


def keep(home: Home) -> None:
    """For a worker thread."""
    with suppress(OSError):
        if not home.reserve.exists() and shutil.disk_usage(home.root).free > 3 * _BYTES:
            files.publish(str(home.reserve), os.urandom(_BYTES))  # Zeros might take no space.


def release_if_needed(home: Home) -> None:
    with suppress(OSError):
        if shutil.disk_usage(home.root).free < _BYTES:
            home.reserve.unlink()
