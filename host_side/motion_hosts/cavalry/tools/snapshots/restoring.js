// Brings a layer nearer to its snapshot. Nothing is read back here: the caller takes a new
// snapshot, and calls again while the two differ.

import { OUTLINE } from "../aliases.js";
import { attributeOf, holdsValue, partsOf, resizeList } from "../attributes.js";
import { keyIdsByFrame } from "../curves.js";
import { plugOf, slotOf } from "../inputs.js";
import { LIFETIME } from "../lifetime.js";
import { remembered } from "../maps.js";
import { restoreMarkers } from "../markers.js";
import { putPart } from "../parts.js";
import { identical } from "./snapshot.js";

/** @import { Inputs } from "../inputs.js" */
/** @import { Change, Snapshot } from "./snapshot.js" */

/**
 * @typedef {object} Restorer
 * @property {Inputs} inputs
 * @property {(...ids: string[]) => void} touch Told of each other layer, before a call that involves it.
 * @property {(id: string, path: string) => unknown} touchFed The same for all that is fed from under a path.
 */

/**
 * The node and attribute that a snapshot's path stands for.
 * @param {string} id @param {string} path @param {Snapshot} now
 */
function nodeAt(id, path, now) {
  const [leaf, onCurve] = path.split("@");
  if (onCurve === undefined) return [id, path];
  const [, frame, onKey] = /^(-?[\d.]+)\.(\D.*)$/.exec(onCurve) ?? [];
  return onKey ? [keyIdsByFrame(id, leaf).get(Number(frame)) ?? "", onKey] : [now.nodes[leaf] ?? "", onCurve];
}

/** @param {Restorer} restorer @param {string} id @param {string} path @param {Snapshot} now */
function unplug({ inputs, touch }, id, path, now) {
  const [node, attr] = nodeAt(id, path, now);
  const source = plugOf(now.inputs[path]);
  touch(source.layer);
  api.disconnect(source.layer, source.attr, node, attr);
  inputs.forgetAll();
}

/** @param {Restorer} restorer @param {string} id @param {string} path @param {Snapshot} wanted @param {Snapshot} now */
function replug({ inputs, touch }, id, path, wanted, now) {
  const [node, attr] = nodeAt(id, path, now);
  const source = plugOf(wanted.inputs[path]);
  touch(source.layer, ...(now.inputs[path] ? [plugOf(now.inputs[path]).layer] : []));
  if (node && api.hasAttribute(node, attr)) api.connect(source.layer, source.attr, node, attr, true);
  inputs.forgetAll();
}

/** @param {string} id @param {string} path */
function takesLayer(id, path) {
  return !holdsValue(attributeOf(id, path).type);
}

/**
 * For a list that keeps no empty slot: connecting to the list itself adds one.
 * @param {Restorer} restorer @param {string} id @param {string} list @param {Snapshot} wanted
 */
function appendSources({ touch }, id, list, wanted) {
  const sources = new Map(Object.entries(wanted.inputs).map(([path, source]) => [slotOf(path)?.slot, source]));
  for (let index = api.getArrayCount(id, list); sources.has(`${list}.${index}`); index++) {
    const { layer, attr } = plugOf(sources.get(`${list}.${index}`) ?? "");
    touch(layer);
    api.connect(layer, attr, id, list, true);
  }
}

/**
 * Cavalry closes the gap in a list of layers. So such a list is cut from its end down to the first
 * slot with a wrong layer, and then gets empty slots, which the next call fills.
 * @param {Restorer} restorer @param {string} id @param {string} list @param {Snapshot} wanted @param {Snapshot} now
 */
function restoreList(restorer, id, list, wanted, now) {
  const attr = attributeOf(id, list);
  const plugs = partsOf(id, attr).map((slot) => restorer.inputs.plugAt(id, slot));
  const holdsLayers = plugs.length > 0 && takesLayer(id, plugs[0]);
  const wrong = plugs.findIndex((plug) => holdsLayers && now.inputs[plug] && now.inputs[plug] !== wanted.inputs[plug]);
  const length = wanted.lists[list] ?? 0;
  const kept = Math.min(wrong < 0 ? plugs.length : wrong, length);
  restorer.touchFed(id, list);
  for (const plug of plugs.slice(kept).reverse()) {
    if (now.inputs[plug]) unplug(restorer, id, plug, now);
  }
  if (resizeList(id, attr, kept) && !resizeList(id, attr, length)) appendSources(restorer, id, list, wanted);
  restorer.inputs.forgetTaken();
}

