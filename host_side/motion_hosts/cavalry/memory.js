// The answers to recent writes, for a broker that finds a result file missing or damaged.

/** @import { Mailbox } from "./mailbox.js" */

const ANSWERS_KEPT = 256;
const UNCLAIMED_ANSWERS_KEPT = 8192;

export class Memory {
  /**
   * `isComplete` says that nothing has run in this launch that this memory did not see.
   * @param {Mailbox} mailbox @param {boolean} isComplete
   */
  constructor(mailbox, isComplete) {
    this.mailbox = mailbox;
    /** @type {Map<string, string>} */
    this.answers = new Map();
    // "~" sorts after every attempt.
    this.newestForgotten = isComplete ? "" : "~";
  }

  /** @param {string} attempt @param {string} text */
  keep(attempt, text) {
    this.answers.set(attempt, text);
    for (let tries = 0; tries < 2 && this.answers.size > ANSWERS_KEPT; tries++) {
      const [[oldest, answer]] = this.answers;
      this.answers.delete(oldest);
      // A broker removes the start mark once it has stored the answer.
      const unclaimed = api.filePathExists(this.mailbox.mark(oldest, "started"));
      if (unclaimed && this.answers.size < UNCLAIMED_ANSWERS_KEPT) this.answers.set(oldest, answer);
      else if (oldest > this.newestForgotten) this.newestForgotten = oldest;
    }
  }

  /** @param {string} attempt */
  neverSaw(attempt) {
    return !this.answers.has(attempt) && attempt > this.newestForgotten;
  }
}
