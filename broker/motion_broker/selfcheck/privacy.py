"""Takes paths and names out of text that is meant to be shared."""

import getpass
import os
import re
import socket
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

_HIDDEN = "<private>"
# A path can hold spaces and commas, so it is taken to run to the end of its sentence.
_PATH = re.compile(
    rf"(?:{_HIDDEN}|~|\b[A-Za-z]:|(?<![\w>\\/]))[\\/]+[^\s\\/].*?(?=\.\s+[A-Z][a-z]* |\.?$|\")",
    re.MULTILINE,
)


def own_names() -> set[str]:
    """Those of the user and of the machine."""
    names = {socket.gethostname(), socket.gethostname().partition(".")[0]}
    with suppress(OSError, KeyError, ImportError):  # An account need not have a name.
        names.add(getpass.getuser())
    names |= {os.environ.get(variable, "") for variable in ("USER", "USERNAME")}
    return names | {str(Path.home()), Path.home().name}


def redact(text: str, private: Iterable[str]) -> str:
    spellings = {
        name.replace("\\", "/").replace("/", separator)
        for name in private
        for separator in ("/", "\\", "\\\\")
        if name.strip("\\/")
    }
    if spellings:
        known = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
        text = re.sub(rf"(?<!\w)(?:{known})(?!\w)", _HIDDEN, text, flags=re.IGNORECASE)
    return _PATH.sub("<path>", text)
