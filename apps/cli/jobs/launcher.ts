import type { Command } from "commander";
import { handOverToBun } from "../hand-over.ts";
import { printNote } from "../terminal.ts";
import { stopOnSignal } from "./stop-on-signal.ts";

export function define(command: Command): void {
  command
    .description("Run the jobs and the inference process of an isolated deployment")
    .requiredOption(
      "--config <file>",
      "JSON with authority_config, spool_dir, max_artifact_bytes and event_input",
    )
    .action(async (flags: { config: string }) => {
      if (await handOverToBun("launcher")) return;
      const { readLauncherConfig } = await import("../../../worker/jobs/settings.ts");
      const { startIsolatedLauncher } = await import("../../../worker/jobs/isolated.ts");
      stopOnSignal(await startIsolatedLauncher(await readLauncherConfig(flags.config)));
      printNote("Ready for jobs");
    });
}
