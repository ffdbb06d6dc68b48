"""How a handler is declared. Its name is the tool's, and its keywords are the tool's arguments."""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from . import tools
from .tabs import Tab

if TYPE_CHECKING:
    from .host import Host

Result = dict[str, Any]
F = TypeVar("F", bound=Callable[..., Any])


@dataclass
class Call:
    """What a handler gets first."""

    host: "Host"
    tab: Tab


@dataclass(frozen=True)
class Handler:
    function: Callable[..., Any]
    needs_tab: bool


HANDLERS: dict[str, Handler] = {}


def handler(function: F) -> F:
    """Register `function(call, **arguments)`. A generator gets a later turn at each yield."""
    HANDLERS[function.__name__] = Handler(function, needs_tab=True)
    return function


def app_handler(function: F) -> F:
    """Register `function(host, **arguments)`, for a tool that needs no scene."""
    HANDLERS[function.__name__] = Handler(function, needs_tab=False)
    return function


GUARDS: list[tuple[Callable[[Call], None], frozenset[str]]] = []


def write_guard(*exempt_tools: str) -> Callable[[F], F]:
    """Register `function(call)`, which may refuse any other write before its handler runs."""

    def register(function: F) -> F:
        GUARDS.append((function, frozenset(exempt_tools)))
        return function

    return register


def run_guards(call: Call, tool: str) -> None:
    for guard, exempt_tools in GUARDS:
        if tool not in exempt_tools:
            guard(call)


def load_handlers() -> None:
    for module in pkgutil.iter_modules(tools.__path__, f"{tools.__name__}."):
        importlib.import_module(module.name)
