// Puts wrappers in place of Cavalry's functions while a script runs. They are built once, and a
// script may keep one, so outside a watch each only passes its call on.

import { CALL_RULES } from "./rules.js";

/** @import { Watch } from "./watch.js" */

/** @typedef {{owner: any, originals: Record<string, Function>, wrappers: Record<string, Function>}} Swap */

// Any other call counts as a change, so that `not_started` is never said in doubt.
const ONLY_READS =
  /^cavalry\.|^api\.((get|has|is|are|list)[A-Z0-9]|(\w+Exists|sceneHas\w+|readFromFile|serialise|uuid)$)/;

/** @type {Watch | null} */
let activeWatch = null;
/** @type {Swap[] | undefined} */
let sceneSwaps;
/** @type {Swap[] | undefined} */
let mathsSwaps;

/**
 * `receiver` is null for a method, which keeps the object that it is called on.
 * @param {string} name @param {Function} original @param {object | null} receiver
 */
function wrapperOf(name, original, receiver) {
  const member = { name, rule: CALL_RULES.get(name), changes: !ONLY_READS.test(name) };
  /** @this {unknown} @param {unknown[]} args */
  return function watchedCall(...args) {
    if (!activeWatch || activeWatch.isPaused) return original.apply(receiver ?? this, args);
    return activeWatch.call(member, original, receiver ?? this, args);
  };
}

/** @param {string} name @param {Function} original */
function classWrapperOf(name, original) {
  /** @this {Function} @param {unknown[]} args */
  function construct(...args) {
    return Reflect.construct(original, args, this === watchedClass ? original : this);
  }
  const watchedConstruct = wrapperOf(name, construct, null);
  /** @param {unknown[]} args @returns {unknown} */
  function watchedClass(...args) {
    return new.target ? watchedConstruct.apply(new.target, args) : original(...args);
  }
  watchedClass.prototype = original.prototype;
  return watchedClass;
}

/** @param {object} owner @returns {[string, Function][]} */
function functionsOf(owner) {
  return Object.entries(Object.getOwnPropertyDescriptors(owner))
    .filter(([key, { value }]) => typeof value === "function" && key !== "constructor")
    .map(([key, { value }]) => [key, value]);
}

/**
 * Any function can throw an error that has no line, so all are wrapped; a class only if it has a rule.
 * @param {string} space @param {object} owner @param {object | null} receiver @returns {Swap}
 */
function swapFor(space, owner, receiver = owner) {
  /** @type {Swap} */
  const swap = { owner, originals: {}, wrappers: {} };
  for (const [key, original] of functionsOf(owner)) {
    const [name, isClass] = [`${space}.${key}`, /^[A-Z]/.test(key)];
    if (isClass && !CALL_RULES.has(name)) continue;
    swap.originals[key] = original;
    swap.wrappers[key] = isClass ? classWrapperOf(name, original) : wrapperOf(name, original, receiver);
  }
  return swap;
}

/** @param {boolean} withMaths */
function swapsFor(withMaths) {
  sceneSwaps ??= [swapFor("api", api), swapFor("ui", Reflect.get(globalThis, "ui") ?? {})];
  if (!withMaths) return sceneSwaps;
  mathsSwaps ??= [
    swapFor("cavalry", cavalry),
    ...functionsOf(cavalry)
      .filter(([key, { prototype }]) => /^[A-Z]/.test(key) && prototype)
      .map(([key, { prototype }]) => swapFor(`cavalry.${key}`, prototype, null)),
  ];
  return [...sceneSwaps, ...mathsSwaps];
}

/**
 * Says whether all took.
 * @param {any} owner @param {Record<string, Function>} members
 */
function putMembers(owner, members) {
  try {
    Object.assign(owner, members);
    return true;
  } catch {
    // One that is read-only must not stop the rest.
    const failed = Object.keys(members).filter((key) => !Reflect.set(owner, key, members[key]));
    return failed.every((key) => owner[key] === members[key]);
  }
}

/**
 * Runs `action`, which is told whether every call will be seen. The `cavalry` module cannot change a
 * scene, so it is wrapped only on request, for the lines of its errors.
 * @template T
 * @param {Watch} watch @param {boolean} withMaths @param {(seesAll: boolean) => T} action
 */
export function whileWatching(watch, withMaths, action) {
  const swaps = swapsFor(withMaths);
  try {
    const [hasApi, hasUi] = swaps.map(({ owner, wrappers }) => putMembers(owner, wrappers));
    activeWatch = watch;
    return action(hasApi && hasUi && "deleteLayer" in swaps[0].wrappers);
  } finally {
    activeWatch = null;
    for (const { owner, originals } of swaps) putMembers(owner, originals);
  }
}
