// Making, copying and naming layers.

import { crashOnMaking } from "../crashes.js";
import { Refusal } from "../failures.js";
import { typeOf, withDescendants } from "../layers.js";
import { nearest, unknownName } from "../suggestions.js";
import { sure } from "../sure.js";
import { quoted } from "../text.js";
import { createPath, withPathDefaults } from "./drawing.js";
import { ownValues, setDressed } from "./dressing.js";
import { DISTRIBUTIONS, OTHER_PRIMITIVES, PRIMITIVE_KINDS, primitiveGenerator } from "./generators.js";
import { reparent } from "./hierarchy.js";
import { nestComp } from "./nesting.js";
import { settleAround } from "./ordering.js";
import { plannedLayer } from "./plan.js";
import { checkValues } from "./set.js";
import { plainWord } from "./values.js";

/** @import { Operation } from "./operations.js" */
/** @import { Apply, Creatable, Plan, PlannedLayer } from "./plan.js" */
/** @import { Transaction } from "./transaction.js" */

// Cavalry makes these, but leaves them out of its list.
const UNLISTED_TYPES = ["pointConstraint"];
// Nodes that serve a layer, a comp or a render, and are of no use alone.
const NO_LAYER =
  /^(render|animation(Curve|Path)|visibilityCurve|timeMarker|hiddenFolder)|(Distribution|GradientShader)$/;

/** @param {string} type */
export function refuseCameraGuide(type) {
  const crash = crashOnMaking(type);
  if (crash) throw new Refusal("UNSAFE_CALL", crash);
}

// `create` makes a useless bare node of a generator's type, so those go through `primitive`.
function listCreatableTypes() {
  const types = new Map();
  const all = api.getAllLayerTypes(true);
  for (const { name, type } of all) types.set(plainWord(name), { type });
  for (const { type } of all) types.set(plainWord(type), { type });
  for (const kind of PRIMITIVE_KINDS) {
    for (const name of [kind, primitiveGenerator(kind)]) types.set(plainWord(name), { type: "basicShape", kind });
  }
  for (const type of UNLISTED_TYPES) types.set(plainWord(type), { type });
  types.set("path", { type: "editableShape" });
  types.set("text", { type: "textShape" });
  return types.set("compositionreference", { type: "compositionReference" });
}

/** @type {Map<string, Creatable>} */
let knownTypes = new Map();

/**
 * Cavalry is asked again only for a word that is not known, as a plug-in may have come since.
 * @param {string} word
 */
export function creatableType(word) {
  if (!knownTypes.has(word)) knownTypes = listCreatableTypes();
  return knownTypes.get(word);
}

/**
 * Cavalry's list of types is not complete, so a name in the style of a type is tried, unless it is
 * nearly that of a listed one.
 * @param {string} type @returns {Creatable}
 */
function unlistedType(type) {
  const names = [...knownTypes.values()].map((known) => known.kind ?? known.type);
  const advice = "cavalry_api_search lists the layer types.";
  const refusal = unknownName("TYPE_NOT_FOUND", "Type does not exist", type, names, advice);
  const isTypo = nearest(type, names, 1, 0.8).length > 0;
  if (isTypo || !/^(\w+::)?[a-z]+[A-Z0-9]\w*$/.test(type) || NO_LAYER.test(type)) throw refusal;
  return { type, refusal };
}

/** @param {string} type @param {string | undefined} name @param {Refusal | undefined} refusal */
function createOfType(type, name, refusal) {
  try {
    const id = name === undefined ? api.create(type) : api.create(type, name);
    if (id || !refusal) return id;
  } catch (error) {
    if (!refusal) throw error;
  }
  throw refusal;
}

/** @param {Operation<"type">} op */
function typeToCreate(op) {
  const word = plainWord(op.type);
  /** @param {string} advice */
  const refuse = (advice) => {
    throw new Refusal("TYPE_NOT_FOUND", `${quoted(op.type)} cannot be created this way. ${advice}`);
  };
  if (["comp", "compnode", "composition"].includes(word)) refuse("Use the comp operation with a name.");
  if (word === "footageshape") refuse("Import its file instead.");
  if (DISTRIBUTIONS.includes(op.type) || OTHER_PRIMITIVES.includes(op.type)) {
    refuse("Give it to a layer with the generator operation.");
  }
  const found = creatableType(word) ?? unlistedType(op.type);
  refuseCameraGuide(found.type);
  if ((found.type === "compositionReference") !== (op.comp !== undefined)) {
    refuse(
      "A compositionReference, and no other type, takes `comp`: the comp that it shows. " +
        "To work in another comp, put a comp operation first.",
    );
  }
  return found;
}

