// The two scripts that `tercet edge prepare --browser` puts beside the model, so that a page needs no bundler.
export async function bundleBrowserScorer(outdir: string): Promise<void> {
  await Bun.build({
    entrypoints: ["apps/web/scorer/browser-scorer.ts", "apps/web/scorer/scorer-worker.ts"],
    target: "browser",
    minify: true,
    outdir,
  });
}

if (import.meta.main) await bundleBrowserScorer("dist/browser");
