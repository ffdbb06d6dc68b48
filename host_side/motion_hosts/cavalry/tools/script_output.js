// Turns whatever a script gives, logs or throws into bounded text.

import { shorten, startWithin } from "./text.js";

const DEEPEST_NESTING = 64;

/**
 * What JSON would drop, or turn into a misleading null or {}.
 * @param {unknown} item
 */
function wordFor(item) {
  if (typeof item === "function") return `[function ${item.name}]`;
  if (item instanceof Promise) return "[a Promise, which was not awaited]";
  const isOdd = typeof item === "number" ? !Number.isFinite(item) : ["bigint", "symbol"].includes(typeof item);
  return isOdd || item instanceof Error || item instanceof RegExp ? String(item) : null;
}

/**
 * At most `count` items of anything that is a list in all but name; other objects as they are.
 * @param {object} item @param {number} count
 */
function firstItems(item, count) {
  if (item instanceof Map || item instanceof Set) return [...item].slice(0, count);
  if (ArrayBuffer.isView(item) && !(item instanceof DataView)) {
    return [.../** @type {Uint8Array} */ (item).subarray(0, count)];
  }
  return Array.isArray(item) && item.length > count ? item.slice(0, count) : item;
}

/**
 * Stops reading the value once `limit` is passed, however large it is.
 * @param {unknown} value @param {number} limit @param {number} [indent]
 */
function serialise(value, limit, indent) {
  /** @type {{original: object, copy: object}[]} */
  const ancestors = [];
  let room = limit;
  /** @this {object} @param {string} key @param {unknown} item */
  function limited(key, item) {
    if (room < 0) return undefined;
    room -= (Array.isArray(this) ? 0 : key.length) + (typeof item === "string" ? item.length : 1);
    if (typeof item === "string") return item.slice(0, limit + 1);
    if (typeof item !== "object" || item === null || wordFor(item)) return wordFor(item) ?? item;
    ancestors.length = ancestors.findIndex(({ copy }) => copy === this) + 1;
    if (ancestors.some(({ original }) => original === item)) return "[cut: circular reference]";
    if (ancestors.length > DEEPEST_NESTING) return "[cut: nested too deeply]";
    const copy = firstItems(item, Math.max(room, 0) + 1);
    ancestors.push({ original: item, copy });
    return copy;
  }
  const text = JSON.stringify(value, limited, indent) ?? "undefined";
  const start = startWithin(text, limit);
  return room < 0 || start.length < text.length ? `${start}… [cut: the value is too large]` : text;
}

/** @param {unknown} value @param {number} limit @param {number} [indent] */
export function describeValue(value, limit, indent) {
  try {
    const text = typeof value === "string" ? value : wordFor(value);
    return text === null ? serialise(value, limit, indent) : shorten(text, limit);
  } catch (error) {
    const isPrintable = typeof error === "string" || error instanceof Error;
    return `[cut: the value cannot be serialised${isPrintable ? `: ${shorten(String(error))}` : ""}]`;
  }
}
