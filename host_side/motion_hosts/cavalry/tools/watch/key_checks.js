// Keys that Cavalry does not make, find or ease, without a word.

import { NUMBER_TYPES } from "../attributes.js";
import { MAGIC_EASINGS } from "../edit/keys.js";
import { typeOf } from "../layers.js";
import { unknownName } from "../suggestions.js";
import { checkedAttribute, warnOfValue } from "./value_checks.js";

/** @import { Watch } from "./watch.js" */

/** @param {string} path @param {string[]} channels */
function channelAdvice(path, channels) {
  const leaves = /rotation$/i.test(path) ? ["z"] : channels;
  return `Name one number at a time: ${leaves.map((channel) => `${path}.${channel}`).join(", ")}.`;
}

/** @param {Watch} watch @param {any[]} args @param {string} keyId */
export function checkKeyframe(watch, args, keyId) {
  const [id, frame, values] = args;
  for (const path in values) {
    const attr = checkedAttribute(watch, id, path);
    if (!attr) continue;
    const value = values[path];
    let fix = null;
    if (attr.channels) fix = channelAdvice(path, attr.channels);
    else if (Number.isFinite(value) || typeof value === "boolean" || value?.contours) {
      if (keyId === "") fix = "It is driven by a connection, or takes no keys. Disconnect it, or key its driver.";
    } else if (NUMBER_TYPES.has(attr.type ?? "double")) fix = "Give a finite number.";
    else fix = "Only numbers take keys, and inputPath a path object with `contours`.";
    if (fix) warnOfValue(watch, id, path, value, `made no key. ${fix}`);
    else watch.known.framesOf(id, path).add(frame);
  }
}

/**
 * Says whether a path can have keys of its own, and warns if not.
 * @param {Watch} watch @param {any[]} args
 */
export function checkLeaf(watch, [id, path]) {
  const attr = checkedAttribute(watch, id, path);
  const channels = attr?.channels;
  if (channels) {
    const kind = `leaf ${watch.calling} ${typeOf(id)} ${path}`;
    watch.warn(kind, () => `Cavalry finds no keys on ${id}.${path}. ${channelAdvice(path, channels)}`);
  }
  return Boolean(attr) && !channels;
}

/** @param {Watch} watch @param {string} id @param {string} leaf @param {number} frame */
export function checkKeyExists(watch, id, leaf, frame) {
  if (!checkLeaf(watch, [id, leaf]) || watch.known.hasKey(id, leaf, frame)) return;
  const fix = "Make the key first; api.getKeyframeTimes lists the frames.";
  watch.warn(`no key ${watch.calling} ${typeOf(id)} ${leaf}`, () => `${id}.${leaf} has no key at ${frame}. ${fix}`);
}

/**
 * For the calls that take `{leaf: {frame, …}}`.
 * @param {Watch} watch @param {any[]} args
 */
export function checkKeyChanges(watch, [id, changes]) {
  for (const leaf in changes) checkKeyExists(watch, id, leaf, changes[leaf].frame);
}

/** @param {Watch} watch @param {any[]} args */
export function checkEasing(watch, args) {
  const [id, leaf, frame, name] = args;
  checkKeyExists(watch, id, leaf, frame);
  if (!MAGIC_EASINGS.includes(name)) {
    const advice = "The keyframes note of cavalry_help lists them.";
    watch.warn(
      `easing ${name}`,
      () => unknownName("", "No such easing", name, MAGIC_EASINGS, advice).answer.error.message,
    );
  } else if (args.length > 4 && name !== "Custom") {
    watch.warn("fifth argument", () => `Any fifth argument turns ${name} into Custom. Leave it out.`);
  }
}

/**
 * A key that moves may replace another.
 * @param {Watch} _watch @param {any[]} args
 */
export function landsOnKey(_watch, [id, changes]) {
  return Object.entries(changes).some(
    ([leaf, { frame, newFrame = frame }]) => newFrame !== frame && api.getKeyframeTimes(id, leaf).includes(newFrame),
  );
}

/** @param {Watch} watch @param {any[]} args */
export function forgetMovedKeys({ known }, [id, changes]) {
  for (const leaf in changes) {
    if (changes[leaf].newFrame !== undefined) known.layers.get(id)?.keys?.get(leaf)?.delete(changes[leaf].frame);
  }
}
