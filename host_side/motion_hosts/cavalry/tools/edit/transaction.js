// One edit's state: what it found, what it has been asked for, and what it has made. Before any
// call that changes the scene, `touch` must have been told of the layers involved.

import { attributeOf, isUnder, LIST_ENTRY, vectorAbove } from "../attributes.js";
import { keyIdsByFrame } from "../curves.js";
import { notApplied } from "../failures.js";
import { feedsOf, Inputs } from "../inputs.js";
import { typeOf } from "../layers.js";
import { remembered } from "../maps.js";
import { layerOf } from "../parts.js";
import { sure } from "../sure.js";
import { listed, quoted, shorten, shown } from "../text.js";
import { Baseline } from "./baseline.js";
import { Claims } from "./claims.js";

/** @import { Attribute } from "../attributes.js" */
/** @import { Parcel, Rebuilt } from "../undo/records.js" */

/** @typedef {{points: number[], index: number | null}} PendingBezier With the index of its operation. */
/** @typedef {{id: string, name: string, hasStockKeys: boolean, isHelper?: boolean}} MadeLayer */

const NOTES_KEPT = 20;
const LOCKED_NAMED = 6;
// An edit that moves no layer does not list more siblings than this a second time.
const LONG_STACK = 200;

export class Transaction {
  constructor() {
    this.compBefore = api.getActiveComp();
    this.selectionBefore = api.getSelection();
    this.inputs = new Inputs();
    this.baseline = new Baseline(this.inputs);
    // The same layers and stacks as the edit leaves them. `afterwards` fills in what is missing.
    this.later = new Baseline(this.inputs);
    this.claims = new Claims();
    this.hasBegun = false;
    // Whether a comparison has shown that the scene is no longer the same.
    this.hasChanges = false;
    // Deleted layers, which no rollback brings back; and those with all that were inside them.
    /** @type {string[]} */
    this.deleted = [];
    /** @type {Set<string>} */
    this.gone = new Set();
    // Nor does any bring a layer back from a precomp.
    /** @type {string[]} */
    this.precomposed = [];
    // For the undo record: the layers that were deleted or left their comp, and their text from just before.
    /** @type {Set<string>} */
    this.leaving = new Set();
    /** @type {Parcel[]} */
    this.parcels = [];
    this.unrecordable = "";
    // If this is an undo: the order of the edit's record, and the layers that it has made again.
    this.undoes = 0;
    /** @type {Rebuilt[]} */
    this.rebuilt = [];
    /** @type {string[]} */
    this.notes = [];
    // The layers that operations made, those with their children, and all that were there before.
    /** @type {Map<string, MadeLayer>} */
    this.made = new Map();
    /** @type {Set<string>} */
    this.fresh = new Set();
    /** @type {Set<string> | null} */
    this.sceneBefore = null;
    // Those that were given another parent.
    /** @type {Set<string>} */
    this.moved = new Set();
    // Whether each source of a list showed before it was connected.
    /** @type {Map<string, boolean>} */
    this.sourcesShown = new Map();
    // By layer and leaf: the curves that lost their last key, and the easings that wait for their next key.
    /** @type {Map<string, Set<string>>} */
    this.emptiedCurves = new Map();
    /** @type {Map<string, Map<string, Map<number, PendingBezier>>>} */
    this.beziers = new Map();
    // What else waits for the end, with the index of its operation: paths with new keys, helpers that were
    // disconnected, precomps, and each holder's changes of order.
    /** @type {Map<string, number | null>} */
    this.morphs = new Map();
    /** @type {Map<string, number>} */
    this.retired = new Map();
    /** @type {import("./precomposing.js").Precomp[]} */
    this.precomps = [];
    /** @type {Map<string, import("./ordering.js").Move[]>} */
    this.moves = new Map();
    // The layers that those moves name, and the operation that has since put each other layer on top.
    /** @type {Set<string>} */
    this.ordered = new Set();
    /** @type {Map<string, number>} */
    this.arrivals = new Map();
    // By colour and frame, how each key that stated no alpha was eased.
    /** @type {Map<string, Map<number, [import("./keys.js").KeyPlace, string | number[] | null]>>} */
    this.colourKeys = new Map();
    // What has been read from Cavalry, so that a long edit does not read it for each operation.
    /** @type {Map<string, Attribute>} */
    this.definitions = new Map();
    /** @type {Map<string, Map<string, Map<number, string>>>} */
    this.curves = new Map();
    /** @type {Map<string, Set<string>>} */
    this.shownComps = new Map();
    /** @type {Map<string, number>} */
    this.highestNumbers = new Map();
    /** @type {Map<string, string>} */
    this.partOwners = new Map();
    /** @type {Set<string>} */
    this.sharedHelpers = new Set();
    /** @type {Map<string, Map<number, string>>} */
    this.markers = new Map();
    // How many layers each source fed when that was last asked.
    /** @type {Map<string, number>} */
    this.fanOuts = new Map();
    // The timeOffset of a reference that starts one frame later; 0 until that is known.
    this.offsetSign = 0;
    this.easingUnread = false;

    /** @param {string} id */
    const isNeeded = (id) => !this.baseline.layers.has(id) && !this.fresh.has(id);
    /** @param {string[]} ids */
    this.touch = (...ids) => {
      for (const id of ids) {
        const layer = isNeeded(id) && layerOf(id, this.partOwners);
        if (layer && isNeeded(layer)) this.baseline.add([layer]);
      }
      this.hasBegun = true;
    };
    /** @param {string} id @param {string} path */
    this.touchFed = (id, path) => {
      const feeds = feedsOf(id, (attr) => isUnder(attr, path));
      for (const [, target] of feeds) this.touch(target.layer);
      this.touch(id);
      return feeds;
    };
  }

