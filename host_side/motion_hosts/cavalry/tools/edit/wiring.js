// Connecting and disconnecting.

import { isUnder, LIST_ENTRY, partsOf, plugsOf, vectorAbove } from "../attributes.js";
import { notApplied, Refusal } from "../failures.js";
import { FEW_INPUTS, feedsOf, inputPath, plugText, sameSource } from "../inputs.js";
import { unknownName } from "../suggestions.js";
import { dropStockKeys } from "./keys.js";
import { makeRoomFor, preserveLength } from "./lists.js";
import { writable } from "./writing.js";

/** @import { Attribute } from "../attributes.js" */
/** @import { Plug } from "../inputs.js" */
/** @import { Operation } from "./operations.js" */
/** @import { Apply, Plan } from "./plan.js" */
/** @import { Transaction } from "./transaction.js" */

/** @param {Plug} source @param {string} id @param {string} path @param {string} cause */
function notConnected(source, id, path, cause) {
  return `connection was not created: ${plugText(source)} -> ${id}.${path}. ${cause}`;
}

/** @param {Transaction} tx @param {Plug} source @param {string} id @param {string} path @param {string} [landing] */
function link(tx, source, id, path, landing) {
  if (tx.inputs.connect(source, id, path, landing)) return;
  const types = `${api.getLayerType(source.layer)} and ${api.getAttrType(id, path)}`;
  throw notApplied(notConnected(source, id, path, `Cavalry ignores one whose ends do not fit; these are ${types}.`));
}

/**
 * [path, input] for each connection from a layer to an attribute, its channels or its slots.
 * @param {Transaction} tx @param {string} from @param {string} id @param {Attribute} attr @returns {[string, Plug][]}
 */
function inputsFrom(tx, from, id, attr) {
  if (!attr.isList || api.getArrayCount(id, attr.path) <= FEW_INPUTS) {
    return tx.inputs.among(id, plugsOf(id, attr)).filter(([, input]) => input.layer === from);
  }
  const feeds = feedsOf(from).filter(([, target]) => target.layer === id && isUnder(target.attr, attr.path));
  return feeds.map(([source, target]) => [target.attr, source]);
}

/** @param {Transaction} tx @param {Plug} source @param {string} id @param {Attribute} list */
function appendTo(tx, source, id, list) {
  const { path, isDynamic } = list;
  if (isDynamic) throw new Refusal("INVALID_VALUE", notConnected(source, id, path, `Name a slot, such as ${path}.0.`));
  if (inputsFrom(tx, source.layer, id, list).some(([, input]) => sameSource(input, source))) return null;
  link(tx, source, id, path, `${path}.${preserveLength(tx, id, list)}`);
  return { replaced: null, addedSlots: 1 };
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
  if (rival) refuse("ATTRIBUTE_DRIVEN", `${rival} is already connected to ${plugText(input)}. Disconnect it first.`);
}

/** @param {Transaction} tx @param {Plug} source @param {string} id @param {Attribute} attr @param {boolean} replace */
function plugInto(tx, source, id, attr, replace = true) {
  const { path } = attr;
  const earlier = tx.inputs.of(id, path);
  if (sameSource(earlier, source)) return null;
  if (earlier && !replace) {
    const message = `${id}.${path} is already connected to ${plugText(earlier)}. Pass replace: true.`;
    throw new Refusal("ATTRIBUTE_DRIVEN", message);
  }
  dropStockKeys(tx, id, [path]);
  refuseRivals(tx, source, id, attr);
  tx.preserve(id, inputPath(path));
  link(tx, source, id, path);
  return { replaced: earlier && plugText(earlier) };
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

/** @param {Operation<"from" | "to" | "toAttr">} op @param {Plan} plan @returns {Apply} */
export function planConnect(op, plan) {
  const from = plan.layer(op.from, "source node");
  const to = plan.layer(op.to, "target node");
  // "out" names the main output even on a layer that lists no such attribute.
  const fromAttr = op.fromAttr === undefined || op.fromAttr === "out" ? "id" : op.fromAttr;
  connecting(() => {
    if (fromAttr !== "id") plan.attribute(from, fromAttr);
    const attr = plan.attribute(to, op.toAttr);
    if (attr) writable(to.id, attr);
    if (attr?.isList) plan.addSlots(to, attr.path, 1);
  });
  return (tx) =>
    connecting(() => {
      const source = { layer: from.id, attr: fromAttr };
      if (fromAttr !== "id") tx.attribute(from.id, fromAttr);
      const addedSlots = makeRoomFor(tx, to.id, op.toAttr);
      const attr = writable(to.id, tx.attribute(to.id, op.toAttr));
      const made = attr.isList ? appendTo(tx, source, to.id, attr) : plugInto(tx, source, to.id, attr, op.replace);
      const connection = `${from.id}.${op.fromAttr ?? "id"} -> ${to.id}.${op.toAttr}`;
      return made ? { connection, addedSlots, ...made } : { note: "already connected", connection };
    });
}

/** @param {Operation<"to" | "toAttr">} op @param {Plan} plan @returns {Apply} */
export function planDisconnect(op, plan) {
  const to = plan.layer(op.to, "target node");
  const from = op.from === undefined ? null : plan.layer(op.from, "source node");
  plan.attribute(to, op.toAttr);
  return (tx) => {
    const { id } = to;
    const attr = tx.attribute(id, op.toAttr);
    const inputs = from ? inputsFrom(tx, from.id, id, attr) : tx.inputs.among(id, plugsOf(id, attr));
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
    // A whole list, in case Cavalry closes the gap.
    const list = attr.isList ? attr.path : LIST_ENTRY.exec(attr.path)?.[1];
    if (list) tx.preserveOnce(id, list);
    else tx.preserve(id, attr.path);
    tx.forgetCurves(id);
    for (const [path, input] of inputs.reverse()) {
      if (!tx.inputs.disconnect(input, id, path)) throw notApplied(`${id}.${path} is still connected.`);
    }
  };
}
