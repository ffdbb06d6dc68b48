// Turns the rows of a sheet into the values that each version of a render sets.

import { colourOrPathOn } from "../aliases.js";
import { Refusal } from "../failures.js";
import { resolveLayer } from "../layers.js";
import { quoted } from "../text.js";

/** @import { Loan } from "./borrowing.js" */

/**
 * @typedef {object} Binding
 * @property {string} layer
 * @property {string} attr
 * @property {string} column
 * @property {string[]} texts A cell for each row, as it was written,
 * @property {unknown[]} [values] and as a number, colour or the like; null for an empty one.
 * @property {string} [problem] Why there are no such values.
 */

/** @type {Record<string, boolean>} */
const SWITCH_WORDS = { true: true, yes: true, on: true, false: false, no: false, off: false };

/** Only Cavalry knows whether an attribute takes a text. @param {string} id @param {Binding} binding */
function cellsFor(id, { attr, texts, values, problem }) {
  const path = colourOrPathOn(id, attr);
  const type = api.hasAttribute(id, path) ? api.getAttrType(id, path) : "";
  if (type === "string" || type === "richText") return texts;
  if (!values) throw new Refusal("INVALID_DATA", `${problem}`);
  /** @param {unknown} value */
  const asSwitch = (value) => (typeof value === "string" ? SWITCH_WORDS[value.toLowerCase()] : undefined) ?? value;
  return type === "bool" ? values.map(asSwitch) : values;
}

/**
 * For each row. An empty cell leaves anything but a text as the scene has it.
 * @param {Binding[]} bind @param {number[]} rows Their numbers in the sheet.
 * @param {string | undefined} comp @returns {Loan[][]}
 */
export function loansOfRows(bind, rows, comp) {
  const places = new Set();
  const columns = bind.map((binding) => {
    const layer = resolveLayer(binding.layer, "layer", comp);
    if (api.get(layer, "locked")) {
      const message = `${layer} (${quoted(api.getNiceName(layer))}) is locked. If the user agrees, set its \`locked\` to false first.`;
      throw new Refusal("LAYER_LOCKED", message, { layer });
    }
    const place = `${layer}.${colourOrPathOn(layer, binding.attr)}`;
    if (places.has(place)) throw new Refusal("INVALID_PARAMS", `\`bind\` names ${place} twice. Give it one column.`);
    places.add(place);
    return { ...binding, layer, cells: cellsFor(layer, binding) };
  });
  return rows.map((row, index) =>
    columns
      .filter(({ cells }) => cells[index] !== null)
      .map(({ layer, attr, column, cells }) => ({
        op: "set",
        layer,
        values: { [attr]: cells[index] },
        label: `Row ${row}, column \`${column}\``,
      })),
  );
}
