// Growing a list to hold the slot that a path names.

import { LIST_ENTRY, missingAttribute, resizeList } from "../attributes.js";
import { notApplied, Refusal } from "../failures.js";
import { shorten } from "../text.js";
import { lacksPaint, switchPaint, touchSharedPart } from "./parts.js";

/** @import { Attribute } from "../attributes.js" */
/** @import { Transaction } from "./transaction.js" */

// A slot further than this past a list's end is taken for a mistyped index.
const MOST_NEW_SLOTS = 256;

/**
 * The list and index of the first slot in a path, if that slot is yet to be made; else null.
 * @param {Transaction} tx @param {string} id @param {string} path
 */
export function missingSlot(tx, id, path) {
  const [entry, list, index] = LIST_ENTRY.exec(path) ?? [];
  if (!entry || api.hasAttribute(id, entry)) return null;
  const lead = `could not create array slot ${shorten(entry)}`;
  if (!api.hasAttribute(id, list)) throw missingAttribute(id, list, `${lead}; attribute not found`);
  const attr = tx.attribute(id, list);
  if (!attr.isList) throw missingAttribute(id, path, `${lead}, as ${list} is no list; attribute not found`);
  return { list: attr, index: Number(index) };
}

/** @param {{list: Attribute, index: number}} slot @param {number} length */
export function refuseFarSlot({ list, index }, length) {
  if (index < length + MOST_NEW_SLOTS) return;
  const message =
    `could not create array slot ${list.path}.${index}: the list has ${length}, and one path adds at most ` +
    `${MOST_NEW_SLOTS}. Use a lower index, or fill the list in order.`;
  throw new Refusal("INVALID_VALUE", message);
}

/**
 * For a list that an operation has just brought to this length.
 * @param {Transaction} tx @param {string} id @param {string} list @param {number} length
 */
export function claimLength(tx, id, list, length) {
  tx.claims.expect(id, `${list}@lists`);
  tx.claims.add(id, list, "length", {
    problem: () => api.getArrayCount(id, list) !== length && `${id}.${list} no longer has ${length} slots.`,
  });
}

/** @param {Transaction} tx @param {string} id */
function turnTrimOn(tx, id) {
  const path = "stroke.trim";
  if (api.get(id, path) || api.isAnimatedAttribute(id, path) || tx.inputs.of(id, path)) return;
  touchSharedPart(tx, id, path);
  tx.change(
    id,
    path,
    true,
    () => api.hasAttribute(id, path) && Boolean(api.get(id, path)),
    (on) => api.set(id, { [path]: on }),
  );
}

/**
 * Adds the stroke, fill, trim or list slots that a path needs. Gives the number of new slots.
 * @param {Transaction} tx @param {string} id @param {string} path
 */
export function makeRoomFor(tx, id, path) {
  if (lacksPaint(id, path)) switchPaint(tx, id, path.split(".")[0], true);
  touchSharedPart(tx, id, path);
  if (/^stroke\.trim(Start|End|Travel)$/.test(path) && api.hasAttribute(id, path)) turnTrimOn(tx, id);
  const slot = missingSlot(tx, id, path);
  if (!slot) return 0;
  const list = slot.list.path;
  const length = api.getArrayCount(id, list);
  refuseFarSlot(slot, length);
  tx.touch(id);
  if (slot.index < length || !resizeList(id, slot.list, slot.index + 1)) {
    throw notApplied(`could not create array slot ${id}.${path}.`);
  }
  claimLength(tx, id, list, slot.index + 1);
  return slot.index + 1 - length;
}
