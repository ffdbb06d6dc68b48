// What an agent has written on a layer, fact by fact, and what it should therefore find there.
// Paths are those of a snapshot, with one more: the extra `parent`.

import { vectorAbove } from "../attributes.js";
import { isStockInput, plugOf, sameSource } from "../inputs.js";
import { typeOf } from "../layers.js";
import { partAt, slotAbove } from "../parts.js";
import { changesBetween, identical, isFed, isVector, SECTIONS } from "../snapshots/snapshot.js";
import { snapshotOf } from "./looks.js";

/** @import { Change, Section, Snapshot } from "../snapshots/snapshot.js" */
/** @import { Look } from "./looks.js" */

/** @typedef {{section: Section, path: string, value?: any}} Fact A value that is left out is the default. */

/** Whether a path is, or leads to, another. @param {string} root @param {string} path */
export function leadsTo(root, path) {
  return path.startsWith(root) && (path.length === root.length || ".@".includes(path[root.length]));
}

/** @param {string} id @param {string} path */
function defaultAt(id, path) {
  return !path.includes("@") && api.hasAttribute(id, path) ? api.getAttributeDefinition(id, path)?.default : undefined;
}

/** @param {string} id @param {Snapshot} snapshot @param {string} path */
export function authoredValue(id, { values }, path) {
  if (path in values) return values[path];
  const vector = vectorAbove(path);
  if (!vector) return defaultAt(id, path);
  return values[vector]?.[path.slice(-1)] ?? defaultAt(id, vector)?.[path.slice(-1)];
}

/** @param {string} id @param {Look} look @returns {Snapshot} */
export function factsIn(id, look) {
  const snapshot = snapshotOf(id, look);
  return { ...snapshot, extras: { ...snapshot.extras, parent: look.holder } };
}

/**
 * Cavalry has several names for one source, and a part that was put back has a new id.
 * @param {string | undefined} earlier @param {string | undefined} later
 */
function isSameInput(earlier, later) {
  if (!earlier || !later || earlier === later) return earlier === later;
  const [was, is] = [plugOf(earlier), plugOf(later)];
  const exists = api.layerExists(was.layer);
  if (exists && (sameSource(was, is) || sameSource(is, was))) return true;
  const slot = slotAbove(is.attr);
  const [node, attr] = slot ? [partAt(is.layer, slot), is.attr.slice(slot.length + 1)] : [is.layer, is.attr];
  if (was.attr !== attr || typeOf(was.layer) !== typeOf(node) || (!slot && api.getParentComp(node))) return false;
  // Cavalry may keep the part that was swapped out, unused.
  return !exists || (slot !== undefined && api.getOutConnections(was.layer, "id").length === 0);
}

/** @param {string} id @param {Snapshot} before @param {Snapshot} after */
export function realChanges(id, before, after) {
  /** Every curve is fed by its comp, and a comp by its markers. @param {Change} change */
  const isIdle = ({ path, before: was, after: is }) =>
    path === "timeMarkers" ||
    isSameInput(was, is) ||
    (path.includes("@") && isStockInput(plugOf(is ?? was), path.replace("@", "."))) ||
    // A precomposed layer is fed by its new comp.
    [was, is].every((source) => source && isStockInput(plugOf(source), path));
  return changesBetween(id, before, after).filter((change) => change.section !== "inputs" || !isIdle(change));
}

/** @param {string} id @param {string} path @param {any} before @param {any} after @returns {Fact[]} */
function valueFacts(id, path, before, after) {
  if (!isVector(before ?? after)) return [{ section: "values", path, value: after }];
  const [was, is] = [before, after].map((vector) => vector ?? defaultAt(id, path));
  if (!isVector(was) || !isVector(is)) return [{ section: "values", path, value: after }];
  return Object.keys(is)
    .filter((channel) => !identical(was[channel], is[channel]))
    .map((channel) => ({ section: "values", path: `${path}.${channel}`, value: is[channel] }));
}

/** All that differs, consequences included. @param {string} id @param {Look} earlier @param {Look} later */
export function factsWritten(id, earlier, later) {
  const [before, after] = [snapshotOf(id, earlier), snapshotOf(id, later)];
  /** @type {Fact[]} */
  const facts = earlier.holder === later.holder ? [] : [{ section: "extras", path: "parent", value: later.holder }];
  for (const section of SECTIONS) {
    const [was, is] = [before[section], after[section]];
    for (const path in { ...was, ...is }) {
      if (identical(was[path], is[path])) continue;
      if (section === "values") {
        facts.push(...valueFacts(id, path, was[path], is[path]).filter((fact) => !isFed(after, fact.path)));
        continue;
      }
      facts.push({ section, path, value: is[path] });
      // What keys or an input hid is now authored, even if it is the default.
      const isUncovered = (section === "curves" || section === "inputs") && !path.includes("@") && !isFed(after, path);
      if (isUncovered) facts.push(...valueFacts(id, path, {}, authoredValue(id, after, path)));
    }
  }
  return facts;
}

/** @param {string} id @param {Snapshot} snapshot @param {Fact[]} facts Oldest first. @returns {Snapshot} */
export function withFacts(id, snapshot, facts) {
  const result = { ...snapshot };
  for (const { section, path, value } of facts) {
    if (result[section] === snapshot[section]) Object.assign(result, { [section]: { ...snapshot[section] } });
    /** @type {Record<string, unknown>} */
    const table = result[section];
    const vector = section === "values" && vectorAbove(path);
    if (vector && value !== undefined)
      table[vector] = { ...authoredValue(id, result, vector), [path.slice(-1)]: value };
    else if (value === undefined) delete table[path];
    else table[path] = value;
  }
  return result;
}

/** @param {string} id @param {Fact} fact @param {Snapshot} snapshot */
export function factHolds(id, { section, path, value }, snapshot) {
  if (section === "inputs") return isSameInput(value, snapshot.inputs[path]);
  if (section !== "values") return identical(value, snapshot[section][path]);
  return isFed(snapshot, path) || identical(value ?? defaultAt(id, path), authoredValue(id, snapshot, path));
}

/**
 * A fact that was read in the other way than the change may be spelt differently, and so is about
 * all that lies in or around it.
 * @param {Fact} fact @param {Change} change @param {boolean} isSpeltAlike
 */
export function isAbout(fact, change, isSpeltAlike) {
  const isExact = isSpeltAlike || fact.section === "keys" || change.section === "keys";
  if (isExact && fact.section !== change.section) return false;
  if (isExact && fact.section !== "values") return fact.path === change.path;
  return leadsTo(fact.path, change.path) || leadsTo(change.path, fact.path);
}
