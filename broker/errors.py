"""The one exception that callers see."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any


class Refusal(Exception):
    """A call that did not run and never will. The message names the cause and the next step."""

    def __init__(self, code: str, message: str, **details: Any) -> None:
        super().__init__(f"{code}: {message}")
        self.code = code
        self.message = message
        self.details = details


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence offering the nearest known name, or nothing."""
    nearest = get_close_matches(name[:100], list(known), n=1, cutoff=0.5)
    return f" Did you mean `{nearest[0]}`?" if nearest else ""
