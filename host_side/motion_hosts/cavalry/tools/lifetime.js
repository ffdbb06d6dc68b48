// The first and last frame on which a layer shows. They are no attributes, but are set like them.

// getOutFrame gives one more than setOutFrame took.
/** @type {Map<string, {read: (id: string) => number, write: (id: string, frame: number) => void}>} */
export const LIFETIME = new Map([
  ["inFrame", { read: (id) => api.getInFrame(id), write: (id, frame) => api.setInFrame(id, frame) }],
  ["outFrame", { read: (id) => api.getOutFrame(id) - 1, write: (id, frame) => api.setOutFrame(id, frame) }],
]);
