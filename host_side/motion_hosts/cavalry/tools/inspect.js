// Reads one layer closely: its values and its attributes.

import { pathOn, unaliased } from "./aliases.js";
import { attributeOf, isUnder, labelsOf, MASK_MODE, missingAttribute, partsOf, plugsOf } from "./attributes.js";
import { Refusal } from "./failures.js";
import { Inputs, isStockInput, plugText } from "./inputs.js";
import { atFrame, compOf, layerToRead, resolveLayer, typeOf } from "./layers.js";
import { LIFETIME } from "./lifetime.js";
import { lookOf } from "./looks.js";
import { sameValue } from "./numbers.js";
import { OWNER_ROLE, pageFrom } from "./pages.js";
import { tool } from "./registry.js";
import { withSpecimen } from "./specimens.js";
import { sure } from "./sure.js";
import { shorten } from "./text.js";
import { loopsOf, marksOf, paintsOf, withoutPlainRun } from "./traits.js";

/** @import { Attribute } from "./attributes.js" */
/** @import { Budget } from "./budget.js" */
/** @import { Context } from "./context.js" */

/** @param {string} id */
function layerHeading(id) {
  const comp = compOf(id);
  return {
    layer: id,
    name: shorten(api.getNiceName(id)),
    type: api.getLayerType(id),
    ...(comp && marksOf(id)),
    ...(comp &&
      comp !== id && { comp, inFrame: api.getInFrame(id), outFrame: sure(LIFETIME.get("outFrame")).read(id) }),
    ...paintsOf(id, false),
  };
}

/** @param {string} id @param {string} path @param {Budget} budget */
function valueAt(id, path, budget) {
  const value = withoutPlainRun(api.get(id, path) ?? null);
  if (typeof value === "string") return shorten(value, budget.text);
  return value?.text ? { ...value, text: shorten(value.text, budget.text) } : value;
}

/**
 * Outside its in and out frames a text measures zero, which is not its size.
 * @param {string} id
 */
function boundsOf(id) {
  const frame = api.getFrame();
  const isUnmeasured = typeOf(id) === "textShape" && (frame < api.getInFrame(id) || frame >= api.getOutFrame(id));
  return isUnmeasured ? null : api.getBoundingBox(id, true);
}

/**
 * A slot's plug has no value, so the slot stands for it.
 * @param {string} id @param {string} path @param {Inputs} inputs @returns {Attribute[]}
 */
function withListEntries(id, path, inputs) {
  const attr = attributeOf(id, path);
  const entries = attr.channels ? [] : partsOf(id, attr).filter((entry) => entry !== inputs.plugAt(id, path));
  return [attr, ...entries.flatMap((entry) => withListEntries(id, entry, inputs))];
}

/**
 * What keys or drives an attribute or its channels.
 * @param {string} id @param {Attribute} attr @param {Inputs} inputs
 */
function influencesOn(id, attr, inputs) {
  const plugs = attr.isList ? [] : plugsOf(id, attr);
  const driven = inputs.among(id, plugs).filter(([path, input]) => !isStockInput(input, path));
  return {
    ...(api.isAnimatedAttribute(id, attr.path) && { animated: true }),
    ...(driven.length > 0 && { inputs: Object.fromEntries(driven.map(([path, input]) => [path, plugText(input)])) }),
  };
}

/** @param {{layer: string, frame?: number, attrs?: string[], offset: number}} args @param {Context} context */
function readValues({ layer, frame, attrs, offset }, context) {
  const { budget } = context;
  const id = layerToRead(layer, context);
  const inputs = new Inputs();
  const paths = attrs ?? [...api.getAttributes(id), ...(typeOf(id) === "editableShape" ? ["d"] : [])];
  const found = paths.flatMap((name) => {
    const look = (attrs || name === "d") && lookOf(inputs, id, name);
    if (look) return [{ name, attr: look.path ? attributeOf(id, look.path) : null, read: look.read }];
    const path = pathOn(id, name);
    return withListEntries(id, path, inputs).map((attr) => ({
      name: name + attr.path.slice(path.length),
      attr,
      read: () => valueAt(id, attr.path, budget),
    }));
  });
  /** @param {(typeof found)[number]} entry */
  const toRow = ({ name, attr, read }) => {
    const value = read();
    return {
      path: name,
      value: typeof value === "string" ? shorten(value, budget.layer) : value,
      ...(attr && influencesOn(id, attr, inputs)),
    };
  };
  return atFrame(compOf(id), frame, () => {
    const [rows, rest] = pageFrom(found, offset, budget, toRow);
    /** @param {string} leaf */
    const isShown = (leaf) => rows.some((row) => row.animated && isUnder(leaf, pathOn(id, row.path)));
    const kept = rows.filter(({ path, value }) => value !== null || attrs?.includes(path));
    return {
      ...layerHeading(id),
      frame: api.getFrame(),
      ...(api.isShape(id) && { bounds: boundsOf(id) }),
      values: Object.fromEntries(kept.map(({ path, value }) => [path, value])),
      animated: rows.filter((row) => row.animated).map((row) => row.path),
      ...loopsOf(id, api.getAnimatedAttributes(id).filter(isShown)),
      inputs: Object.assign({}, ...rows.map((row) => row.inputs)),
      ...rest,
    };
  });
}

