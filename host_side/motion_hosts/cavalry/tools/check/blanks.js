// Frames on which no layer shows. A short wait, a fade from nothing and a dip between two shots are no faults.

import { gapsBetween, joinSpans, spanHolds, spanLength } from "./spans.js";
import { affordableFrames } from "./tracks.js";

/** @import { Screen } from "./screen.js" */
/** @import { Fault, Span } from "./survey.js" */
/** @import { Track } from "./tracks.js" */

const LONGEST_BLANK_END_S = 1;
const LONGEST_DIP_S = 0.5;
const MOST_FRAMES_TRIED = 2000;

/** Among frames on which only moving layers could show. @param {Span[]} doubtful @param {Track[]} tracks @param {Screen} screen */
function blankAmong(doubtful, tracks, screen) {
  const movers = tracks
    .filter(({ member: { life } }) => doubtful.some(([first, last]) => life[0] <= last && first <= life[1]))
    .map((track) => ({ track, rests: track.rests() }));
  const affordable = affordableFrames(
    movers.map(({ track }) => track),
    screen,
    0.9,
  );
  const length = doubtful.reduce((sum, span) => sum + spanLength(span), 0);
  const stride = Math.ceil(length / Math.min(Math.max(affordable, 2), MOST_FRAMES_TRIED));
  /** @param {number} frame */
  const isBlank = (frame) =>
    movers.every(({ track, rests }) => rests.some(({ span }) => spanHolds(span, frame)) || track.see(frame).unseen);
  /** @type {Span[]} */
  const blank = [];
  for (const [first, last] of doubtful.filter((span) => spanLength(span) >= stride)) {
    for (let frame = first, from = first; ; frame = Math.min(frame + stride, last)) {
      const isEmpty = isBlank(frame);
      if (isEmpty) blank.push([Math.min(from, frame), frame]);
      from = isEmpty ? frame : Infinity;
      if (frame === last) break;
    }
  }
  return blank;
}

/** @param {Track[]} tracks @param {Screen} screen @returns {Fault[]} */
export function blankFaults(tracks, screen) {
  const { comp, range } = screen.survey;
  const showing = tracks.filter((track) => track.shown().length > 0 || !track.isThorough());
  const lives = showing.map(({ member }) => member.life);
  const bare = gapsBetween(range, lives);
  const filled = showing.flatMap((track) =>
    track.probed().flatMap(({ span, sights }) => (sights.some(({ unseen }) => unseen) ? [] : [span])),
  );
  const blank = joinSpans([...bare, ...blankAmong(gapsBetween(range, [...bare, ...filled]), showing, screen)]);
  const bareFrom = new Map(bare.map((span) => [span[0], spanLength(span)]));
  return blank.flatMap((frames) => {
    const [isFirst, isLast] = [frames[0] === range[0], frames[1] === range[1]];
    const longest = (isFirst || isLast ? LONGEST_BLANK_END_S : LONGEST_DIP_S) * screen.fps;
    // Where the last layer simply ends, even one frame flashes.
    const isCut = (bareFrom.get(frames[0]) ?? 0) > (isFirst ? LONGEST_DIP_S * screen.fps : 0);
    if (spanLength(frames) <= longest && !isCut && !(isFirst && isLast)) return [];
    const orEnd = isLast && !isFirst ? `, or end the comp at frame ${frames[0] - 1}` : "";
    const fix = `Extend a layer's inFrame or outFrame over them, or retime its keys${orEnd}.`;
    return [
      { kind: "blank_frames", layer: comp, frames, problem: `shows no layer on frames ${frames.join(" to ")}. ${fix}` },
    ];
  });
}
