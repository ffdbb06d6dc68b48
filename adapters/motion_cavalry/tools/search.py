"""Searching the names that the running Cavalry has.

Cavalry only lists them. A pattern can take exponential time, and nothing can stop one there.
"""

import math
import time
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import anyio.to_thread
from msgspec import Meta

from motion_broker.base.errors import Refusal
from motion_broker.base.home import Home
from motion_broker.base.messages import RESULT_LIMIT, Answer, ErrorInfo, State
from motion_broker.tools.declaration import Read
from motion_broker.tools.replies import (
    Receipt,
    Reply,
    failure_reply,
    json_reply,
    to_json,
)

if TYPE_CHECKING:
    import regex

_MATCH_FOR_S = 1.0
_MOST_REPEATS = 10_000


class CavalryApiSearch(Read):
    """Find `api` functions, with signatures, and layer types."""

    title = "Search Cavalry's API"
    shows_scene = False

    pattern: Annotated[str, Meta(max_length=1000)]

    def for_host(self, arguments: dict[str, Any], home: Home) -> dict[str, Any]:
        _compile(self.pattern)
        return {}

    async def present(self, result: dict[str, Any], receipt: Receipt) -> Reply:
        try:
            found = await anyio.to_thread.run_sync(_search, self.pattern, result)
        except TimeoutError:
            fault = ErrorInfo("INVALID_PARAMS", "`pattern` takes too long to match. Simplify it.")
            answer = Answer(State.READ_FAILED, error=fault)
            return failure_reply("cavalry_api_search", answer, receipt)
        return json_reply({**receipt, **found})


@cache
def signatures() -> dict[str, str]:
    lines = (Path(__file__).parents[1] / "signatures.txt").read_text(encoding="utf-8").splitlines()
    # A name with a dot is not one of `api`'s own functions.
    named = {line.partition("(")[0]: line for line in lines if not line.startswith("#")}
    return {name: line for name, line in named.items() if "." not in name}


def _compile(pattern: str) -> "regex.Pattern[str]":
    import regex

    # Compiling has no timeout. It copies what is repeated once for each time that it must match,
    # and once more if it may match more often, so each repeated group can double the whole.
    counted = regex.findall(r"\{\s*(\d+)\s*(,?)", pattern)
    copies = math.prod(max(int(least) + bool(more), 1) for least, more in counted)
    if copies * 2 ** min(pattern.count("("), pattern.count("+")) > _MOST_REPEATS:
        raise Refusal(
            "INVALID_PARAMS",
            "`pattern` has too many counted repeats or repeated groups. Multiplied together, with "
            f"each (…)+ as 2, they may come to {_MOST_REPEATS:,}. Simplify it.",
        )
    try:
        return regex.compile(pattern, regex.IGNORECASE)
    except (regex.error, RecursionError, ValueError) as error:
        problem = f"`pattern` is not a valid regular expression: {error}. Correct it."
        raise Refusal("INVALID_PARAMS", problem) from error


def _search(pattern: str, listing: dict[str, Any]) -> dict[str, Any]:
    compiled = _compile(pattern)
    ends = time.monotonic() + _MATCH_FOR_S

    def matches(text: str) -> bool:
        return bool(compiled.search(text, timeout=max(ends - time.monotonic(), 0.001)))

    members = sorted((name, kind) for name, kind in listing["members"] if matches(name))
    types = [pair for pair in listing["layerTypes"] if any(map(matches, pair))]
    found: dict[str, Any] = {
        "functions": [f"{name} ({kind})" for name, kind in members],
        "layerTypes": [f"{kind} = {name}" for kind, name in types],
        "signatures": [],
    }
    room = RESULT_LIMIT - len(to_json(found))
    for signature in (signatures()[name] for name, _ in members if name in signatures()):
        room -= len(signature) + 3
        if room < 0:
            return {**found, "note": "Signatures were cut. Narrow the pattern for the rest."}
        found["signatures"].append(signature)
    return found
