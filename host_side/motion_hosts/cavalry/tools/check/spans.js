// Sets of frames, as sorted spans. A comp can be too long for a list of its frames.

/** @import { Span } from "./survey.js" */

/** @param {Span} span */
export function spanLength([first, last]) {
  return Math.max(last - first + 1, 0);
}

/** @param {Span} span @param {number} frame */
export function spanHolds([first, last], frame) {
  return first <= frame && frame <= last;
}

/** Spans that touch become one. @param {Span[]} spans */
export function joinSpans(spans) {
  /** @type {Span[]} */
  const joined = [];
  for (const [first, last] of spans.filter(spanLength).sort((a, b) => a[0] - b[0])) {
    const before = joined.at(-1);
    if (before && first <= before[1] + 1) before[1] = Math.max(before[1], last);
    else joined.push([first, last]);
  }
  return joined;
}

/** What these spans leave of a range that holds them. @param {Span} range @param {Span[]} spans */
export function gapsBetween([first, last], spans) {
  const joined = joinSpans(spans);
  /** @type {Span[]} */
  const gaps = [...joined, [last + 1]].map(([start], i) => [i > 0 ? joined[i - 1][1] + 1 : first, start - 1]);
  return gaps.filter(spanLength);
}

/** Up to `count` frames, evenly, from the first to the last. @param {number[]} span @param {number} count */
export function spreadOver([first, last], count) {
  const step = (last - first) / Math.max(count - 1, 1);
  return [...new Set(Array.from({ length: count }, (_, index) => Math.round(first + index * step)))];
}
