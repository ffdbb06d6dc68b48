// Prints TypeScript declarations of Cavalry's globals, made from our table of signatures.
// The vendor's own types stop at Cavalry 1.5.

import { readFileSync } from "node:fs";

const TABLE = new URL("../../adapters/motion_cavalry/signatures.txt", import.meta.url);
const SIGNATURE = /^([\w.]+)(?:\((.*)\)(?: -> (.+))?|: (.+))$/;

// The table does not say what is inside a result such as an attribute's value.
const resultType = (type) => type.replace("unknown", "any").replace("object", "Record<string, any>");
const withType = (parameter) => (parameter.includes(":") ? parameter : `${parameter}: string`);

// A member is its declaration; a namespace or a class is a Map of its members.
const globals = new Map();
for (const line of readFileSync(TABLE, "utf8").split(/\r?\n/)) {
  if (line === "" || line.startsWith("#")) continue;
  const found = SIGNATURE.exec(line);
  if (!found) throw new Error(`Not a signature: ${line}`);
  const [, path, given, result = "void", property] = found;
  const owners = path.includes(".") ? path.split(".") : ["api", path];
  const name = owners.pop();
  let members = globals;
  for (const owner of owners) members = members.get(owner) ?? members.set(owner, new Map()).get(owner);
  const parameters = given ? given.split(", ").map(withType).join(", ") : "";
  if (property) members.set(name, `${name}: ${property};`);
  else if (name === "new") members.set(name, `constructor(${parameters});`);
  else members.set(name, `${name}(${parameters}): ${resultType(result)};`);
}

for (const [space, members] of globals) {
  const lines = [];
  for (const [name, member] of members) {
    if (member instanceof Map) console.log(`declare class ${space}_${name} { ${[...member.values()].join(" ")} }`);
    lines.push(member instanceof Map ? `  ${name}: typeof ${space}_${name};` : `  ${member}`);
  }
  console.log(`declare const ${space}: {\n${lines.join("\n")}\n};`);
}
