"""The parts of a saved scene. Fields are in the order in which the app writes them."""

from typing import Any

import msgspec


class Saved(msgspec.Struct, rename="camel", omit_defaults=True, kw_only=True, gc=False):
    attributes: dict[str, Any] = {}
    expressions: dict[str, str] = {}  # where the app keeps these is not known
    node_id: str
    node_type: str


class Connection(msgspec.Struct, gc=False):
    source: str = msgspec.field(name="from")
    to: str


class Meta(msgspec.Struct, rename="camel", gc=False):
    children: list[str] = []  # top first
    node_id: str = ""


class Asset(msgspec.Struct, rename="camel"):
    data: dict[str, Any] = {}
    node_id: str = ""
    type: str = ""
