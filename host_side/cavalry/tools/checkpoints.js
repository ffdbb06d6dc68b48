// Copies of the scene, which stand in for the undo that scripts lack. docs/cavalry.md defines
// the files: NAME.cv is the scene, and NAME.json, written last, says that it is whole.

const CHECKPOINT_FORMAT = 1;
const CHECKPOINT_EVERY_MS = 120000;
const CHECKPOINTS_PER_SCENE = 20;
const CHECKPOINTS_IN_ALL = 200;
const CHECKPOINT_KB_IN_ALL = 2 * 1024 * 1024;
const CHECKPOINT_FILE = /(?:^|[\\/])(([0-9]{13})-([0-9a-f]{12}))\.(cv|json)$/;

function checkpointFolder(call) {
  return `${call.home}/checkpoints`;
}

function checkpointScene(call) {
  return call.sceneId.slice(0, 12);
}

// Oldest first, with those that a crash left unfinished.
function storedCheckpoints(call) {
  const folder = checkpointFolder(call);
  const stored = new Map();
  for (const file of api.filePathExists(folder) ? api.listDirectoryPaths(folder) : []) {
    const [, checkpoint, takenMs, scene, suffix] = CHECKPOINT_FILE.exec(file) ?? [];
    if (!checkpoint) continue;
    const path = `${folder}/${checkpoint}.cv`;
    const entry = stored.get(checkpoint) ?? { checkpoint, path, scene, takenMs: Number(takenMs) };
    stored.set(checkpoint, { ...entry, [suffix]: true });
  }
  return [...stored.values()].sort((a, b) => a.takenMs - b.takenMs);
}

function newestStoredCheckpoint(call) {
  const scene = checkpointScene(call);
  return storedCheckpoints(call).findLast((entry) => entry.scene === scene && entry.cv && entry.json);
}

// `{checkpoint, path}` for the newest one of the scene that the call began in, or null.
function latestCheckpoint(call) {
  const newest = newestStoredCheckpoint(call);
  return newest ? { checkpoint: newest.checkpoint, path: newest.path } : null;
}

// Gives `{checkpoint, path}`, or throws a Refusal. A call takes one at most: asked again, it
// gives the earlier one, which holds the scene as the call found it.
function takeCheckpoint(call, reason) {
  if (call.checkpoint) return call.checkpoint;
  const folder = checkpointFolder(call);
  const earlier = storedCheckpoints(call);
  let takenMs = Date.now();
  while (earlier.some((entry) => entry.takenMs === takenMs)) takenMs++;
  const scene = checkpointScene(call);
  const checkpoint = `${takenMs}-${scene}`;
  const entry = { checkpoint, path: `${folder}/${checkpoint}.cv`, scene, takenMs, cv: true, json: true };
  if (!api.filePathExists(folder)) api.makeFolder(folder);
  if (!writeCheckpoint(entry, reason)) {
    removeCheckpoint(entry);
    throw new Refusal(
      "CHECKPOINT_FAILED",
      `Cavalry could not write a checkpoint to ${folder}, so this call could not be undone. Free some ` +
        "space there or fix its permissions, then call again. cavalry_save_scene still works.",
    );
  }
  call.state.checkpointed = { scene, takenMs };
  pruneCheckpoints(earlier, entry);
  return (call.checkpoint = { checkpoint, path: entry.path });
}

function checkpointNote(path) {
  return path.replace(/\.cv$/, ".json");
}

function writeCheckpoint({ path }, reason) {
  if (!exportScene(path)) return false;
  const size_kb = api.getFileSize(path);
  const note = JSON.stringify({ format: CHECKPOINT_FORMAT, reason, scene_path: api.getSceneFilePath(), size_kb });
  // On a full disk, a file can be made and stay empty.
  return api.writeToFile(checkpointNote(path), note, true) && api.readFromFile(checkpointNote(path)) !== "";
}

// Writes a copy and leaves the scene bound to its own file. Cavalry adds the extension.
function exportScene(path) {
  try {
    return api.exportSceneAs(path.replace(/\.cv$/, "")) && api.isFile(path) && api.getFileSize(path) > 0;
  } catch (nativeError) {
    return false;
  }
}

function removeCheckpoint({ path }) {
  api.deleteFilePath(checkpointNote(path));
  api.deleteFilePath(path);
}

// Runs only once the new one is safe. A scene's first and last checkpoints go after all others.
function pruneCheckpoints(earlier, newest) {
  const openFile = CHECKPOINT_FILE.exec(api.getSceneFilePath())?.[1];
  const byScene = new Map();
  for (const entry of [...earlier, newest]) {
    if (entry.checkpoint === openFile) continue;
    if (entry.cv && entry.json) byScene.set(entry.scene, [...(byScene.get(entry.scene) ?? []), entry]);
    // Another Cavalry may be writing a recent one.
    else if (Math.abs(newest.takenMs - entry.takenMs) > CHECKPOINT_EVERY_MS) removeCheckpoint(entry);
  }
  const ends = [];
  const middles = [];
  for (const [first, ...later] of byScene.values()) {
    later.splice(0, Math.max(0, later.length - (CHECKPOINTS_PER_SCENE - 1))).forEach(removeCheckpoint);
    ends.push(first, ...later.splice(-1));
    middles.push(...later);
  }
  const newestFirst = (a, b) => b.takenMs - a.takenMs;
  // The open scene's own come first: old scenes must not crowd out the work in hand.
  const byWorth = [...ends.sort(newestFirst), ...middles.sort(newestFirst)].filter((entry) => entry !== newest);
  const isOwn = (entry) => entry.scene === newest.scene;
  let count = 1;
  let kb = api.getFileSize(newest.path);
  for (const entry of [...byWorth.filter(isOwn), ...byWorth.filter((entry) => !isOwn(entry))]) {
    const size = api.getFileSize(entry.path);
    if (count >= CHECKPOINTS_IN_ALL || kb + size > CHECKPOINT_KB_IN_ALL) removeCheckpoint(entry);
    else [count, kb] = [count + 1, kb + size];
  }
}

// Makes no native call unless one is due, or the script has lost its memory since the last write.
function checkpointIfDue(call) {
  const isRecent = (entry) => entry && Math.abs(Date.now() - entry.takenMs) < CHECKPOINT_EVERY_MS;
  if (call.state.checkpointed?.scene === checkpointScene(call) && isRecent(call.state.checkpointed)) return;
  const newest = newestStoredCheckpoint(call);
  if (isRecent(newest)) call.state.checkpointed = newest;
  else takeCheckpoint(call, newest ? "interval" : "first write");
}

// For a write that stopped at an unknown point.
function recoveryFailure(call, code, cause) {
  const latest = call.checkpoint ?? latestCheckpoint(call);
  const advice = latest ? ` To go back, call cavalry_restore_checkpoint with checkpoint "${latest.checkpoint}".` : "";
  return new Failure("recovery_required", code, cause + advice, { recovery_snapshot_id: latest?.checkpoint ?? null });
}
