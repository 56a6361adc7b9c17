// Lets `npm start` and `npm test` work on a fresh clone, and after a pull. It needs Node alone.
import { spawnSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";

const SOURCE_FOLDERS = ["apps", "core", "edge", "schemas", "worker"];

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function npm(args) {
  const { status } = spawnSync(`npm ${args}`, { stdio: "inherit", shell: true });
  if (status !== 0) process.exit(status ?? 1);
}

function buildIsStale() {
  const built = modified("dist/apps/cli/main.js");
  return SOURCE_FOLDERS.some((folder) =>
    readdirSync(folder, { recursive: true }).some((file) => modified(join(folder, file)) > built),
  );
}

if (modified("node_modules/.package-lock.json") < modified("package-lock.json")) npm("ci --include=dev");
else if (buildIsStale()) npm("run build");
