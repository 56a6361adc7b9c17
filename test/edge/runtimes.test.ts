// The same requests to the real entries: wrangler's bundle in workerd, and the sources on Bun and Deno.
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Miniflare } from "miniflare";
import { score } from "../../apps/sdk/guard.ts";
import { SOURCE, TRUE, WRONG_NUMBER } from "../guard/texts.ts";
import { connect, releasedIn } from "../streams/socket.ts";
import { ROOT, run, scratchFolder } from "../support/cli.ts";
import { postJson, startListening } from "../support/server.ts";

const SETTINGS = { SVC_GUARD_PROFILE: "finance" };
const OFFLINE = {
  WRANGLER_SEND_METRICS: "false",
  WRANGLER_HIDE_BANNER: "true",
  CLOUDFLARE_CF_FETCH_ENABLED: "false",
};
const REGISTER = readFileSync(join(ROOT, "docs/examples/register/register.json"), "utf8");
const bin = (name) => join(ROOT, "node_modules/.bin", name);

async function startWorkerd() {
  const outdir = scratchFolder();
  const build = await run([bin("wrangler"), "deploy", "--dry-run", "--outdir", outdir], {
    cwd: ROOT,
    env: OFFLINE,
  });
  if (build.code !== 0) throw new Error(build.stderr);
  const workerd = new Miniflare({
    cf: false,
    modulesRoot: outdir,
    modules: [{ type: "ESModule", path: join(outdir, "workers.js") }],
    compatibilityDate: Bun.JSONC.parse(readFileSync(join(ROOT, "wrangler.jsonc"), "utf8")).compatibility_date,
    bindings: SETTINGS,
  });
  return { url: (await workerd.ready).origin, stop: () => workerd.dispose() };
}

const startLocal = (...command) =>
  startListening(command, { cwd: ROOT, env: { ...SETTINGS, PORT: "0", DENO_NO_UPDATE_CHECK: "1" } });

describe.each([
  ["workerd", startWorkerd],
  ["Bun", () => startLocal(process.execPath, "edge/entries/bun.ts")],
  [
    "Deno",
    () => startLocal(bin("deno"), "run", "--no-lock", "--allow-net", "--allow-env", "edge/entries/deno.ts"),
  ],
])("on %s", (_name, start) => {
  let server: Awaited<ReturnType<typeof start>>;
  beforeAll(async () => {
    server = await start();
  }, 120_000);
  afterAll(() => server?.stop());

  test.each([TRUE, WRONG_NUMBER])(
    "%j is reviewed as here, under the environment's profile",
    async (response) => {
      const { approved, coherence, threshold } = await score(
        { source: SOURCE, response },
        { profile: "finance" },
      );
      const result = await (await postJson(`${server.url}/v1/review`, { source: SOURCE, response })).json();
      expect(result).toMatchObject({ approved, threshold, coherence: expect.closeTo(coherence, 9) });
    },
  );

  test("the WebSocket releases a true sentence and halts at a false one", async () => {
    using client = await connect(server.url);
    client.send("start", "a", { source: SOURCE });
    client.send("token", "a", { token: `${TRUE} ${WRONG_NUMBER} ${TRUE}` });
    expect(releasedIn(await client.until("a", "halt"))).toBe(TRUE);
  });

  test("a register is validated, and a changed one is not", async () => {
    const isValid = async (body) =>
      (await (await fetch(`${server.url}/v1/register/validate`, { method: "POST", body })).json()).valid;
    const tampered = REGISTER.replace(/(?<="payload_sha256": ")\w+/g, "0".repeat(64));
    expect([await isValid(REGISTER), await isValid(tampered)]).toEqual([true, false]);
  });

  test("it is ready at once, and its errors are problem documents", async () => {
    expect((await fetch(`${server.url}/v1/ready`)).status).toBe(200);
    expect(await (await postJson(`${server.url}/v1/review`, {})).json()).toMatchObject({
      status: 422,
      code: "invalid_request",
    });
  });
});
