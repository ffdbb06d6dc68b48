// Restricted Mode: on a Starter licence, Cavalry neither saves nor renders a scene with Pro layers.
// Its calls then only fail, and from 2.7 they may not, so this explains and never refuses.

import { Failure } from "./failures.js";
import { typeOf } from "./layers.js";
import { remembered } from "./maps.js";
import { CANDIDATES_SHOWN, listed, shorten } from "./text.js";

/** @import { ExecutionState } from "../messages.js" */

function proLayers() {
  if (!api.isRestrictedLicence()) return [];
  const isPro = new Map();
  return api.getAllSceneLayers().filter((id) => remembered(isPro, typeOf(id), () => api.isProLayerType(typeOf(id))));
}

/** @param {string[]} ids */
function restrictionBy(ids) {
  /** @param {string} id */
  const withName = (id) => `"${shorten(api.getNiceName(id), 40)}" (${id})`;
  const named = ids.map((id, index) => (index < CANDIDATES_SHOWN ? withName(id) : id));
  return (
    `Cavalry has a Starter licence, and the scene has Pro layers: ${listed(named)}. In this Restricted Mode, saves, ` +
    "renders and checkpoints fail. Have the user delete those layers in Cavalry, sign in with a Pro licence, or " +
    "install Cavalry 2.7 or later, where they are free."
  );
}

// A field for a result; it is empty in the usual case.
export function licenceWarning() {
  const ids = proLayers();
  return ids.length > 0 ? { restricted: restrictionBy(ids) } : {};
}

/**
 * Call this when a save or a render has failed, before giving any other reason.
 * @param {ExecutionState} state @param {string} outcome
 */
export function blameLicence(state, outcome) {
  const ids = proLayers();
  if (ids.length === 0) return;
  const details = { pro_layers: ids.slice(0, CANDIDATES_SHOWN) };
  throw new Failure(state, "LICENCE_RESTRICTED", `${outcome} ${restrictionBy(ids)}`, details);
}

/**
 * A field for a render's result, where the licence is documented to shrink the picture.
 * @param {string} comp @param {number} scale
 */
export function shrinkWarning(comp, scale) {
  if (!api.isRestrictedLicence()) return {};
  const { x, y } = api.get(comp, "resolution");
  if (x * scale <= 1920 && y * scale <= 1080) return {};
  return {
    restricted: "Before Cavalry 2.7, a Starter licence scales a render down to fit 1920 x 1080. Check its size.",
  };
}