  /**
   * Takes the snapshots of many layers at once, where `touch` takes them one by one.
   * @param {string[]} ids
   */
  involve(ids) {
    this.baseline.add([...new Set(ids)].filter((id) => !this.baseline.layers.has(id) && !this.fresh.has(id)));
  }

  // Once the last change is made: each layer that stays or is new, as it is now.
  afterwards() {
    const { baseline, later, gone } = this;
    later.queried = baseline.queried;
    later.facts = baseline.facts;
    later.isSerialiseProven = [...baseline.layers.values()].includes(true);
    // These had no children, and have one at most.
    for (const [id, isSerialised] of baseline.layers) {
      const isAlone = isSerialised && baseline.stacks.get(id)?.length === 0;
      if (isAlone && !gone.has(id) && !later.layers.has(id)) later.addSerialised([id], true);
    }
    const layers = new Map(baseline.layers);
    for (const id of [...this.fresh, ...this.leaving]) if (!layers.has(id)) layers.set(id, true);
    later.addAlike(
      [...layers].filter(([id]) => !gone.has(id)),
      true,
    );
    return later;
  }

  // Likewise each stack in which a layer may have moved.
  stacksAfterwards() {
    const hasMoves = this.moved.size + this.fresh.size + this.gone.size > 0;
    return [...this.baseline.stacks].flatMap(([holder, before]) => {
      if (before.length === 0 || (!hasMoves && before.length > LONG_STACK)) return [];
      if (!this.gone.has(holder)) this.later.addStack(holder);
      return [{ holder, before, after: this.later.stacks.get(holder) ?? [] }];
    });
  }

  /** @param {string} id */
  wasThere(id) {
    return this.sceneBefore?.has(id) ?? true;
  }

  /** @param {string} text */
  note(text) {
    if (this.notes.length < NOTES_KEPT) this.notes.push(shorten(text, 300));
    else this.notes[NOTES_KEPT] = "More notes were cut.";
  }

  /**
   * For the layers that an operation on many has left alone.
   * @param {string[]} ids
   */
  noteLocked(ids) {
    const named = ids.map((id, index) => (index < LOCKED_NAMED ? `${id} (${quoted(api.getNiceName(id))})` : id));
    if (ids.length > 0) this.note(`Skipped, as locked: ${listed(named, LOCKED_NAMED)}.`);
  }

