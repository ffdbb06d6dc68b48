// Checks an edit before anything changes. Each operation has a planner, which refuses what it can
// already see to be wrong, and gives the function that applies the operation.

import { Refusal } from "../failures.js";
import { idsByName, layerNotFound, looksLikeId, nearestTo, onlyOne, typeOf } from "../layers.js";
import { remembered } from "../maps.js";
import { quoted } from "../text.js";
import { missingSlot, refuseFarSlot } from "./lists.js";
import { lacksPaint } from "./parts.js";

/** @import { Transaction } from "./transaction.js" */

/**
 * @typedef {object} PlannedLayer A layer as the operations so far will leave it.
 * @property {string} id Empty until the edit has made it.
 * @property {string} type
 * @property {string} [name] Only if the edit names it.
 * @property {boolean} [isNamedLater] Whether an operation uses a name that the edit gave it.
 * @property {Set<string>} changingParts
 * @property {Map<string, number>} newSlots How many each list will gain.
 * @property {Set<string>} overwritten See `overwrites`.
 * @property {number} [changedBy] The first operation that a lock would stop.
 * @property {boolean} [isUnlocked] By an operation so far.
 * @property {boolean} [isGivenById]
 * @property {PlannedLayer | string} [home] The comp of a layer that the edit makes.
 * @property {{original: PlannedLayer, twins: Map<PlannedLayer, PlannedLayer>}} [copied] For a comp that the edit
 *   copies: the copies of those of its layers that later operations name.
 */

/** @typedef {{type: string, kind?: string, refusal?: Refusal}} Creatable `refusal` is for a type that may not exist. */
/** @typedef {(tx: Transaction) => object | void} Apply */

/** @param {string} id @param {string} type @param {Partial<PlannedLayer>} like @returns {PlannedLayer} */
export function plannedLayer(id, type, like = {}) {
  return {
    id,
    type,
    changingParts: new Set(like.changingParts),
    newSlots: new Map(like.newSlots),
    overwritten: new Set(),
  };
}

export class Plan {
  /**
   * `firstComp` is the id of the comp in which the edit begins.
   * @param {Transaction} tx @param {string} firstComp @param {boolean} isOneOperation
   */
  constructor(tx, firstComp, isOneOperation) {
    this.tx = tx;
    this.firstComp = firstComp;
    this.isOneOperation = isOneOperation;
    this.isFirstCompGiven = false;
    /** @type {PlannedLayer | null} */
    this.lastComp = null;
    /** @type {Map<string, PlannedLayer>} */
    this.layers = new Map();
    /** @type {Map<string, Set<PlannedLayer>>} */
    this.givenNames = new Map();
    // Read from Cavalry when first needed.
    /** @type {Map<string, string[]> | null} */
    this.sceneNames = null;
    /** @type {Map<string, string[]> | null} */
    this.compNames = null;
    // Each layer to delete, with the index of its operation, and the ids of all that go with them.
    /** @type {Map<PlannedLayer, number>} */
    this.doomed = new Map();
    /** @type {Set<string>} */
    this.condemned = new Set();
    // Null for the top level.
    /** @type {Map<PlannedLayer, PlannedLayer | null>} */
    this.newParents = new Map();
    /** @type {Set<string>} */
    this.precompNames = new Set();
    // Whether a layer of the scene goes into one that the edit makes.
    this.adopts = false;
    this.needsCheckpoint = false;
  }

  /**
   * Maps over what stands for the operations, so that a failure can name its own.
   * @template S, T
   * @param {S[]} items @param {(item: S) => T} action
   */
  eachOperation(items, action) {
    const results = items.map((item, index) => {
      this.tx.claims.index = index;
      return action(item);
    });
    this.tx.claims.index = null;
    return results;
  }

  // Of all that the operations name, at once. A layer that is to go is left until it is changed.
  takeBaseline() {
    const { baseline } = this.tx;
    baseline.add([...this.layers.values()].filter((layer) => !this.doomed.has(layer)).map(({ id }) => id));
  }

  /**
   * Keeps a layer from being serialised, as it may gain any number of children, or as it is not known
   * where `serialise` puts an expression.
   * @param {PlannedLayer} layer @param {string[]} expressed
   */
  query(layer, ...expressed) {
    if (layer.id) remembered(this.tx.baseline.queried, layer.id, () => []).push(...expressed);
    return layer;
  }

  /**
   * The parent-to-be of `child`, of its copy, or else of a new layer. It may be serialised only if
   * it gains no more than one layer.
   * @param {string | undefined} text @param {string} role @param {PlannedLayer} [child]
   */
  parent(text, role, child) {
    if (!text) return null;
    const parent = this.layer(text, role);
    const gainsLittle = this.isOneOperation && !(child && api.getChildren(child.id).length > 0);
    return gainsLittle ? parent : this.query(parent);
  }

  /**
   * Every operation that changes a layer says so here, which refuses it on a locked one. `paths` are what it
   * would replace or delete: those of a snapshot, `parent`, STACKING_ORDER or WHOLE_LAYER. The edit is refused if
   * someone else has changed any of that unseen. A relative change, or one that only adds, gives no paths.
   * @param {PlannedLayer} layer @param {string[]} paths
   */
  overwrites(layer, ...paths) {
    if (!layer.isUnlocked) layer.changedBy ??= this.tx.claims.index ?? 0;
    for (const path of paths) layer.overwritten.add(path);
    return layer;
  }

  /** @param {string} id */
  existing(id) {
    return remembered(this.layers, id, () => plannedLayer(id, typeOf(id)));
  }

