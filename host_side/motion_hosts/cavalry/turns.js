// Which request is next: lanes take turns, and each lane keeps the order in which it was sent.

/** @import { Entry, Mailbox } from "./mailbox.js" */

const LANES_REMEMBERED = 1024;

export class Turns {
  /** @param {Mailbox} mailbox */
  constructor(mailbox) {
    this.mailbox = mailbox;
    /** @type {Map<string, number>} */
    this.lastServed = new Map();
    this.served = 0;
    /** @type {Set<string>} */
    this.listedBefore = new Set();
    /** @type {Set<string>} */
    this.undeletable = new Set();
  }

  /** @param {Set<string>} blockedLanes */
  next(blockedLanes) {
    for (;;) {
      const entries = this.mailbox.entries();
      if (entries.length === 0) return null;
      const listedBefore = this.listedBefore;
      this.listedBefore = new Set(entries.map((entry) => entry.name));
      const best = this.bestOf(entries, blockedLanes);
      // A listing can miss a file made while it ran and show a later one. The next one cannot.
      if (!best || listedBefore.has(best.name)) return best;
    }
  }

  /** @param {Entry[]} entries @param {Set<string>} blockedLanes */
  bestOf(entries, blockedLanes) {
    let best = null;
    for (const entry of entries) {
      if (this.undeletable.has(entry.name)) this.discard(entry);
      else if (!blockedLanes.has(entry.lane) && (!best || this.precedes(entry, best))) best = entry;
    }
    return best;
  }

  /** @param {Entry} entry @param {Entry} other */
  precedes(entry, other) {
    const wait = (this.lastServed.get(entry.lane) ?? 0) - (this.lastServed.get(other.lane) ?? 0);
    return wait === 0 ? entry.name < other.name : wait < 0;
  }

  /** @param {Entry} entry */
  take(entry) {
    this.lastServed.delete(entry.lane);
    this.lastServed.set(entry.lane, ++this.served);
    if (this.lastServed.size > LANES_REMEMBERED) {
      const [longestIdle] = this.lastServed.keys();
      this.lastServed.delete(longestIdle);
    }
    this.discard(entry);
  }

  /**
   * On Windows a file that another process has open cannot be deleted yet.
   * @param {Entry} entry
   */
  discard(entry) {
    if (api.deleteFilePath(entry.path) || !api.filePathExists(entry.path)) this.undeletable.delete(entry.name);
    else this.undeletable.add(entry.name);
  }
}
