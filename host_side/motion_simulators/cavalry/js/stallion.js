// A model of Stallion 0.6.3: one post per poll, oldest first, and failures go only to the log.
(() => {
  if (cavalry.versionLessThan("2.4.0")) return console.error("Stallion: it needs Cavalry 2.4.0 or later");
  const server = new api.WebServer();

  /** @param {string} type @param {string} code */
  function storeOnLayers(type, code) {
    let attribute = type === "javaScriptShape" ? "generator.expression" : "expression";
    if (type.startsWith("sksl")) attribute = "code";
    const selected = api.getSelection();
    for (const id of selected.length > 0 ? selected : [api.create(type)]) {
      if (api.getLayerType(id) === type) api.set(id, { [attribute]: code });
    }
  }

  /** @param {string} attribute @param {string} code */
  function storeOnRenderItems(attribute, code) {
    for (const id of api.getRenderQueueItems()) {
      if (api.get(id, "selected")) api.set(id, { [attribute]: code });
    }
  }

  /**
   * Gives what went wrong, if anything did.
   * @param {string} body
   */
  function serve(body) {
    let post;
    try {
      post = JSON.parse(body);
    } catch {
      return "the post is not JSON";
    }
    const { type, code, path } = post;
    if (path) {
      if (!api.filePathExists(path)) return `there is no file at ${path}`;
      return ui.runFileScript(path) ? "" : "the script failed";
    }
    if (!type || !code) return "the post needs a path, or a type and code";
    if (type === "script") {
      return api.exec("io.scenery.stallion", `(function () {${code}\n})()`) ? "" : "the script failed";
    }
    if (/^(javaScript|sksl)/.test(type)) return storeOnLayers(type, code);
    if (/render/i.test(type)) return storeOnRenderItems(type, code);
    return `the type ${type} is unknown`;
  }

  server.listen("127.0.0.1", 8080);
  if (!server.isRunning()) throw new Error("the port is taken; pass another with --port");
  server.addCallbackObject({
    onPost() {
      const problem = serve(server.getNextPost().result);
      if (problem) console.error(`Stallion: ${problem}`);
    },
  });
  server.setHighFrequency();

  ui.setTitle("Stallion");
  ui.add(new ui.Label("Waiting for posts"));
  ui.show();
})();
