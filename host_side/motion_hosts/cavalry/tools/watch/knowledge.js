// What a watch has learnt about the scene, so that a check asks Cavalry once for each type and
// attribute, not on each call. Only what exists is kept: an absence is confirmed before it is reported.

import { attributeOf, LIST_ENTRY } from "../attributes.js";
import { typeOf } from "../layers.js";
import { partType, slotAbove } from "../parts.js";

/** @import { Attribute } from "../attributes.js" */

/**
 * @typedef {object} KnownLayer
 * @property {string} type
 * @property {Record<string, string>} parts The type of each part that has been asked for.
 * @property {boolean} [isNew] The script made it, and all that was done to it since is known.
 * @property {Map<string, Set<number>>} [keys] For each keyed leaf, frames that are known to have a key.
 * @property {boolean} [hasAllLeaves] Whether `keys` lacks no keyed leaf.
 */

/** @typedef {{slot: string | undefined, isEntry: boolean, byOwner: Map<string, Attribute>}} KnownPath */

// Whether a layer has keys can only be asked of that layer, which would double the cost of a bulk edit.
const LAYERS_ASKED_FOR_KEYS = 100;

export class Knowledge {
  constructor() {
    /** @type {Map<string, KnownLayer>} */
    this.layers = new Map();
    /** @type {Set<string>} Ids that Cavalry has listed for the script. */
    this.listed = new Set();
    this.askedForKeys = 0;
    /** @type {Map<string, KnownPath>} */
    this.paths = new Map();
    /** @type {Set<string>} The layers that the script made, which hold nobody else's work. */
    this.made = new Set();
    /** @type {Set<string>} The layers to which it connected something. */
    this.connected = new Set();
    /** @type {Set<string>} Fonts, generators and connections that were seen to work. */
    this.proven = new Set();
    this.hasMovedPlayhead = false;
    // Whether the selection may be inside a group, where new layers would land too.
    this.doubtsSelection = true;
  }

  // After a call that may have removed or changed any layer.
  forgetLayers() {
    this.layers.clear();
    this.listed.clear();
  }

  /** @param {string} id @param {Record<string, string>} parts */
  noteMade(id, parts) {
    const type = typeOf(id);
    this.made.add(id);
    this.layers.set(id, { type, parts, isNew: true, hasAllLeaves: type !== "autoAnimate" });
  }

  /**
   * Null if the layer or its attribute does not exist. Of a list's entry, only that is told.
   * @param {string} id @param {string} path @returns {Partial<Attribute> | null}
   */
  attribute(id, path) {
    let knownPath = this.paths.get(path);
    if (!knownPath) {
      knownPath = { slot: slotAbove(path), isEntry: LIST_ENTRY.test(path), byOwner: new Map() };
      this.paths.set(path, knownPath);
    }
    const { slot, isEntry, byOwner } = knownPath;
    let layer = this.layers.get(id);
    if (!layer || isEntry) {
      if ((isEntry || !this.listed.has(id)) && !api.hasAttribute(id, path)) return null;
      layer ??= { type: typeOf(id), parts: {} };
      this.layers.set(id, layer);
      if (isEntry) return {};
    }
    if (slot) layer.parts[slot] ??= partType(id, slot);
    const owner = slot ? layer.parts[slot] || id : layer.type;
    const attr = byOwner.get(owner);
    if (attr || !api.hasAttribute(id, path)) return attr ?? null;
    const found = attributeOf(id, path);
    byOwner.set(owner, found);
    return found;
  }

  /**
   * The keyed leaves of a layer, if any are known.
   * @param {string} id
   */
  keyedLeaves(id) {
    const layer = this.layers.get(id);
    if (layer && !layer.hasAllLeaves && this.askedForKeys++ < LAYERS_ASKED_FOR_KEYS) {
      for (const leaf of api.getAnimatedAttributes(id)) this.framesOf(id, leaf);
      layer.hasAllLeaves = true;
    }
    return layer?.keys;
  }

  /**
   * For a leaf that has keys. The set may lack some of them.
   * @param {string} id @param {string} leaf
   */
  framesOf(id, leaf) {
    const layer = this.layers.get(id);
    let frames = layer?.keys?.get(leaf);
    if (!frames) {
      frames = new Set();
      if (layer) layer.keys = (layer.keys ?? new Map()).set(leaf, frames);
    }
    return frames;
  }

  /** @param {string} id @param {string} leaf @param {number} frame */
  hasKey(id, leaf, frame) {
    if (this.layers.get(id)?.keys?.get(leaf)?.has(frame)) return true;
    const found = api.getKeyframeTimes(id, leaf);
    for (const other of found) this.framesOf(id, leaf).add(other);
    return found.includes(frame);
  }
}
