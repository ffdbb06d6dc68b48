"""Sibling layers in stacking order."""

from collections.abc import Iterable, Iterator

_END = ""  # below the bottom layer and above the top one


class Stack:
    """Layer ids, bottom first. A linked list, so that a move never searches the others."""

    __slots__ = ("_above", "_below")

    def __init__(self, layers: Iterable[str] = ()) -> None:
        self._above, self._below = {_END: _END}, {_END: _END}
        for layer in layers:
            self.put_on_top(layer)

    def __iter__(self) -> Iterator[str]:
        layer = _END
        while layer := self._above[layer]:
            yield layer

    def __len__(self) -> int:
        return len(self._above) - 1

    def top_first(self) -> list[str]:
        return list(self)[::-1]

    def beside(self, layer: str, above: bool) -> str:
        """Empty at either end."""
        return (self._above if above else self._below)[layer]

    def put_on_top(self, layer: str) -> None:
        self.put_below(layer, _END)

    def put_above(self, layer: str, other: str) -> None:
        self.put_below(layer, self._above[other])

    def put_below(self, layer: str, other: str) -> None:
        self._join(self._below[other], layer)
        self._join(layer, other)

    def remove(self, layer: str) -> None:
        self._join(self._below.pop(layer), self._above.pop(layer))

    def _join(self, lower: str, upper: str) -> None:
        self._above[lower], self._below[upper] = upper, lower
