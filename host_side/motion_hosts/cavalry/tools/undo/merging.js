// One layer as it would be without an edit: the facts that the edit changed go back, and all others stay.

import { vectorAbove } from "../attributes.js";
import { describeChange } from "../snapshots/snapshot.js";
import { sure } from "../sure.js";
import { changedFacts, putTogether, takeApart } from "./facts.js";
import { displaced, putBackInOrder } from "./ordering.js";

/** @import { Snapshot } from "../snapshots/snapshot.js" */
/** @import { FactChange, Facts } from "./facts.js" */

/**
 * Whether all else at and under its path depends on it.
 * @param {FactChange} change
 */
function isStructural({ section, path }) {
  return ["parts", "slots", "lists", "curves"].includes(section) || (section === "inputs" && !path.includes("@"));
}

/**
 * A fact's attribute, and those that hold it.
 * @param {string} path
 */
function pathsAbove(path) {
  const names = path.split("@")[0].split(".");
  return names.map((_, index) => names.slice(0, index + 1).join("."));
}

/**
 * Those of the `later` changes that the edit's own cannot be taken from under.
 * @param {FactChange[]} own @param {FactChange[]} later
 */
function overlapping(own, later) {
  const keys = new Set(own.map(({ key }) => key));
  const reached = new Set(own.flatMap(({ path }) => pathsAbove(path)));
  const structures = new Set(own.filter(isStructural).map(({ path }) => path));
  // Later keys keep alive a curve that the edit began.
  const begun = new Set(own.filter(({ section, after }) => section === "curves" && after).map(({ path }) => path));
  return later.filter((change) => {
    if (keys.has(change.key) || (isStructural(change) && reached.has(change.path))) return true;
    return pathsAbove(change.path).some((path) => structures.has(path) && !begun.has(path));
  });
}

/** @param {string} id @param {FactChange} change */
export function describeFact(id, { section, path, before, after }) {
  const plain = path.replace(/\.\[(.*?)( \d+)?\]/, "[$1]");
  if (section === "slots") return `${id}.${plain} was ${after ? "added" : "removed"}`;
  return describeChange(id, { section, path: plain, before, after });
}

/**
 * @typedef {object} OtherRecords What other edits' records tell of this layer.
 * @property {(leaf: string) => {value: unknown} | undefined} valueUnderKeys Before another edit began its curve.
 * @property {(list: string, first: string, second: string) => boolean} wasEarlierIn Of two sources.
 */

/**
 * Gives the lists that cannot be put in order.
 * @param {Facts} merged @param {Facts} before @param {Facts} after @param {OtherRecords} records
 */
function mergeLists(merged, before, after, records) {
  return [...new Set([...before.lists.keys(), ...after.lists.keys()])].filter((list) => {
    const [earlier, edited, present] = [before, after, merged].map(({ lists }) => lists.get(list) ?? []);
    const returning = new Set(displaced(earlier, edited, new Set()));
    /** @param {string} slot */
    const isWanted = (slot) => merged.facts.has(`slots ${list}.[${slot}]`);
    const staying = present.filter((slot) => !returning.has(slot));
    /** @param {string} first @param {string} second */
    const wasEarlier = (first, second) => records.wasEarlierIn(list, first.split(" ")[0], second.split(" ")[0]);
    const slots = putBackInOrder(staying, earlier, returning, wasEarlier).filter(isWanted);
    merged.lists.set(list, slots);
    // A slot that goes by its number cannot move up.
    return slots.some((slot, index) => /^\d+$/.test(slot) && Number(slot) !== index);
  });
}

/**
 * A curve is there for as long as any key is, whoever began it. Gives the later changes that would go with one.
 * @param {Facts} merged @param {Facts} now @param {FactChange[]} own @param {FactChange[]} later
 * @param {(leaf: string) => {value: unknown} | undefined} valueUnderKeys
 */
function settleCurves({ facts }, now, own, later, valueUnderKeys) {
  /** @param {{path: string}} fact */
  const leafOf = ({ path }) => path.split("@")[0];
  const added = new Map(own.filter(({ section, before }) => section === "keys" && !before).map((c) => [leafOf(c), c]));
  const keyed = new Set([...facts.values()].filter(({ section }) => section === "keys").map(leafOf));
  const emptied = new Set([...added.keys()].filter((leaf) => !keyed.has(leaf)));
  const outlived = new Set([...added.keys()].filter((leaf) => keyed.has(leaf) && !facts.has(`curves ${leaf}`)));
  for (const leaf of outlived) for (const section of ["values", "inputs"]) facts.delete(`${section} ${leaf}`);
  for (const leaf of emptied) {
    if (!facts.has(`curves ${leaf}`)) continue;
    const { numValue, pathValue } = sure(added.get(leaf)).after;
    const { value } = valueUnderKeys(leaf) ?? { value: pathValue ?? numValue };
    const isChannel = vectorAbove(leaf) !== null;
    if (value !== undefined) facts.set(`values ${leaf}`, { section: "values", path: leaf, value, isChannel });
  }
  for (const [key, fact] of now.facts) {
    if (fact.section === "keys" || (fact.section !== "curves" && !fact.path.includes("@"))) continue;
    if (emptied.has(leafOf(fact))) facts.delete(key);
    else if (outlived.has(leafOf(fact)) && !facts.has(key)) facts.set(key, fact);
  }
  return later.filter((change) => change.section !== "keys" && emptied.has(leafOf(change)));
}

/**
 * `own` is what the edit changed. `wanted` is of use only without `conflicts`.
 * @param {string} id @param {Snapshot} before @param {Snapshot} after @param {Snapshot} now
 * @param {OtherRecords} records
 */
export function withoutEdit(id, before, after, now, records) {
  const [earlier, edited, present] = takeApart(id, [before, after, now]);
  const [own, later] = [changedFacts(earlier, edited), changedFacts(edited, present)];
  const merged = { facts: new Map(present.facts), lists: new Map(present.lists) };
  for (const { key } of own) {
    const fact = earlier.facts.get(key);
    if (fact) merged.facts.set(key, fact);
    else merged.facts.delete(key);
  }
  const overlaps = overlapping(own, later);
  if (overlaps.length === 0) overlaps.push(...settleCurves(merged, present, own, later, records.valueUnderKeys));
  const conflicts = [
    ...overlaps.map((change) => describeFact(id, change)),
    ...mergeLists(merged, earlier, edited, records).map((list) => `${id}.${list} has other entries now`),
  ];
  const wanted = putTogether(merged);
  // A part that comes back gets a new id, and its old one may be another's by now.
  wanted.nodes = now.nodes;
  return { own, wanted, conflicts };
}
