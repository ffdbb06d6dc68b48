// Connecting and disconnecting.

import { colourOrPathOn, PAINTS, pathOn } from "../aliases.js";
import { isUnder, partsOf, plugsOf, vectorAbove } from "../attributes.js";
import { notApplied, Refusal } from "../failures.js";
import { FEW_INPUTS, feedsOf, isStockInput, plugText, sameSource, slotOf } from "../inputs.js";
import { remembered } from "../maps.js";
import { PART_SLOTS, slotAbove } from "../parts.js";
import { unknownName } from "../suggestions.js";
import { dropStockKeys } from "./keys.js";
import { claimLength, makeRoomFor } from "./lists.js";
import { isPaint, touchSharedPart } from "./parts.js";
import { isThere, writable } from "./writing.js";

/** @import { Attribute } from "../attributes.js" */
/** @import { Plug } from "../inputs.js" */
/** @import { Operation } from "./operations.js" */
/** @import { Apply, Plan, PlannedLayer } from "./plan.js" */
/** @import { Transaction } from "./transaction.js" */

const HIDES_SOURCE = /^(masks|trackMattes|shapes)(\.|$)/;

/** @param {Plug} source @param {string} id @param {string} path @param {string} cause */
function notConnected(source, id, path, cause) {
  return `connection was not created: ${plugText(source)} -> ${id}.${path}. ${cause}`;
}

/** @param {Transaction} tx @param {Plug} source @param {string} id @param {string} path @param {string} [landing] */
function link(tx, source, id, path, landing = path) {
  const from = source.layer;
  // A shape that goes into masks, mattes or a duplicator is hidden.
  if (slotOf(landing)) remembered(tx.sourcesShown, from, () => api.isShape(from) && !api.get(from, "hidden"));
  tx.touch(from, id);
  tx.claims.expect(id, landing);
  if (tx.inputs.connect(source, id, path, landing)) return;
  const types = `${api.getLayerType(from)} and ${api.getAttrType(id, path)}`;
  throw notApplied(notConnected(source, id, path, `Cavalry ignores one whose ends do not fit; these are ${types}.`));
}

/** @param {Transaction} tx @param {Plug} source @param {string} id @param {string} path */
function isLinked(tx, source, id, path) {
  return isThere(id, path) && tx.inputs.isFedBy(source, id, tx.inputs.plugAt(id, path), true);
}

/**
 * [path, input] for each connection from a layer to an attribute, its channels or its slots.
 * @param {Transaction} tx @param {string} from @param {string} id @param {Attribute} attr @returns {[string, Plug][]}
 */
export function inputsFrom(tx, from, id, attr) {
  const part = slotAbove(attr.path);
  if (!attr.isList || part || api.getArrayCount(id, attr.path) <= FEW_INPUTS) {
    /** @param {string} layer */
    const isFrom = (layer) =>
      layer === from || PART_SLOTS.some((slot) => layer === api.getCurrentGenerator(from, slot));
    const inputs = tx.inputs.among(id, plugsOf(id, attr));
    return inputs.filter(([, { layer, attr: output }]) => (output === "id" ? layer === from : isFrom(layer)));
  }
  return feedsOf(from).flatMap(([source, { layer, attr: plug }]) => {
    const slot = layer === id && isUnder(plug, attr.path) && slotOf(plug)?.slot;
    return slot && tx.inputs.plugAt(id, slot) === plug ? [[slot, source]] : [];
  });
}

/** @param {Transaction} tx @param {Plug} source @param {string} id @param {Attribute} list */
export function appendTo(tx, source, id, list) {
  const { path, isDynamic } = list;
  if (isDynamic) throw new Refusal("INVALID_VALUE", notConnected(source, id, path, `Name a slot, such as ${path}.0.`));
  const holdingSlot = () => inputsFrom(tx, source.layer, id, list).find(([, input]) => sameSource(input, source))?.[0];
  const length = api.getArrayCount(id, path);
  const earlier = length > 0 ? holdingSlot() : undefined;
  const slot = earlier ?? `${path}.${length}`;
  if (!earlier) {
    link(tx, source, id, path, slot);
    claimLength(tx, id, path, length + 1);
  }
  // A later operation may close a gap before the slot.
  const holds = () => isLinked(tx, source, id, slot) || holdingSlot();
  tx.claims.add(id, path, source.layer, { problem: () => !holds() && `${source.layer} is not in ${id}.${path}.` });
  return earlier ? null : { replaced: null, addedSlots: 1 };
}

