// Builds `api`, `cavalry`, `ui` and `console` over one native entry point, which it then hides.
// biome-ignore lint/suspicious/noRedundantUseStrict: the engine runs this file as a script.
"use strict";
(/** @type {string} */ setup) => {
  /** @type {(name: string, count: number, json: string, handle: number) => string | boolean | null} */
  const callNative = Reflect.get(globalThis, "call");
  /** @type {() => string} */
  const takeLeftOut = Reflect.get(globalThis, "takeLeftOut");
  const { parse, stringify } = JSON;
  const { apply } = Reflect;
  const [names, scriptLocation] = parse(setup);
  // The engine offers these; Cavalry's bare V8 does not.
  for (const name of ["call", "takeLeftOut", "atob", "btoa", "performance", "queueMicrotask", "DOMException"]) {
    Reflect.deleteProperty(globalThis, name);
  }

  /** @type {Record<string, Record<string, any>>} */
  const spaces = { api: {}, cavalry: {}, ui: {}, console: {} };
  const held = [spaces.ui];
  const handles = new WeakMap();
  let lastHandle = 0;

  /** @param {object} object */
  const hold = (object) => held.push(object) - 1;
  /** @param {object} value */
  const byHandle = (value) => handles.get(value) ?? value;
  /** @param {unknown} value */
  const text = (value) => (typeof value === "object" ? stringify(value) : String(value));

  /** @param {string} name @returns {((value: any) => unknown) | null} */
  function converterFor(name) {
    if (name === "api.WebServer.addCallbackObject") {
      return (object) => [hold(object), Object.hasOwn(object, "onPost")];
    }
    if (name === "api.Timer.new" || name === "ui.addCallbackObject") return hold;
    if (name.startsWith("console.")) return text;
    if (name.endsWith(".add") || name === "api.createEditable" || name.startsWith("cavalry.")) return byHandle;
    return null;
  }

  /** @param {string} name @param {boolean} isMethod @returns {(this: object, ...args: unknown[]) => unknown} */
  function bind(name, isMethod) {
    const convert = converterFor(name);
    return function (...args) {
      const json = stringify(convert ? args.map(convert) : args);
      const reply = callNative(name, args.length, json, (isMethod && handles.get(this)) || 0);
      if (typeof reply !== "string") return reply ?? undefined;
      if (reply[0] === "'") return reply.slice(1);
      if (reply[0] === "!") throw reply.slice(1);
      return parse(reply);
    };
  }

  /** @param {string} space @param {string} name */
  function classFor(space, name) {
    const construct = bind(`${space}.${name}.new`, true);
    return class {
      /** @param {unknown[]} args */
      constructor(...args) {
        handles.set(this, ++lastHandle);
        construct.apply(this, args);
      }
    };
  }

  for (const name of names) {
    const [space, member, method] = name.split(".");
    if (method === undefined) {
      spaces[space][member] = bind(name, false);
      continue;
    }
    spaces[space][member] ??= classFor(space, member);
    if (method !== "new") spaces[space][member].prototype[method] = bind(name, true);
  }
  const { Matrix, Path } = spaces.cavalry;
  for (const method of ["multiply", "inverted"]) {
    const giveHandle = Matrix.prototype[method];
    Matrix.prototype[method] = function (/** @type {unknown[]} */ ...args) {
      const made = Object.create(Matrix.prototype);
      handles.set(made, giveHandle.apply(this, args));
      return made;
    };
  }
  Object.defineProperties(Path.prototype, {
    isClosed: {
      get() {
        return this.pathData().at(-1)?.type === "close";
      },
    },
    back: {
      get() {
        return this.pathData().findLast((/** @type {{point?: object}} */ verb) => verb.point)?.point;
      },
    },
  });
  for (const widget of [spaces.ui.Label, spaces.ui.Button]) {
    Object.setPrototypeOf(widget.prototype, spaces.ui.Widget.prototype);
  }
  if (scriptLocation !== null) spaces.ui.scriptLocation = scriptLocation;
  Object.assign(globalThis, spaces, { __simulated__: true, __leftOut__: () => parse(takeLeftOut()) });

  // biome-ignore lint/security/noGlobalEval: the `eval` control command runs the artist's code.
  const globalEval = eval;
  /** @param {unknown} error */
  const describe = (error) => {
    try {
      return String(error).toWellFormed() || "Error";
    } catch {
      return "Error";
    }
  };
  const entries = {
    /**
     * Gives the error's text, if any, or null if there is no such method.
     * @param {number} handle @param {string} method @param {string[]} args
     */
    fire(handle, method, ...args) {
      try {
        const callback = held[handle]?.[method] ?? null;
        if (callback === null) return null;
        apply(callback, held[handle], args);
        return "";
      } catch (error) {
        return describe(error);
      }
    },
    /** @param {string} source */
    evaluate(source) {
      try {
        return stringify({ ok: true, value: globalEval(parse(source)) ?? null });
      } catch (error) {
        return stringify({ ok: false, error: describe(error) });
      }
    },
  };
  return (/** @type {keyof typeof entries} */ name) => entries[name];
};
