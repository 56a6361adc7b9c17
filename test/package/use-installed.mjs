// Run by .ci/packed in a folder where the tarball was just installed. The argument is the runtime that it must find.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";

const runtime = process.argv[2];
const source = "The lighthouse was built in 1874. It is 31 metres tall.";

function tercet(...args) {
  const { status, stdout, stderr } = spawnSync("node_modules/.bin/tercet", args, { encoding: "utf8" });
  assert.notEqual(status, 2, stderr);
  return { status, stdout };
}

const { exports } = JSON.parse(readFileSync("node_modules/tercet/package.json", "utf8"));
// The Workers entry imports a WebAssembly module, which only a bundler can resolve.
for (const name of Object.keys(exports).filter((name) => !/json$|workers$/.test(name))) {
  assert.ok(Object.keys(await import(`tercet/${name.slice(2)}`)).length > 0, name);
}

const { score } = await import("tercet/guard");
const passed = await score({ source, response: "The lighthouse dates from 1874." }, { tier: "edge" });
assert.deepEqual([passed.approved, passed.runtime], [true, runtime]);

writeFileSync("source.txt", source);
writeFileSync("answer.txt", "The lighthouse is 90 metres tall.");
const caught = tercet(
  "score",
  "--tier",
  "edge",
  "--source",
  "source.txt",
  "--response",
  "answer.txt",
  "--json",
);
assert.deepEqual([caught.status, JSON.parse(caught.stdout).outcome], [1, "unsupported"]);

assert.equal(
  tercet("register", "validate", "node_modules/tercet/docs/examples/register/register.json").status,
  0,
);

const trained = tercet("train", "--dataset", "synthetic", "--epochs", "2", "--out", "run", "--json");
assert.equal(JSON.parse(trained.stdout).epochs.length, 2);

console.log(`The installed package works on ${runtime}.`);
