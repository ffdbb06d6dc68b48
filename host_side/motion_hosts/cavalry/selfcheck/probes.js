// What `motion-broker selfcheck` asks of Cavalry's API, in a scratch scene, as an ordinary script.
// None of these calls is reported to crash. Reading or setting a missing attribute is, so none does.

/** @param {Record<string, () => unknown>} probes */
function observeEach(probes) {
  /** @type {Record<string, {observed: unknown} | {error: string}>} */
  const answers = {};
  for (const [name, probe] of Object.entries(probes)) {
    try {
      answers[name] = { observed: probe() ?? null };
    } catch (thrown) {
      answers[name] = { error: String(thrown) };
    }
  }
  return answers;
}

/** @param {() => unknown} action */
function throws(action) {
  try {
    action();
  } catch {
    return true;
  }
  return false;
}

/**
 * New layers land beside the selection.
 * @param {string} type
 */
function fresh(type) {
  api.select([]);
  return type === "rectangle" ? api.primitive(type, "Probe") : api.create(type, "Probe");
}

function keyedShape() {
  const shape = fresh("rectangle");
  const key = api.keyframe(shape, 0, { "position.x": 0 });
  api.keyframe(shape, 10, { "position.x": 100 });
  return { shape, key };
}

/** @param {(item: string) => unknown} use */
function withRenderItem(use) {
  const item = api.addRenderQueueItem(api.getActiveComp());
  try {
    return use(item);
  } finally {
    api.deleteLayer(item);
  }
}

export const stages = {
  // Connections are evaluated only after the script that made them, so the next stage reads them.
  prepare() {
    const layers = { shape: fresh("rectangle"), driver: fresh("value") };
    api.set(layers.driver, { value: 40 });
    api.connect(layers.driver, "id", layers.shape, "opacity");
    globalThis.motionBrokerSelfcheck = true;
    return { layers, version: api.getCavalryVersion(), platform: api.getPlatform() };
  },

  /** @param {{layers: {shape: string, driver: string}}} args */
  scene({ layers: { shape, driver } }) {
    const comp = api.getActiveComp();
    return observeEach({
      exec_keeps_globals() {
        const kept = globalThis.motionBrokerSelfcheck === true;
        delete globalThis.motionBrokerSelfcheck;
        return kept;
      },
      connection_names: () => api.getInConnection(shape, "opacity").split(".").pop(),
      driven_get: () => api.get(shape, "opacity"),
      disconnect_keeps_value() {
        api.disconnect(driver, "id", shape, "opacity");
        return api.get(shape, "opacity") === 40;
      },
      position_channels: () => Object.keys(api.get(shape, "position")).length,
      shape_rotation_type: () => api.getAttrType(fresh("duplicator"), "shapeRotation"),
      keys_show_as_input: () => api.getInConnection(keyedShape().shape, "position.x") !== "",
      key_data: () => api.get(keyedShape().key, "data")?.numValue === 0,
      key_data_is_writable() {
        const { shape: eased, key } = keyedShape();
        const plain = api.get(key, "data");
        if (!plain) return false;
        api.magicEasing(eased, "position.x", 0, "SlowIn");
        api.set(key, { data: plain });
        return JSON.stringify(api.get(key, "data")) === JSON.stringify(plain);
      },
      remove_array_index_takes_a_path() {
        const array = fresh("valueArray");
        const slot = `array.${api.addArrayIndex(array, "array")}`;
        const count = api.getArrayCount(array, "array");
        return !throws(() => api.removeArrayIndex(array, slot)) && api.getArrayCount(array, "array") < count;
      },
      reuse_ids() {
        const first = fresh("group");
        api.deleteLayer(first);
        return fresh("group") === first;
      },
      unknown_type_throws: () => throws(() => fresh("motionBrokerNoSuchType")),
      missing_font() {
        const [text, font] = [fresh("textShape"), "Motion Broker No Such Font"];
        api.set(text, { font: { font, style: "Regular" } });
        const isKept = api.get(text, "font").font === font;
        api.deleteLayer(text); // A missing font raises a dialog when the scene's copy is opened.
        return isKept ? "kept" : "replaced";
      },
      comps_by_script() {
        const made = api.createComp("Probe");
        if (api.getActiveComp() !== comp) api.setActiveComp(comp);
        return api.getComps().includes(made);
      },
    });
  },

  /** @param {{folder: string}} args */
  files({ folder }) {
    return observeEach({
      make_existing_folder: () => api.makeFolder(folder),
      png_suffix() {
        api.renderPNGFrame(`${folder}/suffix.png`, 5);
        if (api.filePathExists(`${folder}/suffix.png.png`)) return "always";
        return api.filePathExists(`${folder}/suffix.png`) ? "if_missing" : "no file";
      },
      sequence_name: () =>
        withRenderItem((item) => {
          const filePath = `${folder}/sequence`;
          api.makeFolder(filePath);
          api.setGenerator(item, "generator", "renderPNG");
          api.set(item, { filePath, fileName: "frame", resolutionScale: 5, frameRangeMode: 2, frameRange: [0, 1] });
          // A new item can have another project's folder, and nothing may be written there.
          if (api.get(item, "filePath").replaceAll("\\", "/") !== filePath) throw "The item did not take its folder.";
          api.render(item);
          const name = api.listDirectoryPaths(filePath, true)[0]?.split(/[\\/]/).pop() ?? "no file";
          return name.replace(/[0-9]+/, "N");
        }),
    });
  },

  /**
   * It replaces the scratch scene by a copy, so it comes last.
   * @param {{folder: string}} args
   */
  opening({ folder }) {
    const count = api.getAllSceneLayers().length;
    if (!api.exportSceneAs(`${folder}/copy`)) throw "exportSceneAs failed";
    api.openScene(`${folder}/copy.cv`, true);
    return observeEach({ open_returns_early: () => api.getAllSceneLayers().length < count });
  },

  opened: () => observeEach({ open_rebinds_path: () => api.getSceneFilePath().endsWith("copy.cv") }),
};
