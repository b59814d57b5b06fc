// Runs a JavaScript build of solc as the native one runs. Arguments: SOLJSON (--standard-json | --version).
// It calls the build's C interface, since the wrappers that come with it changed from release to release.
const fs = require("fs");

const [file, ...options] = process.argv.slice(1);
const soljson = require(file);

// Old builds rethrow from a handler of their own, and Node.js then prints their source: one line of megabytes.
process.removeAllListeners("uncaughtException");

// Since 0.5 the functions have a prefix.
function bind(name, oldName, parameters) {
  return soljson.cwrap(soljson[`_${name}`] ? name : oldName, "string", parameters);
}

function compile(input) {
  // A "string" parameter would be copied to the build's stack, which large inputs overflow.
  const size = soljson.lengthBytesUTF8(input) + 1;
  const buffer = (soljson._solidity_alloc || soljson._malloc)(size);
  soljson.stringToUTF8(input, buffer, size);
  return bind("solidity_compile", "compileStandard", ["number", "number", "number"])(buffer, 0, 0);
}

// The process is left to end by itself: process.exit() would drop what a pipe has not yet taken.
try {
  const version = bind("solidity_version", "version", []);
  process.stdout.write(options.includes("--version") ? version() : compile(fs.readFileSync(0, "utf8")));
} catch (error) {
  console.error(String(error));
  process.exitCode = 1;
}
