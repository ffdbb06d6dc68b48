// For each layer id: what each agent saw of it, and what each has done to it. A change that no
// agent's trace accounts for is the artist's.

import { factsWritten } from "./facts.js";
import { charactersOf, childrenReader, isSameText, lookAt, needsQuerying } from "./looks.js";
import { withWitness } from "./viewers.js";

/** @import { Context } from "../context.js" */
/** @import { Fact } from "./facts.js" */
/** @import { Look } from "./looks.js" */
/** @import { Restacking } from "./order.js" */
/** @import { Witness } from "./viewers.js" */

/** @typedef {{at: number, attempt?: string}} Shown With no attempt, the agent knows it from its own write. */
/** @typedef {Shown & {look: Look}} Sighting */
/** @typedef {Shown & {children: string[]}} StackSighting */
/** @typedef {Fact & {at: number, isQueried?: boolean}} WrittenFact */

/**
 * @typedef {object} Trace What one agent has done to one of the layers that have had the id.
 * @property {string} key
 * @property {string} name
 * @property {string} uuid
 * @property {Record<string, WrittenFact>} facts The latest of each, oldest first.
 * @property {{at: number, before: Look, after: Look}[]} unread Writes whose facts are not yet worked out.
 * @property {number} [lastAt] Its latest write.
 * @property {{at: number, look?: Look}} [made]
 * @property {number} [deletedAt]
 * @property {Restacking} [stack]
 * @property {{at: number, from: number, to: number}[]} [stretches] Of a comp whose layers followed its end.
 */

/**
 * @typedef {object} LayerRecord Sightings are by viewer, oldest first.
 * @property {Record<string, Sighting[]>} looks
 * @property {Record<string, StackSighting[]>} stacks
 * @property {Trace[]} traces
 * @property {Record<string, Sighting>} [offered] What each will have seen, once get_changes has listed its changes.
 */

const LAYERS_PER_FILE = 4;
const SIGHTING_CHARACTERS = 150;
const UNHEARD_KEPT = 4;
const UNREAD_KEPT = 2;
const TRACES_KEPT = 64;

/** @param {string} id */
function fileOfLayer(id) {
  return `layers-${Math.floor(Number(id.slice(id.lastIndexOf("#") + 1)) / LAYERS_PER_FILE)}`;
}

/** @param {Witness} witness @param {string} id @returns {LayerRecord} */
export function layerRecord({ shelf }, id) {
  return shelf.read(fileOfLayer(id))[id] ?? { looks: {}, stacks: {}, traces: [] };
}

/** @param {Witness} witness @param {string} id @returns {LayerRecord} */
export function recordToEdit({ shelf }, id) {
  const records = shelf.edit(fileOfLayer(id));
  records[id] ??= { looks: {}, stacks: {}, traces: [] };
  return records[id];
}

/**
 * The latest that has reached the agent. Failing that, the first is the safest to go by.
 * @template {Shown} T
 * @param {Witness} witness @param {Record<string, T[]>} table @returns {T | undefined}
 */
export function countedIn(witness, table) {
  const sightings = table[witness.key]?.filter(({ at }) => at > witness.viewer.since);
  return sightings?.findLast(({ attempt }) => witness.hasHeard(attempt)) ?? sightings?.[0];
}

/**
 * @template {Shown} T
 * @param {Witness} witness @param {Record<string, T[]>} table @param {T} sighting
 */
export function addSighting(witness, table, sighting) {
  const { key, roll, viewer } = witness;
  witness.shelf.weigh(SIGHTING_CHARACTERS);
  const counted = sighting.attempt ? countedIn(witness, table) : undefined;
  if (!(key in table)) for (const other in table) if (!(other in roll.viewers)) delete table[other];
  if (!counted) {
    table[key] = [sighting];
    return;
  }
  if (counted.at >= sighting.at) return;
  const awaited = table[key].filter(({ at, attempt = "" }) => at > counted.at && viewer.awaited.includes(attempt));
  table[key] = [counted, ...awaited.slice(-UNHEARD_KEPT), sighting];
}

