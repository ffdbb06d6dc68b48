"""Sibling layers in stacking order."""

from collections.abc import Iterator

import msgspec

_END = ""  # below the bottom layer and above the top one


class Stack(msgspec.Struct, eq=False, gc=False):
    """Layer ids, bottom first. A linked list, so that a move never searches the others."""

    _above: dict[str, str] = {}  # both empty until it gets a layer, which most never do
    _below: dict[str, str] = {}

    def __iter__(self) -> Iterator[str]:
        layer = _END
        while layer := self._above.get(layer, _END):
            yield layer

    def __bool__(self) -> bool:
        return len(self._above) > 1

    def top_first(self) -> list[str]:
        return list(self)[::-1] if self._above else []

    def beside(self, layer: str, above: bool) -> str:
        """Empty at either end."""
        return (self._above if above else self._below)[layer]

    def put_on_top(self, layer: str) -> None:
        self.put_below(layer, _END)

    def put_above(self, layer: str, other: str) -> None:
        self.put_below(layer, self._above[other])

    def put_below(self, layer: str, other: str) -> None:
        self._join(self._below.get(other, _END), layer)
        self._join(layer, other)

    def remove(self, layer: str) -> None:
        self._join(self._below.pop(layer), self._above.pop(layer))

    def _join(self, lower: str, upper: str) -> None:
        self._above[lower], self._below[upper] = upper, lower
