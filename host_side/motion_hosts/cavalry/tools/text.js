// Keeps what goes into a reply within its room, and marks each cut.

export const CANDIDATES_SHOWN = 10;

/**
 * get_outcome shows text inside JSON, where one character can take six.
 * @param {string} text
 */
export function escapedLength(text) {
  return JSON.stringify(text).length - 2;
}

/**
 * The longest start of `text` that takes at most `room` characters once escaped.
 * @param {string} text @param {number} room
 */
export function startWithin(text, room) {
  let start = text.slice(0, Math.max(room, 0));
  let excess = escapedLength(start) - room;
  while (start && excess > 0) {
    start = start.slice(0, -Math.ceil(excess / 6));
    excess = escapedLength(start) - room;
  }
  return start.length < text.length ? start.replace(/[\ud800-\udbff]$/, "") : start;
}

/** @param {string} text @param {number} room */
export function shorten(text, room = 200) {
  const start = startWithin(text, room);
  return start.length === text.length ? text : `${start}… [cut ${text.length - start.length} characters]`;
}

/** @param {unknown} text */
export function quoted(text) {
  return JSON.stringify(shorten(String(text)));
}

/** @param {unknown} value */
export function shown(value) {
  return shorten(JSON.stringify(value) ?? "nothing");
}

/** @param {(string | number)[]} items @param {number} limit */
export function listed(items, limit = CANDIDATES_SHOWN) {
  const more = items.length > limit ? ` and ${items.length - limit} more` : "";
  return items.slice(0, limit).join(", ") + more;
}

/**
 * The first of `sources`, each turned into an item, that fit in `room` characters; always one.
 * @template S, T
 * @param {S[]} sources @param {number} room @param {(source: S) => T} toItem
 */
export function takeWhileFits(sources, room, toItem) {
  const items = [];
  for (const source of sources) {
    const item = toItem(source);
    room -= JSON.stringify(item).length + 1;
    if (room < 0 && items.length > 0) break;
    items.push(item);
  }
  return items;
}
