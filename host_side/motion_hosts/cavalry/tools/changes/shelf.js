// Where the record of who saw and changed what is kept: JSON under a name, in a folder of the
// host's. That is outside the mailbox, which may be deleted at any time.
// The resident script holds it in memory, up to a bound. A doorbell may lose its memory after any
// request, so it reads and writes the files each time. A damaged file counts as missing.

import { readJson } from "../../mailbox.js";
import { remembered } from "../maps.js";

/** @import { Context, Held } from "../context.js" */

const CHARACTERS_HELD = 16e6;
// Windows denies a file operation now and then.
const READ_TRIES = 10;

export class Shelf {
  /** @param {Context} context */
  constructor({ home, hostFolder, state, isResident }) {
    this.folder = `${home}/seen-${hostFolder.slice(hostFolder.lastIndexOf("/") + 1)}`;
    this.isLasting = isResident;
    /** @type {Held} */
    this.held = state.shelf ?? { items: new Map(), changed: new Set(), characters: 0 };
    if (state.shelf) return;
    state.shelf = this.held;
    state.beforeHandover = () => this.writeOut();
  }

  /** @param {string} name */
  pathOf(name) {
    return `${this.folder}/${name}.json`;
  }

  /** An object, empty at first. @param {string} name @returns {Record<string, any>} */
  read(name) {
    return remembered(this.held.items, name, () => {
      const path = this.pathOf(name);
      if (!api.filePathExists(path)) return {};
      this.weigh(api.getFileSize(path) * 1024);
      for (let tries = 0; tries < READ_TRIES; tries++) {
        const item = readJson(path);
        if (item) return item;
      }
      return {};
    });
  }

  /** The same, for one that the caller changes. @param {string} name */
  edit(name) {
    this.held.changed.add(name);
    return this.read(name);
  }

  /** @param {string} name @param {object} item */
  put(name, item) {
    this.held.changed.add(name);
    this.held.items.set(name, item);
  }

  /** @param {string} name */
  remove(name) {
    this.held.changed.delete(name);
    this.held.items.delete(name);
    if (api.filePathExists(this.pathOf(name))) api.deleteFilePath(this.pathOf(name));
  }

  clear() {
    this.held.changed.clear();
    this.held.items.clear();
    this.held.characters = 0;
    if (api.filePathExists(this.folder))
      for (const path of api.listDirectoryPaths(this.folder)) api.deleteFilePath(path);
  }

  /** Counts what is being added, as it would be written. @param {number} characters */
  weigh(characters) {
    this.held.characters += characters;
  }

  prepare() {
    if (!api.filePathExists(this.folder)) api.makeFolder(this.folder);
  }

  // What a full disk does not take stays in memory.
  writeOut() {
    const { items, changed } = this.held;
    if (changed.size > 0) this.prepare();
    for (const name of [...items.keys()]) {
      if (changed.has(name) && !api.writeToFile(this.pathOf(name), JSON.stringify(items.get(name)), true)) continue;
      changed.delete(name);
      items.delete(name);
    }
    this.held.characters = 0;
  }

  endRequest() {
    if (!this.isLasting || this.held.characters > CHARACTERS_HELD) this.writeOut();
  }
}
