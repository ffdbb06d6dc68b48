// What belongs to a layer or comp, and what it shares with others.

import { feedsOf, isStockInput } from "../inputs.js";
import { typeOf, withDescendants } from "../layers.js";
import { hasLifetime } from "../lifetime.js";
import { remembered } from "../maps.js";
import { layerOf, slotAbove } from "../parts.js";

/** @import { Transaction } from "../edit/transaction.js" */

/** @param {string} id */
export function isInComp(id) {
  return !/^(compNode|asset|renderQueueItem)#/.test(id);
}

/**
 * The other layers that feed one.
 * @param {Transaction} tx @param {string} id
 */
export function sourcesOf(tx, id) {
  const inputs = tx.inputs.among(id, api.getInConnectedAttributes(id));
  const wired = inputs.filter(([path, input]) => input.layer !== id && !isStockInput(input, path));
  return wired.map(([, { layer }]) => layerOf(layer, tx.partOwners)).filter(isInComp);
}

/**
 * Whether a path leads into a layer of its own, such as a shared material, that stands in for a part.
 * @param {Transaction} tx @param {string} id @param {string} path
 */
export function isBorrowed(tx, id, path) {
  const slot = slotAbove(path);
  return slot !== undefined && tx.inputs.of(id, slot) !== null;
}

/**
 * A layer with its descendants and with what serves only these, such as a filter, a driver or a hidden mask.
 * `shared` are the other layers that feed them.
 * @param {Transaction} tx @param {string} root
 */
export function reachOf(tx, root) {
  /** @type {Set<string>} */
  const members = new Set();
  withDescendants(root, members);
  /** @type {Map<string, Set<string>>} */
  const served = new Map();
  /** One source may feed thousands, so they are listed only if it can be that all are here. @param {string} source */
  const servesNoOther = (source) => {
    if ((served.get(source)?.size ?? 0) < (tx.fanOuts.get(source) ?? 0)) return false;
    const fed = new Set(feedsOf(source).map(([, { layer }]) => layerOf(layer, tx.partOwners)));
    fed.delete(source);
    tx.fanOuts.set(source, fed.size);
    return [...fed].every((id) => members.has(id));
  };
  for (const member of members) {
    for (const source of sourcesOf(tx, member).filter((id) => !members.has(id))) {
      remembered(served, source, () => new Set()).add(member);
      const showsByItself = api.isShape(source)
        ? !api.get(source, "hidden")
        : hasLifetime(source) && api.getChildren(source).length > 0;
      if (!showsByItself && typeOf(root) !== "compNode" && servesNoOther(source)) withDescendants(source, members);
    }
  }
  return { members, shared: [...served.keys()].filter((id) => !members.has(id)) };
}

/**
 * Each comp that these layers show, with its references among them, and whether any other shows it too.
 * @param {Iterable<string>} layers
 */
export function nestedIn(layers) {
  /** @type {Map<string, string[]>} */
  const shown = new Map();
  for (const id of layers) {
    const comp = typeOf(id) === "compositionReference" && api.getCompFromReference(id);
    if (comp) remembered(shown, comp, () => []).push(id);
  }
  return Array.from(shown, ([comp, references]) => {
    const feeds = feedsOf(comp, (attr) => attr === "id" || attr === "out");
    const all = new Set(feeds.map(([, { layer }]) => layer).filter((id) => typeOf(id) === "compositionReference"));
    return { comp, references, isShared: all.size > references.length };
  });
}
