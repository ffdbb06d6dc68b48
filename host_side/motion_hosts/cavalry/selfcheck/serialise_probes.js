// What `api.serialise` gives. Edits are verified by comparing its text before and after.

import { fresh, keyedShape } from "./layers.js";

/** @param {string} id */
function saved(id) {
  /** @type {{nodes: Record<string, any>[], connections: {from: string, to: string}[]}} */
  const { nodes, connections } = JSON.parse(api.serialise([id], false));
  return { nodes, connections, own: nodes.find((node) => node.nodeId === id) };
}

/** @param {string} id */
function sortedContent(id) {
  const { nodes, connections } = saved(id);
  return [...nodes, ...connections]
    .map((entry) => JSON.stringify(entry))
    .sort()
    .join();
}

export const serialiseProbes = {
  serialise_has_values_and_keys() {
    const { shape } = keyedShape();
    api.set(shape, { opacity: 50 });
    const { nodes, own } = saved(shape);
    const keys = nodes.filter((node) => node.nodeType === "keyframe").map((node) => node.attributes);
    const hasKey = keys.some((key) => key.timeOffset?.value === 10 && key.data?.value?.numValue === 100);
    return own?.attributes?.opacity?.value === 50 && hasKey;
  },
  serialise_keeps_its_order() {
    const { shape } = keyedShape();
    return new Set([1, 2, 3, 4].map(() => api.serialise([shape], false))).size === 1;
  },
  serialise_keeps_its_content() {
    const { shape } = keyedShape();
    const first = sortedContent(shape);
    return sortedContent(shape) === first;
  },
  serialise_has_children() {
    const [group, child] = [fresh("group"), fresh("rectangle")];
    api.parent(child, group);
    return saved(group).nodes.some((node) => node.nodeId === child);
  },
  serialise_has_outside_inputs() {
    const [box, driver] = [fresh("rectangle"), fresh("value")];
    api.connect(driver, "id", box, "opacity", true);
    return saved(box).connections.some(({ from }) => from.startsWith(`${driver}.`));
  },
};
