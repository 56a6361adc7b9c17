import type { Command } from "commander";
import { InvalidDocumentError } from "../../../core/register/invalid-document.ts";
import { formatFindings } from "../../../core/register/render/findings-text.ts";
import type { Finding } from "../../../schemas/register/validation.ts";
import { EXIT, printJson, printNote } from "../terminal.ts";

/**
 * Wraps an action so that a faulty document is shown with all its findings. For a register that is the
 * answer "no"; for an overlay or a source it means that the command could not run.
 */
export function reportInvalid<Args extends unknown[]>(
  action: (...args: Args) => Promise<void>,
): (this: Command, ...args: Args) => Promise<void> {
  return async function (...args) {
    try {
      await action(...args);
    } catch (error) {
      if (!(error instanceof InvalidDocumentError)) throw error;
      const answered = error.code === "invalid_register";
      const { json, format } = this.opts();
      if (answered && (json || format === "json"))
        printJson({ file: error.document.name, ...error.validation });
      else
        printNote(
          `${formatFindings(error.validation, error.document)}\nMend it, then run ${this.name()} again. Nothing was written.`,
        );
      process.exitCode = answered ? EXIT.rejected : EXIT.couldNotRun;
    }
  };
}

export function noteWarnings(warnings: readonly Finding[], name: string, text: string): void {
  if (warnings.length > 0)
    printNote(formatFindings({ valid: true, findings: [...warnings] }, { name, text }));
}
