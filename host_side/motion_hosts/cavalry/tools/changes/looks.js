// A look is one layer at one moment. Most are never compared, so a look holds Cavalry's own text
// until its snapshot is asked for.

import { Inputs } from "../inputs.js";
import { typeOf } from "../layers.js";
import { remembered } from "../maps.js";
import { queriedSnapshot } from "../snapshots/queried.js";
import { savedNodes, savedSnapshot } from "../snapshots/serialised.js";
import { blankSnapshot } from "../snapshots/snapshot.js";
import { holderOf } from "../snapshots/stacking.js";

/** @import { Snapshot } from "../snapshots/snapshot.js" */

/**
 * @typedef {object} Look With neither `text` nor `snapshot`, it only says which layer had the id.
 * @property {string} uuid
 * @property {string} holder The group or comp that it is in.
 * @property {string} [text]
 * @property {Snapshot} [snapshot]
 * @property {boolean} [isQueried] Whether it comes from the getters, which spell some facts differently.
 */

// Serialising a layer takes in its descendants, so one with more than these is queried.
const DESCENDANTS_SERIALISED = 12;
const SNAPSHOT_CHARACTERS = 1500;
const UUID_START = '"uuid":{"value":"';
// For each list in a serialised text, how its entries begin and how it ends.
const SAVED_LISTS = [
  ['{"from":', '],"labelColors":'],
  ['{"children":', '],"nodes":'],
  ['{"attributes":', '],"other":'],
];

// Whether the latest edit found that this Cavalry does not serialise as reported.
export const serialising = { isOdd: false };

/** @type {Map<string, any>} */
const typeFacts = new Map();

/** Ids are used again; this is not. @param {string} id @returns {string} */
export function uuidOf(id) {
  return (typeOf(id) !== "asset" && api.get(id, "uuid")) || "";
}

/** @param {string} id @param {(id: string) => string[]} childrenOf */
export function needsQuerying(id, childrenOf = (holder) => api.getChildren(holder)) {
  if (typeOf(id) === "compNode") return true;
  const family = [id];
  for (const member of family) {
    const children = childrenOf(member);
    if (family.length + children.length > DESCENDANTS_SERIALISED + 1) return true;
    family.push(...children);
  }
  return false;
}

/** For a moment in which nothing moves. @param {Map<string, string[]>} known */
export function childrenReader(known = new Map()) {
  return (/** @type {string} */ id) => remembered(known, id, () => api.getChildren(id));
}

/** @param {string} id */
function serialisedAlone(id) {
  try {
    const text = serialising.isOdd ? "" : api.serialise([id], false);
    return text.includes('"nodes"') ? text : "";
  } catch {
    return "";
  }
}

/** A node's uuid is among the attributes that come before its id. @param {string} id @param {string} text */
function uuidInText(id, text) {
  const end = text.lastIndexOf(`"nodeId":"${id}","nodeType"`);
  const start = text.lastIndexOf(UUID_START, end);
  if (end < 0 || start < 0 || text.indexOf('"nodeType"', start) < end) return uuidOf(id);
  return text.slice(start + UUID_START.length, text.indexOf('"', start + UUID_START.length));
}

/** @param {string} id @param {string} holder @param {string} text @returns {Look} */
export function lookInText(id, holder, text, uuid = uuidInText(id, text)) {
  return { uuid, holder, text };
}

/** @param {string} id @param {boolean} isQueried @param {string} holder @returns {Look} */
export function lookAt(id, isQueried = needsQuerying(id), holder = holderOf(id)) {
  const text = !isQueried && serialisedAlone(id);
  if (text) return lookInText(id, holder, text);
  const snapshot = queriedSnapshot({ inputs: new Inputs(), facts: typeFacts }, id, {});
  return { uuid: uuidOf(id), holder, isQueried: true, snapshot };
}

/** @param {Look} look */
export function hasContent(look) {
  return look.text !== undefined || look.snapshot !== undefined;
}

/** @param {Look} look */
export function isComparable(look) {
  return hasContent(look) && (look.isQueried === true || !serialising.isOdd);
}

/** @param {Look} look */
export function charactersOf(look) {
  return look.text?.length ?? SNAPSHOT_CHARACTERS;
}

/** @param {string} id @param {Look} look @returns {Snapshot} */
export function snapshotOf(id, look) {
  if (look.snapshot) return look.snapshot;
  try {
    look.snapshot = savedSnapshot(savedNodes(look.text ?? ""), id);
  } catch {
    // An asset is not saved as a node.
    look.snapshot = blankSnapshot();
  }
  look.text = undefined;
  return look.snapshot;
}

/** @param {string} id @param {Look} look @returns {string} */
export function nameIn(id, look) {
  return snapshotOf(id, look).values.niceName ?? "";
}

/** @param {string} text */
function sortedEntries(text) {
  const lists = [];
  let from = 0;
  for (const [index, [entryStart, listEnd]] of SAVED_LISTS.entries()) {
    // The nodes are most of the text, and little follows them.
    const to = index === SAVED_LISTS.length - 1 ? text.lastIndexOf(listEnd) : text.indexOf(listEnd, from);
    if (to < from) return text;
    lists.push(`${text.slice(from, to)},`.split(entryStart).sort().join("\0"));
    from = to;
  }
  return [...lists, text.slice(from)].join("\0");
}

/**
 * Whether two looks can be told to be the same without parsing either. Cavalry's entries come in any order.
 * If so, they share one text from then on.
 * @param {Look} a @param {Look} b
 */
export function isSameText(a, b) {
  if (a.text === undefined || a.text.length !== b.text?.length || a.holder !== b.holder) return false;
  if (a.text !== b.text && sortedEntries(a.text) !== sortedEntries(b.text)) return false;
  b.text = a.text;
  return true;
}
