// The scene as an edit found it, as far as the edit can reach: a snapshot of each layer that it
// involves, and the order of the layers in and around those.

import { pathsInside } from "../attributes.js";
import { typeOf } from "../layers.js";
import { remembered } from "../maps.js";
import { partType } from "../parts.js";
import { queriedSnapshot } from "../snapshots/queried.js";
import { agreesWithGetters, savedNodes, savedSnapshot } from "../snapshots/serialised.js";
import { changesBetween, nameSourcesByLayer } from "../snapshots/snapshot.js";
import { holderOf } from "../snapshots/stacking.js";
import { sure } from "../sure.js";

/** @import { Inputs } from "../inputs.js" */
/** @import { TypeFacts } from "../snapshots/queried.js" */
/** @import { Snapshot } from "../snapshots/snapshot.js" */
/** @import { Stacks } from "../snapshots/stacking.js" */

// Reading a serialised layer takes many times longer than editing it. Beyond this many, the text
// is read only if the edit fails.
export const LAYERS_READ_AT_ONCE = 8;

/** @param {string} text @param {string[]} ids @returns {[string, Snapshot][]} */
function snapshotsIn(text, ids) {
  const nodes = savedNodes(text);
  return ids.map((id) => [id, savedSnapshot(nodes, id)]);
}

/**
 * @typedef {object} StoredBaseline Its layers, as plain JSON.
 * @property {[id: string, isSerialised: boolean][]} layers
 * @property {[id: string, snapshot: Snapshot][]} snapshots
 * @property {[text: string, ids: string[]][]} unread
 * @property {[id: string, paths: string[]][]} queried
 */

/** @param {StoredBaseline} stored */
export function snapshotsStored({ snapshots, unread }) {
  return new Map([...snapshots, ...unread.flatMap(([text, ids]) => snapshotsIn(text, ids))]);
}

export class Baseline {
  /** @param {Inputs} inputs */
  constructor(inputs) {
    this.inputs = inputs;
    /** @type {TypeFacts} */
    this.facts = new Map();
    // Each layer, and whether it is serialised. Its later snapshots are taken in the same way.
    /** @type {Map<string, boolean>} */
    this.layers = new Map();
    /** @type {Map<string, Snapshot>} */
    this.snapshots = new Map();
    /** @type {[text: string, ids: string[]][]} */
    this.unread = [];
    /** @type {Stacks} */
    this.stacks = new Map();
    // The group or comp that each layer was in when it was added.
    /** @type {Map<string, string>} */
    this.holders = new Map();
    // Layers that are not to be serialised, with the paths of expressions that the edit sets on them.
    /** @type {Map<string, string[]>} */
    this.queried = new Map();
    // A fill or stroke that is off keeps its settings, which show only once it is turned on.
    /** @type {Map<string, {id: string, slot: string, snapshot: Snapshot} | null>} */
    this.paints = new Map();
    // An empty comp may then gain any number of children.
    this.makesLayers = false;
    this.readAtOnce = 0;
    this.trustsSerialise = true;
    // Whether an earlier text has shown that serialise is as reported.
    this.isSerialiseProven = false;
  }

  /**
   * For layers that nothing has changed yet.
   * @param {string[]} ids
   */
  add(ids) {
    this.addStacks(ids);
    /** @param {string} id */
    const isBarred = (id) => this.queried.has(id) || (this.makesLayers && typeOf(id) === "compNode");
    const childless = ids.filter((id) => !isBarred(id) && sure(this.stacks.get(id)).length === 0);
    const atOnce = childless.slice(0, LAYERS_READ_AT_ONCE - this.readAtOnce).length;
    this.readAtOnce += atOnce;
    this.addSerialised(childless.slice(0, atOnce), false);
    for (const id of childless.slice(atOnce)) this.addSerialised([id], true);
    this.addQueried(ids);
  }

  /**
   * Takes each snapshot in the way given, so that it can be compared with one that was taken so.
   * @param {[id: string, isSerialised: boolean][]} layers @param {boolean} mayWait
   */
  addAlike(layers, mayWait) {
    const needed = layers.filter(([id]) => !this.layers.has(id));
    const serialised = new Set(needed.filter(([, isSerialised]) => isSerialised).map(([id]) => id));
    // A text of one layer can also serve the record of who changed what, which reads it only if it must.
    for (const id of mayWait ? serialised : []) {
      this.addStack(id);
      if (sure(this.stacks.get(id)).length === 0 && serialised.delete(id)) this.addSerialised([id], true);
    }
    this.addSerialised([...serialised], mayWait);
    this.addQueried(needed.map(([id]) => id));
  }

