// Finds layers and comps by what a person would call them, and visits a comp's frames.

import { Refusal } from "./failures.js";
import { remembered } from "./maps.js";
import { unknownName } from "./suggestions.js";
import { sure } from "./sure.js";
import { CANDIDATES_SHOWN, listed, quoted } from "./text.js";

/** @import { Context } from "./context.js" */

/** @param {string} text */
export function looksLikeId(text) {
  return /^[\w:]+#\d+$/.test(text);
}

/**
 * An id begins with its type, which saves a native call for each layer.
 * @param {string} id
 */
export function typeOf(id) {
  return id.slice(0, id.lastIndexOf("#"));
}

/**
 * Cavalry has no lookup by name, so this reads each name once. It is not kept for the next request:
 * a missed rename would send an edit to the wrong layer.
 * @param {string[]} ids @returns {Map<string, string[]>}
 */
export function idsByName(ids) {
  const index = new Map();
  for (const id of ids) remembered(index, api.getNiceName(id), () => []).push(id);
  return index;
}

/**
 * `role` opens the message, as in "target not found".
 * @param {string} name @param {string} role @param {Map<string, string[]>} index @param {string[]} otherNames
 */
export function layerNotFound(name, role, index, otherNames = []) {
  const known = looksLikeId(name) ? [...index.values()].flat() : [...otherNames, ...index.keys()];
  const others = known.filter((other) => other !== name);
  return unknownName("LAYER_NOT_FOUND", `${role} not found`, name, others, "cavalry_get_scene lists ids and names.");
}

/** @param {string[]} ids @param {string} name @param {string} role */
export function onlyOne(ids, name, role) {
  if (ids.length === 1) return ids[0];
  // A precomp and its reference share a name. The comp can be asked for as one.
  const reference = ids.length === 2 && ids.find((id) => typeOf(id) === "compositionReference");
  if (reference && ids.includes(api.getCompFromReference(reference))) return reference;
  const candidates = ids.slice(0, CANDIDATES_SHOWN);
  const comps = candidates.map((id) => api.getParentComp(id));
  const areApart = new Set(comps).size > 1;
  const places = ids.map((id, at) => (areApart && comps[at] ? `${id} in ${quoted(api.getNiceName(comps[at]))}` : id));
  const fix = `Give the ${role}'s id${areApart ? ", or `comp` if the tool takes it" : ""}.`;
  const message = `${ids.length} layers are named ${quoted(name)}: ${listed(places)}. ${fix}`;
  throw new Refusal("AMBIGUOUS_NAME", message, { candidates });
}

/**
 * Of several layers with one name, those in the comp that the call has asked for, if any are.
 * @param {string[]} ids @param {string | undefined} comp
 */
export function nearestTo(ids, comp) {
  const near = comp && ids.length > 1 ? ids.filter((id) => api.getParentComp(id) === comp) : [];
  return near.length > 0 ? near : ids;
}

/** @param {string} name @param {string[]} ids @param {string} role @param {string} [comp] */
function onlyNamed(name, ids, role, comp) {
  const index = idsByName(ids);
  if (!index.has(name)) throw layerNotFound(name, role, index);
  return onlyOne(nearestTo(sure(index.get(name)), comp), name, role);
}

/** @param {string} idOrName @param {string} role @param {string} [comp] The call's, if it gave one. */
export function resolveLayer(idOrName, role = "layer", comp = undefined) {
  if (looksLikeId(idOrName) && api.layerExists(idOrName)) return idOrName;
  return onlyNamed(idOrName, api.getAllSceneLayers(), role, comp);
}

/** @param {string} idOrName */
export function resolveComp(idOrName) {
  const comps = api.getComps();
  return comps.includes(idOrName) ? idOrName : onlyNamed(idOrName, comps, "comp");
}

/** @param {string | undefined} comp */
export function compOrActive(comp) {
  return comp ?? api.getActiveComp();
}

/** @param {string} comp @returns {number[]} */
export function frameRangeOf(comp) {
  return [api.get(comp, "startFrame"), api.get(comp, "endFrame")];
}

/**
 * In the order of the Scene Window. It skips the branches in `seen`, and adds the rest to that.
 * @param {string} root @param {Set<string>} seen
 */
export function withDescendants(root, seen = new Set()) {
  const family = [];
  const waiting = [root];
  while (waiting.length > 0) {
    const id = sure(waiting.pop());
    if (seen.has(id)) continue;
    seen.add(id);
    family.push(id);
    for (const child of api.getChildren(id).reverse()) waiting.push(child);
  }
  return family;
}

/**
 * The comp whose playhead a layer's values follow; undefined for an asset or a render item.
 * @param {string} id
 */
export function compOf(id) {
  return typeOf(id) === "compNode" ? id : api.getParentComp(id) || undefined;
}

/**
 * The layer that a read is about. One outside the active comp shows the agent nothing of that comp.
 * @param {string} idOrName @param {Context} context @param {string} [role]
 */
export function layerToRead(idOrName, context, role) {
  const id = resolveLayer(idOrName, role);
  context.layerComp = compOf(id);
  context.layerRead = id;
  return id;
}

/**
 * Runs `action` with that comp active and its playhead at that frame; either may be left out.
 * @template T
 * @param {string | undefined} comp @param {number | null | undefined} frame @param {() => T} action
 */
export function atFrame(comp, frame, action) {
  const activeComp = api.getActiveComp();
  const switches = comp !== undefined && comp !== "" && comp !== activeComp;
  // Changing the comp can clear the selection.
  const selection = switches ? api.getSelection() : [];
  let playhead = null;
  try {
    if (switches) api.setActiveComp(comp);
    if (frame !== undefined && frame !== null && frame !== api.getFrame()) {
      playhead = api.getFrame();
      api.setFrame(frame);
      // setFrame clamps to the comp's range without a word.
      if (api.getFrame() !== frame) {
        const id = comp || activeComp;
        const range = frameRangeOf(id).join(" to ");
        throw new Refusal("FRAME_OUT_OF_RANGE", `Frame ${frame} is outside ${id}, which runs from ${range}.`);
      }
    }
    return action();
  } finally {
    if (playhead !== null) api.setFrame(playhead);
    if (switches) {
      api.setActiveComp(activeComp);
      api.select(selection);
    }
  }
}
