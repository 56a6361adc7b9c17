import type { Command } from "commander";
import { handOverToBun } from "../hand-over.ts";
import { print, printable, printJson } from "../terminal.ts";
import { dataDirOption, describeBackup } from "./backup.ts";

export function define(command: Command): void {
  command
    .description("Make a data directory from a backup, checking every byte")
    .argument("<backup>", "a folder that backup made")
    .addOption(dataDirOption("a new or empty folder"))
    .option("--json", "print the backup's description")
    .action(async (from: string, { dataDir, json }: { dataDir: string; json?: boolean }) => {
      if (await handOverToBun("restore")) return;
      const { restore } = await import("../../../worker/jobs/backup/restore.ts");
      const backup = await restore(from, dataDir);
      if (json) printJson(backup);
      else
        print(
          `Restored ${describeBackup(backup)}, as of ${printable(backup.created_at)}, to ${printable(dataDir)}.`,
        );
    });
}