/** @param {Witness} witness @param {string} id @param {Sighting} sighting */
export function noteLook(witness, id, sighting) {
  const { looks } = recordToEdit(witness, id);
  const other = Object.keys(looks).findLast((key) => key !== witness.key);
  const shared = other && looks[other].at(-1)?.look;
  if (!shared || !isSameText(shared, sighting.look)) witness.shelf.weigh(charactersOf(sighting.look));
  addSighting(witness, looks, sighting);
}

/** @param {Witness} witness @param {string} id @param {Sighting} sighting */
export function offerLook(witness, id, sighting) {
  const record = recordToEdit(witness, id);
  const others = Object.entries(record.offered ?? {}).filter(([key]) => key in witness.roll.viewers);
  record.offered = { ...Object.fromEntries(others), [witness.key]: sighting };
  witness.shelf.weigh(charactersOf(sighting.look));
}

/** @param {Witness} witness @param {string} id @param {StackSighting} sighting */
export function noteStack(witness, id, sighting) {
  witness.shelf.weigh(16 * sighting.children.length);
  addSighting(witness, recordToEdit(witness, id).stacks, sighting);
}

/** The reply shows these layers as they are now. @param {Witness} witness @param {string[]} ids */
export function showLayers(witness, ids) {
  const shown = { at: witness.show(), attempt: witness.attempt };
  const childrenOf = childrenReader();
  for (const id of ids) {
    noteLook(witness, id, { ...shown, look: lookAt(id, needsQuerying(id, childrenOf)) });
    noteStack(witness, id, { ...shown, children: childrenOf(id) });
  }
}

/** @param {Witness} witness @param {string} holder */
export function showStack(witness, holder) {
  noteStack(witness, holder, { at: witness.show(), attempt: witness.attempt, children: api.getChildren(holder) });
}

/** For a read. @param {Context} context @param {string[]} ids */
export function noteRead(context, ids) {
  context.afterReply(() => withWitness(context, (witness) => showLayers(witness, ids)));
}

/** The caller's own, to add to. @param {Witness} witness @param {string} id @param {string} uuid @returns {Trace} */
export function ownTrace(witness, id, uuid) {
  const { key, name } = witness;
  const { traces } = recordToEdit(witness, id);
  let trace = traces.find((other) => other.key === key && other.uuid === uuid);
  if (!trace) {
    trace = { key, name, uuid, facts: {}, unread: [] };
    if (traces.push(trace) > TRACES_KEPT) traces.shift();
  }
  trace.name = name;
  if (witness.viewer.watch && !(id in witness.shelf.read(`touched-by-${key}`))) {
    witness.shelf.edit(`touched-by-${key}`)[id] = true;
  }
  return trace;
}

/** For a layer that exists. @param {string} id @param {Trace} trace @param {number} left */
export function readWrites(id, trace, left = 0) {
  for (const { at, before, after } of trace.unread.splice(0, trace.unread.length - left)) {
    for (const fact of factsWritten(id, before, after)) {
      const name = `${fact.section} ${fact.path}`;
      delete trace.facts[name];
      trace.facts[name] = { ...fact, at, isQueried: after.isQueried };
    }
  }
}

/** @param {Witness} witness @param {string} id @param {number} at @param {Look} before @param {Look} after */
export function noteWrite(witness, id, at, before, after) {
  const trace = ownTrace(witness, id, after.uuid);
  const last = trace.unread.at(-1);
  trace.lastAt = at;
  witness.shelf.weigh(charactersOf(after));
  // If nobody has looked in between, two writes running are one.
  if (last && last.at > witness.roll.lastLookAt && isSameText(last.after, before)) Object.assign(last, { at, after });
  else trace.unread.push({ at, before, after });
  readWrites(id, trace, after.snapshot ? 0 : UNREAD_KEPT);
}
