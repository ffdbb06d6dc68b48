// Makes deleted layers again from their serialised text. `api.deserialise` gives no ids, changes
// names, and connects to whatever has a source's old id now, so the text is prepared for that.

import { enterComp } from "../edit/comps.js";
import { notApplied } from "../failures.js";
import { plugOf } from "../inputs.js";
import { sure } from "../sure.js";

/** @import { Transaction } from "../edit/transaction.js" */
/** @import { Parcel } from "./records.js" */

const NAME_TAG = /^Undone (\d+) of/;

/**
 * Each layer is named by its place in `ids`. An input is left out if its source cannot be named here,
 * and is connected later with all else that differs.
 * @param {string} text @param {Map<string, number>} places @param {(id: string) => string | null} sourceNow
 */
function preparedText(text, places, sourceNow) {
  const saved = JSON.parse(text);
  const inside = new Set();
  for (const node of saved.nodes) {
    inside.add(node.nodeId);
    if (!places.has(node.nodeId)) continue;
    const value = `Undone ${places.get(node.nodeId)} of many`;
    node.attributes = { ...node.attributes, niceName: { varType: "string", ...node.attributes?.niceName, value } };
  }
  saved.connections = (saved.connections ?? []).flatMap((/** @type {{from: string}} */ connection) => {
    const { layer, attr } = plugOf(connection.from);
    if (inside.has(layer)) return [connection];
    const source = sourceNow(layer);
    return source && !inside.has(source) ? [{ ...connection, from: `${source}.${attr}` }] : [];
  });
  return JSON.stringify(saved);
}

/**
 * Gives the new id of each of `ids`. They land at the top of their comps, under names of no use.
 * @param {Transaction} tx @param {Parcel[]} parcels @param {string[]} ids
 * @param {(id: string) => string | null} sourceNow The id of a layer outside them, if it is still there.
 */
export function rebuildLayers(tx, parcels, ids, sourceNow) {
  /** @type {Map<string, string>} */
  const rebuilt = new Map();
  if (ids.length === 0) return rebuilt;
  const places = new Map(ids.map((id, index) => [id, index]));
  tx.sceneBefore ??= new Set(api.getAllSceneLayers());
  tx.touch();
  for (const { comp, text } of parcels) {
    if (comp) enterComp(sure(sourceNow(comp)));
    // New layers land beside the selection, which may be inside a group.
    api.select([]);
    api.deserialise(preparedText(text, places, sourceNow));
  }
  for (const id of api.getAllSceneLayers().filter((layer) => tx.isUnknown(layer))) {
    tx.noteNewLayer(id);
    const old = ids[Number(NAME_TAG.exec(api.getNiceName(id))?.[1])];
    if (!old || rebuilt.has(old)) throw notApplied(`Cavalry made ${id} beside the layers that it was to rebuild.`);
    rebuilt.set(old, id);
  }
  const missing = ids.find((id) => !rebuilt.has(id));
  if (missing) throw notApplied(`Cavalry did not rebuild ${missing}.`);
  return rebuilt;
}
