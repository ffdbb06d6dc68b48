// A revision reaches layers that it does not name. It finds them once while the edit is planned, so that they are
// guarded and have snapshots, and again in its turn if earlier operations have changed the scene.

import { Refusal } from "../failures.js";
import { remembered } from "../maps.js";

/** @import { Operation } from "../edit/operations.js" */
/** @import { Plan, PlannedLayer } from "../edit/plan.js" */
/** @import { Transaction } from "../edit/transaction.js" */

export class Revision {
  /** @param {Transaction} tx @param {(id: string) => boolean} isLocked */
  constructor(tx, isLocked) {
    this.tx = tx;
    this.isLocked = isLocked;
    /** @type {{id: string, paths: string[], apply: () => void}[]} */
    this.steps = [];
    /** @type {{id: string, refusal: Refusal}[]} */
    this.faults = [];
    /** @type {Map<string, boolean>} */
    this.locks = new Map();
  }

  /**
   * For a layer that would change. The reply names it if it is locked.
   * @param {string} id
   */
  skips(id) {
    return remembered(this.locks, id, () => this.isLocked(id));
  }

  /** @param {string} id @param {string[]} paths What it overwrites. @param {() => void} apply */
  add(id, paths, apply) {
    if (paths.length > 0 && !this.skips(id)) this.steps.push({ id, paths, apply });
  }

  /** @param {string} id @param {Refusal} refusal */
  refuse(id, refusal) {
    if (!this.skips(id)) this.faults.push({ id, refusal });
  }

  run() {
    const { tx, steps, faults, locks } = this;
    if (faults.length > 0) throw faults[0].refusal;
    tx.involve(steps.map(({ id }) => id));
    for (const { apply } of steps) apply();
    tx.noteLocked([...locks.keys()].filter((id) => locks.get(id)));
  }
}

/**
 * The operation's `layer` or `comp`, if it has one.
 * @param {Operation} op @param {Plan} plan
 */
export function layerOrComp({ layer, comp }, plan) {
  if (layer !== undefined) return plan.layer(layer);
  return comp === undefined ? null : plan.layer(comp, "comp");
}

/** @param {Plan} plan */
export function refuseAfterPrecompose(plan) {
  if (plan.precompNames.size === 0) return;
  throw new Refusal("INVALID_VALUE", "An earlier operation precomposes, which happens last. Do this in the next call.");
}

/**
 * Gives what gives the revision in the operation's turn. `find` fills one in, and changes nothing.
 * @template T
 * @param {Plan} plan @param {PlannedLayer | null} target @param {(revision: Revision, isInTurn: boolean) => T} find
 * @returns {(isStale?: (found: T) => boolean) => {revision: Revision, found: T}}
 */
export function planRevision(plan, target, find) {
  /** @param {boolean} isInTurn */
  const take = (isInTurn) => {
    const revision = new Revision(
      plan.tx,
      (id) => (isInTurn || !plan.layers.get(id)?.isUnlocked) && api.get(id, "locked"),
    );
    return { revision, found: find(revision, isInTurn) };
  };
  if (target) plan.overwrites(target);
  const early = target?.id === "" ? null : take(false);
  /** @param {PlannedLayer | null | undefined} layer */
  const isAsFound = (layer) => !layer?.overwritten.size;
  const certain = early?.revision.faults.find(({ id }) => isAsFound(plan.layers.get(id)));
  if (certain && isAsFound(target) && plan.newParents.size === 0) throw certain.refusal;
  for (const { id, paths } of early?.revision.steps ?? []) {
    const layer = plan.existing(id);
    for (const path of paths) plan.overwrites(layer, path);
  }
  return (isStale) => (early && !plan.tx.hasBegun && !isStale?.(early.found) ? early : take(true));
}
