// The agents that work in this Cavalry, and which replies have reached each of them.

import { Failure } from "../failures.js";
import { Shelf } from "./shelf.js";

/** @import { Context } from "../context.js" */

/** @typedef {Context & {witness?: Witness}} WitnessedContext */

/**
 * @typedef {object} Viewer
 * @property {string} scene
 * @property {number} since Whatever is recorded for it from before then does not count.
 * @property {number} lastAt
 * @property {string[]} awaited The attempts that showed it something, and may not have reached it yet.
 * @property {string[]} missed Those that never did.
 * @property {boolean} [wasDropped] It has been here before, and what it saw then is no longer known.
 * @property {boolean} [hasWatched]
 * @property {{at: number, path: string, kb: number}} [watch] The copy of the scene that get_changes starts from.
 */

/**
 * @typedef {object} Roll
 * @property {Record<string, Viewer>} viewers
 * @property {number} clock
 * @property {number} lastLookAt When any agent was last shown something,
 * @property {number} lastWatchAt and when any last had the scene copied.
 * @property {{scene: string, keys: string[], overflowed?: boolean}} dropped
 */

const VIEWERS_KEPT = 64;
const DROPPED_KEPT = 4096;
const ATTEMPTS_KEPT = 256;

/**
 * A broker that was killed leaves no mark, but nor does it collect the result.
 * @param {string} attempt @param {Context} context
 */
function wasMissed(attempt, { home, hostFolder, attempt: asker }) {
  const isForeign = attempt.split("-")[2] !== asker.split("-")[2];
  if (isForeign && api.filePathExists(`${home}/mailbox/results/${attempt}.json`)) return true;
  return api.filePathExists(`${hostFolder}/missed/${attempt}`);
}

// One request's way to the record.
export class Witness {
  /** @param {Context} context */
  constructor(context) {
    this.context = context;
    this.shelf = new Shelf(context);
    this.key = context.viewer ?? "anyone";
    this.name = context.agent ?? "an agent";
    this.attempt = context.attempt;
    this.roll = this.openRoll();
    this.viewer = this.roll.viewers[this.key] ?? this.admit();
    this.viewer.lastAt = this.tick();
    this.settleAwaited();
  }

  /** @returns {Roll} */
  openRoll() {
    const { shelf, key, context } = this;
    const known = /** @type {Roll} */ (shelf.edit("viewers"));
    const own = known.viewers?.[key];
    if (own && own.scene !== context.sceneId) this.dismiss(key, known);
    for (const _ in known.viewers) return known;
    shelf.clear();
    const roll = { viewers: {}, clock: 0, lastLookAt: 0, lastWatchAt: 0, dropped: { scene: "", keys: [] } };
    shelf.put("viewers", roll);
    return roll;
  }

  /** @returns {Viewer} */
  admit() {
    const { roll, key } = this;
    const scene = this.context.sceneId;
    if (roll.dropped.scene !== scene) roll.dropped = { scene, keys: [] };
    const { dropped, viewers } = roll;
    const wasDropped = dropped.overflowed || dropped.keys.includes(key);
    const keys = Object.keys(viewers);
    if (keys.length >= VIEWERS_KEPT) {
      const idlest = keys.reduce((a, b) => (viewers[b].lastAt < viewers[a].lastAt ? b : a));
      if (viewers[idlest].scene === scene && !dropped.keys.includes(idlest)) {
        if (dropped.keys.length < DROPPED_KEPT) dropped.keys.push(idlest);
        else dropped.overflowed = true;
      }
      this.dismiss(idlest);
    }
    viewers[key] = { scene, since: this.tick(), lastAt: 0, awaited: [], missed: [], wasDropped };
    return viewers[key];
  }

  /** Forgets what a viewer has seen. @param {string} key @param {Roll} roll */
  dismiss(key = this.key, roll = this.roll) {
    this.stopWatch(key, roll);
    this.shelf.remove(`list-${key}`);
    delete roll.viewers[key];
  }

  /** @param {string} key @param {Roll} roll */
  stopWatch(key, roll = this.roll) {
    const viewer = roll.viewers[key];
    if (!viewer?.watch) return;
    api.deleteFilePath(viewer.watch.path);
    viewer.watch = undefined;
    for (const kind of ["layers-of", "touched-by"]) this.shelf.remove(`${kind}-${key}`);
  }

  // A later moment at each call. It follows the time, so that it rises even past a lost roll.
  tick() {
    this.roll.clock = Math.max(this.roll.clock + 1, Date.now() * 1000);
    return this.roll.clock;
  }

  settleAwaited() {
    const { viewer, context } = this;
    if (viewer.awaited.length === 0) return;
    const unheard = context.unheard ?? "~";
    const ended = viewer.awaited.filter((attempt) => attempt < unheard);
    const missed = ended.filter((attempt) => wasMissed(attempt, context));
    viewer.awaited = viewer.awaited.filter((attempt) => attempt >= unheard);
    viewer.missed = [...viewer.missed, ...missed].slice(-ATTEMPTS_KEPT);
  }

  /** For what this reply shows. It gives the moment. */
  show() {
    const { awaited } = this.viewer;
    if (this.attempt && awaited.at(-1) !== this.attempt) awaited.push(this.attempt);
    this.roll.lastLookAt = this.tick();
    return this.roll.lastLookAt;
  }

  /** @param {string | undefined} attempt */
  hasHeard(attempt) {
    return !attempt || !(this.viewer.awaited.includes(attempt) || this.viewer.missed.includes(attempt));
  }
}

/** @param {WitnessedContext} context */
export function witnessOf(context) {
  context.witness ??= new Witness(context);
  return context.witness;
}

/**
 * Runs bookkeeping that the call can do without. If the record turns out to be unsound, it starts afresh.
 * @template T
 * @param {WitnessedContext} context @param {(witness: Witness) => T} action
 */
export function withWitness(context, action) {
  try {
    return action(witnessOf(context));
  } catch (error) {
    if (error instanceof Failure) throw error;
    console.warn(`motion-broker has dropped its record of what agents saw: ${error}`);
    (context.witness?.shelf ?? new Shelf(context)).clear();
    context.witness = undefined;
    return undefined;
  }
}
