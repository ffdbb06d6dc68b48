// Whether a comp jumps as it starts again. The frame after the last cannot be read without changing
// the comp, so the step from the last frame to the first is held against the steps on either side.

import { vectorAbove } from "../attributes.js";
import { BOX_SIDES, boxesMeet } from "./screen.js";
import { spanHolds } from "./spans.js";

/** @import { Box, Screen, Sight } from "./screen.js" */
/** @import { Fault, Member } from "./survey.js" */
/** @import { Track } from "./tracks.js" */

/** @typedef {{name: string, member: Member, read: (frame: number) => number[], least: number, period?: number}} Gauge */

// How many times the steps beside it the step at the seam may be.
const SEAM_SLACK = 2;
// These show in a layer's bounds and opacity, or in the keys of another layer.
const SEEN_OTHERWISE = /^(position|scale|pivot|opacity|hidden|time|inputPath|generator\.(radius|dimensions))(\.|$)/;
const NUMBERED_SLOT = /^(masks|trackMattes|filters|deformers|shapes|falloffs)\.|colorShaders/;

/** @param {Member} member @param {Screen} screen */
function isTrimmed(member, screen) {
  /** @param {string} name */
  const stroke = (name) => screen.value(member, `stroke.${name}`);
  return stroke("trim") && Math.abs(stroke("trimEnd") - stroke("trimStart")) < 100;
}

/** The smallest turn, in degrees, after which a layer looks the same. @param {Member} member @param {Screen} screen */
function symmetryOf(member, screen) {
  const isPlain = member.type === "basicShape" && !member.holdsShapes && member.inputs.length === 0;
  const isUneven = () => member.varies("stroke") || (screen.hasStroke(member) && isTrimmed(member, screen));
  const kind = isPlain && !isUneven() && api.getCurrentGeneratorType(member.id, "generator");
  if (kind === "starShape" || kind === "polygonShape") return 360 / screen.value(member, "generator.sides");
  if (kind !== "rectangleShape" && kind !== "ellipseShape") return 360;
  const { x, y } = screen.value(member, kind === "ellipseShape" ? "generator.radius" : "generator.dimensions");
  if (x !== y) return 180;
  return kind === "ellipseShape" ? 1e-3 : 90;
}

/** `values` are those of the last two frames, then of the first two. @param {Gauge} gauge @param {number[][]} values */
function jumpOf({ least, period }, [before, last, first, after]) {
  /** @param {number[]} a @param {number[]} b */
  const distance = (a, b) =>
    Math.max(
      0,
      ...a.map((value, index) => {
        const apart = Math.abs(value - (b[index] ?? value));
        return period ? Math.min(apart % period, period - (apart % period)) : apart;
      }),
    );
  const jump = distance(last, first);
  return jump > least + SEAM_SLACK * Math.max(distance(before, last), distance(first, after)) ? jump : 0;
}

/** @param {Member} member @param {Screen} screen @returns {Gauge[]} */
function attributeGauges(member, screen) {
  const paths = member.changing.filter((path) => !(member.isTimed && SEEN_OTHERWISE.test(path)));
  const values = new Set(paths.filter((path) => !NUMBERED_SLOT.test(path)).map((path) => vectorAbove(path) ?? path));
  return [...values].map((name) => {
    const isAngle = /rotation$/i.test(name);
    const turn = name === "rotation" ? symmetryOf(member, screen) : 360;
    const read = () => {
      const value = screen.value(member, name);
      return (typeof value === "object" ? Object.values(value ?? {}) : [value]).filter(Number.isFinite);
    };
    const period = isAngle ? turn : name.endsWith("trimTravel") && 100;
    return { name, member, read, least: /scale$/i.test(name) ? 0.01 : 1, period: period || undefined };
  });
}

