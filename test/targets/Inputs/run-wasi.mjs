// node run-wasi.mjs PROGRAM [ARGUMENT...] runs a WASI program. A trap ends it as abort would.
import { readFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { WASI } from "node:wasi";

// Later releases have tail calls without being asked.
if (parseInt(process.versions.node) < 20) setFlagsFromString("--experimental-wasm-return-call");

const args = process.argv.slice(2);
const wasi = new WASI({ version: "preview1", args, env: process.env });
const imports = { wasi_snapshot_preview1: wasi.wasiImport };
const { instance } = await WebAssembly.instantiate(readFileSync(args[0]), imports);
try {
  process.exitCode = wasi.start(instance);
} catch (error) {
  console.error(error);
  process.abort();
}
