// What `api.serialise` gives. Edits are verified by comparing its text before and after.

import { drivenBox, fresh, keyedShape, valueAt } from "./layers.js";

/** @param {string} id */
function saved(id) {
  /** @type {{nodes: Record<string, any>[], connections: {from: string, to: string}[], nodeMeta?: any[]}} */
  const { nodes, connections, nodeMeta } = JSON.parse(api.serialise([id], false));
  return { nodes, connections, nodeMeta, own: nodes.find((node) => node.nodeId === id) };
}

/** @param {string} id */
function sortedContent(id) {
  const { nodes, connections } = saved(id);
  return [...nodes, ...connections]
    .map((entry) => JSON.stringify(entry))
    .sort()
    .join();
}

/**
 * The path of the first text under `value` that holds `wanted`.
 * @param {any} value @param {string} wanted @returns {string[] | undefined}
 */
function placeOf(value, wanted) {
  if (typeof value === "string") return value.includes(wanted) ? [] : undefined;
  for (const [key, inner] of Object.entries(value ?? {})) {
    const rest = placeOf(inner, wanted);
    if (rest) return [key, ...rest];
  }
}

// A keyed and driven box, deleted and made again from its text, as an undo does it.
function rebuiltBox() {
  const box = drivenBox();
  api.keyframe(box, 7, { "position.x": 5 });
  api.rename(box, "Rebuilt probe");
  const [uuid, text] = [api.get(box, "uuid"), api.serialise([box], false)];
  api.deleteLayer(box);
  const before = new Set(api.getAllSceneLayers());
  api.select([]);
  api.deserialise(text);
  return { uuid, made: api.getAllSceneLayers().filter((id) => !before.has(id)) };
}

export const serialiseProbes = {
  deserialise_rebuilds_a_layer() {
    const { made } = rebuiltBox();
    if (made.length !== 1 || !api.getNiceName(made[0]).startsWith("Rebuilt probe")) return false;
    const isDriven = api.getInConnection(made[0], "opacity").startsWith("value#");
    return isDriven && api.getKeyframeTimes(made[0], "position.x").join() === "7";
  },
  deserialise_keeps_the_uuid() {
    const { uuid, made } = rebuiltBox();
    return made.some((id) => api.get(id, "uuid") === uuid);
  },
  serialise_has_file_layout() {
    const { nodes, connections, nodeMeta } = saved(keyedShape().shape);
    const areNamed = nodes.every((node) => node.nodeId && node.nodeType) && nodeMeta?.every((meta) => meta.nodeId);
    return Boolean(areNamed) && connections.some(({ from, to }) => from.includes(".") && to.endsWith(".position.x"));
  },
  serialise_holds_parts_in() {
    const box = fresh("rectangle");
    const { nodes, nodeMeta } = saved(box);
    const holder = nodeMeta?.find(({ children }) => children?.includes(api.getCurrentGenerator(box, "generator")));
    return nodes.find((node) => node.nodeId === holder?.nodeId)?.nodeType;
  },
  serialise_omits_defaults() {
    const box = fresh("rectangle");
    const isListed = () => saved(box).own?.attributes.opacity !== undefined;
    const listedAt = (/** @type {number} */ opacity) => {
      api.set(box, { opacity });
      return isListed();
    };
    return !isListed() && listedAt(99.99) && listedAt(0) && !listedAt(100);
  },
  serialise_keeps_expressions_in() {
    const box = drivenBox();
    api.setAttributeExpression(box, "opacity", "*0.731");
    const { own, ...all } = saved(box);
    return (placeOf(own, "*0.731") ?? placeOf(all, "*0.731"))?.join(".").replace(/\.\d+/g, ".N");
  },
  key_takes_serialised_data() {
    const [eased, plain] = [keyedShape(), keyedShape()];
    api.magicEasing(eased.shape, "position.x", 0, "SlowIn");
    const data = saved(eased.shape).nodes.find((node) => node.nodeId === eased.key)?.attributes?.data?.value;
    api.set(plain.key, { data: { numValue: 0, ...data } });
    return valueAt(plain.shape, 5) < 49 && valueAt(plain.shape, 5) === valueAt(eased.shape, 5);
  },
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
    return saved(drivenBox()).connections.some(({ from }) => from.startsWith("value#"));
  },
};
