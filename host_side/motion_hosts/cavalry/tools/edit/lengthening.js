// The layers that run to a comp's end still do once it is longer. Whether Cavalry sees to that is not known.

import { withDescendants } from "../layers.js";
import { hasLifetime, LIFETIME } from "../lifetime.js";
import { sure } from "../sure.js";

/** @import { Transaction } from "./transaction.js" */

/** @param {string} id */
export function outFrameOf(id) {
  return sure(LIFETIME.get("outFrame")).read(id);
}

/** @param {Transaction} tx @param {string} id @param {string} path @param {number} frame */
export function setLifetime(tx, id, path, frame) {
  const { read, write } = sure(LIFETIME.get(path));
  tx.change(
    id,
    path,
    frame,
    () => read(id),
    (value) => write(id, value),
  );
}

/**
 * The layers that show at a comp's end, and would not at a new one. Their snapshots are taken, as they may follow it.
 * @param {Transaction} tx @param {string} comp @param {number} newEnd
 */
export function layersFallingShort(tx, comp, newEnd) {
  const end = api.get(comp, "endFrame");
  /** @param {number} frame */
  const fallsShort = (frame) => frame >= end && frame < newEnd;
  const layers = newEnd > end ? withDescendants(comp).slice(1) : [];
  const short = layers.filter((id) => hasLifetime(id) && fallsShort(outFrameOf(id)) && api.getInFrame(id) <= end);
  tx.involve(short);
  return short;
}

/** @param {Transaction} tx @param {string[]} layers @param {number} end */
export function extendLayers(tx, layers, end) {
  const locked = new Set(layers.filter((id) => api.get(id, "locked") && outFrameOf(id) !== end));
  tx.noteLocked([...locked]);
  for (const id of layers) if (!locked.has(id)) setLifetime(tx, id, "outFrame", end);
}
