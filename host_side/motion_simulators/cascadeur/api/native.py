"""Make Python classes behave like the app's bound C++ ones: counted, typed and closed."""

import enum
import numbers
from collections.abc import Callable
from threading import get_ident
from typing import Any, Self, TypeVar

import numpy as np

from ..geometry import Array
from ..process import MAIN_THREAD, gate
from ..tab import Tab

T = TypeVar("T")

# Everything that `csc` offers, by dotted name.
offered: dict[str, Any] = {}


def unknown(name: str) -> AttributeError:
    return AttributeError(f"{name} is not simulated, or does not exist in Cascadeur")


def counted(name: str, function: Callable[..., T]) -> Callable[..., T]:
    def call(*arguments: Any, **keywords: Any) -> T:
        gate.counts[name] += 1
        if gate.calls_until_fault or get_ident() != MAIN_THREAD:
            gate.inspect(name)
        return function(*arguments, **keywords)

    call.__name__ = function.__name__
    # The loop makes `inspect.signature` raise ValueError, as it does in the app.
    vars(call)["__wrapped__"] = call
    return call


def function(module: str) -> Callable[[T], T]:
    def offer(plain: Any) -> Any:
        name = f"{module}.{plain.__name__}"
        offered[name] = counted(name, plain)
        return plain

    return offer


def _declare(cls: type, module: str, name: str | None) -> str:
    cls.__module__ = module
    cls.__name__ = cls.__qualname__ = name or cls.__name__
    offered[f"{module}.{cls.__name__}"] = cls
    return f"{module}.{cls.__name__}"


class Native:
    """Subclass with `module=` to offer a class. Its public members are wrapped and counted."""

    __slots__ = ()

    def __init_subclass__(cls, module: str = "", name: str | None = None) -> None:
        if not module:
            return
        path = _declare(cls, module, name)
        members = {k: v for base in reversed(cls.__mro__) for k, v in vars(base).items()}
        for key, member in members.items():
            if key.startswith("_"):
                continue
            label = f"{path}.{key}"
            if isinstance(member, property):
                assert member.fget
                setter = member.fset and counted(label, member.fset)
                setattr(cls, key, property(counted(label, member.fget), setter))
            elif isinstance(member, classmethod | staticmethod):
                setattr(cls, key, type(member)(counted(label, member.__func__)))
            else:
                setattr(cls, key, counted(label, member))

    def __getattr__(self, name: str) -> Any:
        raise unknown(f"{type(self).__module__}.{type(self).__name__}.{name}")


class OfTab(Native):
    """A handle on one tab."""

    __slots__ = ("_tab",)
    _tab: Tab

    def __init__(self) -> None:
        raise TypeError(f"constructing {type(self).__name__} is not simulated")

    @classmethod
    def _of(cls, tab: Tab) -> Self:
        handle: Self | None = tab.wrappers.get(cls)
        if handle is None:
            handle = tab.wrappers[cls] = object.__new__(cls)
            handle._tab = tab
        return handle


class Struct(Native):
    """A value made of `field`s."""

    __slots__ = ("_values",)
    _values: dict[str, Any]

    @classmethod
    def _over(cls, values: dict[str, Any]) -> Self:
        struct = object.__new__(cls)
        struct._values = values
        return struct


def field(
    key: str,
    accept: Callable[[Any], Any] | None = None,
    give: Callable[[Any], Any] = lambda value: value,
) -> Any:
    """A property of a `Struct`, read-only unless `accept` converts what is assigned."""

    def write(struct: Struct, value: Any) -> None:
        assert accept
        struct._values[key] = accept(value)

    return property(lambda struct: give(struct._values[key]), write if accept else None)


class Enum(enum.Enum):
    """As in the app, a member converts with `int()` but never equals a number."""

    def __int__(self) -> int:
        return int(self.value)

    __index__ = __int__


def enumeration(path: str, **members: int) -> Any:
    module, _, name = path.rpartition(".")
    make: Any = Enum
    cls = make(name, members)
    _declare(cls, module, name)
    return cls


def wrong_type(value: object, wanted: str) -> TypeError:
    return TypeError(f"incompatible function arguments: {type(value).__name__} is not {wanted}")


def expect(value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise wrong_type(value, kind.__name__)
    return value


def of_type(kind: type[T]) -> Callable[[object], T]:
    return lambda value: expect(value, kind)


def number_of(kind: Any) -> Callable[[object], int]:
    return lambda member: int(expect(member, kind))


def integer(value: object) -> int:
    if type(value) is int:
        return value
    if not isinstance(value, numbers.Integral):
        raise wrong_type(value, "int")
    return int(value)


def single(value: object) -> float:
    if not isinstance(value, numbers.Real):
        raise wrong_type(value, "float")
    return float(np.float32(float(value)))


def vector(value: object) -> Array:
    if not isinstance(value, np.ndarray | list | tuple) or np.shape(value) not in ((3,), (3, 1)):
        raise wrong_type(value, "a vector of 3")
    return np.array(value, np.float32).reshape(3)
