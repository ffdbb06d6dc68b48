// Finds what a viewer would take for a mistake. It only reads, and puts the playhead back.

import { atFrame, compOrActive } from "../layers.js";
import { watchLeftOut } from "../left_out.js";
import { sameValue } from "../numbers.js";
import { pageFrom } from "../pages.js";
import { tool } from "../registry.js";
import { listed } from "../text.js";
import { blankFaults } from "./blanks.js";
import { missingFileFaults, strayKeyFaults, textFaults } from "./contents.js";
import { placementFaults } from "./placement.js";
import { Screen } from "./screen.js";
import { seamFaults } from "./seams.js";
import { asFinding, surveyNested } from "./survey.js";
import { followLayers } from "./tracks.js";

/** @import { Context } from "../context.js" */
/** @import { Member, Survey } from "./survey.js" */

// What the closer looks may bring a check to, in native calls. A small scene gets as many as this many layers.
const CALLS_PER_LAYER = 44;
const LAYERS_ALLOWED_FOR = 600;
const SEAM_CALLS_PER_LAYER = 16;

/** Whether a reference shows its comp just as it is, edge on edge. @param {Member} reference @param {string} nested */
function fillsItsComp(reference, nested) {
  /** @param {string} comp */
  const sizeOf = (comp) => api.get(comp, "resolution");
  /** @param {Member} layer */
  const isUnmoved = (layer) =>
    Object.entries({ position: 0, pivot: 0, rotation: 0, scale: 1 }).every(
      ([path, rest]) => !layer.varies(path) && Object.values(api.get(layer.id, path)).every((value) => value === rest),
    );
  const line = reference.lineage().filter(({ isTimed }) => isTimed);
  return sameValue(sizeOf(nested), sizeOf(api.getParentComp(reference.id))) && line.every(isUnmoved);
}

/**
 * @param {Survey} survey
 * @param {{isOutermost: boolean, isFramed: boolean, loop: boolean, callsPerLayer: number, checkedInside: Set<string>}} how
 */
function checkOneComp(survey, { isOutermost, isFramed, loop, callsPerLayer, checkedInside }) {
  const checksSeam = loop && isOutermost;
  const allowance = (callsPerLayer - (checksSeam ? SEAM_CALLS_PER_LAYER : 0)) * survey.members.length;
  const screen = new Screen(survey, isFramed, allowance);
  const { playhead } = screen;
  try {
    const strayKeys = strayKeyFaults(survey);
    const tracks = followLayers(screen);
    const texts = textFaults(tracks, screen);
    const { faults, unsure } = placementFaults(tracks, screen, checkedInside);
    // A nested comp is often meant to be empty for a while.
    const blanks = isOutermost ? blankFaults(tracks, screen) : [];
    const seams = checksSeam ? seamFaults(tracks, screen) : [];
    return { faults: [...blanks, ...faults, ...texts, ...seams, ...strayKeys], unsure };
  } finally {
    if (screen.playhead !== playhead) api.setFrame(playhead);
  }
}

/** @param {{comp?: string, loop: boolean, offset: number}} args @param {Context} context */
function checkComp({ comp, loop, offset }, context) {
  const id = compOrActive(comp);
  const leftOut = watchLeftOut();
  const comps = surveyNested(id);
  const count = comps.reduce((sum, { survey }) => sum + survey.members.length, 0);
  const callsPerLayer = CALLS_PER_LAYER * Math.max(LAYERS_ALLOWED_FOR / Math.max(count, 1), 1);
  const framed = new Set([id]);
  /** @type {Set<string>} */
  const checkedInside = new Set();
  for (const { survey, references } of comps.slice(1)) {
    /** @param {Member} reference */
    const isWhole = (reference) => framed.has(api.getParentComp(reference.id)) && fillsItsComp(reference, survey.comp);
    const whole = references.filter(isWhole);
    for (const reference of whole) checkedInside.add(reference.id);
    if (whole.length === references.length || references.every((reference) => api.get(reference.id, "artboard")))
      framed.add(survey.comp);
  }
  const results = comps.map(({ survey }) => {
    const how = {
      isOutermost: survey.comp === id,
      isFramed: framed.has(survey.comp),
      loop,
      callsPerLayer,
      checkedInside,
    };
    return atFrame(survey.comp, null, () => checkOneComp(survey, how));
  });
  const faults = [...missingFileFaults(comps.map(({ survey }) => survey)), ...results.flatMap((one) => one.faults)];
  const unsure = results.flatMap((one) => one.unsure);
  const [findings, rest] = pageFrom(faults, offset, context.budget, asFinding);
  /** @type {Record<string, number>} */
  const counts = {};
  for (const { kind } of faults) counts[kind] = (counts[kind] ?? 0) + 1;
  const doubt = `Not seen on the frames that were looked at, though they may show on others: ${listed(unsure)}.`;
  return {
    comp: id,
    layers_checked: count,
    findings,
    ...(findings.length < faults.length && { counts }),
    ...rest,
    ...(unsure.length > 0 && { unsure: doubt }),
    ...leftOut(),
  };
}

tool("cavalry_check", checkComp, { freshTurn: true });
