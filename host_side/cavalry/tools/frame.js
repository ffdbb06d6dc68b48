// Renders the active comp at the playhead.

function renderFrame({ scale, path }) {
  // The scale is in percent, and Cavalry adds the extension.
  api.renderPNGFrame(path, scale * 100);
  if (!api.filePathExists(`${path}.png`)) {
    throw new Failure("read_failed", "RENDER_FAILED", "Render failed: Cavalry wrote no picture. See its log window.");
  }
  return { path: `${path}.png`, comp: api.getActiveComp(), frame: api.getFrame() };
}

tool("cavalry_render_frame", renderFrame, { freshTurn: true });