/**
 * For an input that an operation removes or replaces, with what was asked of it.
 * @param {Transaction} tx @param {string} id @param {string} path @param {Plug} input
 */
function releaseInput(tx, id, path, input) {
  const list = slotOf(path)?.list;
  tx.touch(input.layer, id);
  tx.claims.expect(id, path);
  tx.claims.drop(id, tx.inputs.plugAt(id, path));
  if (list) tx.claims.drop(id, list, input.layer);
}

/**
 * A forced connection deletes keys, and one on a vector would fight one on its channel.
 * @param {Transaction} tx @param {Plug} source @param {string} id @param {Attribute} attr
 */
function refuseRivals(tx, source, id, attr) {
  const { path, channels } = attr;
  /** @param {string} code @param {string} cause */
  const refuse = (code, cause) => {
    throw new Refusal(code, notConnected(source, id, path, cause));
  };
  if (api.isAnimatedAttribute(id, path)) refuse("ATTRIBUTE_KEYED", "It would delete the keys there. Unkey it first.");
  const rivals = channels ? partsOf(id, attr) : [vectorAbove(path)].filter((vector) => vector !== null);
  const [rival, input] = tx.inputs.among(id, rivals)[0] ?? [];
  if (!rival) return;
  const leader = `${path}.${input.attr.at(-1)}`;
  const advice = sameSource(input, { layer: id, attr: leader })
    ? `The two are linked: connect to ${leader} alone, or disconnect ${rival} first.`
    : "Disconnect it first.";
  refuse("ATTRIBUTE_DRIVEN", `${rival} is already connected to ${plugText(input)}. ${advice}`);
}

/** @param {Transaction} tx @param {Plug} source @param {string} id @param {Attribute} attr @param {boolean} replace */
export function plugInto(tx, source, id, attr, replace = true) {
  const { path } = attr;
  const earlier = tx.inputs.of(id, path);
  const isNew = !sameSource(earlier, source);
  if (isNew) {
    if (earlier && !replace && !isStockInput(earlier, path)) {
      const message = `${id}.${path} is already connected to ${plugText(earlier)}. Pass replace: true.`;
      throw new Refusal("ATTRIBUTE_DRIVEN", message);
    }
    dropStockKeys(tx, id, [path]);
    refuseRivals(tx, source, id, attr);
    if (earlier) releaseInput(tx, id, path, earlier);
    for (const plug of plugsOf(id, attr)) tx.claims.drop(id, plug);
    if (PART_SLOTS.includes(path)) tx.claims.dropInside(id, path);
    link(tx, source, id, path);
  }
  const problem = () => !isLinked(tx, source, id, path) && `${plugText(source)} does not feed ${id}.${path}.`;
  tx.claims.add(id, tx.inputs.plugAt(id, path), "input", { problem });
  return isNew ? { replaced: earlier && plugText(earlier) } : null;
}

/**
 * The replaced bridge answered a mistyped attribute with these words.
 * @template T
 * @param {() => T} check
 */
function connecting(check) {
  try {
    return check();
  } catch (error) {
    if (!(error instanceof Refusal) || error.answer.error.code !== "ATTRIBUTE_NOT_FOUND") throw error;
    const { code, message, details } = error.answer.error;
    throw new Refusal(code, `connection was not created; ${message}`, details);
  }
}

/**
 * `fill` and `stroke` take a shader into their list, and anything else as their colour. A stroke that is
 * a layer of its own goes into `stroke` itself.
 * @param {string} id @param {string} path @param {string} sourceType
 */
function targetPath(id, path, sourceType) {
  const paint = isPaint(id, path) && PAINTS.get(path);
  if (!paint) return pathOn(id, path);
  if (/(Material|^strokeDuplicator)$/.test(sourceType)) return paint.slot;
  return /shader(Array)?$/i.test(sourceType) ? `${paint.slot}.colorShaders` : paint.colour;
}

/**
 * For a shape that is to be connected where that hides it.
 * @param {Plan} plan @param {PlannedLayer} shape
 */
export function planHiding(plan, shape) {
  if (shape.id && api.isShape(shape.id) && !api.get(shape.id, "hidden")) plan.overwrites(shape);
}

