// Reads the scene a page at a time. Only the layers on the page are described.

import { primitiveGenerator } from "./edit/generators.js";
import { creatableTypes } from "./edit/making.js";
import { plainWord } from "./edit/values.js";
import { atFrame, resolveComp, resolveLayer, typeOf, withDescendants } from "./layers.js";
import { licenceWarning } from "./licence.js";
import { partType } from "./parts.js";
import { tool } from "./registry.js";
import { unknownName } from "./suggestions.js";
import { shorten, takeWhileFits } from "./text.js";

/** @import { Context } from "./context.js" */

/** @typedef {{comp?: string, subtree?: string, type?: string, name?: string}} Filters */

// Text and list lengths to try in turn, on a layer that would fill a page.
const ABRIDGEMENTS = [
  [1000, 50],
  [200, 20],
  [60, 5],
];
const CONNECTIONS_READ = 200;

/** @param {string} id */
function outlineLayer(id) {
  const parent = api.getParent(id);
  return { id, name: api.getNiceName(id), type: api.getLayerType(id), ...(parent && { parent }) };
}

/** @param {string} id */
function changedValues(id) {
  /** @type {Record<string, unknown>} */
  const changed = {};
  for (const attr of api.getAttributes(id)) {
    // Lists and node slots read as null, even when connected.
    const value = api.isAttrDefault(id, attr) ? null : api.get(id, attr);
    if (value !== null && value !== undefined) changed[attr] = value;
  }
  return changed;
}

/** @param {string[]} attrs @param {(attr: string) => unknown} read */
function readEach(attrs, read) {
  const entries = attrs.slice(0, CONNECTIONS_READ).map((attr) => [attr, read(attr)]);
  if (attrs.length > entries.length) entries.push(["…", `[cut ${attrs.length - entries.length} more]`]);
  return Object.fromEntries(entries);
}

/** @param {string} id */
function describeSceneLayer(id) {
  const inputs = api.getInConnectedAttributes(id);
  // An expression acts only on a connected attribute.
  const withExpression = inputs.slice(0, CONNECTIONS_READ).filter((attr) => api.hasAttributeExpression(id, attr));
  const details = {
    children: api.getChildren(id),
    nonDefault: changedValues(id),
    expressions: readEach(withExpression, (attr) => api.getAttributeExpression(id, attr)),
    animated: api.getAnimatedAttributes(id),
    // By one account, Cavalry does not name the source of a list slot.
    connectionsIn: readEach(inputs, (attr) => api.getInConnection(id, attr) || "(see the source's connectionsOut)"),
    connectionsOut: readEach(api.getOutConnectedAttributes(id), (attr) => api.getOutConnections(id, attr)),
  };
  const filled = Object.entries(details).filter(([, value]) => Object.keys(value).length > 0);
  return { ...outlineLayer(id), ...Object.fromEntries(filled) };
}

/** @param {unknown} value @param {number} characters @param {number} items @returns {any} */
function abridgeValue(value, characters, items) {
  if (typeof value === "string") return shorten(value, characters);
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries(value);
  const kept = entries.slice(0, items).map(([key, item]) => [key, abridgeValue(item, characters, items)]);
  if (entries.length > items) kept.push(["…", `[cut ${entries.length - items} more]`]);
  return Array.isArray(value) ? kept.map(([, item]) => item) : Object.fromEntries(kept);
}

/** @param {{id: string}} layer @param {number} room */
function fitLayer(layer, room) {
  /** @param {object} candidate */
  const fits = (candidate) => JSON.stringify(candidate).length <= room;
  if (fits(layer)) return layer;
  for (const [characters, items] of ABRIDGEMENTS) {
    const fields = Object.entries(layer).map(([key, value]) => [key, abridgeValue(value, characters, items)]);
    const shorter = { ...Object.fromEntries(fields), abridged: true };
    if (fits(shorter)) return shorter;
  }
  return { ...abridgeValue(outlineLayer(layer.id), 200, 4), abridged: true };
}

/** @param {string[]} ids @param {string} type */
function layersOfType(ids, type) {
  /** @param {string} other */
  const isAsked = (other) => other.toLowerCase() === type.toLowerCase();
  const matching = ids.filter((id) => isAsked(typeOf(id)));
  if (matching.length > 0) return matching;
  const known = [...api.getAllLayerTypes(true).map((entry) => entry.type), ...api.getAllSceneLayers().map(typeOf)];
  if ([...known, "asset", "renderQueueItem"].some(isAsked)) return [];
  // The names that `create` takes, such as "text" and "rectangle".
  const created = creatableTypes().get(plainWord(type));
  if (!created) {
    throw unknownName("UNKNOWN_TYPE", "No such layer type", type, known, "cavalry_api_search lists the types.");
  }
  /** @param {string} id */
  const isOfKind = (id) => !created.kind || partType(id, "generator") === primitiveGenerator(created.kind);
  return ids.filter((id) => typeOf(id) === created.type && isOfKind(id));
}

/** @param {Filters} args */
function chosenLayers({ comp, subtree, type, name }) {
  const inComp = comp === undefined ? null : atFrame(resolveComp(comp), null, () => api.getCompLayers(false));
  let ids = subtree === undefined ? (inComp ?? api.getAllSceneLayers()) : withDescendants(resolveLayer(subtree));
  if (inComp && subtree !== undefined) {
    const members = new Set(inComp);
    ids = ids.filter((id) => members.has(id));
  }
  if (type !== undefined) ids = layersOfType(ids, type);
  /** @param {string} text */
  const folded = (text) => text.normalize().toLowerCase();
  return name === undefined ? ids : ids.filter((id) => folded(api.getNiceName(id)).includes(folded(name)));
}

/** @param {Filters & {offset: number, limit?: number, brief: boolean}} args @param {Context} context */
function readScenePage(args, { budget }) {
  const { offset, limit = Infinity, brief } = args;
  const ids = chosenLayers(args);
  const comp = api.getActiveComp();
  const page = {
    comp: comp ? { id: comp, name: shorten(api.getNiceName(comp)) } : null,
    frame: api.getFrame(),
    selection: abridgeValue(api.getSelection(), 100, 50),
    path: api.getSceneFilePath(),
    unsaved: api.sceneHasUnsavedChanges(),
    ...licenceWarning(),
    total: ids.length,
  };
  const room = budget.result - JSON.stringify(page).length;
  const describe = brief ? outlineLayer : describeSceneLayer;
  const layers = takeWhileFits(ids.slice(offset, offset + limit), room, (id) => fitLayer(describe(id), budget.layer));
  const next = offset + layers.length;
  if (next >= ids.length) return { ...page, layers };
  const note = `${ids.length - next} more layers. Call again with offset ${next} and the same filters.`;
  return { ...page, layers, next_offset: next, note };
}

tool("cavalry_get_scene", readScenePage);