  /**
   * The easings and path keys of a layer that wait for the end of the edit do so on its copy too.
   * @param {string} id @param {string} copy
   */
  sharePending(id, copy) {
    const curves = this.beziers.get(id);
    if (curves) this.beziers.set(copy, new Map(Array.from(curves, ([leaf, pending]) => [leaf, new Map(pending)])));
    if (this.morphs.has(id)) this.morphs.set(copy, this.claims.index);
  }

  /**
   * Layers of one type share their attributes, but for those in a generator, paint or list.
   * @param {string} id @param {string} path
   */
  attribute(id, path) {
    const isLayersOwn = path.startsWith("generator.") || LIST_ENTRY.test(path);
    if (isLayersOwn || !this.has(id, path)) return attributeOf(id, path);
    return remembered(this.definitions, `${typeOf(id)} ${path}`, () => attributeOf(id, path));
  }

  /**
   * What one layer has at its top level, with its channels, all of its type have.
   * @param {string} id @param {string} path
   */
  has(id, path) {
    const isAtTop = !(vectorAbove(path) ?? path).includes(".");
    return (isAtTop && this.definitions.has(`${typeOf(id)} ${path}`)) || api.hasAttribute(id, path);
  }

  /**
   * Key ids by frame. Cavalry lists only whole curves, so key and unkey keep these up to date.
   * @param {string} id @param {string} leaf
   */
  curve(id, leaf) {
    return remembered(this.curvesOf(id), leaf, () => keyIdsByFrame(id, leaf));
  }

  /** @param {string} id */
  curvesOf(id) {
    return remembered(this.curves, id, () => new Map());
  }

  /**
   * For any other change that may add, move or drop a layer's keys.
   * @param {string} id
   */
  forgetCurves(id) {
    this.curves.delete(id);
  }

  // So that what is checked at the end is read from Cavalry itself.
  forgetReads() {
    this.curves.clear();
    this.inputs.forgetAll();
  }

  /**
   * Changes a property that is no attribute, such as a name.
   * @template T
   * @param {string} id @param {string} path @param {T} value @param {() => T} read @param {(value: T) => void} write
   */
  change(id, path, value, read, write) {
    const problem = () => {
      const found = read();
      return found !== value && `${id}.${path} is ${shown(found)}, not ${shown(value)}.`;
    };
    const again = () => {
      this.touch(id);
      write(value);
    };
    this.claims.expect(id, path);
    this.claims.add(id, path, "value", { problem, again });
    if (read() === value) return;
    again();
    const failure = problem();
    if (failure) throw notApplied(failure);
  }

  /**
   * `create` gives the new layer's id. Whatever else it adds is removed with it on a rollback.
   * @param {string} type @param {() => string | undefined} create
   */
  make(type, create) {
    this.sceneBefore ??= new Set(api.getAllSceneLayers());
    this.touch();
    // A new layer lands beside the selection, which may be inside a group.
    api.select([]);
    const id = create();
    if (!id || !this.isUnknown(id) || !api.layerExists(id)) throw notApplied(`Cavalry made no ${type}.`);
    this.noteNewLayer(id);
    this.made.set(id, { id, name: "", hasStockKeys: false });
    return id;
  }

  /**
   * For a layer that has just landed at the top of its group or comp.
   * @param {string} id
   */
  noteArrival(id) {
    if (this.moves.size > 0) this.arrivals.set(id, sure(this.claims.index));
  }

  /** @param {string} id */
  isUnknown(id) {
    return !sure(this.sceneBefore).has(id) && !this.fresh.has(id);
  }

  /** @param {string} id */
  noteNewLayer(id) {
    const [type, number] = id.split("#");
    this.fresh.add(id);
    this.highestNumbers.set(type, Math.max(Number(number), this.highestNumbers.get(type) ?? 0));
  }
}
