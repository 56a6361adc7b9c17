import { expect, test } from "bun:test";
import { join } from "node:path";
import { chromium } from "playwright-core";
import * as spikes from "../../apps/sdk/spikes.ts";
import { ROOT } from "../support/cli.ts";
import { needsProgram } from "../support/needs.ts";

const executablePath = needsProgram("chromium");

/** Trains for three epochs, and resumes from the checkpoint's bytes for three more. It runs on both sides. */
async function trainAndResume(library) {
  const { train, makeRecipe, syntheticData, encodeCheckpoint, decodeCheckpoint } =
    library ?? (await import(`${location.origin}/spikes.js`));
  const recipe = makeRecipe("synthetic", { model: "adlif", hidden: [32], epochs: 6 });
  const data = syntheticData(25);
  const bytes = await encodeCheckpoint(await train({ recipe: { ...recipe, epochs: 3 }, data }));
  const { last } = await train({ recipe, data, resume: await decodeCheckpoint(bytes) });
  return { accuracy: last.epochs[5].val_accuracy, weights: [...last.weights] };
}

test.skipIf(!executablePath)("Chromium trains to the very weights that this runtime does", async () => {
  const { outputs } = await Bun.build({
    entrypoints: [join(ROOT, "apps/sdk/spikes.ts")],
    target: "browser",
    splitting: true,
  });
  const typed = (body, type) => new Response(body, { headers: { "content-type": `${type}; charset=utf-8` } });
  const scripts = await Promise.all(
    outputs.map(async (file) => [file.path.slice(1), typed(await file.text(), "text/javascript")]),
  );
  const routes = { "/": typed("<title>Spikes</title>", "text/html"), ...Object.fromEntries(scripts) };
  await using server = Bun.serve({ hostname: "127.0.0.1", port: 0, routes });
  await using browser = await chromium.launch({ executablePath });
  const page = await browser.newPage();
  await page.goto(server.url.href);
  const there = await page.evaluate(trainAndResume);
  expect(there.accuracy).toBeGreaterThan(0.5);
  expect(there).toEqual(await trainAndResume(spikes));
});
