// Runs a test program for wasm32-unknown-unknown, which has no output of its own. A test that fails
// traps, and the stack trace names it.
import { readFileSync } from "node:fs";

const program = new WebAssembly.Module(readFileSync(process.argv[2]));
let drewRandomness = false;

// The library asks the browser for randomness and for nothing else.
function provide(name) {
  return (start, length) => {
    if (!name.includes("getRandomValues")) throw new Error(`the program called ${name}`);
    crypto.getRandomValues(new Uint8Array(exports.memory.buffer, start, length));
    drewRandomness = true;
  };
}

const imports = {};
for (const { module, name } of WebAssembly.Module.imports(program)) {
  (imports[module] ??= {})[name] = provide(name);
}
const { exports } = new WebAssembly.Instance(program, imports);

Error.stackTraceLimit = 30;
if (exports.main(0, 0) !== 0) throw new Error("a test failed");
if (!drewRandomness) throw new Error("the tests did not run, as one of them makes a key");
console.log("the tests passed on wasm32");