/** @param {Operation<"from" | "to" | "toAttr">} op @param {Plan} plan @returns {Apply} */
export function planConnect(op, plan) {
  const from = plan.layer(op.from, "source node");
  const to = plan.layer(op.to, "target node");
  const { fromAttr = "id" } = op;
  const isMain = fromAttr === "id" || fromAttr === "out";
  const sourceType = isMain ? from.type : "";
  connecting(() => {
    if (!isMain && from.id) plan.attribute(from, colourOrPathOn(from.id, fromAttr));
    const path = to.id ? targetPath(to.id, op.toAttr, sourceType) : op.toAttr;
    const attr = plan.attribute(to, path);
    if (attr) writable(to.id, attr);
    if (attr?.isList) plan.addSlots(to, attr.path, 1);
    plan.overwrites(to, ...(attr?.isList ? [] : [path]));
    if (HIDES_SOURCE.test(path)) planHiding(plan, from);
  });
  return (tx) =>
    connecting(() => {
      // "out" names the main output even on a layer that has no such attribute.
      const source = {
        layer: from.id,
        attr: fromAttr === "out" && !api.hasAttribute(from.id, "out") ? "id" : colourOrPathOn(from.id, fromAttr),
      };
      if (!isMain) tx.attribute(from.id, source.attr);
      const path = targetPath(to.id, op.toAttr, sourceType);
      const addedSlots = makeRoomFor(tx, to.id, path);
      const attr = writable(to.id, tx.attribute(to.id, path));
      if (path === "trackMattes" && to.type === "group")
        tx.note(`${to.id} is a group, and ignores mattes. Precompose it.`);
      const made = attr.isList ? appendTo(tx, source, to.id, attr) : plugInto(tx, source, to.id, attr, op.replace);
      const connection = `${from.id}.${fromAttr} -> ${to.id}.${op.toAttr}`;
      return made ? { connection, addedSlots, ...made } : { note: "already connected", connection };
    });
}

/** @param {Transaction} tx @param {Plug} input @param {string} id @param {string} path */
export function unlink(tx, input, id, path) {
  const list = slotOf(path)?.list;
  releaseInput(tx, id, path, input);
  tx.claims.drop(id, `${path}@expressions`);
  if (list) tx.touchFed(id, list);
  const done = tx.inputs.disconnect(input, id, path);
  if (!done) throw notApplied(`${id}.${path} is still connected.`);
  if (list && done.newLength !== null) {
    // Cavalry has closed the gap.
    tx.claims.expect(id, list);
    tx.claims.dropInside(id, list);
    claimLength(tx, id, list, done.newLength);
  } else {
    const problem = () => isThere(id, path) && tx.inputs.of(id, path) !== null && `${id}.${path} is connected again.`;
    tx.claims.add(id, tx.inputs.plugAt(id, path), "input", { problem });
  }
}

/**
 * All that `targetPath` may have chosen.
 * @param {string} id @param {string} path
 */
function fedPaths(id, path) {
  const paint = isPaint(id, path) && PAINTS.get(path);
  if (!paint) return [pathOn(id, path)];
  return [paint.slot, ...[paint.colour, `${paint.slot}.colorShaders`].filter((one) => api.hasAttribute(id, one))];
}

/** @param {Operation<"to" | "toAttr">} op @param {Plan} plan @returns {Apply} */
export function planDisconnect(op, plan) {
  const to = plan.layer(op.to, "target node");
  const from = op.from === undefined ? null : plan.layer(op.from, "source node");
  for (const path of to.id ? fedPaths(to.id, op.toAttr) : []) {
    const planned = plan.attribute(to, path);
    const slots = from?.id && planned?.isList && inputsFrom(plan.tx, from.id, to.id, planned).map(([slot]) => slot);
    plan.overwrites(to, ...(slots || [path]));
  }
  return (tx) => {
    const { id } = to;
    const attrs = fedPaths(id, op.toAttr).map((path) => tx.attribute(id, path));
    const inputs = attrs.flatMap((attr) =>
      from ? inputsFrom(tx, from.id, id, attr) : tx.inputs.among(id, plugsOf(id, attr)),
    );
    if (inputs.length === 0) {
      const connected = api.getInConnectedAttributes(id);
      const problem = `${id} has no input${from ? ` from ${from.id}` : ""} on`;
      throw unknownName(
        "NOT_CONNECTED",
        problem,
        op.toAttr,
        connected.filter((path) => path !== op.toAttr),
      );
    }
    for (const { path } of attrs) touchSharedPart(tx, id, path);
    tx.forgetCurves(id);
    for (const [path, input] of inputs.reverse()) unlink(tx, input, id, path);
  };
}
