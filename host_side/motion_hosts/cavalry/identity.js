// Which scene is open. A Cavalry scene has no id, and reads must not write a marker into it,
// so the id is derived from the scene's first path, its root comp and a count of scene changes.

/** @import { SavedAs, Scene } from "./messages.js" */

// A scene there has another id under each path, so selfcheck cannot follow it through a Save As.
const SCRATCH_FOLDER = "motion-broker-selfcheck-";

/** @param {string} text */
function hashToId(text) {
  let id = "";
  for (const seed of [0x811c9dc5, 0x9e3779b9, 0x85ebca6b, 0xc2b2ae35]) {
    let hash = seed;
    for (let i = 0; i < text.length; i++) {
      hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
      hash ^= hash >>> 15;
    }
    id += (hash >>> 0).toString(16).padStart(8, "0");
  }
  return id;
}

export function newLaunchId() {
  return hashToId(api.uuid());
}

export class SceneIdentity {
  /** @param {string} epoch @param {SavedAs} [savedAs] */
  constructor(epoch, savedAs) {
    this.epoch = epoch;
    this.savedAs = savedAs;
    // Whether `noteSceneChange` is sure to be called for each scene that is loaded.
    this.seesLoads = false;
    this.key = "";
    /** @type {Scene} As `current` last found it. */
    this.scene = { scene_id: "", name: "", path: "", active: true };
  }

  // Reopening a file changes neither path nor uuid, so only this callback shows it.
  noteSceneChange() {
    this.epoch = hashToId(this.epoch);
    this.savedAs = undefined;
    this.key = "";
  }

  /** The scene that `current` last found has only changed its path. */
  noteSaved() {
    this.savedAs = { first: this.savedAs?.first ?? this.scene.path, now: api.getSceneFilePath() };
  }

  hasMoved() {
    return api.getSceneFilePath() !== this.scene.path;
  }

  current() {
    const path = api.getSceneFilePath();
    if (this.seesLoads && this.key && path !== this.scene.path) this.noteSaved();
    // Or else the file that was left behind would get this scene's id.
    if (this.savedAs && this.savedAs.now !== path) this.noteSceneChange();
    /** @param {string} id */
    const number = (id) => Number(id.split("#")[1]);
    const comps = api.getComps();
    const root = comps.length > 0 ? comps.reduce((a, b) => (number(b) < number(a) ? b : a)) : null;
    const home = path.includes(SCRATCH_FOLDER) ? `scratch ${path}` : (this.savedAs?.first ?? path);
    const key = `${this.epoch}|${home}|${root && api.get(root, "uuid")}`;
    if (key !== this.key || path !== this.scene.path) {
      this.key = key;
      const name = path.split(/[\\/]/).pop() || "Untitled";
      this.scene = { scene_id: hashToId(key), name, path, active: true };
    }
    return this.scene;
  }
}