/** @param {Transaction} tx @param {string} id @param {string | undefined} name */
function renameLayer(tx, id, name) {
  if (name !== undefined)
    tx.change(
      id,
      "niceName",
      name,
      () => api.getNiceName(id),
      (text) => api.rename(id, text),
    );
}

/** @param {Transaction} tx @param {string} id @param {Operation} op @param {PlannedLayer | null} parent */
export function finishNewLayer(tx, id, op, parent) {
  renameLayer(tx, id, op.name);
  sure(tx.made.get(id)).name = op.name ?? api.getNiceName(id);
  if (parent) reparent(tx, id, parent.id, true);
  setDressed(tx, id, op.values);
}

/** @param {Operation<"type">} op @param {Plan} plan @returns {Apply} */
export function planCreate(op, plan) {
  const { type, kind, refusal } = typeToCreate(op);
  const parent = plan.parent(op.parent, "parent");
  const comp = op.comp === undefined ? null : plan.layer(op.comp, "comp");
  const layer = plan.future(type, op.name);
  const contours = type === "editableShape" && Object(op.values?.d).contours;
  if (plainWord(op.type) === "path" && !contours) {
    throw new Refusal("INVALID_VALUE", 'A path needs SVG path data in its values, such as "d": "M0 0 L90 40".');
  }
  const values = contours ? withPathDefaults(contours, sure(op.values)) : op.values;
  const create = () => {
    if (contours) return createPath(contours, op.name ?? "Path");
    if (comp) return api.createCompReference(comp.id);
    if (kind) return api.primitive(kind, op.name ?? kind);
    return createOfType(type, op.name, refusal);
  };
  return (tx) => {
    if (comp) nestComp(tx, comp.id);
    // A new camera connects itself to its comp.
    if (type === "planarCamera") {
      tx.touch(api.getActiveComp());
      tx.claims.expect(api.getActiveComp(), "cameraTransform");
    }
    layer.id = tx.make(kind ?? type, create);
    tx.noteArrival(layer.id);
    sure(tx.made.get(layer.id)).hasStockKeys = type === "autoAnimate" && api.isAnimatedAttribute(layer.id, "progress");
    finishNewLayer(tx, layer.id, { ...op, values }, parent);
  };
}

/**
 * `duplicate` gives no id. The next numbers are tried first, so that many copies take linear time.
 * @param {Transaction} tx @param {string} id @param {string[]} family
 */
function copyOf(tx, id, family) {
  const type = typeOf(id);
  const parent = api.getParent(id);
  const next = (tx.highestNumbers.get(type) ?? 0) + 1;
  const guesses = family.filter((member) => typeOf(member) === type).map((_, index) => `${type}#${next + index}`);
  api.duplicate(id, true);
  const guessed = guesses.find(
    (guess) => tx.isUnknown(guess) && api.layerExists(guess) && api.getParent(guess) === parent,
  );
  return guessed ?? api.getChildren(parent || api.getParentComp(id)).find((sibling) => tx.isUnknown(sibling));
}

/** @param {Operation} op @param {Plan} plan @param {PlannedLayer} original @returns {Apply} */
export function planDuplicateLayer(op, plan, original) {
  const parent = plan.parent(op.parent, "parent", original);
  // The copy will have the original's attributes, and what its values change is its own.
  checkValues(plan, plannedLayer(original.id, original.type, original), ownValues(op.values));
  const layer = plan.future(original.type, op.name);
  return (tx) => {
    if (!api.getParentComp(original.id)) throw new Refusal("INVALID_VALUE", `${original.id} is not a layer in a comp.`);
    const family = withDescendants(original.id);
    for (const member of family) refuseCameraGuide(typeOf(member));
    settleAround(tx, original.id);
    tx.touch(original.id);
    layer.id = tx.make(`copy of ${original.id}`, () => copyOf(tx, original.id, family));
    for (const [index, member] of withDescendants(layer.id).entries()) {
      tx.noteNewLayer(member);
      tx.sharePending(family[index], member);
    }
    finishNewLayer(tx, layer.id, op, parent);
  };
}

/** @param {Operation<"layer" | "name">} op @param {Plan} plan @returns {Apply} */
export function planRename(op, plan) {
  const layer = plan.layer(op.layer);
  plan.giveName(plan.overwrites(layer, "niceName"), op.name);
  return (tx) => {
    renameLayer(tx, layer.id, op.name);
    if (tx.made.has(layer.id)) sure(tx.made.get(layer.id)).name = op.name;
  };
}
