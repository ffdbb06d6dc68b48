// Users' files. The broker sends absolute paths with forward slashes.

import { Refusal } from "./failures.js";
import { unknownName } from "./suggestions.js";
import { sure } from "./sure.js";
import { listed } from "./text.js";

/** @param {string} path */
export function splitPath(path) {
  const [, folder, stem, suffix] = sure(/^(?:(.*)\/)?([^/]*?)(\.[^./]*)?$/s.exec(path.replaceAll("\\", "/")));
  return { folder: folder ?? "", stem, suffix: suffix ?? "", name: stem + (suffix ?? "") };
}

/** @param {string} one @param {string} other */
export function isSamePath(one, other) {
  return one.replaceAll("\\", "/").normalize() === other.replaceAll("\\", "/").normalize();
}

/**
 * Cavalry gives sizes in KB.
 * @param {string} path
 */
export function bytesIn(path) {
  return Math.round(api.getFileSize(path) * 1024);
}

/** @param {string} path */
export function requireFile(path) {
  const { folder, name } = splitPath(path);
  if (api.isDirectory(path)) throw new Refusal("FILE_NOT_FOUND", `${path} is a folder. Give a file in it.`);
  if (!api.isFile(path)) {
    const hasFolder = api.isDirectory(`${folder}/`);
    const names = hasFolder ? api.listDirectoryPaths(`${folder}/`).map((file) => splitPath(file).name) : [];
    const advice = hasFolder ? "Check the path." : "That folder does not exist.";
    throw unknownName("FILE_NOT_FOUND", `File not found in ${folder}/`, name, names, advice);
  }
  if (api.getFileSize(path) === 0) {
    throw new Refusal("UNREADABLE_FILE", `${path} is empty. Export or download it again.`);
  }
}

/** @param {string} folder */
export function requireFolder(folder) {
  if (!api.isDirectory(`${folder}/`)) api.makeFolder(folder);
  if (!api.isDirectory(`${folder}/`)) {
    throw new Refusal("FILESYSTEM_ERROR", `Cannot make the folder ${folder}. Choose another path.`);
  }
}

/** @param {string[]} paths @param {boolean} overwrite */
export function refuseToReplace(paths, overwrite) {
  const taken = paths.filter((path) => api.filePathExists(path));
  const folder = taken.find((path) => api.isDirectory(path));
  if (folder) throw new Refusal("FILE_EXISTS", `${folder} is a folder. Choose another path.`);
  if (taken.length > 0 && !overwrite) {
    throw new Refusal("FILE_EXISTS", `Already there: ${listed(taken, 3)}. Choose another path, or set overwrite.`);
  }
}

/**
 * A name beside `path` for work in progress, which says what it is if a crash leaves it behind.
 * @param {string} path @param {string} activity
 */
export function scratchBeside(path, activity) {
  return `${splitPath(path).folder}/motion-broker-${activity}-${api.uuid().replace(/\W/g, "").slice(0, 8)}`;
}

/**
 * Copies to a path that is free, and leaves no part of a copy behind.
 * @param {string} source @param {string} target
 */
export function copyWhole(source, target) {
  if (api.copyFilePath(source, target) && api.getFileSize(target) === api.getFileSize(source)) return true;
  api.deleteFilePath(target);
  return false;
}

/**
 * Tells a broker what to clean up after a crash; see docs/mailbox.md.
 * @param {string} note @param {{scratch?: string, progress?: string, saving?: string, backup?: string | null}} doing
 */
export function writeNote(note, doing) {
  return api.writeToFile(note, JSON.stringify(doing), true);
}

/** @param {string} path */
export function removeTree(path) {
  if (api.isDirectory(path)) api.listDirectoryPaths(path, true).forEach(removeTree);
  api.deleteFilePath(path);
}
