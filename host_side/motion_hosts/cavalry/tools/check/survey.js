// What a comp's layers are, and how they hang together. None of it needs the playhead to move.

import { isUnder } from "../attributes.js";
import { feedsOf } from "../inputs.js";
import { frameRangeOf, typeOf } from "../layers.js";
import { remembered } from "../maps.js";
import { sure } from "../sure.js";
import { quoted, shorten } from "../text.js";

/** @typedef {[first: number, last: number]} Span Both are included. It is empty if the last comes first. */
/** @typedef {{kind: string, layer: string, frames: Span, problem: string}} Fault `problem` follows the layer's name. */

const CONTAINER_TYPE = /^component$|group$/i;

/** @param {Fault} fault */
export function asFinding({ kind, layer, frames, problem }) {
  const name = api.getNiceName(layer);
  return { kind, layer, name: shorten(name), frames, message: `${quoted(name)} ${problem}` };
}

export class Member {
  /** @param {string} id @param {Member | null} parent @param {Span} outer The life of what it is in. @param {Survey} survey */
  constructor(id, parent, outer, survey) {
    this.id = id;
    this.type = typeOf(id);
    this.parent = parent;
    const { isShape, isTimed } = survey.traitsOf(id);
    this.isShape = isShape;
    this.isTimed = isTimed;
    this.isDrawn = isShape && !CONTAINER_TYPE.test(this.type);
    this.holdsShapes = false;
    // Its place from the front.
    this.depth = 0;
    /** @type {Map<string, number[]>} */
    this.keys = new Map(api.getAnimatedAttributes(id).map((leaf) => [leaf, api.getKeyframeTimes(id, leaf)]));
    this.inputs = api.getInConnectedAttributes(id).filter((path) => !this.keys.has(path));
    this.changing = [...this.keys.keys(), ...this.inputs];
    this.feeds = feedsOf(id).filter(([, { layer }]) => layer !== id);
    /** @type {[path: string, source: Member][]} */
    this.sources = [];
    /** @type {Span} */
    this.ownLife = isTimed ? [api.getInFrame(id), api.getOutFrame(id) - 1] : outer;
    /** @type {Span} Its own, within those of its parents and its comp. */
    this.life = [Math.max(outer[0], this.ownLife[0]), Math.min(outer[1], this.ownLife[1])];
    survey.spent += 6 + this.keys.size + this.feeds.length;
  }

  /** Whether keys or an input bear on a path. @param {string} path */
  varies(path) {
    return this.changing.some((other) => isUnder(other, path) || isUnder(path, other));
  }

  /** Itself, then the layers that it is in. */
  lineage() {
    /** @type {Member[]} */
    const line = [this];
    for (const { parent } of line) if (parent) line.push(parent);
    return line;
  }

  /** Itself, and each layer that places or feeds it, however indirectly. */
  influences() {
    /** @type {Set<Member>} */
    const found = new Set([this]);
    for (const { parent, sources } of found) {
      if (parent) found.add(parent);
      for (const [, source] of sources) found.add(source);
    }
    return [...found];
  }
}

export class Survey {
  /** @param {string} comp */
  constructor(comp) {
    this.comp = comp;
    this.range = /** @type {Span} */ (frameRangeOf(comp));
    // Native calls, about.
    this.spent = 0;
    /** @type {Map<string, {isShape: boolean, isTimed: boolean}>} */
    this.traits = new Map();
    /** @type {Map<string, Member>} */
    this.byId = new Map();
    this.walk();
    // In the order of the Scene Window.
    this.members = [...this.byId.values()];
    for (const member of this.members) {
      for (const [, { layer, attr }] of member.feeds) this.byId.get(layer)?.sources.push([attr, member]);
    }
  }

  /** @param {string} id */
  traitsOf(id) {
    return remembered(this.traits, typeOf(id), () => {
      const isShape = api.isShape(id);
      return { isShape, isTimed: isShape || typeOf(id) === "null" };
    });
  }

  // A layer is drawn behind its children, so it gets its depth after them.
  walk() {
    /** @param {Member | null} parent @returns {[string, Member | null][]} */
    const inside = (parent) =>
      api
        .getChildren(parent?.id ?? this.comp)
        .reverse()
        .map((id) => [id, parent]);
    /** @type {(Member | [string, Member | null])[]} */
    const waiting = inside(null);
    for (let depth = 0; waiting.length > 0; ) {
      const next = sure(waiting.pop());
      if (next instanceof Member) {
        next.depth = depth++;
        if (next.parent) next.parent.holdsShapes ||= next.isDrawn || next.holdsShapes;
        continue;
      }
      const member = new Member(next[0], next[1], next[1]?.life ?? this.range, this);
      this.byId.set(member.id, member);
      waiting.push(member);
      for (const child of inside(member)) waiting.push(child);
    }
  }
}

/**
 * A comp and those nested in it, each once, with the references that show it.
 * @param {string} comp
 */
export function surveyNested(comp) {
  /** @type {Map<string, {survey: Survey, references: Member[]}>} */
  const found = new Map([[comp, { survey: new Survey(comp), references: [] }]]);
  for (const { survey } of found.values()) {
    for (const reference of survey.members.filter(({ type }) => type === "compositionReference")) {
      const nested = api.getCompFromReference(reference.id);
      if (nested)
        remembered(found, nested, () => ({ survey: new Survey(nested), references: [] })).references.push(reference);
    }
  }
  return [...found.values()];
}
