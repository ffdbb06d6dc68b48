"""The exceptions that end a call with a code and a message. The hosts use the same two names."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any


class Failure(Exception):
    """Something went wrong, and `state` is the execution state that it left.

    The message names the cause and the next step.
    """

    def __init__(self, state: str, code: str, message: str, **details: Any) -> None:
        super().__init__(f"{code}: {message}")
        self.state = state
        self.code = code
        self.message = message
        self.details = details


class Refusal(Failure):
    """A failure before anything has changed: the call did not run and never will."""

    def __init__(self, code: str, message: str, **details: Any) -> None:
        super().__init__("not_started", code, message, **details)


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence offering the nearest known name, or nothing."""
    nearest = get_close_matches(name[:100], list(known), n=1, cutoff=0.5)
    return f" Did you mean `{nearest[0]}`?" if nearest else ""
