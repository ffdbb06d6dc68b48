// The first and last frame on which a layer shows. They are no attributes, but are set like them.

import { typeOf } from "./layers.js";
import { remembered } from "./maps.js";

// getOutFrame gives one more than setOutFrame took.
/** @type {Map<string, {read: (id: string) => number, write: (id: string, frame: number) => void}>} */
export const LIFETIME = new Map([
  ["inFrame", { read: (id) => api.getInFrame(id), write: (id, frame) => api.setInFrame(id, frame) }],
  ["outFrame", { read: (id) => api.getOutFrame(id) - 1, write: (id, frame) => api.setOutFrame(id, frame) }],
]);

/** @type {Map<string, boolean>} */
const drawableTypes = new Map();

/**
 * Only a layer that can be drawn has them.
 * @param {string} id
 */
export function hasLifetime(id) {
  const type = typeOf(id);
  return type !== "compNode" && remembered(drawableTypes, type, () => api.getSuperTypes(id).includes("drawable"));
}
