"""Ids. Each call returns a new object, so they compare only with `==`."""

import uuid
from typing import Any, Self, TypeVar

from .native import Native, expect, wrong_type

T = TypeVar("T")
NULL = str(uuid.UUID(int=0))


class Id(Native):
    __slots__ = ("_text",)

    def __init__(self, text: str | None = None) -> None:
        self._text = str(uuid.uuid4() if text is None else uuid.UUID(expect(text, str)))

    @classmethod
    def _of(cls, text: str | None) -> Self:
        made = object.__new__(cls)
        made._text = text or NULL
        return made

    def is_null(self) -> bool:
        return self._text == NULL

    def to_string(self) -> str:
        return self._text

    def __str__(self) -> str:
        return self._text

    def __hash__(self) -> int:
        return hash(self._text)

    def __eq__(self, other: Any) -> bool:
        return type(other) is type(self) and other._text == self._text


class Guid(Id, module="csc"):
    __slots__ = ()


class ObjectId(Id, module="csc.model"):
    __slots__ = ()

    @staticmethod
    def null() -> "ObjectId":
        return ObjectId._of(None)


class ToolObjectId(Id, module="csc.domain", name="Tool_object_id"):
    __slots__ = ()


class BehaviourId(Id, module="csc.model"):
    __slots__ = ()


class DataId(Id, module="csc.model"):
    __slots__ = ()


class SettingId(Id, module="csc.model"):
    __slots__ = ()


class AssetId(Id, module="csc.domain"):
    __slots__ = ()


def find(table: dict[str, T], key: Any, kind: type[Id]) -> T:
    if type(key) is not kind:
        raise wrong_type(key, kind.__name__)
    try:
        return table[key._text]
    except KeyError:
        raise RuntimeError(f"no such {kind.__name__} in this scene: {key}") from None
