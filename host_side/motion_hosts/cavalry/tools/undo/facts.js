// A snapshot as facts that can be taken back one by one. A vector is split into its channels, and a
// list's slot goes by the layer in it, which stays the same when the list closes a gap:
//   values position.x
//   inputs masks.[basicShape#2 1].id

import { LIST_ENTRY, vectorAbove } from "../attributes.js";
import { plugOf } from "../inputs.js";
import { remembered } from "../maps.js";
import { slotAbove } from "../parts.js";
import { blankSnapshot, identical, isVector, SECTIONS } from "../snapshots/snapshot.js";

/** @import { Section, Snapshot } from "../snapshots/snapshot.js" */

/** @typedef {{section: Section | "slots", path: string, value: any, isChannel?: boolean}} Fact */
/** @typedef {{facts: Map<string, Fact>, lists: Map<string, string[]>}} Facts By section and path; each list's slots. */

// They may hold an empty slot. Any other list counts as one of layers if all its slots are connected.
const LAYER_LISTS = /(^|\.)(masks|trackMattes|deformers|filters|shapes|colorShaders|falloffs|multiStroke)$/;
const NAMED_SLOT = /^(.+?)\.\[(.+?)\]/;

/**
 * The layer in each slot of each outermost list, or "".
 * @param {Snapshot} snapshot
 */
export function slotSources({ lists, inputs }) {
  const outermost = Object.keys(lists).filter((list) => !LIST_ENTRY.test(list));
  const sources = new Map(outermost.map((list) => [list, Array(lists[list]).fill("")]));
  for (const path in inputs) {
    const [entry, list, index] = LIST_ENTRY.exec(path) ?? [];
    const slots = sources.get(list ?? "");
    if (entry && slots && /^(\.id|\.shader)?$/.test(path.slice(entry.length)))
      slots[+index] = plugOf(inputs[path]).layer;
  }
  return sources;
}

/** @param {string[]} sources */
function numberedSources(sources) {
  const counts = new Map();
  return sources.map((source) => `${source} ${counts.set(source, (counts.get(source) ?? 0) + 1).get(source)}`);
}

/**
 * The vectors that a snapshot leaves out for being at their defaults, where another has them.
 * @param {string} id @param {Snapshot} snapshot @param {Snapshot[]} all The last is the layer as it is.
 */
function defaultVectors(id, { values, parts, lists, inputs, curves }, all) {
  /** @type {Record<string, any>} */
  const defaults = {};
  for (const other of all) {
    for (const path in other.values) {
      if (path in values || path in defaults || path in inputs || !isVector(other.values[path])) continue;
      const part = slotAbove(path);
      const [entry, list, index] = LIST_ENTRY.exec(path) ?? [];
      const isThere = (!part || parts[part] === all[all.length - 1].parts[part]) && (!entry || +index < lists[list]);
      if (!isThere || path.includes("@") || !api.hasAttribute(id, path)) continue;
      const initial = api.getAttributeDefinition(id, path)?.default;
      if (!isVector(initial)) continue;
      const isOwn = (/** @type {string} */ leaf) => !(leaf in curves || leaf in inputs);
      defaults[path] = Object.fromEntries(Object.entries(initial).filter(([channel]) => isOwn(`${path}.${channel}`)));
    }
  }
  return defaults;
}

/**
 * @param {Snapshot} snapshot @param {Map<string, string[]>} lists @returns {Facts}
 */
function factsOf(snapshot, lists) {
  /** @type {Map<string, Fact>} */
  const facts = new Map();
  /** @param {Fact} fact */
  const add = (fact) => facts.set(`${fact.section} ${fact.path}`, fact);
  for (const [list, slots] of lists) {
    for (const slot of slots) add({ section: "slots", path: `${list}.[${slot}]`, value: true });
  }
  for (const section of SECTIONS) {
    for (const [numbered, value] of Object.entries(snapshot[section])) {
      if (section === "lists" && lists.has(numbered)) continue;
      const [, list, index, rest] = /^([^@]+?)\.(\d+)([.@].*|)$/.exec(numbered) ?? [];
      const slot = lists.get(list ?? "")?.[+index];
      const path = slot === undefined ? numbered : `${list}.[${slot}]${rest}`;
      if (section !== "values" || !isVector(value)) add({ section, path, value });
      else for (const name in value) add({ section, path: `${path}.${name}`, value: value[name], isChannel: true });
    }
  }
  return { facts, lists };
}

/**
 * Snapshots of one layer, taken apart alike. The last must be the layer as it is.
 * @param {string} id @param {Snapshot[]} snapshots
 */
export function takeApart(id, snapshots) {
  const sources = snapshots.map(slotSources);
  /** @type {Map<string, boolean>} */
  const known = new Map();
  /** @param {string} list */
  const holdsLayers = (list) =>
    remembered(
      known,
      list,
      () => LAYER_LISTS.test(list) || sources.every((all) => all.get(list)?.every(Boolean) ?? true),
    );
  return snapshots.map((snapshot, index) => {
    const lists = new Map();
    for (const [list, layers] of sources[index]) {
      lists.set(list, holdsLayers(list) ? numberedSources(layers) : layers.map((_, slot) => String(slot)));
    }
    return factsOf({ ...snapshot, values: { ...defaultVectors(id, snapshot, snapshots), ...snapshot.values } }, lists);
  });
}

/** @param {Facts} taken */
export function putTogether({ facts, lists }) {
  const snapshot = blankSnapshot();
  const indexes = new Map();
  for (const [list, slots] of lists) {
    if (slots.length > 0) snapshot.lists[list] = slots.length;
    for (const [index, slot] of slots.entries()) indexes.set(`${list}.[${slot}]`, `${list}.${index}`);
  }
  for (const { section, path: named, value, isChannel } of facts.values()) {
    if (section === "slots") continue;
    const path = named.replace(NAMED_SLOT, (slot) => indexes.get(slot));
    const vector = isChannel && vectorAbove(path);
    if (vector) snapshot.values[vector] = { ...snapshot.values[vector], [path.slice(-1)]: value };
    else snapshot[section][path] = value;
  }
  return snapshot;
}

/** @typedef {{key: string, section: Fact["section"], path: string, before: any, after: any}} FactChange */

/** @param {Facts} first @param {Facts} second @returns {FactChange[]} */
export function changedFacts(first, second) {
  const changes = [];
  for (const [key, { section, path }] of new Map([...first.facts, ...second.facts])) {
    const [before, after] = [first.facts.get(key)?.value, second.facts.get(key)?.value];
    if (path !== "uuid" && !identical(before, after)) changes.push({ key, section, path, before, after });
  }
  return changes;
}
