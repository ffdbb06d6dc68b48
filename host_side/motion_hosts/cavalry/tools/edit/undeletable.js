// What Cavalry must not be asked to delete.

import { crashOnDeleting } from "../crashes.js";
import { compOf, typeOf } from "../layers.js";

/**
 * Why deleting this would crash Cavalry or break a layer, or null.
 * @param {string} id @param {string} activeComp
 */
export function undeletable(id, activeComp) {
  const crash = crashOnDeleting(id, activeComp);
  if (crash || typeOf(id) === "renderQueueItem" || compOf(id)) return crash;
  return "It is neither a layer in a comp, a comp nor a render item.";
}
