// What an attribute is. Reading one that does not exist has been seen to crash Cavalry, so every
// path goes through `attributeOf` first.

import { Refusal } from "./failures.js";
import { didYouMean, nearest } from "./suggestions.js";
import { shorten } from "./text.js";

/**
 * @typedef {object} Attribute
 * @property {string} path
 * @property {string} type
 * @property {string[]} [channels] Cavalry's word for the parts of a vector or colour, such as x and y.
 * @property {boolean} isList
 * @property {boolean} isDynamic
 * @property {boolean} readOnly
 * @property {number} [min]
 * @property {number} [max]
 * @property {number[]} choices
 * @property {unknown} initial
 */

const ATTRIBUTE_CHANNELS = new Map([
  ["double2", ["x", "y"]],
  ["int2", ["x", "y"]],
  ["double3", ["x", "y", "z"]],
  ["color", ["r", "g", "b", "a"]],
]);
export const NUMBER_TYPES = new Set(["double", "int", "enum", "bool"]);
const OTHER_VALUE_TYPES = new Set(["string", "richText", "font", "any", "compound", "list", "dynamic"]);
export const LIST_ENTRY = /^(.+?)\.(\d+)(?=\.|$)/;
// A mask's mode is a plain int, for which Cavalry has no labels.
export const MASK_MODE = /^masks\.\d+\.mode$/;
const MASK_MODES = ["Union", "Subtract", "Intersect"];
// Names from other programs, which look nothing like Cavalry's, and the paths that they may mean.
/** @type {[RegExp, string[]][]} */
const COMMON_GUESSES = [
  [/^(fill\.?|font|text|material\.)?colou?r$/i, ["material.materialColor", "backgroundColor"]],
  [
    /^(generator\.)?(size|width|height)$/i,
    ["generator.dimensions", "generator.size", "generator.radius", "fontSize", "resolution"],
  ],
  [/^fill$/i, ["material.materialColor"]],
  [/^[xy]$/i, ["position"]],
  [/^(visible|visibility)$/i, ["hidden"]],
  [/^(duration|length)$/i, ["endFrame"]],
  [/^frame_?rate$/i, ["fps"]],
];

/**
 * Whether attributes of a type hold a value of their own, and do not only take a layer.
 * @param {string} type
 */
export function holdsValue(type) {
  return NUMBER_TYPES.has(type) || ATTRIBUTE_CHANNELS.has(type) || OTHER_VALUE_TYPES.has(type);
}

/** @param {string} path @param {string} prefix */
export function isUnder(path, prefix) {
  return path === prefix || path.startsWith(`${prefix}.`);
}

/** @param {string} id @param {string} path @param {string} lead */
export function missingAttribute(id, path, lead = "attribute not found") {
  const known = api.getAttributes(id);
  const parent = path.slice(0, Math.max(path.lastIndexOf("."), 0));
  if (parent && api.hasAttribute(id, parent)) known.push(...partsOf(id, attributeOf(id, parent)));
  const meant = COMMON_GUESSES.find(([guess]) => guess.test(path))?.[1].filter((other) => known.includes(other));
  const candidates = meant?.length ? meant : nearest(path, known);
  const message = `${lead}: ${id}.${shorten(path)}.${didYouMean(candidates)} cavalry_describe_layer lists them all.`;
  return new Refusal("ATTRIBUTE_NOT_FOUND", message, { candidates });
}

/** @param {string} id @param {string} path @returns {Attribute} */
export function attributeOf(id, path) {
  if (!api.hasAttribute(id, path)) throw missingAttribute(id, path);
  const definition = api.getAttributeDefinition(id, path) ?? {};
  const type = definition.type ?? api.getAttrType(id, path);
  // Either limit may be there without the other.
  const { hardMin, hardMax } = definition.numericInfo ?? {};
  return {
    path,
    type,
    channels: ATTRIBUTE_CHANNELS.get(type),
    isList: Boolean(definition.isArray) || type === "list" || type === "dynamic",
    isDynamic: Boolean(definition.isDynamic) || type === "dynamic",
    readOnly: Boolean(definition.isAttrReadOnly),
    min: hardMin ?? undefined,
    max: hardMax ?? undefined,
    choices: MASK_MODE.test(path) ? [...MASK_MODES.keys()] : (definition.enumValues ?? []),
    initial: definition.default,
  };
}

/**
 * The paths one level below an attribute.
 * @param {string} id @param {Attribute} attr @returns {string[]}
 */
export function partsOf(id, { path, type, channels, isList }) {
  if (channels) return channels.map((channel) => `${path}.${channel}`);
  if (isList) return Array.from({ length: api.getArrayCount(id, path) }, (_, index) => `${path}.${index}`);
  if (type !== "compound") return [];
  const children = api.getAttrChildren(id, path).map((child) => (isUnder(child, path) ? child : `${path}.${child}`));
  return children.filter((child) => child !== `${path}.id` && api.hasAttribute(id, child));
}

/**
 * The paths of the generator, fill or stroke in a slot.
 * @param {string} id @param {string} slot
 */
export function pathsInside(id, slot) {
  return api.getAttributes(id).filter((path) => path.startsWith(`${slot}.`));
}

/**
 * The vector or colour that a path is a channel of, or null.
 * @param {string} path
 */
export function vectorAbove(path) {
  return /\.[xyzrgba]$/.test(path) ? path.slice(0, -2) : null;
}

/**
 * The paths at which an attribute can take an input.
 * @param {string} id @param {Attribute} attr
 */
export function plugsOf(id, attr) {
  return attr.isList ? partsOf(id, attr) : [attr.path, ...(attr.channels ? partsOf(id, attr) : [])];
}

/**
 * The single numbers at or below a path. Cavalry finds no keys on anything else.
 * @param {string} id @param {string} path @returns {string[]}
 */
export function numbersUnder(id, path) {
  const attr = attributeOf(id, path);
  if (NUMBER_TYPES.has(attr.type)) return [path];
  if (attr.channels) return partsOf(id, attr);
  const inside = attr.type === "nodeId" ? pathsInside(id, path) : partsOf(id, attr);
  return [...new Set(inside.flatMap((part) => numbersUnder(id, part)))];
}

/**
 * Value to label. A control drawn as icons has empty labels.
 * @param {string} id @param {Attribute} attr
 */
export function labelsOf(id, { path, choices }) {
  if (MASK_MODE.test(path)) return new Map(MASK_MODES.entries());
  return new Map(choices.map((value) => [value, api.getDropdownNiceName(id, path, value)]));
}

/** @param {string} id @param {Attribute} attr @param {number} length */
export function resizeList(id, { path, isDynamic }, length) {
  const count = api.getArrayCount(id, path);
  for (let index = count - 1; index >= length; index--) api.removeArrayIndex(id, `${path}.${index}`);
  for (let index = count; index < length; index++) {
    if (isDynamic) api.addDynamic(id, path, "double");
    else api.addArrayIndex(id, path);
  }
  return api.getArrayCount(id, path) === length;
}
