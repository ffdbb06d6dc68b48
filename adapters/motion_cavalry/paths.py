"""Paths as people give them, turned into what Cavalry's file calls take."""

import os
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from motion_broker.base.errors import Refusal

UserPath = Annotated[str, Meta(min_length=1, max_length=1000)]


def absolute_path(given: str) -> Path:
    """Touches no disk: a slow network share must hold up only the host that uses it."""
    # Windows' "Copy as path" puts quotes round it.
    path = Path(os.path.normpath(os.path.expanduser(given.strip().strip('"'))))
    if "\0" in given or not path.is_absolute() or not path.name:
        raise Refusal(
            "INVALID_PARAMS",
            f"`path` must be the absolute path of a file, or start with ~; {given!r} is not.",
        )
    return path


def unknown_suffix(path: Path, purpose: str, known: list[str]) -> Refusal:
    return Refusal(
        "UNSUPPORTED_FILE",
        f"Cannot {purpose} {path.name}. The name must end in one of: {' '.join(known)}.",
        candidates=known,
    )
