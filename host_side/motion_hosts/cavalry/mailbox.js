// The host's side of the mailbox files; docs/mailbox.md defines them.
// Cavalry's file calls never throw and cannot rename: they answer false or "".

/** @import { Config, Descriptor } from "./messages.js" */

/** @typedef {{path: string, name: string, attempt: string, lane: string, kind: string}} Entry A file in the inbox. */

const ENTRY = /(([0-9]{16}-([0-9a-f]{12})-[0-9a-f]{8})\.(read|write|recall))$/;
const LEASE = /([0-9a-f]{32})\.([0-9a-f]{12})\.([0-9]+)$/;

/** @param {string} path @returns {any} */
export function readJson(path) {
  try {
    const value = JSON.parse(api.readFromFile(path));
    return typeof value === "object" ? value : null;
  } catch {
    return null;
  }
}

/**
 * Half of a surrogate pair is legal in JavaScript, but would make the whole file undecodable.
 * @param {unknown} value
 */
export function toJsonText(value) {
  const escapes = /\\(?:\\|ud[89a-f][0-9a-f]{2})/g;
  return JSON.stringify(value).replace(escapes, (found) => (found.length > 2 ? "\ufffd" : found));
}

export class Mailbox {
  /** @param {Config} config */
  constructor(config) {
    this.home = config.home;
    this.folder = `${config.home}/mailbox/hosts/${config.host.replace(":", "-")}`;
    this.descriptorPath = `${this.folder}/host.json`;
    this.inbox = `${this.folder}/inbox`;
    this.results = `${config.home}/mailbox/results`;
  }

  // Only a broker makes the home folder, because only it can shut other users out.
  prepare() {
    if (!api.filePathExists(this.home)) return;
    for (const folder of [this.inbox, `${this.folder}/marks`, `${this.folder}/leases`, this.results]) {
      if (!api.filePathExists(folder)) api.makeFolder(folder);
    }
  }

  /** @param {string} path @param {string} text @param {boolean} overwrite */
  write(path, text, overwrite) {
    if (api.writeToFile(path, text, overwrite)) return true;
    this.prepare();
    return api.writeToFile(path, text, overwrite);
  }

  // Other names, such as the .tmp of a file that a broker is still writing, are ignored.
  entries() {
    const entries = [];
    for (const path of api.listDirectoryPaths(this.inbox)) {
      const [, name, attempt, lane, kind] = ENTRY.exec(path.slice(-60)) ?? [];
      if (name) entries.push({ path, name, attempt, lane, kind });
    }
    return entries;
  }

  /** @param {string} attempt @param {string} kind */
  mark(attempt, kind) {
    return `${this.folder}/marks/${attempt}.${kind}`;
  }

  /** @param {string} launch */
  hasStartMarkBy(launch) {
    const started = api.listDirectoryPaths(`${this.folder}/marks`).filter((path) => path.endsWith(".started"));
    return started.some((path) => [launch, ""].includes(api.readFromFile(path)));
  }

  /** @param {string} attempt @param {string} kind @param {string} text */
  deliver(attempt, kind, text) {
    this.write(`${this.results}/${attempt}.${kind}`, text, true);
  }

  // Tells the brokers that their ring has been heard.
  silenceBell() {
    const bell = `${this.folder}/bell`;
    if (api.filePathExists(bell)) api.deleteFilePath(bell);
  }

  hasDescriptorFile() {
    return api.filePathExists(this.descriptorPath);
  }

  // Null if it is missing or damaged.
  descriptor() {
    const descriptor = this.hasDescriptorFile() ? readJson(this.descriptorPath) : null;
    return descriptor?.notes ? descriptor : null;
  }

  /** @param {Descriptor} descriptor */
  announce(descriptor) {
    return this.write(this.descriptorPath, toJsonText(descriptor), true);
  }

  /**
   * Who, other than this lane, holds a lease on the scene, and for how many more seconds.
   * @param {string} sceneId @param {string} lane
   */
  rivalLease(sceneId, lane) {
    for (const path of api.listDirectoryPaths(`${this.folder}/leases`)) {
      const found = LEASE.exec(path);
      if (found && found[1] === sceneId && found[2] !== lane && Number(found[3]) > Date.now()) {
        return {
          holder: readJson(path)?.agent ?? "another agent",
          leftS: Math.ceil((Number(found[3]) - Date.now()) / 1000),
        };
      }
    }
    return null;
  }
}
