// What becomes of one colour, font or text in a `replace`. Each swap gives null where it finds nothing.

import { hexChannels, toFont } from "../edit/values.js";
import { withoutPlainRun } from "../traits.js";

/** @typedef {{font: string, style: string}} Font */
/** @typedef {{text: string, overrides?: Record<string, any>[]}} RichText */

/**
 * On [r, g, b, a]. An alpha is compared only if `from` states one, and changed only if `to` does.
 * @param {string} from @param {string} to Both in hex.
 */
export function colourSwap(from, to) {
  const [sought, wanted] = [from, to].map(hexChannels);
  return (/** @type {number[]} */ colour) =>
    sought.every((channel, index) => Math.round(colour[index]) === channel)
      ? colour.map((channel, index) => wanted[index] ?? channel)
      : null;
}

/**
 * A family stands for all its styles, each of which is kept if `to` is a family too. It throws if that is not installed.
 * @param {string} from @param {string} to
 */
export function fontSwap(from, to) {
  const isFamily = cavalry.getFontFamilies().includes(to);
  const named = isFamily ? null : toFont("replace", "to", to);
  return (/** @type {Font} */ { font, style }) => {
    if (![font, `${font} ${style}`].some((name) => name.toLowerCase() === from.toLowerCase())) return null;
    const isOneStyle = font.toLowerCase() !== from.toLowerCase();
    return named ?? toFont("replace", "to", isOneStyle && !cavalry.fontExists(to, style) ? to : { font: to, style });
  };
}

/**
 * Each run stays with its letters, and a replacement takes the style of the first letter that it replaces.
 * @param {RichText} old @param {string} from @param {string} to @returns {RichText | null}
 */
export function textReplaced(old, from, to) {
  const pieces = old.text.split(from);
  if (pieces.length === 1) return null;
  /** @param {number} place */
  const moved = (place) => {
    let [start, growth] = [0, 0];
    for (const piece of pieces.slice(0, -1)) {
      start += piece.length;
      if (place <= start) break;
      if (place < start + from.length) return start + growth + to.length;
      start += from.length;
      growth += to.length - from.length;
    }
    return place + growth;
  };
  const runs = /** @type {RichText} */ (withoutPlainRun(old)).overrides ?? [];
  const overrides = runs.map((run) => ({ ...run, start: moved(run.start), end: moved(run.end) }));
  return { text: pieces.join(to), overrides: overrides.filter(({ start, end }) => start < end) };
}

/**
 * A text's style runs with their colours or fonts swapped. The fields of a run are not documented, so those are
 * known by their form.
 * @param {any} value @param {{colour?: ReturnType<typeof colourSwap>, font?: ReturnType<typeof fontSwap>}} swaps
 * @returns {any}
 */
export function runsRestyled(value, swaps) {
  if (typeof value === "string" && /^#([0-9a-f]{2}){3,4}$/i.test(value)) {
    const own = hexChannels(value);
    const colour = swaps.colour?.([...own, 255].slice(0, 4));
    const kept = colour?.slice(0, colour[3] === 255 ? own.length : 4);
    return kept ? `#${kept.map((channel) => channel.toString(16).padStart(2, "0")).join("")}` : value;
  }
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => runsRestyled(item, swaps));
  const colour = "r" in value && swaps.colour?.([value.r, value.g, value.b, value.a ?? 255]);
  if (colour) return { ...value, r: colour[0], g: colour[1], b: colour[2], ...("a" in value && { a: colour[3] }) };
  const inner = Object.fromEntries(Object.entries(value).map(([name, item]) => [name, runsRestyled(item, swaps)]));
  const font = typeof value.font === "string" && swaps.font?.({ font: value.font, style: value.style ?? "Regular" });
  return font ? { ...inner, font: font.font, ...("style" in value && { style: font.style }) } : inner;
}
