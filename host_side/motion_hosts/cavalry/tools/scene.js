// Reads the scene a page at a time. Only the layers on the page are described.

import { attributeOf, partsOf, vectorAbove } from "./attributes.js";
import { lostWork } from "./bursts.js";
import { showLayers, showStack } from "./changes/records.js";
import { startWatching } from "./changes/scene_copies.js";
import { withWitness } from "./changes/viewers.js";
import { CURVE_TYPES } from "./curves.js";
import { primitiveGenerator } from "./edit/generators.js";
import { creatableType } from "./edit/making.js";
import { plainWord } from "./edit/values.js";
import { expressionOn, isStockInput, plugOf, slotOf } from "./inputs.js";
import { atFrame, compOf, frameRangeOf, resolveLayer, typeOf, withDescendants } from "./layers.js";
import { licenceWarning } from "./licence.js";
import { LIFETIME } from "./lifetime.js";
import { remembered } from "./maps.js";
import { markersOf } from "./markers.js";
import { partType } from "./parts.js";
import { tool } from "./registry.js";
import { unknownName } from "./suggestions.js";
import { shorten, takeWhileFits } from "./text.js";
import { loopsOf, marksOf, paintsOf, withoutPlainRun } from "./traits.js";

/** @import { Context } from "./context.js" */

/** @typedef {{comp?: string, subtree?: string, type?: string, name?: string}} Filters */
/** @typedef {{areSeveral: boolean, ranges: Map<string, number[]>}} Comps The scene's, and their frames. */

// Text and list lengths to try in turn, on a layer that would fill a page.
const ABRIDGEMENTS = [
  [1000, 50],
  [200, 20],
  [60, 5],
];
const CONNECTIONS_READ = 200;
const UNNAMED_SOURCE = "(see the source's connectionsOut)";

/** @param {string} id @param {Comps} comps */
function outlineLayer(id, comps) {
  const parent = api.getParent(id);
  const comp = comps.areSeveral && api.getParentComp(id);
  return {
    id,
    name: api.getNiceName(id),
    type: api.getLayerType(id),
    ...(parent && { parent }),
    ...(comp && { comp }),
  };
}

/**
 * The settings beside a list slot's plug, such as a mask's mode. Cavalry does not list them.
 * @param {string} id @param {string} plug
 */
function settingsBeside(id, plug) {
  const slot = slotOf(plug)?.slot;
  return slot && slot !== plug ? partsOf(id, attributeOf(id, slot)).filter((path) => path !== plug) : [];
}

/** @param {string} id @param {Set<string>} skipped @param {string[]} plugs */
function changedValues(id, skipped, plugs) {
  /** @type {Record<string, unknown>} */
  const changed = {};
  for (const attr of [...api.getAttributes(id), ...plugs.flatMap((plug) => settingsBeside(id, plug))]) {
    // Lists and node slots read as null, even when connected.
    const value = skipped.has(attr) || api.isAttrDefault(id, attr) ? null : api.get(id, attr);
    if (value !== null && value !== undefined) changed[attr] = withoutPlainRun(value);
  }
  return changed;
}

/**
 * @template T
 * @param {string[]} attrs @param {(attr: string) => T} read @returns {[string, T | string][]}
 */
function readEach(attrs, read) {
  /** @type {[string, T | string][]} */
  const entries = attrs.slice(0, CONNECTIONS_READ).map((attr) => [attr, read(attr)]);
  if (attrs.length > entries.length) entries.push(["…", `[cut ${attrs.length - entries.length} more]`]);
  return entries;
}

/**
 * The connections that someone made, and the attributes that Cavalry feeds by itself. Keys are neither.
 * @param {string} id
 */
function wiringOf(id) {
  const connected = readEach(api.getInConnectedAttributes(id), (attr) => api.getInConnection(id, attr));
  const stock = new Set(connected.filter(([attr, source]) => isStockInput(plugOf(source), attr)).map(([attr]) => attr));
  const inputs = connected.filter(([attr, source]) => !stock.has(attr) && !CURVE_TYPES.has(typeOf(source)));
  const outputs = readEach(api.getOutConnectedAttributes(id), (attr) =>
    api.getOutConnections(id, attr).filter((target) => !isStockInput({ layer: id, attr }, plugOf(target).attr)),
  );
  // An expression acts only on a connected attribute.
  const expressions = connected.map(([attr]) => [attr, attr !== "…" && expressionOn(id, attr)]);
  return {
    stock,
    expressions: Object.fromEntries(expressions.filter(([, text]) => text)),
    // By one account, Cavalry does not name the source of a list slot.
    connectionsIn: Object.fromEntries(inputs.map(([attr, source]) => [attr, source || UNNAMED_SOURCE])),
    connectionsOut: Object.fromEntries(outputs.filter(([, targets]) => targets.length > 0)),
  };
}

