import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { bundleStudio } from "../../.scripts/bundle-studio.ts";
import { scratchFolder, tercet } from "../support/cli.ts";
import { startStudio } from "./browser.ts";

describe("Studio's files on a server with keys", () => {
  let server: Awaited<ReturnType<typeof startStudio>>;
  const get = (path, init?) => fetch(`${server.url}${path}`, init);
  beforeAll(async () => {
    server = await startStudio();
    await tercet(["keys", "create", "--tenant", "acme", "--data-dir", server.dataDir]);
  });
  afterAll(() => server?.stop());

  test("the page and its worker are open, under a strict policy, and revalidated", async () => {
    for (const path of ["/", "/studio/scorer-worker.js"]) {
      const { status, headers } = await get(path);
      expect([status, headers.get("cache-control"), headers.get("x-content-type-options")]).toEqual([
        200,
        "no-cache",
        "nosniff",
      ]);
      expect(headers.get("content-security-policy")).toMatch(/^default-src 'none';.*frame-ancestors 'none'/);
      expect(headers.get("content-security-policy")).not.toMatch(/'unsafe-|\*|https?:|data:|blob:/);
      expect((await get(path, { headers: { "if-none-match": headers.get("etag") } })).status).toBe(304);
      expect((await get(path, { method: "HEAD" })).status).toBe(200);
    }
  });

  test("what is named by its content is kept for good, and compressed for those who ask", async () => {
    const [script] = /studio\/studio-main-\w+\.js/.exec(await (await get("/")).text());
    const read = (encoding) =>
      get(`/${script}`, { decompress: false, headers: { "accept-encoding": encoding } });
    const [packed, plain] = [await read("gzip, br"), await read("identity")];
    expect(Object.fromEntries(packed.headers)).toMatchObject({
      "cache-control": expect.stringContaining("immutable"),
      "content-encoding": "gzip",
      "content-type": expect.stringContaining("javascript"),
      vary: expect.stringContaining("Accept-Encoding"),
    });
    expect(Bun.gunzipSync(await packed.bytes())).toEqual(await plain.bytes());
  });

  test("nothing else is open", async () => {
    for (const name of [
      "browser-scorer.js",
      "..%2F..%2Fpackage.json",
      "studio-absent.js",
      `studio-${"a".repeat(400)}.js`,
      "%00",
      "",
    ])
      expect([name, (await get(`/studio/${name}`)).status]).toEqual([name, 404]);
    for (const path of ["/studio/../v1/knowledge/documents", "/api/training/jobs"])
      expect((await get(path)).status).toBe(401);
    expect((await get("/studio/preparation.json", { method: "POST" })).status).toBe(401);
  });

  test("a build takes away the files of the one before", async () => {
    const folder = scratchFolder();
    writeFileSync(join(folder, "studio-main-earlier.js"), "");
    await bundleStudio(folder);
    expect(readdirSync(folder).filter((name) => /main.*js$/.test(name))).toEqual([
      /studio-main-\w+\.js/.exec(readFileSync(join(folder, "studio.page"), "utf8"))[0],
    ]);
  });

  test("--no-studio serves none of it", async () => {
    await using bare = await startStudio({ args: ["--no-studio"] });
    for (const path of ["/", "/studio/preparation.json"])
      expect((await fetch(bare.url + path)).status).toBe(404);
  });

  test("many callers set off one download, which ends with the server", async () => {
    const asked = [];
    const [started, dropped] = [Promise.withResolvers(), Promise.withResolvers()];
    using hub = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      idleTimeout: 0,
      fetch({ url, signal }) {
        asked.push(url);
        started.resolve();
        signal.addEventListener("abort", dropped.resolve);
        return dropped.promise.then(() => new Response(null, { status: 503 }));
      },
    });
    const env = {
      TERCET_CACHE: scratchFolder(),
      HF_ENDPOINT: hub.url.origin,
      HF_HUB_OFFLINE: "",
      TERCET_STALL_SECONDS: "600",
    };
    await using fresh = await startStudio({ env });
    const ask = async () =>
      (await (await fetch(`${fresh.url}/studio/preparation.json?model=other`)).json()).state;
    expect(new Set(await Promise.all(Array.from({ length: 20 }, ask)))).toEqual(new Set(["preparing"]));
    await started.promise;
    await fresh.stop();
    await dropped.promise;
    expect(asked).toEqual([expect.stringContaining("nli-deberta-v3-xsmall")]);
  });
});
