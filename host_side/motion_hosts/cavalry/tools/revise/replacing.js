// Replaces a colour, a font or a text wherever it is.

import { attributeOf, partsOf } from "../attributes.js";
import { setLeaves } from "../edit/set.js";
import { notApplied, Refusal } from "../failures.js";
import { plugText } from "../inputs.js";
import { typeOf } from "../layers.js";
import { remembered } from "../maps.js";
import { sameValue } from "../numbers.js";
import { listed, quoted, shorten } from "../text.js";
import { withoutPlainRun } from "../traits.js";
import { isBorrowed, isInComp, nestedIn, reachOf } from "./reach.js";
import { recolour } from "./recolouring.js";
import { layerOrComp, planRevision } from "./revision.js";
import { colourSwap, fontSwap, runsRestyled, textReplaced } from "./swaps.js";

/** @import { Attribute } from "../attributes.js" */
/** @import { Operation } from "../edit/operations.js" */
/** @import { Apply, Plan } from "../edit/plan.js" */
/** @import { Transaction } from "../edit/transaction.js" */
/** @import { Revision } from "./revision.js" */

/** @typedef {{layer: string, name: string, attr: string, frames?: number[]}} Hit */

/** @type {Record<string, string[]>} */
const TYPES_SEARCHED = { color: ["color", "richText"], font: ["font", "richText"], text: ["richText", "string"] };
// Other strings are code, names or settings; and these colours are seen only in the Viewport.
const WORDING = /(^|\.)(array\.\d+|prefix|suffix|text|string)$/;
const GUIDE_COLOURS = new Set(["nullColor", "drawColor"]);
const FRAMES_LISTED = 20;

/**
 * A layer's attributes of these types, those in lists included.
 * @param {string} id @param {string[]} types @param {Map<string, Attribute[]>} known For layers that list the same.
 */
function attributesOfTypes(id, types, known) {
  /** @param {Attribute} attr */
  const mayHold = ({ type, isList, readOnly }) => !readOnly && (isList || type === "compound" || types.includes(type));
  const paths = api.getAttributes(id).filter((path) => path !== "id" && !GUIDE_COLOURS.has(path));
  const own = remembered(known, `${typeOf(id)} ${paths}`, () =>
    paths.map((path) => attributeOf(id, path)).filter(mayHold),
  );
  const found = [...own];
  for (const attr of found) {
    const isUnused = attr.path === "stroke.gradient" && api.get(id, "stroke.colorMode") === 0;
    if (types.includes(attr.type) || isUnused) continue;
    for (const part of partsOf(id, attr).map((path) => attributeOf(id, path))) if (mayHold(part)) found.push(part);
  }
  const wanted = found.filter(({ type, path }) => types.includes(type) && (type !== "string" || WORDING.test(path)));
  return [...new Map(wanted.map((attr) => [attr.path, attr])).values()];
}

/**
 * The layers of the scene, or those that belong to one layer or comp. `shared` are those that it has with others.
 * @param {Transaction} tx @param {string | undefined} root
 */
function layersToSearch(tx, root) {
  const inScene = (/** @type {string} */ id) => isInComp(id) || typeOf(id) === "compNode";
  if (root === undefined) return { own: api.getAllSceneLayers().filter(inScene), shared: [] };
  const reaches = [reachOf(tx, root)];
  const sharedComps = [];
  for (const { members } of reaches) {
    for (const { comp, isShared } of nestedIn(members)) {
      if (isShared) sharedComps.push(comp);
      else reaches.push(reachOf(tx, comp));
    }
  }
  const own = new Set(reaches.flatMap(({ members }) => [...members]));
  return {
    own: [...own],
    shared: [...reaches.flatMap(({ shared }) => shared), ...sharedComps].filter((id) => !own.has(id)),
  };
}

