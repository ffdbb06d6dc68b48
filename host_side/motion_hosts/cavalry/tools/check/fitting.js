// Whether the texts that a row of a sheet sets still fit. No one looks at every version.

import { atFrame, typeOf } from "../layers.js";
import { textFaults } from "./contents.js";
import { cutAtEdge } from "./placement.js";
import { overhang, Screen } from "./screen.js";
import { surveyNested } from "./survey.js";
import { followLayers } from "./tracks.js";

/** @import { Fault, Survey } from "./survey.js" */
/** @import { Track } from "./tracks.js" */

const CALLS_PER_TEXT = 200;

/**
 * A text whose mask cuts an end whenever it shows, unless it runs through like a ticker. In a design
 * that may be meant, so `cavalry_check` does not say it.
 * @param {Track} track @returns {Fault | undefined}
 */
function cutByMask(track) {
  const { member, screen } = track;
  const isSliding = member.lineage().some((layer) => layer.varies("position.x"));
  const held = new Set(track.rests().flatMap(({ span: [first, last] }) => (last > first ? first : [])));
  const sights = [...track.sights].filter(([frame]) => !isSliding || held.has(frame));
  const cuts = sights.flatMap(([frame, { box, unseen }]) => {
    if (!box || unseen) return [];
    screen.frame = frame;
    const whole = screen.bounds(member, true);
    return Math.max(overhang(whole, box, "left"), overhang(whole, box, "right"));
  });
  if (cuts.length === 0 || Math.min(...cuts) <= 1) return undefined;
  const problem = `is cut by its mask, by ${Math.ceil(Math.min(...cuts))} px. Shorten it, or give it a textBoxSize and autoScaleFontSize.`;
  return { kind: "text_overflow", layer: member.id, frames: member.life, problem };
}

/** @param {Survey} survey @param {boolean} isFramed */
function misfitsIn(survey, isFramed) {
  survey.spent = 0;
  const screen = new Screen(survey, isFramed, CALLS_PER_TEXT * survey.members.length);
  const { playhead } = screen;
  try {
    const tracks = followLayers(screen);
    return [...textFaults(tracks, screen), ...tracks.flatMap((track) => cutAtEdge(track) ?? cutByMask(track) ?? [])];
  } finally {
    if (screen.playhead !== playhead) api.setFrame(playhead);
  }
}

/**
 * Surveys the comp once, and gives the function that looks at the texts among `layers` as they then are.
 * @param {string} comp @param {string[]} layers @returns {() => Fault[]}
 */
export function watchTexts(comp, layers) {
  const texts = new Set([...new Set(layers)].filter((id) => typeOf(id) === "textShape"));
  const surveys = texts.size > 0 ? surveyNested(comp).map(({ survey }) => survey) : [];
  for (const survey of surveys) survey.members = survey.members.filter(({ id }) => texts.has(id));
  return () =>
    surveys
      .filter(({ members }) => members.length > 0)
      .flatMap((survey) => atFrame(survey.comp, null, () => misfitsIn(survey, survey.comp === comp)));
}
