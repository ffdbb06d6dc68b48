// Layers for the probes to work on. None is a Pro layer, which could stop the scratch scene's save.

/**
 * New layers land beside the selection.
 * @param {string} type
 */
export function fresh(type) {
  api.select([]);
  return type === "rectangle" ? api.primitive(type, "Probe") : api.create(type, "Probe");
}

export function keyedShape() {
  const shape = fresh("rectangle");
  const key = api.keyframe(shape, 0, { "position.x": 0 });
  api.keyframe(shape, 10, { "position.x": 100 });
  return { shape, key };
}

/** @param {string} shape @param {number} frame */
export function valueAt(shape, frame) {
  const earlier = api.getFrame();
  api.setFrame(frame);
  const value = api.get(shape, "position.x");
  api.setFrame(earlier);
  return Math.round(value * 100) / 100;
}

export function drivenBox() {
  const [box, driver] = [fresh("rectangle"), fresh("value")];
  api.connect(driver, "id", box, "opacity", true);
  return box;
}
