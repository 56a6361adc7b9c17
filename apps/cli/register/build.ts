import { dirname, join } from "node:path";
import { TercetError } from "../../../core/common/errors.ts";
import { type Built, buildRegister } from "../../../core/register/build.ts";
import { diffRegisters } from "../../../core/register/diff.ts";
import { extractOverlay } from "../../../core/register/extract.ts";
import { writeJson } from "../../../core/register/json/read-json.ts";
import { formatDiff } from "../../../core/register/render/diff-text.ts";
import { openSourceFolder } from "../../../worker/register/source-folder.ts";
import { EXIT, print, printable, printJson, printNote } from "../terminal.ts";
import { isFileName, readInput, writeResult } from "./files.ts";
import { noteWarnings } from "./output.ts";

interface Flags {
  sources?: string;
  out?: string;
  check?: boolean;
  json?: boolean;
}

export async function build(
  file: string,
  { sources = dirname(file), out, check, json }: Flags,
): Promise<void> {
  if (check && out === undefined) {
    throw new TercetError(
      "missing_option",
      "--check needs the register to compare with. Name it with --out.",
    );
  }
  const overlay = await readInput(file);
  const built = await buildRegister(overlay.text, await openSourceFolder(sources), overlay);
  noteWarnings(built.warnings, isFileName(out) && !check ? out : "the built register", built.text);
  if (check) return compare(built, out!, json);

  const { payload, payload_sha256 } = built.register;
  const sourceFiles = Object.values(payload.source_bindings).map((binding) => join(sources, binding.path));
  await writeResult(built.text, out, [file, ...sourceFiles]);
  if (!isFileName(out)) return;
  if (json) printJson({ file: out, valid: true, findings: built.warnings, payload_sha256 });
  else print(`${printable(out)}: built and sealed as ${payload_sha256}`);
}

async function compare(built: Built, file: string, json: boolean | undefined): Promise<void> {
  const { name, text } = await readInput(file);
  const diff = await diffRegisters(text, built.text, { names: [name, "The built register"] });
  const stale = diff.changed || !diff.before.sealed;
  if (stale) process.exitCode = EXIT.rejected;
  if (json) printJson({ file, stale, diff });
  else if (!stale) print(`${printable(name)}: up to date with its sources and overlay`);
  else
    print(
      printable(
        `${name} is stale. Run this again without --check to make these changes.\n\n${formatDiff(diff)}`,
      ),
    );
}

export async function extract(file: string, { out, json }: Pick<Flags, "out" | "json">): Promise<void> {
  const input = await readInput(file);
  await writeResult(writeJson(await extractOverlay(input.text, input)), out, [file]);
  if (!isFileName(out)) return;
  if (json) printJson({ file: out });
  else printNote(printable(`Wrote ${out}. "tercet register build" makes the register from it.`));
}