/** @param {Transaction} tx @param {string} id @param {string} path @param {any} value */
function writeReplaced(tx, id, path, value) {
  const isPlain = value.overrides?.length === 0;
  setLeaves(tx, id, new Map([[path, isPlain ? value.text : value]]));
  if (value.overrides && !isPlain && !sameValue(api.get(id, path).overrides, value.overrides)) {
    throw notApplied(`${id}.${path} did not take its style runs.`);
  }
}

/** What a font's or text's value becomes, or null. @param {Operation<"what" | "from" | "to">} op */
function replacementsFor({ what, from, to }) {
  const swaps = {
    colour: what === "color" ? colourSwap(from, to) : undefined,
    font: what === "font" ? fontSwap(from, to) : undefined,
  };
  /** @param {string} type @param {any} value */
  const swapped = (type, value) => {
    if (type === "font") return swaps.font?.(value);
    if (type === "string") return textReplaced({ text: value }, from, to)?.text;
    if (what === "text") return textReplaced(value, from, to);
    const { text, overrides = [] } = withoutPlainRun(value);
    const restyled = runsRestyled(overrides, swaps);
    return sameValue(restyled, overrides) ? null : { text, overrides: restyled };
  };
  return { ...swaps, swapped };
}

/**
 * @param {Revision} revision @param {string[]} layers @param {string} what @param {ReturnType<typeof replacementsFor>} swaps
 */
function findHits(revision, layers, what, { colour, swapped }) {
  const { tx } = revision;
  /** @type {Hit[]} */
  const hits = [];
  /** @type {Map<string, string>} Where it shows, and is not the layer's own; with the layer that it comes from. */
  const driven = new Map();
  const known = new Map();
  for (const id of layers) {
    /** @param {string} path */
    const isDriven = (path) => {
      const input = tx.inputs.of(id, path);
      if (input) driven.set(`${id}.${path} (from ${plugText(input)})`, input.layer);
      return Boolean(input) || isBorrowed(tx, id, path);
    };
    /** @param {Attribute} attr */
    const replaceIn = ({ type, path }) => {
      if (type === "color" && colour) return recolour(revision, id, path, colour, isDriven);
      const old = api.get(id, path) ?? null;
      const value = old === null ? null : (swapped(type, old) ?? null);
      if (value === null || isDriven(path)) return null;
      revision.add(id, [path], () => writeReplaced(tx, id, path, value));
      return [];
    };
    for (const attr of attributesOfTypes(id, TYPES_SEARCHED[what], known)) {
      try {
        const frames = replaceIn(attr)?.slice(0, FRAMES_LISTED);
        if (!frames || revision.skips(id)) continue;
        hits.push({
          layer: id,
          name: shorten(api.getNiceName(id)),
          attr: attr.path,
          ...(frames.length > 0 && { frames }),
        });
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        error.answer.error.message += ` ${id} has that style: replace it first, by family and style.`;
        revision.refuse(id, error);
      }
    }
  }
  const changed = new Set(hits.map(({ layer }) => layer));
  return { hits, driven: [...driven].filter(([, source]) => !changed.has(source)).map(([place]) => place) };
}

/** @param {Operation<"what" | "from" | "to">} op @param {Plan} plan @returns {Apply} */
export function planReplace(op, plan) {
  const root = layerOrComp(op, plan);
  const swaps = replacementsFor(op);
  const inTurn = planRevision(plan, root, (revision) => {
    const { own, shared } = layersToSearch(plan.tx, root?.id);
    return { shared, ...findHits(revision, own, op.what, swaps) };
  });
  return (tx) => {
    const { revision, found } = inTurn();
    revision.run();
    const { hits, driven, shared } = found;
    if (hits.length === 0) tx.note(`No ${op.what} ${quoted(op.from)} was replaced.`);
    if (driven.length > 0) tx.note(`Not replaced, as driven: ${listed(driven, 4)}.`);
    if (shared.length > 0) tx.note(`Not searched, as others use them too: ${listed(shared, 6)}.`);
    return { hits };
  };
}
