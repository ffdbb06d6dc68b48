// Keeps a text's style runs when its words change. Cavalry may drop them, or leave them on other letters.

import { withoutPlainRun } from "../traits.js";

/** @param {string[]} one @param {string[]} other */
function sharedLength(one, other) {
  const differs = one.findIndex((word, index) => word !== other[index]);
  return one.slice(0, differs < 0 ? one.length : differs).join("").length;
}

/**
 * Where a place in the old text lies in the new. What lies between the words that both start and end with counts
 * as typed over, and takes the style of its first letter.
 * @param {string} old @param {string} text @returns {(place: number) => number}
 */
function placesAfter(old, text) {
  /** @param {string} whole */
  const words = (whole) => whole.match(/\S+|\s/g) ?? [];
  const head = sharedLength(words(old), words(text));
  const tail = sharedLength(words(old.slice(head)).reverse(), words(text.slice(head)).reverse());
  return (place) => {
    if (place >= old.length) return text.length;
    return place <= head ? place : text.length - Math.min(tail, old.length - place);
  };
}

/**
 * What to give Cavalry for a new text.
 * @param {string} id @param {string} path @param {string} text
 */
export function keepingRuns(id, path, text) {
  /** @type {{text: string, overrides?: {start: number, end: number}[]} | null} */
  const old = withoutPlainRun(api.get(id, path));
  if (!old?.overrides?.length) return text;
  const moved = placesAfter(old.text, text);
  const runs = old.overrides.map((run) => ({ ...run, start: moved(run.start), end: moved(run.end) }));
  return { text, overrides: runs.filter(({ start, end }) => start < end) };
}
