// Changes in an artist's terms.

import { vectorAbove } from "../attributes.js";
import { interpolationOf } from "../curves.js";
import { easingName } from "../easing.js";
import { typeOf } from "../layers.js";
import { LIFETIME } from "../lifetime.js";
import { quoted, shorten, shown } from "../text.js";
import { withoutPlainRun } from "../traits.js";
import { authoredValue, leadsTo } from "./facts.js";

/** @import { Unseen } from "./unseen.js" */

/**
 * @typedef {object} Told One change, as a reply gives it.
 * @property {string} layer
 * @property {string} name
 * @property {string} change
 * @property {string} [attr]
 * @property {number} [frame]
 * @property {string} [type]
 * @property {string} [parent]
 * @property {unknown} [old]
 * @property {unknown} [new]
 * @property {string} by
 */

const TOLD_VALUE_CHARACTERS = 300;
/** @type {Record<string, string>} */
const KIND_OF_SECTION = { parts: "part", lists: "list", inputs: "connection", expressions: "expression" };

/** @param {any} value */
function toldValue(value) {
  const plain = withoutPlainRun(value ?? null);
  const shortest = plain?.overrides?.length === 0 ? plain.text : plain;
  if (typeof shortest === "string") return shorten(shortest, TOLD_VALUE_CHARACTERS);
  const text = JSON.stringify(shortest);
  return text.length > TOLD_VALUE_CHARACTERS ? shorten(text, TOLD_VALUE_CHARACTERS) : shortest;
}

/** @param {Record<string, number>} colour */
function toldColour({ r, g, b, a = 255 }) {
  const channels = a === 255 ? [r, g, b] : [r, g, b, a];
  return `#${channels.map((channel) => Math.round(channel).toString(16).padStart(2, "0")).join("")}`;
}

/** @param {any} key */
function toldEasing(key) {
  if (key.easing) return key.exprEasing || easingName(key.easing) || `Magic Easing ${key.easing}`;
  const { leftBez, rightBez } = key;
  return leftBez || rightBez ? { interpolation: interpolationOf(key), leftBez, rightBez } : interpolationOf(key);
}

/** @param {string} id @param {Unseen} unseen @returns {Omit<Told, "layer" | "name" | "by">} */
function whatChanged(id, { section, path, before, after, expected, present }) {
  /** @param {(side: any) => unknown} tell */
  const sides = (tell, was = before, is = after) => ({ old: tell(was), new: tell(is) });
  if (section === "keys") {
    const [, attr, frame, part] = /^(.+)@(.+?)(?:\.(value|easing))?$/.exec(path) ?? [];
    const place = { attr, frame: Number(frame) };
    if (part === "easing") return { change: "easing", ...place, ...sides(toldEasing) };
    return { change: "key", ...place, ...sides((key) => toldValue(key?.pathValue ?? key?.numValue)) };
  }
  if (section === "markers") return { change: "marker", frame: Number(path.split("@")[1]), ...sides(toldValue) };
  if (path === "niceName") return { change: "renamed", ...sides(toldValue) };
  if (section === "extras" && path === "parent") return { change: "parent", ...sides(toldValue) };
  const colour = section === "values" && /\.[rgba]$/.test(path) && vectorAbove(path);
  if (colour) {
    const [was, is] = [expected, present].map((snapshot) => authoredValue(id, snapshot, colour));
    const isWhole = [was, is].every((side) => Object.keys(side ?? {}).length === 4);
    if (isWhole) return { change: "value", attr: colour, ...sides(toldColour, was, is) };
  }
  const kind = LIFETIME.has(path) ? "range" : (KIND_OF_SECTION[section] ?? "value");
  return { change: kind, attr: path.replace("@", "."), ...sides(toldValue) };
}

/** @param {string} layer @param {string} name @param {string} change @param {string | undefined} by @returns {Told} */
export function told(layer, name, change, by, more = {}) {
  return { layer, name: shorten(name), change, ...more, by: by ?? "artist" };
}

/** @param {string} id @param {string} name @param {string} holder @param {string | undefined} by */
export function toldAddition(id, name, holder, by) {
  return told(id, name, "added", by, { type: typeOf(id), ...(holder && { parent: holder }) });
}

/** What two tellings of one fact have in common. @param {Told} entry */
export function subjectOf({ layer, change, attr, frame }) {
  return `${layer} ${change} ${attr} ${frame}`;
}

/**
 * Keys speak for their curve, a connection for the slot that it fills, and a colour for its channels.
 * @param {string} id @param {string} name @param {Unseen[]} changes
 */
export function toldChanges(id, name, changes) {
  /** @param {Unseen} change */
  const isImplied = ({ section, path }) =>
    (section === "curves" || section === "lists") &&
    changes.some((other) => (other.section === "keys" || other.section === "inputs") && leadsTo(path, other.path));
  const entries = changes
    .filter((change) => !isImplied(change))
    .map((change) => {
      const { change: kind, ...more } = whatChanged(id, change);
      return told(id, name, kind, change.by, more);
    });
  return [...new Map(entries.map((entry) => [subjectOf(entry), entry])).values()];
}

/** @param {Told} entry */
export function sentenceOf({ layer, name, change, attr, frame, parent, by, ...sides }) {
  const who = by === "artist" ? "the artist" : `agent ${quoted(by)}`;
  const subject = `${layer} (${quoted(name)})`;
  if (change === "added") return `${who} added ${subject}${parent ? ` to ${parent}` : ""}`;
  /** @type {Record<string, string>} */
  const nouns = {
    renamed: "the name",
    parent: "the parent",
    order: "the place from the top",
    key: `the key at frame ${frame} on ${attr}`,
    easing: `the easing at frame ${frame} on ${attr}`,
    marker: `the marker at frame ${frame}`,
    connection: `the input on ${attr}`,
    expression: `the expression on ${attr}`,
    list: `the length of ${attr}`,
  };
  const [was, is] = [sides.old, sides.new].map((value) => (value === null ? "none" : shown(value)));
  return `${who} changed ${nouns[change] ?? attr} of ${subject} from ${was} to ${is}`;
}
