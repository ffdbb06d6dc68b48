// Paths, gradients, markers and precomps.

import { fresh } from "./layers.js";

function precomposedBox() {
  const [lower, box] = [fresh("rectangle"), fresh("rectangle")];
  fresh("rectangle");
  api.select([box]);
  const reference = api.preCompose("Probe");
  return { lower, box, reference };
}

/** @param {() => unknown} probe */
export function inThisComp(probe) {
  const comp = api.getActiveComp();
  try {
    return probe();
  } finally {
    api.setActiveComp(comp);
  }
}

export const drawingProbes = {
  paths_read_back() {
    const pen = new cavalry.Path();
    pen.moveTo(0, 0);
    pen.lineTo(5, 5);
    api.select([]);
    const path = api.createEditable(pen, "Probe");
    const points = [10, 40].map((x) => ({ position: { x, y: 0 }, outHandle: { x, y: 7 }, inHandle: { x, y: 0 } }));
    api.setEditablePath(path, false, [{ isClosed: false, points }]);
    const found = api.getEditablePath(path, false)[0].points;
    return found.length === 2 && found[1].position.x === 40 && found[0].outHandle.y === 7;
  },
  gradient_stops_are_a_list() {
    const shader = fresh("gradientShader");
    const counts = [4, 2].map((count) => {
      api.setGradientFromColors(shader, "generator.gradient", Array(count).fill("#ff0000"));
      return api.getArrayCount(shader, "generator.gradient");
    });
    return counts.join() === "4,2";
  },
  filters_can_be_children() {
    const [box, filter] = [fresh("rectangle"), fresh("blurFilter")];
    api.parent(filter, box);
    return api.getParent(filter) === box;
  },
  markers_read_back() {
    const marker = api.createTimeMarker(7);
    api.set(marker, { label: "Probe" });
    return (
      api.getTimeMarkers().includes(marker) && api.get(marker, "absTime") === 7 && api.get(marker, "label") === "Probe"
    );
  },
  precomp_keeps_its_place: () =>
    inThisComp(() => {
      const { lower, reference } = precomposedBox();
      const stack = api.getChildren(api.getParentComp(lower));
      return stack[stack.indexOf(lower) - 1] === reference;
    }),
  reference_takes_another_comp: () =>
    inThisComp(() => {
      const inner = api.getParentComp(precomposedBox().box);
      const { reference } = precomposedBox();
      if (!api.hasAttribute(reference, "composition")) return false;
      api.connect(inner, "id", reference, "composition", true);
      return api.getCompFromReference(reference) === inner;
    }),
};
