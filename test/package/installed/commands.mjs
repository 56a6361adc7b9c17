import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { hasOptional, run, TERCET } from "./support.mjs";

const source = "The lighthouse was built in 1874. It is 31 metres tall.";
const response = "The lighthouse is 90 metres tall.";

test("score catches a false answer, on the best runtime that was installed", () => {
  writeFileSync("source.txt", source);
  writeFileSync("answer.txt", response);
  const args = ["score", "--tier", "edge", "--source", "source.txt", "--response", "answer.txt", "--json"];
  const { outcome, runtime } = JSON.parse(run(TERCET, args, { code: 1 }));
  assert.deepEqual([outcome, runtime], ["unsupported", hasOptional ? "native-cpu" : "wasm"]);
});

test("train trains", () => {
  const args = ["train", "--dataset", "synthetic", "--epochs", "2", "--out", "run", "--json"];
  assert.equal(JSON.parse(run(TERCET, args)).epochs.length, 2);
});

test("register validates the example that ships", () => {
  const example = "node_modules/tercet/docs/examples/register";
  const args = ["register", "validate", `${example}/register.json`, "--sources", example, "--json"];
  assert.equal(JSON.parse(run(TERCET, args)).valid, true);
});

if (hasOptional) {
  test("serve runs on the packaged Bun, with Studio, documents and jobs", { timeout: 300_000 }, async (t) => {
    const server = spawn(TERCET, ["serve", "--tier", "lite", "--port", "0", "--grpc-port", "0"]);
    t.after(() => server.kill() && once(server, "exit"));
    const url = await addressOf(server);
    const send = (path, body) => fetch(url + path, { method: "POST", body });
    const post = async (path, body) => (await send(path, JSON.stringify(body))).json();

    const page = await (await fetch(url)).text();
    const script = /<script[^>]* src="([^"]+)"/.exec(page)[1];
    assert.equal((await fetch(new URL(script, url))).status, 200);

    const form = new FormData();
    form.set("file", new File([`<p>${source}</p>`], "lighthouse.html"));
    assert.equal((await send("/v1/knowledge/upload", form)).status, 201);
    assert.equal((await post("/v1/review", { response })).outcome, "unsupported");

    const request = { dataset: "synthetic", epochs: 1, batch_size: 32, hidden: [16], timesteps: 10 };
    run(TERCET, ["jobs", "follow", (await post("/api/training/start", request)).job_id, "--url", url]);
  });
}

async function addressOf(server) {
  let output = "";
  for await (const chunk of server.stderr.iterator({ destroyOnReturn: false })) {
    output += chunk;
    const url = /http:\/\/[\w.]+:\d+(?=\D)/.exec(output)?.[0];
    if (url) return url;
  }
  throw new Error(`The server ended without listening:\n${output}`);
}
