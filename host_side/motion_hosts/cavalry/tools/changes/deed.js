// What one call does to the scene, which is from then on that agent's own. A handler names each
// layer before it changes it, and the toolbox records the outcome, however the call ends.

import { feedsOf } from "../inputs.js";
import { typeOf } from "../layers.js";
import { remembered } from "../maps.js";
import { holderOf } from "../snapshots/stacking.js";
import { childrenReader, lookAt, needsQuerying, snapshotOf, uuidOf } from "./looks.js";
import { noteRestacking } from "./order.js";
import { noteLook, noteStack, noteWrite, ownTrace, recordToEdit } from "./records.js";
import { withWitness } from "./viewers.js";

/** @import { Look } from "./looks.js" */
/** @import { Witness, WitnessedContext } from "./viewers.js" */

/** @typedef {WitnessedContext & {deed?: Deed}} DeedContext */

const LAYERS_SAMPLED = 20;
const STRETCHES_KEPT = 16;

export class Deed {
  constructor() {
    /** @type {Map<string, Look>} */
    this.before = new Map();
    // Of layers that are known to be still there, where the handler has read them anyway.
    /** @type {Map<string, Look>} */
    this.after = new Map();
    this.childrenOf = childrenReader();
    // The children of each group or comp in which layers may come, go or move.
    /** @type {Map<string, string[]>} */
    this.stacks = new Map();
    /** @type {Set<string>} */
    this.made = new Set();
    // A handler that knows what it deleted can spare these calls.
    this.exists = (/** @type {string} */ id) => api.layerExists(id);
    /** @type {Set<string> | null} */
    this.sceneBefore = null;
    // Layers that were as the agent knew them, so that it knows all of them afterwards too.
    /** @type {Set<string>} */
    this.known = new Set();
    this.hasReachedAll = false;
    // Nothing that the agent saw holds for a scene that it loads, even under the same scene_id.
    this.loadsScene = false;
  }

  /** For a layer that may change. @param {string} id */
  reach(id) {
    return remembered(this.before, id, () => lookAt(id));
  }

  /** @param {string} holder */
  reachStack(holder) {
    if (holder) remembered(this.stacks, holder, () => api.getChildren(holder).filter((id) => !this.made.has(id)));
  }

  /** For the layers that these feed. @param {string[]} ids @param {(node: string) => string} layerOfNode */
  reachFed(ids, layerOfNode) {
    for (const [, { layer }] of ids.flatMap((id) => feedsOf(id))) {
      const fed = layerOfNode(layer);
      if (fed && !this.made.has(fed)) this.reach(fed);
    }
  }

  // For calls that make layers and do not say which.
  mayMakeLayers() {
    this.sceneBefore ??= new Set(api.getAllSceneLayers().filter((id) => !this.made.has(id)));
  }

  // For calls whose reach is not known.
  reachAll() {
    if (this.hasReachedAll) return;
    this.hasReachedAll = true;
    this.mayMakeLayers();
    for (const id of api.getAllSceneLayers().filter((other) => !this.made.has(other))) {
      this.reachStack(this.reach(id).holder);
    }
  }

  /** No layer has another holder unless a stack was reached. @param {string} id @param {Look} before */
  lookAgain(id, { isQueried = false, holder }) {
    return lookAt(id, isQueried, this.stacks.size > 0 ? undefined : holder);
  }

  /** @param {Witness} witness */
  record(witness) {
    const at = witness.tick();
    const { sceneBefore, made } = this;
    if (sceneBefore) for (const id of api.getAllSceneLayers()) if (!sceneBefore.has(id)) made.add(id);
    /** @type {Map<string, string[]>} */
    const arrivals = new Map([...this.stacks.keys()].map((holder) => [holder, []]));
    for (const [id, before] of this.before) {
      const after = this.exists(id) ? (this.after.get(id) ?? this.lookAgain(id, before)) : null;
      if (after?.uuid !== before.uuid || made.has(id)) {
        noteDeletion(witness, id, at, before);
        if (after) made.add(id);
        continue;
      }
      if (after.holder !== before.holder) remembered(arrivals, after.holder, () => []).push(id);
      noteWrite(witness, id, at, before, after);
      if (typeOf(id) === "compNode") noteStretch(witness, id, at, before, after);
      if (this.known.has(id)) noteLook(witness, id, { at, look: after });
    }
    this.recordMade(witness, at, arrivals);
    for (const [holder, arrived] of arrivals) {
      if (holder && !made.has(holder) && this.exists(holder)) this.recordStack(witness, holder, at, arrived);
    }
  }

