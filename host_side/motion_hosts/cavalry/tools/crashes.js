// Calls that are reported to crash Cavalry. Each function gives the cause and the way round, or null.

/** @param {string} id @param {string} activeComp */
export function crashOnDeleting(id, activeComp) {
  if (id === activeComp) return "Deleting the active comp crashes Cavalry. Make another one active first.";
  return api.getLayerType(id) === "asset" ? "Deleting an asset by script crashes Cavalry. Ask the artist to." : null;
}

/** @param {string} type */
export function crashOnMaking(type) {
  return type === "cameraGuide" ? "Making a cameraGuide by script crashes Cavalry. Ask the artist to." : null;
}

/** @param {string} id @param {string} path */
export function crashOnWriting(id, path) {
  return path === "cameraType" ? `${id}.${path} crashes Cavalry when a script changes it. Ask the artist to.` : null;
}
