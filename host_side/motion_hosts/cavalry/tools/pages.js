// What the reads of one layer share.

import { takeWhileFits } from "./text.js";

/** @import { Budget } from "./budget.js" */

// The replaced bridge reported a missing layer as a missing attribute.
export const OWNER_ROLE = "attribute not found: layer";

/**
 * Gives a page of `sources`, each turned into an item, and the fields that lead to the next.
 * @template S, T
 * @param {S[]} sources @param {number} offset @param {Budget} budget @param {(source: S) => T} toItem
 * @returns {[T[], object]}
 */
export function pageFrom(sources, offset, budget, toItem) {
  const items = takeWhileFits(sources.slice(offset), budget.page, toItem);
  const next = offset + items.length;
  const rest = { total: sources.length, next_offset: next, note: `Call again with offset ${next} for the rest.` };
  return [items, next < sources.length ? rest : {}];
}
