// Connections that Cavalry ignores, or stops at a dialog for.

import { isUnder, LIST_ENTRY } from "../attributes.js";
import { plugOf, sameSource } from "../inputs.js";
import { typeOf } from "../layers.js";
import { PART_SLOTS } from "../parts.js";
import { checkedAttribute, checkLayer, warnOfAbsence } from "./value_checks.js";

/** @import { Detour, Watch } from "./watch.js" */

/**
 * Cavalry may not name the source of a list's slot.
 * @param {string} id @param {string} path
 */
function hasInput(id, path) {
  if (api.getInConnection(id, path)) return true;
  return LIST_ENTRY.test(path) && api.getInConnectedAttributes(id).some((plug) => isUnder(plug, path));
}

/**
 * Whether a connection to this path would take the place of another, or of keys.
 * @param {Watch} watch @param {string} id @param {string} path
 */
export function isOccupied({ known }, id, path) {
  const attr = known.attribute(id, path);
  if (!attr || attr.isList) return false;
  // Until the script keys or connects a new layer, its inputs are those of any other of its type.
  const layer = known.layers.get(id);
  const isUntouched = layer?.isNew && !layer.keys && !known.connected.has(id);
  const freeWhenNew = `free ${typeOf(id)}.${path}`;
  if (isUntouched && known.proven.has(freeWhenNew)) return false;
  if (hasInput(id, path) || api.isAnimatedAttribute(id, path)) return true;
  if (isUntouched) known.proven.add(freeWhenNew);
  return false;
}

/** @param {Watch} watch @param {any[]} args */
function warnOfTakenInput(watch, [from, fromAttr, to, path]) {
  if (sameSource(plugOf(api.getInConnection(to, path)), { layer: from, attr: fromAttr })) return;
  const fix = "To replace that, give true as the fifth argument.";
  watch.warn(`taken ${typeOf(to)} ${path}`, () => `Nothing was connected: ${to}.${path} has an input or keys. ${fix}`);
}

/** @param {Watch} watch @param {string} id @param {string} path */
function warnOfMissingTarget(watch, id, path) {
  const list = LIST_ENTRY.exec(path)?.[1];
  if (!list || !watch.known.attribute(id, list)) return warnOfAbsence(watch, id, path, "Nothing was connected");
  const fix = `Connect to ${list}, which appends, or add the slot first.`;
  watch.warn(`slot ${typeOf(id)} ${list}`, () => `Nothing was connected: ${id} has no ${path}. ${fix}`);
}

/**
 * Without `force`, ends that do not fit open a dialog, and nothing tells beforehand whether they do.
 * So a free input is connected with force, and a taken one is left alone, as Cavalry would leave it.
 * @param {Watch} watch @param {any[]} args @returns {Detour | undefined}
 */
export function guideConnect(watch, args) {
  const { known } = watch;
  const [from, fromAttr, to, path, force = false] = args;
  const ends = [from, fromAttr, to, path];
  if (args.length > 5 || typeof force !== "boolean" || ends.some((end) => typeof end !== "string")) return undefined;
  if (!force && isOccupied(watch, to, path)) {
    warnOfTakenInput(watch, args);
    return { result: undefined };
  }
  const target = known.attribute(to, path);
  const pairing = `${typeOf(from)}.${fromAttr} to ${typeOf(to)}.${path}`;
  const isProven = known.proven.has(pairing);
  const length = target?.isList && !isProven ? api.getArrayCount(to, path) : null;
  const hasLanded = () => (length === null ? hasInput(to, path) : api.getArrayCount(to, path) > length);
  const after = () => {
    known.connected.add(to);
    const isMain = fromAttr === "id" || fromAttr === "out";
    if (!(isMain ? checkLayer(watch, from) : checkedAttribute(watch, from, fromAttr))) return;
    if (!target && !known.attribute(to, path)) return warnOfMissingTarget(watch, to, path);
    if (!isProven && !(hasLanded() && isFedFrom(from, to, path))) {
      const fix = target?.isDynamic
        ? `Name a slot, such as ${path}.0.`
        : "Check their types with cavalry_describe_layer.";
      return watch.warn(pairing, () => `Nothing was connected: ${from}.${fromAttr} does not fit ${to}.${path}. ${fix}`);
    }
    known.proven.add(pairing);
    // It may have replaced keys, or a part.
    if (PART_SLOTS.includes(path) || (force && known.layers.get(to)?.keys)) known.layers.delete(to);
  };
  return { args: [...ends, true], after };
}

/**
 * False only if Cavalry names another layer as the source. It may name a part in place of its layer.
 * @param {string} from @param {string} to @param {string} path
 */
function isFedFrom(from, to, path) {
  const named = api.getInConnection(to, path);
  const { layer } = plugOf(named);
  return !named || layer === from || PART_SLOTS.some((slot) => api.getCurrentGenerator(from, slot) === layer);
}

/** @param {Watch} watch @param {any[]} args */
export function checkDisconnectInput(watch, [id, path]) {
  if (!checkedAttribute(watch, id, path) || !api.isAnimatedAttribute(id, path)) return;
  const fix = "To keep keys, skip attributes for which api.isAnimatedAttribute is true.";
  watch.warn(`keyed input ${typeOf(id)} ${path}`, () => `${id}.${path} had keys, which this can delete. ${fix}`);
}

/** @param {Watch} watch */
export function warnOfStaleResult(watch) {
  const text = "Connections count only after the script that made them, so this may be stale. Do it in the next call.";
  watch.warn(`stale ${watch.calling}`, () => text);
}