  /** @returns {StoredBaseline} */
  stored() {
    const { layers, snapshots, unread, queried } = this;
    return { layers: [...layers], snapshots: [...snapshots], unread, queried: [...queried] };
  }

  /** @param {string[]} ids */
  addQueried(ids) {
    for (const id of ids.filter((other) => !this.layers.has(other))) {
      this.snapshots.set(id, this.query(id));
      this.layers.set(id, false);
    }
  }

  /** @param {string} id */
  query(id) {
    return queriedSnapshot(this, id, { expressed: this.queried.get(id) });
  }

  /** @param {string} id @param {string} slot */
  queryPaint(id, slot) {
    return queriedSnapshot(this, id, { only: [...pathsInside(id, slot), "locked"] });
  }

  /**
   * For a fill or stroke that has just been switched.
   * @param {string} id @param {string} slot @param {boolean} wasOff
   */
  addPaint(id, slot, wasOff) {
    const isNews = wasOff && partType(id, slot);
    remembered(this.paints, `${id}.${slot}`, () => (isNews ? { id, slot, snapshot: this.queryPaint(id, slot) } : null));
  }

  /** @param {string[]} ids */
  addStacks(ids) {
    const unplaced = new Set(ids);
    for (const id of unplaced) {
      const holder = holderOf(id);
      const siblings = this.addStack(holder);
      this.holders.set(id, holder);
      if (unplaced.size <= LAYERS_READ_AT_ONCE) continue;
      for (const sibling of siblings) if (unplaced.delete(sibling)) this.holders.set(sibling, holder);
    }
    for (const id of ids) this.addStack(id);
  }

  /**
   * Gives the children, unless it had them already.
   * @param {string} holder
   */
  addStack(holder) {
    if (!holder || this.stacks.has(holder)) return [];
    const children = api.getChildren(holder);
    this.stacks.set(holder, children);
    return children;
  }

  /**
   * Adds none if the text is not what it should be.
   * @param {string[]} ids @param {boolean} mayWait
   */
  addSerialised(ids, mayWait) {
    if (ids.length === 0 || !this.trustsSerialise) return;
    try {
      const text = api.serialise(ids, false);
      // An input from the comp's time shows that inputs from outside are listed.
      if (mayWait && (this.isSerialiseProven || text.includes('.time"'))) this.unread.push([text, ids]);
      else for (const [id, snapshot] of this.checked(text, ids)) this.snapshots.set(id, snapshot);
      for (const id of ids) this.layers.set(id, true);
      this.isSerialiseProven ||= text.includes('.time"');
    } catch {
      this.trustsSerialise = false;
    }
  }

  /** @param {string} text @param {string[]} ids */
  checked(text, ids) {
    const snapshots = snapshotsIn(text, ids);
    const odd = snapshots.find(([id, snapshot]) => !agreesWithGetters(id, snapshot));
    if (odd) throw new TypeError(`api.serialise leaves out some of ${odd[0]}`);
    return snapshots;
  }

  readAll() {
    for (const [text, ids] of this.unread) {
      for (const [id, snapshot] of snapshotsIn(text, ids)) this.snapshots.set(id, snapshot);
    }
    this.unread = [];
  }

  /**
   * How each of these layers differs from its snapshot. It throws if that cannot be told.
   * @param {string[]} ids
   */
  compare(ids) {
    this.inputs.forgetAll();
    const serialised = ids.filter((id) => this.layers.get(id));
    const present = new Map(serialised.length > 0 ? this.checked(api.serialise(serialised, false), serialised) : []);
    for (const id of ids) if (!present.has(id)) present.set(id, this.query(id));
    const earlier = new Map(ids.map((id) => [id, sure(this.snapshots.get(id))]));
    nameSourcesByLayer(earlier);
    nameSourcesByLayer(present);
    return [...earlier].map(([id, before]) => {
      const after = sure(present.get(id));
      return { id, before, after, changes: changesBetween(id, before, after) };
    });
  }
}