/**
 * Each end of a layer's time that lies inside its comp's.
 * @param {string} id @param {number[]} range
 */
function trimmedEnds(id, [first, last]) {
  const [inFrame, outFrame] = [...LIFETIME.values()].map(({ read }) => read(id));
  // Only shapes are known to have them.
  if (outFrame < inFrame) return {};
  return { ...(inFrame > first && { inFrame }), ...(outFrame < last && { outFrame }) };
}

/** @param {string} id @param {Comps} comps */
function describeSceneLayer(id, comps) {
  const { stock, expressions, ...connections } = wiringOf(id);
  const keyed = api.getAnimatedAttributes(id);
  const details = {
    children: api.getChildren(id),
    markers: typeOf(id) === "compNode" ? markersOf(id).map(({ frame, name }) => ({ frame, name })) : [],
    nonDefault: changedValues(id, stock, Object.keys(connections.connectionsIn)),
    expressions,
    animated: [...new Set(keyed.flatMap((leaf) => [vectorAbove(leaf) ?? leaf, leaf]))],
    ...connections,
  };
  const filled = Object.entries(details).filter(([, value]) => Object.keys(value).length > 0);
  const comp = compOf(id);
  const range = comp && comp !== id && remembered(comps.ranges, comp, () => frameRangeOf(comp));
  return {
    ...outlineLayer(id, comps),
    ...(comp && marksOf(id)),
    ...(range && trimmedEnds(id, range)),
    ...paintsOf(id, true),
    ...Object.fromEntries(filled),
    ...loopsOf(id, keyed.slice(0, CONNECTIONS_READ)),
  };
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

/** @param {{id: string}} layer @param {Comps} comps @param {number} room */
function fitLayer(layer, comps, room) {
  /** @param {object} candidate */
  const fits = (candidate) => JSON.stringify(candidate).length <= room;
  if (fits(layer)) return layer;
  for (const [characters, items] of ABRIDGEMENTS) {
    const fields = Object.entries(layer).map(([key, value]) => [key, abridgeValue(value, characters, items)]);
    const shorter = { ...Object.fromEntries(fields), abridged: true };
    if (fits(shorter)) return shorter;
  }
  return { ...abridgeValue(outlineLayer(layer.id, comps), 200, 5), abridged: true };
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
  const created = creatableType(plainWord(type));
  if (!created) {
    throw unknownName("UNKNOWN_TYPE", "No such layer type", type, known, "cavalry_api_search lists the types.");
  }
  /** @param {string} id */
  const isOfKind = (id) => !created.kind || partType(id, "generator") === primitiveGenerator(created.kind);
  return ids.filter((id) => typeOf(id) === created.type && isOfKind(id));
}

/** @param {Filters} args */
function chosenLayers({ comp, subtree, type, name }) {
  const inComp = comp === undefined ? null : atFrame(comp, null, () => api.getCompLayers(false));
  let ids =
    subtree === undefined ? (inComp ?? api.getAllSceneLayers()) : withDescendants(resolveLayer(subtree, "layer", comp));
  if (inComp && subtree !== undefined) {
    const members = new Set(inComp);
    ids = ids.filter((id) => members.has(id));
  }
  if (type !== undefined) ids = layersOfType(ids, type);
  /** @param {string} text */
  const folded = (text) => text.normalize().toLowerCase();
  return name === undefined ? ids : ids.filter((id) => folded(api.getNiceName(id)).includes(folded(name)));
}

/** @param {Context} context @param {string[]} ids @param {string} comp */
function noteScenePage(context, ids, comp) {
  withWitness(context, (witness) => {
    startWatching(witness);
    showLayers(witness, ids);
    // A page may leave out the comp, and yet show the order of its layers.
    const showsOrder = !ids.includes(comp) && ids.length > 1;
    if (showsOrder) showStack(witness, comp);
  });
}

/** @param {Filters & {offset: number, limit?: number, brief: boolean}} args @param {Context} context */
function readScenePage(args, context) {
  const { budget } = context;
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
    ...lostWork(context),
    total: ids.length,
  };
  const room = budget.result - JSON.stringify(page).length;
  const describe = brief ? outlineLayer : describeSceneLayer;
  const comps = { areSeveral: api.getComps().length > 1, ranges: new Map() };
  const layers = takeWhileFits(ids.slice(offset, offset + limit), room, (id) =>
    fitLayer(describe(id, comps), comps, budget.layer),
  );
  const next = offset + layers.length;
  context.afterReply(() => noteScenePage(context, ids.slice(offset, next), args.comp ?? comp));
  if (next >= ids.length) return { ...page, layers };
  const note = `${ids.length - next} more layers. Call again with offset ${next} and the same filters.`;
  return { ...page, layers, next_offset: next, note };
}

tool("cavalry_get_scene", readScenePage);
