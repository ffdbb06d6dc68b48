// Runs an agent's script once, and turns whatever it gives or logs into bounded text.

const CONSOLE_CHARACTERS = 6000;
const VALUE_CHARACTERS = 16000;
const STOP = Symbol("stop");

// Made by `Function`, so that a script sees the globals and none of the names in this bundle.
const evaluate = new Function("console", "return eval(arguments[1]);");

// Compiles the source and leaves it before its first statement.
function syntaxErrorIn(source) {
  try {
    evaluate(STOP, `throw console;\n${source}`);
  } catch (thrown) {
    return thrown === STOP ? null : thrown;
  }
}

function compileScript(code) {
  const error = syntaxErrorIn(`(function () {${code}\n})`);
  if (error) throw new Refusal("SCRIPT_SYNTAX_ERROR", `Error in script: ${error}. Correct it and call again.`);
  const hasTopLevelReturn = /\breturn\b/.test(code) && syntaxErrorIn(code) !== null;
  return (console) => evaluate(console, hasTopLevelReturn ? `(function () {${code}\n})()` : code);
}

function describeValue(value, limit, indent) {
  if (typeof value === "string") return shorten(value, limit);
  const ancestors = [];
  let room = limit;
  function limited(key, item) {
    if (room < 0) return undefined;
    room -= key.length + (typeof item === "string" ? item.length : 1);
    if (typeof item === "bigint" || typeof item === "symbol" || item instanceof Error) return String(item);
    if (typeof item === "function") return `[function ${item.name}]`;
    if (typeof item !== "object" || item === null) return item;
    ancestors.length = ancestors.findIndex(({ copy }) => copy === this) + 1;
    if (ancestors.some(({ original }) => original === item)) return "[cut: circular reference]";
    if (ancestors.length > 64) return "[cut: nested too deeply]";
    let copy = item instanceof Map || item instanceof Set ? [...item] : item;
    if (Array.isArray(copy) && copy.length > room) copy = copy.slice(0, Math.max(room, 0) + 1);
    ancestors.push({ original: item, copy });
    return copy;
  }
  try {
    const text = JSON.stringify(value, limited, indent) ?? String(value);
    return room < 0 || text.length > limit ? `${text.slice(0, limit)}… [cut: the value is too large]` : text;
  } catch (error) {
    return `[cut: the value cannot be serialised: ${shorten(describeThrown(error), 200)}]`;
  }
}

// Cavalry's own errors are plain strings.
function describeThrown(thrown) {
  try {
    return thrown instanceof Error || typeof thrown !== "object" ? String(thrown) : JSON.stringify(thrown);
  } catch (unprintable) {
    return "a value that cannot be printed";
  }
}

class Transcript {
  constructor() {
    this.lines = [];
    this.room = CONSOLE_CHARACTERS;
    this.dropped = 0;
    this.console = {};
    const prefixes = { log: "", debug: "", info: "info: ", warn: "warn: ", error: "error: " };
    for (const [level, prefix] of Object.entries(prefixes)) {
      this.console[level] = (...values) => this.add(prefix, values);
    }
  }

  add(prefix, values) {
    if (this.room <= 0) return void this.dropped++;
    const text = values.map((value) => describeValue(value, this.room)).join(" ");
    const line = prefix + (values.length > 1 ? shorten(text, this.room) : text);
    this.room -= line.length + 4;
    this.lines.push(line);
  }

  entries() {
    return this.dropped ? [...this.lines, `[cut ${this.dropped} more entries]`] : this.lines;
  }
}

tool("cavalry_execute_script", ({ code }) => {
  const script = compileScript(code);
  const transcript = new Transcript();
  let value;
  try {
    value = script(transcript.console);
  } catch (thrown) {
    const log = transcript.lines.length ? `\n\n[console]\n${transcript.entries().join("\n")}` : "";
    throw new Failure("failed", "SCRIPT_ERROR", `Error in script: ${shorten(describeThrown(thrown), 4000)}${log}`);
  }
  const text = value === undefined ? null : describeValue(value, VALUE_CHARACTERS, 2);
  return { value: text, console: transcript.entries() };
});
