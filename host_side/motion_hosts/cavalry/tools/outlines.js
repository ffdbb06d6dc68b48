// An editable shape's path, in its three forms: contours, as getEditablePath gives them; the object
// that a key holds; and SVG path data, whose y runs downwards.

/** @typedef {{x: number, y: number}} Spot */
/** @typedef {{position: Spot, inHandle: Spot, outHandle: Spot}} Knot */
/** @typedef {{isClosed: boolean, points: Knot[]}} Contour */
/** @typedef {{contours: {closed: boolean, points: {points: Spot[]}[]}[]}} PathObject */

/** @param {string} id @returns {Contour[]} */
export function contoursOf(id) {
  /** @type {{isClosed: boolean, points: (Partial<Knot> & {position: Spot})[]}[]} */
  const contours = api.getEditablePath(id, false) ?? [];
  return contours.map(({ isClosed, points }) => ({
    isClosed,
    points: points.map(({ position, inHandle = position, outHandle = position }) => ({
      position,
      inHandle,
      outHandle,
    })),
  }));
}

/** @param {Contour[]} contours */
export function toPathObject(contours) {
  /** @param {Knot} knot */
  const vertex = ({ inHandle, outHandle, position }) => ({
    points: [inHandle, outHandle, position],
    gradientLocked: false,
    weightLocked: false,
  });
  const listed = contours.map(({ isClosed, points }) => ({ closed: isClosed, points: points.map(vertex) }));
  return { contours: listed, fillType: 0, version: 1 };
}

/** @param {PathObject} path @returns {Contour[]} */
export function fromPathObject({ contours = [] }) {
  return contours.map(({ closed, points }) => ({
    isClosed: Boolean(closed),
    points: points.map(({ points: [inHandle, outHandle, position] }) => ({ position, inHandle, outHandle })),
  }));
}

/** @param {Spot} a @param {Spot} b */
function sameSpot(a, b) {
  // Cavalry holds them in single precision.
  return Math.hypot(a.x - b.x, a.y - b.y) <= 1e-4 + 1e-6 * Math.hypot(b.x, b.y);
}

/** @param {Contour[]} found @param {Contour[]} wanted */
export function sameContours(found, wanted) {
  /** @param {Contour} contour */
  const spots = ({ points }) => points.flatMap((knot) => [knot.position, knot.inHandle, knot.outHandle]);
  /** @param {Contour} contour @param {number} index */
  const isSame = (contour, index) => {
    const [these, those] = [spots(contour), spots(wanted[index])];
    const isAlike = contour.isClosed === wanted[index].isClosed && these.length === those.length;
    return isAlike && these.every((spot, place) => sameSpot(spot, those[place]));
  };
  return found.length === wanted.length && found.every(isSame);
}

/**
 * The commands that draw them: M, L, C or Z, each with its points.
 * @param {Contour[]} contours @returns {[string, Spot[]][]}
 */
export function strokesOf(contours) {
  /** @type {(from: Knot, to: Knot) => [string, Spot[]]} */
  const join = (from, to) => {
    const isStraight = sameSpot(from.outHandle, from.position) && sameSpot(to.inHandle, to.position);
    return isStraight ? ["L", [to.position]] : ["C", [from.outHandle, to.inHandle, to.position]];
  };
  return contours.flatMap(({ isClosed, points }) => {
    if (points.length === 0) return [];
    const strokes = points.map((knot, index) => (index ? join(points[index - 1], knot) : ["M", [knot.position]]));
    const last = join(points[points.length - 1], points[0]);
    if (isClosed) strokes.push(...(last[0] === "C" ? [last] : []), ["Z", []]);
    return /** @type {[string, Spot[]][]} */ (strokes);
  });
}

/** @param {number} number */
export function rounded(number) {
  return Number(number.toFixed(3)) + 0;
}

/** @param {Contour[]} contours */
export function toPathData(contours) {
  /** @param {Spot} spot */
  const pair = ({ x, y }) => `${rounded(x)} ${rounded(-y)}`;
  return strokesOf(contours)
    .map(([command, spots]) => command + spots.map(pair).join(" "))
    .join(" ");
}
