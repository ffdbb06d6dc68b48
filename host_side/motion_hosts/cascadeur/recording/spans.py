"""Stretches of frames."""

from bisect import bisect_right
from collections.abc import Iterable

Spans = list[tuple[int, int]]
"""First and last frames, ascending and apart."""


def joined(spans: Iterable[tuple[int, int]]) -> Spans:
    result: Spans = []
    for first, last in sorted(spans):
        if result and first <= result[-1][1] + 1:
            result[-1] = result[-1][0], max(last, result[-1][1])
        else:
            result.append((first, last))
    return result


def spans_of(frames: Iterable[int]) -> Spans:
    return joined((frame, frame) for frame in frames)


def frames_in(spans: Iterable[tuple[int, int]]) -> set[int]:
    return set().union(*(range(first, last + 1) for first, last in joined(spans)))


def covers(spans: Spans, frame: int) -> bool:
    index = bisect_right(spans, frame, key=lambda span: span[0])
    return index > 0 and frame <= spans[index - 1][1]
