// Layers that never show, or that the frame's edge cuts. Coming in from outside, leaving, and
// bleeding off the edge are what designers do, and no faults.

import { coverOf, coversAmong, isLostInBackground } from "./covers.js";
import { areaOf, BOX_SIDES, overhang, PICTURE_TYPES } from "./screen.js";
import { spanLength } from "./spans.js";
import { lookCloser } from "./tracks.js";

/** @import { Absence, Box, Screen } from "./screen.js" */
/** @import { Fault, Member, Span } from "./survey.js" */
/** @import { Track } from "./tracks.js" */

/** @type {Record<keyof Box, keyof Box>} */
const OPPOSITE_SIDE = { left: "right", right: "left", bottom: "top", top: "bottom" };
/** @type {Record<keyof Box, string>} */
const WAY_IN = { left: "right", right: "left", bottom: "up", top: "down" };
/** @type {Partial<Record<Absence, string>>} */
const UNSEEN_BECAUSE = {
  hidden: "is hidden, and is no other layer's mask or source. Set hidden to false, or delete it.",
  clear: "has an opacity of 0 throughout. Raise or key its opacity, or delete it.",
  unpainted: "has no fill or stroke that shows. Give it one, with some alpha, width and trim.",
  empty: "has no size. Give it a scale other than 0, and a size, a text or a shape to draw.",
  masked: "lies wholly outside its mask. Move one of the two, or disconnect the mask.",
};
// A plain shape is taken to bleed on purpose unless it is this small against the frame, and this much of it is cut.
const SMALL_SHAPE_AREA = 1 / 16;
const SHAPE_CUT_SHARE = 1 / 4;
const PICTURE_AREA = 1 / 4;
const SHORTEST_REST_S = 0.5;
// A layer may wait a little for its entrance.
const SHORTEST_FIRST_REST_S = 2;

/** A mask, a matte, a duplicator's shape and the like need not show. @param {Member} member @param {Screen} screen */
function servesOthers(member, screen) {
  return member
    .lineage()
    .some(
      (layer) =>
        layer.feeds.some(([{ attr }]) => attr === "id" || attr === "out") ||
        (layer.feeds.length > 0 && screen.value(layer, "hidden")),
    );
}

/** @param {Box} box @param {Box} edge @param {keyof Box} side */
function isBeyond(box, edge, side) {
  return overhang({ ...box, [side]: box[OPPOSITE_SIDE[side]] }, edge, side) >= 0;
}

/** The sides at which a layer is cut to its harm. @param {Member} member @param {Box} box @param {Box} edge */
function cutSides({ type }, box, edge) {
  const isPicture = PICTURE_TYPES.has(type);
  if (type !== "textShape" && areaOf(box) > areaOf(edge) * (isPicture ? PICTURE_AREA : SMALL_SHAPE_AREA)) return [];
  return BOX_SIDES.filter((side) => {
    const [cut, opposite] = [overhang(box, edge, side), OPPOSITE_SIDE[side]];
    if (cut <= 1 || type === "textShape") return cut > 1;
    const spansFrame = overhang(box, edge, opposite) > -1;
    return !spansFrame && (isPicture || cut > SHAPE_CUT_SHARE * Math.abs(box[side] - box[opposite]));
  });
}

/** The ends of a text that have been outside the frame whenever it showed. @param {Track} track */
function lostEnds(track) {
  const { member, screen } = track;
  const shown = member.type === "textShape" ? track.shown() : [];
  return BOX_SIDES.filter(
    (side) => shown.length > 0 && shown.every(({ box }) => box && overhang(box, screen.edge, side) > 1),
  );
}

/** @param {Member} member @param {Span} frames @param {Box} box @param {Box} edge @param {(keyof Box)[]} sides @returns {Fault} */
function cutFault({ id }, frames, box, edge, sides) {
  /** @param {keyof Box} side */
  const pixels = (side) => Math.ceil(overhang(box, edge, side));
  const isTooLarge = sides.some((side) => pixels(side) + pixels(OPPOSITE_SIDE[side]) > 1);
  const moves = sides.map((side) => `${WAY_IN[side]} by ${pixels(side)} px`).join(" and ");
  const fix = isTooLarge ? "It is larger than the frame: make it smaller." : `Move it ${moves}, or more.`;
  const isOutside = sides.some((side) => isBeyond(box, edge, side));
  const where = isOutside ? "never enters the frame, and stays beyond its" : "is cut off by the frame's";
  return { kind: "off_frame", layer: id, frames, problem: `${where} ${sides.join(" and ")} edge. ${fix}` };
}

/** A stagger moves letters that it has faded out, and they still count in the bounds. @param {Track} track @param {number} frame */
function isStaggeredAway({ member, screen }, frame) {
  screen.frame = frame;
  return member.sources.some(([, source]) => source.type === "subMesh" && screen.value(source, "shapeOpacity") === 0);
}

