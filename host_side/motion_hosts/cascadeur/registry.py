"""How a handler is declared. Its name is the tool's, and its keywords are the tool's arguments."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from .context import TabContext

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True)
class Handler:
    function: Callable[..., Any]
    needs_tab: bool


HANDLERS: dict[str, Handler] = {}


def handler(function: F) -> F:
    """Register `function(TabContext, **arguments)`. A generator resumes in a later turn."""
    HANDLERS[function.__name__] = Handler(function, needs_tab=True)
    return function


def app_handler(function: F) -> F:
    """Register `function(AppContext, **arguments)`, for a tool that needs no scene."""
    HANDLERS[function.__name__] = Handler(function, needs_tab=False)
    return function


GUARDS: list[tuple[Callable[[TabContext], None], frozenset[str]]] = []


def write_guard(*exempt_tools: str) -> Callable[[F], F]:
    """Register `function(TabContext)`, which may refuse any write but those of `exempt_tools`."""

    def register(function: F) -> F:
        GUARDS.append((function, frozenset(exempt_tools)))
        return function

    return register


def run_guards(context: TabContext, tool: str) -> None:
    for guard, exempt_tools in GUARDS:
        if tool not in exempt_tools:
            guard(context)
