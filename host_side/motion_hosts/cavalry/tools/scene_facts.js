// What a saved scene says, in a form that can be compared. Two saves of one scene differ as text.

/** @typedef {Map<string, string>} Facts */

// The artist's view of the scene, and what Cavalry writes as it pleases.
const NOT_CONTENT = ["other", "dependencyGraph", "activeComp", "version"];

const CHANNEL = /\.[xyzrgba]$/;
const RESTING_VALUES = new Map(Object.entries({ position: 0, rotation: 0, scale: 1 }));

/**
 * A vector at its default is left out whole. So where one channel is keyed, the others come and go
 * with the playhead.
 * @param {string} name
 */
export function mayFollowPlayhead(name) {
  return name.endsWith("?");
}

/** Null unless the text is whole. @param {string} text @returns {Record<string, any> | null} */
export function parseScene(text) {
  try {
    const scene = JSON.parse(text);
    return Array.isArray(scene.nodes) ? scene : null;
  } catch {
    return null;
  }
}

/** Null for what is no scene. @param {string} text @returns {Facts | null} */
export function factsOf(text) {
  const scene = parseScene(text);
  try {
    return scene && collectFacts(scene);
  } catch {
    return null;
  }
}

/** @param {Record<string, any>} scene */
function collectFacts({ nodes, connections = [], nodeMeta = [], assets = [], ...rest }) {
  /** @type {Facts} */
  const facts = new Map();
  // A keyed or driven attribute also stores its value at the playhead.
  const driven = new Set(connections.map((/** @type {{to: string}} */ { to }) => to));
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

/** The names of the facts on which the two disagree. @param {Facts} one @param {Facts} other */
export function differingFacts(one, other) {
  const changed = [...one.keys()].filter((name) => one.get(name) !== other.get(name));
  return [...changed, ...[...other.keys()].filter((name) => !one.has(name))];
}
