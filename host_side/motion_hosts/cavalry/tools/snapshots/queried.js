// Snapshots from Cavalry's getters: a call or more for each attribute, but none for a layer's children.

import { attributeOf, isUnder, partsOf } from "../attributes.js";
import { CURVE_TYPES, curveOf, keysOf } from "../curves.js";
import { expressionOn, plugText } from "../inputs.js";
import { typeOf } from "../layers.js";
import { LIFETIME } from "../lifetime.js";
import { remembered } from "../maps.js";
import { markerFacts, markersOf } from "../markers.js";
import { PART_SLOTS, partAt, partType } from "../parts.js";
import { blankSnapshot, COMP_MIRRORS, dropEvaluated } from "./snapshot.js";

/** @import { Inputs } from "../inputs.js" */
/** @import { Snapshot } from "./snapshot.js" */

/** @typedef {Map<string, any>} TypeFacts What holds for all nodes of a type, so that it is asked once. */

// Attributes that getAttributes leaves out, of a layer and of a curve.
const UNLISTED = ["locked", "notes", "colorId"];
const CURVE_SETTINGS = ["preInfinity", "postInfinity", "controlType", "usePercent", "percent", "offset"];

/** @param {TypeFacts} facts @param {string} id @param {string[]} names @returns {string[]} */
function namesOn(facts, id, names) {
  return remembered(facts, `${typeOf(id)} has ${names}`, () => names.filter((name) => api.hasAttribute(id, name)));
}

/** @param {Snapshot} snapshot @param {TypeFacts} facts @param {string} id @param {string} path */
function addQueriedAttribute(snapshot, facts, id, path) {
  const value = api.get(id, path) ?? null;
  if (value !== null) {
    // By one account, a position reads without its depth.
    if (path === "position" && !("z" in value) && api.hasAttribute(id, "position.z"))
      value.z = api.get(id, "position.z");
    snapshot.values[path] = value;
    return;
  }
  if (PART_SLOTS.includes(path)) return;
  const define = () => attributeOf(id, path);
  const attr = path.includes(".") ? define() : remembered(facts, `${typeOf(id)} ${path}`, define);
  const inside = partsOf(id, attr);
  if (attr.isList && inside.length > 0) snapshot.lists[path] = inside.length;
  if (attr.type.startsWith("editablePath")) snapshot.values[path] = api.getEditablePath(id, false);
  for (const part of inside) addQueriedAttribute(snapshot, facts, id, part);
}

/**
 * What a curve holds beside its keys: its loops, and inputs such as a rig control.
 * @param {Snapshot} snapshot @param {TypeFacts} facts @param {string} id @param {string} leaf
 */
function addCurveSettings(snapshot, facts, id, leaf) {
  const curve = curveOf(id, leaf);
  snapshot.nodes[leaf] = curve;
  if (!curve) return;
  for (const name of namesOn(facts, curve, CURVE_SETTINGS)) snapshot.values[`${leaf}@${name}`] = api.get(curve, name);
  for (const attr of api.getInConnectedAttributes(curve)) {
    if (!isUnder(attr, "keyframes")) snapshot.inputs[`${leaf}@${attr}`] = api.getInConnection(curve, attr);
  }
}

/**
 * Of the whole layer, or `only` some attributes. An expression is read where there is an input, and
 * at the paths in `expressed`.
 * @param {{inputs: Inputs, facts: TypeFacts}} known @param {string} id
 * @param {{only?: string[], expressed?: string[]}} options
 */
export function queriedSnapshot({ inputs, facts }, id, { only, expressed = [] }) {
  const snapshot = blankSnapshot();
  /** @param {string} path */
  const isWanted = (path) => only?.some((root) => isUnder(path, root)) ?? true;
  if (only) for (const path of only) addQueriedAttribute(snapshot, facts, id, path);
  else addQueriedLayer(snapshot, facts, id);
  for (const leaf of api.getAnimatedAttributes(id).filter(isWanted)) {
    snapshot.curves[leaf] = true;
    for (const { frame, value, data } of keysOf(id, leaf)) {
      snapshot.keys[`${leaf}@${frame}`] = data ?? { numValue: value, isPartial: true };
    }
    addCurveSettings(snapshot, facts, id, leaf);
  }
  for (const [path, input] of inputs.among(id, api.getInConnectedAttributes(id).filter(isWanted))) {
    snapshot.inputs[path] = plugText(input);
  }
  for (const path of [...Object.keys(snapshot.inputs).filter((plug) => !plug.includes("@")), ...expressed]) {
    const expression = api.hasAttribute(id, path) && expressionOn(id, path);
    if (expression) snapshot.expressions[path] = expression;
  }
  dropEvaluated(snapshot);
  return snapshot;
}

/** @param {Snapshot} snapshot @param {TypeFacts} facts @param {string} id */
function addQueriedLayer(snapshot, facts, id) {
  const listed = api.getAttributes(id);
  for (const path of [...listed, ...namesOn(facts, id, UNLISTED)]) {
    if (path !== "id" && !(typeOf(id) === "compNode" && COMP_MIRRORS.has(path)))
      addQueriedAttribute(snapshot, facts, id, path);
  }
  snapshot.values.niceName = api.getNiceName(id);
  // A curve has none, and reading what is not there may crash Cavalry.
  if (!CURVE_TYPES.has(typeOf(id))) snapshot.values.uuid = api.get(id, "uuid");
  if (typeOf(id) === "compNode") snapshot.markers = markerFacts(markersOf(id));
  if (api.getParentComp(id)) for (const [name, { read }] of LIFETIME) snapshot.values[name] = read(id);
  for (const slot of PART_SLOTS.filter((name) => listed.includes(name))) {
    const type = partType(id, slot);
    if (!type) continue;
    snapshot.parts[slot] = type;
    snapshot.nodes[slot] = partAt(id, slot);
  }
}

/**
 * Whether Cavalry withheld a key's easing or a curve's loops.
 * @param {Snapshot} snapshot
 */
export function isPartial({ keys, curves, nodes }) {
  return Object.values(keys).some((key) => key.isPartial) || Object.keys(curves).some((leaf) => !nodes[leaf]);
}
