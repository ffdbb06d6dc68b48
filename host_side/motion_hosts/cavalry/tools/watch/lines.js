// Finds the line of a script on which something happened, in V8 and in the simulator's QuickJS.

// V8 shows this name in the frames of a script that ends with the comment. QuickJS ignores it.
export const SOURCE_NAME_COMMENT = "\n//# sourceURL=agent-script";
const NAMED_FRAME = /^ +at (?:.* \()?agent-script:(\d+):\d+\)?$/m;
const UNNAMED_FRAME = /^ +at (?:(.*) \()?<input>:(\d+):(\d+)\)?$/gm;
// In QuickJS, the frames at which other code begins: that of eval, Function, JSON.parse or a wrapper.
const OTHER_CODE = /^(<eval>|anonymous|watchedCall|watchedClass|)$/;
const LINE_BREAK = /\r\n|[\n\r\u2028\u2029]/;
const FRAMES_TRACED = 64;
const THROWS_TRIED = 20;

/**
 * A stack keeps ten frames by default, and our own would crowd out the script's.
 * @template T
 * @param {() => T} action
 */
export function withLongStacks(action) {
  const usual = Reflect.get(Error, "stackTraceLimit");
  Reflect.set(Error, "stackTraceLimit", FRAMES_TRACED);
  try {
    return action();
  } finally {
    Reflect.set(Error, "stackTraceLimit", usual);
  }
}

export function stackHere() {
  return `${new Error().stack}`;
}

/**
 * QuickJS gives all code one name, so this follows the calls from the script's top level until
 * they leave it. Under `runScript` come the evaluator, and then that top level.
 * @param {string} stack @param {string} code
 */
function lineInUnnamedStack(stack, code) {
  const frames = [...stack.matchAll(UNNAMED_FRAME)].reverse();
  const runner = frames.findIndex(([, name]) => name === "runScript");
  if (runner >= 0 && frames[runner + 2]?.[1] !== "<eval>") return null;
  const own = runner < 0 ? frames : frames.slice(runner + 2);
  const lines = code.split(LINE_BREAK);
  let found = null;
  for (const [, name = "", line, column] of own) {
    // A function that other code defined shows only by a place that the script does not have.
    const isInside = line === "1" || Number(column) <= lines[Number(line) - 1]?.length + 1;
    if (found !== null && OTHER_CODE.test(name)) break;
    if (isInside) found = Number(line);
  }
  return found;
}

/**
 * The innermost line of the script itself, or null.
 * @param {string} stack @param {string} code
 */
export function lineInStack(stack, code) {
  const named = NAMED_FRAME.exec(stack);
  return named ? Number(named[1]) : lineInUnnamedStack(stack, code);
}

/**
 * A value that is no Error has no stack, so these are the `throw` statements that could have given it.
 * @param {unknown} thrown @param {string} code @param {(code: string) => boolean} compiles
 */
export function linesThatThrow(thrown, code, compiles) {
  const statements = [...code.matchAll(/\bthrow\b(?![ \t]*(?:new )?\w*Error\b|\s*:)[ \t]*(?:["'`]([^"'`\\$\n]*))?/g)];
  const isText = typeof thrown === "string";
  const lines = statements
    .filter(([, start]) => start === undefined || (isText && thrown.startsWith(start)))
    .slice(0, THROWS_TRIED)
    // In a comment or a string, the word can be spoilt without harm.
    .filter(({ index }) => !compiles(`${code.slice(0, index)}@${code.slice(index)}`))
    .map(({ index }) => code.slice(0, index).split(LINE_BREAK).length);
  return [...new Set(lines)];
}

/**
 * V8 gives a syntax error no line. It is on the first line after which it shows, whatever follows.
 * @param {string} code @param {(code: string) => unknown} errorIn
 */
export function lineOfSyntaxError(code, errorIn) {
  const lines = code.trimEnd().split(LINE_BREAK);
  const whole = String(errorIn(code));
  let [low, high] = [1, lines.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    const start = lines.slice(0, middle).join("\n");
    if (["\n", "\n,"].every((end) => String(errorIn(start + end)) === whole)) high = middle;
    else low = middle + 1;
  }
  return low;
}
