import type { Command } from "commander";
import { InvalidDocumentError } from "../../../core/register/invalid-document.ts";
import { formatFindings } from "../../../core/register/render/findings-text.ts";
import type { Finding } from "../../../schemas/register/validation.ts";
import { EXIT, printJson, printNote } from "../terminal.ts";

/**
 * Shows a faulty document with all its findings, and throws any other error on. For a register that is the
 * answer "no"; for an overlay or a source it means that the command could not run.
 */
export function showInvalid(error: unknown, command: Command): void {
  if (!(error instanceof InvalidDocumentError)) throw error;
  const answered = error.code === "invalid_register";
  const { json, format, check } = command.opts();
  const remedy =
    answered && check
      ? "Run this again without --check to replace it."
      : `Mend it, then run ${command.name()} again.`;
  if (answered && (json || format === "json")) printJson({ file: error.document.name, ...error.validation });
  else printNote(`${formatFindings(error.validation, error.document)}\n${remedy}`);
  process.exitCode = answered ? EXIT.rejected : EXIT.couldNotRun;
}

export function noteWarnings(warnings: readonly Finding[], name: string, text: string): void {
  if (warnings.length > 0)
    printNote(formatFindings({ valid: true, findings: [...warnings] }, { name, text }));
}
