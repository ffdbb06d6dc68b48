// Making, copying and naming layers.

import { Refusal } from "../failures.js";
import { typeOf, withDescendants } from "../layers.js";
import { unknownName } from "../suggestions.js";
import { sure } from "../sure.js";
import { quoted } from "../text.js";
import { DISTRIBUTIONS, OTHER_PRIMITIVES, PRIMITIVE_KINDS, primitiveGenerator } from "./generators.js";
import { reparent } from "./hierarchy.js";
import { nestComp } from "./nesting.js";
import { plannedLayer } from "./plan.js";
import { checkValues, setValues } from "./set.js";
import { plainWord } from "./values.js";

/** @import { Operation } from "./operations.js" */
/** @import { Apply, Plan, PlannedLayer } from "./plan.js" */
/** @import { Transaction } from "./transaction.js" */

/** @param {string} type */
function refuseCameraGuide(type) {
  if (type !== "cameraGuide") return;
  throw new Refusal("UNSAFE_CALL", "Making a cameraGuide by script crashes Cavalry. Ask the artist to.");
}

// `create` makes a useless bare node of a generator's type, so those go through `primitive`.
export function creatableTypes() {
  const types = new Map();
  const all = api.getAllLayerTypes(true);
  for (const { name, type } of all) types.set(plainWord(name), { type });
  for (const { type } of all) types.set(plainWord(type), { type });
  for (const kind of PRIMITIVE_KINDS) {
    for (const name of [kind, primitiveGenerator(kind)]) types.set(plainWord(name), { type: "basicShape", kind });
  }
  types.set("text", { type: "textShape" });
  return types.set("compositionreference", { type: "compositionReference" });
}

/** @param {Operation<"type">} op @param {Plan} plan */
function typeToCreate(op, plan) {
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
  plan.creatable ??= creatableTypes();
  const found = plan.creatable.get(word);
  if (!found) {
    const names = [...plan.creatable.values()].map(({ type, kind }) => kind ?? type);
    const advice = "cavalry_api_search lists the layer types.";
    throw unknownName("TYPE_NOT_FOUND", "Type does not exist", op.type, names, advice);
  }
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
      "name",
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
  setValues(tx, id, op.values);
}

/** @param {Operation<"type">} op @param {Plan} plan @returns {Apply} */
export function planCreate(op, plan) {
  const { type, kind } = typeToCreate(op, plan);
  const parent = op.parent ? plan.layer(op.parent, "parent") : null;
  const comp = op.comp === undefined ? null : plan.layer(op.comp, "comp");
  const layer = plan.future(type, op.name);
  const create = () => {
    if (comp) return api.createCompReference(comp.id);
    if (kind) return api.primitive(kind, op.name ?? kind);
    return op.name === undefined ? api.create(type) : api.create(type, op.name);
  };
  return (tx) => {
    if (comp) nestComp(tx, comp.id);
    layer.id = tx.make(kind ?? type, create);
    sure(tx.made.get(layer.id)).hasStockKeys = type === "autoAnimate" && api.isAnimatedAttribute(layer.id, "progress");
    finishNewLayer(tx, layer.id, op, parent);
  };
}

/**
 * `duplicate` gives no id. The next number is tried first, so that many copies take linear time.
 * @param {Transaction} tx @param {string} id
 */
function copyOf(tx, id) {
  const type = typeOf(id);
  const parent = api.getParent(id);
  const guess = `${type}#${(tx.highestNumbers.get(type) ?? 0) + 1}`;
  const isFree = !api.layerExists(guess);
  api.duplicate(id, true);
  if (isFree && api.layerExists(guess) && api.getParent(guess) === parent) return guess;
  return api.getChildren(parent || api.getParentComp(id)).find((sibling) => !sure(tx.known).has(sibling));
}

/** @param {Operation<"layer">} op @param {Plan} plan @returns {Apply} */
export function planDuplicate(op, plan) {
  const original = plan.layer(op.layer);
  const parent = op.parent ? plan.layer(op.parent, "parent") : null;
  // The copy will have the original's attributes, and what its values change is its own.
  checkValues(plan, plannedLayer(original.id, original.type, original), op.values);
  const layer = plan.future(original.type, op.name);
  return (tx) => {
    if (!api.getParentComp(original.id)) throw new Refusal("INVALID_VALUE", `${original.id} is not a layer in a comp.`);
    for (const member of withDescendants(original.id)) refuseCameraGuide(typeOf(member));
    layer.id = tx.make(`copy of ${original.id}`, () => copyOf(tx, original.id));
    for (const member of withDescendants(layer.id)) tx.noteNewLayer(member);
    finishNewLayer(tx, layer.id, op, parent);
  };
}

/** @param {Operation<"layer" | "name">} op @param {Plan} plan @returns {Apply} */
export function planRename(op, plan) {
  const layer = plan.layer(op.layer);
  plan.giveName(layer, op.name);
  return (tx) => {
    renameLayer(tx, layer.id, op.name);
    if (tx.made.has(layer.id)) sure(tx.made.get(layer.id)).name = op.name;
  };
}