/** @param {string} id @param {Attribute} attr @param {Inputs} inputs @param {Budget} budget */
function describeAttribute(id, attr, inputs, budget) {
  const { path, type, min, max, initial } = attr;
  const value = valueAt(id, path, budget);
  const showsDefault = initial !== null && JSON.stringify(initial)?.length < 200 && !sameValue(initial, value);
  return {
    path,
    type,
    ...(value !== null && { value }),
    ...(showsDefault && { default: initial }),
    min,
    max,
    ...(attr.choices.length > 0 && { labels: Object.fromEntries(labelsOf(id, attr)) }),
    ...(attr.isList && { count: api.getArrayCount(id, path) }),
    ...(attr.readOnly && { readOnly: true }),
    ...influencesOn(id, attr, inputs),
  };
}

/** @param {string} id @param {{match?: string, offset: number}} args @param {Budget} budget */
function describeAttributes(id, { match, offset }, budget) {
  const inputs = new Inputs();
  const found = api.getAttributes(id).flatMap((path) => withListEntries(id, path, inputs));
  const meant = [match ?? "", match === "fill" ? "material." : unaliased(match ?? "")].map((text) =>
    text.toLowerCase(),
  );
  const chosen = found.filter(({ path }) => meant.some((text) => path.toLowerCase().includes(text)));
  if (match && chosen.length === 0) throw missingAttribute(id, match);
  const [attributes, rest] = pageFrom(chosen, offset, budget, (attr) => describeAttribute(id, attr, inputs, budget));
  const generator = api.getCurrentGeneratorType(id, "generator");
  return { ...(generator && { generator }), attributes, ...rest };
}

/**
 * @param {{layer?: string, type: string, match?: string, offset: number, read_only?: boolean}} args
 * @param {Context} context
 */
function describeLayer(args, context) {
  if (args.layer !== undefined) {
    const id = layerToRead(args.layer, context);
    return { ...layerHeading(id), ...describeAttributes(id, args, context.budget) };
  }
  if (args.read_only) {
    const message = "Cavalry describes a type only by making a layer for a moment, and this server is read-only.";
    throw new Refusal("READ_ONLY", `${message} Give a layer of that type.`);
  }
  return withSpecimen(args.type, args.match !== undefined, context, (id) => ({
    type: api.getLayerType(id),
    ...describeAttributes(id, args, context.budget),
  }));
}

/** @param {{layer: string, attr: string, value: number}} args */
function lookUpEnum({ layer, attr, value }) {
  const id = resolveLayer(layer, OWNER_ROLE);
  const labels = labelsOf(id, attributeOf(id, pathOn(id, attr)));
  const typeKey = attr.startsWith("generator.") ? api.getCurrentGeneratorType(id, "generator") : api.getLayerType(id);
  const found = { typeKey, labels: Object.fromEntries(labels) };
  if (MASK_MODE.test(attr) && labels.has(value)) return { source: "static-db", label: labels.get(value), ...found };
  const label = (Number.isInteger(value) && api.getDropdownNiceName(id, pathOn(id, attr), value)) || null;
  const note = "No label anywhere: the value is not in the list, the control shows icons, or it is a plain number.";
  return { source: "live", label, note: label ? null : note, ...found };
}

// The broker does the matching, so that no pattern can hold up Cavalry.
function listApi() {
  const members = [];
  for (const name in api) members.push([name, typeof Reflect.get(api, name)]);
  return { members, layerTypes: api.getAllLayerTypes(true).map(({ type, name }) => [type, name]) };
}

tool("cavalry_get_values", readValues, { freshTurn: true });
tool("cavalry_describe_layer", describeLayer, { freshTurn: true });
tool("cavalry_lookup_enum", lookUpEnum);
tool("cavalry_api_search", listApi);
