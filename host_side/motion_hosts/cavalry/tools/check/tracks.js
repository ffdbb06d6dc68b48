// Each layer's way through time. Its life is cut at the keys that bear on it, and each stretch is
// looked at on three frames. So the cost follows the number of keys, not of frames.

import { BOX_SIDES, PAINTED_TYPES } from "./screen.js";
import { spanHolds, spanLength, spreadOver } from "./spans.js";

/** @import { Screen, Sight } from "./screen.js" */
/** @import { Member, Span } from "./survey.js" */

/** @typedef {{span: Span, sight: Sight}} Rest Frames on which a layer stays as it is. */

// A share of a stretch at which no usual swing or turn is back where it began.
const OFF_BEAT = 0.382;
const MOST_FRAMES_SEARCHED = 300;
const READ_EACH_FRAME = ["hidden", "opacity", "material.alpha", "material.materialColor.a", "masks", "trackMattes"];

/** @param {Sight} a @param {Sight} b */
function looksAlike(a, b) {
  const [one, other] = [a.box, b.box];
  const isInPlace = one && other ? BOX_SIDES.every((side) => Math.abs(one[side] - other[side]) < 0.01) : one === other;
  return isInPlace && a.unseen === b.unseen && Math.abs(a.opacity - b.opacity) < 1e-4;
}

export class Track {
  /** @param {Member} member @param {Screen} screen */
  constructor(member, screen) {
    this.member = member;
    this.screen = screen;
    const { life } = member;
    const influences = member.influences();
    this.isLively = !PAINTED_TYPES.has(member.type) || influences.some(({ changing }) => changing.length > 0);
    const marks = new Set(influences.flatMap(({ keys }) => [...keys.values()].flat().map(Math.round)));
    const starts = [...marks.add(life[0])].filter((frame) => spanHolds(life, frame)).sort((a, b) => a - b);
    /** @type {Span[]} */
    this.stretches = starts.map((start, index) => [start, (starts[index + 1] ?? life[1] + 1) - 1]);
    this.callsPerFrame = 1 + READ_EACH_FRAME.filter((path) => member.varies(path)).length;
    /** @type {Map<number, Sight>} */
    this.sights = new Map();
  }

  /** @param {number} frame */
  see(frame) {
    const sight = this.screen.sight(this.member, frame);
    this.sights.set(frame, sight);
    return sight;
  }

  /** @param {Span} stretch */
  probesOf([first, last]) {
    return this.isLively ? [first, Math.round(first + OFF_BEAT * (last - first)), last] : [first];
  }

  /** The stretches that have been looked at, with what was seen. */
  probed() {
    return this.stretches.flatMap((span) => {
      const sights = this.probesOf(span).flatMap((frame) => this.sights.get(frame) ?? []);
      return sights.length === this.probesOf(span).length ? [{ span, sights }] : [];
    });
  }

  rests() {
    /** @type {Rest[]} */
    const rests = [];
    for (const { span, sights } of this.probed()) {
      if (!sights.every((sight) => looksAlike(sight, sights[0]))) continue;
      const before = rests.at(-1);
      if (before?.span[1] === span[0] - 1 && looksAlike(before.sight, sights[0])) before.span[1] = span[1];
      else rests.push({ span: [...span], sight: sights[0] });
    }
    return rests;
  }

  isStill() {
    return spanLength(this.rests()[0]?.span ?? [0, -1]) === spanLength(this.member.life);
  }

  /** Whether it has been looked at on every key. */
  isThorough() {
    return this.stretches.every(([first]) => this.sights.has(first));
  }

  shown() {
    return [...this.sights.values()].filter(({ unseen }) => !unseen);
  }
}

/** How many frames of each of these layers a share of the calls left pays for. @param {Track[]} tracks @param {Screen} screen @param {number} share */
export function affordableFrames(tracks, screen, share) {
  const calls = tracks.reduce((sum, track) => sum + track.callsPerFrame, 1);
  return Math.floor((screen.callsLeft() * share) / calls);
}

/** Where not all stretches can be afforded, it takes each layer's longest. @param {Screen} screen */
export function followLayers(screen) {
  const tracks = screen.survey.members.filter(({ isDrawn }) => isDrawn).map((member) => new Track(member, screen));
  const lively = tracks.filter(({ isLively }) => isLively);
  const count = Math.max(Math.floor(affordableFrames(lively, screen, 0.55) / 3), 1);
  /** @param {Track} track */
  const framesOf = (track) => {
    const longest = [...track.stretches].sort((a, b) => spanLength(b) - spanLength(a)).slice(0, count);
    return longest.flatMap((span) => track.probesOf(span));
  };
  screen.sweep(tracks, framesOf, (track, frame) => track.see(frame));
  return tracks;
}

/**
 * Looks at moving layers on more frames, each for as long as it seems to have a fault.
 * @param {Track[]} tracks @param {Screen} screen @param {(track: Track) => boolean} isSuspect
 */
export function lookCloser(tracks, screen, isSuspect) {
  const suspects = new Set(tracks.filter((track) => track.isLively && isSuspect(track) && !track.isStill()));
  const count = Math.min(affordableFrames([...suspects], screen, 0.5), MOST_FRAMES_SEARCHED);
  /** @param {Track} track */
  const framesOf = ({ stretches, sights, member }) => {
    const keys = stretches.map(([first]) => first).filter((frame) => !sights.has(frame));
    const chosen = keys.length > count ? spreadOver([0, keys.length - 1], count).map((index) => keys[index]) : keys;
    return [...chosen, ...spreadOver(member.life, count - chosen.length)];
  };
  screen.sweep([...suspects], framesOf, (track, frame) => {
    if (suspects.has(track) && !track.see(frame).unseen && !isSuspect(track)) suspects.delete(track);
  });
}
