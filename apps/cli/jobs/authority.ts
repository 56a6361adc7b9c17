import type { Command } from "commander";
import { handOverToBun } from "../hand-over.ts";
import { printNote } from "../terminal.ts";
import { stopOnSignal } from "./stop-on-signal.ts";

export function define(command: Command): void {
  command
    .description("Keep the jobs and artifacts of an isolated deployment, behind a Unix socket")
    .requiredOption("--config <file>", "JSON with socket, data_dir and max_job_artifact_bytes")
    .action(async (flags: { config: string }) => {
      if (await handOverToBun("authority")) return;
      const { readAuthorityConfig } = await import("../../../worker/jobs/settings.ts");
      const { startIsolatedAuthority } = await import("../../../worker/jobs/isolated.ts");
      const config = await readAuthorityConfig(flags.config);
      stopOnSignal(await startIsolatedAuthority(config));
      printNote(`Listening on ${config.socket}`);
    });
}
