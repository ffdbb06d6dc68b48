// Parents and stacking order, kept as the children of each group or comp, top first.

/** @typedef {Map<string, string[]>} Stacks */

/**
 * The group, or else the comp, that a layer is in; "" if it is in none.
 * @param {string} id
 */
export function holderOf(id) {
  return api.getParent(id) || api.getParentComp(id);
}

/** @param {string} id */
export function ancestorsOf(id) {
  const ancestors = [];
  for (let parent = api.getParent(id); parent; parent = api.getParent(parent)) ancestors.push(parent);
  return ancestors;
}

/**
 * unParent goes up only one, so the way to the top leads through the outermost group.
 * @param {string} id @param {string} holder @param {(...ids: string[]) => void} touch
 */
export function moveInto(id, holder, touch) {
  if (holder !== api.getParentComp(id)) {
    touch(id, holder);
    api.parent(id, holder);
    return;
  }
  const ancestors = ancestorsOf(id);
  touch(id, ...ancestors.slice(-1));
  if (ancestors.length > 1) api.parent(id, ancestors[ancestors.length - 1]);
  api.unParent(id);
}

/**
 * Puts the layers of one holder in order, moving only those that `mayMove` allows.
 * @param {string[]} wanted @param {string[]} present @param {(id: string) => boolean} mayMove
 * @param {(...ids: string[]) => void} touch
 */
export function restack(wanted, present, mayMove, touch) {
  const above = new Map(present.map((id, index) => [id, present[index - 1]]));
  const movable = wanted.map(mayMove);
  /** @param {string} id @param {string} upper */
  const putUnder = (id, upper) => {
    touch(id, upper);
    api.reorder(id, upper);
  };
  let hasMoved = false;
  for (const [index, id] of wanted.entries()) {
    hasMoved = movable[index] && (hasMoved || above.get(id) !== wanted[index - 1]);
    if (!hasMoved) continue;
    putUnder(id, wanted[index - 1] ?? present[0]);
    // No call puts a layer on top.
    if (index === 0) putUnder(present[0], id);
  }
}
