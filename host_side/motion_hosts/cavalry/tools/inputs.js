// What feeds an attribute.

import { LIST_ENTRY } from "./attributes.js";
import { sure } from "./sure.js";

/** @typedef {{layer: string, attr: string}} Plug One end of a connection. */

// Up to this many inputs, asking a layer for all of them is cheap.
export const FEW_INPUTS = 16;

/**
 * A main output is reported as `id` by some and as `out` by others.
 * @param {string} text
 */
export function plugOf(text) {
  const dot = text.indexOf(".");
  const attr = text.slice(dot + 1);
  return { layer: text.slice(0, dot), attr: attr === "out" ? "id" : attr };
}

/** @param {Plug} plug */
export function plugText({ layer, attr }) {
  return `${layer}.${attr}`;
}

/** @param {Plug | null | undefined} a @param {Plug} b */
export function sameSource(a, b) {
  return a?.layer === b.layer && a.attr === b.attr;
}

/**
 * `masks.0` and `masks.0.id` are one input.
 * @param {string} path
 */
export function inputPath(path) {
  return path.replace(/(\.\d+)\.id$/, "$1");
}

/**
 * [source, target] for each connection that leaves a layer.
 * @param {string} layer @returns {[Plug, Plug][]}
 */
export function feedsOf(layer) {
  return api.getOutConnectedAttributes(layer).flatMap((attr) => {
    const source = plugOf(`${layer}.${attr}`);
    return api.getOutConnections(layer, source.attr).map((target) => [source, plugOf(inputPath(target))]);
  });
}

/** @param {Plug} source @param {string} id @param {string} slot */
function isFeeding(source, id, slot) {
  return api.getOutConnections(source.layer, source.attr).map(inputPath).includes(`${id}.${slot}`);
}

/**
 * The input that Cavalry names for an attribute, or null. It is undefined for a list's slot that
 * names none, as such a slot can still have one.
 * @param {string} id @param {string} path
 */
function namedInput(id, path) {
  const named = api.getInConnection(id, path);
  // Keys can show up as an input from their curve.
  if (named) return named.startsWith("animationCurve#") ? null : plugOf(named);
  return /\.\d+$/.test(inputPath(path)) ? undefined : null;
}

/** @param {string} id @param {string} path */
export function expressionOn(id, path) {
  return api.hasAttributeExpression(id, path) ? api.getAttributeExpression(id, path) : "";
}

// By one account, Cavalry does not name the source of a list's slot. A layer then tells only which
// of its slots are taken, and a source only all that it feeds. Both lists can be long, so a request
// keeps them, and makes its own changes through here.
export class Inputs {
  constructor() {
    // The connected paths of each layer, and the source of each `layer.slot`.
    /** @type {Map<string, Set<string>>} */
    this.taken = new Map();
    /** @type {Map<string, Plug>} */
    this.feeders = new Map();
  }

  /**
   * What drives a path, or null.
   * @param {string} id @param {string} path
   */
  of(id, path) {
    const named = namedInput(id, path);
    if (named !== undefined) return named;
    if (!this.takenOn(id).has(inputPath(path))) return null;
    const slot = `${id}.${inputPath(path)}`;
    if (!this.feeders.has(slot)) {
      const feeds = api.getAllSceneLayers().flatMap(feedsOf);
      this.feeders = new Map(feeds.map(([source, target]) => [plugText(target), source]));
    }
    return this.feeders.get(slot) ?? null;
  }

  /**
   * [path, input] for each of `paths` that is connected.
   * @param {string} id @param {string[]} paths @returns {[string, Plug][]}
   */
  among(id, paths) {
    return paths.flatMap((path) => {
      const input = this.of(id, path);
      return input ? [[path, input]] : [];
    });
  }

  /** @param {string} id */
  hasManyInputs(id) {
    return (this.taken.get(id)?.size ?? 0) > FEW_INPUTS;
  }

  /** @param {string} id */
  takenOn(id) {
    if (!this.hasManyInputs(id)) this.taken.set(id, new Set(api.getInConnectedAttributes(id).map(inputPath)));
    return sure(this.taken.get(id));
  }

  // For a change that may have freed slots anywhere.
  forgetTaken() {
    this.taken.clear();
  }

  /**
   * Says whether it took. A list as `path` appends, and `landing` is then the new slot.
   * @param {Plug} source @param {string} id @param {string} path @param {string} landing
   */
  connect(source, id, path, landing = path) {
    const slot = inputPath(landing);
    const wasFree = landing !== path || this.taken.get(id)?.has(slot) === false;
    this.feeders.delete(`${id}.${slot}`);
    // Without `force`, an incompatible connection opens a dialog that blocks the app.
    api.connect(source.layer, source.attr, id, path, true);
    if (!api.hasAttribute(id, landing)) return false;
    const named = namedInput(id, landing);
    const took =
      named === undefined
        ? (wasFree && this.holds(source, id, slot)) || isFeeding(source, id, slot)
        : sameSource(named, source);
    if (!took) return false;
    this.taken.get(id)?.add(slot);
    this.feeders.set(`${id}.${slot}`, source);
    return true;
  }

  /**
   * Says whether it took. It avoids disconnectInput, which can delete keys.
   * @param {Plug} source @param {string} id @param {string} path
   */
  disconnect(source, id, path) {
    const slot = inputPath(path);
    const list = LIST_ENTRY.exec(path)?.[1];
    const length = list ? api.getArrayCount(id, list) : 0;
    const wasNamed = Boolean(namedInput(id, path));
    api.disconnect(source.layer, source.attr, id, path);
    // Cavalry may close the gap, which moves every later slot.
    if (list && api.getArrayCount(id, list) < length) {
      this.forgetTaken();
      this.feeders.clear();
      return true;
    }
    if (wasNamed ? sameSource(namedInput(id, path), source) : this.holds(source, id, slot)) return false;
    this.taken.get(id)?.delete(slot);
    return true;
  }

  /**
   * Reads back a slot that has either this source or none, from whichever end is cheap: one
   * layer may feed thousands of lists, or one list hold thousands.
   * @param {Plug} source @param {string} id @param {string} slot
   */
  holds(source, id, slot) {
    return this.hasManyInputs(id) ? isFeeding(source, id, slot) : this.takenOn(id).has(slot);
  }
}