/** @param {Track} track @returns {Gauge[]} */
function sightGauges(track) {
  const { member } = track;
  /** @param {number} frame */
  const edges = (frame) => {
    const { box } = track.see(frame);
    return box ? BOX_SIDES.map((side) => box[side]) : [];
  };
  return [
    { name: "place or size", member, read: edges, least: 1 },
    { name: "opacity", member, read: (frame) => [100 * track.see(frame).opacity], least: 2 },
  ];
}

/**
 * Whether a layer is gone, or as good as gone, one step beyond a frame.
 * @param {Sight} sight @param {Sight} inner That of the frame beside it. @param {Box} edge
 */
function isVanishing({ unseen, box, opacity }, inner, edge) {
  if (unseen || opacity <= SEAM_SLACK * (inner.opacity - opacity) + 0.02) return true;
  if (!box || !inner.box) return false;
  const next = { ...box };
  for (const side of BOX_SIDES) next[side] += SEAM_SLACK * (box[side] - inner.box[side]);
  return next.left > next.right || next.bottom > next.top || !boxesMeet(next, edge);
}

/** Its own values may run on, as long as what it drives comes round. @param {Member} member */
function isDriver({ isTimed, feeds }) {
  return !isTimed && feeds.some(([, { attr }]) => !NUMBERED_SLOT.test(attr));
}

/** @param {Gauge[]} gauges @param {number[]} frames @param {Screen} screen @param {Map<Member, string>} problems */
function noteJumps(gauges, frames, screen, problems) {
  const [before, last, first, after] = frames;
  const readings = gauges.map((gauge) => ({ gauge, values: frames.map(() => /** @type {number[]} */ ([])) }));
  /** @param {typeof readings[number]} reading @param {number} frame */
  const note = ({ gauge, values }, frame) => values.splice(frames.indexOf(frame), 1, gauge.read(frame));
  screen.sweep(readings, () => [first, last], note);
  const apart = readings.filter(({ gauge, values }) => jumpOf(gauge, values));
  screen.sweep(apart, () => [after, before], note);
  const fix = `Key its values of frame ${first} again on frame ${last + 1}, or fit what drives it to the comp's length.`;
  for (const { gauge, values } of apart) {
    const jump = Number(jumpOf(gauge, values).toFixed(2));
    if (jump && !problems.has(gauge.member))
      problems.set(gauge.member, `jumps in ${gauge.name} by ${jump} as the loop starts again. ${fix}`);
  }
}

/** @param {Track[]} tracks @param {Screen} screen @returns {Fault[]} */
export function seamFaults(tracks, screen) {
  const [first, last] = screen.survey.range;
  if (last - first < 3) return [];
  const frames = [last - 1, last, first, first + 1];
  const changing = tracks.filter(
    ({ isLively, member: { life } }) => isLively || spanHolds(life, first) !== spanHolds(life, last),
  );
  screen.sweep(
    changing,
    () => frames,
    (track, frame) => track.see(frame),
  );
  /** @type {Map<Member, string>} */
  const problems = new Map();
  /** @type {Gauge[]} */
  const sights = [];
  /** @type {Set<Member>} */
  const dressers = new Set();
  for (const track of changing) {
    const [before, end, start, after] = frames.map((frame) => track.see(frame));
    if (isVanishing(end, before, screen.edge) && isVanishing(start, after, screen.edge)) continue;
    if (end.unseen || start.unseen) {
      const [shows, lacks] = end.unseen ? [first, last] : [last, first];
      problems.set(track.member, `shows on frame ${shows} and not on frame ${lacks}. Let it show on both, or neither.`);
      continue;
    }
    for (const member of track.member.influences()) if (!isDriver(member)) dressers.add(member);
    sights.push(...sightGauges(track));
  }
  // Those of the sights cost nothing more, and one jump is enough to name a layer.
  noteJumps(sights, frames, screen, problems);
  const unnamed = [...dressers].filter((member) => !problems.has(member));
  const attributes = unnamed.flatMap((member) => attributeGauges(member, screen));
  noteJumps(attributes, frames, screen, problems);
  return [...problems].map(([{ id }, problem]) => ({ kind: "loop_seam", layer: id, frames: [last, first], problem }));
}
