// The warnings about one script: one for each kind of mistake, with its lines, and only so many.

import { listed, shorten, takeWhileFits } from "../text.js";
import { lineInStack, stackHere } from "./lines.js";

/** @typedef {{text: string, stacks: Set<string>, times: number}} Finding */

const KINDS_KEPT = 10;
const TIMES_TRACED = 50;
const LINES_SHOWN = 5;
const LONGEST_WARNING = 600;

export class Findings {
  /** @param {string} code */
  constructor(code) {
    this.code = code;
    // Apart, so that no number of other warnings hides a call that did not run.
    /** @type {Map<string, Finding>} */
    this.refusals = new Map();
    /** @type {Map<string, Finding>} */
    this.mistakes = new Map();
    this.dropped = 0;
  }

  /** @param {string} kind @param {() => string} describe */
  add(kind, describe, kept = this.mistakes) {
    if (!kept.has(kind) && kept.size < KINDS_KEPT) kept.set(kind, { text: describe(), stacks: new Set(), times: 0 });
    const finding = kept.get(kind);
    if (!finding) this.dropped++;
    else if (finding.times++ < TIMES_TRACED) finding.stacks.add(stackHere());
  }

  /** @param {string} message */
  addRefusal(message) {
    this.add(message, () => `${message} The call did not run, and the script went on.`, this.refusals);
  }

  /**
   * For a mistake that a later call has put right, or a refusal that ended the script.
   * @param {string} kind
   */
  withdraw(kind) {
    this.mistakes.delete(kind);
    const refusal = this.refusals.get(kind);
    if (refusal && --refusal.times === 0) this.refusals.delete(kind);
  }

  /** @param {Finding} finding */
  describe({ text, stacks, times }) {
    const lines = [...new Set([...stacks].flatMap((stack) => lineInStack(stack, this.code) ?? []))];
    const place = lines.length > 0 ? `line ${listed(lines, LINES_SHOWN)}: ` : "";
    return `${place}${shorten(text, LONGEST_WARNING)}${times > 1 ? ` (${times} times)` : ""}`;
  }

  /** @param {number} room */
  warnings(room) {
    const all = [...this.refusals.values(), ...this.mistakes.values()];
    const shown = takeWhileFits(all, room, (finding) => this.describe(finding));
    const cut = all.slice(shown.length).reduce((count, { times }) => count + times, this.dropped);
    return cut > 0 ? [...shown, `[cut ${cut} more warnings]`] : shown;
  }
}
