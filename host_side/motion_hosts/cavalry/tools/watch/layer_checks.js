// Layers and generators that Cavalry does not make, or makes in the wrong place, without a word.

import { DISTRIBUTIONS, isDuplicator, PRIMITIVE_KINDS, PRIMITIVES, primitiveGenerator } from "../edit/generators.js";
import { typeOf } from "../layers.js";
import { PAINT_TYPES } from "../parts.js";
import { didYouMean, nearest } from "../suggestions.js";
import { quoted } from "../text.js";
import { checkLayer } from "./value_checks.js";

/** @import { Watch } from "./watch.js" */

const MADE_OTHERWISE = new Map([
  ["compNode", "api.createComp"],
  ["footageShape", "api.addAssetToComp"],
  ["compositionReference", "api.createCompReference"],
  ...PRIMITIVE_KINDS.map((kind) => /** @type {const} */ ([kind, "api.primitive"])),
]);
const GENERATOR_TYPES = new Set([...PRIMITIVES, ...DISTRIBUTIONS]);

/** @param {Watch} watch @param {string} id @param {Record<string, string>} parts */
export function checkPlace(watch, id, parts = {}) {
  const { known } = watch;
  known.noteMade(id, parts);
  if (!known.doubtsSelection) return;
  known.doubtsSelection = false;
  const parent = api.getParent(id);
  if (!parent) return;
  const fix = "Call api.select([]) first, or give it a parent.";
  watch.warn(`place ${id}`, () => `${id} landed beside the selection, inside ${parent}. ${fix}`);
}

/** @param {Watch} watch @param {any[]} args */
export function noteParenting(watch, [id]) {
  watch.findings.withdraw(`place ${id}`);
  watch.known.doubtsSelection = true;
  checkLayer(watch, id);
}

/** @param {string} type */
function whyNotCreated(type) {
  const call = MADE_OTHERWISE.get(type);
  if (call) return `A ${type} is not made this way. Use ${call}.`;
  const types = api.getAllLayerTypes(true).map((known) => known.type);
  return `Type does not exist: ${quoted(type)}.${didYouMean(nearest(type, types))} cavalry_api_search lists the types.`;
}

/** @param {Watch} watch @param {any[]} args @param {string} id */
export function checkCreate(watch, args, id) {
  const type = args[0];
  if (!id) return watch.warn(`type ${type}`, () => `Nothing was made. ${whyNotCreated(type)}`);
  checkPlace(watch, id);
  if (!GENERATOR_TYPES.has(type)) return;
  watch.warn(
    `type ${type}`,
    () => `${id} is a bare generator, which draws nothing. Use api.primitive or setGenerator.`,
  );
}

/** @param {Watch} watch @param {any[]} args @param {string} id */
export function checkPrimitive(watch, args, id) {
  const kind = args[0];
  if (id) return checkPlace(watch, id, { generator: primitiveGenerator(kind), material: PAINT_TYPES.material });
  watch.warn(`kind ${kind}`, () => `Nothing was made: ${quoted(kind)} is none of ${PRIMITIVE_KINDS.join(", ")}.`);
}

/** @param {Watch} watch @param {any[]} args */
export function checkGenerator(watch, [id, slot, type]) {
  const pairing = `${type} in ${typeOf(id)}.${slot}`;
  const isSkipped = !checkLayer(watch, id);
  watch.known.layers.delete(id);
  if (isSkipped || watch.known.proven.has(pairing)) return;
  if (api.getCurrentGeneratorType(id, slot) === type) return void watch.known.proven.add(pairing);
  watch.warn(pairing, () => {
    const slots = api.getGenerators(id);
    if (!slots.includes(slot)) return `${id} has no generator in ${quoted(slot)}.${didYouMean(slots)}`;
    const types = isDuplicator(typeOf(id)) ? DISTRIBUTIONS : typeOf(id) === "basicShape" ? PRIMITIVES : [];
    return `${id} ignored the type ${quoted(type)}.${didYouMean(nearest(type, types)) || " Check its name."}`;
  });
}
