// The scene as an edit found it, as far as the edit can reach: a snapshot of each layer that it
// involves, and the order of the layers in and around those.

import { pathsInside } from "../attributes.js";
import { typeOf, withDescendants } from "../layers.js";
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
const OUT_FRAMES_SAMPLED = 16;

/** @param {string} text @param {string[]} ids @returns {[string, Snapshot][]} */
function snapshotsIn(text, ids) {
  const nodes = savedNodes(text);
  return ids.map((id) => [id, savedSnapshot(nodes, id)]);
}

/**
 * A snapshot may have been taken after its layer had followed the comp's end.
 * @param {Map<string, Snapshot>} snapshots @param {Map<string, number>} outFrames
 */
function takeOutFrames(snapshots, outFrames) {
  for (const [id, { values }] of snapshots) {
    if ("outFrame" in values) values.outFrame = outFrames.get(id) ?? values.outFrame;
  }
}

/**
 * @typedef {object} StoredBaseline Its layers, as plain JSON.
 * @property {[id: string, isSerialised: boolean][]} layers
 * @property {[id: string, snapshot: Snapshot][]} snapshots
 * @property {[text: string, ids: string[]][]} unread
 * @property {[id: string, paths: string[]][]} queried
 * @property {[id: string, frame: number][]} outFrames
 */

/** @param {StoredBaseline} stored */
export function snapshotsStored({ snapshots, unread, outFrames }) {
  const all = new Map([...snapshots, ...unread.flatMap(([text, ids]) => snapshotsIn(text, ids))]);
  takeOutFrames(all, new Map(outFrames));
  return all;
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
    // Layers that are not to be serialised, with the paths of expressions that the edit sets on them.
    /** @type {Map<string, string[]>} */
    this.queried = new Map();
    // Of the layers in a comp that is to be lengthened, as those at its end may follow it.
    /** @type {Map<string, number>} */
    this.outFrames = new Map();
    /** @type {{comp: string, id: string, end: number}[]} */
    this.outFrameSamples = [];
    // A fill or stroke that is off keeps its settings, which show only once it is turned on.
    /** @type {Map<string, {id: string, slot: string, snapshot: Snapshot} | null>} */
    this.paints = new Map();
    // What the edit may change, and no snapshot holds.
    /** @type {string[]} */
    this.doubts = [];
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
    const outFrames = [...this.outFrames].filter(([id]) => layers.has(id));
    return { layers: [...layers], snapshots: [...snapshots], unread, queried: [...queried], outFrames };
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

  /** @param {string} comp */
  addOutFrames(comp) {
    for (const id of withDescendants(comp).slice(1)) this.outFrames.set(id, api.getOutFrame(id) - 1);
  }

  /**
   * In place of that, for a comp that may be large: a few of its layers show whether any follow.
   * @param {string} comp
   */
  addOutFrameSample(comp) {
    const end = api.get(comp, "endFrame");
    this.addStack(comp);
    const first = sure(this.stacks.get(comp)).slice(0, OUT_FRAMES_SAMPLED);
    const id = first.find((layer) => api.getOutFrame(layer) - 1 === end);
    if (id) this.outFrameSamples.push({ comp, id, end });
  }

  // The layers that have followed their comp's end.
  followers() {
    for (const { comp, id, end } of this.outFrameSamples.splice(0)) {
      const frame = api.getOutFrame(id) - 1;
      for (const layer of frame === end ? [] : withDescendants(comp).slice(1)) {
        if (api.getOutFrame(layer) - 1 === frame) this.outFrames.set(layer, end);
      }
    }
    return [...this.outFrames].filter(([id, frame]) => api.getOutFrame(id) - 1 !== frame).map(([id]) => id);
  }

  /** @param {string[]} ids */
  addStacks(ids) {
    const unplaced = new Set(ids);
    for (const id of unplaced) {
      const siblings = this.addStack(holderOf(id));
      if (unplaced.size > LAYERS_READ_AT_ONCE) for (const sibling of siblings) unplaced.delete(sibling);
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
    takeOutFrames(earlier, this.outFrames);
    nameSourcesByLayer(earlier);
    nameSourcesByLayer(present);
    return [...earlier].map(([id, before]) => {
      const after = sure(present.get(id));
      return { id, before, after, changes: changesBetween(id, before, after) };
    });
  }
}
