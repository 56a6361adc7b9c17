// Node spends longer finding and linking the 40 small modules of `tercet register validate` than running
// them, so the built command is joined into one file. What it loads lazily stays in the ordinary tree.
import { readFileSync } from "node:fs";
import { dirname, relative, resolve, sep } from "node:path";

/** The command line has loaded these already, and `instanceof TercetError` needs the one class. */
const SHARED = /(common\/errors|\/terminal|\/version)\.js$/;

/** A check uses little of these packages, so that little is copied in, with their licences. */
const TAKEN_IN = { valibot: "LICENSE.md", "@noble/hashes": "LICENSE" };

export async function bundleRegisterCheck(dist: string): Promise<void> {
  const entry = resolve(dist, "apps/cli/register/validate.js");
  const { outputs } = await Bun.build({
    entrypoints: [entry],
    target: "node",
    external: ["canonicalize"],
    banner: Object.entries(TAKEN_IN)
      .map(([name, licence]) => `/* ${name}\n${readFileSync(`node_modules/${name}/${licence}`, "utf8")}*/`)
      .join("\n"),
    plugins: [
      {
        name: "keep-in-tree",
        setup(build) {
          build.onResolve({ filter: /^\./ }, ({ path, importer, kind }) => {
            const target = relative(dirname(entry), resolve(dirname(importer), path)).replaceAll(sep, "/");
            if (kind !== "dynamic-import" && !SHARED.test(target)) return undefined;
            return { path: target.startsWith(".") ? target : `./${target}`, external: true };
          });
        },
      },
    ],
  });
  await Bun.write(entry, outputs[0]!);
}
