"""Kinds of argument that several tools take."""

from typing import Annotated

from msgspec import Meta

Frame = Annotated[int, Meta(ge=-1_000_000, le=1_000_000)]
Offset = Annotated[int, Meta(ge=0)]
