// Orders of names, such as the layers of a group or the slots of a list.

// How many layers above and below a moved one tell its place.
const NEIGHBOURS_KEPT = 24;

/**
 * The longest run of `first` that `second` has in the same order.
 * @param {string[]} first @param {string[]} second
 */
export function commonOrder(first, second) {
  const places = new Map(second.map((name, index) => [name, index]));
  /** @typedef {{name: string, place: number, previous: Link | undefined}} Link */
  /** @type {Link[]} For each length, the run that ends soonest. */
  const ends = [];
  for (const name of first) {
    const place = places.get(name);
    if (place === undefined) continue;
    let [low, high] = [place > (ends.at(-1)?.place ?? -1) ? ends.length : 0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (ends[middle].place < place) low = middle + 1;
      else high = middle;
    }
    ends[low] = { name, place, previous: ends[low - 1] };
  }
  const run = [];
  for (let link = ends.at(-1); link; link = link.previous) run.push(link.name);
  return new Set(run.reverse());
}

/**
 * The fewest names of `before` that must have moved or left to give `after`. Where two have passed
 * each other, it is one of the `suspects`.
 * @param {string[]} before @param {string[]} after @param {Set<string>} suspects
 */
export function displaced(before, after, suspects) {
  const others = before.filter((name) => !suspects.has(name));
  const still = commonOrder(others, after);
  /** @param {string[]} names */
  const withGaps = (names) => {
    let gap = 0;
    return names.map((name) => (still.has(name) ? String(++gap) : `${gap} ${name}`));
  };
  const placed = withGaps(before);
  const unmoved = commonOrder(placed, withGaps(after));
  return before.filter((_, index) => !unmoved.has(placed[index]));
}

/** @param {string[]} names @param {(name: string) => boolean} isWanted */
export function nearby(names, isWanted) {
  const near = [];
  let next = 0;
  for (const [index, name] of names.entries()) {
    if (!isWanted(name)) continue;
    const end = index + NEIGHBOURS_KEPT + 1;
    near.push(...names.slice(Math.max(next, index - NEIGHBOURS_KEPT), end));
    next = end;
  }
  return near;
}

/**
 * `present` with the `returning` names where `earlier` had them. Among names that have come between
 * their old neighbours since, `wasAbove` decides, if it knows.
 * @param {string[]} present @param {string[]} earlier @param {Set<string>} returning
 * @param {(upper: string, lower: string) => boolean} wasAbove
 */
export function putBackInOrder(present, earlier, returning, wasAbove = () => false) {
  const anchors = commonOrder(earlier, present);
  /** @type {string[][]} */
  const gaps = [[]];
  for (const name of earlier) {
    if (anchors.has(name)) gaps.push([]);
    else if (returning.has(name)) gaps[gaps.length - 1].push(name);
  }
  /** @type {string[]} */
  const merged = [];
  /** @type {string[]} */
  let newcomers = [];
  let gap = 0;
  const closeGap = () => {
    let taken = 0;
    for (const name of gaps[gap]) {
      // New layers land on top, so with nothing known, only there do they stay above it.
      const below = gap === 0 ? newcomers.findIndex((other) => wasAbove(name, other)) : -1;
      const above = newcomers.findLastIndex((other) => wasAbove(other, name));
      const place = gap > 0 ? above + 1 : below < 0 ? newcomers.length : below;
      while (taken < place) merged.push(newcomers[taken++]);
      merged.push(name);
    }
    while (taken < newcomers.length) merged.push(newcomers[taken++]);
    newcomers = [];
    gap++;
  };
  for (const name of present) {
    if (anchors.has(name)) closeGap();
    (anchors.has(name) ? merged : newcomers).push(name);
  }
  closeGap();
  return merged;
}
