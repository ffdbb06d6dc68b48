// Who has moved which layer up or down among the children of a group or comp.

/**
 * @typedef {object} Restacking One agent's part in that.
 * @property {number} at Its latest write there,
 * @property {string[]} children and how that left them.
 * @property {Record<string, number>} placed When it put each layer in its place.
 * @property {Record<string, number>} displaced For a layer that someone moved between two of its writes, the first.
 */

/** @typedef {{key: string, name: string, stack?: Restacking}} Stacker An agent's trace on the group or comp. */

/**
 * The fewest layers that must have moved, of those in both lists.
 * @param {string[]} before @param {string[]} after
 */
export function movedBetween(before, after) {
  if (before.length < 2 || after.join().includes(before.join())) return [];
  const places = new Map(before.map((id, index) => [id, index]));
  const common = after.filter((id) => places.has(id));
  const ranks = common.map((id) => Number(places.get(id)));
  // The longest rising run stays: `ends[n]` is where the best run of length n + 1 ends.
  /** @type {number[]} */
  const ends = [];
  const previous = ranks.map((rank, index) => {
    let [low, high] = [0, ends.length];
    if (ranks[ends[high - 1]] < rank) low = high;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (ranks[ends[middle]] < rank) low = middle + 1;
      else high = middle;
    }
    ends[low] = index;
    return ends[low - 1];
  });
  const staying = new Set();
  for (let index = ends.at(-1); index !== undefined; index = previous[index]) staying.add(index);
  return common.filter((_, index) => !staying.has(index));
}

/**
 * `arrived` has the layers that the write made or brought in.
 * @param {Stacker} trace @param {number} at @param {string[]} before @param {string[]} after @param {string[]} arrived
 */
export function noteRestacking(trace, at, before, after, arrived) {
  const { stack } = trace;
  const { placed = {}, displaced = {} } = stack ?? {};
  if (stack) for (const id of movedBetween(stack.children, before)) displaced[id] = stack.at;
  for (const id of [...arrived, ...movedBetween(before, after)]) {
    placed[id] = at;
    delete displaced[id];
  }
  if (before.length + arrived.length > after.length) {
    const staying = new Set(after);
    for (const id of before.filter((other) => !staying.has(other))) {
      delete placed[id];
      delete displaced[id];
    }
  }
  trace.stack = { at, children: after, placed, displaced };
}

/**
 * The layers that others than `key` have moved since `seen`, each with the agent that did, if one did.
 * @param {Stacker[]} traces @param {string} key @param {{at: number, children: string[]}} seen @param {string[]} children
 */
export function movedByOthers(traces, key, seen, children) {
  const stacks = traces.flatMap(({ stack, ...who }) => (stack && stack.at > seen.at ? [{ ...who, ...stack }] : []));
  const own = stacks.find((stack) => stack.key === key);
  const untouched = own ? seen.children.filter((id) => !(own.placed[id] > seen.at)) : seen.children;
  const moved = new Set(movedBetween(untouched, children));
  if (own) {
    for (const id of movedBetween(own.children, children)) moved.add(id);
    for (const id in own.displaced) if (own.displaced[id] > seen.at && children.includes(id)) moved.add(id);
  }
  if (moved.size === 0) return [];
  const known = new Set([...seen.children, ...(own?.children ?? [])]);
  // Of two neighbours that swapped, either may be named, so an agent counts for all that it left in place.
  const movers = stacks
    .filter((stack) => stack !== own && [...known].some((id) => stack.placed[id] > seen.at))
    .sort((a, b) => b.at - a.at)
    .map((stack) => ({ name: stack.name, movedSince: movedBetween(stack.children, children) }));
  return [...moved].map((id) => ({
    id,
    from: (own?.children.includes(id) && own.placed[id] > seen.at ? own : seen).children.indexOf(id),
    by: movers.find(({ movedSince }) => !movedSince.includes(id))?.name,
  }));
}