/** @param {string} id @param {Change} change */
function restoreKey(id, { path, before: data }) {
  const [leaf, at] = path.split("@");
  const frame = Number(at);
  if (!data) return api.deleteKeyframe(id, leaf, frame);
  const keyId = api.keyframe(id, frame, { [leaf]: data.pathValue ?? data.numValue });
  if (keyId && !data.isPartial && !identical(api.get(keyId, "data"), data)) api.set(keyId, { data });
}

/** @param {string} id @param {Change} change @param {Snapshot} now */
function restoreValue(id, { path, before: value }, now) {
  const [node, attr] = nodeAt(id, path, now);
  if (path === "niceName") api.rename(id, value);
  else if (LIFETIME.has(path)) LIFETIME.get(path)?.write(id, value);
  else if (!node || !api.hasAttribute(node, attr)) return;
  else if (value === undefined) api.resetAttribute(node, attr);
  else if (attr === OUTLINE && Array.isArray(value)) api.setEditablePath(node, false, value);
  else api.set(node, { [attr]: value });
}

/**
 * `changes` lead from `wanted` to `now`. Parts and lists decide which attributes there are, so
 * while one of those differs, the rest waits for the next call.
 * @param {Restorer} restorer @param {string} id @param {Change[]} changes @param {Snapshot} wanted @param {Snapshot} now
 */
export function restoreTowards(restorer, id, changes, wanted, now) {
  /** @type {Map<string, Change[]>} */
  const sections = new Map();
  for (const change of changes) remembered(sections, change.section, () => []).push(change);
  const [parts, lengths, inputs, keys, values, expressions] = [
    "parts",
    "lists",
    "inputs",
    "keys",
    "values",
    "expressions",
  ].map((section) => sections.get(section) ?? []);
  for (const { path, before } of parts) {
    restorer.touchFed(id, path);
    // A layer that stands in for the part goes first.
    if (now.inputs[path]) unplug(restorer, id, path, now);
    if (wanted.inputs[path]) replug(restorer, id, path, wanted, now);
    else putPart(id, path, before ?? "");
  }
  if (parts.length > 0) return;

  const lists = new Set(lengths.map(({ path }) => path));
  for (const { path, after } of inputs) {
    const list = after && !path.includes("@") && slotOf(path)?.list;
    if (list && !lists.has(list) && takesLayer(id, path)) lists.add(list);
  }
  for (const list of lists) restoreList(restorer, id, list, wanted, now);
  if (lists.size > 0) return;

  // A driven attribute takes no keys. A curve lives, with its loops, for as long as it has a key.
  for (const { path, before, after } of inputs) if (after && !before) unplug(restorer, id, path, now);
  for (const change of keys) if (change.before) restoreKey(id, change);
  for (const change of keys) if (!change.before) restoreKey(id, change);
  for (const change of values) restoreValue(id, change, now);
  // A marker also holds its place as a share of the comp's length, so that comes first.
  const markers = sections.get("markers");
  if (markers) restoreMarkers(id, markers);
  for (const { path, before } of inputs) if (before) replug(restorer, id, path, wanted, now);
  for (const { path, before } of expressions) api.setAttributeExpression(id, path, before ?? "");
}

/**
 * The same for all of a layer's changes. A lock may stop a script, so it is off while anything else differs.
 * @param {Restorer} restorer @param {string} id @param {Change[]} changes @param {Snapshot} wanted @param {Snapshot} now
 */
export function restoreLayer(restorer, id, changes, wanted, now) {
  const others = changes.filter(({ path }) => path !== "locked");
  if (others.length > 0 && now.values.locked) api.set(id, { locked: false });
  restoreTowards(restorer, id, others.length > 0 ? others : changes, wanted, now);
}
