// Finds layers and comps by what a person would call them, and says what was meant if not.

const CANDIDATES_SHOWN = 10;
const COMPARED_CHARACTERS = 64;

function quoted(text) {
  return JSON.stringify(shorten(String(text), 200));
}

function listed(items, limit = CANDIDATES_SHOWN) {
  const more = items.length > limit ? ` and ${items.length - limit} more` : "";
  return items.slice(0, limit).join(", ") + more;
}

function letterPairs(text) {
  const plain = ` ${text.slice(0, COMPARED_CHARACTERS).toLowerCase()} `;
  return new Set(Array.from({ length: plain.length - 1 }, (_, i) => plain.slice(i, i + 2)));
}

// Up to `count` candidates that look like `name`, the likeliest first.
function nearest(name, candidates, count = 3) {
  const wanted = letterPairs(name);
  const likeness = (text) => {
    const pairs = letterPairs(text);
    return (2 * [...pairs].filter((pair) => wanted.has(pair)).length) / (pairs.size + wanted.size);
  };
  // "radius" should find "generator.radius".
  const score = (text) => Math.max(likeness(text), text.includes(".") ? 0.95 * likeness(text.split(".").pop()) : 0);
  return [...new Set(candidates)]
    .map((candidate) => ({ candidate, score: score(candidate) }))
    .filter(({ score }) => score >= 0.3)
    .sort((a, b) => b.score - a.score)
    .slice(0, count)
    .map(({ candidate }) => candidate);
}

// The refusal for a name that is not among `candidates`.
function unknownName(code, problem, name, candidates, advice = "") {
  const close = nearest(name, candidates);
  const hint = close.length ? ` Did you mean ${close.map(quoted).join(" or ")}?` : "";
  return new Refusal(code, `${problem}: ${quoted(name)}.${hint}${advice && ` ${advice}`}`, { candidates: close });
}

function looksLikeId(text) {
  return /^[\w:]+#\d+$/.test(text);
}

// Cavalry has no lookup by name, so this reads each name once.
function idsByName(ids) {
  const index = new Map();
  for (const id of ids) {
    const name = api.getNiceName(id);
    if (index.has(name)) index.get(name).push(id);
    else index.set(name, [id]);
  }
  return index;
}

// `role` opens the message, as in "target not found".
function onlyNamed(name, index, role) {
  const ids = index.get(name) ?? [];
  if (ids.length === 1) return ids[0];
  if (ids.length === 0) {
    const known = looksLikeId(name) ? [...index.values()].flat() : [...index.keys()];
    throw unknownName("LAYER_NOT_FOUND", `${role} not found`, name, known, "cavalry_get_scene lists ids and names.");
  }
  const message = `${ids.length} layers are named ${quoted(name)}: ${listed(ids)}. Give the ${role}'s id.`;
  throw new Refusal("AMBIGUOUS_NAME", message, { candidates: ids.slice(0, CANDIDATES_SHOWN) });
}

function resolveLayer(idOrName, role = "layer") {
  if (looksLikeId(idOrName) && api.layerExists(idOrName)) return idOrName;
  return onlyNamed(idOrName, idsByName(api.getAllSceneLayers()), role);
}

function resolveComp(idOrName) {
  const comps = api.getComps();
  return comps.includes(idOrName) ? idOrName : onlyNamed(idOrName, idsByName(comps), "comp");
}

// The comp whose playhead a layer's values follow; undefined for an asset or a render item.
function compOf(id) {
  return api.getLayerType(id) === "compNode" ? id : api.getParentComp(id) || undefined;
}

// Runs `action` with that comp active and its playhead at that frame; either may be left out.
function atFrame(comp, frame, action) {
  const activeComp = api.getActiveComp();
  const switches = Boolean(comp) && comp !== activeComp;
  // Changing the comp can clear the selection.
  const selection = switches ? api.getSelection() : null;
  let playhead = null;
  try {
    if (switches) api.setActiveComp(comp);
    if (frame !== undefined && frame !== null && frame !== api.getFrame()) {
      playhead = api.getFrame();
      api.setFrame(frame);
      // setFrame clamps to the comp's range without a word.
      if (api.getFrame() !== frame) {
        const id = comp || activeComp;
        const range = `${api.get(id, "startFrame")} to ${api.get(id, "endFrame")}`;
        throw new Refusal("FRAME_OUT_OF_RANGE", `Frame ${frame} is outside ${id}, which runs from ${range}.`);
      }
    }
    return action();
  } finally {
    if (playhead !== null) api.setFrame(playhead);
    if (switches) {
      api.setActiveComp(activeComp);
      api.select(selection);
    }
  }
}