  /** @param {string} type @param {string | undefined} name */
  future(type, name) {
    const layer = plannedLayer("", type);
    layer.home = this.lastComp ?? this.firstComp;
    this.tx.baseline.makesLayers = true;
    if (name !== undefined) this.giveName(layer, name);
    return layer;
  }

  /** @param {PlannedLayer} layer @param {string} name */
  giveName(layer, name) {
    if (layer.name !== undefined) this.givenNames.get(layer.name)?.delete(layer);
    layer.name = name;
    remembered(this.givenNames, name, () => new Set()).add(layer);
  }

  /**
   * `role` opens a message, as in "target not found". Only a comp can have the role "comp".
   * @param {string} text @param {string} role
   */
  layer(text, role = "layer") {
    /** @param {string} type */
    const suits = (type) => role !== "comp" || type === "compNode";
    const isId = looksLikeId(text) && suits(typeOf(text)) && api.layerExists(text);
    const layer = isId
      ? this.existing(text)
      : this.inCopy(this.namedByEdit(text, suits) ?? this.namedInScene(text, role), this.lastComp);
    layer.isGivenById ||= isId;
    if (!this.doomed.has(layer)) return layer;
    throw new Refusal("LAYER_NOT_FOUND", `${role} not found: ops[${this.doomed.get(layer)}] deletes ${quoted(text)}.`);
  }

  /**
   * A copied comp's layers keep their names, so in that comp a name means the copy.
   * @param {PlannedLayer} named @param {PlannedLayer | null} comp @returns {PlannedLayer}
   */
  inCopy(named, comp) {
    if (!comp?.copied || named.type === "compNode") return named;
    const { original, twins } = comp.copied;
    const layer = this.inCopy(named, original);
    const home = layer.home ?? api.getParentComp(layer.id);
    if (home !== original && home !== original.id) return named;
    return remembered(twins, layer, () => ({ ...plannedLayer("", layer.type), home: comp }));
  }

  // The comp that the call has asked for, or else the one that it is a copy of.
  askedComp() {
    let comp = this.lastComp;
    while (comp?.copied) comp = comp.copied.original;
    return comp ?? (this.isFirstCompGiven ? this.existing(this.firstComp) : null);
  }

  /**
   * A layer that the edit made in another comp gives way to one of its name in the comp asked for.
   * @param {PlannedLayer[]} given @param {string} name
   */
  nearestGiven(given, name) {
    const comp = this.askedComp();
    if (!comp) return given;
    const near = given.filter(
      ({ home, type }) => !home || type === "compNode" || [this.lastComp, comp, comp.id].includes(home),
    );
    if (near.length > 0 || given.length === 0) return near;
    const inScene = comp.id ? (this.namesInScene("layer").get(name) ?? []) : [];
    return inScene.some((id) => this.layers.get(id)?.name === undefined && api.getParentComp(id) === comp.id)
      ? []
      : given;
  }

  /** @param {string} name @param {(type: string) => boolean} suits */
  namedByEdit(name, suits) {
    const given = [...(this.givenNames.get(name) ?? [])];
    const suited = given.filter((layer) => suits(layer.type) && !this.doomed.has(layer));
    const named = this.nearestGiven(suited, name);
    for (const layer of named) layer.isNamedLater = true;
    if (named.length <= 1) return named[0];
    throw new Refusal("AMBIGUOUS_NAME", `This edit names ${named.length} layers ${quoted(name)}. Name them apart.`);
  }

  /**
   * A layer that the edit has renamed no longer counts, and one that it deletes counts last.
   * @param {string} name @param {string} role
   */
  namedInScene(name, role) {
    const index = this.namesInScene(role);
    const named = (index.get(name) ?? []).filter((id) => this.layers.get(id)?.name === undefined);
    if (named.length === 0 && role === "comp" && this.precompNames.has(name)) {
      throw new Refusal(
        "LAYER_NOT_FOUND",
        `The comp ${quoted(name)} is made at the end of this edit. Use it in the next.`,
      );
    }
    if (named.length === 0) throw layerNotFound(name, role, index, [...this.givenNames.keys()]);
    const staying = named.filter((id) => {
      const planned = this.layers.get(id);
      return !planned || !this.doomed.has(planned);
    });
    return this.existing(onlyOne(nearestTo(staying.length > 0 ? staying : named, this.askedComp()?.id), name, role));
  }

  /** @param {string} role */
  namesInScene(role) {
    if (role === "comp") {
      this.compNames ??= idsByName(api.getComps());
      return this.compNames;
    }
    this.sceneNames ??= idsByName(api.getAllSceneLayers());
    return this.sceneNames;
  }

  /**
   * The attribute, or null if that depends on a layer, part or slot that is yet to be made.
   * @param {PlannedLayer} layer @param {string} path
   */
  attribute(layer, path) {
    const { id } = layer;
    const part = path.split(".")[0];
    if (!id || (part !== path && layer.changingParts.has(part)) || lacksPaint(id, path)) return null;
    const slot = missingSlot(this.tx, id, path);
    if (!slot) return this.tx.attribute(id, path);
    const list = slot.list.path;
    const length = api.getArrayCount(id, list) + (layer.newSlots.get(list) ?? 0);
    refuseFarSlot(slot, length);
    this.addSlots(layer, list, Math.max(slot.index + 1 - length, 0));
    return null;
  }

  /** @param {PlannedLayer} layer @param {string} list @param {number} count */
  addSlots(layer, list, count) {
    layer.newSlots.set(list, (layer.newSlots.get(list) ?? 0) + count);
  }
}
