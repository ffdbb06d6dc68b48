// One edit's journal. Cavalry has no undo for scripts, so each change first records its inverse,
// which also checks that it worked. Values on a layer made by this edit need none.

import { attributeOf, LIST_ENTRY } from "../attributes.js";
import { keyIdsByFrame } from "../curves.js";
import { Failure, notApplied } from "../failures.js";
import { Inputs } from "../inputs.js";
import { typeOf } from "../layers.js";
import { remembered } from "../maps.js";
import { sure } from "../sure.js";
import { shorten, shown } from "../text.js";
import { attributeRestorer } from "./snapshot.js";
import { undeletable } from "./undeletable.js";

/** @import { Attribute } from "../attributes.js" */

/** @typedef {() => boolean} Undo Says whether it found the earlier state again. */
/** @typedef {{id: string, name: string, hasStockKeys: boolean}} MadeLayer */

const NOTES_KEPT = 20;

export class Transaction {
  constructor() {
    /** @type {{what: string, undo: Undo}[]} */
    this.journal = [];
    /** @type {Set<string>} */
    this.recorded = new Set();
    // What no inverse can bring back, once there is such a thing.
    /** @type {string | null} */
    this.unverifiable = null;
    /** @type {string[]} */
    this.notes = [];
    // The layers that operations made, and every layer in the scene once one has been made.
    /** @type {Map<string, MadeLayer>} */
    this.made = new Map();
    /** @type {Set<string> | null} */
    this.known = null;
    // What has been read from Cavalry, so that a long edit does not read it for each operation.
    this.inputs = new Inputs();
    /** @type {Map<string, Attribute>} */
    this.definitions = new Map();
    /** @type {Map<string, Map<string, Map<number, string>>>} */
    this.curves = new Map();
    /** @type {Map<string, Set<string>>} */
    this.shownComps = new Map();
    /** @type {Map<string, number>} */
    this.highestNumbers = new Map();
    this.readsKeyData = false;
    this.easingUnread = false;
  }

  /** @param {string} what @param {Undo} undo */
  record(what, undo) {
    this.journal.push({ what, undo });
  }

  /**
   * For what an edit may change thousands of times. `capture` gives the inverse.
   * @param {string} id @param {string} what @param {() => Undo} capture
   */
  recordOnce(id, what, capture) {
    if (this.made.has(id) || this.recorded.has(what)) return;
    this.recorded.add(what);
    this.record(what, capture());
  }

  /** @param {string} text */
  note(text) {
    if (this.notes.length < NOTES_KEPT) this.notes.push(shorten(text, 300));
    else this.notes[NOTES_KEPT] = "More notes were cut.";
  }

  /**
   * Layers of one type share their attributes, but for those in a generator, paint or list.
   * @param {string} id @param {string} path
   */
  attribute(id, path) {
    const isLayersOwn = path.startsWith("generator.") || LIST_ENTRY.test(path);
    if (isLayersOwn || (path.includes(".") && !api.hasAttribute(id, path))) return attributeOf(id, path);
    return remembered(this.definitions, `${typeOf(id)} ${path}`, () => attributeOf(id, path));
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

  /** @param {string} id @param {string} path */
  preserve(id, path) {
    if (!this.made.has(id)) this.record(`${id}.${path}`, attributeRestorer(this.inputs, id, [path]));
  }

  /** @param {string} id @param {string} path */
  preserveOnce(id, path) {
    this.recordOnce(id, `${id}.${path}`, () => attributeRestorer(this.inputs, id, [path]));
  }

  /**
   * Changes a property that is no attribute, such as a name.
   * @template T
   * @param {string} id @param {string} what @param {T} value @param {() => T} read @param {(value: T) => void} write
   */
  change(id, what, value, read, write) {
    const before = read();
    if (before === value) return;
    if (!this.made.has(id)) {
      this.record(`the ${what} of ${id}`, () => {
        if (read() !== before) write(before);
        return read() === before;
      });
    }
    write(value);
    if (read() !== value) throw notApplied(`The ${what} of ${id} is ${shown(read())}, not ${shown(value)}.`);
  }

  /** @param {string} id @param {string} path */
  losesKeyData(id, path) {
    if (!this.made.has(id)) this.unverifiable ??= `the keys of ${id}.${path}, whose details Cavalry does not report`;
  }

  /**
   * `create` gives the new layer's id. Whatever else it adds is removed with it on a rollback.
   * @param {string} type @param {() => string | undefined} create
   */
  make(type, create) {
    if (!this.known) {
      const before = new Set(api.getAllSceneLayers());
      this.known = new Set(before);
      this.record("the list of layers", () => {
        this.inputs.forgetTaken();
        return removeAllBut(before);
      });
    }
    // A new layer lands beside the selection, which may be inside a group.
    api.select([]);
    const id = create();
    if (!id || this.known.has(id) || !api.layerExists(id)) throw notApplied(`Cavalry made no ${type}.`);
    this.noteNewLayer(id);
    this.made.set(id, { id, name: "", hasStockKeys: false });
    return id;
  }

  /** @param {string} id */
  noteNewLayer(id) {
    const [type, number] = id.split("#");
    sure(this.known).add(id);
    this.highestNumbers.set(type, Math.max(Number(number), this.highestNumbers.get(type) ?? 0));
  }

  // Gives what could not be put back, or null. It stops there: removing a new group that still
  // holds an old layer would destroy that layer.
  rollBack() {
    this.inputs.forgetTaken();
    for (const { what, undo } of this.journal.reverse()) {
      try {
        if (!undo()) return what;
      } catch (error) {
        return `${what} (${error instanceof Failure ? error.answer.error.message : error})`;
      }
    }
    return this.unverifiable;
  }
}

/** @param {Set<string>} kept */
function removeAllBut(kept) {
  for (const id of api.getAllSceneLayers().reverse()) {
    if (!kept.has(id) && api.layerExists(id) && !undeletable(id, api.getActiveComp())) api.deleteLayer(id);
  }
  const left = api.getAllSceneLayers();
  return left.length === kept.size && left.every((id) => kept.has(id));
}
