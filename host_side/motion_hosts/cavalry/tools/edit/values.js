// Turns a value as a person writes it into the single values that Cavalry takes. Cavalry itself
// would drop, zero or clamp most of the others without a word.

import { OUTLINE } from "../aliases.js";
import { labelsOf, MASK_MODE, missingAttribute } from "../attributes.js";
import { Refusal } from "../failures.js";
import { nearest, unknownName } from "../suggestions.js";
import { sure } from "../sure.js";
import { listed, quoted, shown } from "../text.js";

/** @import { Attribute } from "../attributes.js" */

/** @typedef {{whole: boolean, min?: number, max?: number}} Limits */
/** @typedef {Attribute & {channels: string[]}} Vector */

const HEX_COLOUR = /^#?([0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})$/i;

/** @param {unknown} value @returns {value is Record<string, any>} */
function isRecord(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/**
 * Some clients send a vector or a colour as JSON text. Anything else is given back as it is.
 * @param {unknown} value
 */
export function fromJsonText(value) {
  try {
    return typeof value === "string" && /^\s*[[{]/.test(value) ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

/**
 * Ignores case, spacing, and the two spellings that Cavalry's own labels mix.
 * @param {string} text
 */
export function plainWord(text) {
  return text
    .toLowerCase()
    .replace(/[\s_-]/g, "")
    .replace("center", "centre")
    .replace("colour", "color");
}

/**
 * @param {string} id @param {string} path @param {unknown} value @param {string} wanted
 * @param {(string | number)[]} candidates
 */
export function badValue(id, path, value, wanted, candidates = []) {
  return new Refusal("INVALID_VALUE", `${id}.${path} cannot be ${shown(value)}: it takes ${wanted}.`, { candidates });
}

/** @param {Attribute} attr */
function limitsOf({ type, min, max }) {
  return { whole: type === "int" || type === "int2", min, max };
}

/** @param {string} id @param {string} path @param {unknown} value @param {Limits} limits */
export function toNumber(id, path, value, { whole, min, max }) {
  if (typeof value !== "number") throw badValue(id, path, value, "a number");
  const valid = Math.min(Math.max(whole ? Math.round(value) : value, min ?? -Infinity), max ?? Infinity);
  if (valid === value) return value;
  const range = (min === undefined ? "" : ` from ${min}`) + (max === undefined ? "" : ` up to ${max}`);
  throw badValue(id, path, value, `a ${whole ? "whole " : ""}number${range}. The nearest is ${valid}`, [valid]);
}

/** @param {string} id @param {Attribute} attr @param {unknown} value */
function toChoice(id, attr, value) {
  if (typeof value === "number" && attr.choices.includes(value)) return value;
  if (attr.choices.length === 0) return toNumber(id, attr.path, value, { whole: true });
  const labels = [...labelsOf(id, attr)];
  const match = typeof value === "string" && labels.find(([, label]) => label && plainWord(label) === plainWord(value));
  if (match) return match[0];
  const close = nearest(
    String(value),
    labels.map(([, label]) => label),
    1,
  );
  const all = listed(
    labels.map(([number, label]) => `${number} ${label}`.trim()),
    40,
  );
  const hint = close.length ? `. The nearest is ${quoted(close[0])}` : "";
  throw badValue(id, attr.path, value, `one of ${all}${hint}`, close);
}

/**
 * "Lato Bold Italic" is the longest installed family that it starts with, and then a style.
 * @param {string} name
 */
function splitFontName(name) {
  if (cavalry.fontExists(name, "Regular")) return { font: name };
  const families = cavalry.getFontFamilies().filter((family) => name.startsWith(`${family} `));
  const [font] = families.sort((a, b) => b.length - a.length);
  return font ? { font, style: name.slice(font.length + 1) } : { font: name };
}

/** @param {string} id @param {string} path @param {any} value */
export function toFont(id, path, value) {
  const { font, style = "Regular" } = typeof value === "string" ? splitFontName(value) : (value ?? {});
  if (typeof font !== "string" || typeof style !== "string") {
    throw badValue(id, path, value, '"Family Style" or {font, style}');
  }
  // A missing font reads back as set, and another is drawn.
  if (cavalry.fontExists(font, style)) return { font, style };
  const families = cavalry.getFontFamilies();
  if (!families.includes(font)) {
    throw unknownName("FONT_NOT_FOUND", "font not installed", font, families, `Installed are ${listed(families, 20)}.`);
  }
  const styles = cavalry.getFontStyles(font);
  throw unknownName("FONT_NOT_FOUND", `${font} has no such style`, style, styles, `It has ${listed(styles, 40)}.`);
}

/** @param {string} text */
export function hexChannels(text) {
  const digits = text.replace("#", "");
  const pairs = (digits.length > 4 ? digits : digits.replace(/./g, "$&$&")).match(/../g);
  return sure(pairs).map((pair) => parseInt(pair, 16));
}

/**
 * The same value as [x, y] or {x, y}, if it was given as a hex colour or as one number.
 * @param {Vector} attr @param {unknown} value
 */
function asNumbers({ path, type, channels }, value) {
  if (type === "color") return typeof value === "string" && HEX_COLOUR.test(value) ? hexChannels(value) : value;
  if (typeof value !== "number") return value;
  if (type === "double3" && /rotation$/i.test(path)) return { z: value };
  return path === "position" ? [value, value] : channels.map(() => value);
}

/**
 * [channel, number] for each channel that is given; none if the value has the wrong form.
 * @param {Vector} attr @param {unknown} value @returns {[string, unknown][]}
 */
function channelValues(attr, value) {
  const { channels } = attr;
  const numbers = asNumbers(attr, value);
  if (isRecord(numbers)) return Object.entries(numbers);
  // Depth and alpha may be left out.
  const fewest = Math.max(channels.length - 1, 2);
  const fits = Array.isArray(numbers) && numbers.length >= fewest && numbers.length <= channels.length;
  return fits ? numbers.map((number, index) => [channels[index], number]) : [];
}

/**
 * Many programs count colours, and CSS counts alpha, from 0 to 1. Here that is black, or invisible.
 * @param {[string, any][]} channels
 */
function seemsOutOfOne(channels) {
  const { r, g, b, a } = Object.fromEntries(channels);
  /** @param {unknown} number */
  const isFraction = (number) => typeof number === "number" && number > 0 && number <= 1;
  const isWhole = [r, g, b].every((number) => number !== undefined);
  return isWhole && (isFraction(a) || (!(a > 1) && isFraction(Math.max(r, g, b))));
}

/** @param {string} id @param {Vector} attr @param {unknown} value @returns {[string, number][]} */
function toChannels(id, attr, value) {
  const { path, type, channels } = attr;
  const given = channelValues(attr, value);
  if (given.length === 0 || given.some(([channel]) => !channels.includes(channel))) {
    const first = type === "color" ? 'a CSS or hex colour such as "#ff8800"' : "one number";
    throw badValue(id, path, value, `${first}, [${channels.join(", ")}] or {${channels.join(", ")}}`);
  }
  if (type === "color" && typeof value !== "string" && seemsOutOfOne(given)) {
    const wanted = "whole numbers from 0 to 255, alpha too, and these seem to run from 0 to 1";
    throw badValue(id, path, value, `${wanted}. A hex colour such as "#ff880080" is never in doubt`);
  }
  const limits = type === "color" ? { whole: true, min: 0, max: 255 } : limitsOf(attr);
  return given.map(([channel, number]) => [`${path}.${channel}`, toNumber(id, `${path}.${channel}`, number, limits)]);
}

/** @param {string} id @param {string} path @param {Record<string, any>} value */
function toStyledText(id, path, value) {
  const { text, overrides } = value;
  /** @param {any} run */
  const isRun = (run) => Number.isInteger(run?.start) && Number.isInteger(run.end);
  if (typeof text === "string" && Array.isArray(overrides) && overrides.every(isRun)) return { text, overrides };
  throw badValue(id, path, value, "a text, or {text, overrides} with a start and an end in each run");
}

/** @param {string} id @param {Attribute} attr @param {unknown} value */
function toSingle(id, attr, value) {
  const { path, type } = attr;
  if (type === "enum" || MASK_MODE.test(path)) return toChoice(id, attr, value);
  if (type === "double" || type === "int") return toNumber(id, path, value, limitsOf(attr));
  if (path === OUTLINE) {
    if (isRecord(value) && value.contours?.[0]?.isClosed !== undefined) return value.contours;
    throw badValue(id, path, value, 'SVG path data, such as "M0 0 L90 40"');
  }
  if (type === "font") return toFont(id, path, value);
  if (type === "bool") {
    if (![true, false, 0, 1].some((allowed) => allowed === value)) throw badValue(id, path, value, "true or false");
    return Boolean(value);
  }
  if (type === "richText" && isRecord(value) && value.overrides !== undefined) return toStyledText(id, path, value);
  if (type === "string" || type === "richText") {
    const text = type === "richText" && isRecord(value) ? value.text : value;
    if (typeof text !== "string" && typeof text !== "number") throw badValue(id, path, value, "a text");
    return String(text);
  }
  const advice =
    path === "generator" ? "Use the generator operation" : "Connect a layer to it, or use cavalry_execute_script";
  throw new Refusal("INVALID_VALUE", `${id}.${path} is a ${type}, which takes no plain value. ${advice}.`);
}

/**
 * On a shape, "red" would tint only the label, and the caller would take the shape for red.
 * @param {string} id @param {Attribute} attr @param {unknown} value
 */
function isMistakenForFill(id, { path, type }, value) {
  const isLabelName = typeof value === "string" && /^[a-z ]+$/i.test(value);
  return path === "color" && type === "string" && (!isLabelName || api.isShape(id));
}

/**
 * Gives [path, value] for each single value that `value` stands for.
 * @param {string} id @param {Attribute} attr @param {unknown} value @returns {[string, unknown][]}
 */
export function toLeaves(id, attr, value) {
  if (isMistakenForFill(id, attr, value)) {
    throw missingAttribute(id, "color", "color is only the layer's label in the Scene Window; attribute not found");
  }
  if (attr.channels) return toChannels(id, /** @type {Vector} */ (attr), fromJsonText(value));
  return [[attr.path, toSingle(id, attr, attr.type === "font" ? fromJsonText(value) : value)]];
}
