// Compiles the simd backend's AssemblyScript into a TypeScript module that holds the WebAssembly and its
// signatures, so that the core needs no file system or bundler plug-in to load it.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import asc from "assemblyscript/asc";

const FOLDER = join(import.meta.dir, "../core/spiking/simd");

const sources = new Map(
  readdirSync(join(FOLDER, "assembly")).map((name) => [
    name,
    readFileSync(join(FOLDER, "assembly", name), "utf8").replace(/^\/\/ @inline$/gm, "@inline"),
  ]),
);
const outputs = new Map<string, string | Uint8Array>();
const flags = "-O3 --noAssert --runtime stub --enable simd --use abort= --bindings raw --debug";
const { error, stderr } = await asc.main(["index.ts", "--outFile", "kernels.wasm", ...flags.split(" ")], {
  readFile: (name) => sources.get(name) ?? null,
  writeFile: (name, content) => void outputs.set(name, content),
  listFiles: () => [],
});
if (error) throw new Error(`The kernels do not compile.\n${stderr}`);

const signatures = String(outputs.get("kernels.d.ts")).matchAll(/export function (.+)/g);
writeFileSync(
  join(FOLDER, "kernels.generated.ts"),
  `// Made from assembly/ by .scripts/build-kernels.ts.
export interface Kernels {
${[...signatures].map(([, signature]) => `  ${signature}`).join("\n")}
}

export const WASM_BASE64: string = "${Buffer.from(outputs.get("kernels.wasm")!).toString("base64")}";
`,
);
