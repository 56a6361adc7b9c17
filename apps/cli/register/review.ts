import { extname } from "node:path";
import type { Command } from "commander";
import { TercetError } from "../../../core/common/errors.ts";
import { diffRegisters } from "../../../core/register/diff.ts";
import { writeJson } from "../../../core/register/json/read-json.ts";
import { formatDiff } from "../../../core/register/render/diff-text.ts";
import { reportToCsv } from "../../../core/register/render/report-csv.ts";
import { reportToMarkdown } from "../../../core/register/render/report-markdown.ts";
import { reportRegister } from "../../../core/register/report.ts";
import { EXIT, print, printable, printJson, printNote } from "../terminal.ts";
import { isFileName, readInput, writeResult } from "./files.ts";

const REPORT_FORMATS = { markdown: reportToMarkdown, csv: reportToCsv, json: writeJson };
type ReportFormat = keyof typeof REPORT_FORMATS;

const FORMAT_OF_EXTENSION: Record<string, ReportFormat> = { ".csv": "csv", ".json": "json" };

export async function diff(
  beforeFile: string,
  afterFile: string,
  { format, exitCode }: { format: "text" | "markdown" | "json"; exitCode?: boolean },
): Promise<void> {
  if (beforeFile === "-" && afterFile === "-") {
    throw new TercetError(
      "stdin_twice",
      "Only one register can come from standard input. Name a file for the other.",
    );
  }
  const [before, after] = [await readInput(beforeFile), await readInput(afterFile)];
  const result = await diffRegisters(before.text, after.text, { names: [before.name, after.name] });
  if (format === "json") printJson(result);
  else print(formatDiff(result, format));
  if (exitCode && result.changed) process.exitCode = EXIT.rejected;
}

export async function report(
  file: string,
  flags: { format: ReportFormat; out?: string },
  command: Command,
): Promise<void> {
  const { out } = flags;
  const implied =
    command.getOptionValueSource("format") === "default" &&
    FORMAT_OF_EXTENSION[extname(out ?? "").toLowerCase()];
  const input = await readInput(file);
  await writeResult(REPORT_FORMATS[implied || flags.format](await reportRegister(input.text, input)), out, [
    file,
  ]);
  if (isFileName(out)) printNote(`Wrote ${printable(out)}.`);
}
