// Reads the keys of one number.

import { Refusal } from "./failures.js";
import { atFrame, compOf } from "./layers.js";

// In the order of Cavalry's numbers for them.
export const INTERPOLATIONS = ["Bezier", "Linear", "Step"];

export function interpolationOf(data) {
  return INTERPOLATIONS[data.interpolation ?? 1];
}

export function keyIdsByFrame(id, leaf) {
  const frames = api.getKeyframeTimes(id, leaf);
  const ids = frames.length > 0 ? api.getKeyframeIdsForAttribute(id, leaf) : [];
  return new Map(frames.map((frame, index) => [frame, ids[index]]));
}

// `data` is null where Cavalry does not give a key's data; the value is then read at its frame.
export function keyAt(id, leaf, keyId, frame) {
  const data = api.get(keyId, "data") ?? null;
  if (data) return { frame, value: data.numValue, data };
  try {
    return { frame, value: Number(atFrame(compOf(id), frame, () => api.get(id, leaf))), data };
  } catch (error) {
    if (error instanceof Refusal) return { frame, value: null, data };
    throw error;
  }
}

export function keysOf(id, leaf) {
  return [...keyIdsByFrame(id, leaf)].map(([frame, keyId]) => keyAt(id, leaf, keyId, frame));
}
