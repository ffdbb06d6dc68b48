// What feeds an attribute. Cavalry may tell names apart that mean the same, so a connection is
// always given back to it in the words that it used.

import { holdsValue } from "./attributes.js";
import { CURVE_TYPES } from "./curves.js";
import { typeOf } from "./layers.js";
import { remembered } from "./maps.js";
import { PART_SLOTS, partAt, slotAbove } from "./parts.js";
import { sure } from "./sure.js";

/** @typedef {{layer: string, attr: string}} Plug One end of a connection. */

// Up to this many inputs, asking a layer for all of them is cheap.
export const FEW_INPUTS = 16;
// The attributes that a new layer or curve gets connected to its comp's.
const FROM_COMP = new Set(["time", "fps", "inFps", "resolution", "activeAnimationLayer"]);

/** @param {string} text */
export function plugOf(text) {
  const dot = text.indexOf(".");
  return { layer: text.slice(0, dot), attr: text.slice(dot + 1) };
}

/** @param {Plug} plug */
export function plugText({ layer, attr }) {
  return `${layer}.${attr}`;
}

/**
 * Whether what Cavalry names is this source. It may call a main output `id` or `out`, and may name a
 * part in place of its layer.
 * @param {Plug | null | undefined} named @param {Plug} source
 */
export function sameSource(named, { layer, attr }) {
  if (!named) return false;
  if (named.layer === layer) return named.attr === attr || [named.attr, attr].every((n) => n === "id" || n === "out");
  const slot = slotAbove(attr);
  return slot !== undefined && attr === `${slot}.${named.attr}` && named.layer === partAt(layer, slot);
}

/**
 * Whether Cavalry made this connection by itself, with a new layer. It is not the artist's wiring.
 * @param {Plug} source @param {string} path
 */
export function isStockInput(source, path) {
  const name = path.slice(path.lastIndexOf(".") + 1);
  if (typeOf(source.layer) !== "compNode") return path.startsWith("cameraTransform.");
  return FROM_COMP.has(name) && source.attr.toLowerCase().endsWith(name.replace(/^in/, "").toLowerCase());
}

/**
 * The innermost slot of a list that a path is or lies in, or null.
 * @param {string} path
 */
export function slotOf(path) {
  const [, slot, list, index] = /^((.+)\.(\d+))(?:\.|$)/.exec(path) ?? [];
  return slot ? { slot, list, index: Number(index) } : null;
}

/**
 * [source, target] for each connection that leaves a layer, or only those from some of its attributes.
 * @param {string} layer @param {(attr: string) => boolean} isWanted @returns {[Plug, Plug][]}
 */
export function feedsOf(layer, isWanted = () => true) {
  return api
    .getOutConnectedAttributes(layer)
    .filter(isWanted)
    .flatMap((attr) => api.getOutConnections(layer, attr).map((target) => [{ layer, attr }, plugOf(target)]));
}

/** @param {Plug} source @param {string} id @param {string} plug */
function isFeeding(source, id, plug) {
  const targets = api.getOutConnections(source.layer, source.attr);
  if (targets.includes(`${id}.${plug}`)) return true;
  const slot = slotAbove(plug);
  return slot !== undefined && targets.includes(partAt(id, slot) + plug.slice(slot.length));
}

/**
 * The input that Cavalry names for a plug, or null. It is undefined in a list's slot that names
 * none, as such a slot can still have one.
 * @param {string} id @param {string} plug
 */
