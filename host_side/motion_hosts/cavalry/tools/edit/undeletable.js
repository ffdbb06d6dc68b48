// What Cavalry must not be asked to delete.

import { compOf } from "../layers.js";

/**
 * Why deleting this would crash Cavalry or break a layer, or null.
 * @param {string} id @param {string} activeComp
 */
export function undeletable(id, activeComp) {
  const type = api.getLayerType(id);
  if (id === activeComp) return "Deleting the active comp crashes Cavalry. Make another one active first.";
  if (type === "asset") return "Deleting an asset by script crashes Cavalry. Ask the artist to.";
  return type === "renderQueueItem" || compOf(id) ? null : "It is neither a layer in a comp, a comp nor a render item.";
}
