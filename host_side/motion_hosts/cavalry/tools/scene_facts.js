// What a saved scene says, in a form that can be compared. Two saves of one scene differ as text.

/** @typedef {Record<string, any>} SavedScene */

// The artist's view of the scene, and what Cavalry writes as it pleases.
const NOT_CONTENT = ["other", "dependencyGraph", "activeComp", "version"];

const LISTS = ["nodes", "connections", "nodeMeta", "assets"];
const USUAL_ENDING = /[,\s]"resourceType":\s*"cavalry\.scenefile",\s*"version":\s*"[\d.]+"\s*\}\s*$/;
const CHANNEL = /\.[xyzrgba]$/;
export const RESTING_VALUES = new Map(Object.entries({ position: 0, rotation: 0, scale: 1 }));

/**
 * A vector at its default is left out whole. So where one channel is keyed, the others come and go
 * with the playhead.
 * @param {string} name
 */
export function mayFollowPlayhead(name) {
  return name.endsWith("?");
}

/** Null unless the text is whole. @param {string} text @returns {SavedScene | null} */
export function parseScene(text) {
  try {
    const scene = JSON.parse(text);
    return LISTS.every((list) => (scene[list] ?? []).every(Boolean)) && scene.nodes ? scene : null;
  } catch {
    return null;
  }
}

/**
 * For a file that Cavalry has just written, which can only have been cut short. One that ends in
 * another way than is usual is parsed.
 * @param {string} text
 */
export function isWrittenToEnd(text) {
  return USUAL_ENDING.test(text.slice(-200)) || parseScene(text) !== null;
}

/** @param {SavedScene} scene @param {{to: string}[]} links All of the scene's connections. */
function collectFacts({ nodes, connections, nodeMeta, assets, ...rest }, links) {
  /** @type {Map<string, string>} */
  const facts = new Map();
  // A keyed or driven attribute also stores its value at the playhead.
  const ids = new Set(nodes.map((/** @type {{nodeId: string}} */ node) => node.nodeId));
  const driven = new Set(links.map(({ to }) => `${to}`).filter((to) => ids.has(to.slice(0, to.indexOf(".")))));
  const partlyDriven = new Set([...driven].filter((to) => CHANNEL.test(to)).map((to) => to.slice(0, -2)));
  /** @param {string} name @param {any} value */
  const add = (name, value) => {
    if (driven.has(name)) return;
    const inner = value?.compound ?? value?.list ?? value?.value;
    const vector = name.slice(0, -2);
    if (typeof inner === "object" && inner !== null) {
      for (const [key, part] of Object.entries(inner)) add(`${name}.${key}`, part);
    } else if (!partlyDriven.has(vector)) {
      facts.set(name, JSON.stringify(value));
    } else if (value !== RESTING_VALUES.get(vector.slice(vector.indexOf(".") + 1))) {
      facts.set(`${name}?`, JSON.stringify(value));
    }
  };
  for (const { nodeId, attributes = {}, ...more } of nodes) {
    facts.set(nodeId, JSON.stringify(more));
    for (const [name, value] of Object.entries(attributes)) if (name !== "time") add(`${nodeId}.${name}`, value);
  }
  for (const { from, to } of connections) facts.set(`${from} to ${to}`, "");
  for (const { nodeId, children = [] } of nodeMeta) {
    for (const [index, child] of children.entries()) facts.set(`${child} place`, `${nodeId} ${children[index + 1]}`);
  }
  for (const asset of assets) facts.set(JSON.stringify(asset), "");
  for (const [name, value] of Object.entries(rest)) if (!NOT_CONTENT.includes(name)) add(name, value);
  return facts;
}

/** The names of the facts on which the two disagree. @param {SavedScene} first @param {SavedScene} second */
export function differingFacts(first, second) {
  // Nearly all entries are equal as text, and need not be taken apart.
  const [left, right] = [{ ...first }, { ...second }];
  for (const list of LISTS) {
    const unmatched = new Map((first[list] ?? []).map((/** @type {object} */ entry) => [JSON.stringify(entry), entry]));
    right[list] = (second[list] ?? []).filter(
      (/** @type {object} */ entry) => !unmatched.delete(JSON.stringify(entry)),
    );
    left[list] = [...unmatched.values()];
  }
  const [one, other] = [collectFacts(left, first.connections ?? []), collectFacts(right, second.connections ?? [])];
  return new Set([...one.keys(), ...other.keys()].filter((name) => one.get(name) !== other.get(name)));
}
