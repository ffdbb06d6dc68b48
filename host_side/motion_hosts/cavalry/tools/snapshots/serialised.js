// Snapshots from `api.serialise`, which takes one call for any number of layers. It includes their
// children. Its form is only reported, so anything unexpected throws.

import { CURVE_TYPES } from "../curves.js";
import { expressionOn } from "../inputs.js";
import { markerFacts } from "../markers.js";
import { blankSnapshot, COMP_MIRRORS, dropEvaluated } from "./snapshot.js";

/** @import { Snapshot } from "./snapshot.js" */

/**
 * @typedef {object} SavedNode
 * @property {string} nodeId
 * @property {string} nodeType
 * @property {Record<string, any>} [attributes]
 * @property {Record<string, string>} [expressions]
 * @property {string[]} [children]
 * @property {[attr: string, source: string, node?: SavedNode][]} [inputs]
 */

// What a part or a key gets anew each time that it is made.
const INCIDENTAL = new Set(["uuid", "niceName", "colorId", "showInProjectWindow", "keyframesOrderCache"]);

/**
 * By id, each with its children and inputs.
 * @param {string} text @returns {Map<string, SavedNode>}
 */
export function savedNodes(text) {
  const { nodes, connections = [], nodeMeta = [] } = JSON.parse(text);
  const byId = new Map();
  for (const node of nodes) {
    node.inputs = [];
    byId.set(node.nodeId, node);
  }
  for (const { nodeId, children } of nodeMeta) {
    if (byId.has(nodeId)) byId.get(nodeId).children = children;
  }
  for (const { from, to } of connections) {
    const dot = to.indexOf(".");
    byId.get(to.slice(0, dot))?.inputs.push([to.slice(dot + 1), from, byId.get(from.slice(0, from.indexOf(".")))]);
  }
  return byId;
}

/** @param {Snapshot} snapshot @param {string} path @param {Record<string, any>} saved */
function addSavedAttribute(snapshot, path, saved) {
  for (const field in saved) {
    const content = saved[field];
    if (field === "value") {
      snapshot.values[path] = content;
    } else if (field === "list") {
      if (content.length > 0) snapshot.lists[path] = content.length;
      for (let index = 0; index < content.length; index++)
        addSavedAttribute(snapshot, `${path}.${index}`, content[index]);
    } else if (field === "compound") {
      for (const name in content) addSavedAttribute(snapshot, `${path}.${name}`, content[name]);
    } else if (field !== "varType") {
      snapshot.extras[`${path}.${field}`] = content;
    }
  }
}

/** @param {Snapshot} snapshot @param {string} leaf @param {SavedNode} curve */
function addSavedCurve(snapshot, leaf, { nodeId, nodeType, attributes = {}, inputs = [] }) {
  const { values, keys } = snapshot;
  for (const [attr, source, key] of inputs) {
    if (key?.nodeType !== "keyframe") {
      if (attr.startsWith("keyframes.")) throw new TypeError(`${source} is missing`);
      snapshot.inputs[`${leaf}@${attr}`] = source;
      continue;
    }
    const frame = key.attributes?.timeOffset?.value ?? 0;
    const data = key.attributes?.data?.value ?? {};
    if (!data.pathValue) data.numValue ??= 0;
    for (const [keyAttr, keySource] of key.inputs ?? []) snapshot.inputs[`${leaf}@${frame}.${keyAttr}`] = keySource;
    // A layer that shows more than once has further keys here.
    if (nodeType !== "visibilityCurve" || attributes.keyframes.list.length > 2) keys[`${leaf}@${frame}`] = data;
    else if (data.numValue > 0) values.inFrame = frame;
    else values.outFrame = frame - 1;
  }
  for (const name in attributes) {
    if (name !== "keyframes" && !INCIDENTAL.has(name)) addSavedAttribute(snapshot, `${leaf}@${name}`, attributes[name]);
  }
  snapshot.curves[leaf] = true;
  snapshot.nodes[leaf] = nodeId;
}

/**
 * A layer, or under a prefix one of its parts.
 * @param {Snapshot} snapshot @param {string} prefix @param {SavedNode} node @param {Set<string>} parts
 */
function addSavedNode(snapshot, prefix, { nodeType, attributes = {}, inputs = [], expressions }, parts) {
  for (const path in expressions) snapshot.expressions[prefix + path] = expressions[path];
  for (const name in attributes) {
    const isLeftOut = prefix ? INCIDENTAL.has(name) : nodeType === "compNode" && COMP_MIRRORS.has(name);
    if (!isLeftOut) addSavedAttribute(snapshot, prefix + name, attributes[name]);
  }
  for (const [attr, source, feeder] of inputs) {
    const path = prefix + attr;
    if (feeder && CURVE_TYPES.has(feeder.nodeType)) {
      addSavedCurve(snapshot, path, feeder);
    } else if (feeder && source.endsWith(".id") && parts.delete(feeder.nodeId)) {
      snapshot.parts[path] = feeder.nodeType;
      snapshot.nodes[path] = feeder.nodeId;
      addSavedNode(snapshot, `${path}.`, feeder, parts);
    } else if (!(path in snapshot.parts) && feeder?.nodeType !== "timeMarkerFolder") {
      // A part may be listed twice, if both its layer and that layer's parent were asked for.
      snapshot.inputs[path] = source;
    }
  }
}

/** @param {Map<string, SavedNode>} nodes @param {string} id */
export function savedSnapshot(nodes, id) {
  const layer = nodes.get(id);
  if (!layer?.attributes) throw new TypeError(`${id} is missing`);
  // Parts sit in a hidden folder, where their own parts have theirs.
  const parts = new Set();
  const holders = [layer];
  for (const { nodeType, children = [] } of holders) {
    for (const child of children) {
      const node = nodes.get(child);
      if (nodeType === "hiddenFolder") parts.add(child);
      if (node?.children && (nodeType === "hiddenFolder" || node.nodeType === "hiddenFolder")) holders.push(node);
    }
  }
  const snapshot = blankSnapshot();
  addSavedNode(snapshot, "", layer, parts);
  const folder = layer.children?.find((child) => child.startsWith("timeMarkerFolder#"));
  const markers = (nodes.get(folder ?? "")?.children ?? []).map((marker) => nodes.get(marker)?.attributes ?? {});
  snapshot.markers = markerFacts(
    markers.map(({ absTime, label }) => ({ frame: absTime?.value ?? 0, name: label?.value ?? "" })),
  );
  dropEvaluated(snapshot);
  return snapshot;
}

/**
 * Whether a snapshot that was just taken has all that Cavalry's plain getters tell of.
 * @param {string} id @param {Snapshot} snapshot
 */
export function agreesWithGetters(id, { values, inputs, curves, expressions }) {
  /** @param {string} path */
  const hasInput = (path) => path in curves || (path in inputs && expressionOn(id, path) === (expressions[path] ?? ""));
  return (
    values.niceName === api.getNiceName(id) &&
    api.getInConnectedAttributes(id).every(hasInput) &&
    api.getAnimatedAttributes(id).every((leaf) => leaf in curves)
  );
}
