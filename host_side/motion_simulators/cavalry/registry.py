"""Binds Python functions and classes to the names that scripts call.

`get_nice_name` serves `getNiceName`. A first parameter called `scene`, `app` or `script` is filled
in; the annotations of the others are the types that the call accepts.
"""

from collections.abc import Callable
from functools import cache
from types import GenericAlias
from typing import Any, TypeVar, get_origin

import msgspec

from .facts import ARGUMENT_COUNTS

F = TypeVar("F", bound=Callable[..., Any])
C = TypeVar("C", bound=type)

_NAMES = {name.lower(): name for name in ARGUMENT_COUNTS}


class Native:
    def __init__(self, function: Callable[..., Any], edits: bool) -> None:
        self.function = function
        self.edits = edits
        code = function.__code__
        names = code.co_varnames[: code.co_argcount]
        self.receiver = names[0] if names and names[0] in ("scene", "app", "script", "self") else ""
        self.parameters = names[bool(self.receiver) :]
        self.returns = function.__annotations__["return"]
        self.decoder = cache(self._decoder)

    def _decoder(self, count: int) -> Callable[[str], Any]:
        types = [self.function.__annotations__[name] for name in self.parameters]
        return msgspec.json.Decoder(GenericAlias(tuple, (*types, *[Any] * count)[:count])).decode

    def nothing(self) -> object:
        """What the call gives when it fails without a word."""
        kind: Any = get_origin(self.returns) or self.returns
        return kind() if kind in (str, bool, int, list) else None


NATIVES: dict[str, Native] = {}
CLASSES: dict[str, type] = {}
GATES: dict[str, list[Callable[[Any], bool]]] = {}


def _name(owner: str, function: str) -> str:
    return f"{owner}.{function.replace('_', '')}".lower()


def call_of(owner: str, edits: bool = False) -> Callable[[F], F]:
    def register(function: F) -> F:
        NATIVES[_NAMES[_name(owner, function.__name__)]] = Native(function, edits)
        return function

    return register


def native(function: F) -> F:
    return call_of("api")(function)


def edit(function: F) -> F:
    """An `api` call that changes the scene."""
    return call_of("api", edits=True)(function)


def gate(*names: str) -> Callable[[F], F]:
    """Gets the calling script before each of these calls. On false, the call does nothing."""

    def register(function: F) -> F:
        for name in names:
            GATES.setdefault(name, []).append(function)
        return function

    return register


def native_class(*owners: str) -> Callable[[C], C]:
    """The class is built with the calling script; its `new` takes the script's arguments."""

    def register(cls: C) -> C:
        for owner in owners:
            CLASSES[owner] = cls
            for attribute in dir(cls):
                name = _NAMES.get(_name(owner, attribute))
                if name and not attribute.startswith("_"):
                    NATIVES[name] = Native(getattr(cls, attribute), edits=False)
        return cls

    return register