/** @param {Track} track @returns {Fault | undefined} */
export function cutAtEdge(track) {
  const { member, screen } = track;
  const { life } = member;
  for (const { span, sight } of track.rests()) {
    const seconds = span[0] === life[0] ? SHORTEST_FIRST_REST_S : SHORTEST_REST_S;
    const isHeld = spanLength(span) >= Math.min(seconds * screen.fps, spanLength(life));
    const sides = isHeld && !sight.unseen && sight.box ? cutSides(member, sight.box, screen.edge) : [];
    if (sight.box && sides.length > 0 && !isStaggeredAway(track, span[0])) {
      return cutFault(member, span, sight.box, screen.edge, sides);
    }
  }
  const [side] = track.isThorough() ? lostEnds(track) : [];
  if (!side) return undefined;
  const boxes = track.shown().flatMap(({ box }) => box ?? []);
  const [nearest] = boxes.sort((a, b) => overhang(a, screen.edge, side) - overhang(b, screen.edge, side));
  return cutFault(member, life, nearest, screen.edge, lostEnds(track));
}

/** For a layer that was not seen. None if it may have passed between the frames looked at. @param {Track} track @returns {Fault | undefined} */
function whyUnseen(track) {
  const { member, screen } = track;
  const kind = "never_visible";
  if (spanLength(member.life) === 0) {
    const { id, ownLife, parent } = member.lineage().findLast(({ life }) => spanLength(life) === 0) ?? member;
    const outer = `${parent ? `its parent ${parent.id}` : "the comp"} (${(parent?.life ?? screen.survey.range).join(" to ")})`;
    const problem = `runs from frame ${ownLife.join(" to ")}, outside ${outer}. Change its inFrame and outFrame.`;
    return { kind, layer: id, frames: ownLife, problem };
  }
  if (!track.isThorough()) return undefined;
  const sights = [...track.sights.values()];
  const boxes = sights.flatMap(({ box }) => box ?? []);
  if (boxes.length === 0) {
    // The last reason is the one that stays once the others are mended.
    const reasons = Object.keys(UNSEEN_BECAUSE);
    const [{ unseen = "hidden", culprit = member }] = sights.sort(
      (a, b) => reasons.indexOf(`${b.unseen}`) - reasons.indexOf(`${a.unseen}`),
    );
    return { kind, layer: culprit.id, frames: culprit.life, problem: `${UNSEEN_BECAUSE[unseen]}` };
  }
  /** @param {Box} box @param {keyof Box} side */
  const beyond = (box, side) => isBeyond(box, screen.edge, side);
  const isEveryFrame = sights.length === spanLength(member.life);
  const side = BOX_SIDES.find((one) => (isEveryFrame ? boxes.slice(-1) : boxes).every((box) => beyond(box, one)));
  if (!side) return undefined;
  const [nearest] = boxes
    .filter((box) => beyond(box, side))
    .sort((a, b) => overhang(a, screen.edge, side) - overhang(b, screen.edge, side));
  return cutFault(member, member.life, nearest, screen.edge, [side]);
}

/**
 * Also gives the layers about which the frames looked at prove nothing.
 * @param {Track[]} tracks @param {Screen} screen @param {Set<string>} checkedInside References whose comps are checked against the same edges.
 */
export function placementFaults(tracks, screen, checkedInside) {
  const judged = tracks.filter(({ member }) => !servesOthers(member, screen));
  lookCloser(judged, screen, (track) => track.shown().length === 0 || lostEnds(track).length > 0);
  const covers = coversAmong(tracks);
  /** @type {Map<string, Fault>} */
  const faults = new Map();
  const unsure = [];
  for (const track of judged) {
    const { id, life, holdsShapes } = track.member;
    const isSeen = track.shown().length > 0;
    // Its bounds are also those of the layers in it, which are judged by themselves.
    if (holdsShapes && (track.member.type !== "textShape" || !isSeen)) continue;
    const cover = isSeen && coverOf(track, covers);
    const problem = cover
      ? `is wholly covered by ${cover.id}. Put it above that with the order operation.`
      : isSeen && isLostInBackground(track, tracks) && "has the colour of the comp's background. Change one of them.";
    /** @type {Fault | undefined} */
    let fault = problem ? { kind: "never_visible", layer: id, frames: life, problem } : undefined;
    if (!isSeen) fault = whyUnseen(track);
    else if (!checkedInside.has(id)) fault ??= cutAtEdge(track);
    if (fault) faults.set(fault.layer, fault);
    else if (!isSeen) unsure.push(id);
  }
  return { faults: [...faults.values()], unsure };
}
