"""The command in a client's config entry: the one that we write, and those that count as ours."""

import os
import re
import sys
import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import PureWindowsPath

PROGRAM = "motion-broker"
_MODULE = "motion_broker"
_FORMER_MODULE = "broker"


@dataclass(frozen=True)
class ServeCommand:
    options: Sequence[str]
    """What follows `serve`."""
    is_outdated: bool = False
    """It runs the module that version 0.1.0 had, whose name is another project's."""


@dataclass(frozen=True)
class ServeChoices:
    """What `setup` was asked for."""

    app: str | None
    tools: str | None
    read_only: bool

    def merged(self, earlier: Sequence[str]) -> list[str]:
        """Setting up again never drops an option, least of all `--read-only`."""
        options = list(earlier)
        for name, value in (("--app", self.app), ("--tools", self.tools)):
            if value is not None:
                at = options.index(name) if name in options else len(options)
                options[at : at + 2] = [name, value]
        if self.read_only and "--read-only" not in options:
            options.append("--read-only")
        return options


def own_command() -> list[str]:
    """Absolute, because clients start servers with a PATH of their own."""
    # The installer's record knows where the script went, also after `pip install --user`.
    name = PROGRAM + (sysconfig.get_config_var("EXE") or "")
    recorded = (file for file in distribution(PROGRAM).files or () if file.name == name)
    script = next((os.path.abspath(file.locate()) for file in recorded), "")
    return [script] if os.path.isfile(script) else [sys.executable, "-P", "-m", _MODULE]


def recognise(entry: object) -> ServeCommand | None:
    """None if the entry starts some other server. A launcher such as uvx or a shell may lead."""
    if not isinstance(entry, dict):
        return None
    arguments = entry.get("args")
    words = [str(entry.get("command")), *map(str, arguments if isinstance(arguments, list) else ())]
    # A shell, and some clients, take the whole command as one string.
    split = [word.strip("\"'") for word in " ".join(words).split()]
    found = _serve_command(words) or _serve_command(split)
    return found or (ServeCommand([]) if _names_our_program(words[0]) else None)


def _serve_command(words: Sequence[str]) -> ServeCommand | None:
    for at, word in enumerate(words):
        if word == "serve" and at > 0:
            module = words[at - 1] if at > 1 and words[at - 2] == "-m" else None
            if module in (_MODULE, _FORMER_MODULE) or _names_our_program(words[at - 1]):
                return ServeCommand(words[at + 1 :], is_outdated=module == _FORMER_MODULE)
    return None


def _names_our_program(word: str) -> bool:
    """As a path of either system, or as a requirement such as `motion-broker[sim]@1.0`."""
    names = PureWindowsPath(word).name, re.split(r"[\[@=<> ]", word)[0]
    return any(re.fullmatch(r"motion[-_]broker([.-]\S+)?", name, re.IGNORECASE) for name in names)
