// How long Studio makes a user wait, and how long it ever holds the page's main thread.
//   bun test/bench/studio.ts
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { edited } from "../register/example.ts";
import { launchBrowser, startStudio } from "../studio/browser.ts";
import { ANSWER, editor, resultOf, SOURCE } from "../studio/score-page.ts";
import { removeScratchFolders, scratchFolder } from "../support/cli.ts";

await using server = await startStudio();
await using browser = await launchBrowser();
while ((await (await fetch(`${server.url}/studio/preparation.json`)).json()).state === "preparing")
  await Bun.sleep(200);
const page = await browser.newPage({ permissions: ["clipboard-read", "clipboard-write"] });
page.setDefaultTimeout(120_000);
const rows = {};

/** The browser's trace gives each task's CPU time, which a busy machine does not stretch. */
async function measure(name, act) {
  await browser.startTracing(page, { categories: ["toplevel", "__metadata"] });
  const start = performance.now();
  await act();
  const seconds = (performance.now() - start) / 1000;
  const { traceEvents } = JSON.parse(String(await browser.stopTracing()));
  const main = new Set(
    traceEvents.filter(({ args }) => args?.name === "CrRendererMain").map(({ pid, tid }) => `${pid} ${tid}`),
  );
  const longest = traceEvents
    .filter(({ pid, tid }) => main.has(`${pid} ${tid}`))
    .reduce((most, { tdur = 0 }) => Math.max(most, tdur), 0);
  rows[name] = { "wait, s": seconds.toFixed(2), "longest task, ms of CPU": Math.round(longest / 1000) };
}

function saved(content) {
  const path = join(scratchFolder(), "input.txt");
  writeFileSync(path, content);
  return path;
}

const example = () => page.getByRole("button", { name: "Try an example" }).click();
await measure("open, to lite's first result", async () => {
  await page.goto(server.url);
  await example();
  await page.locator("[data-tier]").waitFor();
});
await measure("then NLI's, with the download", () => resultOf(page, "edge"));
await measure("reload, to NLI's result", async () => {
  await page.reload();
  await example();
  await resultOf(page, "edge");
});

const filler = (characters) => "Locker 12 in the café holds 19 parcels.\r\n".repeat(characters / 41);
const quoted = (text) => page.locator("blockquote mark").getByText(text).waitFor();
await page.getByRole("radio", { name: "Lite" }).check();
await editor(page, "Answer").fill(ANSWER);
await page.getByRole("button", { name: "Clear the source" }).click();
await page.evaluate((text) => navigator.clipboard.writeText(text), filler(5e6) + SOURCE);
await measure("paste a source of 5 MB, to lite's result", async () => {
  await editor(page, "Source").press("ControlOrMeta+V");
  await quoted("1998");
});
const long = saved(Buffer.from(filler(15e6) + SOURCE.replace("1998", "1997"), "latin1"));
await measure("open one of 15 MB in Windows-1252", async () => {
  await page.getByLabel("Open a file for the source").setInputFiles(long);
  await quoted("1997");
});

const strays = Object.fromEntries(Array.from({ length: 5000 }, (_, at) => [`stray_${at}`, at]));
const faulty = saved(JSON.stringify(await edited((payload) => Object.assign(payload, strays)), null, 2));
await page.getByRole("link", { name: "Register" }).click();
await measure("open a register with 5,000 findings", async () => {
  await page.getByLabel("Open a register").setInputFiles(faulty);
  await page.locator(".findings").waitFor();
});
console.table(rows);
removeScratchFolders();