  /** @param {Witness} witness @param {number} at @param {Map<string, string[]>} arrivals By holder. */
  recordMade(witness, at, arrivals) {
    const { childrenOf } = this;
    const made = [...this.made].filter((id) => this.exists(id));
    /** @type {Map<string, string>} */
    const holders = new Map();
    /** Asked for one, a holder tells of all its children. @param {string} holder */
    const noteHolder = (holder) => {
      if (holder) for (const child of childrenOf(holder)) if (this.made.has(child)) holders.set(child, holder);
      return holder;
    };
    for (const id of made) noteHolder(id);
    for (const id of made) {
      const holder = holders.get(id) ?? noteHolder(holderOf(id));
      const [known, children] = [this.after.get(id), childrenOf(id)];
      const look = known ? { ...known, holder } : lookAt(id, needsQuerying(id, childrenOf), holder);
      const trace = ownTrace(witness, id, look.uuid);
      Object.assign(trace, {
        made: { at, look: witness.viewer.watch && look },
        facts: {},
        unread: [],
        stack: undefined,
      });
      if (children.length > 0) noteRestacking(trace, at, [], children, children);
      noteLook(witness, id, { at, look });
      noteStack(witness, id, { at, children });
      remembered(arrivals, holder, () => []).push(id);
    }
  }

  /** @param {Witness} witness @param {string} holder @param {number} at @param {string[]} arrived */
  recordStack(witness, holder, at, arrived) {
    const after = this.childrenOf(holder);
    const newcomers = new Set(arrived);
    const before = (this.stacks.get(holder) ?? after).filter((id) => !newcomers.has(id));
    if (arrived.length === 0 && before.join() === after.join()) return;
    noteRestacking(
      ownTrace(witness, holder, this.before.get(holder)?.uuid ?? uuidOf(holder)),
      at,
      before,
      after,
      arrived,
    );
  }
}

/**
 * The agent keeps the id, which may come to mean another layer.
 * @param {Witness} witness @param {string} id @param {number} at @param {Look} look
 */
function noteDeletion(witness, id, at, { uuid }) {
  const trace = ownTrace(witness, id, uuid);
  const record = recordToEdit(witness, id);
  noteLook(witness, id, { at, look: { uuid, holder: "" } });
  delete record.stacks[witness.key];
  // No copy of the scene has a layer that came and went since the latest.
  const isInNoCopy = trace.made && trace.made.at > witness.roll.lastWatchAt && !trace.deletedAt;
  if (isInNoCopy) record.traces.splice(record.traces.indexOf(trace), 1);
  else Object.assign(trace, { deletedAt: at, made: undefined, facts: {}, unread: [], stack: undefined });
}

/**
 * Layers that ran to a comp's end may follow it. A few of them show whether they do.
 * @param {Witness} witness @param {string} comp @param {number} at @param {Look} before @param {Look} after
 */
function noteStretch(witness, comp, at, before, after) {
  const [from, to] = [before, after].map((look) => snapshotOf(comp, look).values.endFrame);
  if (from === to) return;
  const sample = api.getChildren(comp).slice(0, LAYERS_SAMPLED);
  if (sample.some((id) => api.isShape(id) && api.getOutFrame(id) - 1 === from)) return;
  const trace = ownTrace(witness, comp, after.uuid);
  const stretch = {
    at,
    from: from ?? api.getAttributeDefinition(comp, "endFrame")?.default,
    to: api.get(comp, "endFrame"),
  };
  trace.stretches = [...(trace.stretches ?? []), stretch].slice(-STRETCHES_KEPT);
}

/** @param {DeedContext} context */
export function deedOf(context) {
  context.deed ??= new Deed();
  return context.deed;
}

/** At the end of every request. @param {DeedContext} context */
export function closeRecord(context) {
  const { deed } = context;
  if (deed) withWitness(context, (witness) => (deed.loadsScene ? witness.dismiss() : deed.record(witness)));
  context.witness?.shelf.endRequest();
}
