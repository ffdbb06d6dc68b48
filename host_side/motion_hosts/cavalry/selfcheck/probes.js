// What `motion-broker selfcheck` asks of Cavalry's API, in a scratch scene, as an ordinary script.
// None of these calls is reported to crash. Reading or setting a missing attribute is, so none does.

import { differingFacts, mayFollowPlayhead, parseScene } from "../tools/scene_facts.js";
import { drawingProbes } from "./drawing_probes.js";
import { keyProbes } from "./key_probes.js";
import { fresh } from "./layers.js";
import { revisionProbes } from "./revision_probes.js";
import { serialiseProbes } from "./serialise_probes.js";
import { wiringProbes } from "./wiring_probes.js";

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

export const stages = {
  // Connections are evaluated only after the script that made them, so the next stage reads them.
  prepare() {
    const layers = { shape: fresh("rectangle"), driver: fresh("value") };
    api.set(layers.driver, { value: 40 });
    api.connect(layers.driver, "id", layers.shape, "opacity");
    api.connect(layers.shape, "generator.dimensions.x", layers.shape, "generator.dimensions.y", true);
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
      x_drives_y() {
        api.set(shape, { "generator.dimensions.x": 40 });
        return Math.round(api.getBoundingBox(shape, false).height) === 40;
      },
      position_channels: () => Object.keys(api.get(shape, "position")).length,
      shape_rotation_type: () => api.getAttrType(fresh("duplicator"), "shapeRotation"),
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
      // These probes are a script, so they see what the watch has put in place.
      api_is_watched: () => api.deleteLayer.name === "watchedCall" && api.Timer.name === "watchedClass",
      ui_is_watched() {
        const windows = Reflect.get(globalThis, "ui");
        return windows && windows.addCallbackObject.name === "watchedCall";
      },
      stack_names_script: () => /([^ (]+):\d+:\d+\)?$/m.exec(`${new Error().stack}`)?.[1],
      version: () => api.getCavalryVersion(),
      restricted_licence: () => api.isRestrictedLicence(),
      one_sided_limits_clamp() {
        const box = fresh("rectangle");
        api.set(box, { featherAmount: -5 });
        return api.get(box, "featherAmount") === 0;
      },
      locks_stop_scripts() {
        const box = fresh("rectangle");
        api.set(box, { locked: true });
        api.set(box, { opacity: 50 });
        return api.get(box, "opacity") !== 50;
      },
      unused_paint_stays() {
        const box = fresh("rectangle");
        api.setStroke(box, true);
        api.set(box, { "stroke.width": 17 });
        api.setStroke(box, false);
        api.setStroke(box, true);
        return api.get(box, "stroke.width") === 17;
      },
      reorder_reaches_the_top() {
        const group = fresh("group");
        for (const child of ["null", "null", "null"].map(fresh)) api.parent(child, group);
        const [top, middle, bottom] = api.getChildren(group);
        api.reorder(bottom, top);
        api.reorder(top, bottom);
        return `${api.getChildren(group)}` === `${[bottom, top, middle]}`;
      },
      out_frames_follow_comp() {
        const [box, endFrame] = [fresh("rectangle"), api.get(comp, "endFrame")];
        const before = api.getOutFrame(box);
        api.set(comp, { endFrame: endFrame + 10 });
        return api.getOutFrame(box) !== before;
      },
      plain_text_runs() {
        const text = fresh("textShape");
        api.set(text, { text: "Plain" });
        return api.get(text, "text").overrides.flatMap(Object.keys).sort();
      },
      ...serialiseProbes,
      ...wiringProbes,
      ...keyProbes,
      ...drawingProbes,
      ...revisionProbes,
      // Last, since the artist can open another scene while the app runs.
      process_events_fires_timers() {
        let hasFired = false;
        const callbacks = { onTimeout: () => (hasFired = true) };
        const timer = new api.Timer(callbacks);
        timer.setInterval(1);
        timer.start();
        for (const until = Date.now() + 200; !hasFired && Date.now() < until; ) api.processEvents();
        timer.stop();
        return hasFired;
      },
    });
  },

  /** @param {{folder: string}} args */
  files({ folder }) {
    return observeEach({
      make_existing_folder: () => api.makeFolder(folder),
      saving_clears_unsaved() {
        fresh("null");
        return api.sceneHasUnsavedChanges() && api.saveSceneAs(api.getSceneFilePath()) && !api.sceneHasUnsavedChanges();
      },
      export_equals_save() {
        api.setFrame(api.getFrame() + 3);
        api.exportSceneAs(`${folder}/exported`);
        const [saved, exported] = [api.getSceneFilePath(), `${folder}/exported.cv`].map((path) =>
          parseScene(api.readFromFile(path)),
        );
        return saved && exported && [...differingFacts(saved, exported)].every(mayFollowPlayhead);
      },
      writing_changes_the_date() {
        const dateOfWrite = () =>
          api.writeToFile(`${folder}/dated`, "same", true) && api.getFileModifiedDate(`${folder}/dated`);
        const first = dateOfWrite();
        // Some disks count in steps of two seconds.
        for (const until = Date.now() + 2100; Date.now() < until; ) if (dateOfWrite() > first) return true;
        return false;
      },
      png_suffix() {
        api.renderPNGFrame(`${folder}/suffix.png`, 5);
        if (api.filePathExists(`${folder}/suffix.png.png`)) return "always";
        return api.filePathExists(`${folder}/suffix.png`) ? "if_missing" : "no file";
      },
      solo_shows_in_frames() {
        /** @param {string[]} layers */
        const picture = (layers) => {
          api.soloLayers(layers);
          api.renderPNGFrame(`${folder}/solo`, 5);
          return api.encodeBinary(`${folder}/solo.png`);
        };
        const shape = fresh("rectangle");
        api.set(fresh("rectangle"), { position: [400, 300] });
        const [all, alone, again] = [[], [shape], []].map(picture);
        return all !== alone && all === again;
      },
      text_bounds() {
        const text = fresh("textShape");
        api.set(text, { text: "i", autoWidth: false, textBoxSize: [500, 300] });
        return api.getBoundingBox(text, false).width < 250 ? "ink" : "box";
      },
      // Its item stays, like the next one's.
      codecs_with_alpha_are_labelled() {
        const item = api.addRenderQueueItem(api.getActiveComp());
        return Object.entries({ renderProRes: /4444/, renderWebM: /VP9/i }).every(([format, label]) => {
          api.setGenerator(item, "generator", format);
          const numbers = api.getAttributeDefinition(item, "generator.codec")?.enumValues ?? [];
          return numbers.some((/** @type {number} */ n) =>
            label.test(api.getDropdownNiceName(item, "generator.codec", n)),
          );
        });
      },
      // Last, and its item stays: the artist can open another scene during a render.
      sequence_name() {
        const item = api.addRenderQueueItem(api.getActiveComp());
        const filePath = `${folder}/sequence`;
        api.makeFolder(filePath);
        api.setGenerator(item, "generator", "renderPNG");
        api.set(item, { filePath, fileName: "frame", resolutionScale: 5, frameRangeMode: 2, frameRange: [0, 1] });
        // A new item can have another project's folder, and nothing may be written there.
        if (api.get(item, "filePath").replaceAll("\\", "/") !== filePath) throw "The item did not take its folder.";
        api.render(item);
        const name = api.listDirectoryPaths(filePath, true)[0]?.split(/[\\/]/).pop() ?? "no file";
        return name.replace(/[0-9]+/, "N");
      },
    });
  },

  /**
   * It replaces the scratch scene by a copy, so it comes last.
   * @param {{folder: string}} args
   */
  opening({ folder }) {
    const count = api.getAllSceneLayers().length;
    if (!api.exportSceneAs(`${folder}/scratch-copy`)) throw "exportSceneAs failed";
    api.openScene(`${folder}/scratch-copy.cv`, true);
    return observeEach({ open_returns_early: () => api.getAllSceneLayers().length < count });
  },

  opened: () => observeEach({ open_rebinds_path: () => api.getSceneFilePath().endsWith("copy.cv") }),
};
