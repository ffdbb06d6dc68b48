// Swapping what generates a layer: a shape's primitive, or a duplicator's distribution.

import { unaliased } from "../aliases.js";
import { notApplied, Refusal } from "../failures.js";
import { LIFETIME } from "../lifetime.js";
import { partType } from "../parts.js";
import { unknownName } from "../suggestions.js";
import { quoted } from "../text.js";
import { checkDressed, setDressed } from "./dressing.js";
import { changePart, holdsWork } from "./parts.js";
import { plainWord } from "./values.js";

/** @import { Operation, Values } from "./operations.js" */
/** @import { Apply, Plan } from "./plan.js" */

export const DISTRIBUTIONS = [
  "epicycloid",
  "epitrochoid",
  ...[
    "array",
    "circle",
    "custom",
    "fibonacci",
    "grid",
    "intersection",
    "linear",
    "mask",
    "math",
    "mesh",
    "particle",
    "path",
    "point",
    "random",
    "rose",
    "shapeEdge",
    "shapePoint",
    "shuffle",
    "sort",
    "transform",
    "voxelize",
  ].map((name) => `${name}Distribution`),
];
export const PRIMITIVE_KINDS = [
  "rectangle",
  "ellipse",
  "polygon",
  "star",
  "ring",
  "arc",
  "arrow",
  "cog",
  "superEllipse",
  "circle",
];
export const OTHER_PRIMITIVES = ["capsuleShape", "cogwheelGearShape", "squircleShape", "superShape"];
export const PRIMITIVES = [...PRIMITIVE_KINDS.map(primitiveGenerator), ...OTHER_PRIMITIVES];
const GENERATOR_SYNONYMS = new Map([
  ["cog", "cogwheel"],
  ["submesh", "mesh"],
]);

/** @param {string} kind */
export function primitiveGenerator(kind) {
  return kind === "cog" ? "cogwheelShape" : `${kind}Shape`;
}

/** @param {string} type */
export function isDuplicator(type) {
  return type === "duplicator" || type === "strokeDuplicator";
}

/** @param {string} name */
function generatorStem(name) {
  const stem = plainWord(name).replace(/(distribution|shape)$/, "");
  return GENERATOR_SYNONYMS.get(stem) ?? stem;
}

/**
 * For other layers no list is known, so Cavalry gets the type as given.
 * @param {string} layerType @param {string} given
 */
function generatorNamed(layerType, given) {
  if (!isDuplicator(layerType) && layerType !== "basicShape") return given;
  const known = isDuplicator(layerType) ? DISTRIBUTIONS : PRIMITIVES;
  const stem = generatorStem(given);
  const type = known.find((name) => generatorStem(name) === stem);
  if (type) return type;
  const short = known.map((name) => name.replace(/(Distribution|Shape)$/, ""));
  const problem = `The type was not applied, as a ${layerType} has no such generator`;
  throw unknownName("TYPE_NOT_FOUND", problem, given, short, `It takes ${short.join(", ")}.`);
}

/**
 * cavalry_set_distribution names a generator's settings without their prefix, so they are taken so too.
 * @param {string} id @param {Values} values
 */
function withGeneratorPrefix(id, values = {}) {
  /** @param {string} path */
  const isOwn = (path) =>
    unaliased(path) !== path ||
    ["trim", "filter"].includes(path) ||
    LIFETIME.has(path) ||
    api.hasAttribute(id, path.split(".")[0]);
  const prefixed = Object.entries(values).map(([path, value]) => [isOwn(path) ? path : `generator.${path}`, value]);
  return Object.fromEntries(prefixed);
}

/** @param {Operation<"layer" | "type">} op @param {Plan} plan @returns {Apply} */
export function planGenerator(op, plan) {
  const layer = plan.layer(op.layer);
  const type = generatorNamed(layer.type, op.type);
  if (layer.id && !api.hasAttribute(layer.id, "generator")) {
    throw new Refusal("TYPE_NOT_FOUND", `${quoted(type)} was not applied: ${layer.id} has no generator.`);
  }
  plan.overwrites(layer, "generator").changingParts.add("generator");
  plan.needsCheckpoint ||= Boolean(layer.id) && holdsWork(plan.tx, layer.id, "generator");
  if (layer.id) checkDressed(plan, layer, withGeneratorPrefix(layer.id, op.values));
  return (tx) => {
    const { id } = layer;
    const before = partType(id, "generator");
    if (before !== type && holdsWork(tx, id, "generator")) {
      tx.note(`The keys and connections of ${id}'s ${before} went with it.`);
    }
    if (!changePart(tx, id, "generator", type)) {
      const cause = `the generator of ${id} is still ${quoted(before)}`;
      throw notApplied(`${quoted(type)} was not applied: ${cause}. Check the type's name.`);
    }
    setDressed(tx, id, withGeneratorPrefix(id, op.values));
    return { before, after: type };
  };
}
