// Layers that are drawn, and still cannot be seen: under an opaque rectangle, or on their own colour.

import { sameValue } from "../numbers.js";
import { areaOf, BOX_SIDES, boxesMeet, overhang } from "./screen.js";

/** @import { Box } from "./screen.js" */
/** @import { Track } from "./tracks.js" */

/** @typedef {{track: Track, box: Box, solid?: Box | null}} Cover */

// Only the largest count, so that the time stays in step with the number of layers.
const MOST_COVERS = 32;
const NORMAL_BLEND = 3;
// How far a round corner cuts into its rectangle, in radii.
const CORNER_CUT = 0.3;

/** @param {Track[]} tracks @returns {Cover[]} */
export function coversAmong(tracks) {
  const plates = tracks.flatMap((track) => {
    const { type, holdsShapes } = track.member;
    const [{ box = undefined, opacity = 0 } = {}] = track.shown();
    const mayCover = (type === "basicShape" || type === "backgroundShape") && !holdsShapes && opacity === 1;
    return box && mayCover && track.isStill() ? [{ track, box }] : [];
  });
  return plates.sort((a, b) => areaOf(b.box) - areaOf(a.box)).slice(0, MOST_COVERS);
}

/** The part of a layer through which nothing shows, or null. @param {Cover} cover @returns {Box | null} */
function solidPart({ track: { member, screen }, box }) {
  const isUpright = member.lineage().every((layer) => {
    if (layer.changing.some((path) => !/^material\.(colorShaders|materialColor\.[rgb])/.test(path))) return false;
    const isNormal = !layer.isShape || screen.value(layer, "blendMode") === NORMAL_BLEND;
    const turn = layer.isTimed ? screen.value(layer, "rotation") : {};
    const skew = layer.isTimed ? screen.value(layer, "skew") : {};
    return isNormal && !(turn.x || turn.y || turn.z % 90 || skew.x || skew.y);
  });
  const isOpaque = () =>
    screen.hasFill(member) &&
    screen.value(member, "material.alpha") === 100 &&
    screen.value(member, "material.materialColor.a") === 255;
  if (!isUpright || !isOpaque()) return null;
  if (member.type === "backgroundShape") return box;
  if (api.getCurrentGeneratorType(member.id, "generator") !== "rectangleShape") return null;
  const zoom = (box.right - box.left) / screen.value(member, "generator.dimensions").x;
  const cut = CORNER_CUT * zoom * screen.value(member, "generator.cornerRadius");
  return { left: box.left + cut, right: box.right - cut, bottom: box.bottom + cut, top: box.top - cut };
}

/** The layer that covers this one for all of its life. @param {Track} track @param {Cover[]} covers */
export function coverOf(track, covers) {
  const { member, screen } = track;
  /** @param {Box} outer @param {Box} inner */
  const holds = (outer, inner) =>
    BOX_SIDES.every((side) => overhang(inner, outer, side) <= 0 || overhang(outer, screen.edge, side) >= 0);
  const boxes = track.shown().map(({ box }) => box);
  const found = covers.find((cover) => {
    const { depth, life } = cover.track.member;
    if (depth >= member.depth || life[0] > member.life[0] || life[1] < member.life[1]) return false;
    if (!boxes.every((box) => box && holds(cover.box, box))) return false;
    if (cover.solid === undefined) cover.solid = solidPart(cover);
    const { solid } = cover;
    if (!solid || holds(solid, screen.edge)) return solid;
    // A stroke, a shadow or a move may reach out from under it.
    const staysWithin = () => track.isStill() && !member.varies("filters") && !api.hasStroke(member.id);
    return boxes.every((box) => box && holds(solid, box)) && staysWithin();
  });
  return found?.track.member;
}

/** For a text of the background's colour with nothing behind it. @param {Track} track @param {Track[]} tracks */
export function isLostInBackground(track, tracks) {
  const { member, screen } = track;
  if (member.type !== "textShape" || member.inputs.length > 0 || member.varies("material")) return false;
  const background = screen.ask("background", false, () => api.get(screen.survey.comp, "backgroundColor"));
  if (background.a < 255 || !screen.hasFill(member)) return false;
  if (!sameValue(screen.value(member, "material.materialColor"), background) || screen.hasStroke(member)) return false;
  if (member.lineage().some((layer) => layer.varies("filters"))) return false;
  const own = track.shown().flatMap(({ box }) => box ?? []);
  /** @param {Track} other */
  const mayBack = (other) =>
    other.shown().some(({ box }) => !box || other.isLively || own.some((place) => boxesMeet(place, box)));
  const isPlain = () => screen.value(member, "text")?.overrides?.length <= 1;
  return !tracks.findLast((other) => other.member.depth > member.depth && mayBack(other)) && isPlain();
}
