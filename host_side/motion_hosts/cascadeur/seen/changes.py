"""One authored value, or one trait of a key, that has changed."""

from typing import Any, NamedTuple

from ..recording.attributes import Attribute

HOLDS = "holds"
"""The channel that says what a track has on a frame: `KEY`, `BAKED`, or None for an in-between."""
KEY, BAKED = "key", "baked"
SCENE = ""
"""In place of a track, for the scene's outline: its objects, locks and length."""


class Author(NamedTuple):
    viewer: str
    name: str


ARTIST = Author("", "artist")


class Change(NamedTuple):
    track: str
    frame: int
    channel: Any
    """An attribute's key, `HOLDS`, a trait of a section, or an entry of the outline."""
    old: Any
    new: Any
    by: Author
    serial: int
    """Orders changes. One that takes in a later change keeps its serial."""
    attribute: Attribute | None = None
    tolerance: float = 0.0

    @property
    def place(self) -> tuple[str, int, Any]:
        return self.track, self.frame, self.channel

    @property
    def is_void(self) -> bool:
        """As after the artist's Undo."""
        return self.agree(self.old, self.new)

    def agree(self, one: Any, other: Any) -> bool:
        if self.attribute is None:
            return bool(one == other)
        pairs = zip(one, other, strict=True)
        return all(abs(a - b) <= self.tolerance + 1e-6 * abs(a) for a, b in pairs)