function namedInput(id, plug) {
  const named = api.getInConnection(id, plug);
  if (!named) return /\.\d+(\.|$)/.test(plug) ? undefined : null;
  const source = plugOf(named);
  // Keys show up as an input from their curve.
  return CURVE_TYPES.has(typeOf(source.layer)) ? null : source;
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
    // The connected paths of each layer, the source of each `layer.plug`, and each kind of list's plug.
    /** @type {Map<string, Set<string>>} */
    this.taken = new Map();
    /** @type {Map<string, Plug>} */
    this.feeders = new Map();
    /** @type {Map<string, string>} */
    this.plugs = new Map();
  }

  /**
   * Where a path takes its input. A slot with fields takes it at the one that holds no value, as in
   * masks.0.id and colorShaders.0.shader.
   * @param {string} id @param {string} path
   */
  plugAt(id, path) {
    const list = /^(.+)\.\d+$/.exec(path)?.[1];
    if (!list) return path;
    const plug = remembered(this.plugs, `${typeOf(id)} ${list}`, () => {
      /** @type {{attrId: string, type: string}[]} */
      const fields = api.getAttributeDefinition(id, path)?.children ?? [];
      const field = fields.find(({ type }) => type === "nodeId") ?? fields.find(({ type }) => !holdsValue(type));
      return field ? `.${field.attrId.split(".").pop()}` : "";
    });
    return path + plug;
  }

  /**
   * What drives a path, or null.
   * @param {string} id @param {string} path
   */
  of(id, path) {
    const plug = this.plugAt(id, path);
    // A layer's own part is connected to it too, but is not listed.
    if (PART_SLOTS.includes(plug) && !this.takenOn(id).has(plug)) return null;
    const named = namedInput(id, plug);
    if (named !== undefined) return named;
    if (!this.takenOn(id).has(plug)) return null;
    const part = slotAbove(plug);
    const names = [`${id}.${plug}`, ...(part ? [partAt(id, part) + plug.slice(part.length)] : [])];
    if (!names.some((name) => this.feeders.has(name))) {
      const feeds = api.getAllSceneLayers().flatMap((layer) => feedsOf(layer));
      this.feeders = new Map(feeds.map(([source, target]) => [plugText(target), source]));
    }
    return names.map((name) => this.feeders.get(name)).find(Boolean) ?? null;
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
    if (!this.hasManyInputs(id)) this.taken.set(id, new Set(api.getInConnectedAttributes(id)));
    return sure(this.taken.get(id));
  }

  // For a change that may have freed slots anywhere.
  forgetTaken() {
    this.taken.clear();
  }

  // For a change that may have moved slots, too.
  forgetAll() {
    this.taken.clear();
    this.feeders.clear();
  }

  /**
   * Says whether it took. A list as `path` appends, and `landing` is then the new slot.
   * @param {Plug} source @param {string} id @param {string} path @param {string} landing
   */
  connect(source, id, path, landing = path) {
    const appends = landing !== path;
    // Without `force`, an incompatible connection opens a dialog that blocks the app.
    api.connect(source.layer, source.attr, id, appends ? path : this.plugAt(id, path), true);
    if (appends && !api.hasAttribute(id, landing)) return false;
    const plug = this.plugAt(id, landing);
    const wasFree = appends || this.taken.get(id)?.has(plug) === false;
    this.feeders.delete(`${id}.${plug}`);
    if (!this.isFedBy(source, id, plug, wasFree)) return false;
    this.taken.get(id)?.add(plug);
    this.feeders.set(`${id}.${plug}`, source);
    return true;
  }

  /**
   * `isOnlyOne` says that no other source can be there.
   * @param {Plug} source @param {string} id @param {string} plug @param {boolean} isOnlyOne
   */
  isFedBy(source, id, plug, isOnlyOne) {
    const named = namedInput(id, plug);
    if (named !== undefined) return sameSource(named, source);
    return (isOnlyOne && this.holds(source, id, plug)) || isFeeding(source, id, plug);
  }

  /**
   * Gives null unless it took. `newLength` is that of a list that has closed the gap. It avoids
   * disconnectInput, which can delete keys.
   * @param {Plug} source @param {string} id @param {string} path
   */
  disconnect(source, id, path) {
    const plug = this.plugAt(id, path);
    const slot = slotOf(plug);
    const length = slot ? api.getArrayCount(id, slot.list) : 0;
    api.disconnect(source.layer, source.attr, id, plug);
    // Cavalry may close the gap, which moves every later slot.
    const closesGap = slot && api.getArrayCount(id, slot.list) < length;
    if (closesGap) {
      if (slot.index < length - 1) this.forgetAll();
    } else {
      const named = namedInput(id, plug);
      if (named === undefined ? this.holds(source, id, plug) : sameSource(named, source)) return null;
    }
    this.taken.get(id)?.delete(plug);
    return { newLength: closesGap ? length - 1 : null };
  }

  /**
   * Reads back a slot that has either this source or none, from whichever end is cheap: one
   * layer may feed thousands of lists, or one list hold thousands.
   * @param {Plug} source @param {string} id @param {string} plug
   */
  holds(source, id, plug) {
    return this.hasManyInputs(id) ? isFeeding(source, id, plug) : this.takenOn(id).has(plug);
  }
}
