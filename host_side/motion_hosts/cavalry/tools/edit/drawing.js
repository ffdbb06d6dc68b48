// Making a path, and giving it another outline.

import { OUTLINE } from "../aliases.js";
import { notApplied } from "../failures.js";
import { contoursOf, sameContours, strokesOf } from "../outlines.js";

/** @import { Contour } from "../outlines.js" */
/** @import { Values } from "./operations.js" */
/** @import { Transaction } from "./transaction.js" */

const WINDING = 1;

/** @param {Contour[]} contours @param {string} name */
export function createPath(contours, name) {
  const pen = new cavalry.Path();
  for (const [command, [a, b, c]] of strokesOf(contours)) {
    if (command === "M") pen.moveTo(a.x, a.y);
    else if (command === "L") pen.lineTo(a.x, a.y);
    else if (command === "C") pen.cubicTo(a.x, a.y, b.x, b.y, c.x, c.y);
    else pen.close();
  }
  return api.createEditable(pen, name);
}

/**
 * A new path fills by SVG's rule. An open one that is given a stroke and no fill is a line.
 * @param {Contour[]} contours @param {Values} values
 */
export function withPathDefaults(contours, values) {
  /** @param {RegExp} paint */
  const names = (paint) => Object.keys(values).some((path) => paint.test(path));
  const isOpen = contours.every(({ isClosed }) => !isClosed);
  const isLine = isOpen && names(/^(stroke|trim)/) && values.stroke !== false && !names(/^(fill$|fill\.|material)/);
  return { fillRule: WINDING, ...(isLine && { fill: false }), ...values };
}

/** @param {Transaction} tx @param {string} id @param {Contour[]} contours */
export function setOutline(tx, id, contours) {
  const problem = () => !sameContours(contoursOf(id), contours) && `${id} did not take its path.`;
  const again = () => {
    tx.touch(id);
    api.setEditablePath(id, false, contours);
  };
  tx.claims.expect(id, OUTLINE);
  tx.claims.add(id, OUTLINE, "value", { problem, again });
  if (!problem()) return;
  again();
  const failure = problem();
  if (failure) throw notApplied(failure);
}
