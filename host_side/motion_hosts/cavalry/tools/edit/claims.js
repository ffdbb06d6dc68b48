// What an edit has been asked for. Each claim is read back again at the end, since a later call's
// side effect may have undone it. Paths are those of a snapshot.

import { notApplied } from "../failures.js";
import { remembered } from "../maps.js";

/**
 * @typedef {object} Claim
 * @property {(reads: Map<string, any>) => string | false} problem Says what is wrong, if anything is. A layer's
 *   claims share what they have read.
 * @property {() => void} [again] Makes it hold again.
 */

export class Claims {
  constructor() {
    // The operation under way.
    /** @type {number | null} */
    this.index = null;
    // By layer, path and detail, with the index of the operation.
    /** @type {Map<string, Map<string, Map<string | number, [Claim, number | null]>>>} */
    this.claims = new Map();
    // The paths at and under which a change is no side effect.
    /** @type {Map<string, Set<string>>} */
    this.expected = new Map();
  }

  /** @param {string} id @param {string} path */
  expect(id, path) {
    remembered(this.expected, id, () => new Set()).add(path);
  }

  /** @param {string} id @param {string} path @returns {boolean} */
  isExpected(id, path) {
    const expected = this.expected.get(id);
    if (!expected) return false;
    const end = Math.max(path.lastIndexOf("."), path.lastIndexOf("@"));
    return expected.has(path) || (end > 0 && this.isExpected(id, path.slice(0, end)));
  }

  /**
   * It replaces an earlier claim to the same path and detail, such as a key's frame.
   * @param {string} id @param {string} path @param {string | number} detail @param {Claim} claim
   */
  add(id, path, detail, claim) {
    const paths = remembered(this.claims, id, () => new Map());
    remembered(paths, path, () => new Map()).set(detail, [claim, this.index]);
  }

  /**
   * For what a later operation overrules: one detail, or all.
   * @param {string} id @param {string} path @param {string | number} [detail]
   */
  drop(id, path, detail) {
    if (detail === undefined) this.claims.get(id)?.delete(path);
    else this.claims.get(id)?.get(path)?.delete(detail);
  }

  /** @param {string} id @param {string} root */
  dropInside(id, root) {
    const paths = this.claims.get(id);
    for (const path of paths?.keys() ?? [])
      if (path.startsWith(`${root}.`) || path.startsWith(`${root}@`)) paths?.delete(path);
  }

  /** @param {string} id */
  dropLayer(id) {
    this.claims.delete(id);
  }

  broken() {
    const found = [];
    for (const paths of this.claims.values()) {
      const reads = new Map();
      for (const details of paths.values()) {
        for (const [claim, index] of details.values()) {
          const problem = claim.problem(reads);
          if (problem) found.push({ claim, index, problem });
        }
      }
    }
    return found;
  }

  // Leaves `index` at the operation to blame.
  check() {
    let broken = this.broken();
    if (broken.length > 0) {
      for (const { claim } of broken) claim.again?.();
      broken = this.broken();
    }
    if (broken.length === 0) return;
    this.index = broken[0].index;
    throw notApplied(`It was applied, but did not last to the end of the edit: ${broken[0].problem}`);
  }
}
