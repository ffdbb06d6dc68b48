// Turns whatever a script gives, logs or throws into bounded text.

import { escapedLength, shorten, startWithin } from "./text.js";

const DEEPEST_NESTING = 64;

/**
 * What JSON would throw on, or turn into an empty {}.
 * @param {unknown} item
 */
function wordFor(item) {
  if (item instanceof Promise) return "[a Promise, which was not awaited]";
  return typeof item === "bigint" || item instanceof Error || item instanceof RegExp ? String(item) : null;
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
 * @param {unknown} value @param {number} limit
 */
function serialise(value, limit) {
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
  const text = JSON.stringify(value, limited) ?? String(value);
  return { text, isWhole: room >= 0 };
}

/**
 * Text stays as it is, and so does whatever JSON makes into text, such as a Date.
 * @param {unknown} value @param {number} limit
 */
function textOf(value, limit) {
  try {
    const word = typeof value === "string" ? value : wordFor(value);
    if (word !== null) return { text: word, isWhole: true };
    if (typeof value === "function") return { text: `[function ${value.name}]`, isWhole: true };
    const { text, isWhole } = serialise(value, limit);
    return text[0] === '"' ? { text: String(JSON.parse(text)), isWhole } : { text, isWhole, nests: /^[[{]/.test(text) };
  } catch (error) {
    const isPrintable = typeof error === "string" || error instanceof Error;
    const cause = isPrintable ? `: ${shorten(String(error))}` : "";
    return { text: `[cut: the value cannot be serialised${cause}]`, isWhole: true };
  }
}

/** @param {ReturnType<typeof textOf>} found @param {number} limit */
function cutToFit({ text, isWhole, nests }, limit) {
  if (isWhole && (!nests || escapedLength(text) <= limit)) return shorten(text, limit);
  return `${startWithin(text, limit)}… [cut: the value is too large, so this is only its start]`;
}

/** @param {unknown} value @param {number} limit */
export function describeValue(value, limit) {
  return cutToFit(textOf(value, limit), limit);
}

/**
 * The reply gives this as plain text, so escapes do not count. JSON is indented if that fits too.
 * @param {unknown} value @param {number} limit
 */
export function describeResult(value, limit) {
  const found = textOf(value, limit);
  if (!found.isWhole || found.text.length > limit) return cutToFit(found, limit);
  const indented = found.nests ? JSON.stringify(JSON.parse(found.text), null, 2) : found.text;
  return indented.length <= limit ? indented : found.text;
}

/**
 * An Error comes with its `place` and its stack, down to the function `caller`. Cavalry's own are bare strings.
 * @param {unknown} thrown @param {string} place @param {number} limit @param {string} caller
 */
export function describeThrown(thrown, place, limit, caller) {
  const frames = stackOf(thrown).match(/^ +at .*/gm) ?? [];
  const end = frames.findIndex((frame) => frame.includes(caller));
  const shown = shorten(frames.slice(0, end < 0 ? undefined : end).join("\n"), Math.floor(limit / 4));
  return describeValue(thrown, limit - escapedLength(shown)) + place + (shown && `\n${shown}`);
}

/** @param {unknown} thrown */
export function stackOf(thrown) {
  try {
    return thrown instanceof Error ? `${thrown.stack}` : "";
  } catch {
    return "";
  }
}

export class Transcript {
  /** @param {number} room */
  constructor(room) {
    /** @type {string[]} */
    this.lines = [];
    this.room = room;
    this.dropped = 0;
    /** @type {(prefix: string) => (...values: unknown[]) => void} */
    const writer =
      (prefix) =>
      (...values) =>
        this.add(prefix, values);
    const log = writer("");
    this.console = { log, debug: log, info: writer("info: "), warn: writer("warn: "), error: writer("error: ") };
  }

  /** @param {string} prefix @param {unknown[]} values */
  add(prefix, values) {
    if (this.room <= 0) return void this.dropped++;
    const parts = [];
    for (const value of values) {
      const isFull = this.room <= 0;
      parts.push(isFull ? "[cut]" : describeValue(typeof value === "number" ? `${value}` : value, this.room));
      this.room -= escapedLength(parts[parts.length - 1]) + 1;
      if (isFull) break;
    }
    this.room -= prefix.length + 3;
    this.lines.push(prefix + parts.join(" "));
  }

  entries() {
    return this.dropped ? [...this.lines, `[cut ${this.dropped} more entries]`] : this.lines;
  }
}
